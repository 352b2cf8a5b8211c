package compat

import "github.com/opcompat/opcompat/registry"

// Diff returns every change from one registry to the next, sorted by op.
//
// It uses what each side's Release tells. A GraphDef version enables the rules
// that need one, and documentation is not compared with a built-in release,
// which has none.
func Diff(before, after *registry.Registry) []Change {
	changes := diffExtra(before.Extra, after.Extra)
	successors := successors{before: before, after: after}
	for was, now := before.Ops(), after.Ops(); len(was)+len(now) > 0; {
		switch {
		case len(now) == 0 || len(was) > 0 && was[0].Name < now[0].Name:
			changes, was = append(changes, opRemoved(was[0], successors.of(was[0]))), was[1:]
		case len(was) == 0 || now[0].Name < was[0].Name:
			changes, now = append(changes, opAdded(now[0])), now[1:]
		default:
			changes = append(changes, diffOp(was[0], now[0], &before.Release, &after.Release)...)
			was, now = was[1:], now[1:]
		}
	}
	for i := range changes {
		at := &changes[i].Location
		if at.File = after.File; at.InOld {
			at.File = before.File
		}
	}
	return changes
}

// DiffOp returns every change from one version of an op to the next. A nil op
// stands for one that is absent.
func DiffOp(before, after *registry.Op) []Change {
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		return []Change{opAdded(after)}
	case after == nil:
		return []Change{opRemoved(before, "")}
	}
	return diffOp(before, after, &registry.Release{}, &registry.Release{})
}

func diffOp(before, after *registry.Op, from, to *registry.Release) []Change {
	if before.Equal(after) {
		return nil
	}
	p := newPair(before, after, from, to)
	for _, rules := range ruleSets {
		for i := range rules {
			if p.rule = &rules[i]; p.rule.find != nil {
				p.rule.find(p)
			}
		}
	}
	return p.changes
}

// pair is two versions of an op, with their members matched up for the rules.
type pair struct {
	before, after   *version
	kept            []attrPair // the attrs with one name and type in both
	inputs, outputs *argPairs

	rule    *Rule // the one that is running
	changes []Change
}

// version is one side of a pair.
type version struct {
	*registry.Op
	release *registry.Release
	attrs   map[string]*registry.Attr
}

type attrPair struct {
	before, after *registry.Attr
	allowedChange
}

func newPair(before, after *registry.Op, from, to *registry.Release) *pair {
	p := &pair{before: newVersion(before, from), after: newVersion(after, to), kept: make([]attrPair, 0, len(before.Attrs))}
	for i := range before.Attrs {
		was := &before.Attrs[i]
		if now := p.after.attrs[was.Name]; now != nil && now.Type == was.Type {
			p.kept = append(p.kept, attrPair{was, now, compareAllowed(was, now)})
		}
	}
	p.inputs = matchArgs(p, input, before.Inputs, after.Inputs)
	p.outputs = matchArgs(p, output, before.Outputs, after.Outputs)
	return p
}

func newVersion(op *registry.Op, release *registry.Release) *version {
	v := &version{Op: op, release: release, attrs: make(map[string]*registry.Attr, len(op.Attrs))}
	for i := range op.Attrs {
		v.attrs[op.Attrs[i].Name] = &op.Attrs[i]
	}
	return v
}

// infers reports whether wrappers work an attr out from the inputs. Callers
// never pass such an attr, so it is no part of the source interface.
func (v *version) infers(attr string) bool {
	for i := range v.Inputs {
		if in := &v.Inputs[i]; in.TypeAttr == attr || in.NumberAttr == attr || in.TypeListAttr == attr {
			return true
		}
	}
	return false
}

// report records a change under the running rule, at a line of the new op.
func (p *pair) report(line int, c Change) {
	c.Op, c.Rule, c.Location.Line = p.after.Name, p.rule.ID, line
	if c.Effect == "" {
		c.Effect = usualEffect(c.Op, c.Breaks)
	}
	p.changes = append(p.changes, c)
}

func usualEffect(op string, breaks Directions) string {
	switch {
	case breaks.Has(Backward):
		return "Existing graphs with " + op + " can stop loading."
	case breaks.Has(Forward):
		return "New graphs with " + op + " may not load on the old release."
	case breaks.Has(Source):
		return "Code that calls " + op + " may need to change."
	}
	return ""
}
