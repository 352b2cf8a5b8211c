package verify

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// feeds are values by the old model's tensors.
type feeds map[flatgraph.Tensor]tfrun.Tensor

// trial is one call of an entry, and what the old model returned.
type trial struct {
	*entry
	feeds feeds
	want  []tfrun.Tensor
}

// readInputs returns the user's arrays by the tensors that they are for.
func (v *verifier) readInputs(ctx context.Context) (feeds, error) {
	if v.Inputs == "" {
		return nil, nil
	}
	f, err := os.Open(v.Inputs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if err := v.old.Put(ctx, "inputs.npz", f); err != nil {
		return nil, err
	}
	arrays, err := v.old.Arrays(ctx, "inputs.npz")
	if err == nil && len(arrays) == 0 {
		err = errors.New("it holds no array")
	}
	if err != nil {
		return nil, inputerr.At(v.Inputs, 0, "cannot be read as an .npz file: %v", err).
			Try("Write it with numpy.savez(path, NAME=array, ...). Nothing is unpickled, so give strings as arrays of dtype S or U, not object.")
	}
	inputs, keys := map[string][]input{}, map[string]bool{}
	for _, e := range v.entries {
		for _, in := range e.inputs {
			keys[in.name()] = true
			for _, name := range []string{in.name(), e.signature + "/" + in.name(), in.tensor.String(), strings.TrimSuffix(in.tensor.String(), ":0")} {
				inputs[name] = append(inputs[name], in)
			}
		}
	}
	names := slices.Sorted(maps.Keys(keys))
	if len(names) == 1 { // So numpy.savez calls an array without a name.
		inputs["arr_0"] = inputs[names[0]]
	}
	given := feeds{}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		takers := inputs[name]
		if t := flatgraph.ParseTensor(name); takers == nil && v.old.nodes[t.Node] != nil {
			takers = []input{v.old.placeholder(port{tensor: t})}
			for i, e := range v.entries {
				if e.signature == "" {
					v.entries[i].inputs = append(e.inputs, takers...)
				}
			}
		}
		if takers == nil {
			return nil, inputerr.At(v.Inputs, 0, "the array %q is for no input of %s", name, v.old.model.Path).
				Try("Its inputs are: %s.", cmp.Or(words.Few(names, 20), "none"))
		}
		for _, in := range takers {
			array, wanted := arrays[name], cmp.Or(in.sample.Type, arrays[name].Type)
			if kind(array.Type.String()) != kind(wanted.String()) && (kind(array.Type.String()) != "int" || kind(wanted.String()) != "float") {
				return nil, inputerr.At(v.Inputs, 0, "the array %q is of %s, and %s takes %s", name, array.Type, in.tensor, wanted).Try("Convert it with astype.")
			}
			array.Type = wanted
			given[in.tensor] = array
		}
	}
	return given, nil
}

// kind groups the dtypes between which NumPy's defaults make no difference to a user.
func kind(dtype string) string {
	switch {
	case dtype == "string":
		return dtype
	case strings.HasPrefix(dtype, "complex"):
		return "complex"
	case dtype == "bool" || strings.Contains(dtype, "int"):
		return "int"
	}
	return "float"
}

// findTrials looks for inputs on which the old model, which is loaded, runs.
func (v *verifier) findTrials(ctx context.Context) error {
	given, err := v.readInputs(ctx)
	if err != nil {
		return err
	}
	var outputs []port
	for _, e := range v.entries {
		outputs = append(outputs, e.outputs...)
	}
	var tables []string
	for _, n := range v.old.graph.Main.Nodes {
		if samples.FillsTable(n.Op) {
			tables = append(tables, n.Name)
		}
	}
	if v.old.graph.Meta != nil {
		for _, sig := range v.old.graph.Meta.Signatures {
			if sig.Key == "__saved_model_init_op" {
				outputs = append(outputs, portsOf(sig.Outputs)...)
			}
		}
	}
	flat := v.old.flatten(outputs, tables...)
	for input, value := range given {
		samples.MendExamples(flat, input, value.Strings)
	}
	maker := &samples.Maker{Graph: flat, Seed: v.Seed, Words: samples.Vocabulary(flat, v.old.assets())}
	for i := range v.entries {
		if err := v.findTrialsOf(ctx, &v.entries[i], maker, given); err != nil {
			return err
		}
	}
	return nil
}

// findTrialsOf takes the first guess whose outputs prove something, or else the first that runs.
func (v *verifier) findTrialsOf(ctx context.Context, e *entry, maker *samples.Maker, given feeds) error {
	var tried []feeds
	attempt := func(guess samples.Guess, signed bool) (*trial, error) {
		t := &trial{entry: e, feeds: feeds{}}
		for _, in := range e.inputs {
			value, ok := given[in.tensor]
			if !ok {
				var err error
				if value, err = maker.Make(in.sample, guess, signed); err != nil {
					return nil, &tfrun.Failure{Cause: tfrun.Raised, Message: err.Error()}
				}
			}
			t.feeds[in.tensor] = value
		}
		if slices.ContainsFunc(tried, func(f feeds) bool { return reflect.DeepEqual(f, t.feeds) }) {
			return nil, nil
		}
		tried = append(tried, t.feeds)
		v.attempts++
		var err error
		if t.want, err = v.run(ctx, v.old, graph.SessionLoader, t); err != nil {
			return nil, err
		}
		return t, nil
	}
	telling := func(t *trial) bool {
		return !slices.ContainsFunc(t.want, func(out tfrun.Tensor) bool { return blindness(out) != "" })
	}

	var best *trial
	var firstErr error
	for _, guess := range samples.Guesses() {
		t, err := attempt(guess, false)
		if firstErr = cmp.Or(firstErr, err); err != nil && !isRefusal(err) {
			return v.cannotRun(e, err)
		}
		if t == nil {
			continue
		}
		if best = cmp.Or(best, t); !telling(t) {
			continue
		}
		v.trials = append(v.trials, t)
		// A second call shows negative numbers, and what a stateful model has kept.
		t, err = attempt(guess, true)
		if err != nil && !isRefusal(err) {
			return v.cannotRun(e, err)
		}
		if t != nil && !slices.ContainsFunc(t.want, func(out tfrun.Tensor) bool { return !allFinite(out) }) {
			v.trials = append(v.trials, t)
		}
		best = nil
		break
	}
	if best != nil {
		v.trials = append(v.trials, best)
	} else if len(v.trials) == 0 || v.trials[len(v.trials)-1].entry != e {
		return v.cannotRun(e, firstErr)
	}
	for _, in := range e.inputs {
		if _, ok := given[in.tensor]; !ok && given != nil {
			v.warn("%s has no array for the input %s, so one was generated.", v.Inputs, in.name())
		}
	}
	return nil
}

func (v *verifier) cannotRun(e *entry, err error) error {
	what, remedy := "it", "Give inputs that it accepts with --inputs, or name other outputs with --outputs."
	if e.signature != "" {
		what, remedy = "its signature "+e.signature, "Give inputs that it accepts with --inputs, or choose others with --signature."
	}
	if v.old.model.Kind == graph.MetaGraph && v.old.checkpoint == "" {
		remedy = "No checkpoint lies beside it: name one with --checkpoint. " + remedy
	}
	return inputerr.At(v.old.model.Path, 0, "TensorFlow %s cannot run %s: %s", v.old.TensorFlow, what, brief(err)).Try("%s", remedy)
}
