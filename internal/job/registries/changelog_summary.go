package registries

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/opcompat/opcompat/registry"
)

// summaryOf returns the first sentence of an op's documentation. TensorFlow takes
// the first line for the summary, wherever that was wrapped, and drops the blank
// line that would show whether the description goes on from it.
func summaryOf(op *registry.Op) string {
	text := strings.Join(strings.Fields(op.Summary), " ")
	paragraph, _, _ := strings.Cut(op.Description, "\n\n")
	if rest := strings.Fields(paragraph); len(rest) > 0 && isWrapped(text, rest[0]) {
		text += " " + strings.Join(rest, " ")
	}
	for _, end := range sentenceEnd().FindAllStringIndex(text, -1) {
		before := text[:end[0]+1]
		if !abbreviation().MatchString(before[max(0, len(before)-10):]) && strings.Count(before, "`")%2 == 0 {
			return before
		}
	}
	return text
}

var (
	sentenceEnd  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?] [^a-z0-9(]`) })
	abbreviation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\b(e\.g|i\.e|vs|cf|al|etc|approx|fig|eq)|\.)\.$`)
	})
)

// isWrapped reports whether a line's sentence goes on with the next word.
func isWrapped(line, next string) bool {
	const usualWidth = 72
	if line == "" || strings.ContainsAny(line[len(line)-1:], ".!?") && !abbreviation().MatchString(line) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	last := line[strings.LastIndexByte(line, ' ')+1:]
	return unicode.IsLower(first) || len(line)+1+len(next) > usualWidth || strings.ContainsAny(last[len(last)-1:], ",(.") ||
		slices.Contains(strings.Fields("a an the and or of to in into on from with for by as at that is are using"), last)
}
