package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
)

// summaryView is a Summary in the words that text, Markdown and HTML share.
// Its strings are raw: each format escapes them.
type summaryView struct {
	Title string
	// Answer says which target takes all the models.
	Answer string
	Notes  []string
	Runs   []runView
	// Targets lists releases in the order of the models that they take.
	Targets ranking
}

type runView struct {
	Headline string
	Parts    []runPart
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
	Models              []string
}

func (r rankingRow) label() string { return strings.TrimSuffix(r.Name+", "+r.Aside, ", ") }

// summaryRows is how many rows of a ranking text and Markdown show.
const summaryRows = 10

func viewOf(s *fleet.Summary) summaryView {
	view := summaryView{Title: "Summary of " + words.Count(s.Models, "model"), Answer: summaryAnswer(s)}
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
	if best.Estimated {
		answer += " To be sure, run migrate --dry-run --to " + words.Shell(best.Target) + " and add its report."
	}
	return answer
}

func runViewOf(run fleet.RunSummary) runView {
	share := words.Fraction(run.Passing, run.Models, "model")
	headline, labels := share+" can move to "+run.Target, [4]string{"with no caveat", "with caveats", "refused", "failed"}
	caveats := "Caveats"
	switch run.Command {
	case "validate":
		headline, labels, caveats = share+" valid on "+run.Target, [4]string{"with no warning", "with warnings", "not valid", "unreadable"}, "Warnings"
	case "inspect":
		headline, labels = share+" inspected", [4]string{0: "read", 3: "unreadable"}
	}
	return runView{
		Headline: headline,
		Parts: slices.DeleteFunc([]runPart{
			{"clean", labels[0], run.Passing - run.WithCaveats}, {"caveat", labels[1], run.WithCaveats}, {"blocked", labels[2], run.Models - run.Passing - run.Failed}, {"failed", labels[3], run.Failed},
		}, func(p runPart) bool { return p.Count == 0 }),
		Rankings: slices.DeleteFunc([]ranking{
			rankingOf("Blockers", "blocked", run.Blockers), rankingOf(caveats, "caveat", run.Caveats), rankingOf("Errors", "failed", run.Errors),
		}, func(r ranking) bool { return len(r.Rows) == 0 }),
	}
}

func rankingOf(title, class string, obstacles []fleet.Obstacle) ranking {
	r := ranking{Title: title, Class: class}
	for _, o := range obstacles {
		row := rankingRow{Count: len(o.Models), Name: strings.TrimSpace(o.Op + " " + o.ID), Detail: o.Message, Models: o.Models}
		row.Percent = 100 * float64(row.Count) / float64(len(obstacles[0].Models))
		if row.Name == "" {
			row.Name, row.Detail = o.Message, ""
		}
		if o.OtherMessages > 0 {
			row.Detail += " (and " + words.Count(o.OtherMessages, "other message") + ")"
		}
		if class == "blocked" && o.Alone > 0 {
			row.Aside = fmt.Sprint("the only blocker of ", o.Alone)
		}
		r.Rows = append(r.Rows, row)
	}
	return r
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
		for _, r := range run.Rankings {
			write(r)
		}
	}
	if len(view.Targets.Rows) > 1 {
		write(view.Targets)
	}
	for _, note := range view.Notes {
		b.linef("Note: %s", note)
	}
	b.linef("%s", view.Answer)
	_, err := io.WriteString(w, b.String())
	return err
}

// SummaryHTML writes one page with a bar for each outcome, obstacle and target.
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
