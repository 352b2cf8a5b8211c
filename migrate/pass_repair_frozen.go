package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

var (
	mendFrozenRead = &Rule{ID: "repair-frozen-read",
		Doc: "With --repair, gives a ref or resource op that a freezer left on a constant its form for plain tensors."}
	mendFrozenUpdate = &Rule{ID: "repair-frozen-update",
		Doc: "With --repair, turns an update of a variable that is now a constant into the value that it would have stored, or into nothing. " +
			"It is refused if every run would make the update and an output depends on the variable."}
)

const lostUpdateCaveat = "lost-update"

// repairFrozenVariables follows each constant into the ops that take it for the
// variable that it once was.
func repairFrozenVariables(s *ir.Scope, l *log) {
	var todo []ir.Value
	variableOf, updates := map[ir.ID]ir.ID{}, map[ir.ID]*ir.Node{}
	for id, n := range s.Body.Nodes {
		if n.Op == "Const" && n.Attrs.Get("dtype").DataType() != typeResource.DataType {
			todo = append(todo, ir.Value{Node: ir.ID(id)})
		}
	}
	defer func() { judgeLostUpdates(s, updates, variableOf, l) }()
	for seen := map[ir.ID]bool{ir.None: true}; len(todo) > 0; todo = todo[1:] {
		dtype, _ := s.Type(todo[0])
		for _, use := range s.Uses(todo[0].Node) {
			if use.Index != todo[0].Index || seen[use.Consumer] {
				continue
			}
			id, before := use.Consumer, s.Node(use.Consumer)
			port, ok := s.Graph.Form(before).Inputs.At(use.Position)
			carrier := handleCarriers[before.Op]
			if !ok || use.Position > 0 && carrier != "Merge" || slices.Contains(s.Inputs(id), ir.NoValue) || slices.Contains(s.Controls(id), ir.None) {
				continue
			}
			variable, carried := variableOf[todo[0].Node]
			if !carried {
				variable = todo[0].Node
			}
			if port.Arg.IsRef || port.Type == typeResource.DataType {
				rule := plainForm(s, id, dtype)
				if rule == nil {
					continue
				}
				if l.change(s, before, []*ir.Node{s.Node(id)}, rule); rule == mendFrozenUpdate {
					updates[id] = before
				}
			}
			if carrier != "" || updates[id] != nil {
				variableOf[id] = variable
			}
			// What an assignment gives back was the variable too.
			if seen[id] = true; carrier != "" || port.Arg.IsRef && before.Op != "IsVariableInitialized" {
				todo = append(todo, ir.Value{Node: id}, ir.Value{Node: id, Index: 1})
			}
			if carrier == "Merge" { // Its second output is an index.
				todo = todo[:len(todo)-1]
			}
		}
	}
}

// judgeLostUpdates says what follows from updates that no longer last. Nothing does
// where only updates read the variable. One in a branch belongs to training, which
// the graph could not do, as no release imports it. One that every run makes is the
// model's memory, and a graph without it computes something else.
func judgeLostUpdates(s *ir.Scope, updates map[ir.ID]*ir.Node, variableOf map[ir.ID]ir.ID, l *log) {
	if len(updates) == 0 {
		return
	}
	var results []ir.ID
	for id := range ir.ID(s.Len()) {
		uses := s.Uses(id)
		returned := slices.ContainsFunc(uses, func(u ir.Use) bool { return u.Consumer == ir.None })
		if len(uses) == 0 && updates[id] == nil || returned || s.Exposed(ir.Value{Node: id}) {
			results = append(results, id)
		}
	}
	read := map[ir.ID]bool{ir.None: true}
	for i := 0; i < len(results); i++ {
		if id := results[i]; !read[id] && id.IsNode() {
			read[id] = true
			for _, v := range s.Inputs(id) {
				results = append(results, v.Node)
			}
		}
	}
	branched := s.InBranch(false)
	for _, id := range slices.Sorted(maps.Keys(updates)) {
		// An update that nothing waits for is there to be fetched.
		switch fetched := len(s.Uses(id)) == 0 && s.Node(id).Op != "NoOp" && updates[id].Op != "Assign"; {
		case !read[variableOf[id]] && !fetched:
		case branched[id]:
			l.caveat(s, updates[id], caveat{id: mendFrozenUpdate.ID, kind: finding.Unstable,
				message: "it updates, in a branch such as that for training, a variable that is now a constant; no release loaded that, and later runs do not see the update"})
		default:
			l.caveat(s, updates[id], caveat{id: lostUpdateCaveat,
				message: "each run updates a variable that is now a constant, and the outputs depend on it, so every run would give what the first did"})
		}
	}
}

// plainForm rewrites a node whose first input is a tensor of a dtype, and not a
// variable. It returns the rule that names the mend, or nil if there is none.
func plainForm(s *ir.Scope, id ir.ID, dtype registry.DataType) *Rule {
	n, inputs, controls := s.Node(id), s.Inputs(id), s.Controls(id)
	become := func(op, typeAttr string, inputs []ir.Value, keep ...string) {
		attrs := slices.DeleteFunc(slices.Clone(n.Attrs), func(a registry.NodeAttr) bool {
			return a.Name == "_output_shapes" || a.Name == "_handle_data" || !isFree(a) && !slices.Contains(keep, a.Name)
		})
		if typeAttr != "" {
			attrs = attrvalue.With(attrs, typeAttr, attrvalue.Type(dtype))
		}
		s.Become(id, op, attrs, inputs, controls...)
	}
	// A node that reads nothing any more must stay in its loop or branch.
	wait := func() {
		identity := s.Emit(n.Name+"/frame", "Identity", attrvalue.With(nil, "T", attrvalue.Type(dtype)), inputs[:1])
		controls = append(controls, identity)
	}
	switch op := n.Op; {
	case handleCarriers[op] != "":
		become(handleCarriers[op], "T", inputs, "N", "frame_name", "is_constant", "parallel_iterations")
	case op == "ReadVariableOp":
		become("Identity", "T", inputs)
	case op == "VariableShape":
		become("Shape", "T", inputs, "out_type")
	case op == "ResourceGatherNd":
		become("GatherNd", "Tparams", inputs, "Tindices")
	case op == "ResourceGather" && n.Attrs.Get("batch_dims").Int() == 0:
		become("Gather", "Tparams", inputs, "Tindices")
	case op == "ResourceGather" && n.Attrs.Get("batch_dims").Int() > 0:
		wait()
		axis := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_INT32, IntVal: []int32{int32(n.Attrs.Get("batch_dims").Int())}}
		inputs = append(inputs, ir.Value{Node: s.Emit(n.Name+"/axis", "Const", constantAttrs(axis), nil, controls...)})
		become("GatherV2", "Tparams", inputs, "Tindices", "batch_dims")
		s.Edit(id, func(n *ir.Node) {
			n.Attrs = attrvalue.With(n.Attrs, "Taxis", attrvalue.Type(registry.DataType(axis.Dtype)))
		})
	case op == "VarIsInitializedOp" || op == "IsVariableInitialized":
		wait()
		s.Become(id, "Const", constantAttrs(&tfpb.TensorProto{Dtype: tfpb.DataType_DT_BOOL, BoolVal: []bool{true}}), nil, controls...)
	case op == "Assign" && len(inputs) == 2:
		wait()
		become("Identity", "T", inputs[1:])
		return mendFrozenUpdate
	case op == "AssignAdd" || op == "AssignSub":
		become(strings.TrimPrefix(op, "Assign"), "T", inputs)
		return mendFrozenUpdate
	case op == "AssignVariableOp" || op == "AssignAddVariableOp" || op == "AssignSubVariableOp":
		wait()
		become("NoOp", "", nil)
		return mendFrozenUpdate
	default:
		return nil
	}
	return mendFrozenRead
}

func constantAttrs(t *tfpb.TensorProto) registry.NodeAttrs {
	return registry.NodeAttrs{{Name: "dtype", Value: attrvalue.Type(registry.DataType(t.GetDtype()))}, {Name: "value", Value: attrvalue.Tensor(t)}}
}
