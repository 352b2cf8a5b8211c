package samples

import (
	"iter"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// maxOutputs is how many outputs of one node are followed.
const maxOutputs = 1024

// reader is a node that takes a value at a position among its inputs.
type reader struct {
	*ir.Node
	scope    *ir.Scope
	id       ir.ID
	position int
}

func scoped(main *ir.Scope, tensor ir.Input) ir.Scoped {
	return ir.Scoped{Scope: main, Value: ir.Value{Node: main.Find(tensor.Node), Index: tensor.Index}}
}

// readersOf yields the nodes that a value reaches, the nearest first. It goes
// into and out of functions, and on through the outputs that pass.
func readersOf(from ir.Scoped, passes func(reader, registry.Port) bool) iter.Seq[reader] {
	return func(yield func(reader) bool) {
		seen := map[ir.Scoped]bool{}
		for todo := []ir.Scoped{from}; len(todo) > 0; todo = todo[1:] {
			at, s := todo[0], todo[0].Scope
			if seen[at] || at.Value.Node == ir.None {
				continue
			}
			seen[at] = true
			for _, use := range s.Uses(at.Value.Node) {
				if use.Index != at.Index {
					continue
				}
				if beyond, ok := s.Across(use); ok {
					todo = append(todo, beyond...)
					continue
				}
				r := reader{s.Node(use.Consumer), s, use.Consumer, use.Position}
				if !yield(r) {
					return
				}
				outputs := s.Graph.Form(r.Node).Outputs
				for i := range min(outputs.Len(), maxOutputs) {
					if port, _ := outputs.At(i); r.Op == "IdentityN" && i == r.position || r.Op != "IdentityN" && passes(r, port) {
						todo = append(todo, ir.Scoped{Scope: s, Value: ir.Value{Node: r.id, Index: i}})
					}
				}
			}
		}
	}
}

var (
	exampleParsers = []string{"ParseExample", "ParseExampleV2", "ParseSingleExample"}
	// parsers are the ops that expect strings of some form.
	parsers = append([]string{"DecodeJpeg", "DecodeAndCropJpeg", "DecodeImage", "DecodePng", "DecodeGif", "DecodeWav",
		"StringToNumber", "DecodeCSV", "StringSplit", "StringSplitV2"}, exampleParsers...)
)

// parserOf returns the nearest of the parsers that a string reaches.
func parserOf(from ir.Scoped) (reader, bool) {
	// Past a number, a string is no longer the one that was fed.
	passes := func(r reader, port registry.Port) bool {
		return port.Type.String() == "string" || port.Type.String() == "variant" || strings.HasPrefix(r.Op, "TensorArray") || strings.HasSuffix(r.Op, "Enter")
	}
	seen := map[*ir.Scope]bool{}
	for r := range readersOf(from, passes) {
		// What a dataset passes to its functions is not known, so any parser there counts.
		for todo := []reader{r}; len(todo) > 0; todo = todo[1:] {
			if slices.Contains(parsers, todo[0].Op) {
				return todo[0], true
			}
			for _, f := range r.scope.Graph.Callees(todo[0].Node) {
				for id := ir.ID(0); int(id) < f.Len() && !seen[f]; id++ {
					todo = append(todo, reader{Node: f.Node(id), scope: f, id: id})
				}
				seen[f] = true
			}
		}
	}
	return reader{}, false
}
