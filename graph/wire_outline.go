package graph

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/registry"
)

// The sizes in bytes above which a value stays in the file. They leave room for
// the shapes, axes, paddings and equations that rewrites look at. A larger
// string is a payload, such as a TensorRT engine or a tokenizer.
const (
	maxHeldTensor = 256
	maxHeldString = 16 << 10
)

// outlineMark is an unknown field in an outline. It holds the offset of what
// was left out, so the outline equals no other value, least of all the tensor
// of zeros that it would otherwise spell.
const outlineMark = protowire.MaxValidNumber - 1

// outline returns the bytes of an AttrValue with the elements of large tensors
// and the rest of large strings left out, and whether there were any.
func (x *indexer) outline(value span) (wire []byte, cut bool) {
	if value.size() <= maxHeldTensor {
		return x.bytes(value), false
	}
	for f := range x.fields(value) {
		if !f.is(valueList) {
			wire = x.appendElement(wire, f, &cut)
			continue
		}
		var list []byte
		for f := range x.fields(f.value) {
			list = x.appendElement(list, f, &cut)
		}
		wire = appendBytes(wire, valueList, list)
	}
	if cut {
		wire = appendMark(wire, value)
	}
	return wire, cut
}

// appendElement appends a field of an AttrValue or of its list.
func (x *indexer) appendElement(wire []byte, f field, cut *bool) []byte {
	switch {
	case !x.mayHold(f.start, int64(len(wire))):
		return nil
	case f.is(valueString) && f.value.size() > maxHeldString:
		*cut = true
		return appendBytes(wire, valueString, x.bytes(span{f.value.start, f.value.start + maxHeldTensor}))
	case f.is(valueTensor) && f.size() > maxHeldTensor:
		*cut = true
		var kept []byte
		for f := range x.fields(f.value) {
			if (f.number == tensorDType || f.number == tensorShape) && x.mayHold(f.start, int64(len(kept))) {
				kept = append(kept, x.bytes(f.span)...)
			} else if f.is(tensor.ContentField) && x.mayHold(f.start, int64(len(kept))) {
				kept = tensor.AppendContentSize(kept, f.value.size())
			}
		}
		return appendBytes(wire, valueTensor, appendMark(kept, f.span))
	}
	return append(wire, x.bytes(f.span)...)
}

// packed returns a small tensor without decoding its elements. The result is not
// set for any other value, or unless its encoding is plain and sound.
func (x *indexer) packed(value []byte) (none registry.Value) {
	number, fields, rest := cutBytes(value)
	if number != valueTensor || len(rest) > 0 {
		return none
	}
	var buffer [64]byte
	kept := buffer[:0]
	for len(fields) > 0 {
		number, _, size := protowire.ConsumeField(fields)
		switch plain, data, _ := cutBytes(fields); {
		case size > 0 && (number == tensorDType || number == tensorShape):
			kept = append(kept, fields[:size]...)
		case plain == tensor.ContentField:
			kept = tensor.AppendContentSize(kept, int64(len(data)))
		case plain == tensorStrings, plain == tensorFloats && len(data)%4 == 0, (plain == tensorInts || plain == tensorInt64s) && areVarints(data):
		default:
			return none
		}
		fields = fields[size:]
	}
	outline := x.outlines[string(kept)]
	if outline == nil {
		decoded, err := registry.DecodeValue(appendBytes(nil, valueTensor, kept))
		if err != nil {
			return none
		}
		outline = attrvalue.Unwrap(decoded)
		x.outlines[string(kept)] = outline
	}
	return registry.Value(box.Packed(outline, x.arena.Text(value)))
}

// cutBytes takes a field with a length off a message. The number is 0 if there is none.
func cutBytes(wire []byte) (_ protowire.Number, value, rest []byte) {
	if number, kind, tag := protowire.ConsumeTag(wire); tag > 0 && kind == protowire.BytesType {
		if value, size := protowire.ConsumeBytes(wire[tag:]); size > 0 {
			return number, value, wire[tag+size:]
		}
	}
	return 0, nil, nil
}

func areVarints(wire []byte) bool {
	for len(wire) > 0 {
		_, size := protowire.ConsumeVarint(wire)
		if size < 0 {
			return false
		}
		wire = wire[size:]
	}
	return true
}

func appendMark(wire []byte, at span) []byte {
	return protowire.AppendVarint(protowire.AppendTag(wire, outlineMark, protowire.VarintType), uint64(at.start))
}

func appendBytes(wire []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(wire, number, protowire.BytesType), value)
}
