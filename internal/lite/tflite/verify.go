package tflite

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/opcompat/opcompat/internal/lite/schema"
)

// verifier checks every offset and length of a FlatBuffer. Go's generated code
// trusts them, and would panic or allocate without bound. The layout of a table
// comes from its generated struct, whose fields are in slot order.
type verifier struct {
	data []byte
	load func(at, size int64)
	// budget is how many more bytes may be unpacked. Tables can be shared, so a
	// small file could else unpack to any size.
	budget  int64
	unknown string
	err     error
}

// within checks a range, and loads it.
func (v *verifier) within(at, size int64, what reflect.Type) bool {
	if v.holds(at, size, what) {
		v.load(at, size)
	}
	return v.err == nil
}

func (v *verifier) holds(at, size int64, what reflect.Type) bool {
	switch name := strings.TrimSuffix(what.Name(), "T"); {
	case v.err != nil:
	case at < 0 || at+size > int64(len(v.data)):
		v.err = fmt.Errorf("a %s needs bytes %d to %d of the %d that there are", name, at, at+size, len(v.data))
	case v.budget < 0:
		v.err = fmt.Errorf("its tables refer to each other more often than a file of %d bytes can need", len(v.data))
	}
	return v.err == nil
}

func (v *verifier) uint32(at int64) int64 { return int64(binary.LittleEndian.Uint32(v.data[at:])) }
func (v *verifier) uint16(at int64) int64 { return int64(binary.LittleEndian.Uint16(v.data[at:])) }

// table checks the table to which the offset at link leads. Given the struct that
// was unpacked from it, it also sets the slices of absent vectors to nil, which
// the generated code would write back as empty ones.
func (v *verifier) table(link int64, t reflect.Type, unpacked reflect.Value) {
	v.budget -= int64(t.Size()) + 8
	if !v.within(link, 4, t) || !v.within(link+v.uint32(link), 4, t) {
		return
	}
	at := link + v.uint32(link)
	vtable := at - int64(int32(v.uint32(at)))
	if !v.within(vtable, 4, t) || !v.within(vtable, (v.uint16(vtable)+1)&^1, t) {
		return
	}
	slot := int64(4)
	next := func() (position int64) {
		if slot < v.uint16(vtable) && v.uint16(vtable+slot) != 0 {
			position = at + v.uint16(vtable+slot)
		}
		slot += 2
		return position
	}
	for i := range t.NumField() {
		var value reflect.Value
		if unpacked.IsValid() {
			value = unpacked.Field(i)
		}
		field, position := t.Field(i).Type, next()
		if member, isUnion := unions[field]; isUnion {
			v.union(position, next(), t, member, value)
		} else if position != 0 {
			v.field(position, t, field, value)
		} else if value.IsValid() && field.Kind() == reflect.Slice {
			value.SetZero()
		}
	}
	for v.budget -= v.uint16(vtable); slot < v.uint16(vtable); {
		if next() != 0 {
			v.unknown = fmt.Sprintf("field %d of %s", slot/2-3, strings.TrimSuffix(t.Name(), "T"))
		}
	}
}

func (v *verifier) field(at int64, owner, t reflect.Type, value reflect.Value) {
	switch t.Kind() {
	case reflect.Pointer:
		v.table(at, t.Elem(), reflect.Indirect(value))
		return
	case reflect.String:
		t = reflect.TypeFor[[]byte]()
	case reflect.Slice:
	default:
		v.within(at, int64(t.Size()), owner)
		return
	}
	if !v.within(at, 4, owner) || !v.within(at+v.uint32(at), 4, owner) {
		return
	}
	at += v.uint32(at)
	count, width, ofTables := v.uint32(at), int64(t.Elem().Size()), t.Elem().Kind() == reflect.Pointer
	if ofTables {
		width = 4
	}
	if owner == reflect.TypeFor[schema.BufferT]() { // Weights are neither read nor unpacked.
		v.holds(at+4, count, owner)
		return
	}
	if v.budget -= count * width; !v.within(at+4, count*width, owner) || !ofTables {
		return
	}
	for i := int64(0); v.err == nil && i < count; i++ {
		var element reflect.Value
		if value.IsValid() {
			element = value.Index(int(i)).Elem()
		}
		v.table(at+4+4*i, t.Elem().Elem(), element)
	}
}

func (v *verifier) union(tag, link int64, owner reflect.Type, member func(byte) reflect.Type, value reflect.Value) {
	if tag == 0 || !v.within(tag, 1, owner) || link == 0 || v.data[tag] == 0 || !v.within(link, 4, owner) {
		if link != 0 {
			v.within(link, 4, owner)
		}
		return
	}
	t := member(v.data[tag])
	if t == nil {
		v.unknown = fmt.Sprintf("options of kind %d in %s", v.data[tag], strings.TrimSuffix(owner.Name(), "T"))
		return
	}
	if value.IsValid() {
		value = value.Elem().FieldByName("Value").Elem().Elem()
	}
	v.table(link, t, value)
}

// unions tells, for each union, the struct that a tag stands for, or nil.
var unions = map[reflect.Type]func(byte) reflect.Type{
	reflect.TypeFor[*schema.BuiltinOptionsT]():      memberOf(schema.BuiltinOptions.UnPack),
	reflect.TypeFor[*schema.BuiltinOptions2T]():     memberOf(schema.BuiltinOptions2.UnPack),
	reflect.TypeFor[*schema.QuantizationDetailsT](): memberOf(schema.QuantizationDetails.UnPack),
	reflect.TypeFor[*schema.SparseIndexVectorT]():   memberOf(schema.SparseIndexVector.UnPack),
}

// memberOf finds a member's struct by unpacking a table without fields.
func memberOf[Tag ~byte, Union any](unpack func(Tag, flatbuffers.Table) *Union) func(byte) reflect.Type {
	return func(tag byte) reflect.Type {
		union := unpack(Tag(tag), flatbuffers.Table{Bytes: []byte{4, 0, 4, 0, 4, 0, 0, 0}, Pos: 4})
		if union == nil {
			return nil
		}
		return reflect.ValueOf(union).Elem().FieldByName("Value").Elem().Type().Elem()
	}
}
