// Package report writes the results of opcompat's jobs, one format a file.
package report

import (
	"encoding/json"
	"io"
)

// schema is the version of every JSON report. Fields are only ever added.
const schema = 1

// JSON writes one indented JSON document.
func JSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
