package registry

import (
	"github.com/opcompat/opcompat/internal/attrvalue/link"
	"github.com/opcompat/opcompat/internal/tfpb"
)

func init() {
	link.Message = func(value any) *tfpb.AttrValue { return value.(Value).pb }
}
