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
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

type verifier struct {
	Options
	result   Result
	old, new *side
	entries  []entry
	trials   []*trial
	// attempts counts the calls that it took to find the trials.
	attempts int
}

// Run compares two models. An error means that they could not be compared: a
// new model that fails or differs is a result.
func Run(ctx context.Context, oldModel, newModel string, options Options) (*Result, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	v := &verifier{Options: options,
		old: &side{flag: "--old-python", python: options.OldPython}, new: &side{flag: "--new-python", python: options.NewPython}}
	defer v.old.close()
	defer v.new.close()
	v.result = Result{Old: Subject{Model: oldModel}, New: Subject{Model: newModel}, strict: options.Strict}
	for _, step := range []func(context.Context) error{v.open, v.start, v.record, v.compare} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return &v.result, nil
}

func (v *verifier) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(v.result.Warnings, warning) {
		v.result.Warnings = append(v.result.Warnings, warning)
	}
}

func (v *verifier) open(context.Context) error {
	if v.Loader != "" && v.Loader != graph.SessionLoader && v.Loader != graph.PythonLoader {
		return fmt.Errorf("the loader is %s or %s, not %q", graph.SessionLoader, graph.PythonLoader, v.Loader)
	}
	if err := v.old.open(v.result.Old.Model, v.Tags); err != nil {
		return err
	}
	var tags []string
	if v.old.model.Kind == graph.SavedModel {
		tags = v.old.graph.Meta.Tags
	}
	if err := v.new.open(v.result.New.Model, tags); err != nil {
		return err
	}
	if len(v.old.model.Graphs) > 1 {
		v.warn("Of %d graphs, only the one tagged %s was compared. Choose another with --tags.", len(v.old.model.Graphs), strings.Join(tags, ","))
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
	if v.entries, err = v.old.entries(v.Options); err != nil {
		return err
	}
	v.keepFrozenEntries()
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
	results, failure := v.pass(ctx, v.old, graph.SessionLoader)
	if failure != nil {
		return nil, inputerr.At(v.old.model.Path, 0, "it ran once in TensorFlow %s, and then did not %s: %s", v.old.TensorFlow, failure.Stage, failure.Message)
	}
	return results, nil
}

// pass loads a model and makes every call.
func (v *verifier) pass(ctx context.Context, s *side, loader graph.Loader) ([][]tfrun.Tensor, *Failure) {
	var err error
	if loader == graph.SessionLoader && v.old.sent.SoftPlacement { // What the old model needs on this machine is no fault of the new.
		err = s.loadAnywhere(ctx)
	} else {
		err = s.load(ctx, loader)
	}
	if err != nil {
		return nil, failure(finding.Load, loader, err)
	}
	results := make([][]tfrun.Tensor, len(v.trials))
	for i, t := range v.trials {
		if results[i], err = v.run(ctx, s, loader, t); err != nil {
			return nil, failure(finding.Run, loader, err)
		}
	}
	return results, nil
}

func (v *verifier) run(ctx context.Context, s *side, loader graph.Loader, t *trial) ([]tfrun.Tensor, error) {
	call, err := s.call(loader, t)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, call)
}

// call spells a trial for this model. A model with signatures is called by
// their keys. In one without, the old model's tensors are still there.
func (s *side) call(loader graph.Loader, t *trial) (tfrun.Call, error) {
	call := tfrun.Call{Feeds: map[string]tfrun.Tensor{}}
	var inputs, outputs []port
	bySignature := t.signature != "" && len(s.signatures()) > 0
	if bySignature {
		at := slices.IndexFunc(s.signatures(), func(sig graph.Signature) bool { return sig.Key == t.signature })
		if at < 0 {
			return call, fmt.Errorf("it has no signature %s; to compare only some, name them with --signature", t.signature)
		}
		inputs, outputs = portsOf(s.signatures()[at].Inputs), portsOf(s.signatures()[at].Outputs)
	}
	name := func(p port, own []port) (string, bool) {
		if !bySignature {
			return p.tensor.String(), s.nodes[p.tensor.Node] != nil
		}
		at := slices.IndexFunc(own, func(q port) bool { return q.name() == p.name() })
		if at < 0 || loader == graph.PythonLoader {
			return p.key, at >= 0
		}
		return own[at].tensor.String(), true
	}
	for _, in := range t.inputs {
		// A frozen graph lacks the inputs that nothing read.
		if feed, ok := name(in.port, inputs); ok {
			call.Feeds[feed] = t.feeds[in.tensor]
		} else if bySignature {
			return call, fmt.Errorf("its signature %s has no input %s", t.signature, in.name())
		}
	}
	for _, out := range t.outputs {
		fetch, ok := name(out, outputs)
		if !ok {
			return call, fmt.Errorf("it has no output %s; to compare only some, name them with --signature or --outputs", Output{Signature: t.signature, Name: out.name()}.Label())
		}
		call.Fetches = append(call.Fetches, fetch)
	}
	if loader == graph.PythonLoader {
		call.Signature = t.signature
	}
	return call, nil
}

func failure(stage finding.Stage, loader graph.Loader, err error) *Failure {
	cause := &tfrun.Failure{Cause: tfrun.Raised}
	errors.As(err, &cause)
	return &Failure{stage, loader, cause.Cause, brief(err)}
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
