package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/words"
)

const (
	// manyOps is the number of ops from which a change to all is one entry.
	manyOps = 3
	// longInfoList is the number of info entries above which they are cut short.
	longInfoList = 20
	// infoPerRule is how many of a rule's entries are then shown.
	infoPerRule = 2
)

// CheckText writes a check's findings for a terminal: what fails first, and
// the verdict last. Unless verbose, a long list of info is cut short.
func CheckText(w io.Writer, f Findings, style Style, verbose bool) error {
	t := checkWriter{bufio.NewWriter(w), style}
	for _, level := range []Level{LevelError, LevelWarning, LevelWaived} {
		rules := f.grouped(level)
		for _, groups := range rules {
			for _, same := range groups {
				t.inFull(same)
			}
		}
		if len(rules) > 0 {
			t.line("")
		}
	}
	if rules := f.grouped(LevelInfo); len(rules) > 0 {
		t.info(rules, verbose)
		t.line("")
	}
	for _, fact := range f.Facts {
		t.line(fmt.Sprintf("%-8s%s", fact.Name+":", words.Printable(fact.Value)))
	}
	for _, note := range f.Notes {
		t.line("Note:   " + words.Printable(note))
	}
	if f.Passed {
		t.line(style.paint(green, f.Verdict))
	} else {
		t.line(style.paint(red, f.Verdict))
	}
	return t.out.Flush()
}

type checkWriter struct {
	out   *bufio.Writer // which keeps the first error for Flush
	style Style
}

func (t checkWriter) line(text string) { _, _ = t.out.WriteString(text + "\n") }

func (t checkWriter) head(f *Finding, who string) {
	c := faint
	switch f.Level {
	case LevelError:
		c = red
	case LevelWarning:
		c = yellow
	}
	if who != "" {
		who = t.style.paint(bold, words.Printable(who)) + "  "
	}
	t.line(t.style.paint(c, string(f.Level)) + "  " + who + words.Printable(f.Message) + "  " + t.style.paint(faint, "["+f.Rule+"]"))
}

// under writes a line below the head of f, with a place at its end.
func (t checkWriter) under(f *Finding, text, place string) {
	text = words.Printable(text)
	if place != "" {
		text = strings.TrimLeft(text+"  ", " ") + t.style.paint(faint, words.Printable(place))
	}
	if text != "" {
		t.line(strings.Repeat(" ", len(f.Level)+2) + text)
	}
}

func (t checkWriter) details(f *Finding) {
	for _, detail := range f.Details {
		t.under(f, detail, "")
	}
}

func (t checkWriter) inFull(same sameFindings) {
	if len(same) < manyOps {
		for _, f := range same {
			t.head(f, f.Op)
			t.under(f, f.Effect, f.Place)
			t.under(f, f.reasonLine(), "")
			t.details(f)
		}
		return
	}
	first, width := same[0], 0
	t.head(first, words.Count(len(same), "op"))
	if first.Effect != "" {
		t.under(first, "For example: "+first.Effect, "")
	}
	t.under(first, first.reasonLine(), "")
	if compat.RuleID(first.Rule).IsOfKernels() && !slices.ContainsFunc(same, func(f *Finding) bool { return f.Place != "" || f.Details != nil }) {
		// One release can drop the kernels of a whole family of ops.
		for names := range slices.Chunk(same.ops(), manyOps) {
			t.under(first, strings.Join(names, ", "), "")
		}
		return
	}
	for _, f := range same {
		if f.Place != "" {
			width = max(width, len(f.Op))
		}
	}
	for _, f := range same {
		t.under(f, fmt.Sprintf("%-*s", min(width, 72), f.Op), f.Place)
		t.details(f)
	}
}

func (t checkWriter) info(rules [][]sameFindings, verbose bool) {
	entries, hidden := 0, 0
	for _, groups := range rules {
		entries += len(groups)
	}
	for _, groups := range rules {
		rest := 0
		for i, same := range groups {
			switch f := same[0]; {
			case verbose:
				t.inFull(same)
			case entries > longInfoList && i >= infoPerRule:
				rest += len(same)
			case len(same) == 1:
				t.head(f, f.Op)
				t.under(f, f.Reason, f.Place)
			default:
				const named = 4
				t.head(f, words.Count(len(same), "op"))
				t.under(f, words.Few(same.ops(), named), "")
				t.under(f, f.Reason, "")
				hidden += max(0, len(same)-named)
			}
		}
		if hidden += rest; rest > 0 {
			t.head(&Finding{Level: LevelInfo, Rule: groups[0][0].Rule, Message: "and " + words.Count(rest, "more such change")}, "")
		}
	}
	if hidden > 0 {
		t.line(t.style.paint(faint, "Pass --verbose to list every change with its place."))
	}
}
