package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

var attrRules = []Rule{{
	ID:      "attr-removed",
	Breaks:  everything,
	Summary: "An attr is gone.",
	Why: "Nodes that carry the attr are rejected up to TensorFlow 2.4. From 2.6 on the attr is ignored, so the node may compute something else. " +
		"If it had no default, new nodes also fail on the old release.",
	Avoid:   "Keep the attr, even if the kernel no longer reads it.",
	Example: Example{Old: `attr { name: "seed" type: "int" }`, New: ` `},
	find: func(p *pair) {
		for i := range p.before.Attrs {
			if a := &p.before.Attrs[i]; p.after.Attr(a.Name) == nil {
				p.report(p.after.Line, Change{
					Subject: a.Name,
					Breaks:  Backward | Forward.when(!a.Default.IsSet()) | Source.when(!p.before.infers(a.Name)),
					Message: fmt.Sprintf("attr %s was removed", a.Name),
					Effect:  fmt.Sprintf("Graphs that set %s on %s stop loading, or lose its effect.", a.Name, p.after.Name),
					Witness: p.witness(registry.UnknownAttr, a.Name, sample(a, a)),
				})
			}
		}
	},
}, {
	ID:      "attr-added-without-default",
	Breaks:  everything,
	Summary: "There is a new attr, and it has no default.",
	Why:     "No existing node has the attr, so every one is rejected.",
	Avoid:   "Give the attr a default that keeps the old behaviour.",
	Example: Example{Old: ` `, New: `attr { name: "axis" type: "int" }`},
	find: func(p *pair) {
		for _, a := range p.after.Attrs {
			if p.before.Attr(a.Name) == nil && !a.Default.IsSet() {
				p.report(a.Line, Change{
					Subject: a.Name,
					Breaks:  graphs | Source.when(!p.after.infers(a.Name)),
					Message: fmt.Sprintf("attr %s was added without a default", a.Name),
					Effect:  fmt.Sprintf("Every existing graph with %s stops loading.", p.after.Name),
					Witness: p.witness(registry.MissingAttr, a.Name, nil),
				})
			}
		}
	},
}, {
	ID:      "attr-added",
	Breaks:  Forward | Source,
	Summary: "There is a new attr with a default.",
	Why: "Old graphs take the default. New graphs carry an attr that the old release rejects or ignores. " +
		"Placed before an existing optional attr, it also shifts the positional arguments of Python callers.",
	Avoid:   "Add the attr last, and export graphs with default attrs stripped.",
	Example: Example{Old: ` `, New: `attr { name: "axis" type: "int" default_value { i: 0 } }`},
	find: func(p *pair) {
		if len(p.kept) == len(p.after.Attrs) {
			return
		}
		lastOptional := -1
		for i, a := range p.after.Attrs {
			if p.before.Attr(a.Name) != nil && a.Default.IsSet() && !p.after.infers(a.Name) {
				lastOptional = i
			}
		}
		for i, a := range p.after.Attrs {
			if p.before.Attr(a.Name) != nil || !a.Default.IsSet() {
				continue
			}
			c := Change{
				Subject: a.Name, Breaks: Forward,
				Message: fmt.Sprintf("attr %s was added with default %s", a.Name, brief(a.Default)),
				Effect:  fmt.Sprintf("The old release rejects or ignores %s on %s.", a.Name, p.after.Name),
			}
			if i < lastOptional && !p.after.infers(a.Name) {
				c.Breaks |= Source
				c.Message += ", ahead of " + p.after.Attrs[lastOptional].Name
				c.Effect += " Later positional arguments shift."
			}
			p.report(a.Line, c)
		}
	},
}, {
	ID:      "attr-retyped",
	Breaks:  everything,
	Summary: "An attr has another type.",
	Why:     "A value of the old type is rejected by the new release, and the reverse.",
	Avoid:   "Add a second attr with a default, or a new version of the op.",
	Example: Example{Old: `attr { name: "axis" type: "int" }`, New: `attr { name: "axis" type: "list(int)" }`},
	find: func(p *pair) {
		for _, now := range p.after.Attrs {
			if was := p.before.Attr(now.Name); was != nil && was.Type != now.Type {
				p.report(now.Line, Change{
					Subject: now.Name, Values: transition(string(was.Type), string(now.Type)), Breaks: everything,
					Message: fmt.Sprintf("attr %s changed type from %s to %s", now.Name, was.Type, now.Type),
					Effect:  fmt.Sprintf("Graphs that set %s on %s stop loading.", now.Name, p.after.Name),
					Witness: p.witness(registry.WrongAttrType, now.Name, sample(was, was)),
				})
			}
		}
	},
}, {
	ID:      "attrs-reordered",
	Breaks:  Source,
	Summary: "The attrs come in another order.",
	Why: "Graphs name their attrs and do not care. Wrappers take them by position, so calls can bind to the wrong one. " +
		"Moving an attr that wrappers infer from the inputs, such as T, breaks nothing.",
	Avoid: "Keep the order, and add new attrs last.",
	Example: Example{
		Old: `attr { name: "rows" type: "int" } attr { name: "columns" type: "int" }`,
		New: `attr { name: "columns" type: "int" } attr { name: "rows" type: "int" }`,
	},
	find: func(p *pair) {
		if slices.EqualFunc(p.before.Attrs, p.after.Attrs, func(a, b registry.Attr) bool { return a.Name == b.Name }) {
			return
		}
		was, now := sharedAttrs(p.before, p.after), sharedAttrs(p.after, p.before)
		if slices.Equal(was, now) {
			return
		}
		from, to := strings.Join(was, ", "), strings.Join(now, ", ")
		inferred := func(name string) bool { return p.before.infers(name) && p.after.infers(name) }
		p.report(p.after.Line, Change{
			Values:  transition(from, to),
			Breaks:  Source.when(!slices.Equal(slices.DeleteFunc(was, inferred), slices.DeleteFunc(now, inferred))),
			Message: fmt.Sprintf("attrs were reordered from (%s) to (%s)", from, to),
		})
	},
}, {
	ID:      "attr-default-changed",
	Breaks:  graphs,
	Summary: "An attr has another default.",
	Why: "A node that leaves the attr out still loads, and silently means something else. SavedModels leave out most defaults. " +
		"Defaults are compared by value: floats by their bits, and tensors however they are encoded.",
	Avoid: "Keep the default in the op, and change it in the hand-written function that calls it.",
	Example: Example{
		Old: `attr { name: "epsilon" type: "float" default_value { f: 0.001 } }`,
		New: `attr { name: "epsilon" type: "float" default_value { f: 0.0001 } }`,
	},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if !was.Default.IsSet() || !now.Default.IsSet() || was.Default.Equal(now.Default) {
			return nil
		}
		return &Change{
			Values: transition(was.Default.String(), now.Default.String()), Breaks: graphs,
			Message: fmt.Sprintf("attr %s changed its default from %s to %s", now.Name, brief(was.Default), brief(now.Default)),
			Effect:  fmt.Sprintf("Graphs that leave %s out of %s silently change meaning.", now.Name, p.after.Name),
		}
	}),
}, {
	ID:      "attr-default-removed",
	Breaks:  Backward | Source,
	Summary: "An attr lost its default.",
	Why:     "Nodes and calls that leave the attr out are rejected.",
	Avoid:   "Keep the default.",
	Example: Example{Old: `attr { name: "axis" type: "int" default_value { i: 0 } }`, New: `attr { name: "axis" type: "int" }`},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if !was.Default.IsSet() || now.Default.IsSet() {
			return nil
		}
		return &Change{
			Values: []string{was.Default.String()}, Breaks: Backward | Source.when(!p.after.infers(now.Name)),
			Message: fmt.Sprintf("attr %s lost its default of %s", now.Name, brief(was.Default)),
			Effect:  fmt.Sprintf("Graphs that leave %s out of %s stop loading.", now.Name, p.after.Name),
			Witness: p.witness(registry.MissingAttr, now.Name, nil),
		}
	}),
}, {
	ID:      "attr-default-added",
	Breaks:  Forward | Source,
	Summary: "A required attr gained a default.",
	Why: "New nodes may leave the attr out, and the old release rejects those. " +
		"In the C++, Java and Go wrappers the attr moves from the parameter list into the options, so calls stop compiling.",
	Avoid:   "Keep the attr required, and supply the value in a hand-written function.",
	Example: Example{Old: `attr { name: "axis" type: "int" }`, New: `attr { name: "axis" type: "int" default_value { i: 0 } }`},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if was.Default.IsSet() || !now.Default.IsSet() {
			return nil
		}
		return &Change{
			Values: []string{now.Default.String()}, Breaks: Forward | Source.when(!p.after.infers(now.Name)),
			Message: fmt.Sprintf("attr %s gained the default %s", now.Name, brief(now.Default)),
		}
	}),
}}

// eachAttr makes a rule's find from a function that looks at one attr. An attr
// that changed type is left out: all else about it follows from that.
func eachAttr(compare func(p *pair, a attrPair) *Change) func(*pair) {
	return func(p *pair) {
		for _, a := range p.kept {
			if c := compare(p, a); c != nil {
				c.Subject = a.after.Name
				p.report(a.after.Line, *c)
			}
		}
	}
}

// sharedAttrs lists the attrs of v that other has too, in v's order.
func sharedAttrs(v, other *version) []string {
	var names []string
	for _, a := range v.Attrs {
		if other.Attr(a.Name) != nil {
			names = append(names, a.Name)
		}
	}
	return names
}

// brief shortens a value to fit a message.
func brief(v registry.Value) string {
	const longest = 120
	text := v.String()
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		return short + "…"
	}
	return text
}
