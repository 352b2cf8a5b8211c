package freeze

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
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

// load returns a saved tensor as the value of a node.
func (f *freezer) load(saved loader.Saved, n *ir.Node) (_ registry.Value, err error) {
	if f.saved == nil {
		if f.saved, err = checkpoint.Open(serve.Checkpoint(f.model)); err != nil {
			return registry.Value{}, err
		}
	}
	t, err := saved.Find(f.saved)
	if err == nil {
		err = t.Readable()
	}
	if err != nil {
		return registry.Value{}, err
	}
	shape := infer.Shaped(t.Shape...)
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
	constants, read := map[ir.Value]ir.Value{}, map[ir.ID]bool{}
	for id := range ir.ID(f.Len()) {
		inputs := f.Scope.Inputs(id)
		changed := false
		for i, v := range inputs {
			n := f.Node(v.Node)
			if n == nil || !loader.IsRestore(n) {
				continue
			}
			saved, ours := f.restored[f.Spell(v)]
			if !ours && f.options.IsZero() {
				continue
			} else if saved.Key == "" {
				f.fault(n, "it reads a checkpoint other than the model's own, or tensors whose names are not constants")
				return nil
			}
			if _, made := constants[v]; !made {
				value, err := f.load(saved, n)
				if err != nil {
					return err
				}
				constants[v] = ir.Value{Node: f.Emit(fmt.Sprintf("%s/%d", n.Name, v.Index), "Const", constAttrs(attrvalue.Type(saved.DType), value), nil)}
			}
			inputs[i], changed, read[v.Node] = constants[v], true, true
		}
		if changed {
			texts := f.SpellAll(inputs, f.controls(id))
			f.Edit(id, func(n *ir.Node) { n.Inputs = texts })
		}
	}
	for id := range read {
		f.Become(id, "NoOp", nil, nil)
	}
	f.hideShapes(slices.Collect(maps.Values(constants)))
	return nil
}

// hideShapes keeps the importer from seeing the shapes of what is restored into a
// table. Its check takes keys and values for vectors, which is not how a dense table
// or one of vectors saves them.
func (f *freezer) hideShapes(restored []ir.Value) {
	isRestored := map[ir.Value]bool{}
	for _, v := range restored {
		isRestored[v] = true
	}
	f.loading.Forget()
	for id := range ir.ID(f.Len()) {
		n := f.Node(id)
		if !strings.HasPrefix(n.Op, "LookupTableImport") {
			continue
		}
		inputs := f.Scope.Inputs(id)
		for i, v := range inputs {
			from := f.loading.Origin(f.Scope, v)
			if isRestored[from.Value] && len(tensor.Shape(attrvalue.Outline(from.Node().Attrs.Get("value")).GetTensor())) != 1 {
				unknown := attrvalue.Shape(&tfpb.TensorShapeProto{UnknownRank: true})
				attrs := registry.NodeAttrs{{Name: "dtype", Value: from.Node().Attrs.Get("dtype")}, {Name: "shape", Value: unknown}}
				inputs[i] = ir.Value{Node: f.Emit(fmt.Sprintf("%s/unshaped_%d", n.Name, i), "PlaceholderWithDefault", attrs, []ir.Value{v})}
			}
		}
		f.become(id, n.Op, slices.Clone(n.Attrs), inputs...)
	}
}
