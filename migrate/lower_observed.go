package migrate

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
)

// observed is the nodes whose results can reach the user of a SavedModel. Any
// node of another kind of model can be fetched, which the zero value stands for.
type observed struct {
	main      *loader.Needs
	functions map[*ir.Scope]bool
}

func (o observed) has(s *ir.Scope, id ir.ID) bool {
	return o.main == nil || o.functions[s] || !s.InFunction() && o.main.Has(id)
}

// observed follows the signatures, the loaders and what Python can call.
func (u *unit) observed() observed {
	if u.model.Kind != graph.SavedModel {
		return observed{}
	}
	l, err := u.model.Loading(u.graph, u.view)
	if err != nil || len(l.Served().Nodes) == 0 {
		return observed{}
	}
	names := l.Roots()
	for _, signature := range l.Bindings.GetSignatureDef() {
		for _, output := range signature.GetOutputs() {
			names = append(names, loader.TensorNames(output)...)
		}
	}
	o := observed{l.Needs(names, nil), u.running()}
	delete(o.functions, u.view.Main)
	return o
}
