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
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// makerOf reads a graph whose input is x.
func makerOf(t *testing.T, text string) *samples.Maker {
	t.Helper()
	model, err := graph.Read("test", strings.NewReader(`node { name: "x" op: "Placeholder" }`+text))
	if err != nil {
		t.Fatal(err)
	}
	ops, err := history.Load("1.15.5")
	if err != nil {
		t.Fatal(err)
	}
	main := model.Graphs[0].View(ir.Env{Define: func(n *ir.Node) []*registry.Op { return []*registry.Op{ops.Op(n.Op)} }}).Main
	return &samples.Maker{Main: main, Load: model.Load}
}

func makeX(t *testing.T, text, dtype string, shape infer.Shape, seed uint64) (tfrun.Tensor, error) {
	in := samples.Input{Tensor: ir.Input{Node: "x"}, Shape: shape}
	in.Type, _ = registry.ParseDataType(dtype)
	maker := makerOf(t, text)
	maker.Seed = seed
	maker.LearnWords()
	made, err := maker.Make([]samples.Input{in}, samples.Guesses()[0], samples.Unit)
	if err != nil {
		return tfrun.Tensor{}, err
	}
	return made[0], nil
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

// A model leaves a constant of more than 256 bytes in its file.
func TestLongListsOfKeysAreRead(t *testing.T) {
	long := strings.Repeat("k", 150)
	keys := `node { name: "keys" op: "Const" attr { key: "dtype" value { type: DT_STRING } } attr { key: "value" value { tensor {
		dtype: DT_STRING tensor_shape { dim { size: 2 } } string_val: ["` + long + `1", "` + long + `2"] } } } }`
	for _, reader := range []string{
		`node { name: "y" op: "ParseExample" input: ["x", "x", "keys"] attr { key: "sparse_types" value { list { type: [DT_INT64, DT_INT64] } } } }`,
		`node { name: "fill" op: "InitializeTableV2" input: ["x", "keys", "keys"] }`,
	} {
		if x, err := makeX(t, keys+reader, "string", infer.Shaped(20), 0); err != nil || !bytes.Contains(bytes.Join(x.Strings, nil), []byte(long+"2")) {
			t.Errorf("%s: got %q, %v", reader, x.Strings, err)
		}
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
	if !slices.Equal(first.Shape, []int64{4, 16, 16, 5}) || !first.Identical(again) || first.Identical(other) {
		t.Errorf("got the shape %v, or the values ignore the seed", first.Shape)
	}
}

func TestOnlyExamplesGetTheirLastZerosBack(t *testing.T) {
	for op, want := range map[string]string{"ParseExample": "\n\x03a\x00\x00", "StringSplit": "\n\x03a"} {
		given := [][]byte{[]byte("\n\x03a")}
		samples.MendExamples(makerOf(t, `node { name: "y" op: "`+op+`" input: "x" }`).Main, ir.Input{Node: "x"}, given)
		if string(given[0]) != want {
			t.Errorf("%s: got %q", op, given[0])
		}
	}
}

func TestAVariantCannotBeMade(t *testing.T) {
	if _, err := makeX(t, "", "variant", infer.Shaped(), 0); err == nil {
		t.Error("a variant was made")
	}
}

func TestInputsPastTheLimitAreNotMade(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		const parser = `node { name: "y" op: "DecodeWav" input: "x" }`
		for _, c := range []struct {
			dtype  string
			shape  infer.Shape
			inputs int
		}{
			{"float", infer.Shaped(1<<40, 1<<40), 1}, {"float", infer.Shaped(1<<26 + 1), 1}, {"uint8", infer.Shaped(1 << 20), 10_000}, {"string", infer.Shaped(1 << 20), 1},
		} {
			in := samples.Input{Tensor: ir.Input{Node: "x"}, Shape: c.shape}
			in.Type, _ = registry.ParseDataType(c.dtype)
			_, err := makerOf(t, parser).Make(slices.Repeat([]samples.Input{in}, c.inputs), samples.Guesses()[0], samples.Unit)
			if err == nil || !strings.Contains(err.Error(), "past the limit of 67108864 elements") {
				t.Errorf("%v: got %v", c, err)
			}
		}
	})
}

func TestAStringIsFollowedThroughFunctionsToItsOwnParser(t *testing.T) {
	const ports = `input_arg { name: "a" type: DT_STRING } input_arg { name: "b" type: DT_STRING } output_arg { name: "r" type: DT_STRING }`
	x, err := makeX(t, `
		node { name: "other" op: "Placeholder" }
		node { name: "call" op: "F" input: ["other", "x"] }
		node { name: "y" op: "DecodePng" input: "call" }
		library { function { signature { name: "F" `+ports+` } node_def { name: "wav" op: "DecodeWav" input: "a" } ret { key: "r" value: "b" } } }`,
		"string", infer.Shape{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(bytes.NewReader(x.Strings[0])); err != nil {
		t.Error(err)
	}
}

func TestPlainInputsCanBeThePartsOfASparseTensor(t *testing.T) {
	maker := makerOf(t, `node { name: "y" op: "Identity" input: "x" }`)
	for _, c := range []struct {
		shape infer.Shape
		want  []int64
	}{
		{infer.Shaped(infer.Unknown, 2), []int64{0, 0, 1, 0, 2, 0}},
		{infer.Shaped(2), []int64{3, 1}},
		{infer.Shaped(infer.Unknown), []int64{7, 7, 7}},
	} {
		in := samples.Input{Tensor: ir.Input{Node: "x"}, Shape: c.shape}
		in.Type, _ = registry.ParseDataType("int64")
		x, err := maker.Make([]samples.Input{in}, samples.Guess{Batch: 3, Size: 1, Low: 7, High: 7, Sparse: true}, samples.Unit)
		if err != nil {
			t.Fatal(err)
		}
		want := tfrun.NewTensor(in.Type, x[0].Shape, 0)
		if want.Ints.Append(c.want...); !x[0].Identical(want) {
			t.Errorf("%v: got %v, want %v", c.shape, x[0], c.want)
		}
	}
}
