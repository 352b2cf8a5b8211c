package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

// RulesJSON writes rules as JSON.
func RulesJSON(w io.Writer, rules []Explanation) error {
	return JSON(w, struct {
		Schema int           `json:"schema"`
		Rules  []Explanation `json:"rules"`
	}{schema, rules})
}

// RuleList writes one line for each rule, under its command.
func RuleList(w io.Writer, rules []Explanation, style Style) error {
	var b strings.Builder
	width := 0
	for _, r := range rules {
		width = max(width, len(r.ID))
	}
	for i, r := range rules {
		if i == 0 || r.Command != rules[i-1].Command {
			title := "Rules of " + r.Command
			if r.Behaviour != nil {
				title = "Behaviours of kernels"
			}
			b.WriteString(style.paint(bold, title) + "\n")
		}
		summary := r.Summary
		if len(r.Ops) > 0 {
			summary = words.Few(r.Ops, 3)
		}
		if r.Refuses {
			summary += " (no rewrite)"
		}
		fmt.Fprintf(&b, "  %-*s  %s\n", width, r.ID, summary)
	}
	b.WriteString("For more on one, run: opcompat explain RULE\n")
	_, err := io.WriteString(w, b.String())
	return err
}

// RuleText writes rules in full.
func RuleText(w io.Writer, rules []Explanation, style Style) error {
	var blocks []string
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			blocks = append(blocks, style.paint(bold, title)+"\n  "+strings.Join(lines, "\n  ")+"\n")
		}
	}
	for _, r := range rules {
		section(r.ID+" ("+r.Command+")", wrapWords(r.Summary)...)
		if r.Behaviour != nil {
			r.Behaviour.sections(r.Ops, section)
			continue
		}
		if len(r.Breaks) > 0 {
			section("Can break", strings.Join(r.Breaks, ", "))
		}
		if r.Refuses {
			section("Refuses", wrapWords(strings.Join(r.Ops, ", "))...)
		} else {
			section("Rewrites", wrapWords(strings.Join(r.Ops, ", "))...)
		}
		var example []string
		for _, line := range r.Example {
			example = append(example, style.paintMarked(line))
		}
		section("Example", example...)
		section("Reported as", wrapWords(r.Reported)...)
		section("Why it matters", wrapWords(r.Why)...)
		section("How to avoid it", wrapWords(r.Avoid)...)
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func wrapWords(text string) []string {
	const width = 76
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// RulesMarkdown writes the reference page for the rules of check.
func RulesMarkdown(w io.Writer, rules []Explanation) error {
	var table, sections strings.Builder
	for _, r := range rules {
		if r.Command != "check" {
			continue
		}
		fmt.Fprintf(&table, "| [`%s`](#%[1]s) | %s | %s |\n", r.ID, r.Summary, cmp.Or(strings.Join(r.Breaks, ", "), "nothing"))
		fmt.Fprintf(&sections, "\n## %s\n\n%s %s\n", r.ID, r.Summary, r.Why)
		if r.Example != nil {
			fmt.Fprintf(&sections, "\n```diff\n%s\n```\n\nReported as: `%s`\n", strings.Join(r.Example, "\n"), r.Reported)
		}
		if r.Avoid != "" {
			fmt.Fprintf(&sections, "\n**How to avoid it.** %s\n", r.Avoid)
		}
	}
	_, err := fmt.Fprintf(w, `<!-- Generated. To refresh: go test ./internal/report -run RulesPage -update -->
# Rules of check

Each change that [check](check.md) reports has one of these IDs, and a [policy](policies.md) gives it a severity.
The last four are not about a change, but about the policy, the version or a model. %s prints the same text, and also covers the rules of %s and %s.

| Rule | Change | Can break |
| --- | --- | --- |
%s%s`, "`opcompat explain RULE`", "`validate`", "`migrate`", &table, &sections)
	return err
}
