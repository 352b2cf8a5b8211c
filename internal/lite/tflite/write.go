package tflite

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/opcompat/opcompat/internal/lite/schema"
)

const (
	alignment = 16 // of a buffer's data, as the schema asks
	// dataSlot is where a Buffer's vtable has its data.
	dataSlot = 4
)

// Encoded is a model that is ready to be written: its tables in memory, and
// its weights still where they were.
type Encoded struct {
	tables  []byte
	weights []*Data
	size    int64 // of tables and weights
	labels  *labels
}

// Encode lays the model out. Every tensor and buffer keeps its index, and new ones
// follow them. Operator codes that nothing uses are dropped, and so is the content
// of tensors that only replaced operators used. An error says why the model cannot
// be written faithfully.
func (m *Model) Encode() (*Encoded, error) {
	if m.Unknown != "" {
		return nil, fmt.Errorf("the file has %s, which opcompat does not know and so cannot copy", m.Unknown)
	}
	labels, err := m.labels()
	if err != nil {
		return nil, err
	}
	table := *m.table
	e := encoder{Model: m, table: &table, buffers: slices.Clone(m.buffers), codes: map[Code]uint32{}, added: map[*Data]uint32{}, used: map[uint32]bool{}}
	table.OperatorCodes, table.Subgraphs = []*schema.OperatorCodeT{}, nil
	for i, g := range m.Subgraphs {
		table.Subgraphs = append(table.Subgraphs, e.subgraph(g, m.table.Subgraphs[i]))
	}
	e.metadata()
	e.dropBuffers()
	encoded := e.pack()
	if encoded.labels = labels; encoded.size > maxFlatBuffer && !m.ByOffset {
		return nil, errors.New("the result would be larger than the 2 GiB that a FlatBuffer can hold")
	}
	return encoded, m.Err()
}

type encoder struct {
	*Model
	table   *schema.ModelT
	buffers []*Data
	codes   map[Code]uint32
	added   map[*Data]uint32
	used    map[uint32]bool
}

func (e *encoder) subgraph(g *Subgraph, old *schema.SubGraphT) *schema.SubGraphT {
	table, tensors := *old, slices.Clone(g.Tensors)
	index, live := make(map[*Tensor]int32, len(tensors)), make([]bool, len(tensors))
	for i, t := range tensors {
		index[t], live[i] = int32(i), true
	}
	for _, op := range old.Operators {
		mark(live, false, op.Inputs, op.Outputs)
	}
	indices := func(list []*Tensor) []int32 {
		found := slices.Repeat([]int32{-1}, len(list))
		for i, t := range list {
			if _, known := index[t]; !known && t != nil {
				index[t], tensors, live = int32(len(tensors)), append(tensors, t), append(live, true)
			}
			if t != nil {
				found[i] = index[t]
			}
		}
		return found
	}
	table.Operators, table.Tensors = []*schema.OperatorT{}, []*schema.TensorT{}
	for _, op := range g.Operators {
		t := e.operator(op)
		t.Inputs, t.Outputs = indices(op.In), indices(op.Out)
		mark(live, true, t.Inputs, t.Outputs, t.Intermediates)
		table.Operators = append(table.Operators, t)
	}
	mark(live, true, table.Inputs, table.Outputs)
	for i, t := range tensors {
		written := t.TensorT
		switch {
		case !live[i]: // An interpreter would still check its dtype and its scales.
			written = schema.TensorT{Name: t.Name, Shape: []int32{}}
		case t.Data != nil && e.buffers[t.Buffer] != t.Data:
			written.Buffer = e.buffer(t.Data)
		}
		e.used[written.Buffer], table.Tensors = true, append(table.Tensors, &written)
	}
	return &table
}

func mark(live []bool, value bool, lists ...[]int32) {
	for _, i := range slices.Concat(lists...) {
		if i >= 0 {
			live[i] = value
		}
	}
}

func (e *encoder) buffer(data *Data) uint32 {
	if _, known := e.added[data]; !known {
		e.added[data], e.buffers = uint32(len(e.buffers)), append(e.buffers, data)
	}
	return e.added[data]
}

func (e *encoder) operator(op *Operator) *schema.OperatorT {
	t := schema.OperatorT{DebugMetadataIndex: -1}
	if op.table != nil {
		t = *op.table
	}
	if t.BuiltinOptions = nil; op.Options != nil {
		name := strings.TrimSuffix(reflect.TypeOf(op.Options).Elem().Name(), "T")
		t.BuiltinOptions = &schema.BuiltinOptionsT{Type: schema.EnumValuesBuiltinOptions[name], Value: op.Options}
	}
	if t.LargeCustomOptionsOffset > 1 {
		if data, _ := e.span(t.LargeCustomOptionsOffset, t.LargeCustomOptionsSize); data != nil {
			t.CustomOptions = (&Tensor{Data: data}).Bytes()
		}
		t.LargeCustomOptionsOffset, t.LargeCustomOptionsSize = 0, 0
	}
	// As from the converter, the operators of one op share a code, at their highest version.
	key := Code{Op: op.Op, Custom: op.Custom}
	if _, known := e.codes[key]; !known {
		builtin := schema.EnumValuesBuiltinOperator[string(op.Op)]
		e.codes[key] = uint32(len(e.table.OperatorCodes))
		e.table.OperatorCodes = append(e.table.OperatorCodes, &schema.OperatorCodeT{
			BuiltinCode: builtin, DeprecatedBuiltinCode: int8(min(builtin, schema.BuiltinOperatorPLACEHOLDER_FOR_GREATER_OP_CODES)), CustomCode: op.Custom,
		})
	}
	t.OpcodeIndex = e.codes[key]
	code := e.table.OperatorCodes[t.OpcodeIndex]
	code.Version = max(code.Version, int32(op.Version))
	return &t
}

func (e *encoder) metadata() {
	e.table.Metadata = slices.DeleteFunc(slices.Clone(e.table.Metadata), func(entry *schema.MetadataT) bool {
		return entry.Name == "buffer_location" && !e.ByOffset
	})
	for _, entry := range e.table.Metadata {
		if e.used[entry.Buffer] = true; entry.Name == minRuntimeKey && entry.Buffer != 0 {
			padded := make([]byte, 16)
			copy(padded, e.MinRuntime)
			e.buffers[entry.Buffer] = DataOf(padded)
		}
	}
	for _, index := range e.table.MetadataBuffer {
		e.used[uint32(index)] = true
	}
}

func (e *encoder) dropBuffers() {
	for _, g := range e.Subgraphs {
		for _, t := range g.Tensors {
			if !e.used[t.Buffer] {
				e.buffers[t.Buffer] = nil
			}
		}
	}
}

// pack has the generated code write the tables with empty buffers, and then points
// each buffer to the place after them where Write will put its data.
func (e *encoder) pack() *Encoded {
	e.table.Buffers = nil
	for _, data := range e.buffers {
		b := new(schema.BufferT)
		if data != nil && e.ByOffset {
			b.Offset, b.Size = 1, uint64(data.Size())
		} else if data != nil {
			b.Data = []byte{}
		}
		e.table.Buffers = append(e.table.Buffers, b)
	}
	builder := flatbuffers.NewBuilder(0)
	schema.FinishModelBuffer(builder, e.table.Pack(builder))
	out := &Encoded{tables: builder.FinishedBytes()}
	out.size = int64(len(out.tables))
	root := schema.GetRootAsModel(out.tables, 0)
	for i, data := range e.buffers {
		if data == nil {
			continue
		}
		var b schema.Buffer
		start := startAfter(out.size)
		if root.Buffers(&b, i); e.ByOffset {
			b.MutateOffset(uint64(start))
		} else {
			table := b.Table()
			link := table.Pos + flatbuffers.UOffsetT(table.Offset(dataSlot))
			table.MutateUOffsetT(link, flatbuffers.UOffsetT(start-4)-link)
		}
		out.weights, out.size = append(out.weights, data), start+data.Size()
	}
	return out
}

// startAfter returns the first aligned place that leaves room for a vector's length.
func startAfter(end int64) int64 { return (end + 4 + alignment - 1) &^ (alignment - 1) }

// Write writes the file, and copies the weights as it goes.
func (e *Encoded) Write(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriterSize(struct{ io.Writer }{w}, 1<<20)
	_, _ = out.Write(e.tables) // Flush returns any error.
	end := int64(len(e.tables))
	for _, data := range e.weights {
		start := startAfter(end)
		_, _ = out.Write(binary.LittleEndian.AppendUint32(make([]byte, start-end-4), uint32(data.Size())))
		if err := Copy(ctx, out, data); err != nil {
			return err
		}
		end = start + data.Size()
	}
	if err := e.labels.write(out, end); err != nil {
		return err
	}
	return out.Flush()
}

// Copy writes all of the data, unless the context ends first.
func Copy(ctx context.Context, w io.Writer, data *Data) error {
	const piece = 64 << 20
	for at := int64(0); at < data.Size() && ctx.Err() == nil; at += piece {
		if _, err := io.Copy(w, io.NewSectionReader(data, at, min(piece, data.Size()-at))); err != nil {
			return err
		}
	}
	return ctx.Err()
}
