package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

const (
	unknownChangedID RuleID = "unknown-field-changed"
	notComparableID  RuleID = "not-comparable"
)

func diffExtra(before, after registry.Extra) []Change {
	return diffUnknown(before.Fields(), after.Fields())
}

func findUnknownFields(p *pair) {
	for _, c := range diffUnknown(p.before.UnknownFields(), p.after.UnknownFields()) {
		c.Op, c.Location.Line = p.after.Name, p.after.Line
		p.changes = append(p.changes, c)
	}
}

// diffUnknown returns one change for each member whose unknown fields differ.
func diffUnknown(before, after []registry.UnknownField) []Change {
	if len(before)+len(after) == 0 {
		return nil
	}
	members := map[string][2][]registry.UnknownField{}
	for i, fields := range [...][]registry.UnknownField{before, after} {
		for _, f := range fields {
			sides := members[f.Member]
			sides[i] = append(sides[i], f)
			members[f.Member] = sides
		}
	}
	var changes []Change
	for _, member := range slices.Sorted(maps.Keys(members)) {
		was, now := members[member][0], members[member][1]
		from, to := spellFields(was), spellFields(now)
		c := Change{Rule: unknownChangedID, Subject: member, Values: transition(from, to), Effect: "opcompat cannot tell what this breaks."}
		of := ""
		if member != "" {
			of = " of " + member
		}
		switch {
		case len(was) > 0 && len(now) > 0 && was[0].NameOnly != now[0].NameOnly:
			c.Rule = notComparableID
			c.Message = fmt.Sprintf("unknown fields%s cannot be compared between text and binary: (%.200s) and (%.200s)", of, from, to)
		case from != to:
			c.Message = fmt.Sprintf("unknown fields%s changed from (%.200s) to (%.200s)", of, from, to)
		default:
			continue
		}
		changes = append(changes, c)
	}
	return changes
}

// spellFields sorts by field, since only the order within one has a meaning.
func spellFields(fields []registry.UnknownField) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = f.Text
	}
	field := func(text string) string { return text[:max(0, strings.IndexAny(text, ": "))] }
	slices.SortStableFunc(texts, func(a, b string) int { return strings.Compare(field(a), field(b)) })
	return cmp.Or(strings.Join(texts, " "), "none")
}

func findIncomparableTypes(p *pair) {
	// Such dtypes are taken to differ, so an earlier rule has found a backward break.
	if !slices.ContainsFunc(p.changes, func(c Change) bool { return c.Breaks.Has(Backward) }) {
		return
	}
	oldNames, oldNumbers := unknownTypes(p.before.Op)
	newNames, newNumbers := unknownTypes(p.after.Op)
	from, to := oldNames, newNumbers
	if from == "" || to == "" {
		from, to = oldNumbers, newNames
	}
	if from != "" && to != "" {
		p.report(p.after.Line, Change{
			Values:  transition(from, to),
			Message: fmt.Sprintf("unknown dtypes cannot be compared between text and binary: (%s) and (%s)", from, to),
			Effect:  "They are taken to differ.",
		})
	}
}

// unknownTypes lists the op's dtypes that are known only by name, and those
// known only by number.
func unknownTypes(op *registry.Op) (names, numbers string) {
	var byName, byNumber []string
	note := func(types ...registry.DataType) {
		for _, t := range types {
			if t.NameOnly() {
				byName = append(byName, t.String())
			} else if !t.Known() {
				byNumber = append(byNumber, t.String())
			}
		}
	}
	for _, args := range [...][]registry.Arg{op.Inputs, op.Outputs} {
		for _, a := range args {
			note(a.Type)
		}
	}
	for _, a := range op.Attrs {
		note(a.Allowed.DataTypes()...)
		note(a.Default.DataTypes()...)
	}
	slices.Sort(byName)
	slices.Sort(byNumber)
	return strings.Join(slices.Compact(byName), ", "), strings.Join(slices.Compact(byNumber), ", ")
}
