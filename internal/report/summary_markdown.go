package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
)

// SummaryMarkdown writes a summary that fits in a comment. It has lists and no
// tables, whose cells cannot hold every text.
func SummaryMarkdown(w io.Writer, s *fleet.Summary) error {
	var b strings.Builder
	cut := false
	add := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		if cut = cut || b.Len()+len(text) > markdownBudget; !cut {
			b.WriteString(text)
		}
	}
	list := func(r ranking) {
		add("\n**%s**\n\n", r.Title)
		for _, row := range r.Top() {
			add("- %s: %s\n", words.Count(row.Count, "model"), markdownText(strings.TrimSuffix(row.label()+": "+row.Detail, ": ")))
			if row.Models != nil {
				add("  - In %s\n", markdownText(words.Few(row.Models, 3)))
			}
		}
		if rest := len(r.Rest()); rest > 0 {
			add("- and %d more\n", rest)
		}
	}
	group := func(g modelGroup) {
		add("\n**%d %s**\n\n", len(g.Models), markdownText(g.Title))
		if g.Advice != "" {
			add("%s\n\n", markdownText(g.Advice))
		}
		for _, m := range g.Top() {
			add("- %s: %s\n", markdownCode(words.Printable(m.Path)), markdownText(m.Why))
			if len(m.Next) > 0 && m.Next[0].Advice != "" {
				add("  - %s\n", markdownText(m.Next[0].Advice))
			}
			if len(m.Next) > 0 && m.Next[0].Command != "" {
				add("  - %s\n", markdownCode(words.Printable(m.Next[0].Command)))
			}
		}
		if rest := len(g.Rest()); rest > 0 {
			add("- and %d more\n", rest)
		}
	}
	view := viewOf(s)
	add("## %s\n\n**%s**\n", view.Title, markdownText(view.Answer))
	if view.Warning != "" {
		add("\n**%s**\n", view.Warning)
	}
	for _, note := range view.Notes {
		add("\n%s\n", note)
	}
	if len(view.Targets.Rows) > 1 {
		list(view.Targets)
	}
	for _, run := range view.Runs {
		add("\n### %s\n\n%s.\n", markdownText(run.Headline), run.Breakdown())
		for _, g := range run.Groups {
			if !g.Passed {
				group(g)
			}
		}
		for _, r := range run.Rankings {
			list(r)
		}
	}
	if cut {
		b.WriteString("\n*The rest is left out for length. The JSON and HTML reports list all.*\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
