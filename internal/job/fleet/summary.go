// Package fleet merges the reports on many models into one answer.
package fleet

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// Report is what a summary needs of any command's report on one model.
type Report struct {
	Command, Target, Model string
	Outcome, Err           string
	Passed                 bool
	Blockers, Caveats      []Mention
	Rewrites               map[string]int
	Nearest                string
	LoadsOn                []string
}

// Summary is what the reports on a fleet of models say together. It does not
// depend on how they were split into files.
type Summary struct {
	// Models counts the different models.
	Models int `json:"models"`
	// Repeated counts the reports that gave way to a later one on the same model.
	Repeated int `json:"repeated"`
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
	// of them WithCaveats or warnings. Those that could not be read or written
	// have Failed. The rest are refused or not valid.
	Models      int `json:"models"`
	Passing     int `json:"passing"`
	WithCaveats int `json:"with_caveats"`
	Failed      int `json:"-"`
	// Outcomes counts the models by the word that their reports use.
	Outcomes map[string]int `json:"outcomes"`
	// Blockers, Caveats and Errors start with what affects the most models.
	// Caveats counts only the models that pass.
	Blockers []Obstacle `json:"blockers"`
	Caveats  []Obstacle `json:"caveats"`
	Errors   []Obstacle `json:"errors"`
	// Rewrites counts the nodes that each rule changes in the models that pass.
	Rewrites map[string]int `json:"rewrites"`
}

// Obstacle is a blocker, a caveat or an error, and the models that have it.
type Obstacle struct {
	// ID is that of a caveat or a rule. The blockers of one op are one Obstacle.
	ID string `json:"id,omitempty"`
	Op string `json:"op,omitempty"`
	// Message is the commonest, and OtherMessages counts the rest.
	Message       string `json:"message"`
	OtherMessages int    `json:"-"`
	// Count counts the Models, and Alone those that have no other obstacle of this kind.
	Count  int      `json:"count"`
	Alone  int      `json:"alone"`
	Nodes  int      `json:"nodes"`
	Models []string `json:"models"`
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
// counts, so that of a rerun can follow the first.
func Summarize(reports []Report) (*Summary, error) {
	type runKey struct{ Command, Target string }
	s, runs, models := new(Summary), map[runKey]map[string]Report{}, map[string]bool{}
	for _, m := range reports {
		m.Model = path.Clean(m.Model) // as find . prints it, or not
		key := runKey{m.Command, m.Target}
		if runs[key] == nil {
			runs[key] = map[string]Report{}
		}
		if _, seen := runs[key][m.Model]; seen {
			s.Repeated++
		}
		runs[key][m.Model], models[m.Model] = m, true
	}
	if s.Models = len(models); s.Models == 0 {
		return nil, errors.New("the reports name no model\n  Check the run that wrote them")
	}
	byKey := func(a, b runKey) int {
		return cmp.Or(strings.Compare(a.Command, b.Command), compareTargets(a.Target, b.Target))
	}
	for _, key := range slices.SortedFunc(maps.Keys(runs), byKey) {
		reports := slices.SortedFunc(maps.Values(runs[key]), func(a, b Report) int { return strings.Compare(a.Model, b.Model) })
		run := summarizeRun(reports)
		s.Runs, s.Targets = append(s.Runs, run), append(s.Targets, reachesOf(run, reports)...)
	}
	if s.Targets = bestReaches(s.Targets); len(s.Targets) > 0 && s.Targets[0].Models == s.Models {
		s.TakesAll = &s.Targets[0]
	}
	return s, nil
}

func summarizeRun(reports []Report) RunSummary {
	run := RunSummary{Command: reports[0].Command, Target: reports[0].Target, Models: len(reports), Outcomes: map[string]int{}, Rewrites: map[string]int{}}
	blockers, caveats, errs := obstacleTally{}, obstacleTally{}, obstacleTally{}
	for _, m := range reports {
		run.Outcomes[m.Outcome]++
		switch {
		case m.Err != "":
			run.Failed++
			errs.add(m.Model, []Mention{errorMention(m)})
			continue
		case !m.Passed:
			blockers.add(m.Model, m.Blockers)
			continue
		case len(m.Caveats) > 0:
			run.WithCaveats++
			caveats.add(m.Model, m.Caveats)
		}
		run.Passing++
		for rule, nodes := range m.Rewrites {
			run.Rewrites[rule] += nodes
		}
	}
	run.Blockers, run.Caveats, run.Errors = blockers.ranked(), caveats.ranked(), errs.ranked()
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
