package migrate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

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
func (b *bodyRewrite) relink() {
	if len(b.relaid) == 0 {
		return
	}
	for i, n := range b.nodes {
		for j, input := range n.Inputs {
			if respelt := b.respell(input, "node "+n.Name); respelt != input {
				changed := *b.nodes[i]
				changed.Inputs = slices.Clone(changed.Inputs)
				changed.Inputs[j], b.nodes[i] = respelt, &changed
			}
		}
		if b.nodes[i] != n {
			b.record(n, []*Rule{renameOutput}, b.nodes[i:i+1])
		}
	}
	b.ret = maps.Clone(b.ret)
	for _, key := range slices.Sorted(maps.Keys(b.ret)) {
		if respelt := b.respell(b.ret[key], "the function's result "+key); respelt != b.ret[key] {
			b.ret[key] = respelt
			b.count(renameOutput)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.relaid)) {
		p := b.relaid[name]
		for i := p.kept; i < p.before[0].Len(); i++ {
			output := name + ":" + strconv.Itoa(i)
			if b.body.Signature == nil && (b.model.Mentions(b.graph, output) || i == 0 && b.exposed(name, i)) {
				b.blockLost(name, i, "a signature or collection")
			}
			b.report.Vanished = append(b.report.Vanished, Output{b.body.Name(), output})
		}
	}
}

func (b *bodyRewrite) respell(input, user string) string {
	name, _, _ := strings.Cut(input, ":")
	p := b.relaid[name]
	if p == nil {
		return input
	}
	in := b.body.ParseInput(input)
	index, ok := in.Index, b.body.Signature == nil
	for _, ports := range p.before {
		if first, _, found := ports.Span(in.Arg); found && !ok {
			index, ok = first+in.Index, true
		}
	}
	switch {
	case !ok || index >= p.before[0].Len(): // It was wrong before, and validation will say so.
	case index >= p.kept:
		b.blockLost(name, index, user)
	case b.body.Signature != nil:
		if port, _ := p.after.At(index); port.Arg.Name != in.Arg || port.Index != in.Index {
			return b.spell(name, p.after, index)
		}
	}
	return input
}

func (b *bodyRewrite) blockLost(name string, index int, user string) {
	port, _ := b.relaid[name].before[0].At(index)
	b.block(b.node(name), "its output "+port.Arg.Name+" has no equivalent in "+b.target.String()+", and "+user+" uses it")
}

// exposed reports whether a signature has this output of a node.
func (b *bodyRewrite) exposed(name string, index int) bool {
	return b.body.Signature == nil && b.inSignature[graph.Input{Node: name, Index: index}] != 0
}
