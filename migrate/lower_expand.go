package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// maxPorts is the most inputs or outputs that a rewritten node may have.
const maxPorts = 1 << 16

// expansion rewrites one node of the model into drafts that the target accepts.
type expansion struct {
	planner *planner
	site    site
	origin  *ir.Node
	// first is origin, as pinned. So is handled, if its handles become resources.
	first, handled *rulelang.Node

	drafts []draft
	far    []ir.Value
	facts  map[int]infer.Fact // of the external tensors
	fired  []*Rule
	active []*Rule // the rules being applied, outermost first
	// kept has the caveats of the rules that fired, and of the nodes that they replaced.
	kept   []caveat
	budget rulelang.Budget
	// premises are the answers that the graph around the node has given. Another
	// node of its kind gets the same result if they hold there too, unless local
	// says that the result names other parts of the graph.
	premises []premise
	local    bool
}

// draft is a node that the target accepts, before it has a name.
type draft struct {
	def     *registry.Op
	attrs   registry.NodeAttrs
	inputs  []rulelang.Tensor
	ports   registry.Ports
	caveats []caveat
	facts   []infer.Fact // once a rule has asked
}

// lower returns n as the target accepts it: as it is, or through the first
// rule that applies and whose own nodes can be lowered.
func (x *expansion) lower(n *rulelang.Node) (rulelang.Outputs, error) {
	attrs, implicit, unfit := x.planner.fit(n, x.site.scope.InFunction())
	fatal, deprecated := x.planner.deprecation(n.Op)
	var kernel kernelVerdict
	var gradient error
	if unfit == nil {
		kernel, gradient = x.judgeKernel(n, attrs), x.lostGradient(n)
	}
	rejected := cmp.Or(unfit, deprecated, kernel.lack, gradient)
	mustGo := unfit != nil || fatal || kernel.fatal || n == x.handled

	var reasons []string
	for _, rule := range x.planner.rules[n.Op] {
		a := application{x: x, rule: rule, node: n, rejected: rejected != nil, lacksKernel: kernel.lack != nil}
		result, tried, err := x.try(a.run)
		switch {
		case !tried:
		case err == nil:
			x.kept = slices.Concat(x.kept, rule.caveats(), x.untested(n), x.unclear(n, rule))
			return result, nil
		case !rulelang.IsCannot(err):
			return result, err
		default:
			mustGo = mustGo || rule.marksAFault()
			reasons = append(reasons, fmt.Sprintf("%v [%s]", err, rule.ID))
		}
	}
	if unfit != nil || kernel.lack != nil {
		if result, tried, err := x.try(func() (rulelang.Outputs, bool, error) { return x.widen(n) }); tried && err == nil {
			return result, nil
		}
	}
	if mustGo {
		return rulelang.Outputs{}, cmp.Or(x.malformed(n), refusal(rejected, reasons))
	}
	caveats, wrong := x.judgeBehaviours(n, reasons)
	if wrong != nil {
		return rulelang.Outputs{}, refusal(wrong, reasons)
	}
	if gradient != nil {
		caveats = append(caveats, caveat{id: gradientCaveat, message: gradient.Error()})
	}
	if n == x.first {
		x.fired = append(x.fired, implicit...)
	}
	return x.add(draft{def: x.planner.target.Op(n.Op), attrs: attrs, inputs: n.Inputs, caveats: append(caveats, kernel.caveats...)}), nil
}

// try takes back all that a rewrite did, unless it succeeds.
func (x *expansion) try(rewrite func() (rulelang.Outputs, bool, error)) (result rulelang.Outputs, tried bool, err error) {
	drafts, fired, kept := len(x.drafts), len(x.fired), len(x.kept)
	if result, tried, err = rewrite(); !tried || err != nil {
		x.drafts, x.fired, x.kept = x.drafts[:drafts], x.fired[:fired], x.kept[:kept]
	}
	return result, tried || err != nil, err
}

// refusal joins what is wrong with a node, which may be nil, and why each rule failed.
func refusal(fault error, reasons []string) error {
	switch {
	case fault == nil:
		return rulelang.Cannot(cmp.Or(strings.Join(reasons, "; "), "no rule gives its resource form"))
	case reasons == nil && strings.HasSuffix(fault.Error(), "."): // It goes on to say what to do.
		return rulelang.Cannot(strings.TrimSuffix(fault.Error(), "."))
	case reasons == nil:
		return rulelang.Cannotf("%v, and no rule rewrites it", fault)
	}
	return rulelang.Cannotf("%s; %s", strings.TrimSuffix(fault.Error(), "."), strings.Join(reasons, "; "))
}

// Emit adds a node, rewritten in turn if the target does not accept it. The
// call is read by the target's definition where it suits, and otherwise by the
// newest that does.
func (x *expansion) Emit(call rulelang.Call) (rulelang.Outputs, error) {
	defs := x.planner.source.Versions(call.Op)
	if len(defs) == 0 && call.Like != nil {
		defs = []*registry.Op{call.Like}
	}
	first := rulelang.Cannotf("it needs op %s, which no registry in use has", call.Op)
	for i, def := range defs {
		n, err := rulelang.Builder{Emitter: x}.Bind(def, call)
		if err == nil {
			if n.Implied, err = x.planner.source.Implied(defs[i:i+1], n.Attrs); err == nil {
				return x.lower(n)
			}
			err = rulelang.Cannot(err.Error())
		}
		// A call that suits no definition in form is the rule's fault.
		if i == 0 || rulelang.IsCannot(err) && !rulelang.IsCannot(first) {
			first = err
		}
	}
	return rulelang.Outputs{}, first
}

// add appends d, unless an equal draft without state is there already.
func (x *expansion) add(d draft) rulelang.Outputs {
	const lookBack = 256
	for i := len(x.drafts) - 1; i >= max(0, len(x.drafts)-lookBack) && !d.def.IsStateful; i-- {
		if other := &x.drafts[i]; other.def == d.def && slices.Equal(other.inputs, d.inputs) &&
			slices.EqualFunc(other.attrs, d.attrs, func(a, b registry.NodeAttr) bool { return a.Name == b.Name && a.Value.Equal(b.Value) }) {
			return x.outputsOf(i)
		}
	}
	d.ports, _ = d.def.OutputPorts(d.attrs)
	x.drafts = append(x.drafts, d)
	return x.outputsOf(len(x.drafts) - 1)
}

func (x *expansion) outputsOf(at int) rulelang.Outputs {
	d := &x.drafts[at]
	result := rulelang.Outputs{Node: at, Ports: d.ports, Tensors: make([]rulelang.Tensor, min(d.ports.Len(), maxPorts))}
	for i := range result.Tensors {
		port, _ := d.ports.At(i)
		result.Tensors[i] = rulelang.Tensor{Node: at, Index: i, DType: rulelang.PortType(port, d.attrs)}
	}
	return result
}

// gather returns one node whose outputs are these tensors, to bear the old name.
func (x *expansion) gather(tensors []rulelang.Tensor) (rulelang.Outputs, error) {
	if len(tensors) > 1 && x.planner.target.Op("IdentityN") != nil {
		return x.Emit(rulelang.Call{Op: "IdentityN", Args: rulelang.List{rulelang.TensorList(tensors)}})
	}
	if t := tensors[0]; t.Node != rulelang.External && x.drafts[t.Node].ports.Len() == 1 {
		return x.outputsOf(t.Node), nil
	}
	return x.Emit(rulelang.Call{Op: "Identity", Args: rulelang.List{tensors[0]}})
}

// value returns the tensor of the graph that an external tensor stands for.
func (x *expansion) value(t rulelang.Tensor) ir.Value {
	x.local = true
	if far := t.Index - len(x.first.Inputs); far >= 0 {
		return x.far[far]
	}
	return x.site.scope.Resolve(x.origin.Inputs[t.Index])
}

// ask puts a question about an external tensor to the graph, and notes the answer.
func ask[T any](x *expansion, t rulelang.Tensor, question func(*ir.Scope, ir.Value) T, equal func(a, b T) bool) T {
	if t.Index >= len(x.first.Inputs) {
		return question(x.site.scope, x.value(t))
	}
	askAt := func(at site) T { return question(at.scope, at.scope.Resolve(at.scope.Node(at.id).Inputs[t.Index])) }
	answer := askAt(x.site)
	x.premises = append(x.premises, func(at site) bool { return equal(askAt(at), answer) })
	return answer
}

// fact returns what is known about a tensor of the expansion.
func (x *expansion) fact(t rulelang.Tensor) infer.Fact {
	if t.Node == rulelang.External {
		if _, asked := x.facts[t.Index]; !asked {
			if x.facts == nil {
				x.facts = map[int]infer.Fact{}
			}
			x.facts[t.Index] = ask(x, t, (*ir.Scope).Fact, infer.Fact.Equal)
		}
		return x.facts[t.Index]
	}
	d := &x.drafts[t.Node]
	if d.facts == nil {
		n := infer.Node{Def: d.def, Attrs: d.attrs, Producer: x.planner.resultProducer}
		for _, input := range d.inputs {
			n.Inputs = append(n.Inputs, x.fact(input))
		}
		d.facts = infer.Outputs(n)
	}
	return infer.At(d.facts, t.Index)
}

// subject presents a node to the behaviour table.
func (x *expansion) subject(n *rulelang.Node) behaviour.Subject {
	return behaviour.Subject{
		Node: n, Fact: x.fact, OpOf: x.opOf, Neutral: x.planner.source.Neutral,
		Used: func(output int) bool { return x.used(n, output) },
	}
}

// used reports whether anyone may read an output of a node.
func (x *expansion) used(n *rulelang.Node, output int) bool {
	if n != x.first {
		return true
	}
	read := func(at site) bool { return at.scope.MayBeRead(ir.Value{Node: at.id, Index: output}) }
	answer := read(x.site)
	x.premises = append(x.premises, func(at site) bool { return read(at) == answer })
	return answer
}
