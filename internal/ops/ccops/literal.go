package ccops

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// stringValue returns the bytes of a string literal, unless it is a wide one.
func stringValue(text string) (string, bool) {
	prefix, body, _ := strings.Cut(text[:len(text)-1], `"`)
	switch strings.TrimPrefix(prefix, "u8") {
	case "":
		return unescape(body)
	case "R":
		delimiter, body, _ := strings.Cut(body, "(")
		return strings.CutSuffix(body, ")"+delimiter)
	}
	return "", false
}

// unescape resolves C's escapes. Go's differ: they fix the number of digits.
func unescape(text string) (string, bool) {
	var out []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if out = append(out, plain...); !found || rest == "" {
			return string(out), !found
		}
		if i := strings.IndexByte(`abfnrtv\'"?`, rest[0]); i >= 0 {
			out, text = append(out, "\a\b\f\n\r\t\v\\'\"?"[i]), rest[1:]
			continue
		}
		digits, base, most := "0123456789abcdefABCDEF", 16, len(rest)
		escape := rest[0]
		switch rest = rest[1:]; escape {
		case 'x':
		case 'u':
			most = 4
		case 'U':
			most = 8
		default:
			digits, base, most, rest = digits[:8], 8, 3, text[len(plain)+1:]
		}
		head := rest[:min(most, len(rest))]
		size := len(head) - len(strings.TrimLeft(head, digits))
		n, err := strconv.ParseUint(rest[:size], base, 31)
		switch wide := escape == 'u' || escape == 'U'; {
		case err == nil && wide && size == most && utf8.ValidRune(rune(n)):
			out = utf8.AppendRune(out, rune(n))
		case err == nil && !wide && n <= 0xff:
			out = append(out, byte(n))
		default:
			return "", false
		}
		text = rest[size:]
	}
}

// integerValue returns the value of an integer literal.
func integerValue(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimRight(strings.ReplaceAll(text, "'", ""), "uUlL"), 0, 64)
	return n, err == nil
}
