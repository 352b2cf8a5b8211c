package serve

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

var typeString = attrvalue.Type(registry.DataType(tfpb.DataType_DT_STRING))

// saver builds the nodes of a new Saver of format V2.
type saver struct {
	*ir.Scope
	loading *loader.Model
	// read is the one restore op, which yields the tensors in order.
	read    ir.ID
	tensors []loader.Saved
	// values has what is saved as each, or NoValue.
	values []ir.Value
	steps  []ir.ID
}

func newSaver(l *loader.Model) *saver {
	return &saver{Scope: l.Main, loading: l, read: l.Main.Emit("saver/restore", "RestoreV2", nil, nil)}
}

func (s *saver) add(tensor loader.Saved, value ir.Value) (restored ir.Value) {
	s.tensors, s.values = append(s.tensors, tensor), append(s.values, value)
	return ir.Value{Node: s.read, Index: len(s.tensors) - 1}
}

func (s *saver) restoreByName(variables []loader.Named) *saver {
	for _, v := range variables {
		id := s.Find(v.Variable)
		n, handle, dtype := s.Node(id), ir.Value{Node: id}, attrvalue.Type(v.DType)
		value, op, attrs := handle, "Assign", registry.NodeAttrs{{Name: "T", Value: dtype}, {Name: "validate_shape", Value: attrvalue.Bool(v.Shape.Size() >= 0)}}
		if n.Op == "VarHandleOp" {
			op, attrs = "AssignVariableOp", registry.NodeAttrs{{Name: "dtype", Value: dtype}}
			value = ir.Value{Node: s.Emit("saver/read/"+n.Name, "ReadVariableOp", attrs, []ir.Value{handle})}
		}
		s.steps = append(s.steps, s.Emit("saver/assign/"+n.Name, op, attrs, []ir.Value{handle, s.add(v.Saved, value)}))
	}
	return s
}

// takeOver makes some steps of the model's own saver, in the main graph, read from
// the new one. Restored is all that the old one reads.
func (s *saver) takeOver(steps []ir.ID, restored []loader.Restored) error {
	values, err := s.savedValues()
	if err != nil {
		return err
	}
	old, moved := map[ir.Value]loader.Saved{}, map[ir.Value]ir.Value{}
	for _, r := range restored {
		old[r.At.Value] = r.Saved
	}
	for _, id := range s.Reach(steps...).IDs() {
		inputs, texts := s.Inputs(id), slices.Clone(s.Node(id).Inputs)
		for i, v := range inputs {
			tensor, ok := old[v]
			if _, known := moved[v]; ok && !known {
				value, saves := values[[2]string{tensor.Key, tensor.Slice}]
				if !saves {
					value = ir.NoValue
				}
				moved[v] = s.add(tensor, value)
			}
			if ok {
				texts[i] = s.Spell(moved[v])
			}
		}
		if !slices.Equal(texts, s.Node(id).Inputs) {
			s.Edit(id, func(n *ir.Node) { n.Inputs = texts })
		}
	}
	s.steps = append(s.steps, steps...)
	return nil
}

// savedValues returns what the save ops of the main graph save, by key and slice.
func (s *saver) savedValues() (map[[2]string]ir.Value, error) {
	values := map[[2]string]ir.Value{}
	for id, n := range s.Body.Nodes {
		first := map[string]int{"Save": 2, "SaveSlices": 3, "SaveV2": 3}[n.Op] // after a path, the keys and any slices
		if first == 0 || n.DataInputs() < first {
			continue
		}
		inputs := s.Inputs(ir.ID(id))
		var names [2][][]byte
		for i, v := range inputs[1:first] {
			var err error
			if names[i], err = s.loading.Strings(s.loading.Origin(s.Scope, v)); err != nil {
				return nil, err
			}
		}
		for i, key := range names[0][:min(len(names[0]), len(inputs)-first)] {
			name := [2]string{string(key)}
			if i < len(names[1]) {
				name[1] = string(names[1][i])
			}
			values[name] = inputs[first+i]
		}
	}
	return values, nil
}

// finish makes it the model's saver, and returns the keys that it restores.
func (s *saver) finish() (keys []string) {
	// A Const could be folded into its readers, though the loader feeds it.
	path := ir.Value{Node: s.Emit("saver/path", "PlaceholderWithDefault",
		registry.NodeAttrs{{Name: "dtype", Value: typeString}, {Name: "shape", Value: attrvalue.Shape(new(tfpb.TensorShapeProto))}},
		[]ir.Value{s.constant("saver/default_path", nil, []string{"model"})})}
	keys, inputs, types := s.describe("saver/restore", path, func(int) bool { return true })
	s.Become(s.read, "RestoreV2", types, inputs)

	saves := func(i int) bool { return s.values[i] != ir.NoValue }
	_, inputs, types = s.describe("saver/save", path, saves)
	var written []ir.ID
	if values := slices.DeleteFunc(s.values, func(v ir.Value) bool { return v == ir.NoValue }); len(values) > 0 {
		written = append(written, s.Emit("saver/save", "SaveV2", types, append(inputs, values...)))
	}
	s.loading.Bindings.SaverDef = &tfpb.SaverDef{
		FilenameTensorName: s.Name(path.Node) + ":0",
		SaveTensorName:     s.Name(s.Emit("saver/saved", "Identity", attrvalue.With(nil, "T", typeString), []ir.Value{path}, written...)) + ":0",
		RestoreOpName:      s.Name(s.Emit("saver/restore_all", "NoOp", nil, nil, s.steps...)),
		Version:            tfpb.SaverDef_V2,
	}
	s.loading.Forget()
	return keys
}

// describe returns the inputs and attrs with which an op names some of the tensors.
func (s *saver) describe(name string, path ir.Value, wanted func(int) bool) (keys []string, inputs []ir.Value, attrs registry.NodeAttrs) {
	var specs []string
	types := new(tfpb.AttrValue_ListValue)
	for i, t := range s.tensors {
		if wanted(i) {
			keys, specs, types.Type = append(keys, t.Key), append(specs, strings.TrimSpace(t.Slice)), append(types.Type, tfpb.DataType(t.DType))
		}
	}
	shape := []*tfpb.TensorShapeProto_Dim{{Size: int64(len(keys))}}
	inputs = []ir.Value{path, s.constant(name+"/keys", shape, keys), s.constant(name+"/slices", shape, specs)}
	return keys, inputs, attrvalue.With(nil, "dtypes", attrvalue.List(types))
}

func (s *saver) constant(name string, shape []*tfpb.TensorShapeProto_Dim, texts []string) ir.Value {
	t := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_STRING, TensorShape: &tfpb.TensorShapeProto{Dim: shape}}
	for _, text := range texts {
		t.StringVal = append(t.StringVal, []byte(text))
	}
	return ir.Value{Node: s.Emit(name, "Const", registry.NodeAttrs{{Name: "dtype", Value: typeString}, {Name: "value", Value: attrvalue.Tensor(t)}}, nil)}
}
