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
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// maxNesting bounds records within records.
const maxNesting = 4

// strings returns a source of strings in the form that their parser expects.
func (d draw) strings(from ir.Scoped, depth int) func() []byte {
	n, ok := parserOf(from)
	if !ok || depth > maxNesting {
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
	return d.examples(n, depth+1)
}

var plainWords = strings.Fields("the a of and to in is it model graph red green blue one two three 0 1 Yes No")

func (d draw) word() []byte {
	if len(d.words) > 0 && d.IntN(4) > 0 {
		return []byte(d.words[d.IntN(len(d.words))])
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

func (d draw) record(decode reader) []byte {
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
