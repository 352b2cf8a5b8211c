package migrate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// application is one rule at work on one node. It is the host of the rule's
// expressions.
type application struct {
	x                     *expansion
	rule                  *Rule
	node                  *rulelang.Node
	rejected, lacksKernel bool

	scope   rulelang.Scope
	carried bool // whether a call has taken over the node's attrs
}

// run applies the rule, if it is meant for the node.
func (a *application) run() (result rulelang.Outputs, tried bool, err error) {
	a.scope = rulelang.Scope{Host: a, Node: a.node, Budget: &a.x.budget, Lets: a.rule.text.Lets}
	if tried, err = a.applies(); tried && err == nil {
		if err = a.x.malformed(a.node); err == nil {
			result, err = a.apply()
		}
	}
	return result, tried, a.blame(err)
}

// blame turns a fault in the rule's expressions into an error for its author.
func (a *application) blame(err error) error {
	fault, isFault := errors.AsType[*rulelang.Fault](rulelang.At(a.rule.text.Line, err))
	if placed, ok := errors.AsType[*inputerr.Error](err); ok {
		return placed
	} else if !isFault {
		return err
	}
	if a.rule.builtIn { // Those are proven on sound nodes, and no user can correct one.
		return rulelang.Cannotf("the node is malformed: %v", fault)
	}
	return inputerr.At(a.rule.file(), fault.Line, "rule %s, on node %s: %v", a.rule.ID, a.x.origin.Name, fault).Try("Correct the rule.")
}

func (a *application) applies() (bool, error) {
	text, toResource := a.rule.text, a.node == a.x.handled
	switch {
	case (text.Handles != nil) != toResource:
		return false, nil
	case text.Trigger != nil:
		// Such a rule often emits its own op, in a form that the target can run.
		if slices.Contains(a.x.active, a.rule) {
			return false, nil
		}
		if triggered, err := a.scope.Holds(text.Trigger); !triggered {
			return false, err
		}
	case !a.rejected && !toResource:
		return false, nil
	}
	if text.When == nil {
		return true, nil
	}
	return a.scope.Holds(text.When)
}

func (a *application) apply() (none rulelang.Outputs, _ error) {
	x, rule := a.x, a.rule
	if at := slices.Index(x.active, rule); at >= 0 {
		return none, x.loop(append(slices.Clone(x.active[at:]), rule))
	}
	x.active = append(x.active, rule)
	defer func() { x.active = x.active[:len(x.active)-1] }()

	if rule.Refuses {
		return none, rulelang.Cannot(strings.TrimSuffix(rule.Doc, "."))
	}
	for _, need := range rule.text.Requires {
		if ok, err := a.scope.Holds(need.That); !ok {
			return none, cmp.Or(err, error(rulelang.Cannot(need.Else)))
		}
	}
	x.fired = append(x.fired, rule)
	result, err := a.result()
	if err != nil {
		return none, err
	}
	if !a.carried {
		if lost := a.unaccounted(rule.reads); len(lost) > 0 {
			return none, rulelang.Cannotf("the rule does not allow for attr %s", lost[0])
		}
	}
	return asOriginal(result, a.node, rule.text.Handles)
}

// loop reports rules that need each other. Two built-in ones do where a target
// has neither the old form of an op nor the new.
func (x *expansion) loop(rules []*Rule) error {
	var ids []string
	for _, r := range rules {
		ids = append(ids, r.ID)
	}
	at := slices.IndexFunc(rules, func(r *Rule) bool { return !r.builtIn })
	if at < 0 {
		return rulelang.Cannot("that leads back to the same rule")
	}
	return inputerr.At(rules[at].file(), rules[at].text.Line, "the rules loop on node %s: %s", x.origin.Name, strings.Join(ids, " -> ")).
		Try("%s accepts none of their results. Add a when condition that ends the loop.", x.planner.target)
}

func (a *application) result() (none rulelang.Outputs, _ error) {
	text := a.rule.text
	if text.Become != nil {
		return a.scope.Become(text.Become)
	}
	if text.Renames != nil {
		return a.renamed()
	}
	tensors := make([]rulelang.Tensor, len(text.Outputs))
	for i, e := range text.Outputs {
		v, err := a.scope.Eval(e)
		if err != nil {
			return none, err
		}
		if tensors[i], err = rulelang.As[rulelang.Tensor](v, "a tensor"); err != nil {
			return none, rulelang.At(e.Line, err)
		}
	}
	return a.x.gather(tensors)
}

func (a *application) renamed() (none rulelang.Outputs, err error) {
	text := a.rule.text
	call := rulelang.Call{Op: text.Renames[a.node.Op], Set: rulelang.Settings{}, Like: a.node.Def}
	a.Carry(&call, a.rule.reads)
	for _, name := range slices.Sorted(maps.Keys(text.Attrs)) {
		if call.Set[name], err = a.scope.Eval(text.Attrs[name]); err != nil {
			return none, err
		}
	}
	if call.Args, err = a.node.Args(); err != nil {
		return none, err
	}
	return a.Emit(call)
}

// asOriginal presents a result as the outputs of the node that it replaces.
func asOriginal(result rulelang.Outputs, n *rulelang.Node, handles []string) (rulelang.Outputs, error) {
	attrs := n.All()
	ports, ok := n.Def.OutputPorts(attrs)
	if !ok || ports.Len() > maxPorts {
		return result, rulelang.Cannot("its outputs cannot be counted, or are too many")
	}
	result.Ports, result.Tensors = ports, result.Tensors[:min(len(result.Tensors), ports.Len())]
	for i, t := range result.Tensors {
		port, _ := ports.At(i)
		want := rulelang.PortType(port, attrs)
		if slices.Contains(handles, port.Arg.Name) {
			want = typeResource
		}
		if t.DType != want {
			return result, rulelang.Cannotf("output %s would change from %s to %s", port.Arg.Name, want, t.DType)
		}
	}
	return result, nil
}

// Carry passes the node's attrs to a call.
func (a *application) Carry(call *rulelang.Call, read map[string]bool) {
	a.carried = true
	call.Carry, call.Needs = a.node.All(), a.unaccounted(read)
}

// unaccounted lists the node's attrs that bear on its result, and that are not
// read and that the rule does not drop. Unless they pass to a new node, the rule
// must not apply: it may have been written before they existed.
func (a *application) unaccounted(read map[string]bool) []string {
	var names []string
	for _, attr := range a.node.All() {
		if !read[attr.Name] && !slices.Contains(a.rule.text.Drops, attr.Name) && !structural(a.node.Def, attr.Name) && a.x.planner.droppable(a.node.Def, attr) == nil {
			names = append(names, attr.Name)
		}
	}
	return names
}

// structural reports whether an attr only gives the type or length of args.
func structural(def *registry.Op, attr string) bool {
	uses := func(a registry.Arg) bool { return a.TypeAttr == attr || a.NumberAttr == attr || a.TypeListAttr == attr }
	return slices.ContainsFunc(def.Inputs, uses) || slices.ContainsFunc(def.Outputs, uses)
}

func (a *application) Emit(call rulelang.Call) (rulelang.Outputs, error) { return a.x.Emit(call) }

func (a *application) Fact(t rulelang.Tensor) infer.Fact { return a.x.fact(t) }

func (a *application) InputName(t rulelang.Tensor) string {
	if t.Node == rulelang.External && t.Index < len(a.x.first.Inputs) {
		a.x.local = true
		return a.x.origin.Inputs[t.Index]
	}
	return ""
}

func (a *application) Absent(name string) (registry.Value, bool) {
	source := a.x.planner.source
	if !slices.ContainsFunc(source.Versions(a.node.Op), func(def *registry.Op) bool { return rulelang.Has(def, name) }) {
		return registry.Value{}, false
	}
	return source.Neutral(a.node.Def, name), true
}

func (a *application) Ask(word string, args []rulelang.Value) (rulelang.Value, error) {
	return builtIns[word].call(a, args)
}
