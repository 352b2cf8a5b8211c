package migrate

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// bodyRewrite migrates the main graph or one function. It reads the body as it
// was, and builds the new nodes beside it.
type bodyRewrite struct {
	*migration
	body       *graph.Body
	toResource map[*graph.Node]bool

	nodes []*graph.Node
	ret   map[string]string
	// relaid holds the nodes whose outputs have other names or are fewer.
	relaid map[string]*plan

	// hasFrames is whether the body has TensorFlow 1 loops or branches.
	hasFrames bool
	// taken holds the old names that a new node could be given.
	taken map[string]bool

	// These are built on first use.
	byName map[string]*graph.Node
	facts  map[*graph.Node]fact
}

func (b *bodyRewrite) node(name string) *graph.Node {
	if b.byName == nil {
		b.byName = make(map[string]*graph.Node, len(b.body.Nodes))
		for _, n := range b.body.Nodes {
			b.byName[n.Name] = n
		}
	}
	return b.byName[name]
}

func (b *bodyRewrite) run(ctx context.Context) error {
	b.ret, b.relaid = b.body.Ret, map[string]*plan{}
	b.nodes = make([]*graph.Node, 0, len(b.body.Nodes))
	b.taken = map[string]bool{}
	for _, n := range b.body.Nodes {
		switch n.Op {
		case "Enter", "RefEnter", "Switch", "RefSwitch", "_SwitchN":
			b.hasFrames = true
		}
		if strings.Contains(n.Name, "/") {
			b.taken[n.Name] = true
		}
	}
	b.findFamilies()
	for i, n := range b.body.Nodes {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if b.functions[n.Op] != nil || b.only != nil && !b.only[n] {
			b.nodes = append(b.nodes, n)
			continue
		}
		p, err := b.planFor(n)
		switch {
		case err != nil:
			return err
		case p.refusal != "":
			b.block(n, p.refusal)
			b.nodes = append(b.nodes, n)
			continue
		case p.drafts == nil:
			b.nodes = append(b.nodes, n)
		default:
			first := len(b.nodes)
			b.instantiate(n, p)
			b.record(n, p.rules, b.nodes[first:])
		}
		if p.kept < p.before[0].Len() || b.body.Signature != nil && p.renamesOutputs() {
			b.relaid[n.Name] = p
		}
	}
	b.relink()
	return nil
}

// instantiate appends the nodes that replace n.
//
// Each one that reads an old input, or none, also waits for n's control inputs.
// The one that takes n's name waits for the inputs that nothing reads any more,
// so it is still dead in a branch not taken.
func (b *bodyRewrite) instantiate(n *graph.Node, p *plan) {
	data, control := n.Inputs[:len(p.inputs)], n.Inputs[len(p.inputs):]
	names := make([]string, len(p.drafts))
	var frame []string
	for i, d := range p.drafts {
		inputs := make([]string, len(d.inputs), len(d.inputs)+len(control))
		readsOld := false
		for j, t := range d.inputs {
			if t.draft == external {
				inputs[j], readsOld = data[t.index], true
			} else {
				inputs[j] = b.spell(names[t.draft], p.drafts[t.draft].ports, t.index)
			}
		}
		if readsOld || len(inputs) == 0 {
			inputs = append(inputs, control...)
		}
		if d.suffix == "" {
			replacement := *n
			replacement.Op, replacement.Attrs, replacement.Inputs = d.def.Name, d.attrs, append(inputs, b.awaitUnused(n, p)...)
			b.nodes = append(b.nodes, &replacement)
			return
		}
		names[i] = b.freshName(n.Name + d.suffix)
		// A node without data inputs would run outside any loop or branch.
		if len(d.inputs) == 0 && len(data) > 0 && b.hasFrames {
			if frame == nil {
				frame = []string{b.await(n, p.inputs[0], "/frame")}
			}
			inputs = append(inputs, frame...)
		}
		b.nodes = append(b.nodes, &graph.Node{Name: names[i], Op: d.def.Name, Device: n.Device, Inputs: inputs, Attrs: d.attrs})
	}
}

func (b *bodyRewrite) awaitUnused(n *graph.Node, p *plan) []string {
	var control []string
	for _, i := range p.unused {
		producer := b.node(b.body.ParseInput(n.Inputs[i]).Node)
		if producer != nil && (producer.Op != "Const" || len(producer.Inputs) > 0) {
			control = append(control, b.await(n, p.inputs[i], "/input_"+strconv.Itoa(i)))
		}
	}
	return control
}

// await returns a control input that is ready when a data input of n is. It
// goes through an Identity, because a control edge from a Switch would not
// belong to one branch, and one from a node that is fed would still run it.
func (b *bodyRewrite) await(n *graph.Node, input tensor, suffix string) string {
	t, _ := toAttr(input.dtype, registry.TypeAttr)
	name := b.freshName(n.Name + suffix)
	inputs := append([]string{n.Inputs[input.index]}, n.Inputs[n.DataInputs():]...)
	b.nodes = append(b.nodes, &graph.Node{Name: name, Op: "Identity", Device: n.Device, Inputs: inputs, Attrs: withAttr(nil, "T", t)})
	return "^" + name
}

// freshName avoids the old names. New ones cannot meet each other: each is an
// old name, a slash, and a suffix that occurs once under that name.
func (b *bodyRewrite) freshName(name string) string {
	for b.taken[name] {
		name += "_"
	}
	return name
}

// spell returns the input string for an output of a node.
func (b *bodyRewrite) spell(name string, ports registry.Ports, index int) string {
	if b.body.Signature == nil {
		return graph.Input{Node: name, Index: index, HasIndex: index > 0}.String()
	}
	port, _ := ports.At(index)
	return graph.Input{Node: name, Arg: port.Arg.Name, Index: port.Index, HasIndex: true}.String()
}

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
