package releasedata

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Kernels are kept in a second Table. Its ops stand in the same order as those
// of the first, and each is a binary KernelList whose kernels do not repeat the
// op's name. So ops with the same kernels, as most arithmetic has, share a row.

// KernelRows returns those lists for the ops of a release, or nil if its kernels
// are not known. It leaves out what decides nothing on a CPU or a GPU.
func KernelRows(reg *registry.Registry) ([][]byte, error) {
	kernels := reg.Kernels()
	if kernels == nil {
		return nil, nil
	}
	wire, err := kernels.MarshalBinary()
	if err != nil {
		return nil, err
	}
	list := new(tfpb.KernelList)
	if err := proto.Unmarshal(wire, list); err != nil {
		return nil, err
	}
	byOp := map[string]*tfpb.KernelList{}
	for _, op := range reg.Ops() {
		byOp[op.Name] = new(tfpb.KernelList)
	}
	for _, def := range list.GetKernel() {
		if own := byOp[def.GetOp()]; own != nil && (kernels.Knows(registry.Device(def.GetDeviceType())) || def.GetDeviceType() == "DEFAULT") {
			def.Op, def.HostMemoryArg = "", nil
			own.Kernel = append(own.Kernel, def)
		}
	}
	rows := make([][]byte, len(reg.Ops()))
	for i, op := range reg.Ops() {
		for _, attr := range op.Attrs {
			if attr.Type == registry.TypeAttr {
				byOp[op.Name].Kernel = merged(byOp[op.Name].GetKernel(), attr.Name)
			}
		}
		if rows[i], err = proto.Marshal(byOp[op.Name]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// merged joins the kernels that differ only in the dtypes for one attr, which
// leaves a fifth of them. Each node fits as many kernels as it did before.
func merged(defs []*tfpb.KernelDef, attr string) []*tfpb.KernelDef {
	// split returns a kernel's dtypes for the attr, and the rest of it.
	split := func(def *tfpb.KernelDef) (*tfpb.AttrValue_ListValue, *tfpb.KernelDef) {
		at := slices.IndexFunc(def.GetConstraint(), func(c *tfpb.KernelDef_AttrConstraint) bool { return c.GetName() == attr })
		if at < 0 {
			return nil, nil
		}
		rest := proto.CloneOf(def)
		rest.Constraint[at].AllowedValues = nil
		return def.GetConstraint()[at].GetAllowedValues().GetList(), rest
	}
	var kept, rests []*tfpb.KernelDef
	var lists []*tfpb.AttrValue_ListValue
next:
	for _, def := range defs {
		list, rest := split(def)
		for i, other := range lists {
			shared := func(t tfpb.DataType) bool { return slices.Contains(other.GetType(), t) }
			if list != nil && other != nil && !slices.ContainsFunc(list.GetType(), shared) && proto.Equal(rest, rests[i]) {
				other.Type = slices.Sorted(slices.Values(append(other.Type, list.GetType()...)))
				continue next
			}
		}
		kept, rests, lists = append(kept, def), append(rests, rest), append(lists, list)
	}
	return kept
}

// KernelDecoder decodes the rows of a table of kernels, and each distinct row
// and kernel once. It is not safe for concurrent use.
type KernelDecoder struct {
	table   *Table
	decoder registry.Decoder
	kernels []*registry.Kernel
	rows    [][]*registry.Kernel
}

// NewKernelDecoder returns the decoder of a table.
func NewKernelDecoder(t *Table) *KernelDecoder {
	return &KernelDecoder{table: t, kernels: make([]*registry.Kernel, len(t.parts)), rows: make([][]*registry.Kernel, len(t.ops))}
}

// Decode returns the kernels of the release at a position, given the names of its ops.
func (d *KernelDecoder) Decode(position int, ops []string, gpu bool) (*registry.Kernels, error) {
	indexes := d.table.Release(position)
	if len(indexes) != len(ops) {
		return nil, errDamaged
	}
	byOp := make(map[string][]*registry.Kernel, len(ops))
	for i, index := range indexes {
		if d.rows[index] == nil {
			row := make([]*registry.Kernel, 0, (len(d.table.ops[index])+1)/2)
			for part := range d.table.partsOf(index) {
				if d.kernels[part] == nil {
					wire, _ := protowire.ConsumeBytes(d.table.parts[part][1:])
					var err error
					if _, d.kernels[part], err = d.decoder.DecodeKernel(wire); err != nil {
						return nil, err
					}
				}
				row = append(row, d.kernels[part])
			}
			d.rows[index] = row
		}
		byOp[ops[i]] = d.rows[index]
	}
	return registry.NewKernels(byOp, gpu), nil
}
