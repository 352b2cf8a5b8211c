package graph

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// constantAttrs lets Const nodes that differ only in their elements share a
// sample, since a frozen graph has as many of those as it has weights.
type constantAttrs struct {
	seen map[constantKey]registry.NodeAttrs
	// outline is that of the last tensor, and key describes its node.
	outline *tfpb.AttrValue
	key     constantKey
	attrs   registry.NodeAttrs
}

type constantKey struct {
	others [4]registry.NodeAttr
	dtype  registry.DataType
	fault  string
}

// standIn returns attrs that validation cannot tell from the node's own.
func (c *constantAttrs) standIn(n *ir.Node) registry.NodeAttrs {
	key := constantKey{dtype: c.key.dtype, fault: c.key.fault}
	last := len(n.Attrs) - 1
	if n.Op != "Const" || last < 0 || last >= len(key.others) || n.Attrs[last].Name != "value" || n.Attrs[last].Value.Type() != registry.TensorAttr {
		return n.Attrs
	}
	copy(key.others[:], n.Attrs[:last])
	if outline := attrvalue.Outline(n.Attrs[last].Value); outline != c.outline {
		c.outline, key.dtype, key.fault = outline, registry.DataType(outline.GetTensor().GetDtype()), tensor.FaultOf(outline.GetTensor())
	}
	if key != c.key || c.attrs == nil {
		if c.key, c.attrs = key, c.seen[key]; c.attrs == nil {
			c.attrs, c.seen[key] = n.Attrs, n.Attrs
		}
	}
	return c.attrs
}

// floatAttrs lets nodes share a sample where they differ only in floats that
// every target takes whatever their value.
type floatAttrs struct {
	targets []*registry.Registry
	free    map[[2]string]bool // by op and attr
	seen    map[floatKey]registry.NodeAttrs
}

type floatKey struct {
	op    string
	attrs [8]registry.NodeAttr
}

// standIn returns attrs that no target can tell from the node's own. A behaviour
// can, so it must look at the node.
func (f *floatAttrs) standIn(n *ir.Node) registry.NodeAttrs {
	key, masked := floatKey{op: n.Op}, false
	if copy(key.attrs[:], n.Attrs) < len(n.Attrs) {
		return n.Attrs
	}
	for i, a := range n.Attrs {
		if a.Value.Type() == registry.FloatAttr && f.isFree(n.Op, a.Name) {
			key.attrs[i].Value, masked = anyFloat, true
		}
	}
	if !masked {
		return n.Attrs
	}
	attrs := f.seen[key]
	if attrs == nil {
		attrs, f.seen[key] = n.Attrs, n.Attrs
	}
	return attrs
}

var anyFloat = attrvalue.Wrap(&tfpb.AttrValue{})

func (f *floatAttrs) isFree(op, attr string) bool {
	free, ok := f.free[[2]string{op, attr}]
	if !ok {
		free = !slices.ContainsFunc(f.targets, func(target *registry.Registry) bool {
			def := target.Op(op)
			return def != nil && (def.Attr(attr) == nil || def.Attr(attr).Type != registry.FloatAttr || def.Attr(attr).Allowed.IsSet())
		})
		f.free[[2]string{op, attr}] = free
	}
	return free
}
