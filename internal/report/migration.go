package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/migrate"
)

// Migration is the report on one model.
type Migration struct {
	models.Migration
	// Diff adds each changed node before and after.
	Diff bool
	// Flags are those of the command, in their order. Without them, no next command is given.
	Flags []Flag
	// List is nil for a model that was given alone.
	List *fleet.List
}

// Text writes the report for people. It leaves the warnings to the caller.
func (m Migration) Text(w io.Writer, style Style) error {
	var b lineBuilder
	writeBlockers(&b, m.Report.Blockers, style)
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
	writeFrozen(&b, m.Report.Frozen)
	writeServed(&b, m.Report.Served)
	if !m.Report.Refused() {
		writeCaveats(&b, m.Report.Caveats, style)
	}
	b.linef("%s", m.verdict())
	if m.Outcome != models.Planned {
		for _, step := range m.nextSteps() {
			if b.linef("%s", step.Advice); step.Command != "" {
				b.linef("  %s", step.Command)
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (m Migration) verdict() string {
	route := fmt.Sprintf("%s to %s (source: %s)", m.Model, m.Target, m.Report.Source)
	if m.Target.Name != "" {
		route = fmt.Sprintf("%s to %s (%s; source: %s)", m.Model, m.Target, m.Target.Origin, m.Report.Source)
	}
	switch m.Outcome {
	case models.Migrated:
		return "Migrated " + route + ". Wrote " + m.Output
	case models.Planned:
		return "Can migrate " + route + ". Nothing was written."
	case models.Skipped:
		return "Skipped " + m.Model + ": " + m.Output + " is done."
	case models.Refused:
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

// writeCaveats folds the unstable caveats into one line: they are many, and
// would bury those on which a user has to act.
func writeCaveats(b *lineBuilder, caveats []migrate.Caveat, style Style) {
	var unstable []string
	for _, c := range caveats {
		if c.Kind == finding.Unstable {
			unstable = append(unstable, c.ID)
			continue
		}
		b.WriteString(style.paint(yellow, "caveat") + "   ")
		b.linef("%s  %s  [%s]", c.Kind, strings.TrimSpace(c.Op+"  "+strings.TrimPrefix(c.Message, c.Op+" ")), c.ID)
		writePlaces(b, c.Nodes, c.Count)
	}
	if slices.Sort(unstable); unstable != nil {
		b.WriteString(style.paint(faint, "caveat") + "   ")
		b.linef("%s  On some inputs the source had no one answer to keep: %s. For more, run opcompat explain ID, or add --format json.",
			finding.Unstable, strings.Join(slices.Compact(unstable), ", "))
	}
}

// writeBlockers groups blockers by op and then by reason, the commonest op first.
func writeBlockers(b *lineBuilder, blockers []migrate.Blocker, style Style) {
	type group struct {
		op, reason string
		places     []finding.Place
	}
	var groups []*group
	byReason, counts := map[[2]string]*group{}, map[string]int{}
	for _, blocker := range blockers {
		key := [2]string{blocker.Op, blocker.Reason}
		if byReason[key] == nil {
			byReason[key] = &group{op: blocker.Op, reason: blocker.Reason}
			groups = append(groups, byReason[key])
		}
		if counts[blocker.Op]++; blocker.Node != "" || blocker.Function != "" {
			byReason[key].places = append(byReason[key].places, finding.Place{Function: blocker.Function, Node: blocker.Node})
		}
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Or(counts[y.op]-counts[x.op], strings.Compare(x.op, y.op)) })
	const few = 5
	for i, g := range groups {
		if i >= few && groups[i-few].op == g.op && g.op != "" {
			if i+1 == len(groups) || groups[i+1].op != g.op {
				b.linef("         and more, %s of %s in all. --format json lists each.", words.Count(counts[g.op], "node"), g.op)
			}
			continue
		}
		b.WriteString(style.paint(red, "blocked") + "  ")
		b.linef("%s", strings.TrimSpace(g.op+"  "+strings.TrimPrefix(g.reason, g.op+" ")))
		writePlaces(b, g.places[:min(few, len(g.places))], len(g.places))
	}
}

// writePlaces writes "7 nodes: a, b in function f and 5 more".
func writePlaces(b *lineBuilder, places []finding.Place, count int) {
	f := graph.Finding{Count: count}
	for _, at := range places {
		f.Nodes = append(f.Nodes, finding.NodeRef{Function: at.Function, Node: at.Node})
	}
	if len(places) > 0 {
		b.linef("         %s", nodeList(f, false))
	}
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
