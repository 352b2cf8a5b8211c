package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// void says why a tensor has no value to compare, or is "".
func void(t tfrun.Tensor) Blindness {
	switch {
	case t.Len() == 0:
		return Empty
	case t.Floats.Len() > 0 && !t.Floats.Any(func(x float64) bool { return !math.IsNaN(x) }):
		return AllNaN
	}
	return ""
}

// blindness says why an output of an entry proves nothing in these trials, or is
// "". A fixed output is one that the values of the inputs cannot reach. It is
// known in full, and says nothing of what the model does with those.
func (v *verifier) blindness(ctx context.Context, trials []*trial, k int) (blind Blindness, fixed bool) {
	e, first := trials[0].entry, trials[0].want[k]
	if !slices.ContainsFunc(trials, func(t *trial) bool { return void(t.want[k]) == "" }) {
		return void(first), false
	}
	if slices.ContainsFunc(trials[1:], func(t *trial) bool { return !same(first, t.want[k]) }) {
		return "", false
	}
	reads := v.inputsOf(ctx, e, k)
	switch {
	case slices.ContainsFunc(reads, v.generates):
		return Constant, false
	case len(reads) > 0 && first.Floats.Len() > 0 && !first.Floats.Any(func(x float64) bool { return x != 0 }):
		return AllZero, false // The user's inputs are one sample, and show no more than this.
	}
	return "", len(reads) == 0 && len(e.inputs) > 0
}

// inputsOf returns the inputs whose values an output may depend on.
func (v *verifier) inputsOf(ctx context.Context, e *entry, k int) []input {
	if reads, ok := v.reads[slot{e, k}]; ok || len(e.inputs) == 0 {
		return reads
	}
	if v.opened == nil {
		var outputs []string
		for _, e := range v.entries {
			outputs = append(outputs, tensorsOf(e.outputs)...)
		}
		v.opened = v.old.view().Main
		_, _ = flatten.Open(ctx, v.opened, outputs) // It fails only if the whole run is cancelled.
	}
	fed, reads := map[ir.Input]input{}, []input(nil)
	for _, in := range e.inputs {
		fed[in.tensor] = in
	}
	walkBack(v.opened, tensorsOf(e.outputs[k:k+1]), func(at ir.Value) bool {
		in, isFed := fed[tensorAt(v.opened, at)]
		n := v.opened.Node(at.Node)
		switch {
		case isFed:
			reads = append(reads, in)
		case n.Op == "Merge" && at.Index == 0: // Which input it passes on is decided along control edges too.
			reads = e.inputs
			return false
		}
		return !isFed && !slices.Contains([]string{"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"}, n.Op)
	})
	v.reads[slot{e, k}] = reads
	return reads
}

// accepts reports whether the user lets an output pass that proves nothing.
func (options Options) accepts(o Output) bool {
	return slices.ContainsFunc(options.Unproven, func(name string) bool {
		return name == o.Name || name+":0" == o.Name || name == o.Signature+"/"+o.Name
	})
}

// checkProof returns an error if models that agree have not been shown to be the same.
func checkProof(model string, outputs []Output, remedy string) error {
	var all, unproven, flags []string
	telling := false
	for _, o := range outputs {
		what := fmt.Sprintf("%s is %s", o.Label(), cmp.Or(o.Blind, Constant).Phrase())
		all, telling = append(all, what), telling || o.tells()
		// A classifier gives one label for all noise, and its scores show the rest.
		isLabel := o.Blind == Constant && o.discrete && slices.ContainsFunc(outputs, func(other Output) bool { return other.Signature == o.Signature && other.tells() })
		if o.Blind != "" && !o.Accepted && !isLabel {
			unproven, flags = append(unproven, what), append(flags, "--unproven "+words.Shell(o.Name))
		}
	}
	switch {
	case !telling:
		return inputerr.At(model, 0, "nothing that it computes could be compared: %s", words.Few(all, 5)).Try("%s", remedy)
	case unproven != nil:
		slices.Sort(flags)
		return inputerr.At(model, 0, "the models agree, but not all that they compute could be compared: %s", words.Few(unproven, 5)).
			Try("%s To pass on the other outputs alone, add %s.", remedy, strings.Join(slices.Compact(flags), " "))
	}
	return nil
}
