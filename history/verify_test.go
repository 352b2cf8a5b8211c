package history_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

func open(path string) *history.Archive {
	return must(history.OpenArchive(path, registry.ReadOptions{}))
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestVerify(t *testing.T) {
	const axis1, bareAxis = `attr { name: "axis" type: "int" default_value { i: 1 } } `, `attr { name: "axis" type: "int" } `
	for name, c := range map[string]struct {
		past      []string
		now, want string
	}{
		"documentation is no change":          {[]string{float + deprecated}, float + `summary: "S." deprecation { version: 9 explanation: "E" }`, "same"},
		"a reordering is one":                 {[]string{floatHalf}, halfFloat, ""},
		"an unchanged op is not checked":      {[]string{floatHalf, float}, float, "same"},
		"a changed one meets every version":   {[]string{floatHalf, floatHalf + axis, float + axis}, float + axis + deprecated, "attr-values-removed #2 "},
		"the last version's defaults hold":    {[]string{axis}, axis1, "attr-default-changed #1 "},
		"earlier defaults do not":             {[]string{axis, axis1}, axis1 + deprecated, ""},
		"a default may be added":              {[]string{bareAxis}, axis, ""},
		"but not to an attr that came bare":   {[]string{"", bareAxis}, axis, "attr-default-added #2 "},
		"no op may go, even a deprecated one": {[]string{deprecated}, absent, "op-removed #1 "},
	} {
		t.Run(name, func(t *testing.T) {
			text := `op { name: "Other" } op { name: "_Gone" }`
			for _, fields := range c.past {
				text += `op { name: "A" ` + fields + `}`
			}
			verdict := must(history.ReadArchive("history", strings.NewReader(text), registry.ReadOptions{})).Verify(series(c.now)[0])
			got := ""
			for _, b := range verdict.Breaks {
				got += fmt.Sprintf("%s #%d ", b.Rule, b.Version)
			}
			if verdict.UpToDate() {
				got += "same"
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOpNameCannotLeadOutOfTheFolder(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "history")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	// A name that starts with _ may hold anything, and such an op is left out.
	if v := must(open(dir).Update(t.Context(), parse(`op { name: "_/../../out" }`), nil)); !v.UpToDate() {
		t.Errorf("got %+v", v)
	}
	// A function's signature is not checked, so a library user can pass any name.
	for _, name := range []string{"../out", filepath.Join(outer, "out"), "A/../../out"} {
		op := must(registry.DecodeSignature(append([]byte{'\n', byte(len(name))}, name...)))
		if _, err := open(dir).Update(t.Context(), registry.New(registry.Release{}, []*registry.Op{op}), nil); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	if len(must(os.ReadDir(outer))) != 1 || len(contents(dir)) != 0 {
		t.Error("something was written")
	}
}

func TestLinkInTheFolderIsReplacedNotFollowed(t *testing.T) {
	const before = `op { name: "A" }`
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
	write(t, outside, []byte(before))
	if err := os.Symlink(outside, filepath.Join(dir, "A.pbtxt")); err != nil {
		t.Skip("skipped: cannot make a link:", err)
	}
	must(open(dir).Update(t.Context(), series(axis)[0], nil))
	if string(must(os.ReadFile(outside))) != before || len(open(dir).Releases("A")) != 2 {
		t.Error("the link was followed")
	}
}

func TestCancelledUpdateWritesNothing(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := open(dir).Update(ctx, series(axis)[0], nil); !errors.Is(err, context.Canceled) || len(contents(dir)) != 0 {
		t.Errorf("got %v", err)
	}
}

func TestUpdateRestoresTensorFlowsFolder(t *testing.T) {
	source := sharedtest.Path(t, "registries", "history", "ops_history_v2")
	reg := readFile(sharedtest.Path(t, "registries", "source", "tf-2.21.0-dev.pbtxt"))
	if v := open(source).Verify(reg); !v.Passed() || !v.UpToDate() || v.Unchanged != 1563 {
		t.Fatalf("got %+v", v)
	}
	want, dir := contents(source), t.TempDir()
	for name, text := range want {
		if last := strings.LastIndex(text, "\nop {"); last >= 0 {
			write(t, filepath.Join(dir, name), []byte(text[:last+1]))
		}
	}
	cut := contents(dir)
	var broken []string
	for _, b := range must(open(dir).Update(t.Context(), reg, nil)).Breaks {
		broken = append(broken, b.Op)
	}
	onPurpose := []string{"Acos", "Asin", "Atan", "Placeholder", "Softplus", "SoftplusGrad", "Softsign", "SoftsignGrad", "Tan"}
	if broken = slices.Compact(broken); !slices.Equal(broken, onPurpose) {
		t.Errorf("got the breaks %v", broken)
	}
	if must(open(dir).Update(t.Context(), reg, onPurpose[1:])).Passed() || !maps.Equal(contents(dir), cut) {
		t.Error("it wrote with a break that was not accepted")
	}
	if !must(open(dir).Update(t.Context(), reg, onPurpose)).Passed() || !maps.Equal(contents(dir), want) {
		t.Error("the folder was not restored byte for byte")
	}
}

func TestUpdateRestoresTensorFlowsSingleFiles(t *testing.T) {
	for _, name := range []string{"ops_history.v0.pbtxt", "ops_history.v1.pbtxt"} {
		source := sharedtest.Path(t, "registries", "history", name)
		archive := open(source)
		var cut []byte
		var latest []*registry.Op
		for _, op := range archive.Names() {
			versions := archive.Releases(op)
			kept := len(versions) - 1
			latest = append(latest, versions[kept].Op(op))
			if kept > 0 && versions[kept-1].Op(op).Equal(versions[kept].Op(op)) {
				kept++ // a few ops were edited by hand into two equal versions
			}
			for _, version := range versions[:kept] {
				cut = append(cut, must(version.MarshalText())...)
			}
		}
		path := filepath.Join(t.TempDir(), name)
		write(t, path, cut)
		must(open(path).Update(t.Context(), registry.New(registry.Release{}, latest), archive.Names()))
		if !bytes.Equal(must(os.ReadFile(path)), must(os.ReadFile(source))) {
			t.Errorf("%s was not restored byte for byte", name)
		}
	}
}
