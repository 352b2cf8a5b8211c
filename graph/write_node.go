package graph

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/registry"
)

// nodes adds nodes as fields of that number. They are measured now and encoded
// as they are written, so a million of them are never held twice.
func (e *encoder) nodes(p *patch, number protowire.Number, nodes []*Node) {
	var total int64
	for _, n := range nodes {
		if read, at := ir.Origin(n); read == n {
			total += spanOf(at).size()
		} else {
			size := int64(headSize(n)+len(e.rest(n))) + e.attrs(n.Attrs).size
			total += int64(protowire.SizeTag(number)+protowire.SizeVarint(uint64(size))) + size
		}
	}
	p.later(total, func(o *output) {
		var head []byte
		for _, n := range nodes {
			if read, at := ir.Origin(n); read == n {
				o.copyNode(number, spanOf(at))
				continue
			}
			attrs, rest := e.attrs(n.Attrs), e.rest(n)
			head = appendHead(appendHeader(head[:0], number, int64(headSize(n)+len(rest))+attrs.size), n)
			o.write(head)
			o.patch(attrs)
			o.write(rest)
		}
	})
}

// copyNode copies a node's field, which may have moved between the main graph
// and a function. Both numbers take one byte.
func (o *output) copyNode(number protowire.Number, at span) {
	tag := byte(protowire.EncodeTag(number, protowire.BytesType))
	if first := o.src.bytes(span{at.start, at.start + 1})[0]; first&0x7f != tag {
		o.write([]byte{first&0x80 | tag})
		at.start++
	}
	o.copy(at)
}

// appendHead appends the fields of a node that come before its attrs.
func appendHead(wire []byte, n *Node) []byte {
	wire = appendString(appendString(wire, nodeName, n.Name), nodeOp, n.Op)
	for _, input := range n.Inputs {
		wire = appendString(wire, nodeInput, input)
	}
	if n.Device != "" {
		wire = appendString(wire, nodeDevice, n.Device)
	}
	return wire
}

func headSize(n *Node) int {
	field := func(s string) int { return 1 + protowire.SizeBytes(len(s)) }
	size := field(n.Name) + field(n.Op)
	for _, input := range n.Inputs {
		size += field(input)
	}
	if n.Device != "" {
		size += field(n.Device)
	}
	return size
}

// attrSetKey identifies a slice of attrs that nodes share.
type attrSetKey struct {
	first *registry.NodeAttr
	size  int
}

func (e *encoder) attrs(attrs registry.NodeAttrs) *patch {
	var key attrSetKey
	if len(attrs) > 0 {
		key = attrSetKey{&attrs[0], len(attrs)}
	}
	if p := e.attrSets[key]; p != nil {
		return p
	}
	p := new(patch)
	var held []byte
	for _, attr := range attrs {
		name := appendString(nil, 1, attr.Name)
		large := e.large[attr.Value]
		if large == nil {
			held = appendBytes(held, nodeAttr, appendBytes(name, 2, attr.Value.Encode()))
			continue
		}
		start := appendHeader(name, 2, large.size)
		p.write(append(appendHeader(held, nodeAttr, int64(len(start))+large.size), start...))
		p.add(large)
		held = nil
	}
	p.write(held)
	e.attrSets[key] = p
	return p
}

// rest returns the fields that Node does not show. A full type describes the
// outputs of one op, so it does not pass to another.
func (e *encoder) rest(n *Node) (kept []byte) {
	read, at := ir.Origin(n)
	if !e.hasRest[read] {
		return nil
	}
	for f := range e.fields(e.fieldAt(at).value) {
		shown := f.kind == protowire.BytesType && f.number <= nodeAttr
		if !shown && (f.number != nodeFullType || n.Op == read.Op) {
			kept = append(kept, e.bytes(f.span)...)
		}
	}
	return kept
}
