package samples_test

import (
	"bytes"
	"image/png"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// flatten reads a graph whose input is x and whose output is y.
func flatten(t *testing.T, text string) *flatgraph.Graph {
	t.Helper()
	model, err := graph.Read("test", strings.NewReader(`node { name: "x" op: "Placeholder" }`+text))
	if err != nil {
		t.Fatal(err)
	}
	ops, err := history.Load("1.15.5")
	if err != nil {
		t.Fatal(err)
	}
	return flatgraph.New(model.Graphs[0], ops, []string{"y"})
}

func makeX(t *testing.T, text, dtype string, shape infer.Shape, seed uint64) (tfrun.Tensor, error) {
	in := samples.Input{Tensor: flatgraph.Tensor{Node: "x"}, Shape: shape}
	in.Type, _ = registry.ParseDataType(dtype)
	return (&samples.Maker{Graph: flatten(t, text), Seed: seed}).Make(in, samples.Guesses()[0], false)
}

// fields returns the values of a message whose fields are all of bytes, and their numbers.
func fields(t *testing.T, message []byte) (values [][]byte, numbers []protowire.Number) {
	for len(message) > 0 {
		number, _, n := protowire.ConsumeTag(message)
		value, m := protowire.ConsumeBytes(message[max(n, 0):])
		if n < 0 || m < 0 {
			t.Fatalf("%q is no message", message)
		}
		values, numbers, message = append(values, value), append(numbers, number), message[n+m:]
	}
	return values, numbers
}

func TestAnExampleHasEachFeatureInTheFormThatIsRead(t *testing.T) {
	x, err := makeX(t, `
		node { name: "parse" op: "ParseSingleExample" input: "x"
		  attr { key: "num_sparse" value { i: 1 } }
		  attr { key: "sparse_keys" value { list { s: "id" } } }
		  attr { key: "sparse_types" value { list { type: DT_INT64 } } }
		  attr { key: "dense_keys" value { list { s: "size" s: "image" } } }
		  attr { key: "Tdense" value { list { type: [DT_FLOAT, DT_STRING] } } }
		  attr { key: "dense_shapes" value { list { shape { dim { size: 3 } } shape {} } } } }
		node { name: "y" op: "DecodePng" input: "parse:4" }`, "string", infer.Shape{}, 0)
	if err != nil || len(x.Shape) != 0 {
		t.Fatal(x.Shape, err)
	}
	features, _ := fields(t, x.Strings[0])
	entries, _ := fields(t, features[0])
	kinds, values := map[string]protowire.Number{}, map[string][]byte{}
	for _, entry := range entries {
		pair, _ := fields(t, entry)
		list, kind := fields(t, pair[1])
		value, _ := fields(t, list[0])
		kinds[string(pair[0])], values[string(pair[0])] = kind[0], value[0]
	}
	if !reflect.DeepEqual(kinds, map[string]protowire.Number{"image": 1, "size": 2, "id": 3}) || len(values["size"]) != 3*4 || len(values["id"]) != 1 {
		t.Errorf("got %v", kinds)
	}
	if _, err := png.Decode(bytes.NewReader(values["image"])); err != nil {
		t.Error(err)
	}
}

func TestAConvolutionGivesTheShapeAndASeedTheValues(t *testing.T) {
	const text = `
		node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim [{size: 3}, {size: 3}, {size: 5}, {size: 2}] } } } } }
		node { name: "scaled" op: "Neg" input: "x" }
		node { name: "y" op: "Conv2D" input: ["scaled", "w"] }`
	first, _ := makeX(t, text, "float", infer.Shape{}, 1)
	again, _ := makeX(t, text, "float", infer.Shape{}, 1)
	other, _ := makeX(t, text, "float", infer.Shape{}, 2)
	if !slices.Equal(first.Shape, []int64{4, 16, 16, 5}) || !slices.Equal(first.Floats, again.Floats) || slices.Equal(first.Floats, other.Floats) {
		t.Errorf("got the shape %v, or the values ignore the seed", first.Shape)
	}
}

func TestOnlyExamplesGetTheirLastZerosBack(t *testing.T) {
	for op, want := range map[string]string{"ParseExample": "\n\x03a\x00\x00", "StringSplit": "\n\x03a"} {
		given := [][]byte{[]byte("\n\x03a")}
		samples.MendExamples(flatten(t, `node { name: "y" op: "`+op+`" input: "x" }`), flatgraph.Tensor{Node: "x"}, given)
		if string(given[0]) != want {
			t.Errorf("%s: got %q", op, given[0])
		}
	}
}

func TestWhatCannotBeMadeIsAnError(t *testing.T) {
	if _, err := makeX(t, "", "float", infer.Shaped(1<<40, 1<<40), 0); err == nil {
		t.Error("a huge input was made")
	}
	if _, err := makeX(t, "", "variant", infer.Shaped(), 0); err == nil {
		t.Error("a variant was made")
	}
}

func TestPlainInputsCanBeThePartsOfASparseTensor(t *testing.T) {
	maker := &samples.Maker{Graph: flatten(t, `node { name: "y" op: "Identity" input: "x" }`)}
	for _, c := range []struct {
		shape infer.Shape
		want  []int64
	}{
		{infer.Shaped(infer.Unknown, 2), []int64{0, 0, 1, 0, 2, 0}},
		{infer.Shaped(2), []int64{3, 1}},
		{infer.Shaped(infer.Unknown), []int64{7, 7, 7}},
	} {
		in := samples.Input{Tensor: flatgraph.Tensor{Node: "x"}, Shape: c.shape}
		in.Type, _ = registry.ParseDataType("int64")
		if x, err := maker.Make(in, samples.Guess{Batch: 3, Size: 1, Low: 7, High: 7, Sparse: true}, false); err != nil || !slices.Equal(x.Ints, c.want) {
			t.Errorf("%v: got %v, %v, want %v", c.shape, x.Ints, err, c.want)
		}
	}
}
