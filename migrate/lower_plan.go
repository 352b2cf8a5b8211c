package migrate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// planner decides what becomes of the nodes of one graph in one target.
type planner struct {
	target  *registry.Registry
	line    releasename.Line // the target's
	source  *provenance.Source
	route   func() behaviour.Route
	rules   ruleSet
	options Options
	// trains says that the model is a MetaGraph, which is there to be trained.
	trains bool
	// producer is the graph's, and resultProducer the one that it will have.
	producer, resultProducer int

	plans     map[planKey]*plan
	templates map[string]*opTemplates
}

func newPlanner(u *unit, target *registry.Registry) *planner {
	p := &planner{
		target: target, line: provenance.LineOf(target.Release), source: u.source.Towards(target), rules: newRuleSet(u.options.Rules), options: u.options,
		producer: u.graph.Producer, resultProducer: cmp.Or(target.GraphDefVersion, u.graph.Producer), plans: map[planKey]*plan{},
		trains: u.model.Kind == graph.MetaGraph, templates: map[string]*opTemplates{},
	}
	p.route = sync.OnceValue(func() behaviour.Route {
		return behaviour.RouteOf(p.source, p.producer, target.Release, u.options.Device, u.options.Accept)
	})
	return p
}

// site is a node in its graph.
type site struct {
	scope *ir.Scope
	id    ir.ID
	// toResource is set if the node's family changes its handles to resources.
	toResource bool
	// runs is false in a function that nothing calls, or that XLA compiles.
	runs bool
}

// plan is what replaces a node. It holds no names, so one plan serves every
// node of a kind, unless the graph around the node was asked.
type plan struct {
	// refusal is why there is no plan, or "".
	refusal string
	caveats []caveat
	// drafts are the new nodes, each after its inputs. The last takes the old
	// name. There are none if the node stays as it is.
	drafts []placedDraft
	rules  []*Rule
	// inputs has the dtype of each data input, and unused lists those that no
	// draft reads. Drafts count on past them into far: other tensors of the graph.
	inputs []rulelang.Tensor
	unused []int
	far    []ir.Value
	// before has the outputs under each definition that the node may have had,
	// and after those of the last draft. kept counts the ones that survive.
	before []registry.Ports
	after  registry.Ports
	kept   int
}

type placedDraft struct {
	def    *registry.Op
	attrs  registry.NodeAttrs
	inputs []rulelang.Tensor
	ports  registry.Ports
	suffix string
	holes  []hole
}

type planKey struct {
	ir.Kind
	setting
}

// setting is all that a plan takes from a site without asking the graph.
type setting struct{ toResource, runs, inFunction bool }

// maxPlans bounds the memory on a graph in which no two nodes are alike.
const maxPlans = 1 << 14

func (p *planner) planFor(at site) (*plan, error) {
	n := at.scope.Node(at.id)
	key := planKey{ir.KindOf(n), setting{at.toResource, at.runs, at.scope.InFunction()}}
	if known := p.plans[key]; known != nil {
		return known, nil
	}
	templates := p.templates[n.Op]
	if templates == nil {
		templates = new(opTemplates)
		p.templates[n.Op] = templates
	}
	if known := templates.find(at, key.setting); known != nil {
		return known, nil
	}
	x := &expansion{planner: p, site: at, origin: n}
	if templates.planned >= templatesAfter {
		x.origin = withStandIns(n)
	}
	made, err := x.plan()
	if rulelang.IsCannot(err) {
		made, err = &plan{refusal: err.Error()}, nil
	}
	if err != nil || x.local {
		return made, err
	}
	if templates.planned++; x.origin != n {
		templates.add(template{key.setting, n.DataInputs(), x.origin.Attrs, x.premises, made})
	}
	if x.premises == nil {
		if len(p.plans) >= maxPlans {
			clear(p.plans)
		}
		p.plans[key] = made
	}
	return made, nil
}

func (x *expansion) plan() (*plan, error) {
	defs := x.planner.source.Definitions(x.origin)
	if len(defs) == 0 {
		return nil, x.planner.unknownOp(x.origin.Op)
	}
	n, err := x.pin(defs)
	if err != nil {
		return nil, err
	}
	result, err := x.lower(n)
	if err != nil {
		return nil, err
	}
	p := &plan{inputs: n.Inputs, far: x.far, kept: len(result.Tensors), after: x.drafts[result.Node].ports}
	for _, def := range defs {
		ports, _ := def.OutputPorts(n.All())
		p.before = append(p.before, ports)
	}
	for _, rule := range x.fired {
		if !slices.Contains(p.rules, rule) {
			p.rules = append(p.rules, rule)
		}
	}
	if len(p.rules) == 0 || p.after.Len() > maxPorts { // No rule replaces a node that wide.
		p.kept = p.before[0].Len()
	}
	live := x.live(result.Node)
	for i, d := range x.drafts[:len(live)] {
		for _, c := range d.caveats {
			if live[i] {
				p.note(c)
			}
		}
	}
	for _, c := range x.kept {
		p.note(c)
	}
	p.caveats = append(p.caveats, x.unknownDefaults(n)...)
	if len(p.rules) > 0 {
		x.place(p, live)
		err = x.keepGradient(p)
		for i, d := range p.drafts {
			p.drafts[i].holes = holesIn(d.attrs, x.origin)
		}
	}
	return p, err
}

// note adds a caveat, unless the plan has one with its ID.
func (p *plan) note(c caveat) {
	if !slices.ContainsFunc(p.caveats, func(other caveat) bool { return other.id == c.id }) {
		p.caveats = append(p.caveats, c)
	}
}

// live marks the drafts on which root depends, and ends with root.
func (x *expansion) live(root int) []bool {
	live := make([]bool, root+1)
	live[root] = true
	for i := root; i >= 0; i-- {
		for _, t := range x.drafts[i].inputs {
			if live[i] && t.Node != rulelang.External {
				live[t.Node] = true
			}
		}
	}
	return live
}

// inheritedAttrs are the free attrs that say where a node runs. Every new node
// takes them from the one it replaces.
var inheritedAttrs = []string{"_class", "_tpu_replicate", "_xla_outside_compilation", "_XlaCompile", "_XlaScope"}

func isFree(a registry.NodeAttr) bool { return strings.HasPrefix(a.Name, "_") }

// place fills p with the live drafts.
func (x *expansion) place(p *plan, live []bool) {
	position, read := make([]int, len(live)), make([]bool, len(p.inputs)+len(p.far))
	for i, d := range x.drafts[:len(live)] {
		if !live[i] {
			continue
		}
		position[i] = len(p.drafts)
		placed := placedDraft{def: d.def, attrs: slices.Clone(d.attrs), inputs: slices.Clone(d.inputs), ports: d.ports}
		for j, t := range d.inputs {
			if t.Node == rulelang.External {
				read[t.Index] = true
			} else {
				placed.inputs[j].Node = position[t.Node]
			}
		}
		isRoot := i == len(live)-1
		for _, a := range x.origin.Attrs {
			// A label picks among the kernels of one op.
			if isRoot && isFree(a) && (a.Name != "_kernel" || d.def.Name == x.origin.Op) || slices.Contains(inheritedAttrs, a.Name) {
				placed.attrs = append(placed.attrs, a)
			}
		}
		if isRoot {
			placed.attrs = withOutputShapes(placed.attrs, p, x.site.toResource)
		} else {
			placed.suffix = "/" + strings.ReplaceAll(d.def.Name, ">", "_") + "_" + strconv.Itoa(len(p.drafts))
		}
		placed.attrs = attrvalue.Sorted(placed.attrs)
		p.drafts = append(p.drafts, placed)
	}
	for i := range p.inputs {
		if !read[i] {
			p.unused = append(p.unused, i)
		}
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
	return attrvalue.With(attrs, "_output_shapes", attrvalue.List(adjusted))
}

func unknownRank() *tfpb.TensorShapeProto { return &tfpb.TensorShapeProto{UnknownRank: true} }
