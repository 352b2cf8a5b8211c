package behaviour

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/releasename"
)

// Verdict is what a behaviour means for one node on one route.
type Verdict struct {
	// Mend says that a rule should rewrite the node, if one can.
	Mend bool
	// Unless one does, the node can go wrong if Differs, and will if also Certain.
	Differs, Certain bool
	// Kind is the caveat with which the node may stay. Without one it must not,
	// unless the user accepts that.
	Kind finding.CaveatKind
	// Unclear says that it depends on which release made the model.
	Unclear bool
}

// Judge returns the verdict on a node with an exposure. Made says that a rule
// made the node, so that nothing shows that it ever ran.
func (b *Behaviour) Judge(r Route, exposure Exposure, made bool) Verdict {
	if exposure == Safe || !b.Concerns(r) {
		return Verdict{}
	}
	var v Verdict
	switch certain := exposure == Certain; {
	case b.Fails != "":
		v = b.judgeFailure(r, certain, made)
	case b.OneDNN || b.Pattern != nil:
		v = b.judgeOptimized(r, certain)
	default:
		v = b.judgeValues(r, certain)
	}
	// A rule takes the condition for granted: the mend of an integer Mean is wrong for a $T that is float.
	v.Mend = v.Mend && exposure != Undecided
	// A node that cannot run has no difference to take as it is.
	if v.Differs && b.AcceptedBy(r.Accepted) && (b.Fails == "" || !v.Certain) {
		return Verdict{Differs: true, Kind: finding.Accepted}
	}
	return v
}

// AcceptedBy reports whether the user takes the difference as it is.
func (b *Behaviour) AcceptedBy(accepted finding.Acceptance) bool {
	return accepted.Has(b.ID) || b.NonFinite && accepted.Has(finding.NonFinite)
}

// judgeValues is for a behaviour whose sides both give a result. A source that
// has no one answer agrees with any, so only the other sources have a say.
func (b *Behaviour) judgeValues(r Route, certain bool) Verdict {
	stable := slices.DeleteFunc(slices.Clone(r.Source), b.UnstableIn)
	differing := b.differing(r.Target, stable)
	_, all := b.Crossing(r)
	if len(differing) == 0 {
		return Verdict{Mend: all, Differs: true, Kind: finding.Unstable}
	}
	// A rewrite to one source's values would be wrong for the other's.
	agreed := len(differing) == len(stable)
	return Verdict{Mend: agreed, Differs: true, Certain: certain && agreed, Unclear: !agreed}
}

func (b *Behaviour) judgeFailure(r Route, certain, made bool) Verdict {
	var kind finding.CaveatKind
	if b.stopsIn(r.Target) {
		kind = finding.MayFail
	}
	some, all := b.Crossing(r)
	maybeGPU := b.Device != "" && r.Device == ""
	switch {
	case certain && maybeGPU:
		return Verdict{Mend: made || all, Differs: true, Kind: finding.MayFail}
	case certain:
		return Verdict{Mend: true, Differs: true, Certain: true}
	case made || some:
		// What a rule does for one source is right for all, as the others failed. A model
		// that may be the target's own is left alone only where it stops with an error.
		return Verdict{Mend: made || !r.MayBeHome || kind == "", Differs: true, Kind: kind, Unclear: !made && !all}
	}
	return Verdict{} // The data that fails in the target failed in the source too.
}

// differing returns those of some lines that are not on the target's side.
func (b *Behaviour) differing(target releasename.Line, lines releasename.Lines) releasename.Lines {
	return slices.DeleteFunc(slices.Clone(lines), func(l releasename.Line) bool { return b.SideOf(l) == b.SideOf(target) })
}

// Message says what is wrong with a node of an op that no rule mended. It has no full stop.
func (b *Behaviour) Message(op string, r Route, v Verdict) string {
	side, where := b.SideOf(r.Target), r.Target.String()
	if b.Device != "" {
		where += " with a CPU"
	}
	message := fmt.Sprintf("On %s, %s %s", where, op, asClause(b.Text(side)))
	if differing := b.differing(r.Target, r.Source); len(differing) > 0 {
		comes := "comes"
		if len(differing) < len(r.Source) {
			comes = "may come"
		}
		// An entry's text for After leans on that for Before, so it stands second.
		source := fmt.Sprintf("In %s, where the model %s from,", differing, comes)
		if side == Before {
			message = fmt.Sprintf("%s %s it %s", message, source, asClause(b.After))
		} else {
			message = fmt.Sprintf("%s %s %s On %s, it %s", source, op, asClause(b.Before), where, asClause(b.After))
		}
	}
	if b.Inputs != "" {
		message += " This concerns " + asClause(b.Inputs)
	}
	if v.Unclear && v.Kind == "" {
		message += " Say with --from which release made the model."
	}
	return strings.TrimSuffix(message, ".")
}

// asClause lets one of the table's sentences continue another.
func asClause(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
