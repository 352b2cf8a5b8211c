// Package infer works out the dtype, shape and small constant values of a
// node's outputs from its op, its attrs and the same facts about its inputs. It
// knows no graph: package ir walks the edges.
//
// Knowing less costs a longer rewrite, a refusal or a needless caveat, while
// claiming too much costs a wrong result. So a fact must hold in every release
// in which the node runs. Of a node that cannot run, any fact is true.
//
// Each ops_*.go file has the inferences of one family of ops.
package infer

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/registry"
)

// Node is all that inference sees of a node.
type Node struct {
	Def   *registry.Op
	Attrs registry.NodeAttrs
	// Inputs has a fact for each data input.
	Inputs []Fact
	// Producer is the GraphDef version of the node's graph.
	Producer int
}

// maxOutputs keeps a node that claims two billion outputs from costing memory.
const maxOutputs = 4096

// Outputs returns a fact for each output of a node, in the order of their flat
// indices. The list is short where their number is unknown or huge: use At.
func Outputs(n Node) []Fact {
	if n.Def == nil {
		return nil
	}
	ports, _ := n.Def.OutputPorts(n.Attrs)
	out := make([]Fact, min(ports.Len(), maxOutputs))
	if len(out) == 0 {
		return nil
	}
	dtype := func(i int) registry.DataType {
		if port, _ := ports.At(i); !port.Type.IsRef() {
			return port.Type
		}
		return 0
	}
	if infer := inferences()[n.Def.Name]; infer != nil && !awaitsCaller(n) {
		c := &context{Node: n, dtype: dtype(0), ports: ports}
		infer(c, out)
		out[0].bounds = cmp.Or(bounded(c), out[0].bounds)
	}
	for i := range out {
		out[i] = out[i].checked(dtype(i))
	}
	return out
}

// Covers reports whether an op has an inference. Without one, Outputs gives
// only dtypes and has no use for Node.Inputs.
func Covers(op string) bool { return inferences()[op] != nil }

// awaitsCaller reports whether a function's caller supplies an attr that may
// bear on shapes.
func awaitsCaller(n Node) bool {
	return slices.ContainsFunc(n.Attrs, func(a registry.NodeAttr) bool {
		if a.Value.Placeholder() == "" {
			return false
		}
		def := n.Def.Attr(a.Name)
		return def == nil || def.Type.Element() != registry.TypeAttr
	})
}

// checked gives f the dtype that its op declares, and drops what a malformed
// node has made inconsistent, so that the next inference can rely on its inputs.
func (f Fact) checked(dtype registry.DataType) Fact {
	if dtype != 0 {
		if f.DType != 0 && f.DType != dtype {
			f = Fact{Shape: f.Shape}
		}
		f.DType = dtype
	}
	if len(f.Dims) > maxRank {
		f.Shape = Shape{}
	}
	if f.Elements != nil && int64(len(f.Elements)) != f.Size() {
		f.Elements = nil
	}
	f.Elements = anyKnown(f.Elements)
	return f
}

// An inference fills in the facts of a node's outputs, of which there is at
// least one. It can leave out the dtypes.
type inference func(c *context, out []Fact)

// A family maps the names of ops, with spaces between, to their inference.
type family map[string]inference

// families lists the ops_*.go files.
var families = []func() family{
	sourceOps, flowOps, unaryOps, binaryOps, reshapeOps, joinOps, sliceOps, indexOps, reduceOps, windowOps, nnOps,
	imageOps, linalgOps, signalOps, stringOps, parseOps, sparseOps, variableOps, listOps,
}

var inferences = sync.OnceValue(func() map[string]inference {
	table := map[string]inference{}
	for _, family := range families {
		for ops, infer := range family() {
			for op := range strings.FieldsSeq(ops) {
				table[op] = infer
			}
		}
	}
	return table
})
