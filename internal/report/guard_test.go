package report

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

// guarded writes text a byte at a time, which splits every sequence.
func guarded(text string, style Style) string {
	var out strings.Builder
	g := NewGuard(&out, style)
	for i := range len(text) {
		_, _ = g.Write([]byte{text[i]})
	}
	_ = g.Flush()
	return out.String()
}

func TestGuardEscapesWhatActs(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext é 模型 a::b ## [x]\n":      "plain\ttext é 模型 a::b ## [x]\n",
		"::error::x\n \u00a0 ::stop::":        `\u003a:error::x` + "\n \u00a0 " + `\u003a:stop::`,
		"a ###[error] ##vso[t] ##teamcity[m]": `a #\u0023#[error] \u0023#vso[t] \u0023#teamcity[m]`,
		"a\rb\x1b[31m\u009b\u202e\xff\x7f":    `a\u000db\u001b[31m\u009b\u202e\ufffd\u007f`,
		"\U000e0041":                          `\udb40\udc41`,
	} {
		if got := guarded(text, Style{}); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := guarded("\x1b[31mred\x1b[0m\x1b[2J", Style{Colour: true}); got != "\x1b[31mred\x1b[0m"+`\u001b[2J` {
		t.Errorf("in colour: %q", got)
	}
}

func TestGuardKeepsTheValuesOfJSON(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"::", "##[", "#", `\`, `"`, "\n", "\u0085", "\u202e", "\x7f", "\U000e0041", "é", "u"}))
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(pieces.Draw(t, "pieces"), "")
		var document strings.Builder
		_ = JSON(&document, want)
		safe, got := guarded(document.String(), Style{}), ""
		if err := json.Unmarshal([]byte(safe), &got); err != nil || got != want {
			t.Fatalf("%q came back as %q: %v", want, got, err)
		}
		if strings.Contains(safe, "##[") || strings.ContainsFunc(strings.TrimSpace(safe), func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("%q is not safe", safe)
		}
	})
}
