package compat

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opcompat/opcompat/registry"
)

// Diff returns every change from one registry to the next, sorted by op.
//
// It uses what each side's Release tells. A GraphDef version enables the rules
// that need one, kernels are compared where both sides know them, and
// documentation is not compared with a built-in release, which has none. An op
// that C++ source was told to skip is not compared.
func Diff(before, after *registry.Registry) []Change {
	ops := align(before.Ops(), after.Ops())
	found := make([][]Change, 1+2*len(ops))
	found[0] = diffExtra(before.Extra, after.Extra)
	withKernels := ComparesKernels(before, after)
	var wait sync.WaitGroup
	if withKernels {
		wait.Go(func() { before.Kernels(); after.Kernels() }) // they load while signatures are compared
	}
	inParallel(len(ops), func(i int) {
		was, now := ops[i][0], ops[i][1]
		if skipped := now == nil && after.LeavesOut(was.Name, before.Release) || was == nil && before.LeavesOut(now.Name, after.Release); !skipped {
			found[1+2*i] = diffOp(was, now, &before.Release, &after.Release)
		}
	})
	if wait.Wait(); withKernels {
		inParallel(len(ops), func(i int) {
			if was, now := ops[i][0], ops[i][1]; was != nil && now != nil {
				found[2+2*i] = DiffKernels(before, after, was.Name)
			}
		})
	}
	changes, successors := slices.Concat(found...), successors{before: before, after: after}
	for i := range changes {
		c := &changes[i]
		if c.Location.File = fileOf(after, c.Op); c.Rule == opRemovedID {
			c.Location.File = fileOf(before, c.Op)
			if after.MayHideOpsOf(before.Release) {
				c.Message = "op was not found, and may have moved into code that is skipped"
				c.Effect = "If it is gone, graphs with " + c.Op + " stop loading. If not, skip it by its name too."
			} else if c.Successor = successors.of(before.Op(c.Op)); c.Successor != "" {
				c.Message += "; its likely successor is " + c.Successor
			}
		}
	}
	return changes
}

// inParallel calls do for each number below n.
func inParallel(n int, do func(int)) {
	const batch = 32
	var next atomic.Int64
	work := func() {
		for first := int(next.Add(batch)) - batch; first < n; first = int(next.Add(batch)) - batch {
			for i := first; i < min(n, first+batch); i++ {
				do(i)
			}
		}
	}
	var wait sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/batch) {
		wait.Go(work)
	}
	work()
	wait.Wait()
}

func fileOf(reg *registry.Registry, name string) string {
	if op := reg.Op(name); op != nil && op.File != "" {
		return op.File
	}
	return reg.File
}

// align pairs two sorted lists of ops by name, with nil for a missing op.
func align(before, after []*registry.Op) [][2]*registry.Op {
	pairs := make([][2]*registry.Op, 0, max(len(before), len(after)))
	for len(before)+len(after) > 0 {
		var was, now *registry.Op
		if len(after) == 0 || len(before) > 0 && before[0].Name <= after[0].Name {
			was, before = before[0], before[1:]
		}
		if was == nil || len(after) > 0 && after[0].Name == was.Name {
			now, after = after[0], after[1:]
		}
		pairs = append(pairs, [2]*registry.Op{was, now})
	}
	return pairs
}

// DiffOp returns every change from one version of an op to the next. A nil op
// stands for one that is absent.
func DiffOp(before, after *registry.Op) []Change {
	return diffOp(before, after, &registry.Release{}, &registry.Release{})
}

func diffOp(before, after *registry.Op, from, to *registry.Release) []Change {
	switch {
	case before == after:
		return nil
	case before == nil:
		return []Change{opAdded(after)}
	case after == nil:
		return []Change{opRemoved(before)}
	case before.Equal(after):
		return nil
	}
	p := newPair(before, after, from, to)
	for _, rules := range ruleSets {
		for i := range rules {
			if p.rule = &rules[i]; p.rule.find != nil {
				p.rule.find(p)
			}
		}
	}
	return p.changes
}

// pair is two versions of an op, with their members matched up for the rules.
type pair struct {
	before, after   *version
	kept            []attrPair // the attrs with one name and type in both
	inputs, outputs *argPairs

	rule    *Rule // the one that is running
	changes []Change
}

// version is one side of a pair.
type version struct {
	*registry.Op
	release *registry.Release
}

type attrPair struct {
	before, after *registry.Attr
	allowedChange
}

func newPair(before, after *registry.Op, from, to *registry.Release) *pair {
	p := &pair{before: &version{before, from}, after: &version{after, to}, kept: make([]attrPair, 0, len(before.Attrs))}
	for i := range before.Attrs {
		was := &before.Attrs[i]
		if now := p.after.Attr(was.Name); now != nil && now.Type == was.Type {
			p.kept = append(p.kept, attrPair{was, now, compareAllowed(was, now)})
		}
	}
	p.inputs = matchArgs(p, input, before.Inputs, after.Inputs)
	p.outputs = matchArgs(p, output, before.Outputs, after.Outputs)
	return p
}

// infers reports whether wrappers work an attr out from the inputs. Callers
// never pass such an attr, so it is no part of the source interface.
func (v *version) infers(attr string) bool {
	for i := range v.Inputs {
		if in := &v.Inputs[i]; in.TypeAttr == attr || in.NumberAttr == attr || in.TypeListAttr == attr {
			return true
		}
	}
	return false
}

// report records a change under the running rule, at a line of the new op.
func (p *pair) report(line int, c Change) {
	c.Op, c.Rule, c.Location.Line = p.after.Name, p.rule.ID, line
	if c.Effect == "" {
		c.Effect = usualEffect(c.Op, c.Breaks)
	}
	p.changes = append(p.changes, c)
}

func usualEffect(op string, breaks Directions) string {
	switch {
	case breaks.Has(Backward):
		return "Existing graphs with " + op + " can stop loading."
	case breaks.Has(Forward):
		return "New graphs with " + op + " may not load on the old release."
	case breaks.Has(Source):
		return "Code that calls " + op + " may need to change."
	}
	return ""
}
