package report_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/testkit/browsertest"
)

func openHistory(t *testing.T, r resolve.Resolver, query registries.HistoryQuery) (browsertest.Page, *registries.History) {
	t.Helper()
	h, err := registries.Jobs{Resolver: &r}.History(query)
	if err != nil {
		t.Fatal(err)
	}
	return openHistoryPage(t, h), h
}

func openHistoryPage(t *testing.T, h *registries.History) browsertest.Page {
	t.Helper()
	var page bytes.Buffer
	if err := report.HistoryHTML(&page, h); err != nil {
		t.Fatal(err)
	}
	return browsertest.Open(t, page.Bytes())
}

func TestHistoryPageChartsAndFiltersBuiltInReleases(t *testing.T) {
	page, h := openHistory(t, resolve.Resolver{}, registries.HistoryQuery{})
	shown := func() []string {
		return browsertest.Eval[[]string](page, `[...document.querySelectorAll("details")].filter(e => e.checkVisibility()).map(e => e.dataset.op)`)
	}
	if got := len(shown()); got != len(h.Timelines) {
		t.Errorf("%d ops show, want %d", got, len(h.Timelines))
	}
	bars := browsertest.Eval[[]string](page, `[...document.querySelectorAll("#chart button")].map(e => e.dataset.release + e.dataset.mark + e.textContent)`)
	for i, tally := range h.Tallies {
		for mark, count := range tally.Counts {
			if slices.Contains(bars, fmt.Sprint(i, mark, count)) != (count > 0) {
				t.Errorf("the chart is wrong about the %d ops %s in %s", count, mark, tally.Release)
			}
		}
	}
	page.Screenshot("history-all")

	column := slices.IndexFunc(h.Tallies, func(t history.Tally) bool { return t.Release.Version == "2.12.1" })
	page.Do(chromedp.Click(chromedp.CSS(fmt.Sprintf(`#chart [data-release="%d"][data-mark="broken"]`, column))))
	if got := shown(); len(got) != h.Tallies[column].Counts[history.MarkBroken] || !slices.Contains(got, "Acos") {
		t.Errorf("the ops that 2.12 broke show as %v", got)
	}
	page.Do(chromedp.Click(chromedp.CSS(`[data-op="Acos"] summary`)))
	if got := browsertest.Eval[string](page, `document.querySelector('[data-op="Acos"] .match').innerText`); !strings.Contains(got, "no longer allows") {
		t.Errorf("the break of Acos shows as %q", got)
	}
	page.Screenshot("history")

	page.Do(chromedp.SendKeys(chromedp.CSS(`[name="op"]`), "aTAN"))
	if got := shown(); !slices.Equal(got, []string{"Atan"}) {
		t.Errorf("with a name as well, got %v", got)
	}
	page.Do(chromedp.Click(chromedp.CSS(`[type="reset"]`)), chromedp.WaitVisible(chromedp.CSS(`[data-op="Abort"]`)))
	if got, want := browsertest.Eval[string](page, `document.getElementById("count").value`), fmt.Sprintf("%d of %[1]d ops", len(h.Timelines)); got != want {
		t.Errorf("after clearing, got %q, want %q", got, want)
	}
	if loaded := browsertest.Eval[[]string](page, `performance.getEntriesByType("resource").map(e => e.name)`); len(loaded) > 0 {
		t.Errorf("the page loads %q", loaded)
	}
}

func TestHistoryPageShowsUsersTextAsText(t *testing.T) {
	const name = "_\"'></details><script>ran = 1</script>\x1b\u202e"
	text := fmt.Sprintf(`op { name: %q attr { name: %[1]q type: "int" } } op { name: %[1]q }`, name)
	page, _ := openHistory(t, resolve.Resolver{Stdin: strings.NewReader(text)}, registries.HistoryQuery{Op: name, In: "-"})
	if browsertest.Eval[bool](page, `"ran" in window || document.scripts.length !== 1`) {
		t.Error("a script got into the page")
	}
	// The op's heading, its first signature, and the removal of the attr.
	if got := browsertest.Eval[string](page, `document.querySelector("details").innerText`); strings.Count(got, words.Printable(name)) != 3 {
		t.Errorf("the op shows as %q", got)
	}
}
