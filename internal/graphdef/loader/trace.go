package loader

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const dtResource = registry.DataType(tfpb.DataType_DT_RESOURCE)

// Place is a tensor in the main graph or in a function. The zero one is none.
type Place struct {
	Scope *ir.Scope
	Value ir.Value
}

// Node returns the node that yields the tensor, or nil.
func (p Place) Node() *ir.Node {
	if p.Scope == nil {
		return nil
	}
	return p.Scope.Node(p.Value.Node)
}

// State identifies a variable, table or other resource, which several nodes may share.
type State struct {
	Kind            Kind
	container, name string
	private         *ir.Node
}

// State returns what a handle that starts here stands for.
func (p Place) State() State {
	n := p.Node()
	if n == nil {
		return State{}
	}
	s := State{Kind: creators[n.Op], container: n.Attrs.Get("container").Text(), name: n.Attrs.Get("shared_name").Text()}
	switch {
	case selfContained(n.Op):
		s.Kind = scratch
	case s.name != "":
	case !p.Scope.InFunction() || s.Kind == Variable || n.Attrs.Get("use_node_name_sharing").Bool():
		s.name = n.Name
	default:
		s.private = n
	}
	return s
}

// Access is one thing that a node does, itself or in a function that it calls.
type Access struct {
	Act Act
	// By is the node that does it.
	By Place
	// Of is where the handle starts. For Restores it is the keys, and for Opens the path.
	Of Place
	// From is where the value that Sets gives starts. For Restores it is the slices.
	From Place
}

// OnState reports whether the act is done to the State of Of.
func (a Access) OnState() bool { return a.Act <= Uses }

// Writes reports whether it may change that state.
func (a Access) Writes() bool { return a.Act >= Sets && a.Act <= Uses }

// trace follows tensors and handles through calls. Each function is summed up
// once in terms of its args, so the time does not depend on how often it is called.
type trace struct {
	origins   map[Place]Place
	summaries map[*ir.Scope][]Access
}

// Forget drops what was traced.
func (t *trace) Forget() { *t = trace{} }

// Origin returns the tensor of the main graph or of a function of which a value
// is a copy. In a function, that may be one of its own args.
func (t *trace) Origin(s *ir.Scope, v ir.Value) Place {
	if t.origins == nil {
		t.origins = map[Place]Place{}
	}
	at := Place{s, v}
	var path []Place
	for at.Scope == s && at.Node() != nil {
		known, ok := t.origins[at]
		if !ok {
			t.origins[at] = at // A cycle ends where it began.
			known = t.before(at)
		}
		if known == at {
			break
		}
		at, path = known, append(path, at)
	}
	for _, p := range path {
		t.origins[p] = at
	}
	return at
}

// before returns what a tensor copies, or else the tensor itself.
func (t *trace) before(at Place) Place {
	s, n, index := at.Scope, at.Node(), at.Value.Index
	input := func(i int) Place { return Place{s, inputAt(s, at.Value.Node, i)} }
	switch {
	case passesOn(n.Op), index == 0 && (n.Op == "Assign" || n.Op == "AssignAdd" || n.Op == "AssignSub"):
		return input(0)
	case n.Op == "IdentityN":
		return input(index)
	case index == 0 && (n.Op == "Merge" || n.Op == "RefMerge"):
		var origins []Place
		for _, v := range s.Inputs(at.Value.Node) {
			if origin := t.Origin(s, v); origin != at { // A loop may hand back what it was given.
				origins = append(origins, origin)
			}
		}
		return agreed(origins, at)
	}
	callees, offset := calleesOf(s.Graph, n)
	var origins []Place
	if body := s.Graph.Function(n.Attrs.Get("body").FuncName()); body != nil && callees != nil { // It may never run.
		callees, origins = []*ir.Scope{body}, append(origins, t.Origin(s, input(index).Value))
	}
	for _, f := range callees {
		if index >= len(f.Body.Signature.Outputs) {
			return at
		}
		result := t.Origin(f, f.Resolve(f.Body.Ret[f.Body.Signature.Outputs[index].Name]))
		origins = append(origins, t.outside(result, f, at, offset))
	}
	return agreed(origins, at)
}

func agreed(origins []Place, otherwise Place) Place {
	if origins = slices.Compact(origins); len(origins) == 1 {
		return origins[0]
	}
	return otherwise
}

// inputAt is Scope.Inputs for one of what may be thousands.
func inputAt(s *ir.Scope, id ir.ID, position int) ir.Value {
	n := s.Node(id)
	if !s.InFunction() || len(n.Inputs) >= s.Graph.Form(n).Inputs.Len() { // No input stands for a whole list.
		if position < len(n.Inputs) {
			return s.Resolve(n.Inputs[position])
		}
	} else if inputs := s.Inputs(id); position < len(inputs) {
		return inputs[position]
	}
	return ir.NoValue
}

// calleesOf returns the functions to which a node hands its inputs from an offset on.
func calleesOf(g *ir.Graph, n *ir.Node) (callees []*ir.Scope, offset int) {
	switch n.Op {
	case "PartitionedCall", "StatefulPartitionedCall", "While", "StatelessWhile":
		return g.Callees(n), 0
	case "If", "StatelessIf", "Case", "StatelessCase":
		return g.Callees(n), 1
	}
	if f := g.Function(n.Op); f != nil {
		return []*ir.Scope{f}, 0
	}
	return nil, 0
}

// outside puts the call's input in the place of a function's arg.
func (t *trace) outside(p Place, f *ir.Scope, call Place, offset int) Place {
	if position, isArg := p.Value.Node.Arg(); isArg && p.Scope == f {
		return t.Origin(call.Scope, inputAt(call.Scope, call.Value.Node, position+offset))
	}
	return p
}

// Accesses returns what a node does.
func (t *trace) Accesses(s *ir.Scope, id ir.ID) (found []Access) {
	n, by := s.Node(id), Place{s, ir.Value{Node: id}}
	input := func(i int) Place { return t.Origin(s, inputAt(s, id, i)) }
	switch {
	case n.Op == "Const" || n.Op == "IdentityN" || n.Op == "Merge" || n.Op == "RefMerge" || passesOn(n.Op):
		return nil
	case n.Op == "Variable" || n.Op == "VariableV2": // Any op reads a ref as it would a tensor.
		return []Access{{Act: Reads, By: by, Of: by}}
	case creators[n.Op] != Other:
		return []Access{{Act: Holds, By: by, Of: by}}
	case IsRestore(n):
		return []Access{{Restores, by, input(1), input(2)}}
	}
	if callees, offset := calleesOf(s.Graph, n); callees != nil {
		for _, f := range callees {
			for _, a := range t.summary(f) {
				a.Of, a.From = t.outside(a.Of, f, by, offset), t.outside(a.From, f, by, offset)
				found = append(found, a)
			}
		}
		return found
	}
	if OpensFile(n.Op) && n.DataInputs() > 0 {
		found = append(found, Access{Act: Opens, By: by, Of: input(n.DataInputs() - 1)})
	}
	form := s.Graph.Form(n)
	// An op without a definition counts only where it is given a known handle.
	if form.Def != nil && (!takesHandles(form.Def, n) && !form.Def.IsStateful || selfContained(n.Op)) {
		return found
	}
	handles := 0
	for position, v := range s.Inputs(id) {
		port, defined := form.Inputs.At(position)
		if defined && port.Type != dtResource && !port.Arg.IsRef {
			continue
		}
		a := Access{Act: ActOf(n.Op), By: by, Of: t.Origin(s, v)}
		if a.Act == Sets {
			a.From = input(1)
		}
		if defined || a.Of.State().Kind != Other {
			found, handles = append(found, a), handles+1
		}
	}
	if handles == 0 && form.Def != nil && form.Def.IsStateful && !isDataset(n.Op) {
		found = append(found, Access{Act: Unknown, By: by})
	}
	return found
}

func takesHandles(def *registry.Op, n *ir.Node) bool {
	return isDataset(n.Op) || slices.ContainsFunc(def.Inputs, func(a registry.Arg) bool { return a.IsRef || a.Type == dtResource })
}

// summary returns what a call of a function does, with one access of each kind.
func (t *trace) summary(f *ir.Scope) []Access {
	summary, ok := t.summaries[f]
	if ok {
		return summary
	}
	if t.summaries == nil {
		t.summaries = map[*ir.Scope][]Access{}
	}
	t.summaries[f] = nil // for a function that calls itself
	seen := map[Access]bool{}
	for id := range ir.ID(f.Len()) {
		for _, a := range t.Accesses(f, id) {
			kind := a
			if a.OnState() {
				kind.By = Place{}
			}
			if !seen[kind] {
				seen[kind], summary = true, append(summary, a)
			}
		}
	}
	t.summaries[f] = summary
	return summary
}
