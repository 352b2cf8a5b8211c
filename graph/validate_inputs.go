package graph

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// tensors is what one input stands for: one tensor or, in a function, a list.
type tensors struct {
	count int // -1 if not known
	// They are outputs of the node from first on, or else an arg.
	outputs *ports
	first   int
	arg     *registry.Arg
}

// at returns a tensor's dtype, 0 if not known, and whether it may be a ref.
func (t tensors) at(i int) (registry.DataType, bool) {
	switch {
	case t.arg != nil:
		return t.arg.Type, t.arg.IsRef
	case t.outputs != nil:
		if port, ok := t.outputs.At(t.first + i); ok {
			return port.Type, port.Arg.IsRef
		}
	}
	return 0, true
}

// resolve finds what an input of n, or with a nil n a ret, names. It reports
// an input that names nothing.
func (c *bodyChecker) resolve(n *ir.Node, text string, id ir.ID, in ir.Input) tensors {
	t := tensors{count: -1}
	if c.body.Signature == nil || in.HasIndex {
		t.count = 1
	}
	if position, isArg := id.Arg(); isArg {
		if t.arg = &c.body.Signature.Inputs[position]; !t.arg.IsList() {
			if t.count = 1; in.Index > 0 {
				c.fault(n, text, cause{rule: UnknownOutput, message: "an index is given for an arg that is one tensor"})
			}
		}
		return t
	}
	if id == ir.None {
		c.fault(n, text, cause{rule: DanglingInput, message: "an input names an unknown node"})
		return t
	}
	producer := c.formOf(id)
	if in.Control || producer.op == nil {
		return t
	}
	first, count, what := 0, producer.outputs.Len(), producer.op.Name
	if c.body.Signature != nil {
		if !slices.ContainsFunc(producer.op.Outputs, func(a registry.Arg) bool { return a.Name == in.Arg }) {
			message := fmt.Sprintf("%s has no output named %s", producer.op.Name, in.Arg)
			if in.Arg == "" {
				message = "an input in a function must name its producer's output, as in node:output:0"
			}
			c.fault(n, text, cause{rule: UnknownOutput, op: producer.op.Name, subject: in.Arg, message: message})
			return t
		}
		first, count, _ = producer.outputs.Span(in.Arg)
		what = "output " + in.Arg
	}
	switch {
	case !producer.outputs.known:
	case t.count < 0:
		t.outputs, t.first, t.count = &producer.outputs, first, count
	case in.Index < count:
		t.outputs, t.first = &producer.outputs, first+in.Index
	default:
		c.fault(n, text, cause{rule: UnknownOutput, op: producer.op.Name, subject: in.Arg,
			message: fmt.Sprintf("%s yields only %s, and a later one is asked for", what, words.Count(count, "tensor"))})
	}
	return t
}

func (c *bodyChecker) checkInputs(n *ir.Node, index ir.ID) {
	f := c.formOf(index)
	given, counted, afterControl := 0, f.inputs.known, false
	c.feeds = c.feeds[:0]
	for _, text := range n.Inputs {
		id, in := c.scope.Producer(text, index)
		from := c.resolve(n, text, id, in)
		c.unsorted = c.unsorted || id >= index || id.IsNode() && closesLoop(c.body.Nodes[id], n)
		if in.Control {
			afterControl = true
			continue
		}
		if afterControl {
			c.fault(n, text, cause{rule: ControlInputOrder, message: "control dependencies must come after regular inputs"})
		}
		given, counted = given+from.count, counted && from.count >= 0
		c.feeds = append(c.feeds, feed{text, from})
	}
	if !counted {
		return
	}
	if given != f.inputs.Len() { // Which input is meant for which port is anyone's guess.
		for _, p := range f.op.CheckNode(n.Attrs, given) {
			if p.Fault == registry.WrongInputCount {
				t := c.fault(n, "", cause{rule: WrongInputCount, op: n.Op, message: p.Message})
				t.attrs, t.inputs = n.Attrs, given
			}
		}
		return
	}
	position := 0
	for _, from := range c.feeds {
		c.checkFeed(n, &f.inputs, position, from)
		position += from.count
	}
}

// checkFeed checks an input against the ports from a position on.
func (c *bodyChecker) checkFeed(n *ir.Node, inputs *ports, position int, from feed) {
	if from.count > 1 {
		first, _ := inputs.At(position)
		if last, _ := inputs.At(position + from.count - 1); first.Arg != last.Arg {
			c.fault(n, from.text, cause{rule: WrongInputCount, op: n.Op, subject: first.Arg.Name,
				message: fmt.Sprintf("a list is too long for input %s", first.Arg.Name)})
			return
		}
		// N can be two billion, but then all tensors have one dtype.
		if source, _ := from.outputs.At(from.first); first.Arg.TypeListAttr == "" && source.Arg.TypeListAttr == "" {
			from.count = 1
		}
	}
	for i := range from.count {
		port, _ := inputs.At(position + i)
		c.checkEdge(n, port, from, i)
	}
}

// feed is a data input as it is written, and what it names.
type feed struct {
	text string
	tensors
}

func (c *bodyChecker) checkEdge(n *ir.Node, port registry.Port, from feed, i int) {
	switch dtype, ref := from.at(i); {
	case dtype != port.Type && usable(dtype) && usable(port.Type):
		c.fault(n, from.text, cause{rule: EdgeTypeMismatch, op: n.Op, subject: port.Arg.Name,
			message: fmt.Sprintf("input %s gets %s, incompatible with expected %s", port.Arg.Name, dtype, port.Type)})
	case port.Arg.IsRef && !ref && usable(dtype):
		c.fault(n, from.text, cause{rule: RefExpected, op: n.Op, subject: port.Arg.Name,
			message: fmt.Sprintf("input %s gets %s, incompatible with expected %s_ref", port.Arg.Name, dtype, dtype)})
	}
}

// usable leaves out dtypes that are not known or were reported at their attr.
func usable(t registry.DataType) bool { return t != 0 && !t.IsRef() }

func (c *bodyChecker) checkReturns() {
	wrong := func(detail, format string, args ...any) {
		c.fault(nil, detail, cause{rule: WrongReturn, message: fmt.Sprintf(format, args...)})
	}
	for _, out := range c.body.Signature.Outputs {
		text, ok := c.body.Ret[out.Name]
		id, in := c.scope.Producer(text, ir.None)
		if !ok || in.Control {
			wrong(out.Name, "an output has no tensor in ret")
			continue
		}
		from := c.resolve(nil, text, id, in)
		switch dtype, _ := from.at(0); {
		case out.IsList() || from.count < 0:
		case from.count != 1:
			wrong(out.Name, "an output is one tensor, and ret gives it %d", from.count)
		case dtype != out.Type && usable(dtype) && usable(out.Type):
			wrong(out.Name, "an output is %s, and ret gives it %s", out.Type, dtype)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.body.ControlRet)) {
		name := c.body.ControlRet[key]
		if c.scope.Find(name) == ir.None && c.scope.FindArg(name) == ir.None && c.imported {
			wrong(name, "control_ret names an unknown node")
		}
	}
}
