package migrate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

// builtIn is a word that rules have beyond the language's own, since it is about
// the migration or the graph. docs/models/rule-files.md describes each.
type builtIn struct {
	arity int
	call  func(a *application, args []rulelang.Value) (rulelang.Value, error)
}

var builtIns = map[string]builtIn{
	"rejected":     named(func(a *application) rulelang.Value { return rulelang.Bool(a.rejected) }),
	"lacks_kernel": named(func(a *application) rulelang.Value { return rulelang.Bool(a.lacksKernel) }),
	"original":     named(func(a *application) rulelang.Value { return rulelang.Bool(a.node == a.x.first) }),
	"has_op": unary("an op's name", func(a *application, op rulelang.Text) (rulelang.Value, error) {
		return rulelang.Bool(a.x.planner.target.Op(string(op)) != nil), nil
	}),
	"has_kernel": binary("an op's name and a dtype", hasKernel),
	"used": unary("the index of an output", func(a *application, output rulelang.Int) (rulelang.Value, error) {
		return rulelang.Bool(a.x.used(a.node, int(output))), nil
	}),
	"op_of":    unary("a tensor", opOf),
	"input_of": binary("a tensor and a position", inputOf),
	"einsum": binary("an equation and a list of tensors", func(a *application, equation rulelang.Text, inputs rulelang.List) (rulelang.Value, error) {
		return einsum(rulelang.Builder{Emitter: a}, equation, inputs)
	}),
	"sums_alone": unary("an equation", func(_ *application, equation rulelang.Text) (rulelang.Value, error) {
		return rulelang.Bool(sumsAlone(equation)), nil
	}),

	"integers":    binary("a serialized message and the number of a field", integersOf),
	"combiner":    unary("a function", combinerOf),
	"elementwise": binary("a function and a list of tensors", elementwise),

	"differs": aboutBehaviour(func(a *application, b *behaviour.Behaviour) (bool, error) {
		return slices.Contains(b.Ops, a.node.Op) && a.x.verdict(a.node, b).Mend, nil
	}),
	"target_before": aboutBehaviour(func(a *application, b *behaviour.Behaviour) (bool, error) {
		return b.SideOf(a.x.planner.route().Target) == behaviour.Before, nil
	}),
	"source_before": aboutBehaviour(func(a *application, b *behaviour.Behaviour) (bool, error) {
		route := a.x.planner.route()
		if some, all := b.Crossing(route); some && !all {
			return false, errUnclearSource
		}
		return b.SideOf(route.Source[0]) == behaviour.Before, nil
	}),
	"source_stated": named(func(a *application) rulelang.Value { return rulelang.Bool(a.x.planner.source.Stated()) }),

	// GraphDef versions are for users' rules. Ours name a behaviour.
	"producer": named(func(a *application) rulelang.Value { return rulelang.Int(a.x.planner.producer) }),
	"target": named(func(a *application) rulelang.Value {
		return rulelang.Int(cmp.Or(a.x.planner.target.GraphDefVersion, math.MaxInt32))
	}),
	"source": named(func(a *application) rulelang.Value {
		low, _ := a.x.planner.source.GraphDefVersions()
		return rulelang.Int(low)
	}),
	"made_before": unary("a GraphDef version", func(a *application, version rulelang.Int) (rulelang.Value, error) {
		low, high := a.x.planner.source.GraphDefVersions()
		if low < int(version) && high >= int(version) {
			return nil, errUnclearSource
		}
		return rulelang.Bool(low < int(version)), nil
	}),
	"stated_before": unary("a GraphDef version", func(a *application, version rulelang.Int) (rulelang.Value, error) {
		_, high := a.x.planner.source.GraphDefVersions()
		return rulelang.Bool(a.x.planner.source.Stated() && high < int(version)), nil
	}),
}

const errUnclearSource = rulelang.Cannot("what it computes depends on the release that made the model, which the model does not tell; say which with --from")

func vocabulary() rulelang.Vocabulary {
	words := rulelang.Vocabulary{}
	for word, b := range builtIns {
		words[word] = b.arity
	}
	return words
}

func named(f func(*application) rulelang.Value) builtIn {
	return builtIn{rulelang.Name, func(a *application, _ []rulelang.Value) (rulelang.Value, error) { return f(a), nil }}
}

func unary[A rulelang.Value](want string, f func(*application, A) (rulelang.Value, error)) builtIn {
	return builtIn{1, rulelang.OneArg(want, f)}
}

func binary[A, B rulelang.Value](want string, f func(*application, A, B) (rulelang.Value, error)) builtIn {
	return builtIn{2, rulelang.TwoArgs(want, f)}
}

func aboutBehaviour(f func(*application, *behaviour.Behaviour) (bool, error)) builtIn {
	return unary("the ID of a behaviour", func(a *application, id rulelang.Text) (rulelang.Value, error) {
		b := behaviour.ByID(string(id))
		if b == nil {
			return nil, fmt.Errorf("there is no behaviour %s", id)
		}
		yes, err := f(a, b)
		return rulelang.Bool(yes), err
	})
}

// hasKernel reports whether the target runs an op, without a GPU unless one was
// chosen, with a dtype for its first type attr.
func hasKernel(a *application, op rulelang.Text, t rulelang.DType) (rulelang.Value, error) {
	p := a.x.planner
	def := p.target.Op(string(op))
	if def == nil || p.target.Lacks(t.DataType) && t.Placeholder == "" {
		return rulelang.Bool(false), nil
	}
	for _, arg := range slices.Concat(def.Inputs, def.Outputs) {
		if arg.TypeAttr != "" {
			v, _ := rulelang.ToAttr(t, def.Attr(arg.TypeAttr).Type)
			attrs := attrvalue.With(anyTypes(def), arg.TypeAttr, v)
			allowed := t.Placeholder != "" || def.Attr(arg.TypeAttr).Accepts(v)
			return rulelang.Bool(allowed && behaviour.KernelGap(p.target.Release, def, attrs, p.options.Device) == behaviour.NoGap), nil
		}
	}
	return rulelang.Bool(behaviour.KernelGap(p.target.Release, def, nil, p.options.Device) == behaviour.NoGap), nil
}

// producerOf returns the node that computes a tensor of the model, looking
// through Identity. It returns None where a signature feeds one on the way.
func (x *expansion) producerOf(t rulelang.Tensor) ir.ID {
	if t.Node != rulelang.External {
		return ir.None
	}
	return x.site.scope.Computes(x.value(t))
}

func opOf(a *application, t rulelang.Tensor) (rulelang.Value, error) {
	return rulelang.Text(a.x.opOf(t)), nil
}

func (x *expansion) opOf(t rulelang.Tensor) string {
	if t.Node != rulelang.External {
		return x.drafts[t.Node].def.Name
	}
	return ask(x, t, (*ir.Scope).OpOf, func(a, b string) bool { return a == b })
}

func inputOf(a *application, t rulelang.Tensor, position rulelang.Int) (rulelang.Value, error) {
	x, s := a.x, a.x.site.scope
	if t.Node != rulelang.External {
		if inputs := x.drafts[t.Node].inputs; position >= 0 && int(position) < len(inputs) {
			return inputs[position], nil
		}
	} else if id := x.producerOf(t); id.IsNode() {
		if inputs := s.Inputs(id); position >= 0 && int(position) < len(inputs) && inputs[position] != ir.NoValue {
			dtype, _ := s.Type(inputs[position])
			x.far = append(x.far, inputs[position])
			return rulelang.Tensor{Node: rulelang.External, Index: len(x.first.Inputs) + len(x.far) - 1, DType: rulelang.DType{DataType: dtype}}, nil
		}
	}
	return nil, rulelang.Cannot("the graph does not show where one of its inputs comes from")
}
