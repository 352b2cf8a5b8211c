package models

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Summary is what the reports on a fleet of models say together. It does not
// depend on how they were split into files.
type Summary struct {
	// Models counts the different models.
	Models int
	// Repeated counts the reports that gave way to a later one on the same model.
	Repeated int
	// Runs has an entry for each command and target.
	Runs []RunSummary
	// Targets says how many models each candidate takes, the best first.
	Targets []TargetReach
}

// RunSummary sums up one command with one target.
type RunSummary struct {
	// Command is "migrate", "validate" or "inspect", which has no Target.
	Command, Target string
	// The models: those that pass with no caveat or warning, those that pass with
	// one, those refused or not valid, and those that could not be read or written.
	Clean, WithCaveats, Blocked, Failed int
	// Outcomes counts the models by the word that their reports use.
	Outcomes map[string]int
	// Blockers, Caveats and Errors start with what affects the most models.
	// Caveats counts only the models that pass.
	Blockers, Caveats, Errors []Obstacle
	// Rewrites counts the nodes that each rule changes in the models that pass.
	Rewrites map[string]int
}

// Passing counts the models that move, are valid, or were inspected.
func (r RunSummary) Passing() int { return r.Clean + r.WithCaveats }

// Total counts the models.
func (r RunSummary) Total() int { return r.Passing() + r.Blocked + r.Failed }

// Obstacle is a blocker, a caveat or an error, and the models that have it.
type Obstacle struct {
	// ID is that of a caveat or a rule. The blockers of one op are one Obstacle.
	ID, Op string
	// Message is the commonest, and OtherMessages counts the rest.
	Message       string
	OtherMessages int
	Models        []string
	// Alone counts the models that have no other obstacle of this kind.
	Alone int
	Nodes int
}

// TargetReach is how many of all the models a release takes.
type TargetReach struct {
	Target string
	Models int
	// Estimated marks a release that no run had for its target. It counts the
	// models that move to a run's target, and those refused whose nearest release
	// lies on the way to this one.
	Estimated bool
	// AsIs says that the models load unchanged, and not after a migration.
	AsIs bool
}

// TakesAll returns the best release that takes every model, or nil.
func (s *Summary) TakesAll() *TargetReach {
	if len(s.Targets) == 0 || s.Targets[0].Models < s.Models {
		return nil
	}
	return &s.Targets[0]
}

// Summarize merges the JSON reports of migrate, validate and inspect, from files
// or from Stdin for "-". Of two reports on one model, command and target, the
// later counts, so that of a rerun can follow the first.
func (r Jobs) Summarize(files []string) (*Summary, error) {
	type runKey struct{ command, target string }
	s, runs, models := new(Summary), map[runKey]map[string]modelReport{}, map[string]bool{}
	for _, file := range files {
		err := r.readReports(file, func(m modelReport) {
			key := runKey{m.command, m.target}
			if runs[key] == nil {
				runs[key] = map[string]modelReport{}
			}
			if _, seen := runs[key][m.model]; seen {
				s.Repeated++
			}
			runs[key][m.model], models[m.model] = m, true
		})
		if err != nil {
			return nil, err
		}
	}
	if s.Models = len(models); s.Models == 0 {
		return nil, errors.New("the reports name no model\n  Check the run that wrote them")
	}
	byKey := func(a, b runKey) int {
		return cmp.Or(strings.Compare(a.command, b.command), compareTargets(a.target, b.target))
	}
	for _, key := range slices.SortedFunc(maps.Keys(runs), byKey) {
		reports := slices.SortedFunc(maps.Values(runs[key]), func(a, b modelReport) int { return strings.Compare(a.model, b.model) })
		run := summarizeRun(reports)
		s.Runs, s.Targets = append(s.Runs, run), append(s.Targets, reachesOf(run, reports)...)
	}
	s.Targets = bestReaches(s.Targets)
	return s, nil
}

func summarizeRun(reports []modelReport) RunSummary {
	run := RunSummary{Command: reports[0].command, Target: reports[0].target, Outcomes: map[string]int{}, Rewrites: map[string]int{}}
	blockers, caveats, errs := obstacleTally{}, obstacleTally{}, obstacleTally{}
	for _, m := range reports {
		run.Outcomes[m.outcome]++
		switch {
		case m.err != "":
			run.Failed++
			errs.add(m.model, []mention{errorMention(m)})
			continue
		case !m.passed:
			run.Blocked++
			blockers.add(m.model, m.blockers)
			continue
		case len(m.caveats) > 0:
			run.WithCaveats++
			caveats.add(m.model, m.caveats)
		default:
			run.Clean++
		}
		for rule, nodes := range m.rewrites {
			run.Rewrites[rule] += nodes
		}
	}
	run.Blockers, run.Caveats, run.Errors = blockers.ranked(), caveats.ranked(), errs.ranked()
	return run
}

// errorMention leaves out the place and the remedy, so that like errors meet.
func errorMention(m modelReport) mention {
	message, _, _ := strings.Cut(m.err, "\n")
	if _, cause, ok := strings.Cut(message, ": "); ok {
		message = cause
	}
	return mention{message: message}
}
