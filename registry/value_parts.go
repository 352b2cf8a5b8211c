package registry

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// TensorTypes returns the dtype of each tensor in a tensor or list(tensor) value.
func (v Value) TensorTypes() []DataType {
	if t := v.outline().GetTensor(); t != nil {
		return []DataType{DataType(t.GetDtype())}
	}
	var types []DataType
	for _, t := range v.outline().GetList().GetTensor() {
		types = append(types, DataType(t.GetDtype()))
	}
	return types
}

// FuncNames returns the functions in a func or list(func) value, and those in
// the attrs given to them, in no particular order.
func (v Value) FuncNames() []string {
	if v.outline().GetFunc() == nil && len(v.outline().GetList().GetFunc()) == 0 {
		return nil
	}
	var names []string
	for todo := []*tfpb.AttrValue{v.pb()}; len(todo) > 0; todo = todo[1:] {
		for _, f := range append([]*tfpb.NameAttrList{todo[0].GetFunc()}, todo[0].GetList().GetFunc()...) {
			if f.GetName() != "" {
				names = append(names, f.GetName())
			}
			todo = slices.AppendSeq(todo, maps.Values(f.GetAttr()))
		}
	}
	return names
}
