package freeze

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Loading runs the restore op and then the init op. What those leave in a variable
// becomes a constant. What they do to any other state that the outputs need, such as
// a table, is kept under one node. These forms are handled, and others refused:
//
//   - The restore op assigns to a variable at most once.
//   - The init op assigns to it, adds to it or subtracts from it at most once, and
//     then, if it was restored too, nothing else that loading does may read it.
//   - Neither happens in a branch or loop, and no stateful op takes part in the value.

const dtResource = registry.DataType(tfpb.DataType_DT_RESOURCE)

// assignment is the value that loading gives a variable.
type assignment struct {
	// saved is the tensor of the checkpoint, where it is assigned as it is.
	saved *loader.Saved
	// tensor is otherwise the name of the value in the graph.
	tensor string
	// fault is why the value cannot be frozen, or "".
	fault string
}

// settling is the work of settleLoading.
type settling struct {
	*freezer
	// restoring is what the restore op runs, and needed what the outputs and the
	// loading of their state do.
	restoring, needed *loader.Needs
	// writes has the nodes by which loading writes each state.
	writes map[loader.State][]ir.ID
	named  map[loader.State]loader.Saved
	framed map[ir.ID]bool
	// changing has, for a node whose value may differ from load to load, the cause.
	changing map[ir.ID]ir.ID
}

// settleLoading leaves the nodes that the roots need, the initializer of their
// tables, and the values of their variables.
func (f *freezer) settleLoading() error {
	l := f.loading
	l.Forget()
	serve.NameTables(l, f.steps, f.roots)
	own, loaded := l.Needs(f.roots, nil), l.Run(f.steps)
	s := &settling{freezer: f, restoring: l.Needs([]string{f.steps.Restore}, nil), named: map[loader.State]loader.Saved{}, framed: f.InBranch(true)}
	s.writes = l.Writers(slices.DeleteFunc(slices.Clone(loaded.Nodes), own.Has), loader.Sets, loader.Updates, loader.Uses)
	for _, v := range f.steps.ByName {
		s.named[l.StateOf(v.Variable)] = v.Saved
	}
	roots := f.roots
	s.needed = l.Needs(roots, s.writesOf)
	if unmodelled := l.Unmodelled(s.needed, loaded); unmodelled != nil && !f.options.IsZero() { // or else all of the graph stays
		for _, at := range unmodelled {
			f.Unmodelled = append(f.Unmodelled, at.Node())
		}
		// A step that is given no handle may prepare anything.
		for _, a := range loaded.Accesses {
			if id := a.By.Value.Node; a.Act == loader.Unknown && !own.Has(id) {
				s.writes[loader.State{}], roots = append(s.writes[loader.State{}], id), append(slices.Clip(roots), f.Name(id))
			}
		}
		s.needed = l.Needs(roots, s.writesOf)
	}
	for _, table := range loaded.Unset(s.needed) {
		if table.State().Kind != loader.Variable && !f.options.IsZero() {
			f.fault(table.Node(), "%s", serve.WhyUnset(l, table))
		}
	}
	restored, err := l.Restored(s.restoring)
	if err != nil {
		return err
	}
	for _, r := range restored {
		f.restored[f.Spell(r.At.Value)] = r.Saved
	}
	s.recordVariables()
	s.addInitializer()
	f.dropIdleControls()
	l.Forget()
	f.Reach(l.Needs(f.roots, func(state loader.State) []ir.ID {
		if a := f.values[state]; a != nil && a.tensor != "" {
			return []ir.ID{f.Owner(a.tensor)}
		}
		return nil
	}).Nodes...).DropRest()
	l.Forget()
	return nil
}

func (s *settling) writesOf(state loader.State) []ir.ID { return s.writes[state] }

// recordVariables fills values, and makes the assignments themselves do nothing.
func (s *settling) recordVariables() {
	s.findChanging()
	// These are what loading computes, as opposed to where it puts the results.
	var computed []string
	var assigns []ir.ID
	for _, id := range s.needed.Nodes {
		for _, a := range s.loading.Accesses(s.Scope, id) {
			if state := a.Of.State(); a.Writes() && slices.Contains(s.writes[state], id) {
				if computed = append(computed, s.Node(id).Inputs[1:]...); state.Kind == loader.Variable {
					assigns = append(assigns, id)
				}
			}
		}
	}
	read := s.loading.Needs(computed, nil)
	for _, id := range s.needed.Nodes {
		if !loader.IsVariable(s.Node(id)) {
			continue
		}
		if state := s.loading.StateOf(s.Name(id)); s.values[state] == nil {
			s.values[state] = s.valueOf(id, state, read)
		}
	}
	for _, id := range assigns {
		s.disarm(id)
	}
}

// valueOf returns nil for a variable that loading leaves alone.
func (s *settling) valueOf(variable ir.ID, state loader.State, read *loader.Needs) (a *assignment) {
	if saved, ok := s.named[state]; ok {
		a = &assignment{saved: &saved}
	}
	writes := slices.Clone(s.writes[state])
	restores := slices.DeleteFunc(slices.Clone(writes), func(id ir.ID) bool { return !s.restoring.Has(id) })
	inits := slices.DeleteFunc(writes, s.restoring.Has)
	if len(restores) > 1 || len(inits) > 1 {
		return &assignment{fault: "loading the model writes this variable twice in one run, so it has no one value to freeze"}
	}
	for _, id := range slices.Concat(restores, inits) {
		n, inputs := s.Node(id), s.Scope.Inputs(id)
		op := map[string]string{"Assign": "Identity", "AssignAdd": "Add", "AssignSub": "Sub"}[strings.TrimSuffix(n.Op, "VariableOp")]
		switch {
		case op == "" || len(inputs) != 2 || slices.Contains(inputs, ir.NoValue) || a == nil && op != "Identity":
			return &assignment{fault: "loading the model changes this variable with the " + n.Op + " " + n.Name + ", which freezing cannot work out"}
		case s.framed[id]:
			return &assignment{fault: "loading the model writes this variable in a branch or loop, at " + n.Name}
		case a != nil && read.Touches(state):
			return &assignment{fault: "loading the model both reads this variable and changes it, at " + n.Name + ", and freezing cannot tell in which order"}
		}
		if cause, ok := s.changing[inputs[1].Node]; ok {
			return &assignment{fault: "each load may give this variable a new value, from the " + s.Node(cause).Op + " " + s.Name(cause)}
		}
		if op != "Identity" {
			a = s.combined(variable, a, op, inputs[1])
			s.results[id] = s.Resolve(a.tensor)
		} else if saved, ok := s.restored[s.Spell(s.loading.Origin(s.Scope, inputs[1]).Value)]; ok && saved.Key != "" {
			a = &assignment{saved: &saved}
		} else {
			a = &assignment{tensor: s.Spell(inputs[1])}
		}
	}
	return a
}

// combined returns a variable's value after an op on the one before.
func (s *settling) combined(variable ir.ID, before *assignment, op string, operand ir.Value) *assignment {
	n := s.Node(variable)
	first := s.Resolve(before.tensor)
	if before.saved != nil {
		// replaceRestores makes a constant of it.
		first = ir.Value{Node: s.Emit(n.Name+"/restored", "RestoreV2", nil, nil)}
		s.restored[s.Spell(first)] = *before.saved
	}
	result := s.Emit(n.Name+"/loaded", op, attrvalue.With(nil, "T", n.Attrs.Get("dtype")), []ir.Value{first, operand})
	return &assignment{tensor: s.Name(result)}
}

func (s *settling) findChanging() {
	s.changing = map[ir.ID]ir.ID{}
	var todo []ir.ID
	for _, id := range s.needed.Nodes {
		n := s.Node(id)
		accesses := s.loading.Accesses(s.Scope, id)
		ofVariable := len(accesses) > 0 && accesses[0].OnState() && accesses[0].Of.State().Kind == loader.Variable
		if def := s.Graph.Form(n).Def; def != nil && def.IsStateful && !ofVariable && (!loader.IsRestore(n) || !s.restoring.Has(id)) {
			s.changing[id], todo = id, append(todo, id)
		}
	}
	for i := 0; i < len(todo); i++ {
		for _, use := range s.Uses(todo[i]) {
			if _, seen := s.changing[use.Consumer]; !seen {
				s.changing[use.Consumer], todo = s.changing[todo[i]], append(todo, use.Consumer)
			}
		}
	}
}

// disarm makes a write do nothing, and keeps its place in the order. One that
// yields the variable now yields what it wrote.
func (f *freezer) disarm(id ir.ID) {
	inputs := f.Scope.Inputs(id)
	if !slices.ContainsFunc(f.Uses(id), func(u ir.Use) bool { return u.Index != ir.Control }) || len(inputs) < 2 {
		f.become(id, "NoOp", nil)
		return
	}
	result, updated := f.results[id]
	if !updated {
		result = inputs[1]
	}
	f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: f.Node(id).Attrs.Get("T")}}, result)
}

// addInitializer puts all that loading does to other state under one node.
func (s *settling) addInitializer() {
	var restores, inits []ir.ID
	for state, writes := range s.writes {
		for _, id := range writes {
			switch {
			case state.Kind == loader.Variable || !s.needed.Has(id):
			case s.restoring.Has(id):
				restores = append(restores, id)
			default:
				inits = append(inits, id)
			}
		}
	}
	restores, inits = slices.Compact(slices.Sorted(slices.Values(restores))), slices.Compact(slices.Sorted(slices.Values(inits)))
	steps := slices.Concat(restores, inits)
	if id := s.Find(loader.InitAllTables); s.options.IsZero() && id.IsNode() {
		s.Initializer = loader.InitAllTables
	}
	if len(steps) == 0 {
		return
	}
	branched := s.InBranch(false)
	for _, id := range steps {
		if s.framed[id] && !branched[id] {
			s.fault(s.Node(id), "loading the model runs it in a loop, which freezing cannot keep")
		}
	}
	if len(restores) > 0 && len(inits) > 0 {
		restored := s.Emit(loader.InitAllTables+"/restored", "NoOp", nil, nil, restores...)
		for _, id := range inits {
			s.Edit(id, func(n *ir.Node) { n.Inputs = append(slices.Clip(n.Inputs), "^"+s.Name(restored)) })
		}
	}
	if id := s.Find(loader.InitAllTables); id.IsNode() && !s.needed.Has(id) {
		s.Become(id, "NoOp", nil, nil, steps...)
		s.Initializer = loader.InitAllTables
	} else {
		s.Initializer = s.Name(s.Emit(loader.InitAllTables, "NoOp", nil, nil, steps...))
	}
	s.roots = append(s.roots, s.Initializer)
}
