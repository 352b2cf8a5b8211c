package report

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Guard stands between every report and its reader, and keeps users' text from
// acting there: it escapes what a terminal would obey or hide, and what a CI
// runner would take for a command. The escapes are JSON's, so a JSON report
// keeps its values and no format needs a guard of its own.
//
// It cannot tell a line break in a name from one of the report's. Text reports
// escape those as they build each line.
type Guard struct {
	w       io.Writer
	style   Style
	partial []byte // the line that has not ended yet
}

// NewGuard returns a Guard that lets the colours of style through.
func NewGuard(w io.Writer, style Style) *Guard { return &Guard{w: w, style: style} }

// Write passes on the lines that p ends.
func (g *Guard) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	g.partial = append(g.partial, p[:end]...)
	if end > 0 {
		if err := g.Flush(); err != nil {
			return 0, err
		}
	}
	g.partial = append(g.partial, p[end:]...)
	return len(p), nil
}

// Flush passes on a last line that has no end.
func (g *Guard) Flush() error {
	if len(g.partial) == 0 {
		return nil
	}
	safe := make([]byte, 0, len(g.partial))
	for line := range bytes.Lines(g.partial) {
		safe = g.appendLine(safe, line)
	}
	g.partial = g.partial[:0]
	_, err := g.w.Write(safe)
	return err
}

var (
	// GitHub's runner obeys "::name::" at the start of a line, after any white
	// space. It, Azure's and TeamCity's obey these anywhere.
	inlineCommand = regexp.MustCompile(`\A##(?i:vso|teamcity)?\[`)
	colourCode    = regexp.MustCompile(`\A\x1b\[[0-9]{1,2}m`)
)

func (g *Guard) appendLine(safe, line []byte) []byte {
	command := bytes.TrimLeftFunc(line, unicode.IsSpace)
	if !bytes.HasPrefix(command, []byte("::")) {
		command = nil
	}
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		plain := true
		switch {
		case len(line) == len(command):
			plain = false
		case r == '#':
			plain = !inlineCommand.Match(line)
		case r == '\x1b':
			plain = g.style.Colour && colourCode.Match(line)
		case r < ' ' || r > '~':
			plain = r == '\n' || r == '\t' || size > 1 && unicode.IsGraphic(r)
		}
		if plain {
			safe = append(safe, line[:size]...)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
		}
		line = line[size:]
	}
	return safe
}
