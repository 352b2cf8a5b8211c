package samples

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
)

// maxNesting bounds loops within loops, and records within records.
const maxNesting = 4

// maxOutputs is how many outputs of one node are followed.
const maxOutputs = 1024

// known returns what a constant or a variable says of a tensor.
func known(g *flatgraph.Graph, t flatgraph.Tensor) infer.Fact {
	n := g.Node(g.Origin(t).Node)
	if n != nil && n.Op == "ReadVariableOp" && len(n.Data) == 1 {
		n = g.Node(g.Origin(n.Data[0]).Node)
	}
	switch {
	case n == nil:
	case n.Op == "Const":
		return infer.Constant(attrvalue.Unwrap(n.Attrs.Get("value")).GetTensor())
	case strings.HasPrefix(n.Op, "Var"):
		return infer.Fact{Shape: infer.ShapeOf(attrvalue.Unwrap(n.Attrs.Get("shape")).GetShape())}
	}
	return infer.Fact{}
}

var (
	exampleParsers = []string{"ParseExample", "ParseExampleV2", "ParseSingleExample"}
	// readers are the ops that expect strings of some form.
	readers = append([]string{"DecodeJpeg", "DecodeAndCropJpeg", "DecodeImage", "DecodePng", "DecodeGif", "DecodeWav",
		"StringToNumber", "DecodeCSV", "StringSplit", "StringSplitV2"}, exampleParsers...)
)

// readerOf returns the nearest of the readers that a tensor reaches, and the
// graph that has it, or nil.
func readerOf(g *flatgraph.Graph, from flatgraph.Tensor) (*flatgraph.Graph, *flatgraph.Node) {
	todo, seen := []flatgraph.Tensor{from}, map[flatgraph.Tensor]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		for _, n := range g.Consumers(todo[0]) {
			if n.Op == "IdentityN" {
				todo = append(todo, flatgraph.Tensor{Node: n.Name, Index: slices.Index(n.Data, todo[0])})
				continue
			}
			if in, reader := readerIn(g, n, 0); reader != nil {
				return in, reader
			}
			outputs := g.Outputs(n.Node)
			for i := range min(outputs.Len(), maxOutputs) {
				// Past a number, a string is no longer the one that was fed.
				if port, _ := outputs.At(i); slices.Contains([]string{"string", "variant"}, port.Type.String()) ||
					strings.HasPrefix(n.Op, "TensorArray") || n.Plain() == "Enter" {
					todo = append(todo, flatgraph.Tensor{Node: n.Name, Index: i})
				}
			}
		}
	}
	return nil, nil
}

// readerIn returns the node if it is a reader, or else one in a function that it runs.
func readerIn(g *flatgraph.Graph, n *flatgraph.Node, depth int) (*flatgraph.Graph, *flatgraph.Node) {
	if slices.Contains(readers, n.Op) {
		return g, n
	}
	for _, name := range n.FuncNames() {
		if body := g.Body(name); body != nil && depth < maxNesting {
			for _, inner := range body.Order {
				if in, reader := readerIn(body, inner, depth+1); reader != nil {
					return in, reader
				}
			}
		}
	}
	return nil, nil
}

// strings returns a source of strings in the form that their reader expects.
func (d draw) strings(g *flatgraph.Graph, from flatgraph.Tensor, depth int) func() []byte {
	g, n := readerOf(g, from)
	if n == nil || depth > maxNesting {
		return d.word
	}
	switch n.Op {
	case "DecodeJpeg", "DecodeAndCropJpeg", "DecodeImage":
		return d.images(func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) })
	case "DecodePng":
		return d.images(png.Encode)
	case "DecodeGif":
		return d.images(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) })
	case "DecodeWav":
		return d.wave
	case "StringToNumber":
		return func() []byte { return strconv.AppendInt(nil, d.integer(0), 10) }
	case "DecodeCSV":
		return func() []byte { return d.record(n) }
	case "StringSplit", "StringSplitV2":
		return d.sentence
	}
	return d.examples(g, n, depth+1)
}

var plainWords = strings.Fields("the a of and to in is it model graph red green blue one two three 0 1 Yes No")

func (d draw) word() []byte {
	if len(d.Words) > 0 && d.IntN(4) > 0 {
		return []byte(d.Words[d.IntN(len(d.Words))])
	}
	return []byte(plainWords[d.IntN(len(plainWords))])
}

func (d draw) sentence() []byte {
	words := make([][]byte, 8+d.IntN(8))
	for i := range words {
		words[i] = d.word()
	}
	return bytes.Join(words, []byte(" "))
}

func (d draw) record(decode *flatgraph.Node) []byte {
	var fields []string
	for _, dtype := range decode.Attrs.Get("OUT_TYPE").DataTypes() {
		switch dtype.String() {
		case "string":
			fields = append(fields, plainWords[d.IntN(len(plainWords))])
		case "int32", "int64":
			fields = append(fields, fmt.Sprint(d.integer(0)))
		default:
			fields = append(fields, fmt.Sprintf("%.4f", d.float()))
		}
	}
	delimiter := ","
	if given := decode.Attrs.Get("field_delim"); given.IsSet() {
		delimiter = given.Text()
	}
	return []byte(strings.Join(fields, delimiter))
}

func (d draw) images(encode func(io.Writer, image.Image) error) func() []byte {
	return func() []byte {
		side := int(min(d.Size, 512))
		picture := image.NewRGBA(image.Rect(0, 0, side, side))
		for i := range picture.Pix {
			if picture.Pix[i] = 255; i%4 < 3 {
				picture.Pix[i] = byte(d.UintN(256))
			}
		}
		var file bytes.Buffer
		_ = encode(&file, picture) // It fails only if the writer does.
		return file.Bytes()
	}
}

// wave returns a second of noise: 16 kHz, one channel, 16 bits.
func (d draw) wave() []byte {
	const rate, size = 16000, 2 * 16000
	order := binary.LittleEndian
	file := append(order.AppendUint32([]byte("RIFF"), 36+size), "WAVEfmt "...)
	file = order.AppendUint16(order.AppendUint16(order.AppendUint32(file, 16), 1), 1)
	file = order.AppendUint32(order.AppendUint32(file, rate), size)
	file = order.AppendUint16(order.AppendUint16(file, 2), 16)
	file = order.AppendUint32(append(file, "data"...), size)
	for range rate {
		file = order.AppendUint16(file, uint16(d.IntN(8192)-4096))
	}
	return file
}
