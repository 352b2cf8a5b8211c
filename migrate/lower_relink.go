package migrate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

var renameOutput = &Rule{ID: "rename-output",
	Doc: "Respells references in a function body to an output that has another name in the target."}

func (p *plan) renamesOutputs() bool {
	return slices.ContainsFunc(p.before, func(before registry.Ports) bool {
		for i := range min(p.kept, maxPorts) {
			was, _ := before.At(i)
			if is, ok := p.after.At(i); ok && was.Arg != nil && (was.Arg.Name != is.Arg.Name || was.Index != is.Index) {
				return true
			}
		}
		return false
	})
}

// relink updates the references to relaid nodes, and blocks any whose lost
// output is in use.
func (w *bodyWriter) relink(u *unit) {
	if len(w.relaid) == 0 {
		return
	}
	s := w.scope
	lose := func(v ir.Value, user string) {
		port, _ := w.relaid[v.Node].before[0].At(v.Index)
		w.log.block(s, s.Node(v.Node), "its output "+port.Arg.Name+" has no equivalent in "+u.target.String()+", and "+user+" uses it")
	}
	for i, n := range w.nodes {
		for j, input := range n.Inputs {
			if respelt, lost := w.respell(input); lost != ir.NoValue {
				lose(lost, "node "+n.Name)
			} else if respelt != input {
				changed := *w.nodes[i]
				changed.Inputs = slices.Clone(changed.Inputs)
				changed.Inputs[j], w.nodes[i], w.changed = respelt, &changed, true
			}
		}
		if w.nodes[i] != n {
			w.log.change(s, n, w.nodes[i:i+1], renameOutput)
		}
	}
	w.ret = maps.Clone(w.ret)
	for _, key := range slices.Sorted(maps.Keys(w.ret)) {
		if respelt, lost := w.respell(w.ret[key]); lost != ir.NoValue {
			lose(lost, "the function's result "+key)
		} else if respelt != w.ret[key] {
			w.ret[key], w.changed = respelt, true
			w.log.count(renameOutput, 1)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(w.relaid), func(a, b ir.ID) int { return strings.Compare(s.Name(a), s.Name(b)) }) {
		for p, i := w.relaid[id], w.relaid[id].kept; i < p.before[0].Len(); i++ {
			v, output := ir.Value{Node: id, Index: i}, s.Name(id)+":"+strconv.Itoa(i)
			if !s.InFunction() && u.model.Mentions(u.graph, output) || s.Exposed(v) {
				lose(v, "a signature or collection")
			}
			w.log.vanished = append(w.log.vanished, Output{s.Body.Name(), output})
		}
	}
}

// respell returns an input as the new nodes must have it, or the output that it
// names if that is gone. An input that was wrong before is left to validation.
func (w *bodyWriter) respell(input string) (_ string, lost ir.Value) {
	v := w.scope.Resolve(input)
	switch p := w.relaid[v.Node]; {
	case p == nil || v.Index >= p.before[0].Len():
	case v.Index >= p.kept:
		return input, v
	case w.scope.InFunction():
		in := w.scope.Body.ParseInput(input)
		if port, _ := p.after.At(v.Index); port.Arg.Name != in.Arg || port.Index != in.Index {
			input = w.scope.SpellOutput(in.Node, p.after, v.Index)
		}
	}
	return input, ir.NoValue
}
