package migrate

import (
	"cmp"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// functionWriter makes a new function, for a pass that needs what a rule cannot
// make: a loop. It infers attrs as rules do, and keeps its first error.
type functionWriter struct {
	u     *unit
	nodes []*ir.Node
	// spelt holds, for each node, the inputs that name its outputs.
	spelt [][]string
	err   error
}

// functionBody gives the results of a function from its args.
type functionBody func(*functionWriter, []rulelang.Tensor) []rulelang.Tensor

// addFunction adds a function to the library, and returns its signature.
func (u *unit) addFunction(name string, types []rulelang.DType, body functionBody) (*registry.Op, error) {
	for u.view.Function(name) != nil {
		name += "_"
	}
	w, def, ret := &functionWriter{u: u}, &tfpb.OpDef{Name: name}, map[string]string{}
	args := make([]rulelang.Tensor, len(types))
	for i, t := range types {
		args[i] = rulelang.Tensor{Node: rulelang.External, Index: i, DType: t}
		def.InputArg = append(def.InputArg, &tfpb.OpDef_ArgDef{Name: w.spell(args[i]), Type: tfpb.DataType(t.DataType)})
	}
	for i, t := range body(w, args) {
		result := "result_" + strconv.Itoa(i)
		def.OutputArg = append(def.OutputArg, &tfpb.OpDef_ArgDef{Name: result, Type: tfpb.DataType(t.DType.DataType)})
		ret[result] = w.spell(w.op("Identity", t))
	}
	wire, err := proto.Marshal(def)
	if err = cmp.Or(w.err, err); err != nil {
		return nil, err
	}
	signature, err := registry.DecodeSignature(wire)
	if err == nil {
		u.view.AddFunction(&ir.Body{Signature: signature, Nodes: w.nodes, Ret: ret})
	}
	return signature, err
}

func (w *functionWriter) spell(t rulelang.Tensor) string {
	if t.Node == rulelang.External || w.err != nil {
		return "arg_" + strconv.Itoa(t.Index)
	}
	return w.spelt[t.Node][t.Index]
}

// Emit adds a node as the newest release defines it, and leaves it to lower to fit.
func (w *functionWriter) Emit(call rulelang.Call) (rulelang.Outputs, error) {
	defs := w.u.source.Towards(nil).Versions(call.Op)
	if len(defs) == 0 {
		return rulelang.Outputs{}, rulelang.Cannotf("it needs op %s, which no registry in use has", call.Op)
	}
	bound, err := rulelang.Builder{Emitter: w}.Bind(defs[0], call)
	if err != nil {
		return rulelang.Outputs{}, err
	}
	n := &ir.Node{Name: fmt.Sprintf("%s_%d", call.Op, len(w.nodes)), Op: call.Op, Attrs: attrvalue.Sorted(bound.Attrs)}
	for _, t := range bound.Inputs {
		n.Inputs = append(n.Inputs, w.spell(t))
	}
	made, spelt := rulelang.Outputs{Node: len(w.nodes)}, []string(nil)
	made.Ports, _ = defs[0].OutputPorts(n.Attrs)
	for i := range made.Ports.Len() {
		port, _ := made.Ports.At(i)
		made.Tensors = append(made.Tensors, rulelang.Tensor{Node: made.Node, Index: i, DType: rulelang.PortType(port, n.Attrs)})
		spelt = append(spelt, ir.Input{Node: n.Name, Arg: port.Arg.Name, Index: port.Index, HasIndex: true}.String())
	}
	w.nodes, w.spelt = append(w.nodes, n), append(w.spelt, spelt)
	return made, nil
}

// all adds an op that has so many outputs.
func (w *functionWriter) all(count int, op string, set rulelang.Settings, args ...rulelang.Value) []rulelang.Tensor {
	if w.err == nil {
		var made rulelang.Outputs
		if made, w.err = w.Emit(rulelang.Call{Op: op, Set: set, Args: args}); w.err == nil {
			return made.Tensors
		}
	}
	return make([]rulelang.Tensor, count)
}

// while adds a loop, and returns the last values of its variables.
func (w *functionWriter) while(variables []rulelang.Tensor, body, cond functionBody) []rulelang.Tensor {
	var types []rulelang.DType
	for _, v := range variables {
		types = append(types, v.DType)
	}
	add := func(name string, f functionBody) rulelang.Opaque {
		signature, err := w.u.addFunction(name, types, f)
		if w.err = cmp.Or(w.err, err); err != nil {
			return rulelang.Opaque{}
		}
		return rulelang.Opaque{Value: functionAttr(signature.Name)}
	}
	set := rulelang.Settings{"body": add("loop_body", body), "cond": add("loop_cond", cond)}
	return w.all(len(variables), "StatelessWhile", set, rulelang.TensorList(variables))
}

func (w *functionWriter) with(op string, set rulelang.Settings, args ...rulelang.Value) rulelang.Tensor {
	return w.all(1, op, set, args...)[0]
}

func (w *functionWriter) op(op string, args ...rulelang.Value) rulelang.Tensor {
	return w.with(op, nil, args...)
}
