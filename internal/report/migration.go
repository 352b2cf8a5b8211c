package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/words"
	"github.com/opcompat/opcompat/migrate"
)

// Migration is the report on one model.
type Migration struct {
	opcompat.Migration
	// Diff adds each changed node before and after.
	Diff bool
}

// Text writes the report for people. It leaves the warnings to the caller.
func (m Migration) Text(w io.Writer, style Style) error {
	var b lineBuilder
	for _, group := range byReason(m.Report.Blockers) {
		b.WriteString(style.paint(red, "blocked") + "  ")
		b.linef("%s", strings.TrimSpace(group[0].Op+"  "+group[0].Reason))
		for _, blocker := range group {
			if blocker.Node != "" || blocker.Function != "" {
				b.linef("         %s", inFunction(blocker.Node, blocker.Function))
			}
		}
	}
	for _, change := range m.Report.Changes {
		b.linef("%s  %s  [%s]", inFunction(change.Before.Name, change.Function), change.Before.Op, strings.Join(change.Rules, ", "))
		for _, marked := range m.nodeDiff(change) {
			b.WriteString("  " + style.paintMarked(words.Printable(marked)) + "\n")
		}
	}
	for _, rewrite := range m.Report.Rewrites {
		b.linef("%7d  %s", rewrite.Nodes, rewrite.Rule)
	}
	if len(m.Report.Vanished) > 0 {
		b.linef("Outputs that are gone, and that nothing in the model used:")
		for _, output := range m.Report.Vanished {
			b.linef("         %s", inFunction(output.Name, output.Function))
		}
	}
	if m.Report.Nearest != nil {
		b.linef("The nearest known release that would work is %s.", m.Report.Nearest)
	} else if m.Report.Refused() && m.Report.Blockers[0].Node != "" {
		b.linef("No other known release was found to work.")
	}
	b.linef("%s", m.verdict())
	_, err := io.WriteString(w, b.String())
	return err
}

func (m Migration) verdict() string {
	route := fmt.Sprintf("%s to %s (source: %s)", m.Model, m.Target, m.Report.Source)
	if m.Target.Name != "" {
		route = fmt.Sprintf("%s to %s (%s; source: %s)", m.Model, m.Target, m.Target.Origin, m.Report.Source)
	}
	switch m.Outcome {
	case opcompat.Migrated:
		return "Migrated " + route + ". Wrote " + m.Output
	case opcompat.Planned:
		return "Can migrate " + route + ". Nothing was written."
	case opcompat.Skipped:
		return "Skipped " + m.Model + ": " + m.Output + " is done."
	case opcompat.Refused:
		return "Cannot migrate " + route + ". Nothing was written."
	}
	return "Failed: " + strings.Join(strings.Fields(m.Err.Error()), " ")
}

func inFunction(name, function string) string {
	if function == "" {
		return name
	}
	return strings.TrimSpace(name + " in function " + function)
}

// byReason groups blockers in the order in which each reason first occurs.
func byReason(blockers []migrate.Blocker) [][]migrate.Blocker {
	var groups [][]migrate.Blocker
	position := map[[2]string]int{}
	for _, blocker := range blockers {
		key := [2]string{blocker.Op, blocker.Reason}
		if _, ok := position[key]; !ok {
			position[key], groups = len(groups), append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], blocker)
	}
	return groups
}

func (m Migration) nodeDiff(change migrate.Change) []string {
	if !m.Diff {
		return nil
	}
	return markedLines(nodeLines(change.Before), nodeLines(change.After...))
}

func nodeLines(nodes ...*graph.Node) []string {
	var lines []string
	for _, n := range nodes {
		lines = append(lines, fmt.Sprintf("%s = %s(%s)", n.Name, n.Op, strings.Join(n.Inputs, ", ")))
		for _, attr := range n.Attrs {
			lines = append(lines, fmt.Sprintf("  %s: %.200s", attr.Name, attr.Value))
		}
	}
	return printableLines(lines)
}
