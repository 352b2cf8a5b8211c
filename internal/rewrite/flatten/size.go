package flatten

import (
	"errors"
	"fmt"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// Functions that each call the next twice stand for any number of nodes, so
// what inlining would add is counted first, once for each function.
const (
	maxNodes = 2_000_000
	maxBytes = 1 << 30
	// mentionBytes is what a name or an edge takes in memory beside its text.
	mentionBytes = 64
)

var (
	errTooManyNodes = errors.New("with its calls inlined, the graph is past the limit of 2000000 nodes")
	errTooManyBytes = errors.New("with its calls inlined, the graph is past the limit of 1 GiB of names and edges")
)

// size counts in floats, which do not wrap around.
type size struct {
	nodes float64
	// mentions counts names and edges. Their text is that of the functions, after a prefix.
	mentions, text, prefixes float64
}

func (s *size) add(other size) {
	*s = size{s.nodes + other.nodes, s.mentions + other.mentions, s.text + other.text, s.prefixes + other.prefixes}
}

// reserve counts what replacing a node will add, and reports if that is too much.
func (f *flattener) reserve(n *ir.Node) error {
	f.made.add(f.sizeOf(n))
	made, shares := f.made, float64(max(1, f.Graphs))
	var err error
	switch {
	case made.nodes*shares > maxNodes || f.instantiated > maxNodes:
		err = errTooManyNodes
	case (made.mentions*mentionBytes+made.text+min(made.prefixes, made.mentions*maxPrefix))*shares > maxBytes:
		err = errTooManyBytes
	}
	if err != nil && shares > 1 {
		return fmt.Errorf("%w, which the %d graphs of the model share", err, f.Graphs)
	}
	return err
}

// sizeOf returns what replacing a node adds, at every depth.
func (f *flattener) sizeOf(n *ir.Node) (total size) {
	for _, part := range Parts(f.graph, n) {
		if f.measuring[part.Function] {
			f.recursive[part.Function] = true
		}
		b, err := f.instance(part)
		if err != nil { // Replacing the node reports it.
			continue
		}
		own := f.measure(b)
		if !f.isCall(n) { // A branch or loop switches each input, and merges each output.
			glue := float64(8 + 3*len(n.Inputs) + len(b.results))
			own.add(size{nodes: glue, mentions: 3 * glue})
		}
		own.prefixes += own.mentions * float64(len(part.Prefix)+1)
		total.add(own)
	}
	return total
}

// measure returns the size of one copy of a function.
func (f *flattener) measure(b *body) size {
	if b.size != nil {
		return *b.size
	}
	f.measuring[b.Body.Name()] = true
	total := size{nodes: float64(len(b.nodes)), mentions: float64(len(b.nodes) + len(b.results))}
	for _, id := range b.nodes {
		n := b.Node(id)
		total.mentions += float64(len(b.inputs[id]) + len(b.controls[id]))
		total.text += float64(len(n.Name))
		for _, text := range n.Inputs {
			total.text += float64(len(text))
		}
		if f.expansion(n) != nil {
			total.add(f.sizeOf(n))
		}
	}
	delete(f.measuring, b.Body.Name())
	b.size = &total
	return total
}
