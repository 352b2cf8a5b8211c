package graph_test

import (
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tensor"
)

func TestAnOutlineShowsWhetherItsTensorIsWhole(t *testing.T) {
	for _, c := range []struct{ floats, bytes int }{{2, 8}, {2, 4}, {1000, 4000}, {1000, 3996}, {1000, 4001}} {
		value := field(8, number(1, 1), field(2, field(2, number(1, uint64(c.floats)))), field(4, strings.Repeat("w", c.bytes)))
		held := read(t, node("w", "Const", attr("value", value))).Graphs[0].Main.Nodes[0].Attrs.Get("value")
		if fault := tensor.FaultOf(attrvalue.Unwrap(held).GetTensor()); (fault == "") != (c.bytes == 4*c.floats) {
			t.Errorf("%+v: got %q", c, fault)
		}
	}
}
