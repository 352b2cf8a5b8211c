// Package flatten turns what TensorFlow 2 builds from functions into the plain
// dataflow of TensorFlow 1: calls are inlined, If, Case and While become Switch
// and Merge, and tensor lists become TensorArrays.
package flatten

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// Options adjusts Calls.
type Options struct {
	// Frozen promises that no variable is written. Then the control edges that
	// only order reads are left out, and every call is inlined.
	Frozen bool
	// Named reports whether something outside the graph may use a node's
	// outputs, which then keep their names. It is asked only of old nodes.
	Named func(*ir.Node) bool
	// Graphs is how many graphs of one model share the limits on the result, if
	// there is more than one.
	Graphs int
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

// flattener inlines the functions of one graph.
type flattener struct {
	Options
	graph   *ir.Graph
	effects *Effects
	library
	// made is what has been added so far.
	made size
	// origins is nil unless the calls are opened only to look inside.
	origins map[string]Origin
}

func newFlattener(g *ir.Graph, options Options) *flattener {
	return &flattener{Options: options, graph: g, effects: NewEffects(g), library: newLibrary()}
}

// Calls replaces each call, branch and loop in a scope with the nodes of its
// functions, at every depth. A copied node is named CALL/NODE. If the result
// would be too large, it changes nothing. It ends the scope's IDs.
func Calls(ctx context.Context, s *ir.Scope, options Options) (Result, error) {
	return newFlattener(s.Graph, options).flatten(ctx, s, func(ir.ID) bool { return true })
}

// All is Calls for the main graph, and then for each function that is still
// called, such as that of a dataset. It stops after the first scope with a fault.
func All(ctx context.Context, g *ir.Graph, options Options, note func(*ir.Scope, Result)) error {
	f, seen := newFlattener(g, options), map[*ir.Scope]bool{}
	for todo := []*ir.Scope{g.Main}; len(todo) > 0; todo = todo[1:] {
		s := todo[0]
		result, err := f.flatten(ctx, s, func(ir.ID) bool { return true })
		if note(s, result); err != nil || len(result.Faults) > 0 {
			return err
		}
		delete(f.bodies, instanceKey{function: s.Body.Name()}) // What was read of it has the old IDs.
		for _, n := range s.Body.Nodes {
			for _, callee := range g.Callees(n) {
				if !seen[callee] {
					seen[callee], todo = true, append(todo, callee)
				}
			}
		}
	}
	return nil
}

// Origin is where a copied node is in the library.
type Origin struct {
	Function string
	Node     *ir.Node
}

// Open inlines the calls that some tensors of the main graph need, so that a
// Session can fetch what is computed inside. Every call keeps its name and its
// outputs. Branches and loops stay, as does any call that cannot be inlined. It
// returns the origin of each copied node, by name, and ends the scope's IDs.
func Open(ctx context.Context, main *ir.Scope, tensors []string) (map[string]Origin, error) {
	f := newFlattener(main.Graph, Options{})
	f.origins = map[string]Origin{}
	_, err := f.flatten(ctx, main, main.ReachNames(tensors...).Has)
	return f.origins, err
}

func (f *flattener) opening() bool { return f.origins != nil }

// run is the flattening of one scope.
type run struct {
	*flattener
	scope *ir.Scope
	// old is the first ID that the scope did not have.
	old      ir.ID
	framed   bool // whether a loop or branch that was there before may hold a call
	replaced map[ir.ID]*replacement
}

func (f *flattener) flatten(ctx context.Context, s *ir.Scope, wanted func(ir.ID) bool) (result Result, err error) {
	r := &run{f, s, ir.ID(s.Len()), s.HasFrames(), map[ir.ID]*replacement{}}
	for id, n := range s.Body.Nodes {
		if wanted(ir.ID(id)) && f.expansion(n) != nil {
			if err := f.reserve(n); err != nil {
				return Result{Faults: []Fault{{n, err.Error()}}}, nil //nolint:nilerr // It is a fault of the model.
			}
		}
	}
	for id := ir.ID(0); int(id) < s.Len(); id++ {
		n := s.Node(id)
		expand := f.expansion(n)
		if expand == nil || id < r.old && !wanted(id) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return result, err
		}
		vanished, err := r.replace(id, expand)
		if result.Vanished = append(result.Vanished, vanished...); err != nil {
			if result.Faults = append(result.Faults, Fault{n, err.Error()}); errors.Is(err, errTooManyNodes) {
				break
			}
		} else if f.isCall(n) {
			result.Inlined++
		} else {
			result.Lowered++
		}
	}
	r.rewire()
	dropUnusedFrom(s, r.old)
	return result, nil
}

func (f *flattener) isCall(n *ir.Node) bool {
	return f.graph.Function(n.Op) != nil || n.Op == "PartitionedCall" || n.Op == "StatefulPartitionedCall"
}

func (f *flattener) expansion(n *ir.Node) expansion {
	callee := f.graph.Function(n.Op)
	switch {
	case f.opening() && !f.isCall(n):
		return nil
	case callee == nil:
		return expansionOf(n.Op)
	}
	// Every release can call a function as an op, but a list cannot be followed
	// through one.
	signature := callee.Body.Signature
	if f.Frozen || f.opening() || slices.ContainsFunc(slices.Concat(signature.Inputs, signature.Outputs), func(a registry.Arg) bool { return a.Type == dtVariant }) {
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
