package attrvalue

import (
	"github.com/opcompat/opcompat/internal/attrvalue/link"
	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Peek returns the message of a Value without the copy that Unwrap makes. Many
// nodes share it, so it must not be modified. It is nil for a Value not set.
func Peek(v registry.Value) *tfpb.AttrValue { return link.Message(v) }
