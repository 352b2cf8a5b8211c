package pbtext

import (
	"hash/fnv"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Text from a newer TensorFlow can hold a field or an enum name that our
// descriptors lack. It has no number, yet it must stay in the message to be
// compared and written back. Such a field is kept as text in an unknown field
// with the highest number there is, and such an enum name gets a stand-in
// number far above any real one. Neither may reach a binary file.

const (
	textField    = protowire.MaxValidNumber
	firstStandIn = 1 << 30
)

var standIns sync.Map // protoreflect.EnumNumber to string

// StandIn returns the number that represents an unknown enum name.
func StandIn(name string) protoreflect.EnumNumber {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	for n := h.Sum32(); ; n++ {
		number := protoreflect.EnumNumber(firstStandIn + n%firstStandIn)
		if held, _ := standIns.LoadOrStore(number, name); held == name {
			return number
		}
	}
}

// StandInName returns the enum name that n represents, if it is a stand-in.
func StandInName(n protoreflect.EnumNumber) (string, bool) {
	if n < firstStandIn {
		return "", false
	}
	held, _ := standIns.Load(n)
	name, ok := held.(string)
	return name, ok
}

// AppendTextField adds an unknown field, given as one line of text, to a
// message's unknown bytes.
func AppendTextField(unknown []byte, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(unknown, textField, protowire.BytesType), text)
}
