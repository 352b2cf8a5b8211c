package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// log is what the passes have to say about one attempt.
type log struct {
	keepChanges, strict bool
	accepted            finding.Acceptance

	source   string
	counts   map[*Rule]int
	changes  []Change
	vanished []Output
	warnings []string
	caveats  []*Caveat
	blockers []Blocker
	advice   []string
	frozen   *Frozen
	served   Served
	// stuck holds some of the nodes that lower refused, to try on other releases.
	stuck []stuckNode

	caveatOf map[[2]string]*Caveat // by ID and op
	stuckOps map[string]int
	blocked  map[*ir.Node]bool
}

func newLog(options Options) *log {
	return &log{
		keepChanges: options.Changes, strict: options.Strict, accepted: options.Accept,
		counts: map[*Rule]int{}, caveatOf: map[[2]string]*Caveat{}, stuckOps: map[string]int{}, blocked: map[*ir.Node]bool{},
	}
}

func (l *log) refused() bool { return len(l.blockers) > 0 }

// block refuses a node, or with a nil one the model. A node's first reason is
// the one reported.
func (l *log) block(s *ir.Scope, n *ir.Node, reason string) { l.refuse(s, n, Blocker{Reason: reason}) }

func (l *log) refuse(s *ir.Scope, n *ir.Node, b Blocker) {
	if n == nil {
		l.blockers = append(l.blockers, b)
	} else if !l.blocked[n] {
		b.Function, b.Node, b.Op = s.Body.Name(), n.Name, n.Op
		l.blocked[n], l.blockers = true, append(l.blockers, b)
	}
}

// count records changes that have no node to show.
func (l *log) count(rule *Rule, nodes int) {
	if nodes > 0 {
		l.counts[rule] += nodes
	}
}

// change records that rules replaced a node.
func (l *log) change(s *ir.Scope, before *ir.Node, after []*ir.Node, rules ...*Rule) {
	for _, rule := range rules {
		l.counts[rule]++
	}
	if l.keepChanges {
		change := Change{Function: s.Body.Name(), Before: before, After: slices.Clone(after)}
		for _, rule := range rules {
			change.Rules = append(change.Rules, rule.ID)
		}
		l.changes = append(l.changes, change)
	}
}

// edit changes one node in the name of a rule.
func (l *log) edit(s *ir.Scope, id ir.ID, rule *Rule, change func(*ir.Node)) {
	before := s.Node(id)
	s.Edit(id, change)
	l.change(s, before, []*ir.Node{s.Node(id)}, rule)
}

// caveat is a way in which a node may fail or differ after all.
type caveat struct {
	id, message string
	// kind is "" for a difference that is refused unless the user accepts it.
	kind finding.CaveatKind
	// ofResults marks one about what the node computes, which is void if it never runs.
	ofResults bool
}

// fewNodes is how many nodes a caveat names.
const fewNodes = 5

// caveat records one for a node, or with a nil one for the model. It refuses
// the model, and returns false, if the caveat may not leave the exit code at 0.
func (l *log) caveat(s *ir.Scope, n *ir.Node, c caveat) (passes bool) {
	switch {
	case l.accepted.Has(c.id):
		c.kind = finding.Accepted
	case c.kind == "":
		l.refuse(s, n, Blocker{Reason: fmt.Sprintf("%s [%s]", c.message, c.id), Accept: c.id})
		return false
	}
	key := [2]string{c.id}
	if n != nil {
		key[1] = n.Op
	}
	entry := l.caveatOf[key]
	if entry == nil {
		entry = &Caveat{ID: c.id, Kind: c.kind, Op: key[1], Message: c.message}
		l.caveatOf[key], l.caveats = entry, append(l.caveats, entry)
	}
	if entry.Count++; n != nil && len(entry.Nodes) < fewNodes {
		entry.Nodes = append(entry.Nodes, finding.Place{Function: s.Body.Name(), Node: n.Name})
	}
	if l.strict && c.kind != finding.Accepted {
		l.refuse(s, n, Blocker{Reason: fmt.Sprintf("%s [%s], and --strict allows no caveat", c.message, c.id), Accept: c.id})
		return false
	}
	return true
}

func (l *log) report() *Report {
	r := &Report{Source: l.source, Warnings: l.warnings, Blockers: l.blockers, Advice: l.advice}
	if !r.Refused() || l.strict {
		for _, c := range l.caveats {
			r.Caveats = append(r.Caveats, *c)
		}
	}
	if r.Refused() {
		return r
	}
	r.Changes, r.Vanished, r.Frozen, r.Served = l.changes, l.vanished, l.frozen, l.served
	byID := func(a, b *Rule) int { return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.file(), b.file())) }
	for _, rule := range slices.SortedFunc(maps.Keys(l.counts), byID) {
		r.Rewrites = append(r.Rewrites, Rewrite{rule.ID, l.counts[rule]})
		if rule.warning != "" {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s [%s]", rule.warning, rule.ID))
		}
	}
	return r
}
