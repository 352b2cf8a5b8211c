package models

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// modelReport is what a summary needs of any command's report on one model.
type modelReport struct {
	command, target, model string
	outcome, err           string
	passed                 bool
	blockers, caveats      []mention
	rewrites               map[string]int
	nearest                string
	loadsOn                []string
}

// reportDocument has the fields of the three commands' JSON that count here.
type reportDocument struct {
	Schema int
	Target reportRelease
	Error  string

	// migrate
	Model    string
	Outcome  Outcome
	Rewrites map[string]int
	Blockers []reportEntry
	Caveats  []reportEntry
	Nearest  string `json:"nearest_release"`

	// validate
	Models []struct {
		Path, Error string
		Passed      bool
		Findings    []reportEntry
	}

	// inspect
	Path     string
	Releases []struct {
		reportRelease
		Loads bool
	}
}

type reportRelease struct{ Name, Version, Origin string }

func (r reportRelease) String() string {
	if r.Name == "" {
		return r.Origin
	}
	return r.Name + "@" + r.Version
}

type reportEntry struct {
	ID, Rule, Op, Node, Severity string
	Message, Reason              string
	Count                        int
}

func (e reportEntry) asCaveat() mention {
	return mention{cmp.Or(e.ID, e.Rule), e.Op, cmp.Or(e.Message, e.Reason), e.Count}
}

// asBlocker goes by the op where there is one: that is what a rule or a retrained
// model would have to replace, for whichever reason.
func (e reportEntry) asBlocker() mention {
	m := e.asCaveat()
	if m.op != "" {
		m.id = ""
	}
	if m.nodes == 0 && e.Node != "" {
		m.nodes = 1
	}
	return m
}

// readReports reads a stream of JSON documents, on one line each or not.
func (r Jobs) readReports(file string, add func(modelReport)) error {
	const remedy = "Pass what migrate, validate or inspect print with --format json, without their standard error."
	in := r.Stdin
	if file != "-" || in == nil {
		f, err := os.Open(file)
		if err != nil {
			return err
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

		var document reportDocument
		err := decoder.Decode(&document)
		reports, known := document.reports()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		// A line cut inside a string may have been ended by whoever joined the files.
		case errors.Is(err, io.ErrUnexpectedEOF), err != nil && strings.Contains(err.Error(), `'\n' in string`):
			return inputerr.At(file, line, "the report is cut short").Try("The run that wrote it did not end. Run it again, with --skip-done if it writes models.")
		case errors.As(err, new(*json.SyntaxError)):
			return inputerr.At(file, line, "this is not JSON: %v", err).Try(remedy)
		case err != nil && !errors.As(err, new(*json.UnmarshalTypeError)):
			return err
		case document.Schema > 1:
			return inputerr.At(file, line, "the report has schema %d, which this opcompat does not know", document.Schema).Try("Use the opcompat that wrote it.")
		case err != nil || !known:
			return inputerr.At(file, line, "this is not a report on models").Try(remedy)
		}
		for _, m := range reports {
			m.model = path.Clean(m.model) // as find . prints it, or not
			add(m)
		}
	}
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

func (d *reportDocument) reports() (_ []modelReport, known bool) {
	switch {
	case d.Schema == 0:
	case d.Model != "" && slices.Contains([]Outcome{Migrated, Planned, Skipped, Refused, Failed}, d.Outcome):
		return []modelReport{d.migration()}, true
	case d.Models != nil && d.Target != reportRelease{}:
		return d.validations(), true
	case d.Path != "" && (d.Releases != nil || d.Error != ""):
		return []modelReport{d.inspection()}, true
	}
	return nil, false
}

func (d *reportDocument) migration() modelReport {
	m := modelReport{
		command: "migrate", target: d.Target.String(), model: d.Model, outcome: string(d.Outcome), err: d.Error,
		passed: d.Outcome != Refused && d.Outcome != Failed, rewrites: d.Rewrites, nearest: d.Nearest,
	}
	for _, b := range d.Blockers {
		m.blockers = append(m.blockers, b.asBlocker())
	}
	for _, c := range d.Caveats {
		m.caveats = append(m.caveats, c.asCaveat())
	}
	return m
}

func (d *reportDocument) validations() (reports []modelReport) {
	for _, v := range d.Models {
		m := modelReport{command: "validate", target: d.Target.String(), model: v.Path, outcome: "not valid", err: v.Error, passed: v.Passed}
		if v.Error != "" {
			m.outcome = "unreadable"
		} else if v.Passed {
			m.outcome = "valid"
		}
		for _, f := range v.Findings {
			if f.Severity == "error" {
				m.blockers = append(m.blockers, f.asBlocker())
			} else {
				m.caveats = append(m.caveats, f.asCaveat())
			}
		}
		reports = append(reports, m)
	}
	return reports
}

func (d *reportDocument) inspection() modelReport {
	m := modelReport{command: "inspect", model: d.Path, outcome: "inspected", err: d.Error, passed: d.Error == ""}
	if !m.passed {
		m.outcome = "unreadable"
	}
	for _, release := range d.Releases {
		if release.Loads {
			m.loadsOn = append(m.loadsOn, release.String())
		}
	}
	return m
}
