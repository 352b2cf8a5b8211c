package flatten

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// site is a node that is being replaced. Its gate starts as its control inputs.
type site struct {
	*emitter
	*run
	inputs  []ir.Value
	in, out []registry.DataType
	// parts has a function for each of the node's Parts.
	parts []called
}

// called is a function, and the prefix of its copy.
type called struct {
	*body
	prefix string
}

// outcome is what stands in for a node or a function.
type outcome struct {
	// values has a tensor for each output. Each waits for all side effects.
	values []ir.Value
	// done is what a control edge from it must wait for.
	done []ir.ID
}

// replacement is what a node will become. Its consumers are all changed at the
// end, since one that reads a thousand calls would else be rewritten for each.
type replacement struct {
	outcome
	// kept has the dtypes of the outputs that the node goes on to yield.
	kept []registry.DataType
	// bypassed marks the outputs whose consumers read the value itself.
	bypassed []bool
}

func (r *run) replace(id ir.ID, expand expansion) (vanished []string, err error) {
	at, err := r.siteOf(id)
	if err != nil {
		return nil, err
	}
	o, err := expand(at)
	if err != nil {
		return nil, err
	}
	s, n := r.scope, at.node
	named := r.opening() || id < r.old && !s.InFunction() && r.Named(n)
	// A tensor that someone may feed must stay on the way to its consumers.
	goes := func(i int) bool {
		return !named || !r.opening() && at.out[i] == dtVariant && !s.Exposed(ir.Value{Node: id, Index: i})
	}
	kept := len(o.values)
	for ; kept > 0 && goes(kept-1); kept-- {
		if named {
			vanished = append(vanished, fmt.Sprintf("%s:%d", n.Name, kept-1))
		}
	}
	if kept == 0 || !r.Frozen {
		o.done = append(o.done, at.waitedFor()...)
	}
	slices.Sort(o.done)
	o.done = slices.Compact(o.done)
	now := &replacement{o, at.out[:kept], make([]bool, len(o.values))}
	r.replaced[id] = now
	for i, v := range o.values {
		now.bypassed[i] = goes(i) && r.final(v) != ir.Value{Node: id, Index: i}
	}
	return vanished, nil
}

func (r *run) siteOf(id ir.ID) (*site, error) {
	s := r.scope
	n := s.Node(id)
	form := s.Graph.Form(n)
	at := &site{emitter: &emitter{Scope: s, node: n, gate: s.Controls(id)}, run: r, inputs: s.Inputs(id)}
	if !form.Counted || form.Inputs.Len() != len(at.inputs) || form.Outputs.Len() > maxNodes ||
		slices.Contains(at.inputs, ir.NoValue) || slices.Contains(at.gate, ir.None) {
		return nil, errors.New("its inputs do not fit its attrs, or name nodes that do not exist")
	}
	if s.Len()-int(r.old) > maxNodes { // The count leaves out the few nodes that order a call.
		return nil, errTooManyNodes
	}
	framed := r.framed
	for _, part := range Parts(s.Graph, n) {
		b, err := r.instance(part)
		if err != nil {
			return nil, err
		}
		at.parts, r.framed = append(at.parts, called{b, part.Prefix}), r.framed || b.framed
	}
	at.in, at.out = portTypes(form.Inputs), portTypes(form.Outputs)
	for i, v := range at.inputs {
		// Any input may be what tells that the node's branch is not taken.
		if at.inputs[i] = r.final(v); framed {
			at.inputs[i] = at.identity(at.in[i], at.inputs[i])
			at.gate = append(at.gate, at.inputs[i].Node)
		}
	}
	return at, nil
}

// waitedFor returns what had to run before the node could. Handles are left
// out, so that they keep nothing alive.
func (at *site) waitedFor() []ir.ID {
	ids := slices.Clone(at.gate)
	for i, v := range at.inputs {
		if at.in[i] != dtVariant && at.in[i] != dtResource {
			ids = append(ids, v.Node)
		}
	}
	return ids
}

// final returns what the consumers of a value will read.
func (r *run) final(v ir.Value) ir.Value {
	var way []*ir.Value
	for {
		now := r.replaced[v.Node]
		if now == nil || v.Index >= len(now.values) || !now.bypassed[v.Index] {
			break
		}
		way, v = append(way, &now.values[v.Index]), now.values[v.Index]
	}
	for _, step := range way {
		*step = v
	}
	return v
}

// spell names the final value, as it will be called once the nodes are replaced.
func (r *run) spell(v ir.Value) string {
	if v = r.final(v); r.replaced[v.Node] != nil && r.scope.InFunction() {
		return ir.Input{Node: r.scope.Name(v.Node), Arg: "output", Index: v.Index, HasIndex: true}.String()
	}
	return r.scope.Spell(v)
}

// respell returns the inputs that stand for one, or nil if it stays.
func (r *run) respell(text string, consumer ir.ID) (texts []string) {
	s := r.scope
	from, in := s.Producer(text, consumer)
	now := r.replaced[from]
	if now == nil || in.Control {
		return nil
	}
	first, count, ok := s.Outputs(in, s.Graph.Form(s.Node(from)).Outputs)
	if !ok || first+count > len(now.values) || !s.InFunction() && !now.bypassed[first] {
		return nil
	}
	texts = []string{}
	for i := range count {
		texts = append(texts, r.spell(ir.Value{Node: from, Index: first + i}))
	}
	return texts
}

// rewire makes the consumers of the replaced nodes read what stands in for those,
// and then turns each replaced node into one that only passes values on.
func (r *run) rewire() {
	s := r.scope
	if len(r.replaced) == 0 {
		return
	}
	var inputs []string
	for id := range ir.ID(s.Len()) {
		if r.replaced[id] != nil {
			continue
		}
		inputs = inputs[:0]
		for _, text := range s.Node(id).Inputs {
			if texts := r.respell(text, id); texts != nil {
				inputs = append(inputs, texts...)
			} else {
				inputs = append(inputs, text)
			}
		}
		if !slices.Equal(inputs, s.Node(id).Inputs) {
			s.Edit(id, func(n *ir.Node) { n.Inputs = slices.Clone(inputs) })
		}
	}
	ret := maps.Clone(s.Body.Ret)
	for name, text := range ret {
		if texts := r.respell(text, ir.None); len(texts) == 1 {
			ret[name] = texts[0]
		}
	}
	s.SetRet(ret)
	for id, now := range r.replaced {
		s.Edit(id, func(n *ir.Node) {
			n.Op, n.Attrs = passOn(now.kept)
			n.Inputs = nil
			for _, v := range now.values[:len(now.kept)] {
				n.Inputs = append(n.Inputs, r.spell(v))
			}
			n.Inputs = append(n.Inputs, s.SpellAll(nil, now.done)...)
		})
	}
}
