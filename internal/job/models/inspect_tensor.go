package models

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// InspectedTensor is what is certain about a tensor before the model runs.
type InspectedTensor struct {
	Name string
	// Op is that of the tensor's node, or "" for a function's argument.
	Op string
	// DType is 0 if it is not known.
	DType registry.DataType
	// Shape is nil for an unknown rank. A dimension that is not known is -1.
	Shape []int64
	// Values is nil, or the elements of a small tensor in row-major order: each as
	// text (3, 0.5, true, "quoted"), or "?" if it is not known.
	Values []string
}

func describeTensor(s *ir.Scope, v ir.Value, name string) InspectedTensor {
	f := s.Fact(v)
	t := InspectedTensor{Name: name, DType: f.DType}
	if n := s.Node(v.Node); n != nil {
		t.Op = n.Op
	}
	if f.Ranked {
		t.Shape = append([]int64{}, f.Dims...)
	}
	for _, e := range f.Elements {
		t.Values = append(t.Values, e.String())
	}
	return t
}

// maxGuessed is the most nodes of a graph whose ends are described unasked. Their
// shapes need all of it inferred, which doubles the time and memory of a run.
const maxGuessed = 250_000

// likelyEnds takes the outputs that the user has chosen, if any, for granted.
func likelyEnds(main *ir.Scope, chosen []string) (inputs, outputs []InspectedTensor) {
	describe := func(values []ir.Value) (tensors []InspectedTensor) {
		for _, v := range values {
			tensors = append(tensors, describeTensor(main, v, fmt.Sprintf("%s:%d", main.Name(v.Node), v.Index)))
		}
		return tensors
	}
	var last []ir.Value
	for _, name := range chosen {
		if v := main.Resolve(name); v != ir.NoValue {
			last = append(last, v)
		}
	}
	first, last := ends.Of(main, last...)
	return describe(first), describe(last)
}

// findTensor describes a tensor of the first graph that has its node.
func findTensor(m *graph.Model, views []*ir.Graph, name string) (InspectedTensor, error) {
	local, function, inFunction := strings.Cut(name, "@")
	var scopes []*ir.Scope
	for _, view := range views {
		if !inFunction {
			scopes = append(scopes, view.Main)
		} else if f := view.Function(function); f != nil {
			scopes = append(scopes, f)
		}
	}
	if scopes == nil {
		return InspectedTensor{}, inputerr.At(m.Path, 0, "there is no function %q", function).
			Try("%s", didYouMean(function, functionNames(views), "A tensor of a function is written NODE:INDEX@FUNCTION."))
	}
	for _, s := range scopes {
		id, in := s.Producer(local, ir.None)
		if id == ir.None || in.Control {
			continue
		}
		v, count := ir.Value{Node: id, Index: in.Index}, 1
		if id.IsNode() {
			form := s.Graph.Form(s.Node(id))
			if count = form.Outputs.Len(); !form.Counted { // An op that nothing defines may have any number.
				count = infer.Unknown
			}
		}
		if in.Arg != "" {
			v = s.Resolve(local)
		}
		if v == ir.NoValue || count != infer.Unknown && v.Index >= count {
			return InspectedTensor{}, inputerr.At(m.Path, 0, "there is no tensor %q: %s has %s", name, in.Node, words.Count(max(0, count), "output")).
				Try("Outputs are counted from 0.")
		}
		return describeTensor(s, v, name), nil
	}
	node := scopes[0].Body.ParseInput(local).Node
	return InspectedTensor{}, inputerr.At(m.Path, 0, "there is no tensor %q", name).Try("%s", whereTensorMayBe(views, scopes[0], node))
}

func functionNames(views []*ir.Graph) (names []string) {
	for _, view := range views {
		for _, f := range view.Scopes()[1:] {
			names = append(names, f.Body.Name())
		}
	}
	return names
}

func whereTensorMayBe(views []*ir.Graph, asked *ir.Scope, node string) string {
	var elsewhere []string
	for _, view := range views {
		for _, s := range view.Scopes() {
			if s.Find(node) != ir.None || s.FindArg(node) != ir.None {
				elsewhere = append(elsewhere, strings.TrimSuffix(node+"@"+s.Body.Name(), "@"))
			}
		}
	}
	if elsewhere != nil {
		return "The model has " + words.Few(slices.Compact(elsewhere), 3) + "."
	}
	var names []string
	for _, n := range asked.Body.Nodes {
		names = append(names, n.Name)
	}
	return didYouMean(node, names, "Run opcompat inspect without --tensor to see the model's inputs and outputs.")
}

func didYouMean(word string, candidates []string, otherwise string) string {
	if near := words.Nearest(word, candidates, 3); len(near) > 0 {
		return "Did you mean " + strings.Join(near, ", ") + "?"
	}
	return otherwise
}
