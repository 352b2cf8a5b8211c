package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/testkit/browsertest"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

func TestFindingsPageFiltersBuiltInReleases(t *testing.T) {
	tryFilters(t, "check-built-in", checked(t, "tf@1.14", "tf@2.19"))
}

func TestFindingsPageFiltersRealSourceFiles(t *testing.T) {
	t.Chdir(sharedtest.Path(t, "registries", "source"))
	tryFilters(t, "check", checked(t, "tf-1.15.0.pbtxt", "tf-2.21.0-dev.pbtxt"))
}

func tryFilters(t *testing.T, name string, f report.Findings) {
	page := browsertest.Open(t, []byte(written(t, report.HTML, f)))
	choose := func(id, value string) {
		browsertest.Eval[bool](page, fmt.Sprintf(
			`(e => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.getElementById(%q))`, value, id))
	}
	expect := func(filter string, shown func(report.Finding) bool) {
		t.Helper()
		items := slices.DeleteFunc(slices.Clone(f.Items), func(item report.Finding) bool { return !shown(item) })
		want, changes := len(items), slices.DeleteFunc(items, func(item report.Finding) bool { return item.Behaviour })
		got := browsertest.Eval[int](page, `[...document.querySelectorAll(".finding")].filter(e => e.checkVisibility()).length`)
		count := browsertest.Eval[string](page, `document.getElementById("count").value`)
		if want == 0 || got != want || !strings.HasPrefix(count, fmt.Sprint(len(changes), " of ")) {
			t.Errorf("%s: %d findings show under %q, want %d", filter, got, count, want)
		}
	}
	expect("no filter", func(report.Finding) bool { return true })
	page.Screenshot(name)
	page.Require("the count adds up to the verdict's", `(numbers => {
		const [, changes, , behaviours] = numbers(count.value), said = numbers(verdict.innerText);
		return (!behaviours || behaviours === said.pop()) && changes === said.reduce((a, b) => a + b);
	})(text => text.match(/\d+/g).map(Number))`)
	page.Require("the menu keeps behaviours apart", `[...rule.options].slice(1).every(o =>
		(o.parentElement.label === "Behaviours") === ("behaviour" in document.querySelector("[data-rule='" + o.value + "']").dataset))`)

	page.Do(chromedp.Click(chromedp.CSS("#failing")))
	expect("failing", func(item report.Finding) bool { return item.Fails })
	page.Do(chromedp.Click(chromedp.CSS("#failing")))
	choose("direction", "backward")
	expect("direction", func(item report.Finding) bool { return slices.Contains(item.Directions, "backward") })
	choose("direction", "")
	choose("level", "warning")
	expect("severity", func(item report.Finding) bool { return item.Level == report.LevelWarning })
	choose("level", "")
	choose("rule", "attr-values-added")
	expect("rule", func(item report.Finding) bool { return item.Rule == "attr-values-added" })
	page.Do(chromedp.SendKeys(chromedp.CSS("#op"), "matMUL"))
	expect("rule and op", func(item report.Finding) bool {
		return item.Rule == "attr-values-added" && strings.Contains(strings.ToLower(item.Op), "matmul")
	})

	row := browsertest.Eval[[]string](page, `[...document.querySelector('[data-op="Acos"] del').closest("tr").cells].map(e => e.textContent)`)
	if len(row) != 2 || !strings.Contains(row[0], "int32") || !strings.Contains(row[1], "float") || strings.Contains(row[1], "int32") {
		t.Errorf("the signatures of Acos show as %q", row)
	}
	if loaded := browsertest.Eval[[]string](page, `performance.getEntriesByType("resource").map(e => e.name)`); len(loaded) > 0 {
		t.Errorf("the page loads %q", loaded)
	}
}

func TestFindingsPageShowsUsersTextAsText(t *testing.T) {
	f := awkwardFindings()
	f.Signatures = func(string) (before, after []string) { return []string{awkward}, []string{"+" + awkward} }
	page := browsertest.Open(t, []byte(written(t, report.HTML, f)))
	if browsertest.Eval[bool](page, `"ran" in window || document.scripts.length !== 1`) {
		t.Error("a script got into the page")
	}
	if got := browsertest.Eval[string](page, `document.querySelector("h2").textContent`); got != words.Printable(awkward) {
		t.Errorf("the op shows as %q", got)
	}
}
