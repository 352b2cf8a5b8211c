package graph

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

type (
	// Finding is one cause, with its Rule, Severity and Message, and the Nodes that it affects.
	Finding = finding.Finding
	// RuleID names a kind of finding. IDs never change.
	RuleID = finding.RuleID
)

// Valid reports whether none of the findings is an error.
func Valid(findings []Finding) bool { return finding.Valid(findings) }

// fewNodes is how many nodes a finding names unless all are asked for.
const fewNodes = 5

// cause is what the nodes of one finding have in common.
type cause struct {
	rule                 RuleID
	severity             finding.Severity
	op, subject, message string
	uncalled             bool
}

// tally is a finding while its nodes are counted.
type tally struct {
	Finding
	// attrs and inputs are those of the first node, to try on other releases.
	attrs  registry.NodeAttrs
	inputs int
	// listed says that the model's own op list has the op.
	listed bool
	last   *ir.Node
}

type tallies struct {
	byCause  map[cause]*tally
	allNodes bool
	// made counts the tallies of each rule and severity, up to limit.
	made  map[cause]int
	limit int
}

func newTallies(options ValidateOptions) *tallies {
	return &tallies{map[cause]*tally{}, options.AllNodes, map[cause]int{}, cmp.Or(options.MaxPerRule, math.MaxInt)}
}

func (ts *tallies) of(c cause) *tally {
	if c.uncalled {
		c.severity = finding.Warning
	}
	t := ts.byCause[c]
	if t == nil {
		t = &tally{Finding: Finding{Rule: c.rule, Severity: c.severity, Stage: stageOf(c.rule), Op: c.op, Subject: c.subject, Message: c.message, Uncalled: c.uncalled}}
		if kind := (cause{rule: c.rule, severity: c.severity}); ts.made[kind] < ts.limit {
			ts.made[kind]++
			ts.byCause[c] = t
		}
	}
	return t
}

// place is a node or, where that is nil, a function.
type place struct {
	graph int
	body  *ir.Body
	node  *ir.Node
}

// count adds a node, once however many of its inputs share the cause.
func (ts *tallies) count(t *tally, at place, detail string) {
	if at.node != nil && t.last == at.node {
		return
	}
	t.last = at.node
	t.Count++
	if ts.allNodes || len(t.Nodes) < fewNodes {
		ref := finding.NodeRef{Graph: at.graph, Function: at.body.Name(), Detail: detail}
		if at.node != nil {
			ref.Node = at.node.Name
		}
		t.Nodes = append(t.Nodes, ref)
	}
}

// sorted returns errors before warnings, and each in the order of the rules.
func sorted(sets ...*tallies) []*tally {
	order := make(map[RuleID]int, len(rules))
	for i, r := range rules {
		order[r.ID] = i
	}
	rank := func(t *tally) int {
		switch {
		case t.Uncalled:
			return 2*len(rules) + order[t.Rule]
		case !t.IsError():
			return len(rules) + order[t.Rule]
		}
		return order[t.Rule]
	}
	var all []*tally
	for _, set := range sets {
		all = slices.AppendSeq(all, maps.Values(set.byCause))
	}
	slices.SortFunc(all, func(a, b *tally) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Op, b.Op), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message))
	})
	return all
}
