// Package inputerr is the one shape of an error about a user's file: the
// place, the cause and the way out.
package inputerr

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

// Error reports input that cannot be used. Only Cause is required.
type Error struct {
	File         string
	Line, Column int
	Cause        string
	Remedy       string
}

// At returns an error for a line of a file. Line 0 stands for the whole file.
func At(file string, line int, format string, args ...any) *Error {
	e := &Error{File: file, Line: line, Cause: fmt.Sprintf(format, oneLine(args)...)}
	for _, arg := range args {
		// The system's error would name the file a second time.
		if system, ok := arg.(*fs.PathError); ok && system.Path == file {
			cause, remedy := inOurWords(system.Err)
			e.Cause, e.Remedy = strings.Replace(e.Cause, system.Error(), cause, 1), remedy
		}
	}
	return e
}

// oneLine keeps a line break in a path or a name from ending the cause's line.
func oneLine(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok && strings.Contains(text, "\n") {
			args[i] = name(text)
		}
	}
	return args
}

// name is a string whose line breaks are escaped once, by %q or else by itself.
type name string

func (n name) Format(f fmt.State, verb rune) {
	text := string(n)
	if verb != 'q' {
		text = words.Printable(text)
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), text)
}

// Try sets the remedy, a full sentence, and returns e.
func (e *Error) Try(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	var b strings.Builder
	if e.File != "" {
		b.WriteString(words.Printable(e.File))
		if e.Line > 0 {
			fmt.Fprintf(&b, ":%d", e.Line)
			if e.Column > 0 {
				fmt.Fprintf(&b, ":%d", e.Column)
			}
		}
		b.WriteString(": ")
	}
	b.WriteString(e.Cause)
	if e.Remedy != "" {
		b.WriteString("\n  " + e.Remedy)
	}
	return b.String()
}
