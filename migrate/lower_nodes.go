package migrate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// bodyWriter builds the new nodes of one scope beside the old.
type bodyWriter struct {
	scope     *ir.Scope
	log       *log
	hasFrames bool

	nodes   []*ir.Node
	ret     map[string]string
	changed bool
	arena   ir.Arena
	// endings holds what follows the last slash in each old name, once it is needed.
	endings map[string]bool
	name    []byte // scratch space
	// relaid holds the nodes whose outputs have other names or are fewer.
	relaid map[ir.ID]*plan
	// constants holds the name of each Const that nodes of one kind share.
	constants map[constantKey]string
}

// constantKey identifies a Const without control inputs, which can serve every
// node of one kind and device.
type constantKey struct {
	draft  *placedDraft
	kind   ir.Kind
	device string
}

func newBodyWriter(s *ir.Scope, l *log) *bodyWriter {
	return &bodyWriter{
		scope: s, log: l, hasFrames: s.HasFrames(), nodes: make([]*ir.Node, 0, s.Len()*3/2), ret: s.Body.Ret,
		relaid: map[ir.ID]*plan{}, constants: map[constantKey]string{},
	}
}

func (w *bodyWriter) keep(n *ir.Node) { w.nodes = ir.Append(w.nodes, n) }

// newName returns an old name with a suffix that starts with a slash, such that
// no old node has it. The few endings of names mostly settle that, and spare us
// an index of them all.
func (w *bodyWriter) newName(old, suffix string) string {
	if w.endings == nil {
		w.endings = map[string]bool{}
		for _, n := range w.scope.Body.Nodes {
			if slash := strings.LastIndexByte(n.Name, '/'); slash >= 0 {
				w.endings[n.Name[slash:]] = true
			}
		}
	}
	if w.endings[suffix] || w.scope.InFunction() {
		return w.scope.Unused(old + suffix)
	}
	w.name = append(append(w.name[:0], old...), suffix...)
	return w.arena.Text(w.name)
}

// follow appends what a plan makes of a node.
func (w *bodyWriter) follow(id ir.ID, p *plan) {
	n := w.scope.Node(id)
	if first := len(w.nodes); p.drafts == nil {
		w.keep(n)
	} else {
		w.instantiate(n, p)
		w.log.change(w.scope, n, w.nodes[first:], p.rules...)
		w.changed = true
	}
	if p.kept < p.before[0].Len() || w.scope.InFunction() && p.renamesOutputs() {
		w.relaid[id] = p
	}
}

func (w *bodyWriter) commit() {
	if w.changed {
		w.scope.SetRet(w.ret)
		w.scope.SetNodes(w.nodes)
	}
}

// instantiate appends the nodes that replace n.
//
// Each one that reads an old input, or none, also waits for n's control inputs.
// The one that takes n's name waits for the inputs that nothing reads any more,
// so it is still dead in a branch not taken.
//
// New names need only avoid the old ones. They cannot meet each other: each is an
// old name, a slash, and a suffix that occurs once under that name.
func (w *bodyWriter) instantiate(n *ir.Node, p *plan) {
	data, control := n.Inputs[:len(p.inputs)], n.Inputs[len(p.inputs):]
	var buffer, inputBuffer [8]string
	names := append(buffer[:0], make([]string, len(p.drafts))...)
	var frame []string
	for i := range p.drafts {
		d := &p.drafts[i]
		inputs := append(inputBuffer[:0], make([]string, len(d.inputs))...)
		readsOld := false
		for j, t := range d.inputs {
			switch {
			case t.Node != rulelang.External:
				inputs[j] = w.scope.SpellOutput(names[t.Node], p.drafts[t.Node].ports, t.Index)
			case t.Index < len(data):
				inputs[j], readsOld = data[t.Index], true
			default:
				inputs[j], readsOld = w.scope.Spell(p.far[t.Index-len(data)]), true
			}
		}
		if readsOld || len(inputs) == 0 {
			inputs = append(inputs, control...)
		}
		if d.suffix == "" {
			replacement := w.arena.Node(*n)
			replacement.Op, replacement.Attrs = d.def.Name, d.attrsFor(n)
			if inputs = append(inputs, w.awaitUnused(n, p)...); !slices.Equal(inputs, n.Inputs) {
				replacement.Inputs = w.arena.Inputs(inputs)
			}
			w.keep(replacement)
			return
		}
		key := constantKey{d, ir.KindOf(n), n.Device}
		shared := d.def.Name == "Const" && len(inputs) == 0 && !w.hasFrames
		if shared {
			if names[i] = w.constants[key]; names[i] != "" {
				continue
			}
		}
		if names[i] = w.newName(n.Name, d.suffix); shared {
			if len(w.constants) >= maxPlans {
				clear(w.constants)
			}
			w.constants[key] = names[i]
		}
		// A node without data inputs would run outside any loop or branch.
		if len(d.inputs) == 0 && len(data) > 0 && w.hasFrames {
			if frame == nil {
				frame = []string{w.await(n, p.inputs[0], "/frame")}
			}
			inputs = append(inputs, frame...)
		}
		w.keep(w.arena.Node(ir.Node{Name: names[i], Op: d.def.Name, Device: n.Device, Inputs: w.arena.Inputs(inputs), Attrs: d.attrsFor(n)}))
	}
}

func (w *bodyWriter) awaitUnused(n *ir.Node, p *plan) []string {
	var control []string
	for _, i := range p.unused {
		from, _ := w.scope.Producer(n.Inputs[i], ir.None)
		if producer := w.scope.Node(from); producer != nil && (producer.Op != "Const" || len(producer.Inputs) > 0) {
			control = append(control, w.await(n, p.inputs[i], "/input_"+strconv.Itoa(i)))
		}
	}
	return control
}

// await returns a control input that is ready when a data input of n is. It
// goes through an Identity, because a control edge from a Switch would not
// belong to one branch, and one from a node that is fed would still run it.
func (w *bodyWriter) await(n *ir.Node, input rulelang.Tensor, suffix string) string {
	t, _ := rulelang.ToAttr(input.DType, registry.TypeAttr)
	name := w.newName(n.Name, suffix)
	inputs := append([]string{n.Inputs[input.Index]}, n.Inputs[n.DataInputs():]...)
	w.keep(&ir.Node{Name: name, Op: "Identity", Device: n.Device, Inputs: inputs, Attrs: attrvalue.With(nil, "T", t)})
	return "^" + name
}
