package flatten

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// harmless lists the stateful ops that leave no trace when their result is not
// used. A random op has a generator of its own.
var harmless = []string{
	"VarHandleOp", "ReadVariableOp", "_ReadVariablesOp", "ResourceGather", "ResourceGatherNd", "VariableShape", "VarIsInitializedOp",
	"DisableCopyOnRead", "Variable", "VariableV2", "IsVariableInitialized", "RefIdentity", "RefSwitch", "RefEnter",
	"RandomUniform", "RandomUniformInt", "RandomStandardNormal", "TruncatedNormal", "RandomShuffle", "Multinomial",
}

// Effects tells which nodes do more than yield their outputs.
type Effects struct {
	graph     *ir.Graph
	functions map[*ir.Scope]bool
}

// NewEffects returns the Effects of a graph whose functions will not change.
func NewEffects(g *ir.Graph) *Effects { return &Effects{g, map[*ir.Scope]bool{}} }

// Of reports whether a node has a side effect, or calls something that has.
func (e *Effects) Of(n *ir.Node) bool {
	if e.graph.Function(n.Op) != nil || Expands(n.Op) {
		return slices.ContainsFunc(e.graph.Callees(n), e.in)
	}
	return e.stateful(n) && !slices.Contains(harmless, n.Op)
}

func (e *Effects) stateful(n *ir.Node) bool {
	def := e.graph.Form(n).Def
	return def == nil || def.IsStateful || slices.ContainsFunc(def.Inputs, func(a registry.Arg) bool { return a.IsRef })
}

func (e *Effects) in(f *ir.Scope) bool {
	has, ok := e.functions[f]
	if !ok {
		e.functions[f] = true // for a function that calls itself
		has = slices.ContainsFunc(f.Body.Nodes, e.Of)
		e.functions[f] = has
	}
	return has
}
