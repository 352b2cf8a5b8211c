package migrate

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
)

// This file has the words for what the attrs of XLA's ops hold: serialized
// messages of axes, and functions of scalars.

// integersOf returns the integers in one field of a serialized message.
func integersOf(_ *application, message rulelang.Text, field rulelang.Int) (rulelang.Value, error) {
	const malformed = rulelang.Cannot("an attr is not the serialized message that it should be")
	found := rulelang.List{}
	for wire := []byte(message); len(wire) > 0; {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			return nil, malformed
		}
		_, _, tag := protowire.ConsumeTag(wire)
		values := wire[tag:size]
		if wire = wire[size:]; rulelang.Int(number) != field {
			continue
		}
		if kind == protowire.BytesType {
			values, _ = protowire.ConsumeBytes(values)
		}
		for len(values) > 0 {
			value, size := protowire.ConsumeVarint(values)
			if size < 0 {
				return nil, malformed
			}
			found, values = append(found, rulelang.Int(value)), values[size:]
		}
	}
	return found, nil
}

// function returns the function that an attr names.
func (a *application) function(attr rulelang.Opaque) (*ir.Scope, error) {
	a.x.local = true
	if f := a.x.site.scope.Graph.Function(attr.FuncName()); f != nil {
		return f, nil
	}
	return nil, rulelang.Cannotf("its function %s is not in the library", attr)
}

// pastIdentity returns the value that an Identity, or a chain of them, passes on.
func pastIdentity(f *ir.Scope, v ir.Value) ir.Value {
	for range f.Len() {
		if n := f.Node(v.Node); n != nil && n.Op == "Identity" && n.DataInputs() == 1 {
			v = f.Resolve(n.Inputs[0])
		}
	}
	return v
}

// combinerOf names the one op that a function applies to its two args. It gives
// "second" if the function returns that arg, and "" for any other.
func combinerOf(a *application, attr rulelang.Opaque) (rulelang.Value, error) {
	f, err := a.function(attr)
	if err != nil || len(f.Results()) != 1 || len(f.Body.Signature.Inputs) != 2 || f.Len() > maxScalarNodes {
		return rulelang.Text(""), err
	}
	first, second := ir.Value{Node: ir.ArgID(0)}, ir.Value{Node: ir.ArgID(1)}
	result := pastIdentity(f, f.Results()[0])
	if result == second {
		return rulelang.Text("second"), nil
	}
	n := f.Node(result.Node)
	if n == nil || !slices.Contains([]string{"Add", "AddV2", "Mul", "Maximum", "Minimum", "LogicalAnd", "LogicalOr"}, n.Op) {
		return rulelang.Text(""), nil
	}
	inputs := f.Inputs(result.Node)
	for i, v := range inputs {
		inputs[i] = pastIdentity(f, v)
	}
	if !slices.Contains(inputs, first) || !slices.Contains(inputs, second) {
		return rulelang.Text(""), nil
	}
	return rulelang.Text(strings.TrimSuffix(n.Op, "V2")), nil
}

const maxScalarNodes = 1000

// elementwiseOps do to each element of a tensor what they do to a scalar.
var elementwiseOps = strings.Fields(`Abs Add AddV2 BitwiseAnd BitwiseOr BitwiseXor Cast Equal Exp Greater GreaterEqual Invert IsFinite IsInf IsNan
	LeftShift RightShift Sign Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr Maximum Minimum Mul Neg NotEqual OnesLike RealDiv Select SelectV2 Sqrt Square Sub ZerosLike`)

// elementwise applies a function of scalars to tensors, and returns the list of its results.
func elementwise(a *application, attr rulelang.Opaque, args rulelang.List) (rulelang.Value, error) {
	f, err := a.function(attr)
	if err != nil {
		return nil, err
	}
	if len(f.Body.Signature.Inputs) != len(args) || f.Len() > maxScalarNodes {
		return nil, rulelang.Cannotf("its function %s does not fit its inputs, or is too large", attr)
	}
	c := scalarCopier{a, f, args, map[ir.ID]rulelang.Value{}}
	var results rulelang.List
	for _, v := range f.Results() {
		if f.Fact(v).IsConstant() {
			return nil, rulelang.Cannotf("its function %s ignores its args", attr)
		}
		result, err := c.copy(v)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// scalarCopier emits the nodes of a function of scalars, each once.
type scalarCopier struct {
	rulelang.Emitter
	f    *ir.Scope
	args rulelang.List
	made map[ir.ID]rulelang.Value // nil while a node is being made
}

func (c scalarCopier) copy(v ir.Value) (rulelang.Value, error) {
	if position, ok := v.Node.Arg(); ok {
		return c.args[position], nil
	}
	made, seen := c.made[v.Node]
	if made != nil {
		return made, nil
	} else if seen || !v.Node.IsNode() {
		return nil, rulelang.Cannotf("its function %s is malformed", c.f.Body.Name())
	}
	c.made[v.Node] = nil
	n, inputs := c.f.Node(v.Node), c.f.Inputs(v.Node)
	call := rulelang.Call{Op: n.Op, Carry: n.Attrs}
	switch scalar := c.f.Fact(v).Rank() == 0; {
	case len(inputs) > 0 && (n.Op == "Identity" || n.Op == "StopGradient" || scalar && (n.Op == "Reshape" || n.Op == "BroadcastTo")):
		made, err := c.copy(inputs[0])
		c.made[v.Node] = made
		return made, err
	case n.Op == "Select":
		call.Op = "SelectV2" // It broadcasts a constant.
	case slices.Contains(elementwiseOps, n.Op) || scalar && (n.Op == "Const" || n.Op == "Bitcast"):
	default:
		return nil, rulelang.Cannotf("its function %s uses %s, which does not work element by element", c.f.Body.Name(), n.Op)
	}
	for _, input := range inputs {
		arg, err := c.copy(input)
		if err != nil {
			return nil, err
		}
		call.Args = append(call.Args, arg)
	}
	outputs, err := c.Emit(call)
	if err != nil {
		return nil, err
	}
	c.made[v.Node] = outputs.Tensors[0]
	return outputs.Tensors[0], nil
}
