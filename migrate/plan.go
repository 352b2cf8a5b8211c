package migrate

import (
	"slices"
	"strconv"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// plan is what replaces a node. It holds no names, so one plan serves every
// node of a kind unless it is local.
type plan struct {
	// refusal is why there is no plan, or "".
	refusal string
	// drafts are the new nodes, each after its inputs. The last takes the old
	// name. There are none if the node stays as it is.
	drafts []placedDraft
	rules  []*Rule
	// lifted lists the free attrs that become false.
	lifted []string
	// unused lists the node's data inputs that no draft reads.
	unused []int
	// inputs has the dtype of each data input.
	inputs []tensor
	// before has the outputs under each definition that the node may have had,
	// and after those of the last draft. kept counts the ones that survive.
	before []registry.Ports
	after  registry.Ports
	kept   int
}

type placedDraft struct {
	draft
	ports  registry.Ports
	suffix string
}

type planKey struct {
	nodeKind
	toResource, spellsDefaults bool
}

// lastLegacyPlaceholder is the last producer for which an empty shape means
// unknown rank.
const lastLegacyPlaceholder = 21

func (b *bodyRewrite) planFor(n *graph.Node) (*plan, error) {
	key := planKey{kindOf(n), b.toResource[n], b.spellsDefaults()}
	if p := b.plans[key]; p != nil {
		return p, nil
	}
	x := &expansion{bodyRewrite: b, origin: n}
	p, err := x.plan(key.toResource)
	if isCannot(err) {
		p, err = &plan{refusal: err.Error()}, nil
	}
	if err == nil && !x.local {
		b.plans[key] = p
	}
	return p, err
}

func (x *expansion) plan(toResource bool) (*plan, error) {
	defs := x.sources.definitions(x.origin)
	if len(defs) == 0 {
		return nil, cannotf("no known registry has op %s; if it is a custom op, pass its definition with --extra-ops or --from", x.origin.Op)
	}
	n, err := x.pin(defs, toResource)
	if err != nil {
		return nil, err
	}
	x.first = n
	result, err := x.lower(n)
	if err != nil {
		return nil, err
	}
	p := &plan{inputs: n.inputs, kept: len(result.tensors), after: x.outputsOf(result.draft).ports}
	for _, def := range defs {
		ports, _ := def.OutputPorts(n.all())
		p.before = append(p.before, ports)
	}
	if p.lifted = x.unmetDemands(); len(p.lifted) > 0 {
		x.fired = append(x.fired, liftDemand)
	}
	for _, rule := range x.fired {
		if !slices.Contains(p.rules, rule) {
			p.rules = append(p.rules, rule)
		}
	}
	if len(p.rules) == 0 || p.after.Len() > maxPorts { // No rule replaces a node that wide.
		p.kept = p.before[0].Len()
	}
	if len(p.rules) > 0 {
		x.place(p, result.draft, toResource)
	}
	return p, nil
}

// pin reads the node as its source did.
func (x *expansion) pin(defs []*registry.Op, toResource bool) (*node, error) {
	n := &node{op: x.origin.Op, def: defs[0], attrs: slices.DeleteFunc(slices.Clone(x.origin.Attrs), isFree), toResource: toResource}
	if n.op == "Placeholder" && x.graph.Producer <= lastLegacyPlaceholder {
		shape, anyShape := n.attrs.Get("shape"), attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Shape{Shape: unknownRank()}})
		if !shape.IsSet() {
			n.implied = withAttr(nil, "shape", anyShape)
		} else if shapeFact(attrvalue.Unwrap(shape).GetShape()).rank() == 0 && x.resultProducer() > lastLegacyPlaceholder {
			n.attrs, x.fired = withAttr(n.attrs, "shape", anyShape), append(x.fired, unknownShape)
		}
	}
	implied, err := x.sources.implied(defs, n.all())
	if err != nil {
		return nil, err
	}
	n.implied = append(n.implied, implied...)
	if toResource && handleCarriers[n.op] != "" {
		n.op, n.toResource = handleCarriers[n.op], false
		resource, _ := toAttr(typeResource, registry.TypeAttr)
		n.def, n.attrs, x.fired = x.target.Op(n.op), withAttr(n.attrs, "T", resource), append(x.fired, carryHandle)
		if n.def == nil {
			return nil, cannotf("%s has no op %s", x.target, n.op)
		}
	}
	attrs := n.all()
	ports, _ := n.def.InputPorts(attrs)
	for i := range x.origin.DataInputs() {
		port, ok := ports.At(i)
		t := tensor{external, i, portType(port, attrs)}
		if ok && n.toResource && x.isHandle(n.op, port.Arg) {
			t.dtype = typeResource
		}
		n.inputs = append(n.inputs, t)
	}
	return n, nil
}

func unknownRank() *tfpb.TensorShapeProto { return &tfpb.TensorShapeProto{UnknownRank: true} }

// inheritedAttrs are the free attrs that say where a node runs. Every new node
// takes them from the one it replaces.
var inheritedAttrs = []string{"_class", "_tpu_replicate", "_xla_outside_compilation", "_XlaCompile", "_XlaScope"}

// place fills p with the drafts on which root depends.
func (x *expansion) place(p *plan, root int, toResource bool) {
	live, read := map[int]bool{root: true}, map[int]bool{}
	for i := root; i >= 0; i-- {
		for _, t := range x.drafts[i].inputs {
			if live[i] && t.draft == external {
				read[t.index] = true
			} else if live[i] {
				live[t.draft] = true
			}
		}
	}
	for i := range p.inputs {
		if !read[i] {
			p.unused = append(p.unused, i)
		}
	}
	position := map[int]int{external: external}
	for i, d := range x.drafts[:root+1] {
		if !live[i] {
			continue
		}
		position[i] = len(p.drafts)
		placed := placedDraft{draft: draft{def: d.def, attrs: slices.Clone(d.attrs), inputs: slices.Clone(d.inputs)}}
		placed.ports, _ = d.def.OutputPorts(d.attrs)
		for j, t := range d.inputs {
			placed.inputs[j].draft = position[t.draft]
		}
		for _, a := range x.origin.Attrs {
			if slices.Contains(p.lifted, a.Name) {
				a.Value, _ = toAttr(boolean(false), registry.BoolAttr)
			}
			if i == root && isFree(a) || slices.Contains(inheritedAttrs, a.Name) {
				placed.attrs = append(placed.attrs, a)
			}
		}
		if i == root {
			placed.attrs = withOutputShapes(placed.attrs, p, toResource)
		} else {
			placed.suffix = "/" + d.def.Name + "_" + strconv.Itoa(len(p.drafts))
		}
		placed.attrs = sorted(placed.attrs)
		p.drafts = append(p.drafts, placed)
	}
}

// withOutputShapes gives _output_shapes one entry for each output of the new
// node. A handle does not keep its shape when it becomes a resource.
func withOutputShapes(attrs registry.NodeAttrs, p *plan, toResource bool) registry.NodeAttrs {
	shapes := attrvalue.Unwrap(attrs.Get("_output_shapes")).GetList().GetShape()
	if len(shapes) == 0 || !toResource && p.after.Len() == p.before[0].Len() {
		return attrs
	}
	adjusted := new(tfpb.AttrValue_ListValue)
	for i := range min(p.after.Len(), maxPorts) {
		if port, _ := p.after.At(i); i < min(len(shapes), p.kept) && (!toResource || port.Type != typeResource.DataType) {
			adjusted.Shape = append(adjusted.Shape, shapes[i])
		} else {
			adjusted.Shape = append(adjusted.Shape, unknownRank())
		}
	}
	return withAttr(attrs, "_output_shapes", attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: adjusted}}))
}
