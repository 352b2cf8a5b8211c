package registry

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// span is a range of the scanned text, and the line on which it starts.
type span struct{ start, end, line int }

// textField is one `name: value`, `name { }` or `name: [a, b]`.
type textField struct {
	span
	name []byte
	// values holds each scalar, or the inside of each message.
	values  []span
	message bool
}

// scanner finds the fields of protobuf text and where they are. It leaves
// their meaning to prototext, which reports no positions.
type scanner struct {
	text           []byte
	pos, end, line int
	values         []span
}

func scan(text []byte, within span) *scanner {
	return &scanner{text: text, pos: within.start, end: within.end, line: within.line}
}

// next returns the next field, and false at the end. The field's values are
// valid until the following call.
func (s *scanner) next() (textField, bool, error) {
	if s.skipSpace(); s.pos == s.end {
		return textField{}, false, nil
	}
	f := textField{span: span{start: s.pos, line: s.line}}
	for s.pos < s.end && isNameByte(s.text[s.pos]) {
		s.pos++
	}
	f.name = s.text[f.start:s.pos]
	colon := s.accept(':')
	if c := s.peek(); len(f.name) == 0 || !colon && c != '{' && c != '<' && c != '[' {
		if len(f.name) > 0 && s.pos == len(s.text) && f.start > 0 && !bytes.ContainsRune(s.text[f.start:], '\n') {
			return f, false, truncated(f.line)
		}
		return f, false, s.unexpected(f.start, f.line)
	}
	s.values = s.values[:0]
	if s.accept('[') {
		for !s.accept(']') {
			if len(s.values) > 0 && !s.accept(',') {
				return f, false, s.unexpected(s.pos, s.line)
			}
			if err := s.value(&f); err != nil {
				return f, false, err
			}
		}
	} else if err := s.value(&f); err != nil {
		return f, false, err
	}
	f.values = s.values
	_ = s.accept(',') || s.accept(';')
	f.end = s.pos
	return f, true, nil
}

func (s *scanner) value(f *textField) error {
	c := s.peek()
	v := span{start: s.pos, line: s.line}
	if len(s.values) > 0 && f.message != (c == '{' || c == '<') {
		return s.unexpected(s.pos, s.line)
	}
	switch c {
	case '{', '<':
		if err := s.skipMessage(); err != nil {
			return err
		}
		f.message, v.start, v.end = true, v.start+1, s.pos-1
	case '"', '\'':
		for ; c == '"' || c == '\''; c = s.peek() {
			if err := s.skipString(); err != nil {
				return err
			}
			v.end = s.pos
		}
	default:
		if s.accept('-') {
			s.skipSpace()
		}
		for s.pos < s.end && (isNameByte(s.text[s.pos]) || bytes.IndexByte([]byte(".+-"), s.text[s.pos]) >= 0) {
			s.pos++
		}
		if v.end = s.pos; v.end == v.start {
			return s.unexpected(s.pos, s.line)
		}
	}
	if len(s.values) == maxEntries {
		return pastLimit(f.line, "a list has more than the limit of %d values", maxEntries)
	}
	s.values = append(s.values, v)
	return nil
}

const printedStart = "op {"

// atPrintedOp reports whether an op starts here with a line of its own.
func (s *scanner) atPrintedOp() bool {
	s.skipSpace()
	rest, ok := bytes.CutPrefix(s.text[s.pos:s.end], []byte(printedStart))
	return ok && len(rest) > 0 && (rest[0] == '\n' || rest[0] == '\r')
}

// skipPrintedOp guesses that the op ends at the next brace that starts a line,
// and returns its inside. Neither a string nor a comment can hide such a brace,
// so the guess is right if the inside scans as whole fields.
func (s *scanner) skipPrintedOp() span {
	body := span{s.pos + len(printedStart), s.pos + len(printedStart), s.line}
	length := bytes.Index(s.text[body.start:s.end], []byte("\n}"))
	if length < 0 {
		return span{body.start - 1, body.start, body.line} // just the opening brace, which does not scan
	}
	body.end += length + 1
	s.pos, s.line = body.end+1, s.line+bytes.Count(s.text[body.start:body.end], []byte("\n"))
	return body
}

// notable marks the bytes that matter when skipping a message.
var notable = [256]bool{'{': true, '}': true, '<': true, '>': true, '"': true, '\'': true, '#': true, '\n': true}

func (s *scanner) skipMessage() error {
	var closers [maxDepth]byte
	depth, first := 0, s.line
	for {
		rest := s.text[s.pos:s.end]
		i := 0
		for i < len(rest) && !notable[rest[i]] {
			i++
		}
		if s.pos += i; s.pos == s.end {
			return truncated(first)
		}
		switch c := rest[i]; c {
		case '\n':
			s.pos++
			s.line++
		case '#':
			s.skipSpace()
		case '"', '\'':
			if err := s.skipString(); err != nil {
				return err
			}
		case '{', '<':
			if depth == maxDepth {
				return inputerr.At("", s.line, "messages are nested more than %d deep, which is the limit", maxDepth)
			}
			closers[depth] = c + 2 // } follows { and > follows < at that distance in ASCII
			depth++
			s.pos++
		default:
			if depth--; c != closers[depth] {
				return s.unexpected(s.pos, s.line)
			}
			if s.pos++; depth == 0 {
				return nil
			}
		}
	}
}

func (s *scanner) skipString() error {
	quote := s.text[s.pos]
	for s.pos++; s.pos < s.end; s.pos++ {
		switch s.text[s.pos] {
		case quote:
			s.pos++
			return nil
		case '\n':
			return inputerr.At("", s.line, "a string is not closed on the line where it starts")
		case '\\':
			if s.pos+1 < s.end && s.text[s.pos+1] != '\n' {
				s.pos++
			}
		}
	}
	return truncated(s.line)
}

func (s *scanner) skipSpace() {
	for ; s.pos < s.end; s.pos++ {
		switch s.text[s.pos] {
		case '\n':
			s.line++
		case ' ', '\t', '\r', '\v', '\f':
		case '#':
			for s.pos+1 < s.end && s.text[s.pos+1] != '\n' {
				s.pos++
			}
		default:
			return
		}
	}
}

func (s *scanner) peek() byte {
	if s.skipSpace(); s.pos == s.end {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

func truncated(opened int) error {
	return inputerr.At("", opened, "the file is truncated, or a closing brace is missing: what starts here never ends").
		Try("Copy or download the file again.")
}

func (s *scanner) unexpected(pos, line int) error {
	if pos == len(s.text) {
		return truncated(line)
	}
	const shown = 30
	rest, _, _ := bytes.Cut(s.text[pos:min(len(s.text), pos+4*shown+4)], []byte("\n"))
	found := []rune(string(bytes.TrimSpace(rest)))
	if len(found) > shown {
		found = append(found[:shown], '…')
	}
	column := utf8.RuneCount(s.text[bytes.LastIndexByte(s.text[:pos], '\n')+1:pos]) + 1
	return &inputerr.Error{Line: line, Column: column, Cause: fmt.Sprintf("unexpected text %q", string(found))}
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}
