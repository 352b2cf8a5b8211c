package flatgraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Functions that call one another can stand for any number of nodes.
const (
	maxNodes      = 2_000_000
	maxNameLength = 4096
)

// open turns a call into an IdentityN of its results, and adds its body.
func (f *Graph) open(call *Node) {
	body := f.functions[call.Op]
	if call.Op == "PartitionedCall" || call.Op == "StatefulPartitionedCall" {
		body = f.functions[call.Attrs.Get("f").FuncName()]
	}
	if body == nil || len(body.Signature.Attrs) > 0 || len(f.all) > maxNodes || len(call.Name) > maxNameLength {
		return
	}
	prefix := call.Name + "/"
	nodes, results, ok := f.instantiate(body, prefix, call.Inputs[:call.DataInputs()])
	// Nothing in the body may start before the call would, or outside its loop.
	start := &graph.Node{Name: prefix + "opcompat_start", Op: "NoOp"}
	if !ok || slices.ContainsFunc(append(nodes, start), func(n *graph.Node) bool { return f.byName[n.Name] != nil }) {
		return
	}
	for _, in := range call.Inputs {
		start.Inputs = append(start.Inputs, "^"+ParseTensor(in).Node)
	}
	slices.Sort(start.Inputs)
	start.Inputs = slices.Compact(start.Inputs)
	f.add(&Node{Node: start})
	for _, n := range nodes {
		n.Inputs = append(n.Inputs, "^"+start.Name)
		f.add(&Node{Node: n, Function: body.Name(), Original: strings.TrimPrefix(n.Name, prefix)})
	}

	opened := &graph.Node{Name: call.Name, Op: "NoOp", Inputs: results}
	if len(results) > 0 {
		types := new(tfpb.AttrValue_ListValue)
		for _, arg := range body.Signature.Outputs {
			types.Type = append(types.Type, tfpb.DataType(arg.Type))
		}
		opened.Op = "IdentityN"
		opened.Attrs = registry.NodeAttrs{{Name: "T", Value: attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: types}})}}
	}
	for _, name := range slices.Sorted(maps.Values(body.ControlRet)) {
		opened.Inputs = append(opened.Inputs, "^"+prefix+name)
	}
	call.Node = opened
}

// instantiate returns a function's nodes and results, spelt as in a main graph.
func (f *Graph) instantiate(body *graph.Body, prefix string, args []string) (nodes []*graph.Node, results []string, ok bool) {
	if ok = len(args) == len(body.Signature.Inputs); !ok {
		return nil, nil, false
	}
	given, own := map[string]string{}, map[string]*graph.Node{}
	for i, arg := range body.Signature.Inputs {
		given[arg.Name] = args[i]
	}
	for _, n := range body.Nodes {
		own[n.Name] = n
	}
	spell := func(text string) string {
		in := body.ParseInput(text)
		arg, isArg := given[in.Node]
		switch {
		case in.Control && own[in.Node] != nil:
			return "^" + prefix + in.Node
		case in.Control && isArg:
			return "^" + ParseTensor(arg).Node
		case in.Arg == "" && isArg:
			return arg
		case own[in.Node] != nil:
			if first, count, found := f.Outputs(own[in.Node]).Span(in.Arg); found && (in.HasIndex || count == 1) {
				return Tensor{prefix + in.Node, first + in.Index}.String()
			}
		}
		ok = false
		return ""
	}
	for _, n := range body.Nodes {
		moved := &graph.Node{Name: prefix + n.Name, Op: n.Op, Attrs: WithoutHints(n.Attrs)}
		for _, in := range n.Inputs {
			moved.Inputs = append(moved.Inputs, spell(in))
		}
		nodes = append(nodes, moved)
	}
	for _, arg := range body.Signature.Outputs {
		results = append(results, spell(body.Ret[arg.Name]))
	}
	return nodes, results, ok
}

// WithoutHints drops the attrs that hold only in a node's own place.
func WithoutHints(attrs registry.NodeAttrs) registry.NodeAttrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(a registry.NodeAttr) bool { return a.Name == "_class" || a.Name == "_output_shapes" })
}
