package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/opcompat/opcompat/internal/report"
)

// findingsFormats are the formats, beyond text and JSON, of a command that
// passes or fails.
var findingsFormats = []format{"sarif", "junit", "github", "markdown", "html"}

// workflowFile returns the GitHub workflow that is running, or "". It is the
// file that names a registry or a model which is in no file of the checkout.
func workflowFile() string {
	ref, _, _ := strings.Cut(os.Getenv("GITHUB_WORKFLOW_REF"), "@") // OWNER/REPOSITORY/PATH@REF
	if parts := strings.SplitN(ref, "/", 3); len(parts) == 3 {
		return filepath.Join(os.Getenv("GITHUB_WORKSPACE"), parts[2])
	}
	return ""
}

// writeFindings writes a report in one of findingsFormats.
func (a *app) writeFindings(f format, findings report.Findings) error {
	findings.Build, findings.Anchor = version(), workflowFile()
	if f == "github" {
		return report.GitHub(a.unguarded, findings)
	}
	return map[format]func(io.Writer, report.Findings) error{
		"sarif": report.SARIF, "junit": report.JUnit, "markdown": report.Markdown, "html": report.HTML,
	}[f](a.stdout, findings)
}
