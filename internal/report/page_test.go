package report_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/testkit/browsertest"
)

const (
	shownEntries = `[...document.querySelector("main").children].filter(e => !e.hidden)`
	// firstInView holds if the first result starts on the screen, below the filters.
	firstInView = `(top => top >= filters.getBoundingClientRect().bottom - 1 && top < innerHeight - 20)(` + shownEntries + `[0].getBoundingClientRect().top)`
)

func shownOps(page browsertest.Page) []string {
	return browsertest.Eval[[]string](page, shownEntries+`.map(e => e.dataset.op)`)
}

// sampled picks enough ops for a page of many screens, which loads far faster than all.
var sampled = regexp.MustCompile(`^Ab|^Ad|Conv2D|MatMul|Pool$|^Z`).MatchString

func openSampleOfHistory(t *testing.T) browsertest.Page {
	h, err := registries.Jobs{Resolver: new(resolve.Resolver)}.History(registries.HistoryQuery{})
	if err != nil {
		t.Fatal(err)
	}
	h.Timelines = slices.DeleteFunc(h.Timelines, func(timeline history.Timeline) bool { return !sampled(timeline.Op) })
	return openHistoryPage(t, h)
}

func TestPagesKeepTheirFiltersInTheAddress(t *testing.T) {
	t.Run("check", func(t *testing.T) {
		f := checked(t, "tf@1.14", "tf@2.19")
		f.Items = slices.DeleteFunc(f.Items, func(item report.Finding) bool { return !sampled(item.Op) })
		page := browsertest.Open(t, []byte(written(t, report.HTML, f)))
		tryBack(page)
		tryAddresses(t, page, "level", "info")
		tryFocus(page)
		for value, on := range map[string]bool{"0": false, "False": false, "true": true} {
			page.Reopen("#failing=" + value)
			page.Require("failing="+value, fmt.Sprintf(`failing.checked === %t && (%s.length < document.querySelector("main").children.length) === %[1]t`, on, shownEntries))
		}
	})
	t.Run("history", func(t *testing.T) {
		page := openSampleOfHistory(t)
		tryBack(page)
		tryAddresses(t, page, "mark", "changed")
		tryFocus(page)
		for release, want := range map[string]string{"1.14": "1.14.0", "tf@1.10": "1.10.1", "2.4.1": "2.4.4", "1.1": "1.1.0", "9.9": ""} {
			browsertest.Eval[string](page, `location.hash = "#release=`+release+`"`)
			page.Require("the address names "+release, fmt.Sprintf(`filters.elements.release.value === %q && unknown.hidden === %t`, want, want != ""))
		}
	})
}

func TestHistoryPageFindsAttrsAndExplainsItsDots(t *testing.T) {
	page := openSampleOfHistory(t)
	page.Require("the legend has the colour of every dot", `(colours => colours(".track i").every(c => colours("#legend i").includes(c)))(
		dots => [...document.querySelectorAll(dots)].map(e => getComputedStyle(e).color))`)
	page.Do(chromedp.SendKeys(chromedp.CSS(`[name="op"]`), "explicit_pad"))
	page.Require("a search finds an attr, and when it came", `(op => !op.hidden && op.querySelector(".found").textContent === "explicit_paddings" &&
		op.querySelector(".match h3").textContent === "tf@1.14.0")(document.querySelector('[data-op="Conv2D"]')) && document.querySelector('[data-op="Abs"]').hidden`)
	page.Screenshot("history-attr")
}

func back(page browsertest.Page, hash string) {
	browsertest.Eval[bool](page, `(history.back(), true)`)
	page.Require("Back leads to "+hash, fmt.Sprintf(`location.hash === %q && filters.elements.op.value === %q`, hash, strings.TrimPrefix(hash, "#op=")))
}

func tryBack(page browsertest.Page) {
	const entry = `document.querySelector('main > [data-op="MatMul"]')`
	browsertest.Eval[bool](page, `(e => (e.open = true, scrollBy(0, e.getBoundingClientRect().top - 300), e.querySelector("a").focus({preventScroll: true}), true))(`+entry+`)`)
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.Require("Enter follows a link, which keeps the focus", `location.hash === "#op=MatMul" && document.activeElement === `+entry+`.querySelector("a") && `+firstInView)
	back(page, "")
	page.Require("Back returns to the place", `Math.abs(`+entry+`.getBoundingClientRect().top - 300) < 2`)

	browsertest.Eval[bool](page, `(filters.elements.op.focus(), true)`)
	page.Do(chromedp.KeyEvent("conv" + kb.Enter + "2d"))
	browsertest.Eval[bool](page, `(filters.elements.op.select(), true)`)
	page.Do(chromedp.KeyEvent("pool"))
	for _, hash := range []string{"#op=conv2d", "#op=conv", ""} {
		back(page, hash)
	}
	page.Require("Back returns to the place from searches too", `Math.abs(`+entry+`.getBoundingClientRect().top - 300) < 2`)
}

// tryFocus goes up the list by keyboard, into the rows that lie under the filters.
func tryFocus(page browsertest.Page) {
	page.Reopen("")
	browsertest.Eval[bool](page, `(e => (e.focus(), scrollBy(0, e.getBoundingClientRect().top - filters.offsetHeight - 10), true))(document.querySelectorAll("main summary")[15])`)
	for range 6 {
		page.Do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		page.Require("the focus is in sight", `document.activeElement.getBoundingClientRect().top >= filters.getBoundingClientRect().bottom`)
	}
}

func tryAddresses(t *testing.T, page browsertest.Page, menu, choice string) {
	all := shownOps(page)
	requireState := func(what, hash, op, chosen string, want []string) {
		t.Helper()
		page.Require(what, fmt.Sprintf(`location.hash === %q && filters.elements.op.value === %q && filters.elements[%q].value === %q`, hash, op, menu, chosen))
		if got := shownOps(page); !slices.Equal(got, want) {
			t.Errorf("%s: the list is %s", what, words.Few(got, 8))
		}
	}

	browsertest.Eval[bool](page, `(filters.elements.op.focus(), scrollTo(0, 20000), true)`)
	page.Do(chromedp.KeyEvent("m"))
	page.Require("filtering while scrolled down shows the results", firstInView)
	page.Do(chromedp.KeyEvent("atmul"))
	named := shownOps(page)
	if len(named) < 3 || named[0] != "MatMul" || !slices.Contains(named, "BatchMatMul") {
		t.Errorf("the exact name is not first in %v", named)
	}
	page.Do(chromedp.SendKeys(chromedp.CSS("[name="+menu+"]"), choice))
	both, address := shownOps(page), "#op=matmul&"+menu+"="+choice
	requireState("the filters are in the address", address, "matmul", choice, both)

	browsertest.Eval[bool](page, `(history.back(), true)`)
	requireState("Back undoes the menu", "#op=matmul", "matmul", "", named)
	browsertest.Eval[bool](page, `(history.back(), true)`)
	requireState("Back undoes the whole word", "", "", "", all)
	page.Reopen(address)
	requireState("an address sets the filters", address, "matmul", choice, both)
	page.Do(chromedp.Navigate("about:blank"))
	browsertest.Eval[int](page, `setTimeout(() => history.back(), 100)`)
	requireState("Back from another page", address, "matmul", choice, both)

	link := browsertest.Eval[string](page, `document.querySelector('[data-op="MatMul"] a').hash`)
	page.OnPhone()
	for _, fragment := range []string{link, "#MatMul"} {
		page.Reopen(fragment)
		page.Require("a link lands on its op", shownEntries+`[0].getBoundingClientRect().top <= innerHeight / 2`)
		page.Require("a link shows its op, opened", firstInView+` && document.querySelector('main > :first-child[data-op="MatMul"]:is([open], :has(> [open]))')`)
	}
	page.Screenshot("phone-link-" + menu)
	page.Reopen("#op=NoSuchOp&" + menu + "=stale")
	page.Require("an empty list says so", `none.checkVisibility() && unknown.innerText.includes("=stale") && filters.elements.`+menu+`.selectedIndex === 0`)
}

func TestValidatePageGivesEachModelAVerdict(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"good.pbtxt": `node { name: "x" op: "NoOp" }`, "bad & #1.pbtxt": `node { name: "x" op: "Einsum" }`,
		"old.pbtxt": `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
			node { name: "y" op: "LeakyRelu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	v, err := new(opcompat.Resolver).Validate([]string{"good.pbtxt", "bad & #1.pbtxt", "absent.pb", "old.pbtxt"}, "tf@1.10", models.ValidateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	v.Notes = append(v.Notes, "A check was skipped.")
	page := browsertest.Open(t, []byte(written(t, report.HTML, report.ValidationFindings(v))))
	expect := func(want string) {
		t.Helper()
		page.Require(want, fmt.Sprintf(`%s.map(e => e.querySelector("h2").textContent).join("; ") === %q`, shownEntries, want))
	}
	expect("bad & #1.pbtxt not valid; absent.pb unreadable; old.pbtxt not valid; good.pbtxt valid")
	page.Require("the notes show", `document.body.innerText.includes("A check was skipped.")`)
	page.Require("the mending command shows", `document.querySelector("[data-model='old.pbtxt'] .command").innerText.startsWith("opcompat migrate old.pbtxt --to tf@1.10")`)
	page.Screenshot("validate")
	page.Do(chromedp.Click(chromedp.CSS("#failing")))
	expect("bad & #1.pbtxt not valid; absent.pb unreadable; old.pbtxt not valid")
	page.Do(chromedp.Click(chromedp.CSS("h2 a")))
	expect("bad & #1.pbtxt not valid")
	page.Reopen("#op=einsum")
	expect("bad & #1.pbtxt not valid")
	page.Reopen("")
	page.OnPhone()
	page.Screenshot("phone-validate")
}

func TestHistoryChartOnAPhoneAndByKeyboard(t *testing.T) {
	page := openSampleOfHistory(t)
	const focused = `document.activeElement`
	page.Do(chromedp.KeyEvent(kb.Tab))
	page.Require("Tab enters the chart", focused+`.matches('[data-mark="added"]')`)
	first := browsertest.Eval[string](page, focused+`.dataset.release`)
	page.Do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight + kb.ArrowDown))
	page.Require("the arrows move in it", focused+`.dataset.release > `+first+` && `+focused+`.dataset.mark !== "added"`)
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.Require("Enter chooses the bar", focused+`.ariaPressed === "true" && location.hash.includes("release=")`)
	page.Do(chromedp.KeyEvent(kb.Tab))
	page.Require("one more Tab leaves it", focused+`.name === "op"`)

	page.OnPhone()
	page.Reopen("")
	page.Require("every bar is within the phone's width", `[...document.querySelectorAll("#chart i")].map(e => e.getBoundingClientRect()).
		every(r => r.left >= 0 && r.right <= innerWidth && r.width >= 2 && r.height >= 2) && document.querySelector(".scroll").scrollWidth <= innerWidth`)
	page.Screenshot("phone-history")
	page.Do(chromedp.Click(chromedp.CSS(`#chart [data-mark="changed"]`)))
	page.Require("a tap brings the list into view", firstInView)
}

func TestHistoryPageHasWhatTheTextSays(t *testing.T) {
	t.Chdir(t.TempDir())
	var r resolve.Resolver
	for version, attr := range map[string]string{"1.0": "", "1.4": `attr { name: "mode" type: "int" default_value { i: 1 } }`} {
		r.Stdin = strings.NewReader(`op { name: "Scale" ` + attr + ` }`)
		if _, err := (registries.Jobs{Resolver: &r}).AddSnapshot(t.Context(), "my@"+version, "-", registries.SnapshotOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	page, h := openHistory(t, r, registries.HistoryQuery{In: "my", Op: "Scale", Part: "mode"})
	var text strings.Builder
	if err := errors.Join(report.HistorySince(&text, h), report.HistoryTimeline(&text, report.Style{}, h)); err != nil || !strings.Contains(text.String(), "gap") {
		t.Fatal(err, text.String())
	}
	// The page lays the same words out in another way.
	squeezed := strings.NewReplacer(" ", "", "\n", "", "[", "", "]", "").Replace
	shown := squeezed(browsertest.Eval[string](page, `document.body.textContent`))
	for line := range strings.Lines(text.String()) {
		if !strings.HasPrefix(line, "Scale in ") && !strings.Contains(shown, squeezed(line)) {
			t.Errorf("the page lacks %q", line)
		}
	}
	page.Require("the chart names its gap", `notes.innerText.includes("1.1 to 1.3")`)
}
