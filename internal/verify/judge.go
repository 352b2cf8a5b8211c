package verify

import (
	"context"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// reruns is how often the old model is run again before a difference is
// believed. A random choice between a few classes often repeats once.
const reruns = 3

// slot is an output of an entry, over all its trials.
type slot struct {
	entry *entry
	index int
}

// judgement is what the runs have shown so far.
type judgement struct {
	// again has, for each random output, the results of a run that showed it.
	again map[slot][][]tfrun.Tensor
	// differsIn is the first trial in which an output differs.
	differsIn map[slot]int
	// noise is how far an output moves when the inputs change in their last bit.
	noise map[slot]float64
}

func (v *verifier) compare(ctx context.Context) error {
	j := judgement{again: map[slot][][]tfrun.Tensor{}}
	if err := v.findRandom(ctx, &j); err != nil {
		return err
	}
	if v.judge(ctx, &j, nil); !slices.ContainsFunc(v.outputs, func(o Output) bool { return o.Blind != AllNaN && o.Blind != Empty }) {
		return inputerr.At(v.old.model.Path, 0, "every output is all NaN or empty for these inputs, which proves nothing").
			Try("Give inputs that it is meant for with --inputs, or name other outputs with --outputs.")
	}
	passes, err := v.runNew(ctx)
	if err != nil || v.result.Failure != nil {
		v.outputs = nil
		return err
	}
	v.judge(ctx, &j, passes)
	for i := 0; i < reruns && len(j.differsIn) > 0 && v.mayBeRandom(); i++ {
		if err := v.findRandom(ctx, &j); err != nil {
			return err
		}
		v.judge(ctx, &j, passes)
	}
	if len(j.differsIn) > 0 && v.Tolerance == 0 {
		v.findNoise(ctx, &j)
		v.judge(ctx, &j, passes)
	}
	return v.trace(ctx, j.differsIn)
}

// findNoise measures how much the old model magnifies rounding errors, as the
// logarithm of a spectrum does. Two releases cannot agree more closely than that.
func (v *verifier) findNoise(ctx context.Context, j *judgement) {
	var near []*trial
	for _, t := range v.trials {
		near = append(near, &trial{t.entry, t.guess, t.values, true, t.want})
	}
	results, _ := v.pass(ctx, v.old, graph.SessionLoader, near) // If it fails, nothing is allowed for.
	j.noise = map[slot]float64{}
	for i, got := range results {
		for k, want := range near[i].want {
			if _, noise := compare(want, got[k], 0, 0); finite(noise) {
				j.noise[slot{near[i].entry, k}] = max(j.noise[slot{near[i].entry, k}], noise)
			}
		}
	}
}

// mayBeRandom reports whether the old model has an op that draws numbers, or one that may.
func (v *verifier) mayBeRandom() bool {
	for _, op := range v.old.ops.Ops() {
		if op.IsStateful && (op.Attr("seed") != nil || op.Attr("token") != nil || op.Attr("algorithm") != nil) {
			return true
		}
	}
	return false
}

// findRandom runs the old model again, and notes the outputs that change.
func (v *verifier) findRandom(ctx context.Context, j *judgement) error {
	results, err := v.rerunOld(ctx)
	for i, got := range results {
		t := v.trials[i]
		for k, want := range t.want {
			if difference, _ := compare(want, got[k], v.Tolerance, 0); difference != "" {
				j.again[slot{t.entry, k}] = results
			}
		}
	}
	return err
}

// runNew returns the new model's results under each loader that counts.
func (v *verifier) runNew(ctx context.Context) (passes [][][]tfrun.Tensor, err error) {
	saved, loaders := v.new.model.Kind == graph.SavedModel, []graph.Loader(nil)
	if saved && v.Loader == graph.PythonLoader && !v.new.HasPythonLoader {
		return nil, inputerr.At("--loader python", 0, "TensorFlow %s has no tf.saved_model.load that verify can use", v.new.TensorFlow).
			Try("Give --new-python a release from 2.1, or pass --loader session.")
	}
	if !saved || v.Loader != graph.PythonLoader || slices.ContainsFunc(v.entries, func(e *entry) bool { return e.signature == "" }) {
		loaders = append(loaders, graph.SessionLoader)
	}
	if saved && v.Loader != graph.SessionLoader && v.new.HasPythonLoader {
		loaders = append(loaders, graph.PythonLoader)
	}
	for _, loader := range loaders {
		results, failure := v.pass(ctx, v.new, loader, v.trials)
		if v.result.Failure = failure; failure != nil {
			return nil, nil
		}
		passes = append(passes, results)
	}
	return passes, nil
}

// judge sets the outputs from the new model's passes.
func (v *verifier) judge(ctx context.Context, j *judgement, passes [][][]tfrun.Tensor) {
	v.outputs, j.differsIn = nil, map[slot]int{}
	for _, e := range v.entries {
		first := slices.IndexFunc(v.trials, func(t *trial) bool { return t.entry == e })
		trials := slices.DeleteFunc(slices.Clone(v.trials), func(t *trial) bool { return t.entry != e })
		for k, p := range e.outputs {
			at := slot{e, k}
			out := Output{Signature: e.signature, Name: p.name(), Blind: Random, discrete: trials[0].want[k].Floats.Len() == 0}
			if j.again[at] == nil {
				out.Blind, out.fixed = v.blindness(ctx, trials, k)
			}
			out.Accepted = out.Blind != "" && v.accepts(out)
			for i := first; i < first+len(trials); i++ {
				for _, results := range passes {
					if results[i] == nil {
						continue
					}
					want := v.trials[i].want[k]
					difference, maxError := compare(want, results[i][k], v.Tolerance, j.noise[at])
					if again := j.again[at]; again != nil {
						difference = compareRandom(want, again[i][k], results[i][k])
					}
					if out.MaxAbsError = worst(out.MaxAbsError, maxError); difference != "" && out.Difference == "" {
						out.Difference, j.differsIn[at] = difference, i
					}
				}
			}
			v.outputs = append(v.outputs, out)
		}
	}
}
