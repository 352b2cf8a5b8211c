// Package report writes the results of opcompat's jobs, one format a file.
// It also reads the JSON reports on models back, for a summary.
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

// jsonLine writes one JSON document of many, on a line of its own.
func jsonLine[T any](w io.Writer, document T) error { return json.NewEncoder(w).Encode(document) }

// orEmpty makes JSON write no items as [], and not as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// each converts every item. The result is never nil.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// errorText returns "" for no error.
func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
