package graph_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
)

func TestUnknownFieldsSurviveAChange(t *testing.T) {
	var marks []string
	unknown := func(where string) string {
		marks = append(marks, field(900, where))
		return marks[len(marks)-1]
	}
	const group = "\xab\x06\x08\x01\xac\x06"
	n := field(1, "a") + field(2, "NoOp") + attr("_k", number(3, 1), unknown("value")) + unknown("node") + group
	function := field(1, field(1, "F"), unknown("signature")) + field(3, n) + unknown("function")
	graphDef := field(1, n) + field(2, field(1, function), unknown("library")) + field(4, number(1, 5), unknown("versions")) + unknown("graph")
	wire := number(1, 1) + field(2, field(1, field(4, "serve"), unknown("info")), field(2, graphDef), unknown("meta")) + unknown("saved")

	m := touch(read(t, wire))
	m.Graphs[0].Producer, m.Graphs[0].Meta.Ops = 6, release(t, "0.6.0")
	got := write(t, m, graph.Binary)
	for _, mark := range append(marks, group) {
		if strings.Count(got, mark) != strings.Count(wire, mark) {
			t.Errorf("%q was lost or repeated", mark)
		}
	}
	if g := read(t, got).Graphs[0]; g.Producer != 6 || g.Meta.Ops.Op("Add") == nil || !slices.Equal(g.Meta.Tags, []string{"serve"}) {
		t.Errorf("got %+v", g)
	}
}

func TestTextThatWouldLoseBitsIsRefused(t *testing.T) {
	for name, wire := range map[string]string{
		"an unknown field":     node("a", "NoOp", field(900, "new")),
		"a NaN with a payload": node("a", "NoOp", attr("_k", "\x25\x01\x00\xc0\x7f")),
	} {
		var out strings.Builder
		if err := read(t, wire).Write(t.Context(), &out, graph.Text); !errors.Is(err, graph.ErrLossy) || out.Len() > 0 {
			t.Errorf("%s: got %v and %q", name, err, out.String())
		}
	}
}

func TestFloatsKeepTheirBitsInText(t *testing.T) {
	for _, bits := range []string{"\x01\x00\x00\x00", "\x00\x00\x00\x80", "\xff\xff\x7f\x7f", "\x00\x00\x80\xff", "\xab\xaa\xaa\x3e"} {
		wire := node("a", "NoOp", attr("_k", "\x25"+bits))
		if got := binary(t, write(t, read(t, wire), graph.Text)); got != wire {
			t.Errorf("%q became %q", wire, got)
		}
	}
}

func TestLargeValuesStayInTheFile(t *testing.T) {
	payload := strings.Repeat("\x01", 1<<16)
	tensor := field(8, number(1, 4), field(2, field(2, number(1, 1<<16))), field(4, payload))
	for name, value := range map[string]string{
		"tensor": tensor, "string": field(2, payload), "tensors": field(1, tensor, tensor), "strings": field(1, field(2, "x"), field(2, payload)),
	} {
		wire := node("a", "NoOp", attr("_k", value)) + node("b", "NoOp", attr("_k", strings.Replace(value, payload, payload[1:]+"\x02", 1)))
		m := read(t, wire)
		a, b := m.Graphs[0].Main.Nodes[0].Attrs.Get("_k"), m.Graphs[0].Main.Nodes[1].Attrs.Get("_k")
		full, err := m.Load(a)
		must(t, err)
		if len(a.Encode()) > 300 || a.Equal(b) || string(full.Encode()) != value || a.Type() != full.Type() || a.Len() != full.Len() {
			t.Errorf("%s: the outline is %q", name, a.Encode())
		}
		if write(t, touch(m), graph.Binary) != wire {
			t.Errorf("%s: a copied node lost its value", name)
		}
	}
}
