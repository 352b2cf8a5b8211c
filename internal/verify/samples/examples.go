package samples

import (
	"bytes"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// feature is one that a parser looks for in a tf.Example.
type feature struct {
	key   string
	dtype registry.DataType
	count int64
	// output is the index of the parser's output that has the values.
	output int
}

// features reads a parser's keys from its attrs or its constant inputs.
func (m *Maker) features(n reader) []feature {
	sparse, dense := n.Attrs.Get("sparse_types").DataTypes(), n.Attrs.Get("Tdense").DataTypes()
	ragged := n.Attrs.Get("ragged_value_types").DataTypes()
	var keys []string // sparse, then dense, then ragged
	for _, key := range append(n.Attrs.Get("sparse_keys").Elements(), n.Attrs.Get("dense_keys").Elements()...) {
		keys = append(keys, key.Text())
	}
	if inputs := n.scope.Inputs(n.id); n.Op != "ParseSingleExample" && len(inputs) > 2 { // The keys follow the examples and their names.
		for _, in := range inputs[2:] {
			keys = append(keys, m.stringsOf(n.scope, in)...)
		}
	}
	var found []feature
	shapes := infer.Shapes(n.Attrs.Get("dense_shapes"))
	add := func(arg string, types []registry.DataType) {
		first, _, _ := n.scope.Graph.Form(n.Node).Outputs.Span(arg)
		for i, dtype := range types {
			if len(found) == len(keys) {
				return
			}
			// One value suits a sparse feature that the model makes dense.
			f := feature{keys[len(found)], dtype, 1, first + i}
			if arg == "dense_values" && i < len(shapes) {
				for _, size := range shapes[i].Dims {
					f.count = min(f.count*max(size, -size), maxElements/64) // An unknown size is -1.
				}
			}
			found = append(found, f)
		}
	}
	add("sparse_values", sparse)
	add("dense_values", dense)
	add("ragged_values", ragged)
	return found
}

// examples returns a source of serialized tf.Examples that have every feature
// that a parser looks for. The numbers are those of example.proto and feature.proto.
func (d draw) examples(parser reader, depth int) func() []byte {
	wanted := d.features(parser)
	sources := make([]func() []byte, len(wanted))
	for i, f := range wanted {
		if f.dtype.String() == "string" {
			sources[i] = d.strings(ir.Scoped{Scope: parser.scope, Value: ir.Value{Node: parser.id, Index: f.output}}, depth)
		}
	}
	return func() []byte {
		var entries []byte
		for i, f := range wanted {
			var values, list []byte
			for n := int64(0); n < f.count && int64(len(entries)+len(values)) <= *d.room; n++ {
				switch f.dtype.String() {
				case "string":
					values = append(values, field(1, sources[i]())...)
				case "float":
					values = protowire.AppendFixed32(values, math.Float32bits(float32(d.float())))
				default:
					values = protowire.AppendVarint(values, uint64(d.integer(0)))
				}
			}
			switch f.dtype.String() {
			case "string":
				list = field(1, values)
			case "float":
				list = field(2, field(1, values))
			default:
				list = field(3, field(1, values))
			}
			entries = append(entries, field(1, append(field(1, []byte(f.key)), field(2, list)...))...)
		}
		return field(1, entries)
	}
}

// MendExamples restores the zero bytes that NumPy drops from the end of a string,
// if the graph parses these as tf.Examples. Each starts with its true length.
func MendExamples(main *ir.Scope, input ir.Input, examples [][]byte) {
	if n, ok := parserOf(scoped(main, input)); !ok || !slices.Contains(exampleParsers, n.Op) {
		return
	}
	for i, example := range examples {
		if rest, ok := bytes.CutPrefix(example, field(1, nil)[:1]); ok {
			if size, n := protowire.ConsumeVarint(rest); n > 0 && size < maxElements {
				examples[i] = append(example, make([]byte, max(0, int(size)+n-len(rest)))...)
			}
		}
	}
}

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}
