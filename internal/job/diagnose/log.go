package diagnose

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/opcompat/opcompat/internal/base/filekind"
)

// squeezed is a log without white space, and with one kind of quote. Terminals,
// mail and CI wrap lines anywhere, even inside a word, and each language's
// binding escapes the same C++ message in its own way.
type squeezed struct {
	text string
	// starts has the offset in text of each line of the log.
	starts []int
}

var (
	// margin is what Compose, CI or a quoting mail puts before each line.
	margin = regexp.MustCompile(`^(?:[\w.-]+ +\| |> ?|\d{4}-\d\d-\d\dT[\d:.]+Z (?:std(?:out|err) [FP] )?)+`)
	escape = regexp.MustCompile(`\\+(?:u[0-9a-fA-F]{4}|[ntr])`)
	colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
)

func squeeze(log string) squeezed {
	var text strings.Builder
	var starts []int
	// Beside line feeds, a bare carriage return is a progress bar's, and starts no line.
	for whole := range bytes.Lines(filekind.WithLineFeeds([]byte(log))) {
		starts = append(starts, text.Len())
		line := string(whole[len(margin.Find(whole)):])
		if strings.Contains(line, `\`) {
			line = escape.ReplaceAllStringFunc(line, func(e string) string {
				code, err := strconv.ParseUint(strings.TrimLeft(e, `\u`), 16, 16)
				if err != nil {
					return ""
				}
				return string(rune(code))
			})
		}
		for _, r := range colour.ReplaceAllString(html.UnescapeString(line), "") {
			switch {
			case strings.ContainsRune("\"`‘’“”", r):
				text.WriteByte('\'')
			case !unicode.IsSpace(r) && unicode.IsGraphic(r) && r != '\\' && r != '│':
				text.WriteRune(r)
			}
		}
	}
	return squeezed{text.String(), starts}
}

// line returns the line of the log, from 1, that has an offset, and the offset at which it ends.
func (s squeezed) line(offset int) (line, end int) {
	if line = sort.SearchInts(s.starts, offset+1); line < len(s.starts) {
		return line, s.starts[line]
	}
	return line, len(s.text)
}

// expression is compiled on first use, so that no other command pays for it.
type expression func() *regexp.Regexp

// pattern takes an expression that is written with the spaces of the message.
func pattern(source string) expression {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.ReplaceAll(source, " ", "")) })
}

// firstGroup returns the first group of the first match that is not empty, or "".
func firstGroup(re expression, text string) string {
	return cmp.Or(append(re().FindStringSubmatch(text), "", "")[1:]...)
}
