package graph

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/registry"
)

// nodeReader is what lets a million nodes share their strings and attrs.
type nodeReader struct {
	words    map[string]string
	attrs    map[string]registry.NodeAttr
	attrSets map[string]registry.NodeAttrs

	// Scratch space for one node.
	entries []span
	pieces  []span
	value   []byte
	inputs  []string
	setKey  []byte
}

func newNodeReader() nodeReader {
	return nodeReader{words: map[string]string{}, attrs: map[string]registry.NodeAttr{}, attrSets: map[string]registry.NodeAttrs{}}
}

func (x *indexer) node(at field) *Node {
	x.count(nodes)
	n := new(Node)
	ir.MarkRead(n, at.toRange())
	x.entries, x.inputs = x.entries[:0], x.inputs[:0]
	for f := range x.fields(at.value) {
		switch {
		case f.is(nodeName):
			n.Name = x.text(f.value)
		case f.is(nodeOp):
			n.Op = x.word(f.value)
		case f.is(nodeInput):
			x.count(inputs)
			if x.inputs = append(x.inputs, x.text(f.value)); len(x.inputs) > maxInputs {
				x.tooBig("the node at byte %d is past the limit of %d inputs", at.start, maxInputs)
			}
		case f.is(nodeDevice):
			n.Device = x.word(f.value)
		case f.is(nodeAttr):
			if x.entries = append(x.entries, f.value); len(x.entries) > maxAttrs {
				x.tooBig("the node at byte %d is past the limit of %d attrs", at.start, maxAttrs)
			}
		default:
			x.model.hasRest[n] = x.mayHold(f.start, f.size())
			x.skip(f, nodeFields, 0)
		}
	}
	if len(x.inputs) > 0 {
		n.Inputs = slices.Clip(slices.Clone(x.inputs))
	}
	n.Attrs = x.attrSet()
	return n
}

// word returns a string that many nodes are likely to hold.
func (x *indexer) word(at span) string {
	raw := x.bytes(at)
	word, ok := x.words[string(raw)]
	if !ok {
		word = x.text(at)
		x.words[word] = word
	}
	return word
}

// attrSet decodes x.entries, sorted by name.
func (x *indexer) attrSet() registry.NodeAttrs {
	x.setKey = x.setKey[:0]
	shared := true
	for _, entry := range x.entries {
		if shared = shared && entry.size() <= maxHeldTensor; shared {
			x.setKey = protowire.AppendBytes(x.setKey, x.bytes(entry))
		}
	}
	if set, ok := x.attrSets[string(x.setKey)]; ok && shared {
		return set
	}
	var set registry.NodeAttrs
	for _, entry := range slices.Backward(x.entries) {
		set = append(set, x.attr(entry))
	}
	slices.SortStableFunc(set, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	set = slices.Clip(slices.CompactFunc(set, func(a, b registry.NodeAttr) bool { return a.Name == b.Name }))
	if shared {
		x.attrSets[string(x.setKey)] = set
	}
	return set
}

func (x *indexer) attr(entry span) registry.NodeAttr {
	small := entry.size() <= maxHeldTensor
	if small {
		if attr, ok := x.attrs[string(x.bytes(entry))]; ok {
			return attr
		}
	}
	var key span
	key, x.pieces = x.entry(entry, x.pieces[:0])
	attr := registry.NodeAttr{Name: x.word(key)}
	outlined := false
	x.value = x.value[:0]
	for _, piece := range x.pieces {
		wire, cut := x.outline(piece)
		if x.mayHold(piece.start, int64(len(x.value))) {
			x.value, outlined = append(x.value, wire...), outlined || cut
		}
	}
	var err error
	attr.Value, err = registry.DecodeValue(x.value)
	x.check(entry, err)
	if outlined {
		stored := new(patch)
		for _, piece := range x.pieces {
			stored.copy(piece)
		}
		x.model.large[attr.Value] = stored
	} else if small {
		x.attrs[string(x.bytes(entry))] = attr
	}
	return attr
}
