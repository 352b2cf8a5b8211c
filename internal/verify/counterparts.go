package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// The new model need not have the old one's form: it may have been frozen, or
// made a SavedModel for Serving. This file says what stands for what.

const servingDefault = "serving_default"

func tagged(m *graph.Model, tags []string) *graph.Graph {
	for _, g := range m.Graphs {
		if g.Meta != nil && slices.Equal(slices.Sorted(slices.Values(g.Meta.Tags)), slices.Sorted(slices.Values(tags))) {
			return g
		}
	}
	return nil
}

func spellTags(tags []string) string { return words.Shell(strings.Join(tags, ",")) }

// graphPairs returns the old and the new graph of each comparison. The first is
// the one that serves, and every other graph that both models have follows.
func (v *verifier) graphPairs() (pairs [][2]*graph.Graph, err error) {
	old, now := v.old.model, v.new.model
	counterpart := func(g *graph.Graph) *graph.Graph {
		if old.Kind != graph.SavedModel || now.Kind != graph.SavedModel {
			return nil
		}
		return tagged(now, g.Meta.Tags)
	}
	serving := func(m *graph.Model) *graph.Graph {
		return cmp.Or(tagged(m, []string{"serve"}), tagged(m, nil), m.Graphs[0])
	}
	first := serving(old)
	if v.Tags != nil && old.Kind == graph.SavedModel {
		if first = tagged(old, v.Tags); first == nil {
			return nil, inputerr.At(old.Path, 0, "no graph has the tags %s", spellTags(v.Tags)).Try("opcompat inspect lists its tags.")
		}
	}
	if v.Migration != nil && v.Tags == nil && counterpart(first) == nil { // It may have kept only the graph that has a signature.
		if at := slices.IndexFunc(old.Graphs, func(g *graph.Graph) bool { return counterpart(g) != nil }); at >= 0 {
			first = old.Graphs[at]
		}
	}
	other := counterpart(first)
	if other == nil && v.Tags != nil {
		other = tagged(now, v.Tags)
	}
	if other == nil && old.Kind == graph.SavedModel && now.Kind == graph.SavedModel && tagged(now, []string{"serve"}) == nil {
		return nil, inputerr.At(now.Path, 0, "no graph has the tags %s", spellTags(first.Meta.Tags)).Try("opcompat inspect lists its tags.")
	}
	pairs = [][2]*graph.Graph{{first, cmp.Or(other, serving(now))}}
	for _, g := range old.Graphs {
		if g == first || v.Tags != nil {
			continue
		}
		lacks := func(key string) bool {
			return !slices.ContainsFunc(g.Meta.Signatures, func(s graph.Signature) bool { return s.Key == key })
		}
		if other := counterpart(g); other == nil && v.Migration == nil {
			v.warn("The new model does not have the graph tagged %s.", spellTags(g.Meta.Tags))
		} else if other != nil && !slices.ContainsFunc(v.Signatures, lacks) {
			pairs = append(pairs, [2]*graph.Graph{g, other})
		}
	}
	return pairs, nil
}

// splitKey reads KEY=TENSOR. No tensor has an equals sign in its name.
func splitKey(text string) (key, tensor string, keyed bool) {
	if key, tensor, keyed = strings.Cut(text, "="); keyed {
		return key, tensor, true
	}
	return tensorOf(text).Node, text, false
}

// borrowedSignatures returns those of the new model that the old one lacks, each
// with the old model's tensors.
func (v *verifier) borrowedSignatures() (borrowed []graph.Signature, err error) {
	own := v.old.signatures()
	var unmatched []string
	for _, sig := range v.new.signatures() {
		replaced := v.madeToServe() && len(v.Signatures) > 0 && !slices.Contains(v.Signatures, sig.Key)
		if v.old.signature(sig.Key) != nil && !replaced && !v.madeAnew(sig) {
			continue
		}
		alias := v.old.signature("default")
		if len(own) == 1 {
			alias = &own[0]
		} else if len(v.Signatures) == 1 && v.old.signature(v.Signatures[0]) != nil {
			alias = v.old.signature(v.Signatures[0])
		}
		switch {
		case len(own) == 0 || v.madeAnew(sig):
			if sig.Inputs, err = v.inOld(sig, sig.Inputs, v.Feeds, "--feed"); err != nil {
				return nil, err
			}
			if sig.Outputs, err = v.inOld(sig, sig.Outputs, v.Outputs, "--outputs"); err != nil {
				return nil, err
			}
		case sig.Key == servingDefault && alias != nil:
			sig.Inputs, sig.Outputs = alias.Inputs, alias.Outputs
		default:
			unmatched = append(unmatched, sig.Key)
			continue
		}
		borrowed = append(borrowed, sig)
	}
	if unmatched != nil && len(v.Signatures)+len(v.Outputs) == 0 {
		v.warn("The old model has nothing to compare with these signatures of the new one: %s.", words.Few(unmatched, 10))
	}
	return borrowed, nil
}

// madeToServe reports whether the new model is known to come from migrate --as.
// Then its signatures are all that it offers, and each counts whole.
func (v *verifier) madeToServe() bool { return v.Migration != nil && v.Migration.Served != nil }

// madeAnew reports whether a signature of the new model is one that migrate
// made from --feed and --outputs: those name its every output as a tensor.
func (v *verifier) madeAnew(sig graph.Signature) bool {
	if v.madeToServe() {
		return sig.Key == servingDefault && len(v.Outputs) > 0
	}
	return sig.Key == servingDefault && !slices.ContainsFunc(sig.Outputs, func(out graph.SignatureTensor) bool {
		return !slices.ContainsFunc(v.Outputs, func(text string) bool {
			key, tensor, keyed := splitKey(text)
			return key == out.Key && (keyed || !v.old.hasOutputKey(text)) && v.old.node(tensorOf(tensor).Node) != nil
		})
	})
}

// inOld finds a signature's tensors in the old model: where a flag says, or else
// under their own names, which a migration keeps, or else under their keys.
func (v *verifier) inOld(sig graph.Signature, tensors []graph.SignatureTensor, flags []string, flag string) ([]graph.SignatureTensor, error) {
	tensors = slices.Clone(tensors)
	missing := func(name string) bool { return v.old.node(tensorOf(name).Node) == nil }
	for i, t := range tensors {
		if slices.ContainsFunc(t.Names, missing) {
			tensors[i].Names = []string{t.Key}
		}
		for _, text := range flags {
			// A bare name may be only a key, which is also the name of some other node.
			if key, tensor, keyed := splitKey(text); key == t.Key && (keyed || v.Migration != nil) && !missing(tensor) {
				tensors[i].Names = []string{tensor}
			} else if key == t.Key && keyed {
				return nil, v.old.noSuchNode(tensor)
			}
		}
		if missing(tensors[i].Names[0]) {
			return nil, inputerr.At(v.old.model.Path, 0, "no tensor stands for %s of the new model's signature %s", t.Key, sig.Key).
				Try("Name one with %s %s.", flag, words.Shell(t.Key+"=TENSOR"))
		}
	}
	return tensors, nil
}

// keepFrozenOutputs passes over the outputs that were left out when the new
// model was frozen, unless the user chose them or no signature would be whole.
func (v *verifier) keepFrozenOutputs() {
	lost := func(p port) bool { return v.new.node(p.tensor.Node) == nil }
	if v.new.model.Kind != graph.GraphDef || len(v.Signatures)+len(v.Outputs) > 0 ||
		!slices.ContainsFunc(v.entries, func(e *entry) bool { return !slices.ContainsFunc(e.outputs, lost) }) {
		return
	}
	var absent []string
	for _, e := range v.entries {
		if slices.ContainsFunc(e.outputs, lost) {
			absent, e.outputs = append(absent, e.signature), slices.DeleteFunc(e.outputs, lost)
		}
	}
	if v.entries = slices.DeleteFunc(v.entries, func(e *entry) bool { return len(e.outputs) == 0 }); absent != nil {
		v.warn("The frozen graph lacks outputs of these signatures, which were not compared: %s.", words.Few(absent, 10))
	}
}
