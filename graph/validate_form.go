package graph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/ops/inert"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// form is all that follows from a node's op and attrs alone.
type form struct {
	op              *registry.Op // nil if unknown
	inputs, outputs ports
	faults          []*tally
	placeholders    []string // the function attrs that the node refers to
	colocated       []string // the nodes that _class names
}

// ports is registry.Ports where they may not be known.
type ports struct {
	registry.Ports
	known bool
}

func (p *ports) appendLayout(layout []byte, args []registry.Arg) []byte {
	layout = strconv.AppendBool(layout, p.known)
	for _, arg := range args {
		first, count, _ := p.Span(arg.Name)
		layout = fmt.Appendf(layout, " %s %t %d:", arg.Name, arg.IsRef, count)
		if arg.TypeListAttr == "" {
			count = min(count, 1)
		}
		for i := range count {
			port, _ := p.At(first + i)
			layout = append(strconv.AppendInt(layout, int64(port.Type), 10), ',')
		}
	}
	return layout
}

var faultRules = map[registry.Fault]RuleID{
	registry.UnknownAttr:     UnknownAttr,
	registry.MissingAttr:     MissingAttr,
	registry.WrongAttrType:   WrongAttrType,
	registry.ValueNotAllowed: ValueNotAllowed,
	registry.BelowMinimum:    BelowMinimum,
	registry.WrongInputCount: WrongInputCount,
}

// formChecker fills in the form of a sample.
type formChecker struct {
	*graphChecker
	*form
	sample
}

func (c *formChecker) add(rule RuleID, severity finding.Severity, subject, message string) {
	t := c.of(cause{rule, severity, c.node.Op, subject, message, c.uncalled})
	if rule == UnknownAttr && c.target.GraphDefVersion >= ignoresUnknownAttrs || rule == DeprecatedOp && severity == finding.Warning {
		t.Stage = finding.Run
	}
	if t.attrs == nil {
		t.attrs, t.listed = c.node.Attrs, c.listedOp() != nil
	}
	c.faults = append(c.faults, t)
}

// listedOp returns the op as the release that wrote the model defined it, or nil.
func (c *formChecker) listedOp() *registry.Op {
	if meta := c.graph.Meta; meta != nil && meta.Ops != nil {
		return meta.Ops.Op(c.node.Op)
	}
	return nil
}

func (c *formChecker) check() {
	n := c.node
	for _, entry := range n.Attrs.Get("_class").Elements() {
		if name, ok := strings.CutPrefix(entry.Text(), "loc:@"); ok {
			c.colocated = append(c.colocated, name)
		}
	}
	c.op = c.target.Op(n.Op)
	if f := c.functions[n.Op]; f != nil {
		c.op = f.Signature
	}
	switch {
	case n.Op == "":
		c.add(UnknownOp, finding.Error, "", "the node has no op")
	case c.op == nil:
		c.add(UnknownOp, finding.Error, "", n.Op+" is not registered")
	default:
		c.inputs.Ports, c.inputs.known = c.op.InputPorts(n.Attrs)
		c.outputs.Ports, c.outputs.known = c.op.OutputPorts(n.Attrs)
		c.checkOp()
		c.checkAttrs()
		c.checkValues()
		c.checkDefaults()
		c.checkKernel()
	}
}

func (c *formChecker) checkOp() {
	if d, producer := c.op.Deprecation, c.graph.Producer; d.Rejects(producer) {
		c.add(DeprecatedOp, finding.Error, "", fmt.Sprintf("the op was removed in GraphDef version %d, and the graph's producer is %d", d.Version, producer))
	} else if d != nil {
		c.add(DeprecatedOp, finding.Warning, "", fmt.Sprintf("the op was removed in GraphDef version %d, and imports only because the graph's producer is %d", d.Version, producer))
	}
	if name := c.node.Op; name == "PyFunc" || name == "PyFuncStateless" || name == "EagerPyFunc" {
		c.add(PythonOp, finding.Warning, "", "the op calls a Python function, so it runs only in the process that made the graph")
	}
	shapes := c.node.Attrs.Get("_output_shapes")
	if isList := shapes.Type() == registry.ShapeAttr.List() || shapes.IsSet() && shapes.Type() == ""; isList && c.imported && shapes.Len() < c.outputs.Len() {
		c.add(ShortOutputShapes, finding.Error, "_output_shapes",
			fmt.Sprintf("_output_shapes has %s for %s", words.Count(shapes.Len(), "shape"), words.Count(c.outputs.Len(), "output")))
	}
}

func (c *formChecker) checkAttrs() {
	for _, p := range c.op.CheckNode(c.node.Attrs, c.inputs.Len()) {
		switch {
		case p.Fault != registry.UnknownAttr || c.target.GraphDefVersion < ignoresUnknownAttrs:
			c.add(faultRules[p.Fault], finding.Error, p.Attr, p.Message)
		case inert.Attr(c.node.Op, p.Attr):
			c.add(UnknownAttr, finding.Warning, p.Attr, p.Message+"; it is ignored, and has no effect on results")
		case c.holdsDefault(p.Attr):
			c.add(UnknownAttr, finding.Warning, p.Attr, p.Message+"; it is ignored, and holds its default")
		default:
			c.add(UnknownAttr, finding.Error, p.Attr, p.Message+"; it is ignored, so the model may compute something else")
		}
	}
}

// holdsDefault reports whether an attr that the target lacks holds the value that
// stands for the op without it.
func (c *formChecker) holdsDefault(attr string) bool {
	return c.source.Neutral(c.op, attr).Equal(c.node.Attrs.Get(attr))
}

// checkValues looks into the values of the op's attrs.
func (c *formChecker) checkValues() {
	for _, a := range c.node.Attrs {
		if c.op.Attr(a.Name) == nil {
			continue
		}
		if name := a.Value.Placeholder(); name != "" {
			c.placeholders = append(c.placeholders, name)
		}
		types := append(a.Value.DataTypes(), a.Value.TensorTypes()...)
		for _, t := range types {
			if t != 0 && !t.IsRef() && c.target.Lacks(t) {
				c.add(UnknownDataType, finding.Error, t.String(), fmt.Sprintf("the target does not have the dtype %s", t))
			}
		}
		pb := attrvalue.Outline(a.Value)
		for _, t := range append([]*tfpb.TensorProto{pb.GetTensor()}, pb.GetList().GetTensor()...) {
			if fault := tensor.FaultOf(t); t != nil && fault != "" {
				c.add(MalformedTensor, finding.Error, a.Name, fault)
			}
		}
		if c.node.Op == "Const" && a.Value.Type() == registry.TensorAttr {
			if declared := c.node.Attrs.Get("dtype").DataType(); declared != 0 && declared != types[0] {
				c.add(ConstTypeMismatch, errorIf(c.runs), a.Name, fmt.Sprintf("dtype is %s but the tensor holds %s, so the node fails when it runs", declared, types[0]))
			}
		}
	}
	for _, name := range c.node.FuncNames() {
		if c.functions[name] == nil && c.target.Op(name) == nil {
			c.add(UnknownFunction, errorIf(c.runs), name, fmt.Sprintf("function %s is not in the library, so the node fails when it runs", name))
		}
	}
}

func (c *formChecker) checkDefaults() {
	listed := c.listedOp()
	if listed == nil {
		return
	}
	for _, was := range listed.Attrs {
		now := c.op.AttrValue(nil, was.Name)
		if was.Default.IsSet() && now.IsSet() && !c.node.Attrs.Get(was.Name).IsSet() && !was.Default.Equal(now) {
			c.add(DefaultDiffers, errorIf(c.runs && !slices.Contains(c.options.Accept, string(DefaultDiffers))), was.Name, fmt.Sprintf("attr %s is left out, which meant %s and in the target means %s", was.Name, was.Default, now))
		}
	}
}
