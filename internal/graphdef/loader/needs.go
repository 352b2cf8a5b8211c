package loader

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// Needs is some nodes of the main graph with all that they wait for, and what
// those do.
type Needs struct {
	Nodes    []ir.ID
	Accesses []Access

	has  []bool
	acts map[State]uint // a bit for each Act
}

// Has reports whether a node is needed.
func (n *Needs) Has(id ir.ID) bool { return id.IsNode() && int(id) < len(n.has) && n.has[id] }

// Touches reports whether a needed node has to do with some state.
func (n *Needs) Touches(s State) bool { return n.acts[s] != 0 }

// Does reports whether a needed node does any of these to some state.
func (n *Needs) Does(s State, acts ...Act) bool {
	return slices.ContainsFunc(acts, func(act Act) bool { return n.acts[s]&(1<<act) != 0 })
}

// Needs returns what the nodes with these names need. For each State that comes
// up, more may name further nodes. It may be nil.
func (m *Model) Needs(names []string, more func(State) []ir.ID) *Needs {
	return m.needs(names, more, nil)
}

// Served returns what the signatures run. It stops at each tensor that one feeds.
func (m *Model) Served() *Needs {
	var names []string
	for key, signature := range m.Bindings.GetSignatureDef() {
		for _, output := range signature.GetOutputs() {
			if key != InitSignature && key != TrainSignature {
				names = append(names, TensorNames(output)...)
			}
		}
	}
	return m.needs(names, nil, m.Main.Graph.Fed)
}

// Everything returns the Needs of the whole main graph.
func (m *Model) Everything() *Needs {
	var names []string
	for _, n := range m.Main.Body.Nodes {
		names = append(names, n.Name)
	}
	return m.Needs(names, nil)
}

func (m *Model) needs(names []string, more func(State) []ir.ID, fed map[ir.Input]bool) *Needs {
	needs := &Needs{has: make([]bool, m.Main.Len()), acts: map[State]uint{}}
	var todo []ir.ID
	add := func(id ir.ID) {
		if id.IsNode() && !needs.has[id] {
			needs.has[id], todo = true, append(todo, id)
		}
	}
	follow := func(names []string, consumer ir.ID) {
		for _, name := range names {
			if id, in := m.Main.Producer(name, consumer); len(fed) == 0 || !fed[ir.Input{Node: in.Node, Index: in.Index}] {
				add(id)
			}
		}
	}
	follow(names, ir.None)
	slices.Sort(todo) // The names may come from a map.
	for i := 0; i < len(todo); i++ {
		follow(m.Main.Node(todo[i]).Inputs, todo[i])
		for _, a := range m.Accesses(m.Main, todo[i]) {
			state := a.Of.State()
			if a.OnState() && state.Kind == scratch {
				continue
			}
			if needs.Accesses = append(needs.Accesses, a); !a.OnState() {
				continue
			}
			if more != nil && !needs.Touches(state) {
				for _, id := range more(state) {
					add(id)
				}
			}
			needs.acts[state] |= 1 << a.Act
		}
	}
	slices.Sort(todo)
	needs.Nodes = todo
	return needs
}

// Writers returns, for each State, those of some nodes of the main graph that do
// one of the acts to it.
func (m *Model) Writers(nodes []ir.ID, acts ...Act) map[State][]ir.ID {
	writers := map[State][]ir.ID{}
	for _, id := range nodes {
		for _, a := range m.Accesses(m.Main, id) {
			if !slices.Contains(acts, a.Act) {
				continue
			}
			if s := a.Of.State(); len(writers[s]) == 0 || writers[s][len(writers[s])-1] != id {
				writers[s] = append(writers[s], id)
			}
		}
	}
	return writers
}

// Loaded is the state that some Steps leave.
type Loaded struct {
	*Needs
	named map[State]bool
}

// Run returns what steps do.
func (m *Model) Run(steps Steps) Loaded {
	loaded := Loaded{m.Needs(steps.Names(), nil), map[State]bool{}}
	for _, v := range steps.ByName {
		loaded.named[m.StateOf(v.Variable)] = true
	}
	return loaded
}

// StateOf returns what the node of the main graph with a name makes.
func (m *Model) StateOf(name string) State {
	return Place{m.Main, ir.Value{Node: m.Main.Owner(name)}}.State()
}

// Gives reports whether the steps may give some state its value.
func (l Loaded) Gives(s State) bool { return l.named[s] || l.Does(s, Sets, Uses) }

// Unset returns the node that makes each variable or table which a run in a
// Session would read, and would find without the value that it is to have.
func (l Loaded) Unset(run *Needs) (creators []Place) {
	if slices.ContainsFunc(slices.Concat(l.Accesses, run.Accesses), func(a Access) bool { return a.Act == Sets && a.Of.State().Kind == Other }) {
		return nil // A handle could not be followed, and may be any.
	}
	seen := map[State]bool{}
	for _, a := range run.Accesses {
		s := a.Of.State()
		if a.Act != Reads && a.Act != Updates || s.Kind == Other || seen[s] {
			continue
		}
		seen[s] = true
		switch {
		case IsAnonymous(a.Of.Node()) && l.Does(s, Sets, Updates): // What loading filled is gone.
		case s.Kind == MutableTable || l.Gives(s) || run.Does(s, Sets, Uses), s.Kind == Variable && run.Does(s, Probes):
			continue
		}
		creators = append(creators, a.Of)
	}
	return creators
}

// Complete adds to steps the initializers without which the nodes with these names
// would fail. Those are what a collection or an init_all_tables lists, and for any
// other table the one node that can initialize it.
func (m *Model) Complete(steps Steps, names []string) Steps {
	loaded, own := m.Run(steps), m.Needs(names, nil)
	var listed, all map[State][]ir.ID
	steps.Init = slices.Clone(steps.Init)
	m.Needs(slices.Concat(names, steps.Init), func(s State) []ir.ID {
		if loaded.Gives(s) || own.Does(s, Sets) {
			return nil
		}
		if listed == nil {
			listed = m.Writers(m.members(m.listedInitializers()), Sets, Updates, Uses)
		}
		found := listed[s]
		if found == nil && s.Kind == Table {
			if all == nil {
				all = m.Writers(m.Everything().Nodes, Sets)
			}
			// Tables with one vocabulary are one table, and each has an initializer.
			differs := func(id ir.ID) bool { return !strings.HasPrefix(m.Main.Node(id).Op, "InitializeTableFromTextFile") }
			if found = all[s]; len(found) > 1 && slices.ContainsFunc(found, differs) {
				found = nil
			}
		}
		for _, id := range found {
			steps.Init = append(steps.Init, m.Main.Name(id))
		}
		return found
	})
	return steps
}

// members returns the nodes with these names and every init_all_tables, with each
// NoOp replaced by what it waits for.
func (m *Model) members(names []string) (ids []ir.ID) {
	for _, n := range m.Main.Body.Nodes {
		if IsInitAllTables(n) {
			names = append(names, n.Name)
		}
	}
	for seen := map[ir.ID]bool{ir.None: true}; len(names) > 0; names = names[1:] {
		id := m.Main.Owner(names[0])
		if seen[id] {
			continue
		}
		if seen[id] = true; m.Main.Node(id).Op == "NoOp" {
			names = append(names, m.Main.Node(id).Inputs...)
		} else {
			ids = append(ids, id)
		}
	}
	return ids
}

// Unmodelled returns the nodes among needs that use state of which it is not known
// how it was prepared: what is of no known Kind, and a mutable table that steps
// leave empty though the graph has a node to fill it.
func (m *Model) Unmodelled(needs *Needs, loaded Loaded) (nodes []Place) {
	var fillers map[State][]ir.ID
	for _, a := range needs.Accesses {
		switch s := a.Of.State(); {
		case a.Act == Unknown, a.Act == Restores && !loaded.Has(a.By.Value.Node) && !a.By.Scope.InFunction(), a.Act == Uses && s.Kind != Variable:
			nodes = append(nodes, a.By)
		case a.Act == Reads && s.Kind == MutableTable && m.Container != SavedModel && !loaded.Does(s, Sets, Updates) && !needs.Does(s, Sets, Updates):
			if fillers == nil {
				fillers = m.Writers(m.Everything().Nodes, Sets, Updates)
			}
			if fillers[s] != nil {
				nodes = append(nodes, a.By)
			}
		}
	}
	return nodes
}
