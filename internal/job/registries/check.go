package registries

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// CheckOptions adjusts a check. The zero value applies the default policy.
type CheckOptions struct {
	Policy *policies.Policy
	// Old and New tell what a file cannot say of itself.
	Old, New Side
	// GraphDefVersion is that of each side that has no other.
	GraphDefVersion int
	// AllEarlier also holds the new registry against every release before the
	// old one, which must be a snapshot or a built-in release.
	AllEarlier bool
	// Models, if there are any, limits failures to the changes that hit them.
	Models []string
	// Now is the time at which waivers are looked at. Zero means the present.
	Now time.Time
}

// Side describes one side of a check. What is set here wins over what a
// snapshot has recorded.
type Side struct {
	Version         string
	GraphDefVersion int
	// Kernels, if set, names a KernelList, as WithKernels takes it.
	Kernels string
}

// CheckResult is the outcome of a check.
type CheckResult struct {
	Old, New *registry.Registry
	// OldVersion and NewVersion are the versions that the policy saw, or "".
	OldVersion, NewVersion string
	Policy                 *policies.Policy
	// Models are those of the options.
	Models []string
	Passed bool
	// RequiredBump is what the changes demand of the version, waived or not.
	RequiredBump policies.Bump
	// Changes lists every change by op, whatever its severity.
	Changes  []JudgedChange
	Problems []policies.Problem
	// Notes says what was skipped, or cannot be relied on.
	Notes []string
}

// JudgedChange is a change with all that a check found out about it.
type JudgedChange struct {
	compat.Change
	policies.Ruling
	// Earlier is the release against which the change shows, if that is not the
	// old registry but one before it.
	Earlier *registry.Registry
	// Hits are the nodes of the given models that the change affects.
	Hits []Hit

	shipped policies.Shipped
}

// Check compares the registries with two names, and judges the changes.
func (r Jobs) Check(oldName, newName string, options CheckOptions) (*CheckResult, error) {
	if builtIn := history.TensorFlow + "@"; strings.HasPrefix(oldName, builtIn) && strings.HasPrefix(newName, builtIn) {
		go behaviour.All() // The report lists those that changed. They are parsed while the ops are compared.
	}
	before, after, err := r.ResolvePair(oldName, newName)
	if err != nil {
		return nil, err
	}
	if before.Name == "" && options.AllEarlier {
		return nil, inputerr.At(oldName, 0, "a file has no earlier releases").Try("With --all-earlier, name the old registry as NAME@VERSION.")
	}
	var earlier releaseList
	if before.Name != "" {
		earlier = func() ([]*registry.Registry, error) { return r.earlierReleases(oldName, before) }
	}
	return r.check(before, after, earlier, options)
}

// releaseList returns the releases before the old registry, oldest first. It is
// nil where that registry is part of no series.
type releaseList func() ([]*registry.Registry, error)

func (r Jobs) check(before, after *registry.Registry, earlier releaseList, options CheckOptions) (*CheckResult, error) {
	policy, err := options.policy()
	if err != nil {
		return nil, err
	}
	result := &CheckResult{Policy: policy, Models: options.Models}
	if result.Old, err = r.describe(before, options.Old, options.GraphDefVersion); err != nil {
		return nil, err
	}
	if result.New, err = r.describe(after, options.New, options.GraphDefVersion); err != nil {
		return nil, err
	}
	var assumed [2]string
	if result.Old, assumed[0], err = r.withProducer(result.Old, result.New); err != nil {
		return nil, err
	}
	if result.New, assumed[1], err = r.withProducer(result.New, result.Old); err != nil {
		return nil, err
	}
	changes, notes := Diff(result.Old, result.New)
	result.add(changes, nil)
	result.Notes = slices.DeleteFunc(append(notes, assumed[:]...), func(note string) bool { return note == "" })

	// The versions of two different series say nothing about each other.
	if before.Name == "" || after.Name == "" || strings.EqualFold(before.Name, after.Name) || options.New.Version != "" {
		result.OldVersion, result.NewVersion = cmp.Or(options.Old.Version, before.Version), cmp.Or(options.New.Version, after.Version)
	}
	ctx := policies.Context{
		OldVersion: result.OldVersion, NewVersion: result.NewVersion,
		Now: options.Now, Releases: []*registry.Registry{result.Old},
	}
	if earlier != nil && (options.AllEarlier || result.needsWindow()) {
		releases, err := earlier()
		if err != nil {
			return nil, err
		}
		ctx.Releases = append(releases, result.Old)
		if options.AllEarlier {
			result.addEarlierBreaks(ctx.Releases)
		}
	}
	if len(options.Models) > 0 {
		if ctx.Harmless, err = result.findHits(options.Models); err != nil {
			return nil, err
		}
	}
	if err := result.judge(ctx); err != nil {
		return nil, err
	}
	if err := result.addBehaviourHits(options.Models); err != nil {
		return nil, err
	}
	result.noteSkipped(earlier != nil)
	return result, nil
}

func (o CheckOptions) policy() (*policies.Policy, error) {
	if o.Policy != nil {
		return o.Policy, nil
	}
	return policies.Load(policies.Default)
}

// describe returns a copy of reg, which may be shared, with what its side tells.
func (r Jobs) describe(reg *registry.Registry, s Side, graphDefVersion int) (*registry.Registry, error) {
	if s.Version != "" {
		if _, err := releasename.ParseVersion(s.Version); err != nil {
			return nil, err
		}
	}
	if s.GraphDefVersion < 0 || graphDefVersion < 0 {
		return nil, inputerr.At("", 0, "a GraphDef version cannot be negative").Try("Leave it out where it is not known.")
	}
	described := *reg
	described.GraphDefVersion = cmp.Or(s.GraphDefVersion, reg.GraphDefVersion, graphDefVersion)
	if s.Kernels != "" {
		return r.WithKernels(&described, s.Kernels)
	}
	return &described, nil
}

func (result *CheckResult) add(changes []compat.Change, earlier *registry.Registry) {
	result.Changes = slices.Grow(result.Changes, len(changes))
	for _, c := range changes {
		result.Changes = append(result.Changes, JudgedChange{Change: c, Earlier: earlier})
	}
}

// findHits fills in the changes' Hits, and says of each whether it has none.
func (result *CheckResult) findHits(models []string) (harmless []bool, err error) {
	// The old registry is always among the baselines, so the models are read
	// even where nothing changed.
	baselines, indexes := []*registry.Registry{nil}, map[*registry.Registry][]int{}
	for i, c := range result.Changes {
		if !slices.Contains(baselines, c.Earlier) {
			baselines = append(baselines, c.Earlier)
		}
		indexes[c.Earlier] = append(indexes[c.Earlier], i)
	}
	harmless = make([]bool, len(result.Changes))
	for _, baseline := range baselines {
		var changes []compat.Change
		for _, i := range indexes[baseline] {
			changes = append(changes, result.Changes[i].Change)
		}
		effects, err := modelHits(changes, cmp.Or(baseline, result.Old), result.New, models)
		if err != nil {
			return nil, err
		}
		for n, i := range indexes[baseline] {
			c := &result.Changes[i]
			if c.Hits, harmless[i] = effects[n].hits, len(effects[n].hits) == 0; effects[n].retires {
				c.Breaks |= compat.Backward
			}
		}
	}
	return harmless, nil
}

func (result *CheckResult) judge(ctx policies.Context) error {
	changes := make([]compat.Change, len(result.Changes))
	for i := range changes {
		changes[i] = result.Changes[i].Change
		if shipped := result.Changes[i].shipped; shipped.Already {
			if ctx.Shipped == nil {
				ctx.Shipped = make([]policies.Shipped, len(changes))
			}
			ctx.Shipped[i] = shipped
		}
	}
	verdict, err := result.Policy.Judge(changes, ctx)
	if err != nil {
		return err
	}
	for i, ruling := range verdict.Rulings {
		result.Changes[i].Ruling = ruling
	}
	result.Passed, result.RequiredBump, result.Problems = verdict.Passed, verdict.RequiredBump, verdict.Problems
	result.Notes = append(result.Notes, verdict.Notes...)
	return nil
}

// Waivers returns a waiver for each change that fails the check.
func (result *CheckResult) Waivers(reason string, expires time.Time) []policies.Waiver {
	var waivers []policies.Waiver
	for _, c := range result.Changes {
		if result.Policy.Fails(c.Severity) {
			waivers = append(waivers, policies.NewWaiver(c.Change, reason, expires))
		}
	}
	return waivers
}
