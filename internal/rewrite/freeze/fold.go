package freeze

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Keras 3 reshapes each bias, and spells a batch norm as arithmetic on its
// weights. TensorFlow folds that when it loads a graph. Other readers, such as
// OpenCV, want a Const where a layer has its weights.

const (
	// maxFolded is the most elements of one tensor, and maxAllFolded of all.
	maxFolded    = 1 << 14
	maxAllFolded = 1 << 21
)

var (
	reshapes = []string{"Reshape", "Squeeze", "ExpandDims"}
	// A unary op ignores y.
	arithmetic = map[string]func(x, y float32) float32{
		"Add":     func(x, y float32) float32 { return x + y },
		"AddV2":   func(x, y float32) float32 { return x + y },
		"Sub":     func(x, y float32) float32 { return x - y },
		"Mul":     func(x, y float32) float32 { return x * y },
		"RealDiv": func(x, y float32) float32 { return x / y },
		"Maximum": func(x, y float32) float32 { return max(x, y) },
		"Neg":     func(x, _ float32) float32 { return -x },
		"Sqrt":    func(x, _ float32) float32 { return float32(math.Sqrt(float64(x))) },
		"Rsqrt":   func(x, _ float32) float32 { return float32(1 / math.Sqrt(float64(x))) },
	}
)

// floats is a small float32 tensor.
type floats struct {
	infer.Shape
	values []float32
}

// foldWeights makes a Const of each such node that reads only constants.
func (f *freezer) foldWeights() error {
	var todo []ir.ID
	for id, n := range f.Body.Nodes {
		if n.Op == "Const" {
			todo = append(todo, ir.ID(id))
		}
	}
	seen, total := map[ir.ID]bool{}, 0
	for i := 0; i < len(todo) && total < maxAllFolded; i++ {
		for _, use := range f.Uses(todo[i]) {
			id := use.Consumer
			if f.Node(id).Op == "Identity" && !seen[id] {
				todo, seen[id] = append(todo, id), true
			}
			result, err := f.fold(id)
			if err != nil {
				return err
			} else if result == nil {
				continue
			}
			content, _ := binary.Append(nil, binary.LittleEndian, result.values) // It takes any []float32.
			shape := attrvalue.Unwrap(flatten.ShapeValue(result.Shape)).GetShape()
			f.Become(id, "Const", tensorAttrs(&tfpb.TensorProto{Dtype: tfpb.DataType_DT_FLOAT, TensorShape: shape, TensorContent: content}), nil)
			todo, total = append(todo, id), total+len(result.values)
			f.Folded++
		}
	}
	return nil
}

// constantBehind returns the Const that a value copies, if nothing can feed it
// or hold it back.
func (f *freezer) constantBehind(v ir.Value) *ir.Node {
	for range f.Len() {
		n := f.Node(v.Node)
		switch {
		case n == nil || len(n.Inputs) != n.DataInputs() || f.Graph.Fed[ir.Input{Node: n.Name}]:
			return nil
		case n.Op == "Const":
			return n
		case n.Op != "Identity" || len(n.Inputs) != 1:
			return nil
		}
		v = f.Resolve(n.Inputs[0])
	}
	return nil
}

// fold returns a node's value, or nil.
func (f *freezer) fold(id ir.ID) (*floats, error) {
	n := f.Node(id)
	op := arithmetic[n.Op]
	if op == nil && !slices.Contains(reshapes, n.Op) {
		return nil, nil
	}
	inputs, form := f.Scope.Inputs(id), f.Graph.Form(n)
	if len(inputs) != len(n.Inputs) || len(inputs) != form.Inputs.Len() || slices.ContainsFunc(inputs, func(v ir.Value) bool { return f.constantBehind(v) == nil }) {
		return nil, nil
	}
	var facts []infer.Fact
	for _, v := range inputs {
		facts = append(facts, infer.Constant(attrvalue.Unwrap(f.constantBehind(v).Attrs.Get("value")).GetTensor()))
	}
	shape := infer.At(infer.Outputs(infer.Node{Def: form.Def, Attrs: n.Attrs, Inputs: facts, Producer: f.Graph.Producer}), 0).Shape
	x, err := f.floats(inputs[0])
	if x == nil || op == nil && shape.Size() != x.Size() {
		return nil, err
	} else if op == nil {
		return &floats{shape, x.values}, nil
	}
	y, err := f.floats(inputs[len(inputs)-1])
	// Only one element is broadcast.
	if y == nil || shape.Size() != max(x.Size(), y.Size()) || x.Size() != y.Size() && min(x.Size(), y.Size()) != 1 {
		return nil, err
	}
	result := &floats{shape, make([]float32, shape.Size())}
	for i := range result.values {
		a, b := x.values[i%len(x.values)], y.values[i%len(y.values)]
		if result.values[i] = op(a, b); !ordinary(a) || !ordinary(b) || !ordinary(result.values[i]) {
			return nil, nil
		}
	}
	return result, nil
}

// ordinary is false for the values on which releases and machines disagree.
func ordinary(x float32) bool {
	const smallestNormal = 0x1p-126
	size := math.Abs(float64(x))
	return math.Float32bits(x) == 0 || size >= smallestNormal && size <= math.MaxFloat32
}

// floats returns the value of a small constant of that dtype, or nil.
func (f *freezer) floats(v ir.Value) (*floats, error) {
	value := f.constantBehind(v).Attrs.Get("value")
	outline := attrvalue.Unwrap(value).GetTensor()
	shape := infer.Shaped(tensor.Shape(outline)...)
	if outline.GetDtype() != tfpb.DataType_DT_FLOAT || shape.Size() < 1 || shape.Size() > maxFolded {
		return nil, nil
	}
	value, err := f.model.Load(value)
	elements, ok := tensor.Elements(attrvalue.Unwrap(value).GetTensor(), maxFolded)
	if !ok {
		return nil, err
	}
	result := &floats{Shape: shape}
	for _, e := range elements {
		result.values = append(result.values, math.Float32frombits(binary.LittleEndian.Uint32(e)))
	}
	return result, nil
}
