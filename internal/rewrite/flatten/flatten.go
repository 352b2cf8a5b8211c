// Package flatten turns what TensorFlow 2 builds from functions into the plain
// dataflow of TensorFlow 1: calls are inlined, If, Case and While become Switch
// and Merge, and tensor lists become TensorArrays.
package flatten

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// maxNodes bounds the result, which can be exponential in the depth of calls.
const maxNodes = 2_000_000

// Options adjusts Calls.
type Options struct {
	// Frozen promises that no variable is written. Then the control edges that
	// only order reads are left out, and every call is inlined.
	Frozen bool
	// Named reports whether something outside the graph may use a node's
	// outputs, which then keep their names. It is asked only of old nodes.
	Named func(*ir.Node) bool
}

// Result says what Calls did.
type Result struct {
	Inlined, Lowered int
	// Vanished lists the outputs of named nodes that are gone: the lists and
	// optionals at their end, which TensorFlow adds for gradients.
	Vanished []string
	Faults   []Fault
}

// Fault is why a node could not be replaced.
type Fault struct {
	Node   *ir.Node
	Reason string
}

type expansion func(*site) (outcome, error)

func expansionOf(op string) expansion {
	switch op {
	case "PartitionedCall", "StatefulPartitionedCall":
		return (*site).call
	case "If", "StatelessIf":
		return (*site).branch
	case "Case", "StatelessCase":
		return (*site).choose
	case "While", "StatelessWhile":
		return (*site).loop
	}
	return nil
}

// Expands reports whether an op is a call, a branch or a loop over functions.
func Expands(op string) bool { return expansionOf(op) != nil }

// flattener is one run of Calls.
type flattener struct {
	Options
	scope  *ir.Scope
	framed bool // whether a loop or branch that was there before may hold a call
	// callers has, for each copied node, the functions that it is inside.
	callers map[ir.ID][]string
	bodies  map[*ir.Body]*body
	effects *Effects
}

// Calls replaces each call, branch and loop in a scope with the nodes of its
// functions, at every depth. A copied node is named CALL/NODE. It ends the
// scope's IDs.
func Calls(ctx context.Context, s *ir.Scope, options Options) (Result, error) {
	f := &flattener{options, s, s.HasFrames(), map[ir.ID][]string{}, map[*ir.Body]*body{}, NewEffects(s.Graph)}
	var result Result
	old := ir.ID(s.Len())
	for id := ir.ID(0); int(id) < s.Len(); id++ {
		n := s.Node(id)
		expand := f.expansion(n)
		if expand == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return result, err
		}
		vanished, err := f.replace(id, expand, id < old && !s.InFunction() && options.Named(n))
		if result.Vanished = append(result.Vanished, vanished...); err != nil {
			if result.Faults = append(result.Faults, Fault{n, err.Error()}); s.Len() > maxNodes {
				break
			}
		} else if n.Attrs.Get("f").IsSet() || !Expands(n.Op) {
			result.Inlined++
		} else {
			result.Lowered++
		}
	}
	dropUnusedFrom(s, old)
	return result, nil
}

func (f *flattener) expansion(n *ir.Node) expansion {
	callee := f.scope.Graph.Function(n.Op)
	if callee == nil {
		return expansionOf(n.Op)
	}
	// Every release can call a function as an op, but a list cannot be followed
	// through one.
	signature := callee.Body.Signature
	if f.Frozen || slices.ContainsFunc(slices.Concat(signature.Inputs, signature.Outputs), func(a registry.Arg) bool { return a.Type == dtVariant }) {
		return (*site).call
	}
	return nil
}

// dropUnusedFrom removes the nodes from an ID on that no earlier one needs.
func dropUnusedFrom(s *ir.Scope, first ir.ID) {
	if int(first) == s.Len() {
		return
	}
	reach := s.ReachNames(slices.Collect(maps.Values(s.Body.Ret))...)
	for id := range first {
		reach.Add(id)
	}
	reach.DropRest()
}

// site is a node that is being replaced. Its gate starts as its control inputs.
type site struct {
	*emitter
	*flattener
	id      ir.ID
	inputs  []ir.Value
	in, out []registry.DataType
}

// outcome is what stands in for a node or a function.
type outcome struct {
	// values has a tensor for each output. Each waits for all side effects.
	values []ir.Value
	// done is what a control edge from it must wait for.
	done []ir.ID
}

func (f *flattener) replace(id ir.ID, expand expansion, named bool) (vanished []string, err error) {
	s := f.scope
	n := s.Node(id)
	form := s.Graph.Form(n)
	at := &site{emitter: &emitter{Scope: s, node: n, gate: s.Controls(id)}, flattener: f, id: id, inputs: s.Inputs(id)}
	if !form.Counted || form.Inputs.Len() != len(at.inputs) || form.Outputs.Len() > maxNodes ||
		slices.Contains(at.inputs, ir.NoValue) || slices.Contains(at.gate, ir.None) {
		return nil, fmt.Errorf("its inputs do not fit its attrs, or name nodes that do not exist")
	}
	if s.Len() > maxNodes {
		return nil, fmt.Errorf("with its calls inlined, the graph is past the limit of %d nodes", maxNodes)
	}
	at.in, at.out = portTypes(form.Inputs), portTypes(form.Outputs)
	if f.framed {
		// Any input may be what tells that the node's branch is not taken.
		for i, v := range at.inputs {
			at.inputs[i] = at.identity(at.in[i], v)
			at.gate = append(at.gate, at.inputs[i].Node)
		}
	}
	o, err := expand(at)
	if err != nil {
		return nil, err
	}
	for i, v := range o.values {
		// A tensor that someone may feed must stay on the way to its consumers.
		if !named || at.out[i] == dtVariant && !exposed(s, ir.Value{Node: id, Index: i}) {
			s.Redirect(ir.Value{Node: id, Index: i}, v)
		}
	}
	kept := 0
	if named {
		for kept = len(o.values); kept > 0 && at.out[kept-1] == dtVariant && !exposed(s, ir.Value{Node: id, Index: kept - 1}); kept-- {
			vanished = append(vanished, fmt.Sprintf("%s:%d", n.Name, kept-1))
		}
	}
	done := o.done
	if kept == 0 || !f.Frozen {
		done = append(done, at.waitedFor()...)
	}
	slices.Sort(done)
	at.becomeValues(id, at.out[:kept], o.values[:kept], slices.Compact(done)...)
	return vanished, nil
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

func exposed(s *ir.Scope, v ir.Value) bool {
	name := ir.Input{Node: s.Name(v.Node), Index: v.Index}
	return !s.InFunction() && (s.Graph.Fed[name] || s.Graph.Fetched[name])
}
