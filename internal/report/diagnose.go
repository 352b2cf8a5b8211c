package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/registry"
)

// Diagnosis is the report of diagnose.
type Diagnosis struct{ *models.Diagnosis }

const nothingKnown = "The log has no TensorFlow error that opcompat knows."

// Text writes the report for people.
func (d Diagnosis) Text(w io.Writer, style Style) error {
	var b lineBuilder
	if len(d.Findings) == 0 {
		b.linef("%s", nothingKnown)
		b.linef("If a model fails, try: opcompat validate MODEL --against tf@VERSION")
	}
	for _, f := range d.Findings {
		b.WriteString(style.paint(red, "error") + "    ")
		b.linef("%s  [%s]  line %d", problemOf(f), f.Rule, f.Line)
		for _, sentence := range f.Explanation {
			b.linef("         %s", sentence)
		}
	}
	if len(d.Findings) > 0 && len(d.Writer) > 0 {
		b.linef("writer   %s", rangeOf(d.Writer))
	}
	if len(d.Findings) > 0 && len(d.Runtime) > 0 {
		b.linef("runtime  %s", rangeOf(d.Runtime))
	}
	for i, command := range d.Next {
		b.WriteString(style.paint(bold, map[bool]string{true: "next", false: "then"}[i == 0]) + "     ")
		b.linef("%s", command)
	}
	for _, note := range d.Notes {
		b.linef("note     %s", note)
	}
	if d.DryRun != nil {
		b.linef("")
		b.linef("A dry run of %s migration:", map[bool]string{true: "that", false: "the"}[d.DryRun.Outcome == models.Planned])
	}
	if _, err := io.WriteString(w, b.String()); err != nil || d.DryRun == nil {
		return err
	}
	return d.dryRun().Text(w, style)
}

// dryRun is the migration's report without its list of nodes.
func (d Diagnosis) dryRun() Migration {
	m := Migration{Migration: *d.DryRun}
	m.Report.Changes = nil
	return m
}

func problemOf(f models.DiagnosedError) string {
	switch {
	case f.Op != "":
		return f.Op + "  " + f.Problem
	case f.Problem[0] < 'a' || strings.HasPrefix(f.Problem, "tf."): // A sentence about the whole model.
		return f.Problem
	}
	return cmp.Or(f.Node, "A node") + "  " + f.Problem
}

func rangeOf(releases []registry.Release) string {
	names := namesOf(releases)
	if len(names) == 1 {
		return names[0]
	}
	return "one of " + names[0] + " to " + names[len(names)-1]
}

func namesOf(releases []registry.Release) []string {
	names := []string{}
	for _, r := range releases {
		names = append(names, r.Name+"@"+r.Version)
	}
	return names
}

type diagnosisDocument struct {
	Schema   int              `json:"schema"`
	Findings []diagnosedError `json:"findings"`
	Runtime  []string         `json:"runtime"`
	Writer   []string         `json:"writer"`
	Next     []string         `json:"next"`
	Notes    []string         `json:"notes"`
	DryRun   json.RawMessage  `json:"dry_run"`
}

type diagnosedError struct {
	Op           string       `json:"op"`
	Attr         string       `json:"attr"`
	Node         string       `json:"node"`
	Rule         graph.RuleID `json:"rule"`
	Behaviour    string       `json:"behaviour,omitempty"`
	Line         int          `json:"line"`
	Message      string       `json:"message"`
	FirstRelease *string      `json:"first_release"`
	LastRelease  *string      `json:"last_release"`
	Advice       string       `json:"advice"`
	Command      string       `json:"command"`
}

// JSON writes the report as one document.
func (d Diagnosis) JSON(w io.Writer) error {
	document := diagnosisDocument{Schema: schema, Findings: []diagnosedError{}, Runtime: namesOf(d.Runtime), Writer: namesOf(d.Writer),
		Next: append([]string{}, d.Next...), Notes: append([]string{}, d.Notes...)}
	if len(d.Findings) == 0 {
		document.Notes = []string{nothingKnown}
	}
	for _, f := range d.Findings {
		e := diagnosedError{Op: f.Op, Attr: f.Attr, Node: f.Node, Rule: f.Rule, Behaviour: f.Behaviour, Line: f.Line, Command: f.Command,
			Message: strings.Replace(problemOf(f), "  ", " ", 1), Advice: strings.Join(f.Explanation, " ") + " Next: " + f.Command}
		if names := namesOf(f.Releases); len(names) > 0 {
			e.FirstRelease, e.LastRelease = &names[0], &names[len(names)-1]
		}
		document.Findings = append(document.Findings, e)
	}
	if d.DryRun != nil {
		var migration bytes.Buffer
		if err := d.dryRun().JSON(&migration, true); err != nil {
			return err
		}
		document.DryRun = migration.Bytes()
	}
	return JSON(w, document)
}
