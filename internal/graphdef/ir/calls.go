package ir

import (
	"maps"
	"slices"
)

// called returns the main graph, the functions with these names, and all that
// next leads to from their nodes.
func (g *Graph) called(entries []string, next func(*Node) []*Scope) map[*Scope]bool {
	called, todo := map[*Scope]bool{}, []*Scope(nil)
	reach := func(scopes ...*Scope) {
		for _, s := range scopes {
			if s != nil && !called[s] {
				called[s], todo = true, append(todo, s)
			}
		}
	}
	reach(g.Main)
	for _, name := range entries {
		reach(g.byName[name])
	}
	if g.Main.Len() == 0 { // Such a library is there to be called from elsewhere.
		reach(g.functions...)
	}
	for ; len(todo) > 0 && len(called) <= len(g.functions); todo = todo[1:] {
		for _, n := range todo[0].Body.Nodes {
			if n.Op == "SymbolicGradient" { // It calls whatever the library names as a gradient.
				reach(g.functions...)
			} else {
				reach(next(n)...)
			}
		}
	}
	return called
}

// Called returns the main graph and the functions that it can call.
func (g *Graph) Called() map[*Scope]bool { return g.called(nil, g.Callees) }

// Needed returns the scopes without which the main graph, or the functions with
// these names, would run or be differentiated otherwise.
func (g *Graph) Needed(entries ...string) map[*Scope]bool {
	return g.called(entries, func(n *Node) []*Scope {
		needed := g.Callees(n)
		for _, f := range needed {
			needed = append(needed, g.byName[g.Gradients[f.Body.Name()]])
		}
		return needed
	})
}

// MustCompile is the attr that marks a call, or a function that Python calls, for XLA.
const MustCompile = "_XlaMustCompile"

// IsMarked reports whether a function has the attr MustCompile.
func (s *Scope) IsMarked() bool { return s.Body.header.GetAttr()[MustCompile].GetB() }

// entries returns the functions that Python can call, or none unless exported.
func (g *Graph) entries(exported bool) []string {
	if !exported {
		return nil
	}
	return slices.Collect(maps.Keys(g.Exported))
}

// Reachable returns the scopes that may come to run, compiled or not. With
// exported, the functions that Python can call count too.
func (g *Graph) Reachable(exported bool) map[*Scope]bool {
	return g.called(g.entries(exported), g.Callees)
}

// Running returns those of Reachable whose nodes TensorFlow's own kernels may
// have to run. What XLA compiles needs none.
func (g *Graph) Running(exported bool) map[*Scope]bool {
	entries := slices.DeleteFunc(g.entries(exported), func(name string) bool { return g.byName[name] != nil && g.byName[name].IsMarked() })
	return g.called(entries, func(n *Node) []*Scope {
		if n.Attrs.Get(MustCompile).Bool() {
			return nil
		}
		return g.Callees(n)
	})
}

// Compiled returns those of Reachable that XLA may have to compile.
func (g *Graph) Compiled(exported bool) map[*Scope]bool {
	if len(g.functions) == 0 {
		return nil
	}
	var todo []*Scope
	for s := range g.Reachable(exported) {
		if exported && g.Exported[s.Body.Name()] && s.IsMarked() {
			todo = append(todo, s)
		}
		for _, n := range s.Body.Nodes {
			if n.Attrs.Get(MustCompile).Bool() {
				todo = append(todo, g.Callees(n)...)
			}
		}
	}
	return g.Closure(todo)
}

// Closure returns these functions, and all that they can call.
func (g *Graph) Closure(todo []*Scope) map[*Scope]bool {
	found := map[*Scope]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		if s := todo[0]; !found[s] {
			found[s] = true
			for _, n := range s.Body.Nodes {
				todo = append(todo, g.Callees(n)...)
			}
		}
	}
	return found
}

// MayBeRead reports whether anyone may want an output of a node: it has a
// consumer or is in a signature, or none of the node's outputs is, and so the
// node is there to be fetched.
func (s *Scope) MayBeRead(v Value) bool {
	anyRead := false
	for _, use := range s.Uses(v.Node) {
		if use.Index == v.Index {
			return true
		}
		anyRead = anyRead || use.Index != Control
	}
	return !s.InFunction() && !anyRead || s.Exposed(v)
}

// Exposed reports whether a signature feeds or fetches a value.
func (s *Scope) Exposed(v Value) bool {
	at := Input{Node: s.Name(v.Node), Index: v.Index}
	return !s.InFunction() && (s.Graph.Fed[at] || s.Graph.Fetched[at])
}
