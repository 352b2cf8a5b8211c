package compat

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// RuleID names a kind of change. IDs never change.
type RuleID string

// Rule describes one kind of change, and finds it.
type Rule struct {
	ID RuleID
	// Breaks is every direction that such a change can break. A given change
	// may break fewer.
	Breaks Directions
	// Summary says what the change is, Why what it does to users, and Avoid
	// how to get by without it. Avoid is "" where there is nothing to avoid.
	Summary, Why, Avoid string
	Example             Example

	// find reports each such change between two versions of an op. It is nil
	// for the rules that need the whole registry.
	find func(p *pair)
}

// Example shows a rule's change.
type Example struct {
	// Old and New are the fields of an OpDef as text, less its name. "" stands
	// for no op.
	Old, New string
	// GraphDefVersion is that of both sides, where the rule needs one.
	GraphDefVersion int
	// OldKernels and NewKernels are, where the rule needs them, the fields of
	// each KernelDef as text, one a line, less the name of its op.
	OldKernels, NewKernels string
}

// Registries returns the two sides, whose op is named Example.
func (e Example) Registries() (before, after *registry.Registry, err error) {
	if before, err = e.side(e.Old, e.OldKernels); err == nil {
		after, err = e.side(e.New, e.NewKernels)
	}
	return before, after, err
}

func (e Example) side(fields string, kernelDefs string) (*registry.Registry, error) {
	if fields == "" {
		return registry.New(registry.Release{GraphDefVersion: e.GraphDefVersion}, nil), nil
	}
	reg, err := registry.Read("example", strings.NewReader(`op { name: "Example" `+fields+" }"), registry.ReadOptions{})
	if err != nil {
		return nil, err
	}
	if reg.GraphDefVersion = e.GraphDefVersion; kernelDefs == "" {
		return reg, nil
	}
	const start = `kernel { op: "Example" `
	kernels, err := registry.ReadKernels("example", strings.NewReader(start+strings.ReplaceAll(kernelDefs, "\n", " } "+start)+" }"), reg)
	reg.Release = reg.WithKernels(func() *registry.Kernels { return kernels })
	return reg, err
}

// Rules returns every rule, in the order in which an op's changes are listed.
func Rules() []Rule { return slices.Concat(ruleSets[:]...) }

var ruleSets = [...][]Rule{registryRules, attrRules, valueRules, inputRules, outputRules, deprecationRules, flagRules, kernelRules, otherRules}
