package freeze

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// replaceVariables puts each variable's value where its handle or ref was.
func (f *freezer) replaceVariables() error {
	var variables []ir.ID
	carried := map[ir.Value]bool{}
	for id, n := range f.Body.Nodes {
		if loader.IsVariable(n) {
			variables = append(variables, ir.ID(id))
		}
	}
	// Every refusal is found before the checkpoint is opened.
	var edits []func()
	for _, id := range variables {
		edits = append(edits, f.follow(ir.Value{Node: id}, f.Node(id), carried)...)
		switch a := f.values[f.loading.StateOf(f.Name(id))]; {
		case a != nil && a.fault != "":
			f.fault(f.Node(id), "%s", a.fault)
		case a == nil:
			f.fault(f.Node(id), "%s", serve.WhyUnset(f.loading, loader.Place{Scope: f.Scope, Value: ir.Value{Node: id}}))
		}
	}
	for _, name := range f.roots {
		if dtype, _ := f.Type(f.Resolve(name)); dtype == dtResource && carried[f.Resolve(name)] && !f.options.IsZero() {
			f.fault(f.Node(f.Owner(name)), "it is a variable's handle, which a frozen graph cannot give out or take")
		}
	}
	if len(f.Faults) > 0 {
		return nil
	}
	for _, edit := range edits {
		edit()
	}
	for _, id := range variables {
		n, a := f.Node(id), f.values[f.loading.StateOf(f.Name(id))]
		if a.saved == nil {
			f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: n.Attrs.Get("dtype")}}, f.Resolve(a.tensor))
			continue
		}
		value, err := f.load(*a.saved, n)
		if err != nil {
			return err
		}
		f.becomeConst(id, n.Attrs.Get("dtype"), value)
	}
	f.Variables = len(variables)
	return nil
}

// become keeps a node's control inputs.
func (f *freezer) become(id ir.ID, op string, attrs registry.NodeAttrs, inputs ...ir.Value) {
	f.Become(id, op, attrvalue.Sorted(attrs), inputs, f.controls(id)...)
}

func (f *freezer) controls(id ir.ID) []ir.ID {
	return slices.DeleteFunc(f.Controls(id), func(id ir.ID) bool { return !id.IsNode() })
}

// becomeConst also forgets the device, which for a variable is often a
// parameter server.
func (f *freezer) becomeConst(id ir.ID, dtype, value registry.Value) {
	f.become(id, "Const", constAttrs(dtype, value))
	f.Edit(id, func(n *ir.Node) { n.Device = "" })
}

func constAttrs(dtype, value registry.Value) registry.NodeAttrs {
	return registry.NodeAttrs{{Name: "dtype", Value: dtype}, {Name: "value", Value: value}}
}

// follow returns the edits that make the consumers of a variable's handle or
// ref take its value.
func (f *freezer) follow(v ir.Value, variable *ir.Node, carried map[ir.Value]bool) (edits []func()) {
	if carried[v] {
		return nil
	}
	carried[v] = true
	dtype := variable.Attrs.Get("dtype")
	for _, use := range f.Uses(v.Node) {
		id, n := use.Consumer, f.Node(use.Consumer)
		if use.Index != v.Index {
			continue
		}
		if port, ok := f.Graph.Form(n).Inputs.At(use.Position); ok && port.Type != dtResource && !port.Arg.IsRef {
			continue // It reads a ref as it would any tensor.
		}
		switch op := strings.TrimPrefix(n.Op, "Ref"); op {
		case "Switch":
			edits = append(edits, f.follow(ir.Value{Node: id, Index: 1}, variable, carried)...)
			fallthrough
		case "Identity", "Enter", "Exit", "Merge", "NextIteration":
			edits = append(edits, func() { flatten.Retype(f.Scope, id, op, dtype) })
			edits = append(edits, f.follow(ir.Value{Node: id}, variable, carried)...)
		case "IdentityN":
			edits = append(edits, func() {
				types := slices.Clone(attrvalue.Unwrap(f.Node(id).Attrs.Get("T")).GetList().GetType())
				types[use.Position] = tfpb.DataType(dtype.DataType())
				flatten.Retype(f.Scope, id, op, attrvalue.List(&tfpb.AttrValue_ListValue{Type: types}))
			})
			edits = append(edits, f.follow(ir.Value{Node: id, Index: use.Position}, variable, carried)...)
		default:
			if read := reads[n.Op]; read != nil && !slices.Contains(f.Scope.Inputs(id), ir.NoValue) {
				edits = append(edits, func() { read(f, id, dtype) })
			} else if loader.ActOf(n.Op) != loader.Uses {
				f.fault(n, "it writes the variable %s, so the model keeps state between runs and cannot be frozen", variable.Name)
			} else {
				f.fault(n, "it needs %s to be a variable, so the model cannot be frozen", variable.Name)
			}
		}
	}
	return edits
}

// reads has, for each op that only reads a variable, its form for a tensor.
var reads = map[string]func(f *freezer, id ir.ID, dtype registry.Value){
	"ReadVariableOp": func(f *freezer, id ir.ID, dtype registry.Value) {
		f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: dtype}}, f.Scope.Inputs(id)...)
	},
	"_ReadVariablesOp": func(f *freezer, id ir.ID, _ registry.Value) {
		if n := f.Node(id); n.Op != "IdentityN" { // It is met once for each variable.
			f.become(id, "IdentityN", registry.NodeAttrs{{Name: "T", Value: n.Attrs.Get("dtypes")}}, f.Scope.Inputs(id)...)
		}
	},
	"ResourceGather": func(f *freezer, id ir.ID, dtype registry.Value) {
		n, inputs := f.Node(id), f.Scope.Inputs(id)
		batch := n.Attrs.Get("batch_dims").Int()
		attrs := append(gatherAttrs(n, dtype), registry.NodeAttr{Name: "Taxis", Value: attrvalue.Type(registry.DataType(tfpb.DataType_DT_INT32))})
		if batch != 0 {
			attrs = append(attrs, registry.NodeAttr{Name: "batch_dims", Value: attrvalue.Int(batch)})
		}
		axis := f.constant(n.Name+"/axis", &tfpb.TensorProto{Dtype: tfpb.DataType_DT_INT32, IntVal: []int32{int32(batch)}}, inputs[0])
		f.become(id, "GatherV2", attrs, append(inputs, axis)...)
	},
	"ResourceGatherNd": func(f *freezer, id ir.ID, dtype registry.Value) {
		f.become(id, "GatherNd", gatherAttrs(f.Node(id), dtype), f.Scope.Inputs(id)...)
	},
	"VariableShape": func(f *freezer, id ir.ID, dtype registry.Value) {
		out, _ := f.Type(ir.Value{Node: id})
		f.become(id, "Shape", registry.NodeAttrs{{Name: "T", Value: dtype}, {Name: "out_type", Value: attrvalue.Type(out)}}, f.Scope.Inputs(id)...)
	},
	"VarIsInitializedOp":    isInitialized,
	"IsVariableInitialized": isInitialized,
	"DisableCopyOnRead": func(f *freezer, id ir.ID, dtype registry.Value) {
		f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: dtype}}, f.Scope.Inputs(id)...)
	},
}

func gatherAttrs(n *ir.Node, dtype registry.Value) registry.NodeAttrs {
	return registry.NodeAttrs{{Name: "Tindices", Value: n.Attrs.Get("Tindices")}, {Name: "Tparams", Value: dtype}}
}

func isInitialized(f *freezer, id ir.ID, dtype registry.Value) {
	// Through a node of its own, the answer is there only where the variable is.
	held := f.Emit(f.Name(id)+"/variable", "Identity", registry.NodeAttrs{{Name: "T", Value: dtype}}, f.Scope.Inputs(id))
	yes := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_BOOL, TensorShape: new(tfpb.TensorShapeProto), BoolVal: []bool{true}}
	f.Become(id, "Const", tensorAttrs(yes), nil, append(f.Controls(id), held)...)
}

func tensorAttrs(t *tfpb.TensorProto) registry.NodeAttrs {
	return constAttrs(attrvalue.Type(registry.DataType(t.GetDtype())), attrvalue.Tensor(t))
}

// constant adds a Const in the loop that a value is in.
func (f *freezer) constant(name string, t *tfpb.TensorProto, beside ir.Value) ir.Value {
	if t.TensorShape == nil {
		t.TensorShape = new(tfpb.TensorShapeProto)
	}
	var controls []ir.ID
	if f.looped == nil {
		var entries []ir.ID
		for id, n := range f.Body.Nodes {
			if strings.HasSuffix(n.Op, "Enter") {
				entries = append(entries, ir.ID(id))
			}
		}
		f.looped = f.Downstream(entries)
	}
	if f.looped[beside.Node] {
		controls = []ir.ID{beside.Node}
	}
	return ir.Value{Node: f.Emit(name, "Const", tensorAttrs(t), nil, controls...)}
}
