package ir_test

import (
	"path/filepath"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

// The shapes that TensorFlow recorded in published models are a second opinion
// on every node, those in functions and loops too.
func TestInferenceAgreesWithTheShapesThatModelsRecord(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "public"), "*"))
	if err != nil {
		t.Fatal(err)
	}
	release, err := history.Load("2.22.0")
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, path := range paths {
		if filepath.Ext(path) == ".tsv" {
			continue
		}
		if metas, _ := filepath.Glob(filepath.Join(path, "*.meta")); len(metas) > 0 {
			path = metas[0]
		}
		m, err := graph.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		g := m.Graphs[0]
		view := g.View(ir.Env{Define: definedBy(release), IgnoreRecordedShapes: true})
		for _, s := range view.Scopes() {
			for id, n := range s.Body.Nodes {
				for i, recorded := range infer.Shapes(n.Attrs.Get("_output_shapes")) {
					f := s.Fact(ir.Value{Node: ir.ID(id), Index: i})
					if compared += count(f.Ranked && recorded.Ranked); f.Contradicts(recorded) {
						t.Errorf("%s: %s:%d (%s) in %q is %s, and was recorded as %s", path, n.Name, i, n.Op, s.Body.Name(), f, recorded)
					}
				}
			}
		}
		if err := m.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if t.Logf("%d shapes compared", compared); compared < 10_000 {
		t.Errorf("only %d shapes were known on both sides", compared)
	}
}
