package registries

import (
	"slices"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// Hit is a node that a change affects.
type Hit struct {
	// Model is the name under which the model was given.
	Model string `json:"model"`
	// Function is "" in the main graph.
	Function string `json:"function,omitempty"`
	// Node is "" where a change affects a function or the model as a whole.
	Node string `json:"node"`
}

// effect is what one change does to the models.
type effect struct {
	hits []Hit
	// retires is set if the change deprecates an op for the producer of a graph
	// that uses it. The registries alone do not show that break.
	retires bool
}

// modelHits returns the effect of each change. Functions that nothing calls
// count too.
func modelHits(changes []compat.Change, before, after *registry.Registry, models []string) ([]effect, error) {
	byOp := map[string][]impact{}
	for i, c := range changes {
		if test, listed := hitTests[c.Rule]; !listed || test != nil {
			byOp[c.Op] = append(byOp[c.Op], impact{c, i, before.Op(c.Op), after.Op(c.Op), before, after})
		}
	}
	effects := make([]effect, len(changes))
	for _, name := range models {
		m, err := graph.Open(name)
		if err != nil {
			return nil, err
		}
		type found struct {
			change int
			Hit
		}
		seen := map[found]bool{} // The MetaGraphs of a SavedModel share most nodes.
		findHits(m, byOp, func(c impact, producer int, function, node string) {
			e, hit := &effects[c.index], found{c.index, Hit{name, function, node}}
			if e.retires = e.retires || c.retires(producer); !seen[hit] {
				e.hits = append(e.hits, hit.Hit)
			}
			if len(m.Graphs) > 1 {
				seen[hit] = true
			}
		})
		if err := m.Close(); err != nil {
			return nil, err
		}
	}
	return effects, nil
}

func findHits(m *graph.Model, byOp map[string][]impact, hit func(c impact, producer int, function, node string)) {
	for _, c := range byOp[""] { // Nobody can tell what a change to the registry itself does.
		hit(c, 0, "", "")
	}
	for _, g := range m.Graphs {
		for _, b := range g.Bodies() {
			if b.Signature != nil && b.Name() != "" { // An op cannot share a function's name.
				for _, c := range byOp[b.Name()] {
					hit(c, g.Producer, b.Name(), "")
				}
			}
			outputs := namedOutputs(b)
			for _, n := range b.Nodes {
				for _, c := range byOp[n.Op] {
					if test := hitTests[c.Rule]; test == nil || test(c, use{n.Attrs, outputs[n.Name]}) {
						hit(c, g.Producer, b.Name(), n.Name)
					}
				}
				// An op that is called through an attr gets its own attrs at run time.
				for _, op := range slices.Compact(slices.Sorted(slices.Values(n.FuncNames()))) {
					for _, c := range byOp[op] {
						hit(c, g.Producer, b.Name(), n.Name)
					}
				}
			}
		}
	}
}

// namedOutputs returns, by node, the outputs that a function's body names.
func namedOutputs(b *graph.Body) map[string][]string {
	if b.Signature == nil {
		return nil
	}
	named := map[string][]string{}
	note := func(text string) {
		if in := b.ParseInput(text); in.Arg != "" {
			named[in.Node] = append(named[in.Node], in.Arg)
		}
	}
	for _, n := range b.Nodes {
		for _, text := range n.Inputs {
			note(text)
		}
	}
	for _, text := range b.Ret {
		note(text)
	}
	return named
}

// impact is a change with both versions of its op.
type impact struct {
	compat.Change
	index         int
	before, after *registry.Op
	from, to      *registry.Registry
}

func (c impact) retires(producer int) bool {
	rejects := func(op *registry.Op) bool { return op.Deprecation != nil && producer >= op.Deprecation.Version }
	return (c.Rule == "op-deprecated" || c.Rule == "deprecation-moved") && rejects(c.after) && !rejects(c.before)
}

// use is how one node uses its op.
type use struct {
	attrs registry.NodeAttrs
	// outputs is those that are referred to by name.
	outputs []string
}

// hitTests narrows the nodes that a kind of change affects, and is nil for a
// kind that no graph can notice. A rule that is not here, such as a new one,
// hits every node of its op.
var hitTests = map[compat.RuleID]func(impact, use) bool{
	"attr-added":               impact.rejectsAttr,
	"attr-removed":             impact.rejectsAttr,
	"attr-default-added":       impact.reliesOnDefault,
	"attr-default-changed":     impact.reliesOnDefault,
	"attr-default-removed":     impact.reliesOnDefault,
	"attr-values-added":        impact.rejectsAttr,
	"attr-values-removed":      impact.rejectsAttr,
	"attr-values-restricted":   impact.rejectsAttr,
	"attr-values-unrestricted": impact.rejectsAttr,
	"attr-minimum-lowered":     impact.rejectsAttr,
	"attr-minimum-raised":      impact.rejectsAttr,
	"input-added":              impact.movesInputs,
	"input-retyped":            impact.movesInputs,
	"input-generalised":        impact.movesInputs,
	"input-specialised":        impact.movesInputs,
	"output-added":             impact.movesOutputs,
	"output-retyped":           impact.movesOutputs,
	"output-generalised":       impact.movesOutputs,
	"output-specialised":       impact.movesOutputs,
	"output-renamed":           impact.namesOutput,
	"kernel-removed":           impact.needsKernel,
	"kernel-added":             impact.needsKernel,
	"input-renamed":            nil,
	"attrs-reordered":          nil,
	"attr-values-reordered":    nil,
	"docs-changed":             nil,
}

// rejectsAttr asks the side that would read the graph. What a placeholder
// stands for is up to the caller, so it may be anything.
func (c impact) rejectsAttr(u use) bool {
	rejects := func(op *registry.Op) bool {
		return slices.ContainsFunc(op.CheckNode(u.attrs, 0), func(p registry.Problem) bool { return p.Attr == c.Subject })
	}
	return u.attrs.Get(c.Subject).Placeholder() != "" ||
		c.Breaks.Has(compat.Backward) && rejects(c.after) || c.Breaks.Has(compat.Forward) && rejects(c.before)
}

func (c impact) reliesOnDefault(u use) bool { return !u.attrs.Get(c.Subject).IsSet() }

func (c impact) needsKernel(u use) bool { return compat.HitsKernel(c.Change, c.from, c.to, u.attrs) }

func (c impact) namesOutput(u use) bool {
	return slices.ContainsFunc(u.outputs, func(name string) bool {
		return name == c.Subject || !slices.ContainsFunc(c.before.Outputs, func(a registry.Arg) bool { return a.Name == name })
	})
}

func (c impact) movesInputs(u use) bool {
	return portsDiffer(c.before.InputPorts, c.after.InputPorts, u.attrs, false)
}

func (c impact) movesOutputs(u use) bool {
	return portsDiffer(c.before.OutputPorts, c.after.OutputPorts, u.attrs, true)
}

// portsDiffer reports whether a node's tensors may differ between two versions
// of its op.
func portsDiffer(before, after func(registry.NodeAttrs) (registry.Ports, bool), attrs registry.NodeAttrs, byName bool) bool {
	const longest = 1 << 16 // N can be two billion
	was, knownBefore := before(attrs)
	now, knownAfter := after(attrs)
	if !knownBefore || !knownAfter || was.Len() != now.Len() || was.Len() > longest {
		return true
	}
	for i := range was.Len() {
		a, _ := was.At(i)
		b, _ := now.At(i)
		if a.Type == 0 || a.Type != b.Type || byName && (a.Arg.Name != b.Arg.Name || a.Index != b.Index) {
			return true
		}
	}
	return false
}
