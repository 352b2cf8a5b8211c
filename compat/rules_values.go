package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

const (
	anyType     = `attr { name: "T" type: "type" }`
	floatOnly   = `attr { name: "T" type: "type" allowed_values { list { type: [DT_FLOAT] } } }`
	floatOrInt  = `attr { name: "T" type: "type" allowed_values { list { type: [DT_FLOAT, DT_INT32] } } }`
	atLeastOne  = `attr { name: "N" type: "int" has_minimum: true minimum: 1 }`
	atLeastTwo  = `attr { name: "N" type: "int" has_minimum: true minimum: 2 }`
	upgradeHint = "Upgrade every consumer before any producer makes use of it."
)

var valueRules = []Rule{{
	ID:      "attr-values-removed",
	Breaks:  Backward,
	Summary: "An attr no longer allows some dtypes or strings.",
	Why:     "Nodes that hold one of those values are rejected when the graph is loaded, even if they never run.",
	Avoid:   "Keep the value allowed, and reject it in the kernel if you must.",
	Example: Example{Old: floatOrInt, New: floatOnly},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now, lost := a.before, a.after, a.lost
		if len(lost) == 0 {
			return nil
		}
		return &Change{
			Values: bare(lost), Breaks: Backward.when(enforced(now)),
			Message: fmt.Sprintf("attr %s no longer allows %s", now.Name, listed(lost)),
			Effect:  fmt.Sprintf("Graphs with %s(%s=%s) stop loading.", p.after.Name, now.Name, lost[0]),
			Witness: p.witness(registry.ValueNotAllowed, now.Name, holding(was, attrvalue.Unwrap(lost[0]))),
		}
	}),
}, {
	ID:      "attr-values-added",
	Breaks:  Forward,
	Summary: "An attr allows more dtypes or strings.",
	Why:     "The old release rejects nodes that hold one of the new values.",
	Avoid:   upgradeHint,
	Example: Example{Old: floatOnly, New: floatOrInt},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		now, gained := a.after, a.gained
		if len(gained) == 0 {
			return nil
		}
		return &Change{
			Values: bare(gained), Breaks: Forward.when(enforced(now)),
			Message: fmt.Sprintf("attr %s now allows %s", now.Name, listed(gained)),
			Effect:  fmt.Sprintf("Graphs with %s(%s=%s) do not load on the old release.", p.after.Name, now.Name, gained[0]),
		}
	}),
}, {
	ID:      "attr-values-restricted",
	Breaks:  Backward,
	Summary: "An attr that took any value now has a list of allowed ones.",
	Why:     "Nodes that hold any other value are rejected.",
	Avoid:   "Leave the attr open, and reject the value in the kernel.",
	Example: Example{Old: anyType, New: floatOrInt},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if was.Allowed.IsSet() || !now.Allowed.IsSet() {
			return nil
		}
		allowed := now.Allowed.Elements()
		return &Change{
			// One value, so that a waiver for this list covers no shorter one.
			Values: transition("any", strings.Join(slices.Sorted(slices.Values(bare(allowed))), ", ")), Breaks: Backward,
			Message: fmt.Sprintf("attr %s took any value and now allows only %s", now.Name, listed(allowed)),
			Effect:  fmt.Sprintf("Graphs with %s and any other %s stop loading.", p.after.Name, now.Name),
			Witness: p.witness(registry.ValueNotAllowed, now.Name, holding(was, outsider(now))),
		}
	}),
}, {
	ID:      "attr-values-unrestricted",
	Breaks:  Forward,
	Summary: "An attr that had a list of allowed values now takes any.",
	Why:     "The old release rejects nodes that hold a value outside its list.",
	Avoid:   upgradeHint,
	Example: Example{Old: floatOrInt, New: anyType},
	find: eachAttr(func(_ *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if !was.Allowed.IsSet() || now.Allowed.IsSet() {
			return nil
		}
		return &Change{Breaks: Forward, Message: fmt.Sprintf("attr %s now allows any value", now.Name)}
	}),
}, {
	ID:      "attr-values-reordered",
	Summary: "An attr lists the same allowed values in another way.",
	Why:     "Nothing breaks. TensorFlow's op history records a new version all the same.",
	Example: Example{Old: floatOrInt, New: `attr { name: "T" type: "type" allowed_values { list { type: [DT_INT32, DT_FLOAT] } } }`},
	find: eachAttr(func(_ *pair, a attrPair) *Change {
		if !a.reordered {
			return nil
		}
		return &Change{Message: fmt.Sprintf("attr %s lists its allowed values in another order", a.after.Name)}
	}),
}, {
	ID:      "attr-minimum-raised",
	Breaks:  Backward,
	Summary: "An int or a list's length has a higher minimum, or has one for the first time.",
	Why:     "Nodes below the new minimum are rejected. TensorFlow counts a first minimum as a break even where it is 0.",
	Avoid:   "Keep the minimum, and check the value in the shape function or the kernel.",
	Example: Example{Old: atLeastOne, New: atLeastTwo},
	find: eachAttr(func(p *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if !stricterMinimum(now, was) {
			return nil
		}
		c := minimumChange("raised", was, now, Backward)
		switch {
		case !now.Type.IsList():
			c.Effect = fmt.Sprintf("Graphs with %s whose %s is below %d stop loading.", p.after.Name, now.Name, now.Minimum)
		case now.Minimum == 0:
			c.Effect = "No list is that short, but TensorFlow's checker rejects any first minimum."
		default:
			c.Effect = fmt.Sprintf("Graphs with %s whose %s is shorter than %d stop loading.", p.after.Name, now.Name, now.Minimum)
		}
		size := min(0, now.Minimum-1)
		if was.HasMinimum {
			size = was.Minimum
		}
		c.Witness = p.witness(registry.BelowMinimum, now.Name, sized(was, element(was, now), size))
		return c
	}),
}, {
	ID:      "attr-minimum-lowered",
	Breaks:  Forward,
	Summary: "An int or a list's length has a lower minimum, or none any more.",
	Why:     "The old release rejects nodes below its own minimum.",
	Avoid:   upgradeHint,
	Example: Example{Old: atLeastTwo, New: atLeastOne},
	find: eachAttr(func(_ *pair, a attrPair) *Change {
		was, now := a.before, a.after
		if !stricterMinimum(was, now) {
			return nil
		}
		return minimumChange("lowered", was, now, Forward)
	}),
}}

// enforced reports whether TensorFlow compares the attr's allowed values. It
// does so for dtypes and strings only.
func enforced(a *registry.Attr) bool {
	return a.Type.Element() == registry.TypeAttr || a.Type.Element() == registry.StringAttr
}

// allowedChange is how an attr's list of allowed values differs, where both
// versions have one.
type allowedChange struct {
	lost, gained []registry.Value
	reordered    bool
}

func compareAllowed(was, now *registry.Attr) allowedChange {
	switch {
	case !was.Allowed.IsSet() || !now.Allowed.IsSet() || was.Allowed == now.Allowed:
		return allowedChange{}
	case now.Type.Element() == registry.TypeAttr:
		return compareLists(was.Allowed, now.Allowed, registry.Value.DataTypes)
	}
	return compareLists(was.Allowed, now.Allowed, func(list registry.Value) []string { return bare(list.Elements()) })
}

func compareLists[K comparable](was, now registry.Value, keysOf func(registry.Value) []K) allowedChange {
	a, b := keysOf(was), keysOf(now)
	if slices.Equal(a, b) {
		return allowedChange{}
	}
	lost, gained := onlyIn(was, a, b), onlyIn(now, b, a)
	return allowedChange{lost, gained, len(lost)+len(gained) == 0}
}

// onlyIn returns the elements of a list whose keys are not among the others,
// each once.
func onlyIn[K comparable](list registry.Value, keys, others []K) []registry.Value {
	isNew := func(i int) bool { return !slices.Contains(others, keys[i]) && !slices.Contains(keys[:i], keys[i]) }
	if len(keys) > 50 { // a search for each would take quadratic time
		seen := make(map[K]bool, len(keys)+len(others))
		for _, key := range others {
			seen[key] = true
		}
		isNew = func(i int) bool {
			defer func() { seen[keys[i]] = true }()
			return !seen[keys[i]]
		}
	}
	var only, elements []registry.Value
	for i := range keys {
		if !isNew(i) {
			continue
		}
		if elements == nil {
			elements = elementsOf(list)
		}
		only = append(only, elements[i])
	}
	return only
}

// bare spells values as a waiver does, with no quotes around strings.
func bare(values []registry.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i] = v.Text(); v.Type() != registry.StringAttr {
			texts[i] = v.String()
		}
	}
	return texts
}

func listed(values []registry.Value) string {
	if len(values) == 0 {
		return "an empty set"
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return strings.Join(texts, ", ")
}

func stricterMinimum(a, than *registry.Attr) bool {
	return a.HasMinimum && (!than.HasMinimum || a.Minimum > than.Minimum)
}

func minimumChange(verb string, was, now *registry.Attr, breaks Directions) *Change {
	spell := func(a *registry.Attr) string {
		if !a.HasMinimum {
			return "none"
		}
		return strconv.FormatInt(a.Minimum, 10)
	}
	return &Change{
		Values: transition(spell(was), spell(now)), Breaks: breaks,
		Message: fmt.Sprintf("attr %s %s its minimum from %s to %s", now.Name, verb, spell(was), spell(now)),
	}
}
