package policies

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// Context is what a policy needs to know beside the changes. All of it is
// optional.
type Context struct {
	// OldVersion and NewVersion are the versions of the two registries.
	OldVersion, NewVersion string
	// Releases are the releases up to the old registry and including it, oldest
	// first. The deprecation window is counted in them.
	Releases []*registry.Registry
	// Harmless, if set, says of each change whether it is known to hurt nobody.
	// The check then fails only on the others, and no bump is enforced.
	Harmless []bool
	// Shipped, if set, says of each change whether the old registry has it already.
	Shipped []Shipped
	// Now is the time at which waivers are looked at. Zero means the present.
	Now time.Time
}

// Shipped describes a change that shows against a release before the old registry.
type Shipped struct {
	// Already is true if the old registry has the change too. It then demands no
	// bump, since the next release does not make it.
	Already bool
	// In is the release that made it in one step, or "". Whoever released that
	// one saw the change and accepted it, so it fails no later one.
	In string
}

// Verdict is a policy's view of a list of changes.
type Verdict struct {
	Passed bool
	// RequiredBump is what the changes demand of the version, waived or not.
	RequiredBump Bump
	// Rulings has one entry for each change, in their order.
	Rulings  []Ruling
	Problems []Problem
	// Notes says which parts of the policy could not be applied.
	Notes []string
}

// Ruling is the severity of one change.
type Ruling struct {
	Severity Severity
	// Reason says why, where that is not plain from the rule. For a waived
	// change it is the waiver's.
	Reason string
	// Waiver is the waiver that applied, or nil.
	Waiver *Waiver
	// Ignored is true for an op that the policy ignores, or that starts with _.
	Ignored bool
}

// Judge gives each change a severity. It fails only on a malformed version.
func (p *Policy) Judge(changes []compat.Change, ctx Context) (*Verdict, error) {
	if ctx.Now.IsZero() {
		ctx.Now = time.Now()
	}
	j := judge{p, ctx, newWaiverBook(p.waivers, ctx.Now), p.Excuses(ctx.OldVersion, ctx.NewVersion)}
	v := &Verdict{Rulings: make([]Ruling, len(changes))}
	couldExcuse := false
	for i, c := range changes {
		r := j.rule(c)
		if ctx.Harmless != nil && ctx.Harmless[i] && (r.Severity == Error || r.Severity == Warning) {
			r = Ruling{Severity: Info, Reason: "It hits none of the models."}
		}
		var shipped Shipped
		if ctx.Shipped != nil {
			shipped = ctx.Shipped[i]
		}
		if shipped.In != "" && !r.Ignored && ctx.Harmless == nil { // a model that it hits is broken all the same
			r = Ruling{Severity: Info, Reason: fmt.Sprintf("It shipped in %s.", shipped.In)}
		}
		couldExcuse = couldExcuse || c.Breaks.Has(p.guard) && (r.Severity == Error || r.Severity == Warning)
		if v.Rulings[i] = r; !r.Ignored && !shipped.Already {
			v.RequiredBump = max(v.RequiredBump, p.bumpFor(c))
		}
	}
	if err := j.checkVersions(v, couldExcuse); err != nil {
		return nil, err
	}
	v.Problems = append(v.Problems, j.waivers.problems()...)
	v.Passed = !slices.ContainsFunc(v.Rulings, func(r Ruling) bool { return p.Fails(r.Severity) }) &&
		!slices.ContainsFunc(v.Problems, func(problem Problem) bool { return p.Fails(problem.Severity) })
	return v, nil
}

type judge struct {
	*Policy
	Context
	waivers *waiverBook
	excused bool // by a major release
}

func (j *judge) rule(c compat.Change) Ruling {
	waiver, whyNot := j.waivers.cover(c)
	switch {
	case strings.HasPrefix(c.Op, "_"):
		return Ruling{Severity: Info, Ignored: true, Reason: "Ops that start with _ are internal."}
	case c.Op != "" && j.ignore.match(c.Op):
		return Ruling{Severity: Info, Ignored: true, Reason: "The policy ignores this op."}
	}
	r := Ruling{Severity: j.severity(c)}
	excused := j.excused && c.Breaks.Has(j.guard)
	if c.Rule == "op-removed" && j.deprecationWindow > 0 {
		r, excused = j.window(c.Op, r.Severity), false
	}
	r = j.overridden(c, r)
	switch {
	case r.Severity == Info || r.Severity == Waived:
	case waiver != nil:
		return Ruling{Severity: Waived, Reason: waiver.Reason, Waiver: waiver}
	case excused:
		return Ruling{Severity: Waived, Reason: "The policy allows breaks in a major release."}
	case whyNot != "":
		r.Reason = strings.TrimSpace(r.Reason + " " + whyNot)
	}
	return r
}

func (p *Policy) severity(c compat.Change) Severity {
	switch set, ok := p.rules[c.Rule]; {
	case ok:
		return set
	case c.Breaks.Has(p.guard):
		return Error
	case slices.Contains(p.warn, c.Rule):
		return Warning
	}
	return Info
}

// overridden applies each override that names the op, in order.
func (p *Policy) overridden(c compat.Change, r Ruling) Ruling {
	for _, o := range p.overrides {
		if c.Op == "" || !o.ops.match(c.Op) {
			continue
		}
		s, ok := o.rules[c.Rule]
		if !ok {
			s = r.Severity
		}
		if o.atMost != "" && (s == Error || s == Warning && o.atMost == Info) {
			s = o.atMost
		}
		if s != r.Severity {
			r = Ruling{Severity: s, Reason: fmt.Sprintf("The policy has an override for %s.", strings.Join(o.ops, ", "))}
		}
	}
	return r
}

func (p *Policy) bumpFor(c compat.Change) Bump {
	switch {
	case c.Breaks.Has(p.guard):
		return Major
	case c.Rule == "docs-changed":
		return Patch
	}
	return Minor
}

// checkVersions is told whether there is a break that a major release could excuse.
func (j *judge) checkVersions(v *Verdict, couldExcuse bool) error {
	if j.OldVersion == "" || j.NewVersion == "" {
		remedy := "pass --old-version and --new-version, or compare snapshots"
		if j.OldVersion != "" {
			remedy = "pass --new-version"
		}
		if j.enforceBump && v.RequiredBump > None && j.Harmless == nil || j.majorAllowsBreaks && couldExcuse {
			v.Notes = append(v.Notes, fmt.Sprintf("The policy's version rules were skipped: %s.", remedy))
		}
		return nil
	}
	bump, err := bumpBetween(j.OldVersion, j.NewVersion)
	switch {
	case err != nil || !j.enforceBump || bump >= v.RequiredBump:
	case j.Harmless != nil:
		v.Notes = append(v.Notes, "The version bump is too small, which does not fail a check of models.")
	default:
		step := fmt.Sprintf("a %s one", bump)
		if bump == None {
			step = "no step up"
		}
		v.Problems = append(v.Problems, Problem{
			Rule: bumpTooSmall, Severity: Error,
			Message: fmt.Sprintf("the changes need a %s bump, and %s to %s is %s", v.RequiredBump, j.OldVersion, j.NewVersion, step),
		})
	}
	return err
}
