// Package policies judges the changes that package compat finds.
//
// A Policy gives each change a severity, applies waivers, and works out the
// version bump that the changes demand. Policies are YAML files; the built-in
// ones are in this package's folder, beside a JSON Schema for editors.
package policies

import (
	"path"
	"slices"

	"github.com/opcompat/opcompat/compat"
)

// Severity is what a policy makes of a change.
type Severity string

// The severities. A policy can assign all but Waived.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Waived  Severity = "waived"
	Info    Severity = "info"
)

// Policy is a policy file with all that it extends. Policies come from Load.
type Policy struct {
	name    string
	builtIn bool

	guard        compat.Directions
	warn         []compat.RuleID
	rules        map[compat.RuleID]Severity
	warningsFail bool
	ignore       globs
	overrides    []override
	waivers      []Waiver

	deprecationWindow int
	majorAllowsBreaks bool
	enforceBump       bool

	project Project
}

// override is the treatment of a set of ops.
type override struct {
	ops    globs
	rules  map[compat.RuleID]Severity
	atMost Severity // "" for no cap
}

// Name returns the name of a built-in policy, or the path of a file.
func (p *Policy) Name() string { return p.name }

// IsBuiltIn reports whether the policy ships with opcompat.
func (p *Policy) IsBuiltIn() bool { return p.builtIn }

// Guards returns the directions that must not break.
func (p *Policy) Guards() compat.Directions { return p.guard }

// Fails reports whether a finding of this severity fails the check.
func (p *Policy) Fails(s Severity) bool { return s == Error || s == Warning && p.warningsFail }

// Ignores reports whether the policy leaves an op out.
func (p *Policy) Ignores(op string) bool { return p.ignore.match(op) }

// DeprecationWindow returns the number of releases for which an op must be
// deprecated before it is removed, or 0 if the policy has no such rule.
func (p *Policy) DeprecationWindow() int { return p.deprecationWindow }

// Excuses reports whether the policy allows breaks between two versions,
// because a major release lies between them.
func (p *Policy) Excuses(oldVersion, newVersion string) bool {
	bump, err := bumpBetween(oldVersion, newVersion)
	return p.majorAllowsBreaks && err == nil && bump == Major
}

// globs is a list of valid patterns for op names.
type globs []string

func (g globs) match(op string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		ok, _ := path.Match(pattern, op)
		return ok
	})
}
