package flatten

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// truth returns the bool scalar that Switch needs. If and While also take a
// scalar that is true unless it is zero, and any other tensor, which is true
// unless it is empty. Where TensorFlow would use Switch itself, they do not.
func (at *site) truth(t registry.DataType, v ir.Value, gate ...ir.ID) ir.Value {
	if v = at.identity(t, v, gate...); t == dtBool && at.node.Attrs.Get("_lower_using_switch_merge").Bool() {
		return v
	}
	outer := at.gate
	defer func() { at.gate = outer }()
	at.gate = []ir.ID{v.Node}
	nonzero := at.op("NotEqual", typed(t), at.op("Reshape", typed(t), v, at.vector(-1)), at.zero(t))
	return at.op("Select", typed(dtBool),
		at.ints("Equal", at.op("Rank", typed(t), v), at.scalar(0)),
		at.op("Any", nil, nonzero, at.scalar(0)),
		at.ints("Greater", at.op("Size", typed(t), v), at.scalar(0)))
}

func (at *site) branch() (outcome, error) {
	return at.oneOf([]ir.Value{at.truth(at.in[0], at.inputs[0], at.gate...)})
}

// choose lowers a Case, whose last branch also takes any index out of range.
func (at *site) choose() (outcome, error) {
	index := at.identity(dtInt32, at.inputs[0], at.gate...)
	at.gate = []ir.ID{index.Node}
	var taken []ir.Value
	for i := range at.parts {
		taken = append(taken, at.ints("Equal", index, at.scalar(int32(i))))
	}
	if len(taken) == 0 {
		return outcome{}, errors.New("it has no branches")
	}
	return at.oneOf(taken)
}

// oneOf passes the inputs down a chain of Switches, to the first arm that is
// taken, or else the last. A bool goes with them, to open that arm's gate and to
// show its end.
func (at *site) oneOf(taken []ir.Value) (outcome, error) {
	arms := at.parts
	types := append(slices.Clone(at.in[1:]), dtBool)
	rest := append(slices.Clone(at.inputs[1:]), at.identity(dtBool, taken[0]))
	ends := make([][]ir.Value, len(at.out)+1)
	for i, arm := range arms {
		given := slices.Clone(rest)
		for j := range rest {
			if i < len(arms)-1 {
				rest[j], given[j] = at.split(types[j], rest[j], taken[i])
			}
		}
		last := len(given) - 1
		o, err := at.inline(arm, arguments(given[:last], len(arms) > 1), at.out, []ir.ID{given[last].Node})
		if err != nil {
			return outcome{}, err
		}
		for j, v := range append(o.values, at.identity(dtBool, given[last], o.done...)) {
			ends[j] = append(ends[j], v)
		}
	}
	var o outcome
	for i, t := range at.out {
		o.values = append(o.values, at.merge(t, ends[i]...))
	}
	o.done = []ir.ID{at.merge(dtBool, ends[len(at.out)]...).Node}
	return o, nil
}

// unchanged reports whether a loop's body returns an arg as it got it.
func (b *body) unchanged(position int) bool {
	if position >= len(b.results) {
		return false
	}
	v := b.results[position]
	for steps := 0; steps < b.Len() && v.Node.IsNode() && b.Node(v.Node).Op == "Identity" && len(b.inputs[v.Node]) == 1; steps++ {
		v = b.inputs[v.Node][0]
	}
	return v.Node == ir.ArgID(position)
}

// loop lowers a While. What its body does not change enters once, as a constant
// of the loop. One more variable, a bool, opens the gate of each iteration and
// shows the loop's end.
func (at *site) loop() (outcome, error) {
	cond, step := at.parts[0], at.parts[1]
	at.gate = at.bundled(at.gate, manyControls)
	if len(cond.results) != 1 {
		return outcome{}, fmt.Errorf("its condition has %d results", len(cond.results))
	}
	frame := attrvalue.Text(at.Fresh(shortened(at.node.Name) + "/frame"))
	parallel := attrvalue.Int(cmp.Or(at.node.Attrs.Get("parallel_iterations").Int(), 10))
	pace := len(at.inputs)
	types, starts := append(slices.Clone(at.in), dtBool), append(slices.Clone(at.inputs), at.zero(dtBool))
	entered, before := make([]ir.Value, len(types)), make([]argument, len(types))
	for i, t := range types {
		constant := i != pace && step.unchanged(i)
		entered[i] = at.enter(t, starts[i], attrs{"frame_name": frame, "is_constant": attrvalue.Bool(constant), "parallel_iterations": parallel})
		if before[i] = (argument{entered[i], !constant}); !constant {
			before[i].Value = at.merge(t, entered[i], entered[i])
		}
	}

	predicate, _ := cond.Type(cond.results[0])
	test, err := at.inline(cond, before[:pace], []registry.DataType{predicate}, []ir.ID{before[pace].Node})
	if err != nil {
		return outcome{}, err
	}
	again := at.op("LoopCond", nil, at.truth(predicate, test.values[0], append(test.done, before[pace].Node)...))
	inside, exits := slices.Clone(before), make([]ir.Value, len(types))
	for i, t := range types {
		if before[i].gated {
			id := at.op("Switch", typed(t), before[i].Value, again).Node
			exits[i], inside[i].Value = at.op("Exit", typed(t), ir.Value{Node: id}), at.identity(t, ir.Value{Node: id, Index: 1})
		}
	}

	next, err := at.inline(step, inside[:pace], at.in, []ir.ID{inside[pace].Node})
	if err != nil {
		return outcome{}, err
	}
	// The condition waits for this, so no iteration starts before the reads and
	// writes of the last are over.
	next.values = append(next.values, at.identity(dtBool, inside[pace].Value, next.done...))
	wait := at.gate
	if len(step.effects)+len(cond.effects) > 0 {
		wait = []ir.ID{exits[pace].Node}
	}
	for i, t := range types {
		switch {
		case before[i].gated:
			at.wire(before[i].Node, []ir.Value{entered[i], at.op("NextIteration", typed(t), next.values[i])})
		case len(wait) > 0:
			exits[i] = at.identity(t, starts[i], wait...)
		default:
			exits[i] = starts[i]
		}
	}
	return outcome{exits[:pace], []ir.ID{exits[pace].Node}}, nil
}
