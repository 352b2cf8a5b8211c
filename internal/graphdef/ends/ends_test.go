package ends_test

import (
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

func TestEnds(t *testing.T) {
	release, err := history.Load("1.15.5")
	if err != nil {
		t.Fatal(err)
	}
	define := func(n *ir.Node) []*registry.Op {
		if def := release.Op(n.Op); def != nil {
			return []*registry.Op{def}
		}
		return nil
	}
	// A node is its name, its op and its inputs.
	for name, c := range map[string]struct{ nodes, want string }{
		"plain":     {"y Relu x; x Placeholder; unused Placeholder; left Const", "x -> y"},
		"several":   {"x Placeholder; k Const; d PlaceholderWithDefault k; top TopKV2 x d; mine Custom x", "x d -> top top:1 mine"},
		"scopes":    {"x Placeholder; rnn/fw/Min Neg x; y Neg x", "x -> y rnn/fw/Min"},
		"no inputs": {"c Const; y Neg c", " -> y"},
		"no result": {"x Placeholder; lost NoOp ^nowhere", "x -> "},
		"training": {"x Placeholder; rate Placeholder; w VariableV2; loss Mul x w; log ScalarSummary loss; " +
			"tower/gradients_1/w Mul loss x; clipped Neg tower/gradients_1/w; step ApplyGradientDescent w rate clipped; " +
			"save/name Placeholder; save/same Identity save/name; train NoOp ^step ^loss", "x -> loss"},
		"state":   {"x Placeholder; v VariableV2; sum AssignAdd v x; y Identity sum", "x -> y"},
		"waiting": {"x Placeholder; first Neg x; ok Assert x; y Neg x ^first ^ok", "x -> y"},
		"branch": {"x Placeholder; c/s Switch x x; c/switch_f Identity c/s; c/pred_id Identity x; n Neg c/s:1; y Merge n",
			"x -> y"},
		"loop":    {"x Placeholder; m Merge x next; next NextIteration m; count Exit m; out Exit m; y Neg out", "x -> y"},
		"handles": {"x Placeholder; array TensorArrayV3 x; norm FusedBatchNorm x", "x -> norm"},
	} {
		body := new(ir.Body)
		for node := range strings.SplitSeq(c.nodes, ";") {
			words := strings.Fields(node)
			body.Nodes = append(body.Nodes, &ir.Node{Name: words[0], Op: words[1], Inputs: words[2:]})
		}
		main := ir.New(body, new([]*ir.Body), ir.Env{Define: define}).Main
		inputs, outputs := ends.Of(main)
		if got := strings.Join(main.SpellAll(inputs, nil), " ") + " -> " + strings.Join(main.SpellAll(outputs, nil), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
