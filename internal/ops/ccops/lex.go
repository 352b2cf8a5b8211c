package ccops

import (
	"regexp"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

type kind uint8

const (
	end kind = iota
	word
	number
	literal // a string, with its prefix and quotes
	mark    // punctuation, a character literal or a stray byte
	sign    // a word that shows that code registers something
	missing // stands for an #include whose file was not found
)

// place is a line of a file.
type place struct {
	file *file
	line int
}

func (p place) errorf(format string, args ...any) *inputerr.Error {
	return inputerr.At(p.file.name, p.line, format, args...)
}

type token struct {
	place
	text   string
	kind   kind
	spaced bool // white space stands before it
	// branch is the open condition that the token depends on, or nil.
	branch *branch
	// from lists the macros whose expansion made the token. They do not apply
	// to it again.
	from *expansion
}

// line is a directive without its #, or all the code between two directives.
type line struct {
	place
	directive bool
	tokens    []token
	// header is the file that an #include names, once it was found.
	header *file
}

// splice is a backslash at the end of a line, which was cut out at an offset.
type splice struct {
	offset int
	text   string
}

var splices = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[ \t]*\n`) })

func cutSplices(text string) (string, []splice) {
	var joined strings.Builder
	var cuts []splice
	last := 0
	for _, span := range splices().FindAllStringIndex(text, maxTokens+1) {
		joined.WriteString(text[last:span[0]])
		cuts, last = append(cuts, splice{joined.Len(), text[span[0]:span[1]]}), span[1]
	}
	return joined.String() + text[last:], cuts
}

// lex splits text, whose lines end in LF, into tokens.
func lex(f *file, text string) ([]line, error) {
	text, cuts := cutSplices(text)
	var lines []line
	here := place{f, 1}
	f.size = len(cuts)
	open, lineStart, spaced := false, true, false // open: the last of lines takes more tokens
	for at := 0; at < len(text); {
		for ; len(cuts) > 0 && cuts[0].offset <= at; cuts = cuts[1:] {
			here.line++
		}
		size, k := measure(text[at:])
		if k != end {
			f.size++
		}
		if f.size > maxTokens {
			return nil, tooLarge(here)
		}
		if size < 0 {
			return nil, here.errorf("a comment or raw string starts here and never ends").Try("Check that the file is whole.")
		}
		t := token{place: here, text: text[at : at+size], kind: k, spaced: spaced}
		here.line += strings.Count(t.text, "\n")
		switch {
		case t.text == "\n":
			open, lineStart = open && !lines[len(lines)-1].directive, true
		case k == end:
		case t.text == "#" && lineStart:
			lines, open, lineStart = append(lines, line{place: t.place, directive: true}), true, false
		default:
			if !open {
				lines = append(lines, line{place: t.place})
			}
			if k == literal && isRaw(t.text) {
				t.text = withSplices(t.text, at, cuts)
			}
			lines[len(lines)-1].tokens, open, lineStart = append(lines[len(lines)-1].tokens, t), true, false
		}
		at, spaced = at+size, k == end
	}
	return lines, nil
}

func tooLarge(at place) error {
	return at.errorf("the file, with its headers, has more than the limit of %d tokens", maxTokens).Try("If it registers no op, leave it out with --cc-skip.")
}

// withSplices undoes the cuts inside a raw string that starts at an offset.
func withSplices(text string, offset int, cuts []splice) string {
	var whole strings.Builder
	last := 0
	for ; len(cuts) > 0 && cuts[0].offset < offset+len(text); cuts = cuts[1:] {
		whole.WriteString(text[last:cuts[0].offset-offset] + cuts[0].text)
		last = cuts[0].offset - offset
	}
	return whole.String() + text[last:]
}

func isRaw(text string) bool { return strings.HasSuffix(text[:strings.IndexByte(text, '"')], "R") }

// measure returns the size and kind of the token that starts text. White space
// and comments have the kind end. The size is -1 for what is never closed.
func measure(text string) (int, kind) {
	switch c := text[0]; {
	case isSpace(c):
		return 1, end
	case strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), end
	case strings.HasPrefix(text, "/*"):
		return through(text, 2, "*/"), end
	case c == '"' || c == '\'':
		return measureQuoted(text, 0)
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return measureNumber(text), number
	case isWordByte(c):
		return measureWord(text)
	}
	if strings.HasPrefix(text, "...") {
		return 3, mark
	}
	switch text[:min(2, len(text))] {
	case "::", "##", "->", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "+=":
		return 2, mark
	}
	return 1, mark
}

func through(text string, from int, closer string) int {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return -1
}

func measureWord(text string) (int, kind) {
	n := 1
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	if !strings.HasPrefix(text[n:], `"`) {
		return n, word
	}
	switch text[:n] {
	case "u8", "u", "U", "L":
		return measureQuoted(text, n)
	case "R", "u8R", "uR", "UR", "LR":
		const longestDelimiter = 16
		if delimiter, _, ok := strings.Cut(text[n+1:min(len(text), n+2+longestDelimiter)], "("); ok {
			return through(text, n+2+len(delimiter), ")"+delimiter+`"`), literal
		}
	}
	return n, word
}

// measureQuoted takes a quote that is not closed, such as an apostrophe under
// #if 0, to run to the end of its line, as compilers do.
func measureQuoted(text string, start int) (int, kind) {
	n := start + 1
	for ; n < len(text) && text[n] != '\n'; n++ {
		switch {
		case text[n] == '\\':
			n++
		case text[n] == '"' && text[start] == '"':
			return n + 1, literal
		case text[n] == text[start]:
			return n + 1, mark
		}
	}
	return min(n, len(text)), mark
}

func measureNumber(text string) int {
	n := 1
	for ; n < len(text); n++ {
		c := text[n]
		exponent := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[n-1]) >= 0
		separator := c == '\'' && n+1 < len(text) && isWordByte(text[n+1])
		if !isWordByte(c) && c != '.' && !exponent && !separator {
			break
		}
	}
	return n
}

func isSpace(c byte) bool  { return c == ' ' || c >= '\t' && c <= '\r' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isLower(c) || c >= 'A' && c <= 'Z' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '$' }

// spell writes tokens out as they stood.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if t.spaced && i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// textAt returns the text of a token, or "" where there is none.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}
