package pbtext

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Normalize respells what TensorFlow's C++ parser takes and Go's does not: \v
// and \f as white space, -nan, and bytes in a string that are not UTF-8. Lines
// stay where they are. A NaN loses its sign, which no op's result depends on
// short of a bitcast.
func Normalize(text []byte) []byte {
	var out []byte
	done := 0
	replace := func(at int, with string) {
		out, done = append(append(out, text[done:at]...), with...), at+1
	}
	var closer byte // of the string or comment that i is in
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case closer != 0 && (c == closer || c == '\n'):
			closer = 0
		case closer == '\n':
		case closer != 0 && c == '\\':
			i++
		case closer != 0 && c >= utf8.RuneSelf:
			if r, size := utf8.DecodeRune(text[i:]); r == utf8.RuneError && size == 1 {
				replace(i, fmt.Sprintf(`\%o`, c))
			} else {
				i += size - 1
			}
		case closer != 0:
		case c == '"' || c == '\'':
			closer = c
		case c == '#':
			closer = '\n'
		case c == '\v' || c == '\f' || c == '-' && startsWithNaN(text[i+1:]):
			replace(i, " ")
		}
	}
	if done == 0 {
		return text
	}
	return append(out, text[done:]...)
}

func startsWithNaN(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n\v\f")
	return bytes.EqualFold(text[:min(len(text), 3)], []byte("nan"))
}
