// Package proof makes the golden files of migrate/testdata/cases. A golden file
// spells out a graph and what migrate makes of it for each target.
// scripts/prove keeps one only after TensorFlow has run the files that it
// describes, and go test then requires the same text.
package proof

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/cli"
)

const preamble = "# Written by scripts/prove/prove.py once TensorFlow had run each result. Do not edit.\n" +
	"# A target lists the lines in which it differs from the input. ~ is the node that they replace.\n"

// Case is a graph and the migrations of it that are proven.
type Case struct {
	Name    string
	Flags   []string
	Targets []string
}

// Parse returns the case that a golden file describes, and the rules it used.
func Parse(name, golden string) (c Case, rules []string) {
	c.Name = name
	for line := range strings.Lines(golden) {
		switch key, rest, _ := strings.Cut(line, ": "); key {
		case "flags":
			c.Flags = strings.Fields(rest)
		case "== to":
			c.Targets = append(c.Targets, strings.Fields(rest)...)
		case "rules":
			rules = append(rules, strings.Fields(rest)...)
		}
	}
	return c, rules
}

// Report is the part of migrate's JSON that a golden file holds.
type Report struct {
	Outcome  string
	Rewrites map[string]int
	Caveats  []struct{ ID, Op string }
	Blockers []struct{ Function, Node, Op, Reason string }
}

// Migrate runs the command on a model, with the case's flags.
func (c Case) Migrate(model, target, output string) (Report, error) {
	var stdout, stderr bytes.Buffer
	var report Report
	args := append([]string{"migrate", model, "--to", "tf@" + target, "-o", output, "--force", "--format", "json"}, c.Flags...)
	if cli.Main(args, strings.NewReader(""), &stdout, &stderr) > 1 {
		return report, fmt.Errorf("to %s: %s", target, strings.TrimSpace(stderr.String()))
	}
	err := json.Unmarshal(stdout.Bytes(), &report)
	return report, err
}

// Output returns where Golden puts the result for a target.
func (c Case) Output(folder, target string) string {
	return filepath.Join(folder, c.Name+"."+target+".pb")
}

// Golden migrates the model to each target, into folder, and describes the
// files that were written.
func (c Case) Golden(model, folder string) (string, error) {
	input, err := list(model, nil)
	if err != nil {
		return "", err
	}
	var sections []string
	targets := map[string][]string{}
	for _, target := range c.Targets {
		section, err := c.section(model, input, target, c.Output(folder, target))
		if err != nil {
			return "", err
		}
		if targets[section] == nil {
			sections = append(sections, section)
		}
		targets[section] = append(targets[section], target)
	}
	var text strings.Builder
	text.WriteString(preamble)
	if len(c.Flags) > 0 {
		fmt.Fprintf(&text, "flags: %s\n", strings.Join(c.Flags, " "))
	}
	fmt.Fprintf(&text, "\n== input\n%s", spell(input))
	for _, section := range sections {
		fmt.Fprintf(&text, "\n== to: %s\n%s", strings.Join(targets[section], " "), section)
	}
	return text.String(), nil
}

func (c Case) section(model string, input []entry, target, output string) (string, error) {
	report, err := c.Migrate(model, target, output)
	if err != nil {
		return "", err
	}
	var notes []string
	for _, b := range report.Blockers {
		notes = append(notes, fmt.Sprintf("refused: %s: %s\n", b.Op, strings.Join(strings.Fields(b.Reason), " ")))
	}
	if len(notes) > 0 {
		return distinct(notes), nil
	}
	if len(report.Rewrites) > 0 {
		notes = append(notes, "rules: "+strings.Join(slices.Sorted(maps.Keys(report.Rewrites)), " ")+"\n")
	}
	for _, caveat := range report.Caveats {
		notes = append(notes, fmt.Sprintf("caveat: %s: %s\n", caveat.Op, caveat.ID))
	}
	known := map[string]bool{}
	for _, e := range input {
		known[e.name] = true
	}
	result, err := list(output, known)
	return distinct(notes) + difference(input, result), err
}

func distinct(lines []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "")
}
