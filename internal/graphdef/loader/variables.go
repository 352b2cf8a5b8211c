package loader

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Twins is a variable that a signature reads and the saver leaves out, and the
// copy of it that the saver restores instead.
type Twins struct{ Lost, Restored ir.ID }

// LostVariables finds what tf.saved_model.save makes of a Keras 3 model. Python's
// loader knows that the two are one variable, and a Session does not.
func LostVariables(main *ir.Scope, bindings *tfpb.MetaGraphDef) []Twins {
	if len(main.Graph.Exported) == 0 {
		return nil
	}
	restored, read := main.ReachNames(bindings.GetSaverDef().GetRestoreOpName()), main.Reach()
	for output := range main.Graph.Fetched {
		read.AddNames(output.Node)
	}
	variable := func(v ir.Value) bool { return v.Node.IsNode() && main.Node(v.Node).Op == "VarHandleOp" }
	var found []Twins
	for id, n := range main.Body.Nodes {
		if n.Op != "AssignVariableOp" || read.Has(ir.ID(id)) {
			continue
		}
		assign := main.Inputs(ir.ID(id))
		if len(assign) != 2 || !variable(assign[0]) || !assign[1].Node.IsNode() || main.Node(assign[1].Node).Op != "ReadVariableOp" {
			continue
		}
		if from := main.Inputs(assign[1].Node); len(from) == 1 && variable(from[0]) {
			t := Twins{from[0].Node, assign[0].Node}
			shared := main.Node(t.Lost).Attrs.Get("shared_name").Equal(main.Node(t.Restored).Attrs.Get("shared_name"))
			if read.Has(t.Lost) && !restored.Has(t.Lost) && restored.Has(t.Restored) && !shared {
				found = append(found, t)
			}
		}
	}
	return found
}
