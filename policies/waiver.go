package policies

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/compat"
)

// Waiver is a recorded exception for one change.
type Waiver struct {
	Op   string
	Rule compat.RuleID
	// Subject is nil to cover any subject.
	Subject *string
	// Values is nil to cover any values.
	Values []string
	Reason string
	// Expires is the last day, in UTC, on which the waiver holds, or zero.
	Expires time.Time
	// File and Line say where the waiver stands.
	File string
	Line int
}

// NewWaiver returns a waiver for exactly this change, and for no later one
// to the same op.
func NewWaiver(c compat.Change, reason string, expires time.Time) Waiver {
	return Waiver{Op: c.Op, Rule: c.Rule, Subject: &c.Subject, Values: append([]string{}, c.Values...), Reason: reason, Expires: expires}
}

func (w *Waiver) expired(now time.Time) bool {
	return !w.Expires.IsZero() && !now.Before(w.Expires.AddDate(0, 0, 1))
}

// concerns reports whether w is about the change, or about some of its values.
func (w *Waiver) concerns(c compat.Change) bool {
	return w.Rule == c.Rule && (w.Subject == nil || *w.Subject == c.Subject) &&
		(w.Values == nil || len(w.Values)+len(c.Values) == 0 || slices.ContainsFunc(c.Values, w.names))
}

func (w *Waiver) names(value string) bool { return w.Values == nil || slices.Contains(w.Values, value) }

// waiverBook looks up waivers and remembers which were of use.
type waiverBook struct {
	now  time.Time
	all  []Waiver
	byOp map[string][]*Waiver
	used map[*Waiver]bool
}

func newWaiverBook(waivers []Waiver, now time.Time) *waiverBook {
	b := &waiverBook{now: now, all: waivers, byOp: map[string][]*Waiver{}, used: map[*Waiver]bool{}}
	for i := range waivers {
		b.byOp[waivers[i].Op] = append(b.byOp[waivers[i].Op], &waivers[i])
	}
	return b
}

// cover returns a waiver if those in force cover all of the change between
// them. Otherwise it says why those that come close do not.
func (b *waiverBook) cover(c compat.Change) (waiver *Waiver, why string) {
	left := slices.Clone(c.Values)
	for _, w := range b.byOp[c.Op] {
		if !w.concerns(c) {
			continue
		}
		b.used[w] = true
		if w.expired(b.now) {
			why = fmt.Sprintf("Its waiver expired on %s.", w.Expires.Format(time.DateOnly))
			continue
		}
		if left = slices.DeleteFunc(left, w.names); waiver == nil {
			waiver = w
		}
	}
	switch {
	case waiver == nil || why != "" && len(left) > 0:
		return nil, why
	case len(left) > 0:
		return nil, fmt.Sprintf("Its waiver does not cover %s.", strings.Join(left, ", "))
	}
	return waiver, ""
}

// problems reports the waivers that have expired or matched nothing.
func (b *waiverBook) problems() []Problem {
	var problems []Problem
	for i := range b.all {
		w := &b.all[i]
		problem := Problem{Severity: Warning, Op: w.Op, File: w.File, Line: w.Line}
		switch {
		case w.expired(b.now):
			problem.Rule, problem.Message = waiverExpired, fmt.Sprintf("the waiver for %s expired on %s", w.Rule, w.Expires.Format(time.DateOnly))
		case !b.used[w]:
			problem.Rule, problem.Message = waiverUnused, fmt.Sprintf("the waiver for %s matches no change", w.Rule)
		default:
			continue
		}
		problems = append(problems, problem)
	}
	return problems
}
