package migrate_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
)

// requireSameByTemplate migrates a model with templates for every op, and for none.
func requireSameByTemplate(t *testing.T, open func() *graph.Model, release string, options migrate.Options) {
	t.Helper()
	defer func(was int) { *migrate.TemplatesAfter = was }(*migrate.TemplatesAfter)
	var results [2][]byte
	var reports [2]*migrate.Report
	for i, after := range []int{math.MaxInt, 0} {
		*migrate.TemplatesAfter, options.Known = after, allReleases()
		model := open()
		reports[i] = must(migrate.Migrate(t.Context(), model, tf(release), options))
		results[i] = encoded(t, model)
		same(t, model.Close(), nil)
	}
	same(t, reports[1].Blockers, reports[0].Blockers)
	same(t, reports[1].Caveats, reports[0].Caveats)
	same(t, reports[1].Rewrites, reports[0].Rewrites)
	if !bytes.Equal(results[0], results[1]) {
		t.Errorf("templates change the result for %s", release)
	}
}

func TestTemplatesFollowEachNodesValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		if special := []string{"0", "1", "-0", "nan", "inf", "0.5", "2"}; random.IntN(3) == 0 {
			return special[random.IntN(len(special))]
		}
		return fmt.Sprint(random.Float32()*4 - 2)
	}
	text := input("x") + typed("h", "HALF") + typed("yes", "BOOL") + node("sigmoid", "Sigmoid", "x", float) +
		node("image", "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { dim { size: 1 } dim { size: 2 } dim { size: 2 } dim { size: 3 } }")
	for i := range 150 {
		if random.IntN(2) == 0 {
			text += node(fmt.Sprint("mean", i), "Identity", fmt.Sprint("n", i, ":1"), float)
		}
		name := func(stem string) string { return fmt.Sprint(stem, i) }
		// A control input keeps nodes from sharing a Const, which templates may do less often.
		text += node(name("a"), "LeakyRelu", "x", "^x", float, "alpha=f: "+number()) +
			node(name("b"), "LeakyRelu", "h", "^x", "T=type: DT_HALF", "alpha=f: "+number()) +
			node(name("c"), "Const", "dtype=type: DT_FLOAT", "value=tensor { dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: "+number()+" }") +
			node(name("n"), "FusedBatchNormV3", "image", name("c"), name("c"), name("c"), name("c"), "^x", float, "U=type: DT_FLOAT", "is_training=b: false", "epsilon=f: "+number()) +
			node(name("p"), "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { "+strings.Repeat("dim { size: 2 } ", random.IntN(3))+"}") +
			node(name("s"), "SelectV2", "yes", name("p"), fmt.Sprint("p", random.IntN(i+1)), "^x", float) +
			node(name("l"), "Log", []string{name("c"), name("p"), "sigmoid"}[random.IntN(3)], "^x", float) +
			node(name("e"), "ApproximateEqual", "x", "x", "^x", float, "tolerance=f: "+number())
	}
	own := rules(`  - {id: own, doc: d, op: ApproximateEqual, trigger: "0.5 < tolerance && tolerance != 2", outputs: "Abs(x - y) < choose(tolerance * 2 > 3, tolerance - x, y)"}`)
	for _, version := range []int{0, 1994} {
		for _, release := range []string{"1.10.1", "1.14.0", "2.19.1"} {
			open := func() *graph.Model { return must(graph.Read("model", strings.NewReader(text+producer(version)))) }
			requireSameByTemplate(t, open, release, migrate.Options{Rules: own})
		}
	}
	run(t, text+producer(1994), tf("1.10.1"), none).has()
}
