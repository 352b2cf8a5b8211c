// Package fleet merges the reports on many models into one answer.
package fleet

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
)

// Report is what a summary needs of any command's report on one model.
type Report struct {
	// File is where it was read, and Entry is nil for a model that was given alone.
	File  string
	Entry *Entry

	Command, Target, Model string
	Outcome, Err           string
	Passed                 bool
	Blockers, Caveats      []Mention
	Rewrites               map[string]int
	Nearest                string
	Next                   []finding.Step
	LoadsOn                []string
}

// Summary is what the reports on a fleet of models say together. It does not
// depend on how they were split into files.
type Summary struct {
	// Models counts the different models.
	Models int `json:"models"`
	// Repeated counts the reports that gave way to a later one on the same model.
	Repeated int `json:"repeated"`
	// Missing counts the reports that runs were to write, and that are not here.
	Missing int `json:"missing"`
	// TakesAll is the best release that takes every model, or nil.
	TakesAll *TargetReach `json:"takes_all"`
	// Targets says how many models each candidate takes, the best first.
	Targets []TargetReach `json:"targets"`
	// Runs has an entry for each command and target.
	Runs []RunSummary `json:"runs"`
}

// RunSummary sums up one command with one target.
type RunSummary struct {
	// Command is "migrate", "validate" or "inspect", which has no Target.
	Command string `json:"command"`
	Target  string `json:"target,omitempty"`
	// Of the Models, those that move, are valid or were inspected are Passing, some
	// of them WithCaveats or warnings.
	Models      int `json:"models"`
	Passing     int `json:"passing"`
	WithCaveats int `json:"with_caveats"`
	// Outcomes counts the models by the word that their reports use.
	Outcomes map[string]int `json:"outcomes"`
	// Blockers, Caveats and Errors start with what affects the most models.
	// Caveats counts only the models that pass.
	Blockers []Obstacle `json:"blockers"`
	Caveats  []Obstacle `json:"caveats"`
	Errors   []Obstacle `json:"errors"`
	// Rewrites counts the nodes that each rule changes in the models that pass.
	Rewrites map[string]int `json:"rewrites"`
	// Causes is Blockers, with each package in place of its ops.
	Causes []Obstacle `json:"causes"`
	// Results has every model, by its path.
	Results []Result `json:"results"`
}

// Result is how one model ended, and what to do with it next.
type Result struct {
	Model   string `json:"model"`
	Outcome string `json:"outcome"`
	Passed  bool   `json:"passed"`
	Error   string `json:"error,omitempty"`
	// Causes and Caveats have the names of its obstacles.
	Causes  []string       `json:"causes,omitempty"`
	Caveats []string       `json:"caveats,omitempty"`
	Next    []finding.Step `json:"next,omitempty"`
}

// TargetReach is how many of all the models a release takes.
type TargetReach struct {
	Target string `json:"target"`
	Models int    `json:"models"`
	// Estimated marks a release that no run had for its target. It counts the
	// models that move to a run's target, and those refused whose nearest release
	// lies on the way to this one.
	Estimated bool `json:"estimated"`
	// AsIs says that the models load unchanged, and not after a migration.
	AsIs bool `json:"as_is"`
}

// Summarize merges reports. Of two on one model, command and target, the later
// counts, so that of a rerun can follow the first. Unless partial is set, it is
// an error that a model which was given to a run has no report.
func Summarize(reports []Report, partial bool) (*Summary, error) {
	type runKey struct{ command, target string }
	s, runs, models := new(Summary), map[runKey][]Report{}, map[string]bool{}
	for _, m := range reports {
		m.Model = cleanPath(m.Model)
		key := runKey{m.Command, m.Target}
		runs[key], models[m.Model] = append(runs[key], m), true
	}
	if s.Models = len(models); s.Models == 0 {
		return nil, errors.New("the reports name no model\n  Check the run that wrote them")
	}
	byKey := func(a, b runKey) int {
		return cmp.Or(strings.Compare(a.command, b.command), compareTargets(a.target, b.target))
	}
	for _, key := range slices.SortedFunc(maps.Keys(runs), byKey) {
		missing, err := missingFrom(runs[key])
		if err != nil && !partial {
			return nil, err
		}
		latest := latestOfEach(runs[key])
		run := summarizeRun(latest)
		s.Missing, s.Repeated = s.Missing+missing, s.Repeated+len(runs[key])-len(latest)
		s.Runs, s.Targets = append(s.Runs, run), append(s.Targets, reachesOf(run, latest)...)
	}
	if s.Targets = bestReaches(s.Targets); s.Missing == 0 && len(s.Targets) > 0 && s.Targets[0].Models == s.Models {
		s.TakesAll = &s.Targets[0]
	}
	return s, nil
}

// latestOfEach returns the last report on each model, by its path.
func latestOfEach(reports []Report) []Report {
	latest := map[string]Report{}
	for _, m := range reports {
		latest[m.Model] = m
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b Report) int { return strings.Compare(a.Model, b.Model) })
}

func summarizeRun(reports []Report) RunSummary {
	run := RunSummary{Command: reports[0].Command, Target: reports[0].Target, Models: len(reports), Outcomes: map[string]int{}, Rewrites: map[string]int{}}
	_, version := splitTarget(run.Target)
	blockers, causes, caveats, errs := obstacleTally{}, obstacleTally{}, obstacleTally{}, obstacleTally{}
	for _, m := range reports {
		run.Outcomes[m.Outcome]++
		result := Result{Model: m.Model, Outcome: m.Outcome, Passed: m.Passed && m.Err == "", Error: m.Err, Next: m.Next}
		switch {
		case m.Err != "":
			errs.add(m.Model, []Mention{errorMention(m)})
		case !m.Passed:
			byOp, byPackage := withPackages(m.Blockers, version)
			blockers.add(m.Model, byOp)
			result.Causes = causes.add(m.Model, byPackage)
		default:
			result.Caveats = caveats.add(m.Model, m.Caveats)
			run.Passing++
			run.WithCaveats += min(1, len(m.Caveats))
			for rule, nodes := range m.Rewrites {
				run.Rewrites[rule] += nodes
			}
		}
		run.Results = append(run.Results, result)
	}
	run.Blockers, run.Causes, run.Caveats, run.Errors = blockers.ranked(version), causes.ranked(version), caveats.ranked(version), errs.ranked(version)
	return run
}

// errorMention leaves out the place and the remedy, so that like errors meet.
func errorMention(m Report) Mention {
	message, _, _ := strings.Cut(m.Err, "\n")
	if _, cause, ok := strings.Cut(message, ": "); ok {
		message = cause
	}
	return Mention{Message: message}
}
