package graph

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// library writes g's functions, and the rest of the libraries that were read.
func (e *encoder) library(g *Graph, read []span) *patch {
	p, gone := new(patch), map[string]bool{}
	for _, f := range g.readFunctions {
		asRead, _ := ir.BodyOrigin(f)
		gone[asRead.Name()] = true
	}
	for _, f := range g.Functions {
		delete(gone, f.Name())
		if _, at := ir.BodyOrigin(f); bodyChanged(f) {
			p.nest(libraryFunction, e.function(f))
		} else {
			p.copy(spanOf(at))
		}
	}
	for _, library := range read {
		e.copyExcept(p, library, func(f field) bool {
			return f.is(libraryFunction) || (f.is(libraryGradient) || f.is(libraryRegistered)) && e.namesAny(f.value, gone)
		})
	}
	return p
}

// namesAny reports whether a message of strings holds one of these.
func (e *encoder) namesAny(message span, names map[string]bool) bool {
	for f := range e.fields(message) {
		if f.kind == protowire.BytesType && names[string(e.bytes(f.value))] {
			return true
		}
	}
	return false
}

func (e *encoder) function(b *ir.Body) *patch {
	p := new(patch)
	read, at := ir.BodyOrigin(b)
	if read == nil {
		read = new(ir.Body)
	}
	newSignature, newHeader := b.Signature != read.Signature, ir.Header(b) != ir.Header(read)
	newNodes, newRet, newControlRet := !slices.Equal(b.Nodes, read.Nodes), !maps.Equal(b.Ret, read.Ret), !maps.Equal(b.ControlRet, read.ControlRet)
	if newSignature {
		wire, err := b.Signature.MarshalBinary()
		e.fail(err)
		p.field(functionSignature, wire)
	}
	if read.Signature != nil {
		e.copyExcept(p, e.fieldAt(at).value, func(f field) bool {
			return f.is(functionSignature) && newSignature || inHeader(f) && newHeader ||
				f.is(functionNode) && newNodes || f.is(functionRet) && newRet || f.is(functionControlRet) && newControlRet
		})
	}
	if newHeader {
		wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(ir.Header(b))
		e.fail(err)
		p.write(wire)
	}
	if newNodes {
		e.nodes(p, functionNode, b.Nodes)
	}
	if newRet {
		p.entries(functionRet, b.Ret)
	}
	if newControlRet {
		p.entries(functionControlRet, b.ControlRet)
	}
	return p
}

func (p *patch) entries(number protowire.Number, entries map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		p.field(number, appendString(appendString(nil, 1, key), 2, entries[key]))
	}
}
