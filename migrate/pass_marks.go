package migrate

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/graphdef/xla"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const checksCaveat, choiceCaveat = "uncompiled-checks", "uncompiled-choice"

var addInFloat = &Rule{ID: "uncompiled-sum",
	Doc: "In a function that has lost its mark for XLA, computes a sum or product of 16-bit floats in float, as XLA did."}

// liftMarks lets TensorFlow's own kernels run the functions that are marked for
// XLA, where the target needs that or is safer with it.
func liftMarks(u *unit) error {
	compiled := u.view.Compiled(u.exported())
	if len(compiled) == 0 {
		return nil
	}
	lifted, err := chooseLifted(u, compiled)
	if err != nil || len(lifted) == 0 {
		return err
	}
	for _, s := range u.view.Scopes() {
		for id, n := range s.Body.Nodes {
			if slices.ContainsFunc(u.view.Callees(n), func(f *ir.Scope) bool { return lifted[f] }) {
				u.lift(s, ir.ID(id), ir.MustCompile)
			}
		}
		if lifted[s] && s.IsMarked() {
			header := proto.CloneOf(ir.Header(s.Body))
			delete(header.GetAttr(), ir.MustCompile)
			ir.SetHeader(s.Body, header)
		}
	}
	running, kept := u.running(), u.kept()
	for _, s := range u.view.Scopes() {
		if compiled[s] && running[s] && kept[s] {
			u.uncompiled = true
			noteUncompiled(u, s)
		}
	}
	return unmarkObjects(u, lifted)
}

// chooseLifted returns the functions that are to lose any mark. One must if the
// target cannot compile it. Where compiling is only in doubt, it keeps the mark
// unless it is sure to run, and to give the same values, without.
func chooseLifted(u *unit, compiled map[*ir.Scope]bool) (map[*ir.Scope]bool, error) {
	route := u.xlaRoute()
	if u.options.Freeze || !xla.Of(route.Line).ObeysMarks() {
		return compiled, nil
	}
	lacking := func(s *ir.Scope, id ir.ID) bool { return route.Lacks(s, id).Message != "" }
	lifted := callersOf(compiled, func(s *ir.Scope, id ir.ID) bool { return lacking(s, id) && u.target.Op(s.Node(id).Op) != nil })
	older, mayLackXLA := route.Line < slices.Max(route.Source), u.crosses(2, 6) // Not every build before 2.6 has it.
	doubted := callersOf(compiled, func(s *ir.Scope, id ir.ID) bool {
		return mayLackXLA || lacking(s, id) || older && xla.WasLimited(s.Node(id).Op)
	})
	if len(doubted) == len(lifted) {
		return lifted, nil
	}
	plain := *u
	plain.options.Device = cmp.Or(u.options.Device, registry.CPU)
	p, fault := newPlanner(&plain, u.target), error(nil)
	needXLA := callersOf(compiled, func(s *ir.Scope, id ir.ID) bool {
		n := s.Node(id)
		if differs := xla.Uncompiled(s, id); differs.Message != "" || u.view.Function(n.Op) != nil {
			return differs.Message != "" && !u.log.accepted.Has(differs.Accept)
		}
		plan, err := p.planFor(site{scope: s, id: id, runs: true})
		fault = cmp.Or(fault, err)
		return err != nil || plan.refusal != ""
	})
	maps.DeleteFunc(doubted, func(s *ir.Scope, _ bool) bool { return needXLA[s] })
	maps.Copy(lifted, doubted)
	return lifted, fault
}

// callersOf returns the functions of a set that have a node of some kind, or that
// come to call one which has.
func callersOf(set map[*ir.Scope]bool, is func(*ir.Scope, ir.ID) bool) map[*ir.Scope]bool {
	var todo []*ir.Scope
	callers := map[*ir.Scope][]*ir.Scope{}
	for s := range set {
		if slices.ContainsFunc(xla.Live(s), func(id ir.ID) bool { return is(s, id) }) {
			todo = append(todo, s)
		}
		for _, n := range s.Body.Nodes {
			for _, f := range s.Graph.Callees(n) {
				callers[f] = append(callers[f], s)
			}
		}
	}
	found := map[*ir.Scope]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		if s := todo[0]; !found[s] {
			found[s], todo = true, append(todo, callers[s]...)
		}
	}
	return found
}

// kept returns the scopes that the result may need. Freezing has yet to drop
// those of other signatures.
func (u *unit) kept() map[*ir.Scope]bool {
	selection := u.options.selection()
	if !u.options.Freeze || selection.IsZero() {
		return u.view.Reachable(u.exported())
	}
	needed := u.view.Main.ReachNames(selection.Outputs...)
	for _, signature := range selection.In(u.graph) {
		for _, output := range signature.Outputs {
			needed.AddNames(output.Names...)
		}
	}
	var called []*ir.Scope
	for _, id := range needed.IDs() {
		called = append(called, u.view.Callees(u.view.Main.Node(id))...)
	}
	return u.view.Closure(called)
}

// noteUncompiled mends or reports what a function does otherwise, now that XLA does not compile it.
func noteUncompiled(u *unit, s *ir.Scope) {
	for _, id := range xla.Live(s) {
		n := s.Node(id)
		if fault := xla.Uncompiled(s, id); fault.Message != "" {
			fault.Message += ", and the mark of its function cannot stay"
			u.log.fault(s, n, fault)
		} else if xla.ChecksMore(n.Op) {
			u.log.caveat(s, n, caveat{id: checksCaveat, kind: finding.MayFail,
				message: "XLA no longer compiles it, so it stops on a failed check or an index out of range, which XLA let pass"})
		} else if choice := xla.OpenChoice(s, id); choice != "" {
			u.log.caveat(s, n, caveat{id: choiceCaveat, kind: finding.Unstable,
				message: "XLA no longer compiles it, which can change what it leaves open: " + choice})
		} else if xla.AddsInFloat(n) && (n.Op != "Einsum" || sumsAlone(rulelang.Text(n.Attrs.Get("equation").Text()))) {
			u.log.change(s, n, computeInFloat(s, id), addInFloat)
		}
	}
}

// computeInFloat puts casts around a node, and returns the nodes that stand for it.
func computeInFloat(s *ir.Scope, id ir.ID) (made []*ir.Node) {
	n, inputs := s.Node(id), s.Inputs(id)
	narrow, float := n.Attrs.Get("T"), attrvalue.Type(registry.DataType(tfpb.DataType_DT_FLOAT))
	cast := func(from, to registry.Value) registry.NodeAttrs {
		return registry.NodeAttrs{{Name: "DstT", Value: to}, {Name: "SrcT", Value: from}}
	}
	emit := func(op string, attrs registry.NodeAttrs, inputs ...ir.Value) ir.Value {
		added := s.Emit(n.Name+"/"+op, op, attrs, inputs, s.Controls(id)...)
		made = append(made, s.Node(added))
		return ir.Value{Node: added}
	}
	for i, v := range inputs {
		if i == 0 || n.Op == "Einsum" {
			inputs[i] = emit("Cast", cast(narrow, float), v)
		}
	}
	s.Become(id, "Cast", cast(float, narrow), []ir.Value{emit(n.Op, attrvalue.With(n.Attrs, "T", float), inputs...)})
	return append(made, s.Node(id))
}

// unmarkObjects keeps tf.saved_model.load from marking the functions again.
func unmarkObjects(u *unit, lifted map[*ir.Scope]bool) error {
	wire, err := u.model.Objects(u.graph)
	objects, changed := new(tfpb.SavedObjectGraph), false
	if err == nil {
		err = proto.Unmarshal(wire, objects)
	}
	for _, object := range objects.GetNodes() {
		spec := object.GetFunction().GetFunctionSpec()
		if spec.GetJitCompile() == tfpb.FunctionSpec_ON &&
			slices.ContainsFunc(object.GetFunction().GetConcreteFunctions(), func(name string) bool { return lifted[u.view.Function(name)] }) {
			spec.JitCompile, changed = tfpb.FunctionSpec_DEFAULT, true
		}
	}
	if err == nil && changed {
		u.graph.Meta.NewObjects, err = proto.MarshalOptions{Deterministic: true}.Marshal(objects)
	}
	return err
}

// assumeCPU has lower fit a model to a CPU if a function has lost its mark. XLA
// ran it on one, whatever the plain kernels of its source lacked.
func assumeCPU(u *unit) error {
	if u.uncompiled {
		u.options.Device = cmp.Or(u.options.Device, registry.CPU)
	}
	return nil
}
