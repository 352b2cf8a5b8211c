package graph_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
)

func TestABehaviourSeesEachNodesOwnFloat(t *testing.T) {
	text := `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } } versions { producer: 2129 }`
	for i, alpha := range []string{"0.2", "2", "0.3"} {
		text += fmt.Sprintf(`node { name: "n%d" op: "LeakyRelu" input: "x" attr { key: "alpha" value { f: %s } } }`, i, alpha)
	}
	var nodes []string
	for _, f := range graph.Validate(read(t, text), release(t, "1.14.0"), withKnown(t)) {
		if f.Subject == "leaky-relu-steep" {
			for _, n := range f.Nodes {
				nodes = append(nodes, n.Node)
			}
		}
	}
	if !slices.Equal(nodes, []string{"n1"}) {
		t.Errorf("got %q, want only n1", nodes)
	}
}

func TestAnUnknownFloatIsHarmlessOnlyAtItsDefault(t *testing.T) {
	text := `versions { producer: 2129 }`
	for i, factor := range []string{"1", "0.5"} {
		text += fmt.Sprintf(`node { name: "n%d" op: "FusedBatchNormV3" attr { key: "exponential_avg_factor" value { f: %s } } }`, i, factor)
	}
	target := release(t, "2.1.4")
	target.GraphDefVersion = 2129 // one that ignores unknown attrs
	got := map[finding.Severity]string{}
	for _, f := range graph.Validate(read(t, text), target, withKnown(t)) {
		if f.Rule == graph.UnknownAttr && len(f.Nodes) == 1 {
			got[f.Severity] = f.Nodes[0].Node
		}
	}
	if got[finding.Warning] != "n0" || got[finding.Error] != "n1" {
		t.Errorf("got %v, want a warning for n0 and an error for n1", got)
	}
}
