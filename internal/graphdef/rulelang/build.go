package rulelang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// Settings are the attrs that a call sets.
type Settings map[string]Value

// Call is a request for a new node.
type Call struct {
	Op   string
	Set  Settings
	Args List // one for each input arg
	// Carry is the attrs of the node being replaced, of which the new op takes
	// those that it has. It must have the ones in Needs.
	Carry registry.NodeAttrs
	Needs []string
	// Like stands in for the op's definition where no registry has one.
	Like *registry.Op
}

// Emitter adds nodes.
type Emitter interface {
	// Emit adds a node, or whatever stands for it.
	Emit(Call) (Outputs, error)
}

// Builder makes nodes out of values.
type Builder struct{ Emitter }

// Op adds an op that has one output.
func (b Builder) Op(op string, set Settings, args ...Value) (Tensor, error) {
	made, err := b.Emit(Call{Op: op, Set: set, Args: args})
	if err != nil {
		return Tensor{}, err
	}
	return As[Tensor](made.value(), "one output")
}

// Bind builds the node that a call means under one definition, inferring type
// and length attrs from the inputs and turning literals into constants.
func (b Builder) Bind(def *registry.Op, call Call) (*Node, error) {
	if len(call.Args) != len(def.Inputs) {
		return nil, fmt.Errorf("%s takes %d inputs, not %d", call.Op, len(def.Inputs), len(call.Args))
	}
	for _, name := range slices.Sorted(maps.Keys(call.Set)) {
		if def.Attr(name) == nil {
			return nil, fmt.Errorf("%s has no attr %s", call.Op, name)
		}
	}
	for _, name := range call.Needs {
		if def.Attr(name) == nil {
			return nil, Cannotf("%s has no place for attr %s", call.Op, name)
		}
	}
	set := Settings{}
	maps.Copy(set, call.Set)
	for i, arg := range def.Inputs {
		if t, ok := firstTensor(call.Args[i]); ok && arg.TypeAttr != "" && set[arg.TypeAttr] == nil {
			set[arg.TypeAttr] = t.DType
		}
	}
	n := &Node{Op: call.Op, Def: def, Attrs: make(registry.NodeAttrs, 0, len(def.Attrs))}
	for i := range def.Inputs {
		tensors, err := b.bindArg(&def.Inputs[i], call.Args[i], set)
		if err != nil {
			return nil, err
		}
		n.Inputs = append(n.Inputs, tensors...)
	}
	for _, attr := range def.Attrs {
		v := cmp.Or(call.Carry.Get(attr.Name), attr.Default)
		if given := set[attr.Name]; given != nil {
			var ok bool
			if v, ok = ToAttr(given, attr.Type); !ok {
				return nil, fmt.Errorf("attr %s of %s takes a %s, not %s", attr.Name, call.Op, attr.Type, given)
			}
		}
		if !v.IsSet() {
			return nil, fmt.Errorf("%s needs a value for attr %s", call.Op, attr.Name)
		}
		n.Attrs = append(n.Attrs, registry.NodeAttr{Name: attr.Name, Value: v})
	}
	return n, nil
}

func (b Builder) bindArg(arg *registry.Arg, given Value, set Settings) ([]Tensor, error) {
	items := List{given}
	if arg.IsList() {
		if all, ok := given.(Outputs); ok {
			given = TensorList(all.Tensors)
		}
		var err error
		if items, err = As[List](given, "a list for input "+arg.Name); err != nil {
			return nil, err
		}
	}
	if arg.TypeAttr != "" && set[arg.TypeAttr] == nil {
		set[arg.TypeAttr] = naturalType(given)
	}
	tensors, types := make([]Tensor, len(items)), make(List, len(items))
	for i, item := range items {
		want, ok := set[arg.TypeAttr].(DType)
		if arg.TypeListAttr != "" {
			want = naturalType(item)
		} else if !ok {
			want = DType{DataType: arg.Type}
		}
		var err error
		if tensors[i], err = b.ToTensor(item, want); err != nil {
			return nil, err
		}
		if types[i] = want; tensors[i].DType != want {
			return nil, Cannotf("input %s would get %s where it takes %s", arg.Name, tensors[i].DType, want)
		}
	}
	if arg.NumberAttr != "" {
		set[arg.NumberAttr] = Int(len(items))
	}
	if arg.TypeListAttr != "" {
		set[arg.TypeListAttr] = types
	}
	return tensors, nil
}

// ToTensor returns v itself, a Const for a literal, or a Pack for a list that
// holds tensors.
func (b Builder) ToTensor(v Value, literalType DType) (Tensor, error) {
	switch v := v.(type) {
	case Outputs, DType, Opaque:
		return As[Tensor](v, "a tensor")
	case Tensor:
		return v, nil
	}
	if _, ok := firstTensor(v); ok {
		return b.Op("Pack", nil, v)
	}
	return b.constant(v, literalType)
}

func firstTensor(v Value) (Tensor, bool) {
	switch v := v.(type) {
	case Tensor:
		return v, true
	case Outputs:
		return firstTensor(TensorList(v.Tensors))
	case List:
		for _, e := range v {
			if t, ok := firstTensor(e); ok {
				return t, true
			}
		}
	}
	return Tensor{}, false
}
