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
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// maxElements bounds the inputs of one call together. A string counts by its bytes.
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
	Tensor ir.Input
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

// Range is where the values of inputs lie.
type Range struct {
	// Floats lie from Low to High.
	Low, High float64
	// Integers, unless this is 0, lie from 0 up to it, whatever the Guess says.
	Integers int64
	// Switch is the value of a single bool, such as is_training.
	Switch bool
	// Draw tells two samples of one range apart.
	Draw int
}

// The two usual ranges. The first suits Log and Sqrt.
var (
	Unit   = Range{High: 1}
	Signed = Range{Low: -1, High: 1}
)

// OtherRanges returns those to try on a model that gives one answer for the
// usual two. It may be meant for pixels, for sound, or for IDs past a few special ones.
func OtherRanges() []Range {
	return []Range{
		{High: 1, Draw: 1}, {High: 255, Integers: 255}, {Low: -10, High: 10, Integers: 10}, {Low: -32768, High: 32768, Integers: 5000},
		{Low: -1}, {Low: -0.01, High: 0.01}, {High: 1e6, Integers: 50}, {High: 1, Switch: true},
	}
}

// Maker makes the inputs of one graph.
type Maker struct {
	Main *ir.Scope
	// Load reads a large constant from the model's file.
	Load func(registry.Value) (registry.Value, error)
	Seed uint64

	words []string
}

// draw is the making of one tensor.
type draw struct {
	*Maker
	Guess
	*rand.Rand
	values Range
	// room is how many more elements may be made.
	room *int64
}

// Make returns a value for each input. The same arguments give the same values.
func (m *Maker) Make(inputs []Input, guess Guess, values Range) ([]tfrun.Tensor, error) {
	made, room := make([]tfrun.Tensor, len(inputs)), int64(maxElements)
	for i, in := range inputs {
		name := fnv.New64a()
		_, _ = fmt.Fprint(name, in.Tensor, values)
		d := draw{m, guess, rand.New(rand.NewPCG(m.Seed, name.Sum64())), values, &room}
		if guess.Sparse {
			in = asSparsePart(in)
		}
		if name := in.Type.String(); name == "resource" || name == "variant" || in.Type == 0 {
			return nil, fmt.Errorf("%s takes a %s, which cannot be fed", in.Tensor, in.Type)
		}
		if made[i] = d.tensor(in); room < 0 {
			return nil, fmt.Errorf("with %s, the inputs are past the limit of %d elements", in.Tensor, maxElements)
		}
	}
	return made, nil
}

// take reports whether there is room for so many more elements. A count that is
// negative has overflowed.
func (d draw) take(count int64) bool {
	if *d.room -= count; count < 0 || *d.room < 0 {
		*d.room = -1
	}
	return *d.room >= 0
}

func (d draw) tensor(in Input) tfrun.Tensor {
	shape := d.shape(in)
	if in.Part != Dense {
		layout := layout(in, shape)
		if shape = layout.Shape; in.Part != Values {
			d.take(int64(layout.Len()))
			return layout
		}
	}
	count, name := infer.Shaped(shape...).Size(), in.Type.String()
	if !d.take(count) {
		return tfrun.Tensor{}
	}
	t := tfrun.NewTensor(in.Type, shape, int(count))
	switch {
	case name == "string":
		const overhead = 24
		for next := d.strings(scoped(d.Main, in.Tensor), 0); int64(len(t.Strings)) < count && *d.room >= 0; {
			s := next()
			d.take(overhead + int64(len(s)))
			t.Strings = append(t.Strings, s)
		}
	case name == "bool" && count == 1:
		t.Ints.Append(map[bool]int64{true: 1}[d.values.Switch])
	case name == "bool":
		for range count {
			t.Ints.Append(d.Int64N(2))
		}
	case name == "uint8" && count > 64 && d.High > 1: // An image.
		for range count {
			t.Ints.Append(d.Int64N(256))
		}
	case strings.Contains(name, "int"):
		for range count {
			t.Ints.Append(d.integer(count))
		}
	case count == 1 && keepsAll.MatchString(in.Tensor.Node):
		t.Floats.Append(1)
	default:
		if strings.HasPrefix(name, "complex") {
			count *= 2
		}
		for range count {
			t.Floats.Append(d.float())
		}
	}
	return t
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

func (d draw) float() float64 { return d.values.Low + (d.values.High-d.values.Low)*d.Float64() }

// integer avoids 0 for a single one, which is likely to be a size.
func (d draw) integer(count int64) int64 {
	switch {
	case count == 1 && d.values.Integers > 0:
		return d.High + 1 + d.Int64N(min(d.values.Integers, 8))
	case count == 1:
		return d.High
	case d.values.Integers > 0:
		return d.Int64N(d.values.Integers + 1)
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
func layout(in Input, whole []int64) tfrun.Tensor {
	if len(whole) == 0 {
		whole = []int64{1}
	}
	rows, rank := min(whole[0], 1<<16), int64(len(whole))
	t := tfrun.NewTensor(in.Type, []int64{rows}, 0)
	switch {
	case !strings.Contains(in.Type.String(), "int"): // TensorFlow will say what is wrong with it.
	case in.Part == Indices:
		t.Shape = []int64{rows, rank}
		for row := range rows {
			t.Ints.Append(row)
			t.Ints.Append(make([]int64, rank-1)...)
		}
	case in.Part == DenseShape:
		t.Shape = []int64{rank}
		t.Ints.Append(whole...)
	case in.Part == RowSplits:
		t.Shape = []int64{rows + 1}
		for row := range rows + 1 {
			t.Ints.Append(row)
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
	passes := func(r reader, _ registry.Port) bool { return slices.Contains(elementwise, r.Op) }
	for r := range readersOf(scoped(d.Main, in.Tensor), passes) {
		weights := func() infer.Shape { return infer.At(r.scope.InputFacts(r.id), 1).Shape }
		switch {
		case r.position != 0:
		case scalarOnly.MatchString(r.Op):
			return infer.Shaped()
		case r.Op == "ParseExample" || r.Op == "ParseExampleV2":
			return infer.OfRank(1)
		case r.Op == "MatMul" && !r.Attrs.Get("transpose_a").Bool() && r.Attrs.Get("transpose_b").Bool():
			return infer.Shaped(unknown, weights().Dim(1))
		case r.Op == "MatMul" && !r.Attrs.Get("transpose_a").Bool():
			return infer.Shaped(unknown, weights().Dim(0))
		case r.Op != "Conv2D" && r.Op != "DepthwiseConv2dNative":
		case r.Attrs.Get("data_format").Text() == "NCHW":
			return infer.Shaped(unknown, weights().Dim(2), unknown, unknown)
		default:
			return infer.Shaped(unknown, unknown, unknown, weights().Dim(2))
		}
	}
	return infer.Shape{}
}

var scalarOnly = regexp.MustCompile(`^(Decode(Wav|Jpeg|Png|Gif|Bmp|Image)|ParseSingleExample)$`)
