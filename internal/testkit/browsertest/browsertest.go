// Package browsertest opens an HTML report in headless Chromium.
package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Page is an open report.
type Page struct {
	t   *testing.T
	ctx context.Context
	url string
}

// Open shows a page until the test ends. It skips the test where there is no
// Chromium.
func Open(t *testing.T, html []byte) Page {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("skipped: needs chromium on PATH")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(html) }))
	t.Cleanup(server.Close)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stopClock)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	p := Page{t, ctx, server.URL}
	p.Do(chromedp.EmulateViewport(1100, 820), chromedp.Navigate(server.URL))
	return p
}

// Reopen loads the page afresh, as from a link that ends in the fragment.
func (p Page) Reopen(fragment string) {
	p.t.Helper()
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.url+"/"+fragment))
}

// OnPhone makes the window as small as a phone's, and requires the page to fit.
func (p Page) OnPhone() {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(375, 720))
	p.Require("the page fits a phone", `document.documentElement.scrollWidth <= innerWidth`)
}

// Require waits until a JavaScript expression is true.
func (p Page) Require(what, expression string) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		// An error may only mean that the page is still loading.
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if holds {
			return
		} else if time.Since(start) > 30*time.Second {
			p.t.Fatalf("not true: %s (%v)", what, err)
		}
	}
}

// Do runs some steps on the page.
func (p Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](p Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// Screenshot saves the page as NAME.png in $OPCOMPAT_SCREENSHOTS, if that is set.
func (p Page) Screenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("OPCOMPAT_SCREENSHOTS")
	if folder == "" {
		return
	}
	image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, name+".png"), image, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}
