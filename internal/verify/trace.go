package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// trace finds the first node that differs. It looks at the weights even where
// no output differs, since a few inputs read few rows of an embedding.
func (v *verifier) trace(ctx context.Context, differsIn map[slot]int) {
	failing, output := len(v.trials), 0
	for at, i := range differsIn {
		if i < failing || i == failing && at.index < output {
			failing, output = i, at.index
		}
	}
	differs := failing < len(v.trials)
	var probes [2]*probe
	for i, s := range []*side{v.old, v.new} {
		var roots []port
		for n, t := range v.trials {
			call, _ := s.call(graph.SessionLoader, t) // It has been made before.
			for k, fetch := range call.Fetches {
				if !differs || n == failing && k == output {
					roots = append(roots, port{tensor: flatgraph.ParseTensor(fetch)})
				}
			}
		}
		probes[i] = newProbe(s, roots)
	}
	old, now := probes[0], probes[1]
	first, err := v.firstWeight(ctx, old, now, differs)
	if err == nil && first == nil && differs {
		first, err = v.firstValue(ctx, old, now, v.trials[:failing+1])
	}
	switch {
	case err != nil && differs:
		v.warn("The search for the first difference stopped at the output: %s", brief(err))
	case err != nil:
		v.warn("The weights were not compared: %s", brief(err))
	case first != nil && !differs && (v.Inputs != "" || v.Tolerance != 0):
		v.warn("The weight %s %s.", first.Node, first.How)
		return
	}
	if first == nil && differs {
		first = differenceAt(old.flat.Node(old.roots[0].tensor.Node), "")
	}
	v.result.FirstDifference = first
}

func differenceAt(n *flatgraph.Node, how string) *Difference {
	return &Difference{Function: n.Function, Node: n.Original, Op: n.Op, Path: n.Name, How: how}
}

// probe is a model with every value laid open to a Session.
type probe struct {
	*side
	roots []port
	flat  *flatgraph.Graph
	// weights lists the constants and variables, and readers the nodes added to fetch some of them.
	weights []weight
	readers []*graph.Node
}

type weight struct {
	owner
	// fetch is the tensor that has the value.
	fetch string
	node  *flatgraph.Node
}

// owner is the function that holds a weight, and is empty for the main graph. A
// migration keeps its name. Another export numbers it anew, and keeps its
// callers: the nodes and attrs that lead to it.
type owner struct{ function, callers string }

// keys returns the names by which the other model may have the same weight.
func (w weight) keys() []string {
	return []string{w.function + " " + w.node.Name, w.callers + " " + w.node.Name}
}

func newProbe(s *side, roots []port) *probe {
	p := &probe{side: s, roots: roots, flat: s.flatten(roots)}
	p.addWeights(p.flat, owner{}, map[string]bool{})
	return p
}

// addWeights adds those of a graph, and of the loops and branches that it runs.
func (p *probe) addWeights(flat *flatgraph.Graph, in owner, seen map[string]bool) {
	for _, n := range flat.Order {
		reader := &graph.Node{Name: fmt.Sprintf("opcompat_weight_%d", len(p.readers)), Op: n.Op, Attrs: flatgraph.WithoutHints(n.Attrs)}
		switch dtype := n.Attrs.Get("dtype"); {
		case dtype.DataType().String() == "variant" || dtype.DataType().String() == "resource":
		case n.Op == "Const" && (in.function != "" || len(n.Inputs) > 0):
			p.readers, p.weights = append(p.readers, reader), append(p.weights, weight{in, reader.Name + ":0", n})
		case n.Op == "VarHandleOp" && in.function == "" && n.Fetchable():
			reader.Op, reader.Inputs = "ReadVariableOp", []string{n.Name}
			reader.Attrs = registry.NodeAttrs{{Name: "dtype", Value: dtype}}
			p.readers, p.weights = append(p.readers, reader), append(p.weights, weight{in, reader.Name + ":0", n})
		case in.function == "" && slices.Contains([]string{"Const", "Variable", "VariableV2"}, n.Op):
			p.weights = append(p.weights, weight{in, n.Name + ":0", n})
		}
		for _, a := range n.Attrs {
			for i, name := range a.Value.FuncNames() {
				if seen[name] {
					continue
				}
				seen[name] = true
				if body := p.flat.Body(name); body != nil {
					p.addWeights(body, owner{name, fmt.Sprintf("%s>%s.%s[%d]", in.callers, n.Name, a.Name, i)}, seen)
				}
			}
		}
	}
}

// pair is a tensor as each of the models calls it.
type pair struct{ old, now string }

// keep has both models compute the tensors, and returns which of them are not the same to the bit.
func keep(ctx context.Context, old, now *probe, pairs []pair, oldFeeds, newFeeds map[string]tfrun.Tensor) (map[pair]bool, error) {
	oldCall, newCall := tfrun.Call{Feeds: oldFeeds}, tfrun.Call{Feeds: newFeeds}
	for _, p := range pairs {
		oldCall.Fetches, newCall.Fetches = append(oldCall.Fetches, p.old), append(newCall.Fetches, p.now)
	}
	before, err := old.Keep(ctx, oldCall)
	if err != nil {
		return nil, err
	}
	after, err := now.Keep(ctx, newCall)
	unequal := map[pair]bool{}
	for i, digest := range after {
		unequal[pairs[i]] = digest != before[i]
	}
	return unequal, err
}

func get(ctx context.Context, old, now *probe, p pair) (before, after tfrun.Tensor, err error) {
	if before, err = old.Get(ctx, p.old); err == nil {
		after, err = now.Get(ctx, p.now)
	}
	return before, after, err
}

// firstWeight loads the probes, and returns the first weight that differs.
func (v *verifier) firstWeight(ctx context.Context, old, now *probe, outputsDiffer bool) (*Difference, error) {
	for _, p := range []*probe{old, now} {
		if err := p.replaceGraph(ctx, append(p.flat.Nodes(), p.readers...)); err != nil {
			return nil, err
		}
		if err := p.loadAnywhere(ctx); err != nil {
			return nil, err
		}
	}
	fetches := map[string]string{}
	for _, w := range now.weights {
		for _, key := range w.keys() {
			fetches[key] = w.fetch
		}
	}
	var pairs []pair
	var nodes []*flatgraph.Node
	for _, w := range old.weights {
		keys := w.keys()
		if fetch := cmp.Or(fetches[keys[0]], fetches[keys[1]]); fetch != "" {
			pairs, nodes = append(pairs, pair{w.fetch, fetch}), append(nodes, w.node)
		}
	}
	unequal, err := keep(ctx, old, now, pairs, nil, nil)
	for i, p := range pairs {
		if err != nil || !unequal[p] {
			continue
		}
		before, after, err := get(ctx, old, now, p)
		if err != nil {
			return nil, err
		}
		// Two exports may give one name to different shapes and axes, and compute the same.
		alike := before.Type == after.Type && slices.Equal(before.Shape, after.Shape) && len(before.Floats) > 0
		if how, _ := compare(before, after, 0, 0); how != "" && (alike || outputsDiffer) {
			difference := differenceAt(nodes[i], how)
			difference.Weight = true
			return difference, nil
		}
	}
	return nil, err
}

// firstValue makes the trials, of which the last one fails. It walks back from
// the output for as long as values differ, so it is not led astray by rounding
// errors that came to nothing.
func (v *verifier) firstValue(ctx context.Context, old, now *probe, trials []*trial) (*Difference, error) {
	var calls [2]tfrun.Call
	for i, p := range []*probe{old, now} {
		for n, t := range trials {
			var err error
			if calls[i], err = p.call(graph.SessionLoader, t); err == nil && n < len(trials)-1 {
				_, err = p.Run(ctx, calls[i])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	shared, pairs := map[flatgraph.Tensor]bool{}, []pair(nil)
	before, after := old.values(calls[0]), now.values(calls[1])
	for _, t := range before {
		shared[t] = false
	}
	for _, t := range after {
		if _, ok := shared[t]; ok {
			shared[t], pairs = true, append(pairs, pair{t.String(), t.String()})
		}
	}
	unequal, err := keep(ctx, old, now, pairs, calls[0].Feeds, calls[1].Feeds)
	if err != nil {
		return nil, err
	}
	var first *flatgraph.Node
	var firstHow string
	err = old.walk(calls[0], func(t flatgraph.Tensor, n *flatgraph.Node) (bool, error) {
		p := pair{t.String(), t.String()}
		if !shared[t] || !unequal[p] {
			return !shared[t], nil
		}
		before, after, err := get(ctx, old, now, p)
		how, _ := compare(before, after, v.Tolerance, 0)
		if how != "" && (first == nil || n.Before(first)) {
			first, firstHow = n, how
		}
		return how != "", err
	})
	if err != nil || first == nil {
		return nil, err
	}
	return differenceAt(first, firstHow), nil
}

// values lists the tensors on the way to the roots that a Session can return.
func (p *probe) values(call tfrun.Call) []flatgraph.Tensor {
	var values []flatgraph.Tensor
	_ = p.walk(call, func(t flatgraph.Tensor, n *flatgraph.Node) (bool, error) {
		if n.Fetchable() && holdsValue(p.flat, t) {
			values = append(values, t)
		}
		return true, nil
	})
	return values
}

// walk goes from the roots towards what a call feeds, for as long as visit says so.
func (p *probe) walk(call tfrun.Call, visit func(flatgraph.Tensor, *flatgraph.Node) (bool, error)) error {
	var todo []flatgraph.Tensor
	for _, root := range p.roots {
		todo = append(todo, root.tensor)
	}
	for seen := map[flatgraph.Tensor]bool{}; len(todo) > 0; todo = todo[1:] {
		t, n := todo[0], p.flat.Node(todo[0].Node)
		if _, fed := call.Feeds[t.String()]; fed || seen[t] || n == nil {
			continue
		}
		seen[t] = true
		switch further, err := visit(t, n); {
		case err != nil:
			return err
		case further && n.Op == "IdentityN" && t.Index < len(n.Data):
			todo = append(todo, n.Data[t.Index])
		case further:
			todo = append(todo, n.Data...)
		}
	}
	return nil
}
