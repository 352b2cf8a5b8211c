package flatten

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// Part is a function that a call, a branch or a loop runs.
type Part struct {
	Function string
	// Prefix is what the names of its nodes start with once it is inlined, before a slash.
	Prefix string

	given registry.NodeAttrs
}

// Parts returns the functions that take a node's place when it is inlined.
func Parts(g *ir.Graph, n *ir.Node) (parts []Part) {
	name := shortened(n.Name)
	if g.Function(n.Op) != nil {
		return []Part{{n.Op, name, n.Attrs}}
	}
	add := func(suffix string, v registry.Value) {
		given := attrs{}
		for name, value := range attrvalue.Unwrap(v).GetFunc().GetAttr() {
			given[name] = attrvalue.Wrap(value)
		}
		parts = append(parts, Part{v.FuncName(), name + suffix, given.list()})
	}
	switch n.Op {
	case "PartitionedCall", "StatefulPartitionedCall":
		add("", n.Attrs.Get("f"))
	case "If", "StatelessIf":
		add("/then", n.Attrs.Get("then_branch"))
		add("/else", n.Attrs.Get("else_branch"))
	case "Case", "StatelessCase":
		for i, f := range n.Attrs.Get("branches").Elements() {
			add(fmt.Sprintf("/branch%d", i), f)
		}
	case "While", "StatelessWhile":
		add("/cond", n.Attrs.Get("cond"))
		add("/body", n.Attrs.Get("body"))
	}
	return parts
}

// maxPrefix keeps names from growing with the depth of calls.
const maxPrefix = 1024

func shortened(name string) string {
	if len(name) <= maxPrefix {
		return name
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return fmt.Sprintf("inlined_%016x", hash.Sum64())
}

// library has the functions that have been read, each once.
type library struct {
	bodies map[instanceKey]instance
	// measuring has the functions that are being measured, and recursive those
	// that were met again meanwhile. Every cycle of calls has one of those.
	measuring, recursive map[string]bool
	// instantiated counts, in nodes, what the functions with attrs have cost to read.
	instantiated int
}

func newLibrary() library {
	return library{bodies: map[instanceKey]instance{}, measuring: map[string]bool{}, recursive: map[string]bool{}}
}

// instanceKey is a function and the values of its attrs, encoded.
type instanceKey struct{ function, attrs string }

type instance struct {
	body *body
	err  error
}

func (f *flattener) instance(part Part) (*body, error) {
	s, key := f.graph.Function(part.Function), instanceKey{function: part.Function}
	switch {
	case s == nil:
		return nil, fmt.Errorf("the library has no function %q", part.Function)
	case f.recursive[part.Function]:
		return nil, fmt.Errorf("the function %s calls itself, so it cannot be inlined", part.Function)
	}
	signature := s.Body.Signature
	for _, a := range signature.Attrs {
		key.attrs += fmt.Sprintf("%q", signature.AttrValue(part.given, a.Name).Encode())
	}
	found, ok := f.bodies[key]
	switch {
	case ok:
	case slices.ContainsFunc(slices.Concat(signature.Inputs, signature.Outputs), func(a registry.Arg) bool { return a.IsList() }):
		found.err = fmt.Errorf("the function %s has an arg that is a list, so it cannot be inlined", part.Function)
	case len(signature.Attrs) == 0:
		found.body, found.err = f.read(s)
	case f.instantiated > maxNodes:
		return nil, errTooManyNodes
	default:
		const overhead = 32 // Reading a function takes as much memory as so many nodes.
		f.instantiated += overhead + s.Len()
		found.body, found.err = f.read(instantiate(s, part.given))
	}
	f.bodies[key] = found
	return found.body, found.err
}

// body is a function as it is copied.
type body struct {
	*ir.Scope
	nodes    []ir.ID // those that run in a call
	inputs   map[ir.ID][]ir.Value
	controls map[ir.ID][]ir.ID
	results  []ir.Value
	// A call is over once done has run. Those of it in effects must run even if
	// only an output is wanted.
	done, effects []ir.ID
	// framed marks a function with TensorFlow 1 loops or branches of its own.
	framed bool
	size   *size // nil until it is measured
}

// instantiate returns a copy of a function with values for its placeholders.
func instantiate(f *ir.Scope, given registry.NodeAttrs) *ir.Scope {
	instance := &ir.Scope{Graph: f.Graph, Body: new(*f.Body)}
	for id, n := range f.Body.Nodes {
		for _, a := range n.Attrs {
			if v := f.Body.Signature.AttrValue(given, a.Value.Placeholder()); v.IsSet() {
				instance.Edit(ir.ID(id), func(n *ir.Node) { n.Attrs = attrvalue.With(n.Attrs, a.Name, v) })
			}
		}
	}
	return instance
}

func (f *flattener) read(s *ir.Scope) (*body, error) {
	b := &body{Scope: s, inputs: map[ir.ID][]ir.Value{}, controls: map[ir.ID][]ir.ID{}, results: s.Results(), framed: s.HasFrames()}
	returned := map[string]bool{}
	for _, name := range s.Body.ControlRet {
		returned[name] = true
	}
	var effects []ir.ID
	for i, n := range s.Body.Nodes {
		id, listed, effect := ir.ID(i), returned[n.Name], f.effects.Of(n)
		if effect {
			effects = append(effects, id)
		}
		if b.framed && !listed { // A node inside a loop or branch cannot be waited for.
			continue
		}
		if effect {
			b.effects = append(b.effects, id)
		}
		if effect || !f.Frozen && (listed || f.effects.stateful(n)) {
			b.done = append(b.done, id)
		}
	}
	afterEffect := s.Downstream(effects)
	reach := s.ReachNames(slices.Collect(maps.Values(s.Body.Ret))...)
	reach.Add(b.done...)
	b.nodes = reach.IDs()
	broken := slices.Contains(b.results, ir.NoValue)
	for _, id := range b.nodes {
		b.inputs[id], b.controls[id] = s.Inputs(id), s.Controls(id)
		broken = broken || slices.Contains(b.inputs[id], ir.NoValue) || slices.Contains(b.controls[id], ir.None)
		if f.Frozen && !b.framed {
			b.controls[id] = slices.DeleteFunc(b.controls[id], func(from ir.ID) bool { return !afterEffect[from] })
		}
	}
	if broken {
		return nil, fmt.Errorf("the function %s reads a tensor that does not exist, or an output of an op that nothing defines", s.Body.Name())
	}
	return b, nil
}
