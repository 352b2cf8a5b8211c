package report_test

import (
	"bytes"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/testkit/browsertest"
)

// awkwardSummary has 12 models: 6 with no caveat, 2 with one, and 4 refused.
func awkwardSummary(t *testing.T, write func(io.Writer, *fleet.Summary) error) []byte {
	var reports []fleet.Report
	for i := range 12 {
		reports = append(reports, fleet.Report{Command: "migrate", Target: awkward, Model: string(rune('a' + i)), Outcome: "planned", Passed: i >= 4})
	}
	blocker := func(i int) fleet.Mention {
		return fleet.Mention{Subject: fleet.Subject{Op: awkward + strconv.Itoa(i), Accept: awkward}, Message: awkward}
	}
	for i := range 4 {
		reports[i].Outcome, reports[i].Nearest, reports[i].Blockers = "refused", "tf@2.4.4", []fleet.Mention{blocker(0), blocker(1)}[:2-i/2]
		reports[i].Next = []finding.Step{{Advice: awkward, Flags: "--to x", Command: "opcompat " + awkward}}
	}
	for i := range 10 {
		reports[0].Blockers = append(reports[0].Blockers, blocker(2+i))
	}
	reports[3].Next = append([]finding.Step{{Advice: "Freeze it.", Flags: "--freeze", Command: "opcompat migrate d --freeze"}}, reports[3].Next...)
	reports[4].Caveats = []fleet.Mention{{Subject: fleet.Subject{ID: awkward, Kind: finding.MayFail}, Message: awkward}}
	reports[5].Model, reports[5].Caveats = awkward, reports[4].Caveats
	s, err := fleet.Summarize(reports, false)
	if err != nil {
		t.Fatal(err)
	}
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
	page.Require("a bar opens to its models, and marks those that have no other blocker",
		`document.querySelector(".blocked .row ul").innerText === "a\nb\nc only blocker\nd only blocker"`)
	page.Require("a caveat has its kind", `document.querySelector(".caveat .row .note").innerText === "may-fail"`)
}

func TestSummaryPageLeadsWithWhatToDo(t *testing.T) {
	page := browsertest.Open(t, awkwardSummary(t, report.SummaryHTML))
	got := browsertest.Eval[string](page, `[...document.querySelectorAll(".group")].map(e => e.querySelector("h3").innerText + (e.open ? "" : " (closed)")).join("; ")`)
	if got != "1 refused, but would work with --freeze; 3 refused, but would work on another release; 2 planned with caveats (closed); 6 planned with no caveat (closed)" {
		t.Errorf("the groups are %q", got)
	}
	page.Require("a command is on the first screen", `document.querySelector(".command").getBoundingClientRect().bottom < innerHeight`)
	page.Do(chromedp.Click(chromedp.CSS(".command")))
	page.Require("a click selects it", `getSelection().toString().trim() === "opcompat migrate d --freeze"`)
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
