package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
)

// summaryView is a Summary in the words that text, Markdown and HTML share.
// Its strings are raw: each format escapes them.
type summaryView struct {
	Title string
	// Answer says which target takes all the models.
	Answer string
	// Warning says that reports are missing, or is "".
	Warning string
	Notes   []string
	Runs    []runView
	// Targets lists releases in the order of the models that they take.
	Targets ranking
}

type runView struct {
	Headline string
	Parts    []runPart
	Groups   []modelGroup
	Rankings []ranking
}

// runPart is the models that ended in one way. Class is its colour.
type runPart struct {
	Class, Label string
	Count        int
}

type ranking struct {
	Title, Class string
	Rows         []rankingRow
}

type rankingRow struct {
	Count int
	// Percent is the length of its bar.
	Percent float64
	// Aside follows the name, and Detail stands below it.
	Name, Aside, Detail string
	Models, aloneIn     []string
}

// IsOnlyBlockerOf reports whether the model has no other.
func (r rankingRow) IsOnlyBlockerOf(model string) bool {
	_, found := slices.BinarySearch(r.aloneIn, model)
	return found
}

func (r rankingRow) label() string { return strings.TrimSuffix(r.Name+", "+r.Aside, ", ") }

// summaryRows is how many rows of a ranking text and Markdown show.
const summaryRows = 10

func viewOf(s *fleet.Summary) summaryView {
	view := summaryView{Title: "Summary of " + words.Count(s.Models, "model"), Answer: summaryAnswer(s)}
	if s.Missing > 0 {
		view.Warning = "This is not the whole fleet: it lacks " + words.Count(s.Missing, "report") + ", because a run did not end or a shard is left out."
	}
	if s.Repeated > 0 {
		view.Notes = append(view.Notes, words.Count(s.Repeated, "report")+" gave way to a later one on the same model, command and target.")
	}
	for _, run := range s.Runs {
		view.Runs = append(view.Runs, runViewOf(run))
	}
	view.Targets = ranking{Title: "Targets", Class: "target"}
	for _, reach := range s.Targets {
		detail := "with migrate"
		if reach.Estimated {
			detail = "estimated"
		} else if reach.AsIs {
			detail = "as they are"
		}
		view.Targets.Rows = append(view.Targets.Rows, rankingRow{Count: reach.Models, Name: reach.Target, Aside: detail, Percent: 100 * float64(reach.Models) / float64(s.Models)})
	}
	return view
}

func summaryAnswer(s *fleet.Summary) string {
	if len(s.Targets) == 0 || s.Targets[0].Models == 0 {
		return "No target is known to take any of them."
	}
	best, verb := s.Targets[0], "takes"
	if best.Estimated {
		verb = "should take"
	} else if best.AsIs {
		verb = "loads"
	}
	answer := fmt.Sprintf("%s %s all of them.", best.Target, verb)
	if s.TakesAll == nil {
		answer = fmt.Sprintf("No target is known to take them all. %s %s the most: %d of %d.", best.Target, verb, best.Models, s.Models)
	}
	if s.Missing > 0 {
		answer = fmt.Sprintf("No target is known to take them all. Of the %d that have a report, %s %s %d.", s.Models, best.Target, verb, best.Models)
	}
	if best.Estimated {
		answer += " To be sure, run migrate --dry-run --to " + words.Shell(best.Target) + " and add its report."
	}
	return answer
}

// outcomeLabels are a command's words for the ways in which a model can end.
type outcomeLabels struct{ clean, caveat, blocked, failed string }

func runViewOf(run fleet.RunSummary) runView {
	share := words.Fraction(run.Passing, run.Models, "model")
	headline, labels := share+" can move to "+run.Target, outcomeLabels{"with no caveat", "with caveats", "refused", "failed"}
	caveats := "Caveats"
	switch run.Command {
	case "validate":
		headline, labels, caveats = share+" valid on "+run.Target, outcomeLabels{"with no warning", "with warnings", "not valid", "unreadable"}, "Warnings"
	case "inspect":
		headline, labels = share+" inspected", outcomeLabels{clean: "read", failed: "unreadable"}
	}
	failed := run.Outcomes[labels.failed]
	return runView{
		Headline: headline, Groups: groupsOf(run.Results, labels),
		Parts: slices.DeleteFunc([]runPart{
			{"clean", labels.clean, run.Passing - run.WithCaveats}, {"caveat", labels.caveat, run.WithCaveats},
			{"blocked", labels.blocked, run.Models - run.Passing - failed}, {"failed", labels.failed, failed},
		}, func(p runPart) bool { return p.Count == 0 }),
		Rankings: slices.DeleteFunc([]ranking{
			rankingOf("Blockers", "blocked", run.Causes), rankingOf(caveats, "caveat", run.Caveats), rankingOf("Errors", "failed", run.Errors),
		}, func(r ranking) bool { return len(r.Rows) == 0 }),
	}
}

func rankingOf(title, class string, obstacles []fleet.Obstacle) ranking {
	// The unstable caveats are many, and would push those that need a look off the top.
	var rows, unstable []rankingRow
	for _, o := range obstacles {
		row := rankingRowOf(o, class == "blocked")
		if row.Percent = 100 * float64(o.Count) / float64(obstacles[0].Count); o.Kind == finding.Unstable {
			unstable = append(unstable, row)
		} else {
			rows = append(rows, row)
		}
	}
	return ranking{title, class, append(rows, unstable...)}
}

func rankingRowOf(o fleet.Obstacle, blocks bool) rankingRow {
	row := rankingRow{Count: o.Count, Name: o.Name(), Models: o.Models}
	if row.Name != o.Message {
		row.Detail = o.Message
	}
	if o.OtherMessages > 0 {
		row.Detail += " (and " + words.Count(o.OtherMessages, "other message") + ")"
	}
	var asides []string
	if o.Kind != "" {
		asides = append(asides, string(o.Kind))
	}
	if o.Ops != nil {
		asides = append(asides, words.Count(len(o.Ops), "op"))
	}
	if blocks && o.Alone > 0 {
		asides = append(asides, fmt.Sprint("the only blocker of ", o.Alone))
		row.aloneIn = o.AloneIn
	}
	if o.Accept != "" {
		asides = append(asides, "passes with --accept "+words.Shell(o.Accept))
	}
	row.Aside = strings.Join(asides, ", ")
	return row
}

// Breakdown returns "3 with no caveat, 1 refused".
func (r runView) Breakdown() string {
	parts := make([]string, len(r.Parts))
	for i, p := range r.Parts {
		parts[i] = fmt.Sprint(p.Count, " ", p.Label)
	}
	return strings.Join(parts, ", ")
}

// Top returns the rows that show at first, and Rest the others.
func (r ranking) Top() []rankingRow  { return r.Rows[:min(len(r.Rows), summaryRows)] }
func (r ranking) Rest() []rankingRow { return r.Rows[len(r.Top()):] }

// SummaryText writes a summary for a terminal, with the answer last.
func SummaryText(w io.Writer, s *fleet.Summary) error {
	var b lineBuilder
	write := func(r ranking) {
		b.linef("%s, by models:", r.Title)
		for _, row := range r.Top() {
			b.linef("%7d  %s", row.Count, row.label())
			if row.Detail != "" {
				b.linef("         %s", row.Detail)
			}
			if row.Models != nil {
				b.linef("         In %s", words.Few(row.Models, 3))
			}
		}
		if rest := len(r.Rest()); rest > 0 {
			b.linef("         and %d more, which the JSON and HTML reports list", rest)
		}
		b.linef("")
	}
	view := viewOf(s)
	for _, run := range view.Runs {
		b.linef("%s: %s.", run.Headline, run.Breakdown())
		b.linef("")
		for _, g := range run.Groups {
			if !g.Passed {
				writeGroup(&b, g)
			}
		}
		for _, r := range run.Rankings {
			write(r)
		}
	}
	if len(view.Targets.Rows) > 1 {
		write(view.Targets)
	}
	if view.Warning != "" {
		b.linef("%s", view.Warning)
	}
	for _, note := range view.Notes {
		b.linef("Note: %s", note)
	}
	b.linef("%s", view.Answer)
	_, err := io.WriteString(w, b.String())
	return err
}

// writeGroup writes each model with the first of its next steps.
func writeGroup(b *lineBuilder, g modelGroup) {
	b.linef("%d %s:", len(g.Models), g.Title)
	if g.Advice != "" {
		b.linef("  %s", g.Advice)
	}
	for _, m := range g.Top() {
		b.linef("  %s  (%s)", m.Path, m.Why)
		for _, step := range m.Next[:min(1, len(m.Next))] {
			for _, line := range slices.DeleteFunc([]string{step.Advice, step.Command}, func(line string) bool { return line == "" }) {
				b.linef("    %s", line)
			}
		}
	}
	if rest := len(g.Rest()); rest > 0 {
		b.linef("  and %d more, which the JSON and HTML reports list", rest)
	}
	b.linef("")
}

// SummaryHTML writes one page: the models with what to do next, and then a bar
// for each obstacle and target.
func SummaryHTML(w io.Writer, s *fleet.Summary) error {
	return writePage(w, "summary", nil, viewOf(s))
}

// SummaryJSON writes all of a summary.
func SummaryJSON(w io.Writer, s *fleet.Summary) error {
	return JSON(w, struct {
		Schema int `json:"schema"`
		*fleet.Summary
	}{schema, s})
}
