package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/words"
	"github.com/opcompat/opcompat/registry"
)

// Report says what a migration did, or why it was refused.
type Report struct {
	// Source names the registry by which the model was read.
	Source string
	// Rewrites counts the nodes that each rule changed, by rule ID.
	Rewrites []Rewrite
	// Changes lists the changed nodes, if Options.Changes asks for them.
	Changes []Change
	// Vanished lists the outputs that are gone. Nothing in the model used them.
	Vanished []Output
	Warnings []string

	// Blockers lists every reason for a refusal.
	Blockers []Blocker
	// Nearest is the known release closest to the target to which the model
	// could be migrated instead, or nil.
	Nearest *registry.Release
}

// Refused reports whether the model could not be migrated.
func (r *Report) Refused() bool { return len(r.Blockers) > 0 }

// Rewrite is how many nodes one rule changed.
type Rewrite struct {
	Rule  string
	Nodes int
}

// Change is one node and what replaced it.
type Change struct {
	// Function is "" in the main graph.
	Function string
	Before   *graph.Node
	After    []*graph.Node
	Rules    []string
}

// Output is a tensor, such as "bn:5".
type Output struct{ Function, Name string }

// Blocker is one reason for a refusal. Node and Op are "" where the reason
// lies in no single node.
type Blocker struct{ Function, Node, Op, Reason string }

func (r *run) count(rule *Rule) { r.counts[rule]++ }

func (b *bodyRewrite) record(before *graph.Node, rules []*Rule, after []*graph.Node) {
	for _, rule := range rules {
		b.count(rule)
	}
	if b.options.Changes {
		change := Change{Function: b.body.Name(), Before: before, After: slices.Clone(after)}
		for _, rule := range rules {
			change.Rules = append(change.Rules, rule.ID)
		}
		b.report.Changes = append(b.report.Changes, change)
	}
}

// block refuses a node. Its first reason is the one reported.
func (b *bodyRewrite) block(n *graph.Node, reason string) {
	if !b.blocked[n] {
		b.blocked[n] = true
		b.report.Blockers = append(b.report.Blockers, Blocker{b.body.Name(), n.Name, n.Op, reason})
	}
}

// validate holds the rewritten model against the target.
func (r *run) validate() {
	known := func() []*registry.Registry { return r.options.Known }
	for _, f := range graph.Validate(r.model, r.target, graph.ValidateOptions{Known: known, AllNodes: true}) {
		switch {
		case !f.IsError():
			r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("%s (%s) [%s]", f.Message, words.Count(f.Count, "node"), f.Rule))
			continue
		case len(f.Nodes) == 0:
			f.Nodes = []graph.NodeRef{{}}
		}
		for _, at := range f.Nodes {
			reason := strings.TrimSuffix(f.Message+": "+at.Detail, ": ")
			r.report.Blockers = append(r.report.Blockers, Blocker{at.Function, at.Node, f.Op, fmt.Sprintf("%s [%s]", reason, f.Rule)})
		}
	}
}

func (r *run) summarise() {
	byID := func(a, b *Rule) int { return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.file, b.file)) }
	for _, rule := range slices.SortedFunc(maps.Keys(r.counts), byID) {
		r.report.Rewrites = append(r.report.Rewrites, Rewrite{rule.ID, r.counts[rule]})
		if rule.warning != "" {
			r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("%s [%s]", rule.warning, rule.ID))
		}
	}
	if r.target.GraphDefVersion == 0 {
		r.report.Warnings = append(r.report.Warnings, "The target has no GraphDef version, so the model keeps its versions and "+
			"the limits of old kernels were not checked. Give one with --graph-def-version.")
	}
}
