package cli

import (
	"io"

	"github.com/opcompat/opcompat/internal/report"
)

// findingsFormats are the formats, beyond text and JSON, of a command that
// passes or fails.
var findingsFormats = []format{"sarif", "junit", "github", "markdown", "html"}

// writeFindings writes a report in one of findingsFormats.
func (a *app) writeFindings(f format, findings report.Findings) error {
	findings.Build = version()
	if f == "github" {
		return report.GitHub(a.unguarded, findings)
	}
	return map[format]func(io.Writer, report.Findings) error{
		"sarif": report.SARIF, "junit": report.JUnit, "markdown": report.Markdown, "html": report.HTML,
	}[f](a.stdout, findings)
}
