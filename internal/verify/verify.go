// Package verify runs two models, each in the user's own TensorFlow, on the
// same inputs, and compares what they return.
//
// Every pass over the inputs starts from a fresh load and makes the same calls
// in the same order, so a model that keeps state is compared like any other.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

type verifier struct {
	Options
	result   Result
	old, new *side
	// npz is the user's inputs, or nil.
	npz *io.SectionReader
	comparison
}

// comparison is what is known of the two graphs that are being compared.
type comparison struct {
	entries []*entry
	// given has the user's arrays, and maker makes the other inputs.
	given  map[ir.Input]tfrun.Tensor
	maker  *samples.Maker
	trials []*trial
	// attempts counts the calls that it took to find the trials.
	attempts int
	outputs  []Output
	// opened is the old graph with its calls inlined, and reads what has been found in it.
	opened *ir.Scope
	reads  map[slot][]input
}

// Run compares two models. An error means that they could not be compared, or
// not in all their outputs. A new model that fails or differs is a result.
func Run(ctx context.Context, oldModel, newModel string, options Options) (*Result, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	v := &verifier{Options: options, old: &side{isOld: true}, new: new(side)}
	defer v.old.close()
	defer v.new.close()
	v.result = Result{Old: Subject{Model: oldModel}, New: Subject{Model: newModel}, strict: options.Strict}
	err := v.run(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return &v.result, nil
}

func (v *verifier) run(ctx context.Context) error {
	if err := v.open(); err != nil {
		return err
	}
	if v.Inputs != "" {
		f, err := os.Open(v.Inputs)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		if v.npz, err = checkNPZ(f); err != nil {
			return err
		}
	}
	pairs, err := v.graphPairs()
	if err != nil {
		return err
	}
	if err := v.start(ctx); err != nil {
		return err
	}
	for i, graphs := range pairs {
		err := v.compareGraphs(ctx, graphs[0], graphs[1], i > 0)
		if problem, ok := errors.AsType[*inputerr.Error](err); ok && i > 0 {
			problem.Cause = "in its graph tagged " + spellTags(graphs[0].Meta.Tags) + ", " + problem.Cause
			problem.Remedy += " To leave that graph out, pass --tags " + spellTags(pairs[0][0].Meta.Tags) + "."
		}
		if err != nil || !v.result.Passed() {
			return err
		}
	}
	return nil
}

// compareGraphs adds to the result. The outputs of a further graph carry its tags.
func (v *verifier) compareGraphs(ctx context.Context, old, now *graph.Graph, further bool) error {
	v.comparison = comparison{reads: map[slot][]input{}}
	v.old.choose(old)
	v.new.choose(now)
	for _, s := range []*side{v.old, v.new} {
		if s.model.Kind == graph.GraphDef {
			s.sent.Setup = s.initializers(v.old.model.Kind == graph.GraphDef)
		}
	}
	if err := v.record(ctx); err != nil {
		return err
	}
	if err := v.compare(ctx); err != nil {
		return err
	}
	for _, o := range v.outputs {
		if further {
			o.Tags = spellTags(old.Meta.Tags)
		}
		v.result.Outputs = append(v.result.Outputs, o)
	}
	if !v.result.Passed() {
		return nil
	}
	return checkProof(v.old.model.Path, v.outputs, "Give inputs that it is meant for with --inputs, or name other tensors with --outputs.")
}

func (v *verifier) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(v.result.Warnings, warning) {
		v.result.Warnings = append(v.result.Warnings, warning)
	}
}

func (v *verifier) open() error {
	if v.Loader != "" && v.Loader != graph.SessionLoader && v.Loader != graph.PythonLoader {
		return fmt.Errorf("the loader is %s or %s, not %q", graph.SessionLoader, graph.PythonLoader, v.Loader)
	}
	if err := v.old.open(v.result.Old.Model); err != nil {
		return err
	}
	if err := v.new.open(v.result.New.Model); err != nil {
		return err
	}
	if v.Checkpoint != "" {
		if v.old.checkpoint = strings.TrimSuffix(v.Checkpoint, ".index"); checkpointFiles(v.old.checkpoint) == nil {
			return inputerr.At(v.Checkpoint, 0, "no checkpoint has this prefix").Try("Give the path of its .index file.")
		}
	}
	v.new.checkpoint = cmp.Or(v.new.checkpoint, v.old.checkpoint)
	return nil
}

func (v *verifier) start(ctx context.Context) error {
	var both errgroup.Group
	var warnings [2][]string
	var errs [2]error
	for i, s := range []*side{v.old, v.new} {
		both.Go(func() error {
			warnings[i], errs[i] = s.start(ctx, v.Options)
			return errs[i]
		})
	}
	if both.Wait() != nil {
		return cmp.Or(errs[0], errs[1])
	}
	v.result.Warnings = slices.Concat(v.result.Warnings, warnings[0], warnings[1])
	v.result.Old.TensorFlow, v.result.New.TensorFlow = v.old.TensorFlow, v.new.TensorFlow
	return nil
}

// record finds inputs for the old model, and what it returns for them.
func (v *verifier) record(ctx context.Context) (err error) {
	if v.entries, err = v.findEntries(); err != nil {
		return err
	}
	v.keepFrozenOutputs()
	if err := v.old.loadAnywhere(ctx); err != nil {
		return inputerr.At(v.old.model.Path, 0, "TensorFlow %s cannot load it: %s", v.old.TensorFlow, brief(err)).
			Try("Give --old-python a release in which it works, and --import what registers its custom ops.")
	}
	if err := v.findTrials(ctx); err != nil || v.attempts == len(v.trials) {
		return err
	}
	// The calls that were given up may have left state behind.
	results, err := v.rerunOld(ctx)
	for i, want := range results {
		v.trials[i].want = want
	}
	return err
}

func (v *verifier) rerunOld(ctx context.Context) ([][]tfrun.Tensor, error) {
	results, failure := v.pass(ctx, v.old, graph.SessionLoader, v.trials)
	if failure != nil {
		return nil, inputerr.At(v.old.model.Path, 0, "it ran once in TensorFlow %s, and then did not %s: %s", v.old.TensorFlow, failure.Stage, failure.Message)
	}
	return results, nil
}

// pass loads a model and makes every call. Python's loader has only signatures,
// so under it the other calls have no results.
func (v *verifier) pass(ctx context.Context, s *side, loader graph.Loader, trials []*trial) ([][]tfrun.Tensor, *Failure) {
	var err error
	if loader == graph.SessionLoader && v.SoftPlacement {
		err = s.loadAnywhere(ctx)
	} else {
		err = s.load(ctx, loader)
	}
	if err != nil {
		return nil, v.failure(finding.Load, loader, err)
	}
	results := make([][]tfrun.Tensor, len(trials))
	for i, t := range trials {
		if loader == graph.PythonLoader && t.signature == "" {
			continue
		}
		call, err := v.callOf(s, loader, t)
		if err == nil {
			results[i], err = s.Run(ctx, call)
		}
		if err != nil {
			return nil, v.failure(finding.Run, loader, err)
		}
		for k, want := range t.want {
			if want.Identical(results[i][k]) { // One copy is enough to hold.
				results[i][k] = want
			}
		}
	}
	return results, nil
}

func (v *verifier) callOf(s *side, loader graph.Loader, t *trial) (tfrun.Call, error) {
	feeds, err := v.feeds(t)
	if err != nil {
		return tfrun.Call{}, err
	}
	return s.call(loader, t.entry, feeds)
}

func (v *verifier) failure(stage finding.Stage, loader graph.Loader, err error) *Failure {
	cause := &tfrun.Failure{Cause: tfrun.Raised}
	errors.As(err, &cause)
	f := &Failure{Stage: stage, Loader: loader, Cause: cause.Cause, Message: brief(err)}
	switch {
	case loader == graph.PythonLoader:
		f.Advice = "If only a Session will load it, as in Serving, pass --loader session."
	case lacksDevice(err):
		f.Advice = "If the machine that will run it has those devices, pass --soft-placement. If not, migrate it with --device cpu."
	case stage == finding.Load && strings.HasPrefix(v.new.TensorFlow, "1.") && v.needsContrib():
		f.Advice = "It has ops of tf.contrib. If the program that loads it imports that, pass --import " + contrib + "."
	}
	return f
}

func (v *verifier) needsContrib() bool {
	return slices.ContainsFunc(v.new.graph.Main.Nodes, func(n *ir.Node) bool {
		from, ok := outside.LookupFor(n.Op, v.new.TensorFlow)
		return ok && v.new.ops.Op(n.Op) == nil && strings.Contains(from.Name, "contrib")
	})
}

// pythonStack starts the part of a message that shows where the runner made a node.
var pythonStack = regexp.MustCompile(`(?s)\s*(Original stack trace|Caused by op|Errors may have originated).*`)

func brief(err error) string {
	const longest = 1500
	text := strings.TrimSpace(pythonStack.ReplaceAllString(err.Error(), ""))
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest/2]+" … "+text[len(text)-longest/2:], "")
	}
	return text
}

// worst keeps the larger error, where NaN stands for one that cannot be measured.
func worst(a, b float64) float64 {
	if !finite(a) || !finite(b) {
		return math.NaN()
	}
	return max(a, b)
}
