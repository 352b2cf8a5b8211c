package migrate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

var (
	mendConstInput = &Rule{ID: "repair-const-input",
		Doc: "With --repair, turns a data input of a Const back into the control input that it was before a tool removed an Identity."}
	mendColocation = &Rule{ID: "repair-colocation",
		Doc: "With --repair, drops a colocation with a node that is gone."}
	mendLostVariable = &Rule{ID: "repair-lost-variable",
		Doc: "With --repair, makes a variable that a Keras 3 export never restores in a Session one with the copy that it does restore."}

	repairRules = []*Rule{mendConstInput, mendColocation, mendLostVariable, mendFrozenRead, mendFrozenUpdate, addSaver, addInitOp, nameTable}
)

// repair mends the faults that tools leave in graphs, and for which no release
// loads or runs them.
func repair(u *unit) error {
	if !u.options.Repair {
		return nil
	}
	for _, s := range u.view.Scopes() {
		for id := range ir.ID(s.Len()) {
			if n := s.Node(id); n.Op == "Const" && n.DataInputs() > 0 {
				repairConstInput(s, id, u.log)
			}
		}
		repairFrozenVariables(s, u.log)
	}
	repairColocations(u.view.Main, u.log)
	if u.model.Kind != graph.SavedModel {
		return nil
	}
	loading, err := u.model.Loading(u.graph, u.view)
	main := u.view.Main
	for _, twins := range loader.LostVariables(main, loading.Bindings) {
		// Two handles with one container and name are one variable.
		u.log.edit(main, twins.Lost, mendLostVariable, func(n *ir.Node) {
			for _, name := range []string{"container", "shared_name"} {
				n.Attrs = attrvalue.With(n.Attrs, name, attrvalue.Text(main.Node(twins.Restored).Attrs.Get(name).Text()))
			}
		})
	}
	return err
}

func repairConstInput(s *ir.Scope, id ir.ID, l *log) {
	controls := s.Controls(id)
	for _, v := range s.Inputs(id) {
		dtype, _ := s.Type(v)
		if dtype == 0 {
			return
		}
		// A control edge from a Switch would not belong to one branch.
		if from := s.Node(v.Node); from != nil && strings.Contains(from.Op, "Switch") {
			v.Node = s.Emit(s.Name(id)+"/frame", "Identity", attrvalue.With(nil, "T", attrvalue.Type(dtype)), []ir.Value{v})
		}
		controls = append(controls, v.Node)
	}
	if !slices.Contains(controls, ir.None) {
		l.edit(s, id, mendConstInput, func(n *ir.Node) { n.Inputs = s.SpellAll(nil, controls) })
	}
}

func repairColocations(s *ir.Scope, l *log) {
	for id, n := range s.Body.Nodes {
		groups := attrvalue.Unwrap(n.Attrs.Get("_class")).GetList().GetS()
		left := slices.DeleteFunc(slices.Clone(groups), func(group []byte) bool {
			name, isNode := bytes.CutPrefix(group, []byte("loc:@"))
			return isNode && s.Find(string(name)) == ir.None
		})
		if len(left) < len(groups) {
			l.edit(s, ir.ID(id), mendColocation, func(n *ir.Node) {
				if n.Attrs = attrvalue.Without(n.Attrs, "_class"); len(left) > 0 {
					n.Attrs = attrvalue.With(n.Attrs, "_class", attrvalue.List(&tfpb.AttrValue_ListValue{S: left}))
				}
			})
		}
	}
}
