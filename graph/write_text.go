package graph

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
)

// ErrLossy reports that text cannot hold all that is in a model.
var ErrLossy = errors.New("writing the model as text would lose data")

// A decoded node takes some twenty times its size in a file. So the messages that
// lead to nodes are opened by hand, and the nodes are decoded a batch at a time.
const textBatch = 64 << 10

var leadsToNodes = map[protoreflect.Name]bool{"meta_graphs": true, "graph_def": true, "library": true, "function": true}

// writeText leaves out what the text parser of a TensorFlow release, such as
// "1.15.5", rejects. With "" it leaves out nothing. It goes through the model
// twice, so that it need not hold the text to write either all or nothing.
func writeText(ctx context.Context, w io.Writer, kind Kind, wire []byte, release string) error {
	model, out := newMessage(kind).ProtoReflect(), bufio.NewWriterSize(w, textBatch)
	for _, to := range []*bufio.Writer{nil, out} {
		t := &textWriter{source: &source{r: bytes.NewReader(wire), size: int64(len(wire))}, parser: pbtext.ParserOf(release), out: to}
		if t.message(ctx, model, []span{t.whole()}, 0); t.err != nil {
			return t.err
		}
	}
	return out.Flush()
}

type textWriter struct {
	*source
	parser pbtext.Parser
	// out is nil while the text is only checked.
	out     *bufio.Writer
	written int
}

// message writes the fields of a message, which may be in pieces, by their numbers.
func (t *textWriter) message(ctx context.Context, empty protoreflect.Message, pieces []span, depth int) {
	byNumber := map[protoreflect.FieldNumber][]field{}
	for _, piece := range pieces {
		for f := range t.fields(piece) {
			byNumber[f.number] = append(byNumber[f.number], f)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		def, fields := empty.Descriptor().Fields().ByNumber(number), byNumber[number]
		if def != nil && leadsToNodes[def.Name()] && !slices.ContainsFunc(fields, func(f field) bool { return !f.is(number) }) {
			t.open(ctx, empty, def, fields, depth)
			continue
		}
		var batch []byte
		for i, f := range fields {
			if batch = append(batch, t.bytes(f.span)...); i == len(fields)-1 || def != nil && def.IsList() && len(batch) > textBatch {
				if t.fail(ctx.Err()); t.err != nil {
					return
				}
				t.decoded(empty, batch, depth)
				batch = batch[:0]
			}
		}
	}
}

// open writes the messages of one field. Those of a field that is no list are merged.
func (t *textWriter) open(ctx context.Context, parent protoreflect.Message, def protoreflect.FieldDescriptor, fields []field, depth int) {
	value, step := parent.NewField(def), len(fields)
	if def.IsList() {
		value, step = value.List().NewElement(), 1
	}
	for merged := range slices.Chunk(fields, step) {
		var pieces []span
		for _, f := range merged {
			pieces = append(pieces, f.value)
		}
		t.lines([]byte(def.Name()+" {\n"), depth)
		t.message(ctx, value.Message(), pieces, depth+1)
		t.lines([]byte("}\n"), depth)
	}
}

// decoded writes some fields of a message.
func (t *textWriter) decoded(empty protoreflect.Message, wire []byte, depth int) {
	m := empty.New().Interface()
	var text []byte
	err := proto.Unmarshal(wire, m)
	if err == nil {
		t.parser.Strip(m)
		text, err = t.parser.Marshal(m)
	}
	if err == nil && t.out == nil {
		before, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m) // It was just decoded.
		if after, parseErr := parseText(empty.New().Interface(), text, depth); parseErr != nil || !bytes.Equal(before, after) {
			err = errors.New("a value, such as a NaN with a sign or a payload, would read back with other bits")
		}
	}
	if err != nil {
		t.fail(fmt.Errorf("%w: %w", ErrLossy, err))
	}
	t.lines(text, depth)
}

func (t *textWriter) lines(text []byte, depth int) {
	indent := strings.Repeat("  ", depth)
	if t.written += len(text) + len(indent)*bytes.Count(text, []byte("\n")); t.written > maxSize {
		t.fail(ErrTooLarge)
	}
	if t.out == nil {
		return
	}
	for line := range bytes.Lines(text) {
		_, _ = t.out.WriteString(indent) // An error sticks.
		_, err := t.out.Write(line)
		t.fail(err)
	}
}
