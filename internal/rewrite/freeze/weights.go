package freeze

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const (
	// maxWeight is protobuf's limit on a message.
	maxWeight = math.MaxInt32
	// maxHeld is the size in bytes up to which a value is loaded, so that later
	// passes can see it.
	maxHeld = 256
)

// savedTensor is an output of a restore op.
type savedTensor struct {
	key, slice string
	dtype      registry.DataType
}

func isRestore(n *ir.Node) bool {
	return n.Op == "RestoreV2" || n.Op == "RestoreSlice" || n.Op == "Restore"
}

// savedTensor returns what an output of a restore op reads, or nil if the graph
// computes that.
func (f *freezer) savedTensor(v ir.Value) (*savedTensor, error) {
	saved := new(savedTensor)
	saved.dtype, _ = f.Type(v)
	inputs := f.Scope.Inputs(v.Node)
	for i, field := range []*string{&saved.key, &saved.slice}[:min(2, max(0, len(inputs)-1))] {
		list, err := f.strings(f.source(inputs[i+1]))
		if err != nil || v.Index >= len(list) {
			return nil, err
		}
		*field = string(list[v.Index])
	}
	return saved, nil
}

// strings returns the elements of a Const of strings, or nil.
func (f *freezer) strings(v ir.Value) ([][]byte, error) {
	n := f.Node(v.Node)
	if n == nil || n.Op != "Const" {
		return nil, nil
	}
	if list, ok := f.lists[n]; ok {
		return list, nil
	}
	value, err := f.model.Load(n.Attrs.Get("value"))
	f.lists[n], _ = tensor.Elements(attrvalue.Unwrap(value).GetTensor(), 1<<24)
	return f.lists[n], err
}

func (f *freezer) prefix() string {
	switch {
	case f.options.Checkpoint != "":
		return strings.TrimSuffix(f.options.Checkpoint, ".index")
	case f.model.Kind == graph.SavedModel:
		return filepath.Join(filepath.Dir(f.model.File), "variables", "variables")
	}
	return strings.TrimSuffix(f.model.File, filepath.Ext(f.model.File))
}

// load returns a saved tensor as the value of a node, with whose shape it must
// agree.
func (f *freezer) load(saved *savedTensor, n *ir.Node) (_ registry.Value, err error) {
	if f.saved == nil {
		if f.saved, err = checkpoint.Open(f.prefix()); err != nil {
			return registry.Value{}, err
		}
	}
	t, err := f.saved.Tensor(saved.key, saved.slice)
	if err != nil {
		return registry.Value{}, err
	}
	shape, declared := infer.Shaped(t.Shape...), infer.ShapeOf(attrvalue.Unwrap(n.Attrs.Get("shape")).GetShape())
	if declared.Rank() == 0 && n.Op != "VarHandleOp" { // as a ref variable of unknown shape has
		declared = infer.Shape{}
	}
	if registry.DataType(t.DType) != saved.dtype || shape.Contradicts(declared) {
		return registry.Value{}, inputerr.At(f.prefix()+".index", 0, "%q is %v %v, and the graph restores it into %s as %v %v",
			saved.key, registry.DataType(t.DType), shape, n.Name, saved.dtype, declared).Try("Pass the checkpoint that was saved with this graph.")
	}
	f.weigh(n, t.Size())
	pb := &tfpb.TensorProto{Dtype: t.DType, TensorShape: attrvalue.Unwrap(flatten.ShapeValue(shape)).GetShape()}
	switch {
	case t.DType == tfpb.DataType_DT_STRING:
		pb.StringVal, err = t.Strings()
		for _, s := range pb.StringVal {
			f.weigh(n, int64(len(s)))
		}
	case t.Size() <= maxHeld:
		var content bytes.Buffer
		_, err = t.WriteTo(&content)
		pb.TensorContent = content.Bytes()
	default:
		head := protowire.AppendVarint(protowire.AppendTag(nil, tensor.ContentField, protowire.BytesType), uint64(t.Size()))
		return f.model.StreamedTensor(attrvalue.Tensor(pb), int64(len(head))+t.Size(), func(w io.Writer) error {
			if _, err := w.Write(head); err != nil {
				return err
			}
			_, err := t.WriteTo(w)
			return err
		})
	}
	return attrvalue.Tensor(pb), err
}

// weigh adds to the size of the frozen graph, and refuses the node that takes it
// past the limit.
func (f *freezer) weigh(n *ir.Node, size int64) {
	if f.weight <= maxWeight && f.weight+size > maxWeight {
		f.fault(n, "with this value the weights are over 2 GiB, which no GraphDef can hold: migrate without --freeze")
	}
	f.weight += size
}

// replaceRestores makes constants of the saved tensors that go elsewhere than
// straight into a variable, such as into a table.
func (f *freezer) replaceRestores() error {
	for id := range ir.ID(f.Len()) {
		n := f.Node(id)
		if !f.restores[n.Name] {
			continue
		}
		done := map[int]bool{ir.Control: true}
		for _, use := range f.Uses(id) {
			if done[use.Index] {
				continue
			}
			done[use.Index] = true
			v := ir.Value{Node: id, Index: use.Index}
			saved, err := f.savedTensor(v)
			if err != nil || saved == nil {
				f.fault(n, "the names of the tensors that it restores are not constants")
				return err
			}
			value, err := f.load(saved, n)
			if err != nil {
				return err
			}
			f.Redirect(v, ir.Value{Node: f.Emit(fmt.Sprintf("%s/%d", n.Name, use.Index), "Const", constAttrs(attrvalue.Type(saved.dtype), value), nil)})
		}
		f.Become(id, "NoOp", nil, nil)
	}
	return nil
}
