package graph

import (
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// schema returns the fields of a message. Most runs never need them.
type schema func() protoreflect.FieldDescriptors

func schemaOf(m proto.Message) schema {
	return sync.OnceValue(func() protoreflect.FieldDescriptors { return m.ProtoReflect().Descriptor().Fields() })
}

var (
	nodeFields    = schemaOf((*tfpb.NodeDef)(nil))
	libraryFields = schemaOf((*tfpb.FunctionDefLibrary)(nil))
	graphFields   = schemaOf((*tfpb.GraphDef)(nil))
	metaFields    = schemaOf((*tfpb.MetaGraphDef)(nil))
	infoFields    = schemaOf((*tfpb.MetaGraphDef_MetaInfoDef)(nil))
)

// skip passes over a field that the index has no use for. TensorFlow parses it
// all the same, so a damaged message or string in it is a damaged file.
func (x *indexer) skip(f field, in schema, depth int) {
	def := in().ByNumber(f.number)
	switch {
	case def == nil || f.kind != protowire.BytesType:
	case depth > protowire.DefaultRecursionLimit:
		x.tooDeep(f.start)
	case def.Kind() == protoreflect.StringKind && f.value.size() <= maxHeld:
		x.checkText(f.value)
	case def.Kind() == protoreflect.MessageKind:
		for inner := range x.fields(f.value) {
			x.skip(inner, def.Message().Fields, depth+1)
		}
	}
}
