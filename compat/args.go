package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// argPairs is one side of a pair, with its args matched up.
//
// People think of args by name, and TensorFlow by the flat list. So changes
// are found by name, and one is blamed for a direction only if it would break
// it alone and the whole list is broken too. If no change breaks a direction
// alone the whole list fits, so the verdict is always TensorFlow's.
type argPairs struct {
	*pair
	side              side
	backward, forward view
	broken            Directions // by the whole list
	matched           []argPair  // in the old order
	removed, added    []registry.Arg
	miscounted        *string // the one witness for all changes to the count, once found
}

type argPair struct {
	before, after *registry.Arg
	position      int // among the new args
}

func matchArgs(p *pair, s side, before, after []registry.Arg) *argPairs {
	m := &argPairs{pair: p, side: s, backward: view{s, p.before, p.after}, forward: view{s, p.after, p.before}}
	m.matched = make([]argPair, 0, len(before))
	same := func(a, b registry.Arg) bool { return a.Name == b.Name && a.IsRef == b.IsRef && plain(a) == plain(b) }
	if slices.EqualFunc(before, after, same) { // as most are
		for i := range before {
			m.matched = append(m.matched, argPair{&before[i], &after[i], i})
		}
		return m
	}
	m.broken = m.misfits(before, after)
	position := make(map[string]int, len(after))
	for i, arg := range after {
		position[arg.Name] = i
	}
	taken := make([]bool, len(after))
	for _, arg := range before {
		if i, ok := position[arg.Name]; ok {
			taken[i] = true
		}
	}
	next := 0
	for n, arg := range before {
		i, ok := position[arg.Name]
		// An unknown name in the place of a vanished one is a rename, unless
		// both the type and the number of args say otherwise.
		if !ok && next < len(after) && !taken[next] && (len(before) == len(after) || plain(arg) == plain(after[next])) {
			i, ok, taken[next] = next, true, true
		}
		if !ok {
			m.removed = append(m.removed, arg)
			continue
		}
		m.matched = append(m.matched, argPair{&before[n], &after[i], i})
		next = i + 1
	}
	for i, arg := range after {
		if !taken[i] {
			m.added = append(m.added, arg)
		}
	}
	return m
}

// plain returns only what makes up the arg's type.
func plain(a registry.Arg) registry.Arg {
	return registry.Arg{Type: a.Type, TypeAttr: a.TypeAttr, TypeListAttr: a.TypeListAttr, NumberAttr: a.NumberAttr}
}

// misfits returns the directions that break if some args become others.
func (m *argPairs) misfits(before, after []registry.Arg) Directions {
	return Backward.when(!m.backward.fits(before, after)) | Forward.when(!m.forward.fits(after, before))
}

func (m *argPairs) blame(before, after []registry.Arg) Directions {
	return m.broken & m.misfits(before, after)
}

// countWitness returns a node whose number of inputs no longer fits.
func (m *argPairs) countWitness(breaks Directions) string {
	if m.side != input || !breaks.Has(Backward) {
		return ""
	}
	if m.miscounted == nil {
		m.miscounted = new(m.witnessOfInputCount())
	}
	return *m.miscounted
}

func (m *argPairs) findRemoved() {
	for _, arg := range m.removed {
		breaks := m.blame([]registry.Arg{arg}, nil)
		m.report(m.after.Line, Change{
			Subject: arg.Name, Breaks: breaks | Source, Witness: m.countWitness(breaks),
			Message: fmt.Sprintf("%s %s was removed", m.side, arg.Name) + m.regrouped(breaks),
		})
	}
}

func (m *argPairs) findAdded() {
	for _, arg := range m.added {
		breaks := m.blame(nil, []registry.Arg{arg})
		m.report(arg.Line, Change{
			Subject: arg.Name, Values: []string{arg.Spec()}, Breaks: breaks | Source, Witness: m.countWitness(breaks),
			Message: fmt.Sprintf("%s %s (%s) was added", m.side, arg.Name, arg.Spec()) + m.regrouped(breaks),
		})
	}
}

func (m *argPairs) regrouped(breaks Directions) string {
	if breaks.Has(Backward) {
		return ""
	}
	return ", which leaves the tensors of existing nodes as they are"
}

func (m *argPairs) findRenamed() {
	for _, a := range m.matched {
		if a.before.Name != a.after.Name {
			m.report(a.after.Line, Change{
				Subject: a.before.Name, Values: transition(a.before.Name, a.after.Name),
				Breaks:  Source | m.broken.when(m.side == output),
				Message: fmt.Sprintf("%s %s was renamed to %s", m.side, a.before.Name, a.after.Name),
			})
		}
	}
}

func (m *argPairs) findReordered() {
	byPosition := func(a, b argPair) int { return a.position - b.position }
	if slices.IsSortedFunc(m.matched, byPosition) {
		return
	}
	oldInOldOrder, newInOldOrder := unzip(m.matched)
	oldInNewOrder, newInNewOrder := unzip(slices.SortedFunc(slices.Values(m.matched), byPosition))
	from, to := argNames(oldInOldOrder), argNames(newInNewOrder)
	c := Change{
		Values: transition(from, to),
		Breaks: Source | m.broken&(Backward.when(!m.backward.fits(oldInOldOrder, oldInNewOrder))|
			Forward.when(!m.forward.fits(newInNewOrder, newInOldOrder))),
		Message: fmt.Sprintf("%ss were reordered from (%s) to (%s)", m.side, from, to),
	}
	if m.side == input && !c.Breaks.Has(Backward) {
		c.Effect = fmt.Sprintf("Graphs with %s still load, and feed it in the old order: check what the kernel reads.", m.after.Name)
	}
	m.report(m.after.Line, c)
}

func unzip(pairs []argPair) (before, after []registry.Arg) {
	for _, a := range pairs {
		before, after = append(before, *a.before), append(after, *a.after)
	}
	return before, after
}

func argNames(args []registry.Arg) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Name
	}
	return strings.Join(names, ", ")
}

// retyping is the way in which an arg's type changed. It is a verb.
type retyping string

const (
	retyped     retyping = "changed type"
	generalised retyping = "was generalised"
	specialised retyping = "was specialised"
)

func (m *argPairs) findRetyped(want retyping) {
	for _, a := range m.matched {
		was, now := plain(*a.before), plain(*a.after)
		if spelling(was) == spelling(now) || m.followsRenamedAttr(was, now) {
			continue
		}
		breaks, how := m.blame([]registry.Arg{was}, []registry.Arg{now}), retyped
		switch {
		case m.backward.widens(was, now), !m.broken.Has(Backward) && m.backward.introduces(now):
			breaks, how = breaks&^Backward, generalised
		case m.forward.widens(now, was), !m.broken.Has(Forward) && m.forward.introduces(was):
			breaks, how = breaks&^Forward, specialised
		}
		if how != want {
			continue
		}
		c := Change{
			Subject: a.after.Name, Values: transition(was.Spec(), now.Spec()),
			Breaks:  breaks | Source.when(how != generalised || was.IsList() != now.IsList()),
			Message: fmt.Sprintf("%s %s %s from %s to %s", m.side, a.after.Name, how, was.Spec(), now.Spec()),
		}
		if was.NumberAttr != now.NumberAttr || was.TypeListAttr != now.TypeListAttr {
			c.Witness = m.countWitness(breaks)
		}
		m.report(a.after.Line, c)
	}
}

// spelling is equal for two args that differ only in the kind of an attr, which
// is reported for the attr.
func spelling(a registry.Arg) slot {
	return slot{length: a.NumberAttr, typeAttr: a.TypeAttr + a.TypeListAttr, dtype: a.Type}
}

// introduces reports whether the read arg uses an attr that the writer lacks.
func (v view) introduces(read registry.Arg) bool {
	names := attrsOf(read)
	return slices.ContainsFunc(names[:], func(name string) bool { return name != "" && v.writer.Attr(name) == nil })
}

// widens reports whether the read arg covers the written one, by way of attrs
// that the writer lacks. Where such an attr has no default it is taken to have
// the right value, since that break is reported for the attr.
func (v view) widens(written, read registry.Arg) bool {
	required := func(name string) bool {
		return name != "" && v.writer.Attr(name) == nil && !v.reader.Attr(name).Default.IsSet()
	}
	if required(read.NumberAttr) && written.NumberAttr == "" {
		read.NumberAttr = ""
	}
	if required(read.TypeAttr) && written.TypeListAttr == "" {
		read.Type, read.TypeAttr = written.Type, written.TypeAttr
	}
	return required(read.TypeListAttr) && written.TypeListAttr == "" || v.fits([]registry.Arg{written}, []registry.Arg{read})
}

// followsRenamedAttr reports whether an arg differs only because an attr has
// a new name. That is one removed and one added attr, however many args use it.
func (m *argPairs) followsRenamedAttr(was, now registry.Arg) bool {
	for i, from := range attrsOf(was) {
		to := attrsOf(now)[i]
		if from == to {
			continue
		}
		if from == "" || to == "" || m.after.Attr(from) != nil || m.before.Attr(to) != nil {
			return false
		}
		if a, b := m.before.Attr(from), m.after.Attr(to); a.Type != b.Type || !a.Default.Equal(b.Default) {
			return false
		}
	}
	return was.Type == now.Type
}

func (m *argPairs) findRefChanged() {
	for _, a := range m.matched {
		was, now := a.before.IsRef, a.after.IsRef
		if was == now {
			continue
		}
		c := Change{
			Subject: a.after.Name, Values: transition("ref", "plain"),
			Breaks:  m.broken & (Backward.when(!m.side.refFits(was, now)) | Forward.when(!m.side.refFits(now, was))),
			Message: fmt.Sprintf("%s %s is no longer a ref", m.side, a.after.Name),
		}
		if now {
			c.Values, c.Message = transition("plain", "ref"), fmt.Sprintf("%s %s is now a ref", m.side, a.after.Name)
		}
		m.report(a.after.Line, c)
	}
}
