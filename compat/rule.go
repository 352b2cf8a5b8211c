package compat

import "slices"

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
}

// Rules returns every rule, in the order in which an op's changes are listed.
func Rules() []Rule { return slices.Concat(ruleSets[:]...) }

var ruleSets = [...][]Rule{registryRules, attrRules, valueRules, inputRules, outputRules, deprecationRules, flagRules, otherRules}
