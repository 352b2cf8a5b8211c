package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// settings are the attrs that a call sets.
type settings map[string]value

// opCall is a request for a new node.
type opCall struct {
	op   string
	set  settings
	args list // one for each input arg
	// carry is the attrs of the node being replaced, of which the new op takes
	// those that it has. It must have the ones in needs.
	carry registry.NodeAttrs
	needs []string
	// like stands in for the op's definition where no registry has one.
	like *registry.Op
}

// made is a node after lowering: the draft that stands for it, and the outputs
// that it has there.
type made struct {
	draft int
	outputs
}

// value returns the node's one output, or else all of them.
func (m made) value() value {
	if port, _ := m.ports.At(0); m.ports.Len() == 1 && len(m.tensors) == 1 && !isListArg(port.Arg) {
		return m.tensors[0]
	}
	return m.outputs
}

// tensorOp adds an op that has one output.
func (x *expansion) tensorOp(op string, set settings, args ...value) (tensor, error) {
	made, err := x.emit(opCall{op: op, set: set, args: args})
	if err != nil {
		return tensor{}, err
	}
	return as[tensor](made.value(), "one output")
}

// emit adds a node, rewritten in turn if the target does not accept it. The
// call is read by the target's definition where it suits, and otherwise by the
// newest that does.
func (x *expansion) emit(call opCall) (made, error) {
	defs := x.sources.versions(call.op)
	if len(defs) == 0 && call.like != nil {
		defs = []*registry.Op{call.like}
	}
	if len(defs) == 0 {
		return made{}, cannotf("it needs op %s, which no registry in use has", call.op)
	}
	var first error
	for _, def := range defs {
		n, err := x.bind(def, call)
		if err == nil {
			return x.lower(n)
		}
		// A call that suits no definition in form is the rule's fault.
		if first == nil || isCannot(err) && !isCannot(first) {
			first = err
		}
	}
	return made{}, first
}

// bind builds the node that a call means under one definition, inferring type
// and length attrs from the inputs and turning literals into constants.
func (x *expansion) bind(def *registry.Op, call opCall) (*node, error) {
	if len(call.args) != len(def.Inputs) {
		return nil, fmt.Errorf("%s takes %d inputs, not %d", call.op, len(def.Inputs), len(call.args))
	}
	for _, name := range slices.Sorted(maps.Keys(call.set)) {
		if def.Attr(name) == nil {
			return nil, fmt.Errorf("%s has no attr %s", call.op, name)
		}
	}
	for _, name := range call.needs {
		if def.Attr(name) == nil {
			return nil, cannotf("%s has no place for attr %s", call.op, name)
		}
	}
	set := settings{}
	maps.Copy(set, call.set)
	for i, arg := range def.Inputs {
		if t, ok := firstTensor(call.args[i]); ok && arg.TypeAttr != "" && set[arg.TypeAttr] == nil {
			set[arg.TypeAttr] = t.dtype
		}
	}
	n := &node{op: call.op, def: def}
	for i := range def.Inputs {
		tensors, err := x.bindArg(&def.Inputs[i], call.args[i], set)
		if err != nil {
			return nil, err
		}
		n.inputs = append(n.inputs, tensors...)
	}
	for _, attr := range def.Attrs {
		v := cmp.Or(call.carry.Get(attr.Name), attr.Default)
		if given := set[attr.Name]; given != nil {
			var ok bool
			if v, ok = toAttr(given, attr.Type); !ok {
				return nil, fmt.Errorf("attr %s of %s takes a %s, not %s", attr.Name, call.op, attr.Type, given)
			}
		}
		if !v.IsSet() {
			return nil, fmt.Errorf("%s needs a value for attr %s", call.op, attr.Name)
		}
		n.attrs = append(n.attrs, registry.NodeAttr{Name: attr.Name, Value: v})
	}
	var err error
	n.implied, err = x.sources.implied([]*registry.Op{def}, n.attrs)
	return n, err
}

func (x *expansion) bindArg(arg *registry.Arg, given value, set settings) ([]tensor, error) {
	items := list{given}
	if isListArg(arg) {
		if all, ok := given.(outputs); ok {
			given = tensorList(all.tensors)
		}
		var err error
		if items, err = as[list](given, "a list for input "+arg.Name); err != nil {
			return nil, err
		}
	}
	if arg.TypeAttr != "" && set[arg.TypeAttr] == nil {
		set[arg.TypeAttr] = naturalType(given)
	}
	tensors, types := make([]tensor, len(items)), make(list, len(items))
	for i, item := range items {
		want, ok := set[arg.TypeAttr].(dtype)
		if arg.TypeListAttr != "" {
			want = naturalType(item)
		} else if !ok {
			want = dtype{DataType: arg.Type}
		}
		var err error
		if tensors[i], err = x.toTensor(item, want); err != nil {
			return nil, err
		}
		if types[i] = want; tensors[i].dtype != want {
			return nil, cannotf("input %s would get %s where it takes %s", arg.Name, tensors[i].dtype, want)
		}
	}
	if arg.NumberAttr != "" {
		set[arg.NumberAttr] = integer(len(items))
	}
	if arg.TypeListAttr != "" {
		set[arg.TypeListAttr] = types
	}
	return tensors, nil
}

// toTensor returns v itself, a Const for a literal, or a Pack for a list that
// holds tensors.
func (x *expansion) toTensor(v value, literalType dtype) (tensor, error) {
	switch v := v.(type) {
	case outputs, dtype, opaque:
		return as[tensor](v, "a tensor")
	case tensor:
		return v, nil
	}
	if _, ok := firstTensor(v); ok {
		return x.tensorOp("Pack", nil, v)
	}
	return x.constant(v, literalType)
}

func firstTensor(v value) (tensor, bool) {
	switch v := v.(type) {
	case tensor:
		return v, true
	case outputs:
		return firstTensor(tensorList(v.tensors))
	case list:
		for _, e := range v {
			if t, ok := firstTensor(e); ok {
				return t, true
			}
		}
	}
	return tensor{}, false
}
