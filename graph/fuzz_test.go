package graph_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// fuzzModels calls test with each input that can be read as a model.
func fuzzModels(f *testing.F, test func(t *testing.T, m *graph.Model, data []byte)) {
	for _, text := range modelTexts {
		f.Add([]byte(text))
		f.Add([]byte(binary(f, text)))
	}
	for _, c := range importCases(f) {
		f.Add([]byte(binary(f, string(c.Data))))
	}
	f.Add([]byte(node("w", "Const", attr("value", field(8, number(1, 1), field(4, strings.Repeat("w", 300)))))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := graph.Read("model", bytes.NewReader(data)); err == nil {
			test(t, m, data)
		}
	})
}

// The scanner must see the nodes that the protobuf library sees.
func FuzzScan(f *testing.F) {
	fuzzModels(f, func(t *testing.T, m *graph.Model, data []byte) {
		if m.Encoding != graph.Binary {
			return
		}
		if write(t, m, graph.Binary) != string(data) {
			t.Error("not written back as it was read")
		}
		var want tfpb.GraphDef
		if m.Kind != graph.GraphDef || proto.Unmarshal(data, &want) != nil {
			return
		}
		g := m.Graphs[0]
		if len(g.Main.Nodes) != len(want.GetNode()) || g.Producer != int(want.GetVersions().GetProducer()) {
			t.Fatalf("got %+v, want %v", g, &want)
		}
		for i, n := range g.Main.Nodes {
			w := want.GetNode()[i]
			if n.Name != w.GetName() || n.Op != w.GetOp() || !cmp.Equal(n.Inputs, w.GetInput()) || len(n.Attrs) != len(w.GetAttr()) {
				t.Errorf("got %+v, want %v", n, w)
			}
		}
	})
}

// Encoding every node anew must not change the message.
func FuzzWrite(f *testing.F) {
	fuzzModels(f, func(t *testing.T, m *graph.Model, _ []byte) {
		var text strings.Builder
		if err := m.Write(t.Context(), &text, graph.Text); errors.Is(err, graph.ErrLossy) {
			write(t, touch(m), graph.Binary)
		} else if diff := cmp.Diff(text.String(), write(t, touch(m), graph.Text)); diff != "" {
			t.Error(diff)
		}
	})
}

func FuzzValidate(f *testing.F) {
	targets := []*registry.Registry{release(f, "1.10.0"), release(f, "2.18.0"), release(f, "2.19.1")}
	options := graph.ValidateOptions{Known: func() []*registry.Registry { return targets }}
	fuzzModels(f, func(t *testing.T, m *graph.Model, _ []byte) {
		for i, findings := range graph.ValidateEach(m, targets, options) {
			if diff := cmp.Diff(graph.Validate(m, targets[i], options), findings); diff != "" {
				t.Error(diff)
			}
		}
	})
}
