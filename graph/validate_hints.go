package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// hint says which known releases differ from the target, and what helps.
func (v *validator) hint(t *tally) string {
	var sentences []string
	switch t.Rule {
	case UnknownOp:
		sentences = v.unknownOpHint(t)
	case UnknownAttr:
		sentences = v.releasesWith("the attr", t.Op, func(op *registry.Op) bool { return op.Attr(t.Subject) != nil })
		if len(sentences) == 0 && len(v.known()) > 0 {
			sentences = []string{"No known release has the attr."}
		}
	case MissingAttr, WrongAttrType, ValueNotAllowed, BelowMinimum, WrongInputCount:
		if t.Rule == WrongInputCount && t.Op == "Const" {
			sentences = []string{"This is typical of a tool that removed an Identity, and turned the control edges from it into data edges."}
		} else if (t.Subject == "") == (t.Rule == WrongInputCount) { // The others are not faults that CheckNode finds.
			sentences = v.releasesWith("an op that accepts this", t.Op, t.acceptedBy)
		}
	case UnknownDataType:
		sentences = v.span("the dtype", func(r *registry.Registry) bool {
			return slices.ContainsFunc(r.DataTypes, func(d registry.DataType) bool { return d.String() == t.Subject })
		})
	case DeprecatedOp:
		sentences = v.deprecationHint(t)
	case EdgeTypeMismatch:
		if strings.HasSuffix(t.Message, "expected resource") {
			sentences = []string{"This is typical of a freezer that put a constant in the place of a resource variable, and left the ops that read it."}
		}
	case DanglingColocation:
		sentences = []string{"This is typical of a tool that removed or renamed nodes."}
	case UnrestoredVariable, UninitializedTable, BrokenCheckpoint, MissingAsset:
		return t.Hint
	case NoKernel:
		sentences = v.kernelHint(t)
	case KernelBehaviour:
		sentences = []string{"For more, run: opcompat explain " + t.Subject}
	case RefExpected:
		sentences = []string{"This is typical of a graph that was frozen with its training nodes. Freeze one built for inference."}
	}
	lagging := []RuleID{UnknownOp, UnknownAttr, ValueNotAllowed}
	if v.target.Approximate && slices.Contains(lagging, t.Rule) {
		sentences = append(sentences, "The target's op list is approximate, so the real release may accept this.")
	}
	if t.Uncalled {
		sentences = append(sentences, "Nothing calls the function, so TensorFlow does not check it.")
	}
	return strings.Join(sentences, " ")
}

// acceptedBy reports whether another version of the op lacks the fault.
func (t *tally) acceptedBy(op *registry.Op) bool {
	if t.Subject != "" && op.Attr(t.Subject) == nil && t.Rule != MissingAttr {
		return false
	}
	return !slices.ContainsFunc(op.CheckNode(t.attrs, t.inputs), func(p registry.Problem) bool {
		return faultRules[p.Fault] == t.Rule && p.Attr == t.Subject
	})
}

func (v *validator) releasesWith(what, name string, has func(*registry.Op) bool) []string {
	return v.span(what, func(r *registry.Registry) bool { return r.Op(name) != nil && has(r.Op(name)) })
}

// span names the first and the last known release that has something. It never
// says that a release lacks it, which an approximate one cannot show.
func (v *validator) span(what string, has func(*registry.Registry) bool) []string {
	known := v.known()
	first := slices.IndexFunc(known, has)
	if first < 0 {
		return nil
	}
	last := len(known) - 1
	for !has(known[last]) {
		last--
	}
	gone := last+1 < len(known) && known[last+1].Name == known[last].Name
	switch {
	case gone && first == last:
		return []string{fmt.Sprintf("The only known release with %s is %s.", what, known[first].Release)}
	case gone:
		return []string{fmt.Sprintf("The first known release with %s is %s, and the last is %s.", what, known[first].Release, known[last].Release)}
	}
	return []string{fmt.Sprintf("The first known release with %s is %s.", what, known[first].Release)}
}

func (v *validator) unknownOpHint(t *tally) []string {
	if t.Op == "" {
		return nil
	}
	sentences := v.releasesWith("the op", t.Op, func(*registry.Op) bool { return true })
	remedy := "Pass its library's ops with --extra-ops."
	if t.listed {
		remedy = "The model's own op list defines it: to trust that, add --extra-ops " + words.Shell(v.model.Path)
	}
	switch from, known := outside.LookupFor(t.Op, v.target.Version); {
	case known && from.Serves(v.target.Version) && len(sentences) == 0:
		return []string{from.Advice(v.target.Version), remedy}
	case known:
		return append(sentences, from.Advice(v.target.Version))
	case len(sentences) > 0:
		return sentences
	case len(v.known()) == 0:
		return []string{"It may be a custom op.", remedy}
	}
	return []string{"No known release has it, so it is probably a custom op.", remedy}
}

func (v *validator) kernelHint(t *tally) []string {
	if from, ok := outside.LookupFor(t.Op, v.target.Version); ok && len(v.target.Kernels().Of(t.Op)) == 0 {
		return []string{from.Advice(v.target.Version)}
	}
	return v.span("a CPU kernel for this", func(r *registry.Registry) bool {
		def := r.Op(t.Op)
		return def != nil && r.Kernels().Covers(t.Op) && r.Kernels().Runs(def, t.attrs, registry.CPU)
	})
}

func (v *validator) deprecationHint(t *tally) []string {
	var sentences []string
	if !t.IsError() && !t.Uncalled {
		sentences = []string{"It can still fail: its kernel may be gone, and tf.saved_model.load may refuse it whatever the producer."}
	}
	sentences = append(sentences, v.releasesWith("the deprecation", t.Op, func(op *registry.Op) bool { return op.Deprecation != nil })...)
	return sentences
}
