package ir

import (
	"slices"
	"strings"
)

// Arena hands out the parts of nodes from large blocks. They all live as long as
// their graph, and one allocation for each took a third of a migration's time.
type Arena struct {
	nodes  block[Node]
	inputs block[string]
	text   strings.Builder
}

// Node returns a copy of n.
func (a *Arena) Node(n Node) *Node {
	made := &a.nodes.take(1)[0]
	*made = n
	return made
}

// Inputs returns a copy of a list of inputs, or nil for an empty one.
func (a *Arena) Inputs(inputs []string) []string {
	if len(inputs) == 0 {
		return nil
	}
	return append(a.inputs.take(len(inputs))[:0], inputs...)
}

// Text returns bytes as a string.
func (a *Arena) Text(raw []byte) string {
	if len(raw) > a.text.Cap()-a.text.Len() {
		size := max(len(raw), min(2*a.text.Cap(), 64<<10), 256)
		a.text.Reset()
		a.text.Grow(size)
	}
	start := a.text.Len()
	a.text.Write(raw)
	return a.text.String()[start:]
}

// Append is append, but doubles a long list where that would add a quarter and
// leave four times the garbage.
func Append(nodes []*Node, n *Node) []*Node {
	if len(nodes) == cap(nodes) {
		nodes = slices.Grow(nodes, len(nodes))
	}
	return append(nodes, n)
}

// block grows from a few items, since most functions are small.
type block[T any] struct {
	free []T
	size int
}

func (b *block[T]) take(count int) []T {
	if count > len(b.free) {
		b.size = min(2*b.size+4, 4096)
		b.free = make([]T, max(count, b.size))
	}
	taken := b.free[:count:count]
	b.free = b.free[count:]
	return taken
}
