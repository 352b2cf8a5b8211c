package migrate

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
)

var listToArray = &Rule{ID: "list-to-array",
	Doc: "Replaces the ops of a tensor list by those of a TensorArray, for a release before 1.14."}

// replaceLists turns tensor lists into TensorArrays. Before 1.14 a list has
// fewer ops, and those cannot read an item that is not set, or take a shape of
// unknown rank.
func replaceLists(u *unit) error {
	if !u.targetBefore(1, 14) {
		return nil
	}
	early := u.downToEarlyForms()
	for _, s := range u.view.Scopes() {
		replaced, faults := flatten.Lists(s, func(n *ir.Node) bool { return early || u.target.Op(n.Op) == nil })
		u.log.count(listToArray, replaced)
		u.noteFlattened(s, flatten.Result{Faults: faults})
	}
	return nil
}
