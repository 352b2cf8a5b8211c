// Package link lets package registry show a Value's message to package
// attrvalue, and so keep generated types out of its exported API.
package link

import "github.com/opcompat/opcompat/internal/tfpb"

// Message returns the message inside a registry.Value, a type that cannot be
// named here without an import cycle. Package registry sets it.
var Message func(value any) *tfpb.AttrValue
