package registry

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// DataType is a value of TensorFlow's DataType enum. Zero means none.
type DataType int32

// refOffset is the distance from a dtype to its ref form in the enum.
const refOffset = 100

// ParseDataType returns the dtype with a name such as "float" or "DT_FLOAT".
func ParseDataType(name string) (DataType, bool) {
	n := tfpb.DataType_value["DT_"+strings.TrimPrefix(strings.ToUpper(name), "DT_")]
	return DataType(n), n != 0
}

// String returns TensorFlow's short name, such as "float" or "int32_ref".
func (t DataType) String() string {
	name, ok := tfpb.DataType_name[int32(t)]
	if !ok {
		name, ok = pbtext.StandInName(protoreflect.EnumNumber(t))
	}
	if !ok {
		return fmt.Sprintf("dtype(%d)", int32(t))
	}
	return strings.ToLower(strings.TrimPrefix(name, "DT_"))
}

// Known reports whether opcompat has both the name and the number of t.
func (t DataType) Known() bool {
	_, ok := tfpb.DataType_name[int32(t)]
	return ok
}

// NameOnly reports whether t is an unknown dtype that was read from text. Its
// number is a stand-in, so it cannot be compared with an unknown dtype from a
// binary file.
func (t DataType) NameOnly() bool {
	_, ok := pbtext.StandInName(protoreflect.EnumNumber(t))
	return ok
}

// IsRef reports whether t is the ref form of a dtype, such as float_ref.
func (t DataType) IsRef() bool { return t > refOffset && t < 2*refOffset }
