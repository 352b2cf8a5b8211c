package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// trace finds the first node that differs. It looks at the weights even where
// no output differs, since a few inputs read few rows of an embedding.
func (v *verifier) trace(ctx context.Context, differsIn map[slot]int) error {
	failing, output := len(v.trials), 0
	for at, i := range differsIn {
		if i < failing || i == failing && at.index < output {
			failing, output = i, at.index
		}
	}
	differs := failing < len(v.trials)
	var roots [2][]string
	for i, s := range []*side{v.old, v.new} {
		for n, t := range v.trials {
			call, _ := s.call(graph.SessionLoader, t.entry, nil) // It has been made before.
			for k, fetch := range call.Fetches {
				if !differs || n == failing && k == output {
					roots[i] = append(roots[i], fetch)
				}
			}
		}
	}
	first, err := v.firstWeight(ctx, roots[0], roots[1], differs)
	if !differs {
		if v.result.FirstDifference = first; err != nil {
			return inputerr.At(v.new.model.Path, 0, "the outputs agree, but the weights cannot be compared: %s", brief(err)).
				Try("Name outputs that do not need that weight with --outputs.")
		}
		return nil
	}
	if first == nil {
		first, err = v.firstValue(ctx, roots, v.trials[:failing+1])
	}
	if err != nil {
		v.warn("The search for the first difference stopped at the output: %s", brief(err))
	}
	n := v.old.node(tensorOf(roots[0][0]).Node)
	v.result.FirstDifference = cmp.Or(first, &Difference{Node: n.Name, Op: n.Op, Path: n.Name})
	return nil
}

// pair is a tensor as each of the models calls it.
type pair struct{ old, now string }

// keep has both models compute the tensors, and returns which of them are not
// the same to the bit. The map is nil if it is the old model that fails.
func (v *verifier) keep(ctx context.Context, pairs []pair, oldFeeds, newFeeds map[string]tfrun.Tensor) (map[pair]bool, error) {
	oldCall, newCall := tfrun.Call{Feeds: oldFeeds}, tfrun.Call{Feeds: newFeeds}
	for _, p := range pairs {
		oldCall.Fetches, newCall.Fetches = append(oldCall.Fetches, p.old), append(newCall.Fetches, p.now)
	}
	before, err := v.old.Keep(ctx, oldCall)
	if err != nil {
		return nil, err
	}
	after, err := v.new.Keep(ctx, newCall)
	unequal := map[pair]bool{}
	for i, digest := range after {
		unequal[pairs[i]] = digest != before[i]
	}
	return unequal, err
}

func (v *verifier) get(ctx context.Context, p pair) (before, after tfrun.Tensor, err error) {
	if before, err = v.old.Get(ctx, p.old); err == nil {
		after, err = v.new.Get(ctx, p.now)
	}
	return before, after, err
}

// probe is a loaded model whose calls are inlined, so that a Session can fetch
// the values inside them.
type probe struct {
	main   *ir.Scope
	copies map[string]flatten.Origin
	order  []ir.ID
	// call is the last trial, which has not been made yet.
	call tfrun.Call
	// values has the tensors on the way to the roots that a Session can return.
	values map[string]bool
}

func (v *verifier) newProbe(ctx context.Context, s *side, roots []string, trials []*trial) (p probe, err error) {
	p.main, p.values = s.view().Main, map[string]bool{}
	if p.copies, err = flatten.Open(ctx, p.main, roots); err != nil {
		return p, err
	}
	if err := s.loadWith(ctx, p.main.Body.Nodes); err != nil {
		return p, err
	}
	for n, t := range trials {
		if p.call, err = v.callOf(s, graph.SessionLoader, t); err == nil && n < len(trials)-1 {
			_, err = s.Run(ctx, p.call)
		}
		if err != nil {
			return p, err
		}
	}
	p.order = inOrder(p.main, roots)
	outside, origins := fetchable(p.main, p.order), originsIn(p.main)
	p.walk(roots, func(at ir.Value, name string) bool {
		// The nodes that inlining adds stand for none of the model's.
		node := p.main.Name(at.Node)
		if outside[at.Node] && origins.holdValue(at) && (p.copies[node].Node != nil || s.node(node) != nil) {
			p.values[name] = true
		}
		return true
	})
	return p, nil
}

// walk goes from the roots towards what is fed, for as long as visit says so.
func (p probe) walk(roots []string, visit func(at ir.Value, name string) bool) {
	walkBack(p.main, roots, func(at ir.Value) bool {
		name := tensorAt(p.main, at).String()
		_, fed := p.call.Feeds[name]
		return !fed && visit(at, name)
	})
}

// firstValue makes the trials, of which the last one fails. It walks back from
// the output for as long as values differ, so it is not led astray by rounding
// errors that came to nothing.
func (v *verifier) firstValue(ctx context.Context, roots [2][]string, trials []*trial) (*Difference, error) {
	old, err := v.newProbe(ctx, v.old, roots[0], trials)
	if err != nil {
		return nil, err
	}
	now, err := v.newProbe(ctx, v.new, roots[1], trials)
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for name := range old.values {
		if now.values[name] {
			pairs = append(pairs, pair{name, name})
		}
	}
	unequal, err := v.keep(ctx, pairs, old.call.Feeds, now.call.Feeds)
	differing := map[ir.ID]string{}
	old.walk(roots[0], func(at ir.Value, name string) bool {
		p := pair{name, name}
		if differs, shared := unequal[p]; err != nil || !differs {
			return err == nil && !shared
		}
		var before, after tfrun.Tensor
		before, after, err = v.get(ctx, p)
		how, _ := compare(before, after, v.Tolerance, 0)
		differing[at.Node] = cmp.Or(differing[at.Node], how)
		return how != ""
	})
	first := slices.IndexFunc(old.order, func(id ir.ID) bool { return differing[id] != "" })
	if err != nil || first < 0 {
		return nil, err
	}
	path := old.main.Name(old.order[first])
	from := cmp.Or(old.copies[path], flatten.Origin{Node: v.old.node(path)})
	return &Difference{Function: from.Function, Node: from.Node.Name, Op: from.Node.Op, Path: path, How: differing[old.order[first]]}, nil
}
