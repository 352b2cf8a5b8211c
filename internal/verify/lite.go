package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// How far an output may move, as a share of its largest value. An untouched file moves
// by up to 2% between runtimes if it is quantized, and by 0.1% with XNNPACK if it is not.
const (
	quantizedShare = 0.03
	floatShare     = 0.001
)

// liteSide is a model in its interpreter.
type liteSide struct {
	*tfrun.Runner
	model *tflite.Model
	calls []liteCall
}

// liteCall is a signature or, under the name "", the main subgraph.
type liteCall struct {
	signature       string
	inputs, outputs []litePort
}

// litePort is an input or output: what the runner calls it, and what users do.
type litePort struct {
	*tflite.Tensor
	key, name string
}

type liteVerifier struct {
	Options
	result   Result
	old, new liteSide
	given    map[string]tfrun.Tensor
}

// RunLite is Run for two TensorFlow Lite models, each in the user's own interpreter.
func RunLite(ctx context.Context, oldModel, newModel string, options Options) (*Result, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	v := &liteVerifier{Options: options, result: Result{Old: Subject{Model: oldModel}, New: Subject{Model: newModel}, strict: options.Strict}}
	defer v.old.close()
	defer v.new.close()
	if err := cmp.Or(v.run(ctx), ctx.Err()); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &v.result, nil
}

func (s *liteSide) close() {
	if s.Runner != nil {
		s.Close()
	}
	if s.model != nil {
		_ = s.model.Close() // Put has reported any error in reading.
	}
}

func (s *liteSide) start(ctx context.Context, subject *Subject, flag, python string, options Options) (err error) {
	if s.model, err = tflite.Open(subject.Model); err != nil {
		return err
	}
	if s.Runner, err = tfrun.StartLite(ctx, python, options.Timeout); err != nil {
		return inputerr.At(flag+" "+words.Shell(python), 0, "no TensorFlow Lite interpreter can be started: %v", err).
			Try("Give a command that starts a Python with ai-edge-litert, tflite-runtime or TensorFlow.")
	}
	subject.TensorFlow, s.calls = s.TensorFlow, liteCalls(s.model)
	return s.Put(ctx, "model", s.model.Original())
}

// liteCalls uses signatures only where there are several, as the oldest interpreters cannot call one.
func liteCalls(m *tflite.Model) (calls []liteCall) {
	signatures := m.Signatures()
	byKey := func(tensors map[string]*tflite.Tensor) (ports []litePort) {
		for _, key := range slices.Sorted(maps.Keys(tensors)) {
			ports = append(ports, litePort{tensors[key], key, key})
		}
		return ports
	}
	for _, s := range signatures {
		calls = append(calls, liteCall{s.Key, byKey(s.Inputs), byKey(s.Outputs)})
	}
	if len(calls) > 1 {
		return calls
	}
	named := append(calls, liteCall{})[0]
	byPosition := func(tensors []*tflite.Tensor, named []litePort) (ports []litePort) {
		for i, t := range tensors {
			ports = append(ports, litePort{t, strconv.Itoa(i), t.Name})
			if at := slices.IndexFunc(named, func(p litePort) bool { return p.Tensor == t }); at >= 0 {
				ports[i].name = named[at].name
			}
		}
		return ports
	}
	return []liteCall{{"", byPosition(m.Subgraphs[0].Inputs, named.inputs), byPosition(m.Subgraphs[0].Outputs, named.outputs)}}
}

func (v *liteVerifier) run(ctx context.Context) error {
	if err := v.old.start(ctx, &v.result.Old, "--old-python", v.OldPython, v.Options); err != nil {
		return err
	} else if err := v.new.start(ctx, &v.result.New, "--new-python", v.NewPython, v.Options); err != nil {
		return err
	} else if err := v.readInputs(ctx); err != nil {
		return err
	}
	if err := v.old.Load(ctx, tfrun.Model{Path: "model"}); err != nil {
		return inputerr.At(v.old.model.Path, 0, "%s cannot load it: %s", v.old.TensorFlow, brief(err)).Try("Give --old-python an interpreter in which it works.")
	}
	if err := v.new.Load(ctx, tfrun.Model{Path: "model"}); err != nil {
		v.fail(finding.Load, err)
	}
	for i := 0; i < len(v.old.calls) && v.result.Failure == nil; i++ {
		if err := v.compare(ctx, v.old.calls[i]); err != nil {
			return err
		}
	}
	if !v.result.Passed() {
		return nil
	}
	return checkProof(v.old.model.Path, v.result.Outputs, "Give inputs that it is meant for with --inputs.")
}

func (v *liteVerifier) fail(stage finding.Stage, err error) {
	cause := &tfrun.Failure{Cause: tfrun.Raised}
	errors.As(err, &cause)
	v.result.Failure, v.result.Outputs = &Failure{Stage: stage, Cause: cause.Cause, Message: brief(err)}, nil
}

func (v *liteVerifier) readInputs(ctx context.Context) error {
	if v.Inputs == "" {
		return nil
	}
	f, err := os.Open(v.Inputs)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	content, err := checkNPZ(f)
	if err != nil {
		return err
	}
	if err = v.old.Put(ctx, "inputs", content); err == nil {
		v.given, err = v.old.Arrays(ctx, "inputs")
	}
	if err != nil {
		return notNPZ(v.Inputs, err)
	}
	var names []string
	for _, call := range v.old.calls {
		for _, in := range call.inputs {
			names = append(names, in.name)
		}
	}
	if only, has := v.given["arr_0"]; has && len(names) == 1 && len(v.given) == 1 { // So numpy.savez calls an array without a name.
		v.given = map[string]tfrun.Tensor{names[0]: only}
	}
	for _, name := range slices.Sorted(maps.Keys(v.given)) {
		if !slices.Contains(names, name) {
			return inputerr.At(v.Inputs, 0, "the array %q is for no input of %s", name, v.old.model.Path).Try("Its inputs are: %s.", cmp.Or(words.Few(names, 20), "none"))
		}
	}
	return nil
}

// compare makes each call in both interpreters in turn, so their state moves alike.
func (v *liteVerifier) compare(ctx context.Context, call liteCall) error {
	outputs, seen := make([]Output, len(call.outputs)), make([][]tfrun.Tensor, len(call.outputs))
	request, refusal := tfrun.Call{Signature: call.signature}, error(nil)
	for _, out := range call.outputs {
		request.Fetches = append(request.Fetches, out.key)
	}
	for trial := range liteTrials {
		var want []tfrun.Tensor
		var err error
		if request.Feeds, err = v.feeds(call, trial); err == nil {
			want, err = v.old.Run(ctx, request)
		}
		if err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		got, err := v.new.Run(ctx, request)
		if err != nil {
			v.fail(finding.Run, err)
			return nil
		}
		for k, out := range call.outputs {
			difference, gap := v.differs(call, k, want[k], got[k])
			outputs[k] = Output{Signature: call.signature, Name: out.name, Difference: cmp.Or(outputs[k].Difference, difference), MaxAbsError: worst(outputs[k].MaxAbsError, gap)}
			seen[k] = append(seen[k], want[k])
		}
	}
	if len(seen) == 0 || seen[0] == nil {
		return inputerr.At(v.old.model.Path, 0, "%s cannot run it: %s", v.old.TensorFlow, brief(cmp.Or(refusal, errors.New("it has no output")))).
			Try("Give inputs that it accepts with --inputs.")
	}
	generated := slices.ContainsFunc(call.inputs, func(in litePort) bool { return v.given[in.name].Type == 0 })
	for k := range outputs {
		o := &outputs[k]
		if o.Blind = void(seen[k][0]); !slices.ContainsFunc(seen[k], func(t tfrun.Tensor) bool { return !t.Identical(seen[k][0]) }) && generated {
			o.Blind = cmp.Or(o.Blind, Constant)
		}
		o.discrete, o.Accepted = seen[k][0].Floats.Len() == 0, o.Blind != "" && v.accepts(*o)
		if o.Difference != "" && v.result.FirstDifference == nil {
			v.result.FirstDifference = v.suspect(call.outputs[k])
		}
	}
	v.result.Outputs = append(v.result.Outputs, outputs...)
	return nil
}

func (v *liteVerifier) differs(call liteCall, k int, want, got tfrun.Tensor) (difference string, gap float64) {
	for _, other := range v.new.calls {
		if was := call.outputs[k]; other.signature == call.signature && k < len(other.outputs) && other.outputs[k].Type != was.Type {
			return fmt.Sprintf("is %s, not %s", other.outputs[k].TypeName(), was.TypeName()), math.NaN()
		}
	}
	if v.Tolerance != 0 || want.Floats.Len() == 0 || !allFinite(want) || !allFinite(got) || !slices.Equal(want.Shape, got.Shape) || want.Len() != got.Len() {
		return compare(want, got, v.Tolerance, 0)
	}
	share, largest := floatShare, 1e-2
	if slices.ContainsFunc(v.old.model.Subgraphs, func(g *tflite.Subgraph) bool {
		return slices.ContainsFunc(g.Tensors, func(t *tflite.Tensor) bool { return len(t.Scales()) > 0 })
	}) {
		share = quantizedShare
	}
	for i := range want.Floats.Len() {
		largest, gap = max(largest, math.Abs(want.Floats.At(i))), max(gap, math.Abs(want.Floats.At(i)-got.Floats.At(i)))
	}
	// One step of an output is no difference, however small its values are.
	if step := append(slices.Clone(call.outputs[k].Scales()), 0)[0]; gap > max(share*largest, 1.5*float64(step)) {
		difference = fmt.Sprintf("differs by %.2g%% of its largest value", 100*gap/largest)
	}
	return difference, gap
}

// suspect names the first operator that is known to go wrong on the new runtime, or else
// the output. An interpreter keeps no inner values by which to trace a difference.
func (v *liteVerifier) suspect(out litePort) *Difference {
	if runtime, err := runtimes.Find(v.new.TensorFlow); err == nil {
		for _, f := range judge.New(runtime, judge.App{}).Model(v.new.model, 1) {
			if len(f.Nodes) > 0 && (f.Rule == judge.WrongValues || f.Rule == judge.Unwitnessed) {
				return &Difference{Function: f.Nodes[0].Function, Node: f.Nodes[0].Node, Op: f.Op, How: strings.TrimPrefix(f.Message, f.Op+" "), Behaviours: []string{string(f.Rule)}}
			}
		}
	}
	return &Difference{Node: out.name, How: "is an output; inner values are not compared"}
}
