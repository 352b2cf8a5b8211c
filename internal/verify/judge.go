package verify

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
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
	if v.judge(&j, nil); !slices.ContainsFunc(v.result.Outputs, func(o Output) bool { return o.Blind == "" || o.Blind == Random }) {
		return inputerr.At(v.old.model.Path, 0, "every output is all NaN or empty for these inputs, which proves nothing").
			Try("Give inputs that it is meant for with --inputs, or name other outputs with --outputs.")
	}
	passes := v.runNew(ctx)
	if v.result.Failure != nil {
		v.result.Outputs = nil
		return nil
	}
	v.judge(&j, passes)
	for i := 0; i < reruns && len(j.differsIn) > 0 && v.mayBeRandom(); i++ {
		if err := v.findRandom(ctx, &j); err != nil {
			return err
		}
		v.judge(&j, passes)
	}
	if len(j.differsIn) > 0 && v.Tolerance == 0 {
		v.findNoise(ctx, &j)
		v.judge(&j, passes)
	}
	v.trace(ctx, j.differsIn)
	return nil
}

// findNoise measures how much the old model magnifies rounding errors, as the
// logarithm of a spectrum does. Two releases cannot agree more closely than that.
func (v *verifier) findNoise(ctx context.Context, j *judgement) {
	exact, nudged := v.trials, false
	defer func() { v.trials = exact }()
	v.trials = nil
	random := rand.New(rand.NewPCG(v.Seed, 0))
	for _, t := range exact {
		near := &trial{entry: t.entry, feeds: maps.Clone(t.feeds)}
		for _, in := range t.inputs {
			if value := near.feeds[in.tensor]; value.Type.String() == "float" && len(value.Floats) > 1 {
				value.Floats = slices.Clone(value.Floats)
				for i, x := range value.Floats {
					value.Floats[i] = x * (1 + float64(random.IntN(3)-1)/(1<<23))
				}
				near.feeds[in.tensor], nudged = value, true
			}
		}
		v.trials = append(v.trials, near)
	}
	if !nudged {
		return
	}
	results, _ := v.pass(ctx, v.old, graph.SessionLoader) // If it fails, nothing is allowed for.
	j.noise = map[slot]float64{}
	for i, got := range results {
		for k, want := range exact[i].want {
			if _, noise := compare(want, got[k], 0, 0); finite(noise) {
				j.noise[slot{exact[i].entry, k}] = max(j.noise[slot{exact[i].entry, k}], noise)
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
func (v *verifier) runNew(ctx context.Context) (passes [][][]tfrun.Tensor) {
	loaders := []graph.Loader{graph.SessionLoader}
	switch obstacle := v.pythonObstacle(v.new); {
	case obstacle == "" && v.Loader == graph.PythonLoader:
		loaders = []graph.Loader{graph.PythonLoader}
	case obstacle == "" && v.Loader == "":
		loaders = append(loaders, graph.PythonLoader)
	case obstacle != "" && (v.Loader == graph.PythonLoader || v.Loader == "" && v.new.model.Kind == graph.SavedModel && v.new.HasPythonLoader):
		v.warn("The new model was run in a Session, and not by tf.saved_model.load: %s.", obstacle)
	}
	for _, loader := range loaders {
		results, failure := v.pass(ctx, v.new, loader)
		if failure != nil && len(passes) > 0 && v.pythonObstacle(v.old) == "" {
			if _, before := v.pass(ctx, v.old, loader); before != nil && before.Cause == tfrun.Raised {
				v.warn("tf.saved_model.load fails on both models, so only a Session counts: %s", failure.Message)
				break
			}
		}
		if v.result.Failure = failure; failure != nil {
			return nil
		}
		passes = append(passes, results)
	}
	if v.new.sent.SoftPlacement {
		v.warn("Both models ask for devices that this machine lacks, and were run on others. migrate --device cpu clears such placements.")
	}
	return passes
}

// pythonObstacle says why Python's loader cannot make these calls, or is "".
func (v *verifier) pythonObstacle(s *side) string {
	switch {
	case s.model.Kind != graph.SavedModel:
		return "it is no SavedModel"
	case !s.HasPythonLoader:
		return "that takes TensorFlow 2.1 or later"
	}
	for _, e := range v.entries {
		switch {
		case e.signature == "":
			return "that gives only the outputs of signatures"
		case slices.ContainsFunc(e.inputs, func(in input) bool { return in.part > 0 }), slices.ContainsFunc(e.outputs, func(p port) bool { return p.part > 0 }):
			return "the signature " + e.signature + " has a sparse or composite tensor"
		}
	}
	return ""
}

// judge sets the result's outputs from the new model's passes.
func (v *verifier) judge(j *judgement, passes [][][]tfrun.Tensor) {
	v.result.Outputs, j.differsIn = nil, map[slot]int{}
	for e := range v.entries {
		for k, p := range v.entries[e].outputs {
			at := slot{&v.entries[e], k}
			out, telling := Output{Signature: at.entry.signature, Name: p.name()}, false
			for i, t := range v.trials {
				if t.entry != at.entry {
					continue
				}
				out.Blind, telling = cmp.Or(out.Blind, blindness(t.want[k])), telling || blindness(t.want[k]) == ""
				for _, results := range passes {
					difference, maxError := compare(t.want[k], results[i][k], v.Tolerance, j.noise[at])
					if again := j.again[at]; again != nil {
						difference = compareRandom(t.want[k], again[i][k], results[i][k])
					}
					if out.MaxAbsError = worst(out.MaxAbsError, maxError); difference != "" && out.Difference == "" {
						out.Difference, j.differsIn[at] = difference, i
					}
				}
			}
			if j.again[at] != nil {
				out.Blind = Random
			} else if telling {
				out.Blind = ""
			}
			v.result.Outputs = append(v.result.Outputs, out)
		}
	}
}
