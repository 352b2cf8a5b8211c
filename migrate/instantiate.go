package migrate

import (
	"strconv"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// constantKey identifies a Const without control inputs, which can serve every
// node of one plan and device.
type constantKey struct {
	draft  *placedDraft
	device string
}

// instantiate appends the nodes that replace n.
//
// Each one that reads an old input, or none, also waits for n's control inputs.
// The one that takes n's name waits for the inputs that nothing reads any more,
// so it is still dead in a branch not taken.
func (b *bodyRewrite) instantiate(n *graph.Node, p *plan) {
	data, control := n.Inputs[:len(p.inputs)], n.Inputs[len(p.inputs):]
	var buffer [8]string
	names := append(buffer[:0], make([]string, len(p.drafts))...)
	var frame []string
	for i := range p.drafts {
		d := &p.drafts[i]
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
		key := constantKey{d, n.Device}
		shared := d.def.Name == "Const" && len(inputs) == 0 && !b.hasFrames
		if shared {
			if names[i] = b.constants[key]; names[i] != "" {
				continue
			}
		}
		if names[i] = b.freshName(n.Name + d.suffix); shared {
			b.constants[key] = names[i]
		}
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
