package verify

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// trial is one call of an entry, and what the old model returned. Its inputs are
// made anew for each run, which takes less than to hold them.
type trial struct {
	*entry
	guess  samples.Guess
	values samples.Range
	// nudged changes the last bit of the floats.
	nudged bool
	want   []tfrun.Tensor
}

// feeds returns a value for each of a trial's inputs.
func (v *verifier) feeds(t *trial) ([]tfrun.Tensor, error) {
	var wanted []samples.Input
	for _, in := range t.inputs {
		if v.generates(in) {
			wanted = append(wanted, in.sample)
		}
	}
	made, err := v.maker.Make(wanted, t.guess, t.values)
	if err != nil {
		return nil, &tfrun.Failure{Cause: tfrun.Raised, Message: err.Error()}
	}
	feeds, random := make([]tfrun.Tensor, len(t.inputs)), rand.New(rand.NewPCG(v.Seed, 0))
	for i, in := range t.inputs {
		if feeds[i] = v.given[in.tensor]; v.generates(in) {
			feeds[i], made = made[0], made[1:]
		}
		if exact := feeds[i]; t.nudged && exact.Type.String() == "float" && exact.Floats.Len() > 1 {
			feeds[i] = tfrun.NewTensor(exact.Type, exact.Shape, exact.Len())
			for k := range exact.Len() {
				feeds[i].Floats.Append(exact.Floats.At(k) * (1 + float64(random.IntN(3)-1)/(1<<23)))
			}
		}
	}
	return feeds, nil
}

func (v *verifier) generates(in input) bool {
	_, given := v.given[in.tensor]
	return !given
}

// findTrials looks for inputs on which the old model, which is loaded, runs.
func (v *verifier) findTrials(ctx context.Context) (err error) {
	if v.given, err = v.readInputs(ctx); err != nil {
		return err
	}
	for input, value := range v.given {
		samples.MendExamples(v.old.main, input, value.Strings)
	}
	v.maker = &samples.Maker{Main: v.old.main, Load: v.old.model.Load, Seed: v.Seed}
	v.maker.LearnWords(v.old.assets(), v.new.assets())
	held := 0
	for _, e := range v.entries {
		s := search{verifier: v, entry: e, seed: maphash.MakeSeed(), tried: map[uint64]bool{}}
		if err := s.run(ctx); err != nil {
			return v.cannotRun(e, err)
		}
		v.trials = append(v.trials, s.kept...)
		for _, t := range s.kept {
			for _, out := range t.want {
				held += out.Bytes()
			}
		}
		if held > tfrun.MaxBytes {
			return inputerr.At(v.old.model.Path, 0, "what it returns for all calls together is past the limit of 1 GiB").
				Try("Compare less at a time, with --signature or --outputs.")
		}
		for _, in := range e.inputs {
			if v.given != nil && v.generates(in) {
				v.warn("%s has no array for the input %s, so one was generated.", v.Inputs, in.name())
			}
		}
	}
	return nil
}

// search finds the trials of one entry.
type search struct {
	*verifier
	entry *entry
	// tried has a hash of the inputs of each call.
	seed  maphash.Seed
	tried map[uint64]bool
	kept  []*trial
	// refusal is the first that the model gave.
	refusal error
}

// run takes the first guess for which no output is NaN or empty, or else the
// first that runs. Then it tries other ranges until every output proves something.
func (s *search) run(ctx context.Context) error {
	for _, guess := range samples.Guesses() {
		t, err := s.attempt(ctx, guess, samples.Unit)
		if err != nil {
			return err
		}
		whole := t != nil && !slices.ContainsFunc(t.want, func(out tfrun.Tensor) bool { return void(out) != "" })
		if whole || t != nil && s.kept == nil {
			s.kept = []*trial{t}
		}
		if whole {
			break
		}
	}
	if s.kept == nil {
		return s.refusal
	}
	// A second call shows negative numbers, and what a stateful model has kept.
	for _, values := range append([]samples.Range{samples.Signed}, samples.OtherRanges()...) {
		usual, blind := values == samples.Signed, s.countBlind(ctx, s.kept)
		if !usual && blind == 0 {
			break
		}
		t, err := s.attempt(ctx, s.kept[0].guess, values)
		if err != nil {
			return err
		}
		if t != nil && s.inDomain(t) && (usual || s.countBlind(ctx, append(s.kept, t)) < blind) {
			s.kept = append(s.kept, t)
		}
	}
	return nil
}

// inDomain reports whether no output that had only numbers now has a NaN or an infinity.
func (s *search) inDomain(t *trial) bool {
	for k, out := range t.want {
		if !allFinite(out) && allFinite(s.kept[0].want[k]) {
			return false
		}
	}
	return true
}

func (s *search) countBlind(ctx context.Context, trials []*trial) (count int) {
	for k := range s.entry.outputs {
		if blind, _ := s.blindness(ctx, trials, k); blind != "" {
			count++
		}
	}
	return count
}

// attempt returns nil for inputs that were tried before, or that the model refuses.
func (s *search) attempt(ctx context.Context, guess samples.Guess, values samples.Range) (*trial, error) {
	t := &trial{entry: s.entry, guess: guess, values: values}
	feeds, err := s.feeds(t)
	if err == nil {
		var hash maphash.Hash
		hash.SetSeed(s.seed)
		_ = (&tfrun.Message{Tensors: feeds}).Write(&hash) // A hash does not fail.
		if s.tried[hash.Sum64()] {
			return nil, nil
		}
		s.tried[hash.Sum64()] = true
		s.attempts++
		var call tfrun.Call
		if call, err = s.old.call(graph.SessionLoader, s.entry, feeds); err == nil {
			t.want, err = s.old.Run(ctx, call)
		}
	}
	if isRefusal(err) && s.learnShape(err) {
		return s.attempt(ctx, guess, values)
	}
	if isRefusal(err) {
		s.refusal = cmp.Or(s.refusal, err)
		return nil, nil
	}
	return t, err
}

var wrongShape = regexp.MustCompile(`for Tensor '?([^',]+)'?, which has shape '?\(([^)]*)\)`)

// learnShape reports whether a refusal tells more of an input's shape. TensorFlow
// may know that of a tensor in the middle of a graph better than we do.
func (s *search) learnShape(refusal error) bool {
	found := wrongShape.FindStringSubmatch(refusal.Error())
	at := slices.IndexFunc(s.entry.inputs, func(in input) bool { return found != nil && in.tensor.String() == found[1] && s.generates(in) })
	if at < 0 {
		return false
	}
	var dims []int64
	for text := range strings.FieldsSeq(strings.ReplaceAll(found[2], ",", " ")) {
		size, err := strconv.ParseInt(text, 10, 64)
		if err != nil { // It is ? or None.
			size = infer.Unknown
		}
		dims = append(dims, size)
	}
	shape := &s.entry.inputs[at].sample.Shape
	known := shape.Ranked && slices.Equal(shape.Dims, dims)
	*shape = infer.Shaped(dims...)
	return !known
}

func (v *verifier) cannotRun(e *entry, err error) error {
	what, remedy := "it", "Give inputs that it accepts with --inputs, or name other outputs with --outputs."
	if e.signature != "" && !e.borrowed {
		what, remedy = "its signature "+e.signature, "Give inputs that it accepts with --inputs, or choose others with --signature."
	}
	if v.old.model.Kind == graph.MetaGraph && v.old.checkpoint == "" {
		remedy = "No checkpoint lies beside it: name one with --checkpoint. " + remedy
	}
	return inputerr.At(v.old.model.Path, 0, "TensorFlow %s cannot run %s: %s", v.old.TensorFlow, what, brief(err)).Try("%s", remedy)
}
