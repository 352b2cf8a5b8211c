package registry

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// recovery undoes what copying from a web page does to a text registry. Lines
// keep their numbers. It refuses wherever a repair could lose an op or change
// a signature.
type recovery struct {
	tableRow, tableRule, opStart, fieldLine, nameField, lastField *regexp.Regexp

	out   strings.Builder
	depth int
	quote byte   // the quote of a string that is still open
	field string // the field that this string belongs to

	// fields is the field lines of the ops so far, and stray those found
	// outside any op since line strayLine.
	fields, stray strings.Builder
	strayLine     int
	strayRuns     int

	joined                       []int // the lines that end inside a string
	rows, prose, escapes, spaces int
}

func parseRecovered(text []byte) (*opList, error) {
	r := recovery{
		tableRow:  regexp.MustCompile(`^\s*\|(?:[\s\d]*\|)? ?(.*?) ?\|\s*$`),
		tableRule: regexp.MustCompile(`^[\s|:-]*$`),
		opStart:   regexp.MustCompile(`^\s*op\s*:?\s*[{<\[]|\bop\s*:?\s*[{<]\s*(name\s*:|$)`),
		fieldLine: regexp.MustCompile(`^\s*(?:(?:input_arg|output_arg|attr|deprecation)\s*:?\s*[{<]|(?:name|summary|type\w*|number_attr)\s*:\s*(?:["']|DT_)|is_\w+\s*:\s*true)`),
		nameField: regexp.MustCompile(`\bname\s*:\s*["']`),
		lastField: regexp.MustCompile(`(\w+)\s*:\s*$`),
	}
	number, last := 0, ""
	for line := range strings.Lines(string(text)) {
		number++
		line = r.unwrap(strings.TrimRight(line, "\r\n"))
		if err := r.line(line, number); err != nil {
			return nil, err
		}
		r.out.WriteByte('\n')
		last = cmp.Or(strings.Trim(line, " \t|:"), last)
	}
	if last == "o" || last == "op" { // the start of an op, not prose
		return nil, truncated(number)
	}
	if err := r.checkStray(); err != nil {
		return nil, err
	}
	list, err := checked(parseText([]byte(r.out.String())))
	if err != nil {
		return nil, err
	}
	list.joined = r.joined
	for _, repair := range []struct {
		lines  int
		format string
	}{
		{r.rows, "removed table bars from %s"},
		{r.prose, "skipped %s of text outside any op"},
		{len(r.joined), "joined strings that were broken at the end of %s"},
		{r.escapes, "kept a stray backslash in documentation as text, in %s"},
		{r.spaces, "replaced no-break spaces in %s"},
	} {
		if repair.lines > 0 {
			list.warnings = append(list.warnings, fmt.Sprintf(repair.format, words.Count(repair.lines, "line")))
		}
	}
	return list, nil
}

func (r *recovery) unwrap(line string) string {
	if row := r.tableRow.FindStringSubmatch(line); row != nil && (r.quote == 0 || r.rows > 0) {
		r.rows++
		if r.tableRule.MatchString(line) {
			return ""
		}
		return strings.ReplaceAll(row[1], `\|`, "|")
	}
	return line
}

func (r *recovery) line(line string, number int) error {
	if head, _, _ := strings.Cut(line, `"`); r.quote == 0 && strings.Contains(head, "\u00a0") {
		r.spaces++
		line = strings.ReplaceAll(head, "\u00a0", " ") + line[len(head):]
	}
	if r.quote != 0 {
		if r.opStart.MatchString(line) {
			return inputerr.At("", number, "cannot recover: an op starts inside a string that was never closed")
		}
		r.out.WriteByte(r.quote)
	}
	for line != "" {
		if r.depth == 0 {
			if line = r.skipProse(line, number); line == "" {
				break
			}
			if err := r.checkStray(); err != nil {
				return err
			}
		}
		if r.fieldLine.MatchString(line) {
			r.fields.WriteString(strings.TrimSpace(line) + "\n")
		}
		line = r.copyOp(line)
	}
	if r.quote != 0 {
		if r.field == "s" || r.field == "string_val" || r.field == "tensor_content" {
			return inputerr.At("", number, "cannot recover: an attr's value is broken across lines, and what stood at the break is not known").
				Try("Join the lines by hand.")
		}
		if r.inDocs() {
			r.out.WriteString(`\n`)
		}
		r.out.WriteByte(r.quote)
		r.joined = append(r.joined, number)
	}
	return nil
}

// skipProse returns line from where an op starts in it, or "".
func (r *recovery) skipProse(line string, number int) string {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return ""
	}
	start := len(line)
	if at := r.opStart.FindStringIndex(line); at != nil {
		start = at[0]
	}
	if strings.Trim(line[:start], " \t,;") != "" {
		r.prose++
	}
	if r.fieldLine.MatchString(line[:start]) || r.nameField.MatchString(line[:start]) {
		if r.stray.Len() == 0 {
			r.strayLine = number
		}
		r.stray.WriteString(strings.TrimSpace(line[:start]) + "\n")
	}
	return line[start:]
}

// checkStray lets fields outside an op pass only if they repeat earlier text.
func (r *recovery) checkStray() error {
	if r.stray.Len() == 0 {
		return nil
	}
	defer r.stray.Reset()
	const mostRuns = 100 // each costs a search of all the text before it
	if r.strayRuns++; r.strayRuns > mostRuns || !strings.Contains(r.fields.String(), r.stray.String()) {
		return inputerr.At("", r.strayLine, "cannot recover: this is part of an op whose start is missing").
			Try("Copy the file again, from its first op on.")
	}
	return nil
}

// copyOp copies line up to the end of the current op, and returns the rest.
func (r *recovery) copyOp(line string) string {
	start, end := 0, len(line)
	for i := 0; i < end; i++ {
		switch c := line[i]; {
		case r.quote != 0 && c == '\\':
			if i++; r.inDocs() && (i == end || !strings.ContainsRune(`abfnrtvxuU01234567?\'"`, rune(line[i]))) {
				r.out.WriteString(line[start:i] + `\`)
				start = i
			}
		case r.quote != 0:
			if c == r.quote {
				r.quote = 0
			}
		case c == '"' || c == '\'':
			r.quote, r.field = c, "s" // a string whose field is not in sight may be a value
			if m := r.lastField.FindStringSubmatch(line[max(0, i-40):i]); m != nil {
				r.field = m[1]
			}
		case c == '#':
			i = end
		case c == '{' || c == '<' || c == '[':
			r.depth++
		case c == '}' || c == '>' || c == ']':
			if r.depth--; r.depth == 0 {
				end = i + 1
			}
		}
	}
	if start > 0 {
		r.escapes++
	}
	r.out.WriteString(line[start:end])
	return line[end:]
}

func (r *recovery) inDocs() bool {
	return r.field == "summary" || r.field == "description" || r.field == "explanation"
}
