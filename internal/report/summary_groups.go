package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
)

// modelGroup is the models that ended in one way, and have one kind of way on.
type modelGroup struct {
	Title, Class string
	// Advice is what is said of the first step of every model, or "" if that differs.
	Advice string
	// Passed groups need nothing of the reader.
	Passed bool
	Models []modelRow
	order  int
}

type modelRow struct {
	Path string
	// Why names the model's obstacles, and Next starts with the step by which it is grouped.
	Why  string
	Next []finding.Step
}

// Top returns the models that show at first, and Rest the others.
func (g modelGroup) Top() []modelRow  { return g.Models[:min(len(g.Models), summaryRows)] }
func (g modelGroup) Rest() []modelRow { return g.Models[len(g.Top()):] }

// groupsOf puts first the models for which the least is left to do, and last those that passed.
func groupsOf(results []fleet.Result, labels outcomeLabels) (groups []modelGroup) {
	for _, result := range results {
		// What was tried comes before what may help.
		steps := slices.Clone(result.Next)
		slices.SortStableFunc(steps, func(a, b finding.Step) int { return min(1, len(b.Flags)) - min(1, len(a.Flags)) })
		group := groupOf(result, steps, labels)
		at := slices.IndexFunc(groups, func(g modelGroup) bool { return g.Title == group.Title })
		if at < 0 {
			at, groups = len(groups), append(groups, group)
		}
		groups[at].Models = append(groups[at].Models, modelRow{result.Model, obstaclesOf(result), steps})
	}
	for i := range groups {
		groups[i].liftAdvice()
	}
	slices.SortFunc(groups, func(a, b modelGroup) int {
		return cmp.Or(a.order-b.order, len(b.Models)-len(a.Models), strings.Compare(a.Title, b.Title))
	})
	return groups
}

func groupOf(result fleet.Result, steps []finding.Step, labels outcomeLabels) modelGroup {
	var first finding.Step
	if len(steps) > 0 {
		first = steps[0]
	}
	blocked := func(order int, way string) modelGroup {
		return modelGroup{Title: labels.blocked + way, Class: "blocked", order: order}
	}
	switch flag, _, _ := strings.Cut(first.Flags, " "); {
	case result.Error != "":
		return modelGroup{Title: labels.failed, Class: "failed", order: 4}
	case result.Passed && result.Caveats != nil:
		return modelGroup{Title: result.Outcome + " " + labels.caveat, Class: "caveat", Passed: true, order: 5}
	case result.Passed && result.Outcome == "inspected":
		return modelGroup{Title: result.Outcome, Class: "clean", Passed: true, order: 6}
	case result.Passed:
		return modelGroup{Title: result.Outcome + " " + labels.clean, Class: "clean", Passed: true, order: 6}
	case flag == "--to":
		return blocked(2, ", but would work on another release")
	case flag != "":
		return blocked(1, ", but would work with "+flag)
	case first.Command != "":
		return blocked(1, ", but would work after migrate")
	}
	return blocked(3, ", and nothing that was tried works")
}

// liftAdvice says once what would be said of every model.
func (g *modelGroup) liftAdvice() {
	differs := func(m modelRow) bool { return len(m.Next) == 0 || m.Next[0].Advice != g.Models[0].Next[0].Advice }
	if slices.ContainsFunc(g.Models, differs) {
		return
	}
	if g.Advice = g.Models[0].Next[0].Advice; g.Advice == asPlanned || g.Advice == wouldMend && !g.Passed {
		g.Advice = "" // The title has said it.
	}
	for _, m := range g.Models {
		m.Next[0].Advice = ""
	}
}

func obstaclesOf(result fleet.Result) string {
	const few = 6
	switch {
	case result.Error != "":
		return strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimPrefix(result.Error, result.Model+": "), "\n", ". ")), " ")
	case len(result.Causes) == 1:
		return "only blocker: " + result.Causes[0]
	case len(result.Causes) > 1:
		return "blockers: " + words.Few(result.Causes, few)
	}
	return words.Few(result.Caveats, few)
}
