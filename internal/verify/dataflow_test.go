package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

func TestOnlyNodesOutsideLoopsAndBranchesAreFetchable(t *testing.T) {
	body := new(ir.Body)
	// A node is its name, its op and its inputs.
	for node := range strings.SplitSeq(`x Placeholder; p Placeholder; q Placeholder; unused Neg x;
		outer Switch x p; inner Switch outer:1 q; taken Neg inner:1; joined Merge inner taken;
		pivot Identity outer; constant Const ^pivot; result Merge joined constant;
		enter Enter result; carried Merge next enter; more LoopCond carried; test Switch carried more;
		step Neg test:1; next NextIteration step; exit Exit test; y Neg exit`, ";") {
		words := strings.Fields(node)
		body.Nodes = append(body.Nodes, &ir.Node{Name: words[0], Op: words[1], Inputs: words[2:]})
	}
	main := ir.New(body, new([]*ir.Body), ir.Env{}).Main
	order := inOrder(main, []string{"y"})
	var got []string
	for id := range fetchable(main, order) {
		got = append(got, main.Name(id))
	}
	if slices.Sort(got); strings.Join(got, " ") != "exit p q result x y" || len(order) != 18 {
		t.Errorf("got %v of %d nodes", got, len(order))
	}
}
