package inputerr

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/opcompat/opcompat/internal/base/words"
)

// Restate gives any error the form of an Error: a line with the place and the
// cause, and under it the way out, in sentences. It wraps err.
func Restate(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if system := new(fs.PathError); errors.As(err, &system) && strings.Contains(text, system.Error()) {
		place := words.Printable(system.Path) + ": "
		cause, remedy := inOurWords(system.Err)
		text = strings.Replace(strings.Replace(text, system.Error(), place+cause, 1), place+place, place, 1)
		if !strings.Contains(text, "\n") {
			text += "\n" + remedy
		}
	}
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		// A full stop after a command would be copied with it.
		sentence := len(lines) > 0 && line != "" && 'A' <= line[0] && line[0] <= 'Z' && !strings.Contains(line, ": ") && !strings.Contains(line, "opcompat ")
		if sentence && !strings.ContainsAny(line[len(line)-1:], ".?!:") {
			line += "."
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return restated{strings.Join(lines, "\n  "), err}
}

func inOurWords(err error) (cause, remedy string) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "no such file or folder", "Check the path."
	case errors.Is(err, syscall.EISDIR):
		return "this is a folder", "Name a file."
	case errors.Is(err, syscall.ENOTDIR):
		return "a part of this path is not a folder", "Check the path."
	case errors.Is(err, fs.ErrPermission):
		return "permission denied", "Check its mode and owner, and those of its folders."
	}
	return err.Error(), ""
}

type restated struct {
	text string
	err  error
}

func (e restated) Error() string { return e.text }
func (e restated) Unwrap() error { return e.err }
