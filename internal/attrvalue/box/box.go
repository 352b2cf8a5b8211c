// Package box is the inside of a registry.Value. The two types convert to each
// other, so this module reaches the message at no cost and its users never do.
package box

import "github.com/opcompat/opcompat/internal/tfpb"

// Value holds a message that no one modifies.
type Value struct{ pb *tfpb.AttrValue }

// Of returns the value of a message.
func Of(pb *tfpb.AttrValue) Value { return Value{pb} }

// Message returns the message, or nil for the zero Value.
func (v Value) Message() *tfpb.AttrValue { return v.pb }
