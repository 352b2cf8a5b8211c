package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/registry"
)

func recovered(text string) (*registry.Registry, error) {
	return registry.Read("ops", strings.NewReader(text), registry.ReadOptions{Recover: true})
}

// eachLine rewrites every line of twoOps with a format that takes its text and
// its number.
func eachLine(format string) string {
	var b strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(twoOps), "\n") {
		fmt.Fprintf(&b, format+"\n", line, i+1)
	}
	return b.String()
}

func edited(old, replacement string) string { return strings.Replace(twoOps, old, replacement, 1) }

func from(start string) string {
	_, rest, _ := strings.Cut(twoOps, start)
	return start + rest
}

func TestRecoveryRepairs(t *testing.T) {
	const bars, prose, joined = "removed table bars", "outside any op", "joined strings"
	second := strings.LastIndex(twoOps, "op {")
	for name, c := range map[string]struct {
		text     string
		warnings []string
	}{
		"table bars":             {eachLine("| %[1]s |"), []string{bars}},
		"bars and CRLF":          {eachLine("| %[1]s |\r"), []string{bars}},
		"bars and line numbers":  {eachLine("| %[2]d | %[1]s |"), []string{bars}},
		"bars and an empty cell": {eachLine("|  | %[1]s |"), []string{bars}},
		"a table's heading":      {"| ops.pbtxt |\n|---|\n" + eachLine("| %[1]s |"), []string{bars, prose}},
		"a rule inside an op":    {strings.Replace(eachLine("| %[1]s |"), "\n", "\n| --- |\n", 1), []string{bars}},
		"prose around":           {"Here's the \"file\" {raw}:\n\n" + twoOps + "Sign in, or don't.\n", []string{prose}},
		"prose between":          {twoOps[:second] + "Show more lines\n" + twoOps[second:], []string{prose}},
		"prose on an op's line":  {"The file says: " + strings.TrimSpace(twoOps) + " and so on", []string{prose}},
		"a code fence":           {"```protobuf\n" + twoOps + "```\n", []string{prose}},
		"a broken summary":       {edited("Blends images", "Blends\nimages"), []string{joined}},
		"a string on 3 lines":    {edited("Tints by a", "Tints }\n\nby a"), []string{joined}},
		"a broken name":          {edited(`"images"`, "\"ima\nges\""), []string{joined}},
		"a break in an escape":   {edited("Blends images", "Blends\\\nnimages"), []string{joined, "stray backslash"}},
		"a stray backslash":      {edited("Blends images", `Blends \_images`), []string{"stray backslash"}},
		"no-break spaces":        {strings.ReplaceAll(twoOps, "  ", "\u00a0\u00a0"), []string{"no-break spaces"}},
		"a repeated tail":        {twoOps + "Read more\n" + twoOps[second:], []string{prose, "1 repeated op"}},
		"a tail from mid-op":     {twoOps + from("  output_arg"), []string{prose, "1 repeated op"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.text)
			wantError(t, err, "try --recover")
			got, err := recovered(c.text)
			if err != nil {
				t.Fatal(err)
			}
			sameOps(t, withoutDocs(got), withoutDocs(parse(t, twoOps)))
			if len(got.Warnings) != len(c.warnings) {
				t.Fatalf("got the warnings %q, want %q", got.Warnings, c.warnings)
			}
			for i, want := range c.warnings {
				if !strings.Contains(got.Warnings[i], want) {
					t.Errorf("got the warning %q, want %q", got.Warnings[i], want)
				}
			}
		})
	}
}

func TestRecoveryKeepsLinesAndCleanFiles(t *testing.T) {
	if r, err := recovered("Two lines\nof prose.\n" + twoOps); err != nil || r.Op("Tint").Line != 40 {
		t.Errorf("got %v, or the wrong line", err)
	}
	for _, text := range []string{twoOps, newerText, edited("Blends images", "| a | b |")} {
		r, err := recovered(text)
		if err != nil {
			t.Fatal(err)
		}
		sameOps(t, r, parse(t, text))
	}
}

func TestRecoveryRefusesToLoseOrInvent(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a lost head":           {from("  input_arg"), "ops:1: cannot recover: this is part of an op whose start is missing"},
		"a lost op line":        {edited("}\nop {", "}\n"), "whose start is missing"},
		"a damaged op line":     {edited("}\nop {", "}\n0p {"), "whose start is missing"},
		"a damaged one-line op": {twoOps + "0p { name: \"Third\" }\n", "whose start is missing"},
		"an op still in bars":   {twoOps + "| op { name: \"Third\"\n", "truncated"},
		"an early brace":        {edited("  summary", "}\n  summary"), "whose start is missing"},
		"a broken default":      {edited("a{b", "a\n{b"), "ops:32: cannot recover: an attr's value is broken across lines"},
		"an unclosed string":    {edited(`images."`, "images."), "cannot recover: an op starts inside a string"},
		"prose inside an op":    {edited("  output_arg", "Show more\n  output_arg"), `ops:8:1: unexpected text "Show more"`},
		"an elision":            {edited("  output_arg", "...\n  output_arg"), "unexpected text"},
		"another signature":     {twoOps + "More:\n" + edited("minimum: 2", "minimum: 3"), "op Blend is defined twice"},
		"nothing but prose":     {"No op here.\n", "the registry is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := recovered(c.text)
			wantError(t, err, c.want)
			if _, err := read(c.text); err == nil {
				t.Error("it was read without recovery")
			}
		})
	}
}
