package report_test

import (
	"bytes"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/testkit/browsertest"
)

func awkwardSummary(t *testing.T, write func(io.Writer, *fleet.Summary) error) []byte {
	run := fleet.RunSummary{Command: "migrate", Target: awkward, Models: 12, Passing: 8, WithCaveats: 2}
	run.Caveats = []fleet.Obstacle{{ID: awkward, Message: awkward, Models: []string{awkward, "b"}}}
	for i := range 12 {
		run.Blockers = append(run.Blockers, fleet.Obstacle{Op: awkward, Message: awkward, Models: []string{"w", "x", "y", "z"}[min(i*2, 3):]})
	}
	s := &fleet.Summary{Models: 12, Runs: []fleet.RunSummary{run}, Targets: []fleet.TargetReach{{Target: awkward, Models: 12, Estimated: true}, {Target: "b", Models: 8}}}
	var out bytes.Buffer
	if err := write(&out, s); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSummaryPageChartsToScale(t *testing.T) {
	page := browsertest.Open(t, awkwardSummary(t, report.SummaryHTML))
	page.Require("no script got in", `!("ran" in window) && document.scripts.length === 0`)
	ratio := func(selector, want string) {
		t.Helper()
		page.Require(selector+" is to scale", `(([a, b]) => Math.abs(a.offsetWidth / b.offsetWidth - `+want+`) < .1)(document.querySelectorAll("`+selector+`"))`)
	}
	for range 2 {
		ratio(".stack i", "6 / 2")
		ratio(".blocked .bar i", "4 / 2")
		ratio(".target .bar i", "12 / 8")
		page.OnPhone()
	}
	page.Require("ten blockers show", `[...document.querySelectorAll(".blocked .row")].filter(e => e.checkVisibility()).length === 10`)
	page.Do(chromedp.Click(chromedp.CSS(".blocked .row summary")))
	page.Require("a bar opens to its models", `document.querySelector(".blocked .row ul").innerText === "w\nx\ny\nz"`)
}

func TestSummaryMarkdownRendersUsersTextAsText(t *testing.T) {
	if _, err := exec.LookPath("cmark-gfm"); err != nil {
		t.Skip("skipped: needs GitHub's Markdown renderer, cmark-gfm, on PATH")
	}
	render := exec.Command("cmark-gfm", "--unsafe", "-e", "autolink", "-e", "strikethrough", "-e", "table")
	render.Stdin = bytes.NewReader(awkwardSummary(t, report.SummaryMarkdown))
	html, err := render.Output()
	if err != nil {
		t.Fatal(err)
	}
	prose := regexp.MustCompile(`<code>[^<]*</code>|</?(h2|h3|p|ul|li|strong)>`).ReplaceAllString(string(html), "")
	if strings.ContainsAny(prose, "<>@#*`[") || !strings.Contains(prose, "8 of 12 models can move") || !strings.Contains(prose, "and 2 more") {
		t.Errorf("got:\n%s", html)
	}
}
