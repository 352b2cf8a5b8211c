package graph

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/registry"
)

// nodes adds nodes as fields of that number. They are measured now and encoded
// as they are written, so a million of them are never held twice.
func (e *encoder) nodes(p *patch, number protowire.Number, nodes []*ir.Node) {
	var total int64
	for _, n := range nodes {
		if read, at := ir.Origin(n); read == n {
			total += spanOf(at).size()
		} else {
			size := int64(headSize(n)+len(e.rest(n))) + e.attrs(n.Attrs).size()
			total += int64(protowire.SizeTag(number)+protowire.SizeVarint(uint64(size))) + size
		}
	}
	p.later(total, func(o *output) {
		var wire []byte
		for _, n := range nodes {
			if read, at := ir.Origin(n); read == n {
				o.copyNode(number, spanOf(at))
				continue
			}
			attrs, rest := e.attrs(n.Attrs), e.rest(n)
			wire = appendHead(appendHeader(wire[:0], number, int64(headSize(n)+len(rest))+attrs.size()), n)
			if attrs.upToLarge.size > 0 {
				o.write(wire)
				o.patch(&attrs.upToLarge)
				wire = wire[:0]
			}
			wire = append(append(wire, attrs.held...), rest...)
			o.write(wire)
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
func appendHead(wire []byte, n *ir.Node) []byte {
	wire = appendString(appendString(wire, nodeName, n.Name), nodeOp, n.Op)
	for _, input := range n.Inputs {
		wire = appendString(wire, nodeInput, input)
	}
	if n.Device != "" {
		wire = appendString(wire, nodeDevice, n.Device)
	}
	return wire
}

func headSize(n *ir.Node) int {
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

// encodedAttrs is the attr fields of a node: those up to the last that stayed in
// the file, and the others.
type encodedAttrs struct {
	upToLarge patch
	held      []byte
}

func (a *encodedAttrs) size() int64 { return a.upToLarge.size + int64(len(a.held)) }

// attrs returns an encoding, which is valid until the next call.
func (e *encoder) attrs(attrs registry.NodeAttrs) *encodedAttrs {
	var key attrSetKey
	if len(attrs) > 0 {
		key = attrSetKey{&attrs[0], len(attrs)}
	}
	if known := e.attrSets[key]; known != nil {
		return known
	}
	made := &e.scratch
	if len(e.attrSets) < maxShared {
		made = new(encodedAttrs)
		e.attrSets[key] = made
	}
	made.upToLarge, made.held = patch{}, made.held[:0]
	for _, attr := range attrs {
		if large := e.large[attr.Value]; large != nil {
			made.upToLarge.write(appendAttrStart(made.held, attr.Name, large.size))
			made.upToLarge.add(large)
			made.held = nil
		} else {
			wire := e.value(attr.Value)
			made.held = append(appendAttrStart(made.held, attr.Name, int64(len(wire))), wire...)
		}
	}
	return made
}

// appendAttrStart appends an attr field as far as its value, which has that size.
func appendAttrStart(wire []byte, name string, size int64) []byte {
	start := 1 + protowire.SizeBytes(len(name)) + 1 + protowire.SizeVarint(uint64(size))
	return appendHeader(appendString(appendHeader(wire, nodeAttr, int64(start)+size), 1, name), 2, size)
}

func (e *encoder) value(v registry.Value) string {
	wire := box.Value(v).Wire()
	if wire == "" {
		wire = e.values[v]
	}
	if wire == "" {
		if wire = string(v.Encode()); len(e.values) < maxShared {
			e.values[v] = wire
		}
	}
	return wire
}

// rest returns the fields that Node does not show. A full type describes the
// outputs of one op, so it does not pass to another.
func (e *encoder) rest(n *ir.Node) (kept []byte) {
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
