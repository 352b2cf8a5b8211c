package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

var callNativeSegment = &Rule{ID: "tensorrt-native-segment",
	Doc: "Replaces a TensorRT engine that the target cannot run by a call of the function from which it was built."}

// cannotRun reports whether the target lacks a node's op, or the chosen machine its kernel.
func (u *unit) cannotRun(n *ir.Node) bool {
	def := u.target.Op(n.Op)
	return def == nil || behaviour.KernelGap(u.target.Release, def, n.Attrs, u.options.Device) == behaviour.NoKernel
}

// callNativeSegments does what a TRTEngineOp does itself when it has no engine.
func callNativeSegments(u *unit) error {
	for _, s := range u.view.Scopes() {
		for id, n := range s.Body.Nodes {
			if n.Op != "TRTEngineOp" || !u.cannotRun(n) {
				continue
			}
			// Up to 1.14 the function's name is a string.
			segment := u.view.Function(cmp.Or(n.Attrs.Get("segment_func").FuncName(), n.Attrs.Get("segment_funcdef_name").Text()))
			if segment == nil {
				u.log.block(s, n, fmt.Sprintf("%s cannot run TRTEngineOp here, and the model lacks the function from which the engine was built; "+
					"migrate the model as it was before TensorRT converted it", u.target))
				continue
			}
			if precision := n.Attrs.Get("precision_mode").Text(); precision != "" && precision != "FP32" {
				u.log.caveat(s, n, caveat{id: callNativeSegment.ID, kind: finding.Unstable,
					message: "the engine rounded to " + precision + " where the GPU allowed that, and its function does not"})
			}
			s.Become(ir.ID(id), "StatefulPartitionedCall", callAttrs(n, segment.Body.Signature), s.Inputs(ir.ID(id)), s.Controls(ir.ID(id))...)
			u.log.change(s, n, []*ir.Node{s.Node(ir.ID(id))}, callNativeSegment)
		}
	}
	return nil
}

// callAttrs returns the attrs of a call that takes a node's place.
func callAttrs(n *ir.Node, function *registry.Op) registry.NodeAttrs {
	types := func(args []registry.Arg) registry.Value {
		list := new(tfpb.AttrValue_ListValue)
		for _, arg := range args {
			list.Type = append(list.Type, tfpb.DataType(arg.Type))
		}
		return attrvalue.List(list)
	}
	free := slices.DeleteFunc(slices.Clone(n.Attrs), func(a registry.NodeAttr) bool { return !isFree(a) })
	return attrvalue.Sorted(append(free, registry.NodeAttrs{
		{Name: "Tin", Value: types(function.Inputs)}, {Name: "Tout", Value: types(function.Outputs)}, {Name: "f", Value: functionAttr(function.Name)},
	}...))
}

func functionAttr(name string) registry.Value {
	return attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Func{Func: &tfpb.NameAttrList{Name: name}}})
}
