package report

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/words"
)

// Findings is the result of any job that passes or fails, in the terms that the
// SARIF, JUnit, GitHub, Markdown and HTML formats share. Its strings are raw:
// each format escapes them.
type Findings struct {
	// Command is "check" or "validate", and Title says of what.
	Command, Title string
	// Build is the version of opcompat.
	Build  string
	Passed bool
	// Verdict is one line that starts with "Passed" or "Failed".
	Verdict string
	Facts   []Fact
	Notes   []string
	Items   []Finding
	// Models has the verdict of each model, where the job judges models.
	Models []ModelVerdict
	// Anchor is the file on which SARIF puts a finding that has none.
	Anchor string
	// Rules describes at least the rules that the items name.
	Rules []Explanation
	// Signatures, if set, returns the lines of an op's definition on each side.
	Signatures func(op string) (before, after []string)
}

// ModelVerdict is how one model fared.
type ModelVerdict struct {
	Path, Verdict string
	Passed        bool
	// Remedy is a command that would mend it, or "".
	Remedy string
}

// Fact is one thing that a report states about its input, such as the policy.
type Fact struct{ Name, Value string }

// Level is the severity of a Finding.
type Level string

// The levels.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelWaived  Level = "waived"
	LevelInfo    Level = "info"
)

var levelOrder = []Level{LevelError, LevelWarning, LevelWaived, LevelInfo}

// Finding is one entry of a report.
type Finding struct {
	Level Level
	// Fails is true if this finding alone would fail the job.
	Fails bool
	Rule  string
	// Behaviour says that Rule names one. It has a finding for each of its ops.
	Behaviour bool
	// Model is the Path of one of the Findings' Models, or "".
	Model string
	// Op is "" for a finding about no op, and Subject the part of it, if any.
	Op, Subject string
	Message     string
	// Effect says who is hurt, and Reason why the finding has its level.
	Effect, Reason string
	// Details are further lines, each starting with a label of ours.
	Details []string
	// Directions lists the directions that are broken.
	Directions []string
	// Witness is a node that shows the finding.
	Witness string
	// File is a path, or "" if there is none to open. Line may be 0.
	File string
	Line int
	// Place is the location for people, where it is not File and Line.
	Place string
}

func (f Finding) headline() string {
	if f.Op == "" {
		return f.Message
	}
	return f.Op + ": " + f.Message
}

// explanation returns every line that follows the headline.
func (f Finding) explanation() []string {
	lines := append([]string{f.Effect, f.reasonLine()}, f.Details...)
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (f Finding) reasonLine() string {
	if f.Level == LevelWaived {
		return "Waived: " + f.Reason
	}
	return f.Reason
}

// ranked returns the items with the gravest first, and else in their order.
func (f Findings) ranked() []Finding {
	ranked := make([]Finding, 0, len(f.Items))
	for _, level := range levelOrder {
		for i := range f.Items {
			if f.Items[i].Level == level {
				ranked = append(ranked, f.Items[i])
			}
		}
	}
	return ranked
}

// sameFindings is one finding on one or more ops.
type sameFindings []*Finding

func (same sameFindings) ops() []string {
	names := make([]string, len(same))
	for i, f := range same {
		names[i] = f.Op
	}
	return names
}

// grouped returns the items of one level by rule, and within a rule those that
// read the same, the commonest first.
func (f Findings) grouped(level Level) [][]sameFindings {
	type key struct{ rule, message, reason string }
	var rules [][]sameFindings
	ruleAt, groupAt := map[string]int{}, map[key]int{}
	for i := range f.Items {
		item := &f.Items[i]
		if item.Level != level {
			continue
		}
		r, ok := ruleAt[item.Rule]
		if !ok {
			r, rules = len(rules), append(rules, nil)
			ruleAt[item.Rule] = r
		}
		k := key{item.Rule, item.Message, item.Reason}
		g, ok := groupAt[k]
		if !ok || item.Op == "" {
			g, rules[r] = len(rules[r]), append(rules[r], nil)
			groupAt[k] = g
		}
		rules[r][g] = append(rules[r][g], item)
	}
	for _, groups := range rules {
		slices.SortStableFunc(groups, func(a, b sameFindings) int { return len(b) - len(a) })
	}
	order := func(groups []sameFindings) int {
		return slices.IndexFunc(f.Rules, func(e Explanation) bool { return e.ID == groups[0][0].Rule })
	}
	slices.SortStableFunc(rules, func(a, b []sameFindings) int { return cmp.Compare(order(a), order(b)) })
	return rules
}

// repositoryPath returns a path as CI services want it: with forward slashes,
// and from the root of the repository, or else from the working directory.
func repositoryPath(path string) string {
	for previous, root := "", paths.Real("."); root != previous; previous, root = root, filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
			continue
		}
		inRepository, err := filepath.Rel(root, filepath.Join(paths.Real(filepath.Dir(path)), filepath.Base(path)))
		if err == nil && filepath.IsLocal(inRepository) {
			return filepath.ToSlash(inRepository)
		}
		break
	}
	return filepath.ToSlash(paths.FromHere(path))
}

// fullText returns the headline and all that follows it, one a line.
func (f Finding) fullText() string {
	return strings.Join(printableLines(append([]string{f.headline()}, f.explanation()...)), "\n")
}

func printableLines(lines []string) []string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = words.Printable(line)
	}
	return safe
}

// summaryLines returns the facts, the notes and the verdict.
func (f Findings) summaryLines() []string {
	var lines []string
	for _, fact := range f.Facts {
		lines = append(lines, fact.Name+": "+fact.Value)
	}
	return append(append(lines, f.Notes...), f.Verdict)
}
