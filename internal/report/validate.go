package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
)

const wouldMend = "This would mend it:"

// Validation writes the findings and the verdict of each model.
func Validation(w io.Writer, v *models.Validation, style Style) error {
	var b strings.Builder
	fmt.Fprintf(&b, "Target: %s\n", words.Printable(targetWithOrigin(v)))
	for _, note := range v.Notes {
		fmt.Fprintf(&b, "Note: %s\n", note)
	}
	for _, m := range v.Models {
		b.WriteString("\n")
		for _, f := range m.Findings {
			writeGraphFinding(&b, f, m.Graphs > 1, style)
		}
		verdictColour := red
		if m.Passed() {
			verdictColour = green
		}
		fmt.Fprintf(&b, "%s  %s\n", style.paint(verdictColour, modelVerdict(m)), words.Printable(m.Path+findingCounts(m.Findings)))
		if m.Remedy != "" {
			fmt.Fprintf(&b, "%s %s\n", wouldMend, words.Printable(m.Remedy))
		}
	}
	if len(v.Models) > 1 {
		fmt.Fprintf(&b, "\n%s\n", validCount(v))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func validCount(v *models.Validation) string {
	passed := 0
	for _, m := range v.Models {
		if m.Passed() {
			passed++
		}
	}
	return fmt.Sprintf("%d of %s valid.", passed, words.Count(len(v.Models), "model"))
}

// afterOp returns the message as it reads after the name of the op.
func afterOp(f graph.Finding) string { return strings.TrimPrefix(f.Message, f.Op+" ") }

func targetWithOrigin(v *models.Validation) string {
	var details []string
	if v.Target.Name != "" {
		details = append(details, v.Target.Origin)
	}
	if v.Target.GraphDefVersion != 0 {
		details = append(details, fmt.Sprintf("GraphDef version %d", v.Target.GraphDefVersion))
	}
	return strings.Join(append([]string{v.Target.String()}, details...), "; ")
}

func modelVerdict(m models.ValidatedModel) string {
	switch {
	case m.Err != nil:
		return "unreadable"
	case m.Passed():
		return "valid"
	}
	return "not valid"
}

// findingCounts returns ": 2 errors, 1 warning", or "" for none.
func findingCounts(findings []graph.Finding) string {
	counts := map[finding.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if counts[severity] > 0 {
			parts = append(parts, words.Count(counts[severity], string(severity)))
		}
	}
	if parts == nil {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}

func writeGraphFinding(b *strings.Builder, f graph.Finding, nameGraphs bool, style Style) {
	const indent = "         "
	severityColour := yellow
	if f.IsError() {
		severityColour = red
	}
	b.WriteString(style.paint(severityColour, fmt.Sprintf("%-9s", f.Severity)))
	if f.Op != "" {
		b.WriteString(style.paint(bold, words.Printable(f.Op)) + "  ")
	}
	fmt.Fprintf(b, "%s  %s\n", words.Printable(afterOp(f)), style.paint(faint, "["+string(f.Rule)+"]"))
	for _, line := range []string{nodeList(f, nameGraphs), f.Hint} {
		if line != "" {
			b.WriteString(indent + words.Printable(line) + "\n")
		}
	}
}

// nodeList returns "7 nodes: a, b in function f and 5 more", or "".
func nodeList(f graph.Finding, nameGraphs bool) string {
	if f.Count == 0 {
		return ""
	}
	names, noun := make([]string, len(f.Nodes)), "node"
	for i, n := range f.Nodes {
		switch {
		case n.Function == "":
			names[i] = n.Node
		case n.Node == "":
			names[i], noun = "function "+n.Function, "place"
		default:
			names[i] = n.Node + " in function " + n.Function
		}
		if nameGraphs {
			names[i] += fmt.Sprintf(" of graph %d", n.Graph)
		}
		if n.Detail != "" {
			names[i] += " (" + n.Detail + ")"
		}
	}
	list := words.Count(f.Count, noun) + ": " + strings.Join(names, ", ")
	if f.Count > len(names) {
		list += fmt.Sprintf(" and %d more", f.Count-len(names))
	}
	return list
}
