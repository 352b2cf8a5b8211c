package graph

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// nodeReader is what lets a million nodes share their strings and attrs.
type nodeReader struct {
	words    map[string]string
	attrs    map[string]registry.NodeAttr
	attrSets map[string]registry.NodeAttrs
	outlines map[string]*tfpb.AttrValue
	arena    ir.Arena
	// names are those of the last nodes, from which most inputs come.
	names [4]string

	// Scratch space for one node.
	entries []span
	pieces  []span
	value   []byte
	inputs  []string
	setKey  []byte
	set     registry.NodeAttrs
}

func newNodeReader() nodeReader {
	return nodeReader{words: map[string]string{}, attrs: map[string]registry.NodeAttr{}, attrSets: map[string]registry.NodeAttrs{}, outlines: map[string]*tfpb.AttrValue{}}
}

func (x *indexer) node(at field) *ir.Node {
	x.count(nodes)
	n := x.arena.Node(ir.Node{})
	ir.MarkRead(n, at.toRange())
	x.entries, x.inputs = x.entries[:0], x.inputs[:0]
	for f := range x.fields(at.value) {
		switch {
		case f.is(nodeName):
			n.Name = x.arena.Text(x.checkText(f.value))
		case f.is(nodeOp):
			n.Op = x.word(f.value)
		case f.is(nodeInput):
			x.count(inputs)
			if x.inputs = append(x.inputs, x.input(f.value)); len(x.inputs) > maxInputs {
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
	n.Inputs, n.Attrs = x.arena.Inputs(x.inputs), x.attrSet()
	x.names[x.counts[nodes]%len(x.names)] = n.Name
	return n
}

func (x *indexer) input(at span) string {
	raw := x.bytes(at)
	for i := range x.names {
		if x.names[i] == string(raw) {
			return x.names[i]
		}
	}
	return x.arena.Text(x.checkText(at))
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

// maxShared is the size from which the tables of shared attrs take in no more
// floats and tensors. A graph that has so many repeats few of them.
const maxShared = 1 << 13

func isNumeric(a registry.NodeAttr) bool {
	t := a.Value.Type()
	return t == registry.FloatAttr || t == registry.TensorAttr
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
	set := x.set[:0]
	for _, entry := range slices.Backward(x.entries) {
		set = append(set, x.attr(entry))
	}
	slices.SortStableFunc(set, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	x.set = slices.CompactFunc(set, func(a, b registry.NodeAttr) bool { return a.Name == b.Name })
	set = slices.Clip(append(registry.NodeAttrs(nil), x.set...))
	if shared && (len(x.attrSets) < maxShared || !slices.ContainsFunc(set, isNumeric)) {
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
	if attr.Value = x.packed(x.value); !attr.Value.IsSet() {
		var err error
		attr.Value, err = registry.DecodeValue(x.value)
		x.check(entry, err)
	}
	if outlined {
		stored := new(patch)
		for _, piece := range x.pieces {
			stored.copy(piece)
		}
		x.model.large[attr.Value] = stored
	} else if small && (len(x.attrs) < maxShared || !isNumeric(attr)) {
		x.attrs[string(x.bytes(entry))] = attr
	}
	return attr
}
