package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
)

// Summarize reads the JSON reports of migrate, validate and inspect, from files
// or from stdin for "-", and merges them. With partial, some may be missing.
func Summarize(files []string, stdin io.Reader, partial bool) (*fleet.Summary, error) {
	var all []fleet.Report
	var empty []string
	for _, file := range files {
		reports, err := readReports(file, stdin)
		if err != nil {
			return nil, err
		}
		if all = append(all, reports...); reports == nil {
			empty = append(empty, file)
		}
	}
	s, err := fleet.Summarize(all, partial)
	// A shard may have no model, and the others tell whether it had.
	sharded := slices.ContainsFunc(all, func(m fleet.Report) bool { return m.Entry != nil && m.Entry.Shards > 1 })
	if err == nil && empty != nil && !sharded && !partial {
		return nil, inputerr.At(empty[0], 0, "the file has no report").
			Try("The run that was to write it did not end. Run it again, or leave the file out if another run has taken its models.")
	}
	return s, err
}

// readReports reads a stream of JSON documents, on one line each or not.
func readReports(file string, in io.Reader) (all []fleet.Report, _ error) {
	const remedy = "Pass what migrate, validate or inspect print with --format json, without their standard error."
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	var read lineCounter
	decoder := json.NewDecoder(io.TeeReader(filekind.AsUTF8(in), &read))
	for {
		decoder.More() // which passes over the white space before a document
		var ahead lineCounter
		_, _ = io.Copy(&ahead, decoder.Buffered())
		line := 1 + int(read-ahead)

		var text json.RawMessage
		switch err := decoder.Decode(&text); {
		case errors.Is(err, io.EOF):
			return all, nil
		// A line cut inside a string may have been ended by whoever joined the files.
		case errors.Is(err, io.ErrUnexpectedEOF), err != nil && strings.Contains(err.Error(), `'\n' in string`):
			return nil, inputerr.At(file, line, "the report is cut short").Try("The run that wrote it did not end. Run it again, with --skip-done if it writes models.")
		case errors.As(err, new(*json.SyntaxError)):
			return nil, inputerr.At(file, line, "this is not JSON: %v", err).Try(remedy)
		case err != nil:
			return nil, err
		}
		switch version, reports, known := reportsIn(text); {
		case version > schema:
			return nil, inputerr.At(file, line, "the report has schema %d, which this opcompat does not know", version).Try("Use the opcompat that wrote it.")
		case !known || slices.ContainsFunc(reports, func(m fleet.Report) bool { return !m.Entry.Valid() }):
			return nil, inputerr.At(file, line, "this is not a report on models").Try(remedy)
		default:
			for _, m := range reports {
				m.File = file
				all = append(all, m)
			}
		}
	}
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// modelDocument is the JSON of a command that takes models.
type modelDocument interface {
	// reports returns what it says of each, or false if it is another command's.
	reports() ([]fleet.Report, bool)
}

// reportsIn returns the schema of a document, and what it says of each model.
func reportsIn(text []byte) (version int, _ []fleet.Report, known bool) {
	var head struct{ Schema int }
	if json.Unmarshal(text, &head) == nil && head.Schema == schema {
		for _, document := range []modelDocument{new(migrationDocument), new(validationDocument), new(inspectionDocument)} {
			err := json.Unmarshal(text, document)
			if reports, known := document.reports(); known {
				return schema, reports, err == nil
			}
		}
	}
	return head.Schema, nil, false
}

func (d *migrationDocument) reports() ([]fleet.Report, bool) {
	m := fleet.Report{
		Command: "migrate", Target: d.Target.name(), Model: d.Model, Outcome: string(d.Outcome), Err: d.Error, Rewrites: d.Rewrites, Nearest: d.Nearest,
		Entry: d.List, Next: d.Next,
		Passed: slices.Contains([]models.Outcome{models.Migrated, models.Planned, models.Skipped}, d.Outcome),
	}
	if m.Next == nil { // as in the reports of the first release
		if m.Next = each(d.Advice, adviceStep); d.Nearest != "" {
			m.Next = append(m.Next, nearestStep(d.Nearest))
		}
	}
	for _, b := range d.Blockers {
		m.Blockers = append(m.Blockers, fleet.Mention{Subject: fleet.Subject{Op: b.Op, Accept: b.Accept}, Message: b.Reason, Nodes: min(1, len(b.Node))})
	}
	for _, c := range d.Caveats {
		m.Caveats = append(m.Caveats, fleet.Mention{Subject: fleet.Subject{ID: c.ID, Kind: c.Kind, Op: c.Op}, Message: c.Message, Nodes: c.Count})
	}
	return []fleet.Report{m}, d.Model != "" && (m.Passed || d.Outcome == models.Refused || d.Outcome == models.Failed)
}

func (d *validationDocument) reports() ([]fleet.Report, bool) {
	return each(d.Models, func(v validatedEntry) fleet.Report {
		m := fleet.Report{Command: "validate", Target: d.Target.name(), Model: v.Path, Outcome: "not valid", Err: v.Error, Passed: v.Passed, Entry: v.List}
		if v.Remedy != "" {
			// The commands for many models must not all name one output.
			command, open := strings.CutSuffix(v.Remedy, " -o OUTPUT")
			if open {
				command += " --out-dir " + words.Shell(folderApartFrom(v.Path))
			}
			m.Next = []finding.Step{{Advice: wouldMend, Command: command}}
		}
		if v.Error != "" {
			m.Outcome = "unreadable"
		} else if v.Passed {
			m.Outcome = "valid"
		}
		for _, f := range v.Findings {
			mention := fleet.Mention{Subject: fleet.Subject{ID: string(f.Rule), Op: f.Op}, Message: f.Message, Nodes: f.Count}
			if f.Severity != finding.Error {
				m.Caveats = append(m.Caveats, mention)
				continue
			}
			// A blocker goes by its op: that is what a rule or a retrained model would
			// have to replace, for whichever reason.
			if f.Op != "" {
				mention.ID = ""
			}
			m.Blockers = append(m.Blockers, mention)
		}
		return m
	}), d.Models != nil && d.Target != seriesRelease{}
}

func (d *inspectionDocument) reports() ([]fleet.Report, bool) {
	m := fleet.Report{Command: "inspect", Model: d.Path, Outcome: "inspected", Err: d.Error, Passed: d.Error == "", Entry: d.List}
	if !m.Passed {
		m.Outcome = "unreadable"
	}
	for _, release := range d.Releases {
		if release.Loads {
			m.LoadsOn = append(m.LoadsOn, release.name())
		}
	}
	return []fleet.Report{m}, d.Path != "" && (d.Releases != nil || d.Error != "")
}
