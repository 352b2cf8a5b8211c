package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/words"
)

const (
	// markdownBudget is in bytes. It leaves room, under GitHub's 65,536
	// characters for a comment, for what users put around the report.
	markdownBudget = 60_000
	// longestPhrase bounds each piece of a user's text, in characters.
	longestPhrase = 600
)

// Markdown writes release notes, or a comment for a pull request. What does
// not fit is counted at the end, and the gravest findings come first.
func Markdown(w io.Writer, f Findings) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n**%s**\n\n", markdownText(f.Title), markdownText(f.Verdict))
	left, heading := 0, ""
	// add writes a line if it fits. After one that does not, no finding is written.
	add := func(line string, findings int) {
		if left > 0 || b.Len()+len(heading)+len(line) > markdownBudget {
			left += findings
			return
		}
		b.WriteString(heading + line + "\n")
		heading = ""
	}
	for _, line := range f.summaryLines()[:len(f.Facts)+len(f.Notes)] {
		if b.Len() < markdownBudget/4 {
			add("- "+markdownText(line), 0)
		}
	}
	for _, m := range f.Models {
		if m.Remedy != "" && b.Len() < markdownBudget/2 {
			add("- This would mend "+markdownCode(words.Printable(m.Path))+": "+markdownCode(words.Printable(m.Remedy)), 0)
		}
	}
	titles := map[Level]string{LevelError: "Errors", LevelWarning: "Warnings", LevelWaived: "Waived", LevelInfo: "Other changes"}
	for _, level := range levelOrder {
		heading = "\n### " + titles[level] + "\n"
		for _, groups := range f.grouped(level) {
			heading += "\n**" + markdownText(f.summaryOf(groups[0][0].Rule)) + "** (" + markdownCode(groups[0][0].Rule) + ")\n\n"
			for _, same := range groups {
				for _, entry := range markdownEntries(same) {
					add(entry.line, entry.findings)
				}
			}
		}
	}
	if left > 0 {
		fmt.Fprintf(&b, "\n*Left out for length: %s. The JSON and HTML reports list all.*\n", words.Count(left, "finding"))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (f Findings) summaryOf(rule string) string {
	for _, r := range f.Rules {
		if r.ID == rule {
			return r.Summary
		}
	}
	return rule
}

type markdownEntry struct {
	line     string
	findings int
}

// markdownEntries lists a group's ops a few dozen to a line. A finding with
// details has a line to itself.
func markdownEntries(same sameFindings) []markdownEntry {
	const opsPerLine = 50
	var entries []markdownEntry
	for len(same) > 0 {
		first, n := same[0], 1
		for n < min(len(same), opsPerLine) && len(first.Details)+len(same[n].Details) == 0 {
			n++
		}
		line, names := "- ", same[:n].ops()
		if first.Op != "" {
			for i, name := range names {
				names[i] = markdownCode(words.Printable(name))
			}
			line += strings.Join(names, ", ") + ": "
		}
		line += markdownText(first.Message)
		for _, detail := range append([]string{first.reasonLine()}, first.Details...) {
			if detail != "" {
				line += "\n  - " + markdownText(detail)
			}
		}
		entries, same = append(entries, markdownEntry{line, n}), same[n:]
	}
	return entries
}

var plainMarkdownWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[("']*(--)?[\pL\pN][\pL\pM\pN'-]*(\.\d+)*[)"']*$`)
})

// markdownText keeps text from acting as markup. Backslashes would not do:
// GitHub still turns an escaped @name, #1 or URL into a mention or a link. So
// every word that is not plain goes into a code span.
func markdownText(text string) string {
	if short := fmt.Sprintf("%.*s", longestPhrase, text); short != text {
		text = short + "…"
	}
	parts := strings.Fields(words.Printable(text))
	for i, part := range parts {
		if word := strings.TrimRight(part, ".,;:"); word == "" {
			parts[i] = markdownCode(part)
		} else if !plainMarkdownWord().MatchString(word) {
			parts[i] = markdownCode(word) + part[len(word):]
		}
	}
	return strings.Join(parts, " ")
}

func markdownCode(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
