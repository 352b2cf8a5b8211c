package xla

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// The IDs with which a user accepts a Fault.
const (
	CompiledValues = "compiled-values"
	UnknownModule  = "unknown-module"
)

// Fault is why a node fails under a release, or gives other values there.
type Fault struct {
	// Message goes on from the name of the node's op, and is "" if all is well.
	Message string
	// Accept is the ID that lets the node through, or "" where it is sure to fail.
	Accept string
	// OnSomeMachines says that the node fails only for want of a device.
	OnSomeMachines bool
}

// Route is the way of a model from the lines that can have made it to a target.
type Route struct {
	Source releasename.Lines
	Target *registry.Registry
	// Line is the target's.
	Line releasename.Line
	// Device is the machine, or "" for any.
	Device registry.Device
}

// rewrittenFirst lists the ops that become If and While before XLA sees a function.
var rewrittenFirst = []string{"Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch"}

// Live returns the nodes of a function that XLA is given: those that its results
// and its effects need.
func Live(s *ir.Scope) []ir.ID {
	reach := s.Reach()
	for _, v := range s.Results() {
		reach.Add(v.Node)
	}
	for _, name := range s.Body.ControlRet {
		reach.AddNames(name)
	}
	for id, n := range s.Body.Nodes {
		if def := s.Graph.Form(n).Def; def == nil || def.IsStateful {
			reach.Add(ir.ID(id))
		}
	}
	return reach.IDs()
}

// Lacks says why the target cannot compile a node. It has nothing to say of one
// that a TPU takes.
func (r Route) Lacks(s *ir.Scope, id ir.ID) Fault {
	n, c := s.Node(id), Of(r.Line)
	def := r.Target.Op(n.Op)
	if def == nil {
		def = s.Graph.Form(n).Def
	}
	switch {
	case def == nil || s.Graph.Function(n.Op) != nil || slices.Contains(rewrittenFirst, n.Op) || c.Compiles(def, n.Attrs):
		return Fault{}
	case n.Attrs.Get("_tpu_replicate").IsSet() || n.Attrs.Get("_xla_outside_compilation").IsSet():
		return Fault{}
	case c.has("kernel", n.Op):
		return Fault{Message: fmt.Sprintf("is in a function that is marked for compiling, and the XLA of %s does not take its dtypes", r.Line)}
	}
	return Fault{Message: fmt.Sprintf("is in a function that is marked for compiling, and the XLA of %s does not have it", r.Line)}
}

// redraws says how the target's XLA gives a random op other numbers than the source's did.
func (r Route) redraws(s *ir.Scope, id ir.ID) Fault {
	if !strings.HasPrefix(s.Node(id).Op, "Stateless") || slices.Contains(r.Source, r.Line) {
		return Fault{}
	}
	for _, key := range drawKeys(s, id) {
		for _, line := range r.Source {
			if was := Of(line).details("draws", key); was != nil && !slices.Equal(was, Of(r.Line).details("draws", key)) {
				return Fault{Accept: CompiledValues, Message: fmt.Sprintf("is compiled, and the XLA of %s does not give it the numbers of %s", r.Line, line)}
			}
		}
	}
	return Fault{}
}

// drawKeys names the rows that may hold a node's numbers: by its op and, where it
// takes one, by its algorithm.
func drawKeys(s *ir.Scope, id ir.ID) []string {
	const algorithmAt = 3
	op, inputs := s.Node(id).Op, s.Inputs(id)
	if !strings.HasSuffix(op, "V2") || len(inputs) <= algorithmAt {
		return []string{op}
	}
	if f := s.Fact(inputs[algorithmAt]); f.IsConstant() && len(f.Elements) == 1 {
		return []string{op + " " + strconv.FormatInt(f.Elements[0].Int(), 10)}
	}
	if strings.HasPrefix(s.OpOf(inputs[algorithmAt]), "StatelessRandomGet") { // On a CPU they choose Philox.
		return []string{op + " 1"}
	}
	return []string{op + " 1", op + " 2", op + " 3"}
}

// Faults yields what goes wrong in the target with a function that is marked, or
// that such a one calls.
func (r Route) Faults(s *ir.Scope) iter.Seq2[ir.ID, Fault] {
	return func(yield func(ir.ID, Fault) bool) {
		for _, id := range Live(s) {
			var fault Fault
			if Of(r.Line).ObeysMarks() {
				fault = cmp.Or(r.Lacks(s, id), r.redraws(s, id))
			} else if fault = Uncompiled(s, id); fault.Message != "" {
				fault.Message += fmt.Sprintf(", and %s ignores the mark of its function", r.Line)
			}
			if fault.Message != "" && !yield(id, fault) {
				return
			}
		}
	}
}
