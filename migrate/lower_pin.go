package migrate

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

var unknownShape = &Rule{ID: "placeholder-unknown-shape",
	Doc: "Keeps the unknown rank that an empty Placeholder shape means up to producer 21."}

// pin reads the node as its source did.
func (x *expansion) pin(defs []*registry.Op) (*rulelang.Node, error) {
	p, def := x.planner, defs[0]
	attrs, implied := x.origin.Attrs, registry.NodeAttrs(nil)
	if slices.ContainsFunc(attrs, isFree) {
		attrs = slices.DeleteFunc(slices.Clone(attrs), isFree)
	}
	if def.Name == "Placeholder" && p.producer <= infer.LastLegacyProducer {
		shape, anyShape := attrs.Get("shape"), attrvalue.Shape(unknownRank())
		if !shape.IsSet() {
			implied = attrvalue.With(nil, "shape", anyShape)
		} else if infer.ShapeOf(attrvalue.Unwrap(shape).GetShape()).Rank() == 0 && p.resultProducer > infer.LastLegacyProducer {
			attrs, x.fired = attrvalue.With(attrs, "shape", anyShape), append(x.fired, unknownShape)
		}
	}
	more, err := p.source.Implied(defs, slices.Concat(attrs, implied))
	if err != nil {
		return nil, rulelang.Cannot(err.Error())
	}
	toResource := x.site.toResource
	if carrier := handleCarriers[def.Name]; toResource && carrier != "" {
		if def = p.target.Op(carrier); def == nil {
			return nil, rulelang.Cannotf("%s has no op %s", p.target, carrier)
		}
		attrs, x.fired, toResource = attrvalue.With(attrs, "T", attrvalue.Type(typeResource.DataType)), append(x.fired, carryHandle), false
	}
	n := rulelang.NodeOf(def, attrs, append(implied, more...), x.origin.DataInputs())
	if x.first = n; toResource {
		x.handled = n
		ports, _ := def.InputPorts(n.All())
		for i := range n.Inputs {
			if port, ok := ports.At(i); ok && p.rules.isHandle(n.Op, port.Arg) {
				n.Inputs[i].DType = typeResource
			}
		}
	}
	return n, nil
}

// malformed returns why the source itself rejects the model's own node, or nil.
// A rule would read some meaning into it.
func (x *expansion) malformed(n *rulelang.Node) error {
	if read, _ := ir.Origin(x.origin); n != x.first || read == nil {
		return nil
	}
	for _, problem := range n.Def.CheckNode(n.Attrs, len(n.Inputs)) {
		if problem.Fault == registry.ValueNotAllowed || problem.Fault == registry.BelowMinimum || problem.Fault == registry.WrongAttrType {
			return rulelang.Cannotf("it is not valid in its source either, so it has no meaning to keep: %s", problem.Message)
		}
	}
	return nil
}

// unknownDefaults returns a caveat if the node of a custom op leaves out an attr,
// and only the target says what that means.
func (x *expansion) unknownDefaults(n *rulelang.Node) []caveat {
	if len(n.Implied) == 0 || !x.planner.source.OnlyInTarget(n.Op) {
		return nil
	}
	a := n.Implied[0]
	return []caveat{{id: defaultCaveat, message: fmt.Sprintf("it leaves out attr %s, which means %.80s in the target, and nothing says what it meant where "+
		"the model was made; name that version of the op with --from", a.Name, a.Value)}}
}

// unknownOp says why nothing can be done for an op without a definition.
func (p *planner) unknownOp(op string) error {
	if _, ok := outside.Lookup(op); ok {
		return p.missingOp(op)
	}
	return rulelang.Cannotf("no known registry has op %s; if it is a custom op, pass its definition with --extra-ops or --from", op)
}

// missingOp says that the target lacks an op, and how it may come to have it.
func (p *planner) missingOp(op string) error {
	line := p.line.String()
	inTensorFlow := slices.ContainsFunc(p.options.Known, func(r *registry.Registry) bool { return r.BuiltIn && r.Op(op) != nil })
	if inTensorFlow && !hasTensorFlow(p.target) {
		return rulelang.Cannotf("%s has no op %s, which is one of TensorFlow's. To name both, pass --to tf@VERSION --extra-ops %[1]s, "+
			"and --from once for each.", p.target, op)
	}
	if from, ok := outside.LookupFor(op, line); ok && !inTensorFlow {
		return rulelang.Cannotf("%s has no op %s. %s", p.target, op, from.Advice(line))
	}
	return rulelang.Cannotf("%s has no op %s", p.target, op)
}

// hasTensorFlow tells a registry with TensorFlow's own ops from a library's.
func hasTensorFlow(r *registry.Registry) bool {
	return r.Op("NoOp") != nil || r.Op("Placeholder") != nil || r.Op("Const") != nil
}
