// Package samples makes up inputs that a model accepts. It reads what the graph
// does with each input; where that leaves a choice, the caller tries one Guess
// after another until the model runs.
package samples

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// maxElements is the size of the largest input that is made.
const maxElements = 1 << 26

// Part says which part of a sparse or ragged input a tensor is.
type Part int

// The parts. Every row of such an input gets one value.
const (
	Dense Part = iota
	Values
	Indices
	DenseShape
	RowSplits
)

// Input is a tensor to make.
type Input struct {
	Tensor flatgraph.Tensor
	Type   registry.DataType
	// Shape is that of the whole, for the parts of a sparse input.
	Shape infer.Shape
	Part  Part
}

// Guess settles what a graph leaves open.
type Guess struct {
	// Batch is the size of an unknown first axis, and Size that of any other.
	Batch, Size int64
	Rank        int
	// Integers lie from Low to High.
	Low, High int64
	// Sparse takes plain inputs for the parts of sparse tensors, which is how
	// TensorFlow 2 and Transform list those in a signature.
	Sparse bool
}

// Guesses returns the guesses in the order in which to try them.
func Guesses() []Guess {
	return []Guess{
		{4, 16, 2, 0, 3, false}, {1, 64, 2, 0, 1, false}, {4, 4, 1, 0, 3, false}, {4, 1, 1, 0, 3, true},
		{2, 2, 2, 1, 1, false}, {1, 1, 0, 0, 0, false}, {3, 3, 3, 1, 2, false}, {3, 3, 4, 0, 1, false},
		{1, 224, 2, 1, 1, false}, {1, 16000, 2, 1, 1, false}, {1, 1, 2, 0, 0, false},
	}
}

// Maker makes the inputs of one graph.
type Maker struct {
	Graph *flatgraph.Graph
	Seed  uint64
	// Words are strings that the model knows, such as the lines of its vocabularies.
	Words []string
}

// draw is the making of one tensor.
type draw struct {
	*Maker
	Guess
	*rand.Rand
	signed bool
}

// Make returns a value for an input. Floats lie between 0 and 1, which suits
// Log and Sqrt, or if signed between -1 and 1.
func (m *Maker) Make(in Input, guess Guess, signed bool) (tfrun.Tensor, error) {
	name := fnv.New64a()
	_, _ = fmt.Fprint(name, in.Tensor, signed)
	d := draw{m, guess, rand.New(rand.NewPCG(m.Seed, name.Sum64())), signed}
	if guess.Sparse {
		in = asSparsePart(in)
	}
	t := tfrun.Tensor{Type: in.Type, Shape: d.shape(in)}
	if in.Part != Dense {
		if t = layout(in, t); in.Part != Values {
			return t, nil
		}
	}
	count := infer.Shaped(t.Shape...).Size()
	if count < 0 || count > maxElements {
		return t, fmt.Errorf("%s would have more than %d elements", in.Tensor, maxElements)
	}
	switch name := in.Type.String(); {
	case name == "string":
		next := d.strings(m.Graph, in.Tensor, 0)
		for range count {
			t.Strings = append(t.Strings, next())
		}
	case name == "bool":
		for range count { // A single one is a switch such as is_training.
			t.Ints = append(t.Ints, min(count-1, d.Int64N(2)))
		}
	case name == "uint8" && count > 64 && guess.High > 1: // An image.
		for range count {
			t.Ints = append(t.Ints, d.Int64N(256))
		}
	case strings.Contains(name, "int"):
		for range count {
			t.Ints = append(t.Ints, d.integer(count))
		}
	case name == "resource" || name == "variant" || in.Type == 0:
		return t, fmt.Errorf("%s takes a %s, which cannot be fed", in.Tensor, in.Type)
	case count == 1 && keepsAll.MatchString(in.Tensor.Node):
		t.Floats = []float64{1}
	default:
		if strings.HasPrefix(name, "complex") {
			count *= 2
		}
		for range count {
			t.Floats = append(t.Floats, d.float())
		}
	}
	return t, nil
}

// asSparsePart tells the indices and the dense shape of a sparse tensor by their
// dtype and shape. Its values need nothing special.
func asSparsePart(in Input) Input {
	const maxRank = 8
	if in.Part != Dense || in.Type != registry.DataType(tfpb.DataType_DT_INT64) {
		return in
	}
	part, rank := DenseShape, in.Shape.Dim(0)
	if in.Shape.Rank() == 2 && rank == infer.Unknown {
		part, rank = Indices, in.Shape.Dim(1)
	} else if in.Shape.Rank() != 1 {
		return in
	}
	if rank >= 2 && rank <= maxRank {
		in.Part, in.Shape = part, infer.OfRank(int(rank))
	}
	return in
}

// keepsAll matches the input of a TensorFlow 1 dropout, which 1 turns off.
var keepsAll = regexp.MustCompile(`(?i)keep_?(prob|rate)|dropout_?keep`)

func (d draw) float() float64 {
	if d.signed {
		return 2*d.Float64() - 1
	}
	return d.Float64()
}

// integer avoids 0 for a single one, which is likely to be a size.
func (d draw) integer(count int64) int64 {
	if count == 1 {
		return d.High
	}
	return d.Low + d.Int64N(d.High-d.Low+1)
}

func (d draw) shape(in Input) []int64 {
	shape := in.Shape
	if in.Part == Dense {
		if hint := d.hint(in); hint.Ranked && !shape.Contradicts(hint) {
			shape = infer.Fact{Shape: shape}.Refined(infer.Fact{Shape: hint}).Shape
		}
	}
	if !shape.Ranked {
		shape = infer.OfRank(d.Rank)
	}
	dims := append([]int64{}, shape.Dims...)
	for i, size := range dims {
		switch {
		case size >= 0:
		case i == 0:
			dims[i] = d.Batch
		default:
			dims[i] = d.Size
		}
	}
	return dims
}

// layout gives a part its shape and, unless it is the values, its elements.
func layout(in Input, t tfrun.Tensor) tfrun.Tensor {
	whole := t.Shape
	if len(whole) == 0 {
		whole = []int64{1}
	}
	rows, rank := min(whole[0], 1<<16), int64(len(whole))
	switch t.Shape = []int64{rows}; in.Part {
	case Indices:
		t.Shape, t.Ints = []int64{rows, rank}, make([]int64, rows*rank)
		for row := range rows {
			t.Ints[row*rank] = row
		}
	case DenseShape:
		t.Shape, t.Ints = []int64{rank}, whole
	case RowSplits:
		t.Shape = []int64{rows + 1}
		for row := range rows + 1 {
			t.Ints = append(t.Ints, row)
		}
	}
	return t
}

var elementwise = []string{"Identity", "Cast", "Add", "AddV2", "Sub", "Mul", "RealDiv", "Relu", "Tanh", "Sigmoid", "Neg"}

// hint returns the shape that the first layers ask of an input.
func (d draw) hint(in Input) infer.Shape {
	const unknown = infer.Unknown
	if in.Type == registry.DataType(tfpb.DataType_DT_BOOL) && !in.Shape.Ranked || keepsAll.MatchString(in.Tensor.Node) {
		return infer.Shaped()
	}
	todo := []flatgraph.Tensor{in.Tensor}
	for i := 0; i < len(todo) && i < 32; i++ {
		for _, n := range d.Graph.Consumers(todo[i]) {
			var weights infer.Shape
			if len(n.Data) > 1 && n.Data[0] == todo[i] {
				weights = known(d.Graph, n.Data[1]).Shape
			}
			switch {
			case slices.Contains(elementwise, n.Op):
				todo = append(todo, flatgraph.Tensor{Node: n.Name})
			case n.Data[0] != todo[i]:
			case scalarOnly.MatchString(n.Op):
				return infer.Shaped()
			case n.Op == "ParseExample" || n.Op == "ParseExampleV2":
				return infer.OfRank(1)
			case n.Op == "MatMul" && !n.Attrs.Get("transpose_a").Bool() && n.Attrs.Get("transpose_b").Bool():
				return infer.Shaped(unknown, weights.Dim(1))
			case n.Op == "MatMul" && !n.Attrs.Get("transpose_a").Bool():
				return infer.Shaped(unknown, weights.Dim(0))
			case n.Op != "Conv2D" && n.Op != "DepthwiseConv2dNative":
			case n.Attrs.Get("data_format").Text() == "NCHW":
				return infer.Shaped(unknown, weights.Dim(2), unknown, unknown)
			default:
				return infer.Shaped(unknown, unknown, unknown, weights.Dim(2))
			}
		}
	}
	return infer.Shape{}
}

var scalarOnly = regexp.MustCompile(`^(Decode(Wav|Jpeg|Png|Gif|Bmp|Image)|ParseSingleExample)$`)
