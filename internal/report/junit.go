package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

type junitSuites struct {
	XMLName  xml.Name   `xml:"testsuites"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Suite    junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     int         `xml:"time,attr"` // always 0, so that output is deterministic
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes one test case for each finding. One that fails the job is a
// failure, a waived one is skipped, and the rest pass.
func JUnit(w io.Writer, f Findings) error {
	class := "opcompat." + f.Command
	suite := junitSuite{Name: words.Printable(f.Title), Output: strings.Join(printableLines(f.summaryLines()), "\n")}
	seen := map[string]int{}
	for _, item := range f.ranked() {
		name := words.Printable(strings.Join(strings.Fields(item.Op+" "+item.Rule+" "+item.Subject), " "))
		if seen[name]++; seen[name] > 1 { // CI services merge cases of one name
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		c, text := junitCase{Name: name, Class: class}, item.fullText()
		if place := cmp.Or(item.Place, fileAndLine(item.File, item.Line)); place != "" {
			text += "\n" + words.Printable(place)
		}
		switch {
		case item.Fails:
			c.Failure = &junitOutcome{words.Printable(item.headline()), item.Rule, text}
			suite.Failures++
		case item.Level == LevelWaived:
			c.Skipped, c.Output = &junitOutcome{Message: words.Printable(item.Reason)}, text
			suite.Skipped++
		default:
			c.Output = string(item.Level) + ": " + text
		}
		suite.Cases = append(suite.Cases, c)
	}
	if len(suite.Cases) == 0 { // CI services take an empty report for a fault
		suite.Cases = []junitCase{{Name: "no findings", Class: class}}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{Name: class, Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
