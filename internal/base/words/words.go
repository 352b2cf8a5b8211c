// Package words holds the phrasing that messages in every package share.
package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Count returns "1 op" or "2 ops".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Fraction returns "1 of 5 models".
func Fraction(part, whole int, noun string) string {
	return fmt.Sprintf("%d of %s", part, Count(whole, noun))
}

// Few lists at most limit items and counts the rest: "a, b and 3 more".
func Few(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Nearest returns up to limit candidates that word may be a typo of, best
// first. Letter case does not count.
func Nearest(word string, candidates []string, limit int) []string {
	const longestWord = 200
	if len(word) > longestWord {
		return nil
	}
	distance := map[string]int{}
	var near []string
	for _, c := range candidates {
		d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(c))
		if _, seen := distance[c]; !seen && d <= max(2, len(word)/3) {
			distance[c] = d
			near = append(near, c)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distance[a] - distance[b] })
	return near[:min(limit, len(near))]
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// Shell quotes s, where needed, as one word of a command that users may paste.
func Shell(s string) string {
	if s != "" && strings.Trim(s, plainCharacters) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Printable escapes every character of s that a terminal would act on or
// hide, line breaks included.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
