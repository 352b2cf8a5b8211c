package migrate

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/rewrite/freeze"
)

var (
	freezeVariable = &Rule{ID: "freeze-variable",
		Doc: "With --freeze, replaces a variable by a constant with the value that loading the model gives it."}
	foldWeight = &Rule{ID: "fold-weights",
		Doc: "With --freeze, works out the reshaping and arithmetic that a graph does on small weights alone, such as a batch norm's scale."}
	embedAsset = &Rule{ID: "embed-asset",
		Doc: "With --freeze, puts a vocabulary or another file of the model's assets into the graph."}
)

// Frozen says how to run a frozen graph. A tensor that no signature named has
// no Key.
type Frozen struct {
	Inputs, Outputs []graph.SignatureTensor
	// Initializer is a node to run once before any output, or "".
	Initializer string
}

// freezeGraph makes the model one GraphDef without variables and functions.
func freezeGraph(u *unit) error {
	if !u.options.Freeze {
		return nil
	}
	result, err := freeze.Graph(u.ctx, u.model, u.graph, u.view, u.options.selection())
	if err != nil {
		return err
	}
	u.noteFlattened(u.view.Main, result.Result)
	for _, n := range result.Unmodelled {
		u.unknownState(u.view.Main, n, "the frozen graph")
	}
	u.noteTaken(result.Taken)
	u.log.count(freezeVariable, result.Variables)
	u.log.count(foldWeight, result.Folded)
	u.log.count(embedAsset, result.Assets)
	u.log.frozen = &Frozen{Inputs: result.Inputs, Outputs: result.Outputs, Initializer: result.Initializer}
	u.model.Kind = graph.GraphDef
	return nil
}
