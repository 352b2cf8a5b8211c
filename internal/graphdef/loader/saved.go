package loader

import (
	"errors"
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Saved is a tensor that loading reads from the checkpoint.
type Saved struct {
	// Slice is "" for all of it, or as RestoreV2's shape_and_slices spells one.
	Key, Slice string
	DType      registry.DataType
	// Shape is that of the variable which takes it, as far as that is fixed.
	Shape infer.Shape
}

// Find looks a tensor up, and holds it against its dtype and shape.
func (s Saved) Find(in *checkpoint.Reader) (*checkpoint.Tensor, error) {
	t, err := in.Tensor(s.Key, s.Slice)
	if err != nil {
		return nil, err
	}
	if dtype, shape := registry.DataType(t.DType), infer.Shaped(t.Shape...); dtype != s.DType || shape.Contradicts(s.Shape) {
		if !s.Shape.Ranked {
			return nil, t.Mismatch(dtype.String(), s.DType.String())
		}
		return nil, t.Mismatch(fmt.Sprint(dtype, " ", shape), fmt.Sprint(s.DType, " ", s.Shape))
	}
	return t, nil
}

// savedAs returns where a default Saver keeps a variable, or one of its partitions.
func savedAs(variable *ir.Node, partition *tfpb.SaveSliceInfoDef) Saved {
	saved := Saved{Key: variable.Name, DType: variable.Attrs.Get("dtype").DataType(), Shape: declared(variable)}
	if partition.GetFullName() == "" || len(partition.GetVarOffset()) != len(partition.GetVarShape()) {
		return saved
	}
	var extents []string
	for i, offset := range partition.GetVarOffset() {
		extents = append(extents, fmt.Sprintf("%d,%d", offset, partition.GetVarShape()[i]))
	}
	saved.Key, saved.Slice = partition.GetFullName(), strings.Trim(fmt.Sprint(partition.GetFullShape()), "[]")+" "+strings.Join(extents, ":")
	return saved
}

func declared(variable *ir.Node) infer.Shape {
	shape := infer.ShapeOf(attrvalue.Unwrap(variable.Attrs.Get("shape")).GetShape())
	if shape.Rank() == 0 && variable.Op != "VarHandleOp" { // as a ref variable of unknown shape has
		return infer.Shape{}
	}
	return shape
}

// Restored is an output of a restore op.
type Restored struct {
	Saved
	At Place
}

// Restored returns all that the restore ops among needs read. One whose keys the
// graph computes has an entry without a Key.
func (m *Model) Restored(needs *Needs) (all []Restored, err error) {
	shapes, seen := map[Place]infer.Shape{}, map[Access]bool{}
	for _, a := range needs.Accesses {
		if a.Act != Sets || a.Of.State().Kind != Variable {
			continue
		}
		if checks := a.By.Node().Attrs.Get("validate_shape"); a.By.Node().Op != "Assign" || !checks.IsSet() || checks.Bool() {
			shapes[a.From] = declared(a.Of.Node())
		}
	}
	for _, a := range needs.Accesses {
		if a.Act != Restores || seen[a] {
			continue
		}
		seen[a] = true
		keys, err := m.Strings(a.Of)
		if err != nil {
			return nil, err
		}
		specs, err := m.Strings(a.From)
		if err != nil {
			return nil, err
		}
		outputs := a.By.Scope.Graph.Form(a.By.Node()).Outputs
		if len(keys) != outputs.Len() || len(specs) != len(keys) && a.By.Node().Op != "Restore" {
			all = append(all, Restored{At: a.By})
			continue
		}
		for i, key := range keys {
			port, _ := outputs.At(i)
			at := Place{a.By.Scope, ir.Value{Node: a.By.Value.Node, Index: i}}
			saved := Saved{Key: string(key), DType: port.Type, Shape: shapes[at]}
			if i < len(specs) {
				saved.Slice = string(specs[i])
			}
			all = append(all, Restored{saved, at})
		}
	}
	return all, nil
}

// Wanted returns all that steps read from the checkpoint.
func (m *Model) Wanted(steps Steps) (wanted []Saved, err error) {
	restored, err := m.Restored(m.Needs([]string{steps.Restore}, nil))
	for _, r := range restored {
		wanted = append(wanted, r.Saved)
	}
	for _, v := range steps.ByName {
		wanted = append(wanted, v.Saved)
	}
	return wanted, err
}

// Check opens a checkpoint, and finds each of some tensors in it. The error is
// about the first that is at fault, and counts the others.
func Check(prefix string, wanted []Saved) (*checkpoint.Reader, error) {
	saved, err := checkpoint.Open(prefix)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, w := range wanted {
		if _, err := w.Find(saved); err != nil && w.Key != "" {
			faults = append(faults, err)
		}
	}
	if len(faults) == 0 {
		return saved, nil
	}
	if first := new(inputerr.Error); len(faults) > 1 && errors.As(faults[0], &first) {
		first.Cause += fmt.Sprintf("; %s cannot be restored", words.Fraction(len(faults), len(wanted), "tensor"))
	}
	return nil, faults[0]
}

// Strings returns the elements of a Const of strings, or nil.
func (m *Model) Strings(p Place) ([][]byte, error) {
	const maxStrings = 1 << 22
	n := p.Node()
	if n == nil || n.Op != "Const" || n.Attrs.Get("dtype").DataType() != registry.DataType(tfpb.DataType_DT_STRING) {
		return nil, nil
	}
	value, err := m.Load(n.Attrs.Get("value"))
	elements, _ := tensor.Elements(attrvalue.Unwrap(value).GetTensor(), maxStrings)
	return elements, err
}

// OutsideFile is a file that a node opens by a path which is written into the graph.
type OutsideFile struct {
	Path   string
	By, At Place // the node that opens it, and the Const
}

// OutsideFiles returns those among needs. A loader feeds the paths of assets in
// their place.
func (m *Model) OutsideFiles(needs *Needs, assets []*tfpb.AssetFileDef) (files []OutsideFile, err error) {
	fed := map[*ir.Node]bool{}
	for _, asset := range assets {
		fed[m.Main.Node(m.Main.Owner(asset.GetTensorInfo().GetName()))] = true
	}
	for _, a := range needs.Accesses {
		if n := a.Of.Node(); a.Act != Opens || n == nil || fed[n] || a.Of.Scope.Exposed(a.Of.Value) {
			continue
		}
		paths, err := m.Strings(a.Of)
		if err != nil {
			return nil, err
		} else if len(paths) == 1 {
			files = append(files, OutsideFile{string(paths[0]), a.By, a.Of})
		}
	}
	return files, nil
}

// Outside returns every OutsideFile on which the graph depends.
func (m *Model) Outside() ([]OutsideFile, error) {
	if m.Container != SavedModel {
		return m.OutsideFiles(m.Everything(), nil)
	}
	steps := m.Python()
	files, err := m.OutsideFiles(m.Run(steps).Needs, steps.Assets)
	if err != nil {
		return nil, err
	}
	served, err := m.OutsideFiles(m.Served(), nil) // Nothing feeds a path to a signature.
	return append(files, served...), err
}

// Describe says what is wrong with such a file, after the name of the op.
func (f OutsideFile) Describe() string {
	return fmt.Sprintf("reads the file %q, which is no asset of the model, so it fails where that path does not exist", f.Path)
}

// TensorNames returns the tensor of a signature, or the parts of a sparse or composite one.
func TensorNames(info *tfpb.TensorInfo) []string {
	if sparse := info.GetCooSparse(); sparse != nil {
		return []string{sparse.GetValuesTensorName(), sparse.GetIndicesTensorName(), sparse.GetDenseShapeTensorName()}
	}
	if composite := info.GetCompositeTensor(); composite != nil {
		var names []string
		for _, part := range composite.GetComponents() {
			names = append(names, TensorNames(part)...)
		}
		return names
	}
	return []string{info.GetName()}
}
