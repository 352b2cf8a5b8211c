// Package box is the inside of a registry.Value. The two types convert to each
// other, so this module reaches the message at no cost and its users never do.
package box

import (
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Value holds a message that no one modifies.
type Value struct {
	pb *tfpb.AttrValue
	// rest is nil for most values.
	rest *rest
}

type rest struct {
	// wire, unless empty, is the message, of which pb is then only an outline.
	wire  string
	watch *Watch
}

// Of returns the value of a message.
func Of(pb *tfpb.AttrValue) Value { return Value{pb: pb} }

// Packed returns a tensor value that stays encoded, at a tenth of the size of its
// message. The wire must be valid. The outline has its dtype and shape, and may
// be shared.
func Packed(outline *tfpb.AttrValue, wire string) Value { return Value{outline, &rest{wire: wire}} }

// Outline returns the message, or nil for the zero Value. Its float, its shape
// and the elements of its tensor must not be looked at.
func (v Value) Outline() *tfpb.AttrValue { return v.pb }

// Wire returns the message as it was packed, or "".
func (v Value) Wire() string {
	if v.rest == nil {
		return ""
	}
	if v.rest.watch != nil {
		v.rest.watch.opened = true
	}
	return v.rest.wire
}

// Message returns the message, or nil for the zero Value.
func (v Value) Message() *tfpb.AttrValue {
	wire := v.Wire()
	if wire == "" {
		return v.pb
	}
	pb := new(tfpb.AttrValue)
	_ = proto.Unmarshal([]byte(wire), pb)
	return pb
}
