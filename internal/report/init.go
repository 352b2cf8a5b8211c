package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
)

// Init writes what was done to set up a project.
func Init(w io.Writer, result *registries.InitResult) error {
	var b strings.Builder
	for _, name := range result.Written {
		fmt.Fprintf(&b, "Wrote %s.\n", words.Printable(name))
	}
	for _, name := range result.Kept {
		fmt.Fprintf(&b, "Kept %s, which exists.\n", words.Printable(name))
	}
	if result.Unreadable == nil {
		fmt.Fprintf(&b, "The registry %s has %s.", words.Printable(result.Registry), words.Count(result.Ops, "op"))
		if result.Blocked == nil {
			b.WriteString(" Now run: opcompat check")
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

type initDocument struct {
	Schema     int      `json:"schema"`
	Registry   string   `json:"registry"`
	Written    []string `json:"written"`
	Kept       []string `json:"kept"`
	Ops        int      `json:"ops"`
	Unreadable string   `json:"unreadable,omitempty"`
}

// InitJSON is Init as JSON.
func InitJSON(w io.Writer, result *registries.InitResult) error {
	document := initDocument{schema, result.Registry, append([]string{}, result.Written...), append([]string{}, result.Kept...), result.Ops, ""}
	if result.Unreadable != nil {
		document.Unreadable = result.Unreadable.Error()
	}
	return JSON(w, document)
}
