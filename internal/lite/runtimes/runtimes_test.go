package runtimes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

func find(t *testing.T, name string) *runtimes.Runtime {
	t.Helper()
	r, err := runtimes.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFind(t *testing.T) {
	for name, want := range map[string]string{"lite@2.9": "lite@2.9", "Lite@2.9.1": "lite@2.9", "litert@1.0.1": "litert@1.0", "litert@1": "litert@1.4"} {
		if got := find(t, name).String(); got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
	for minor := 4; minor <= 22; minor++ {
		find(t, fmt.Sprint("lite@2.", minor))
	}
	if _, err := runtimes.Find("lite@2.3"); err == nil || !strings.Contains(err.Error(), "The nearest is lite@2.4.") {
		t.Errorf("got %v", err)
	}
}

func TestEveryRowHasAVerdictForEveryRuntime(t *testing.T) {
	all := runtimes.All()
	for _, op := range all[len(all)-1].Ops() {
		for _, b := range runtimes.Behaviours(op) {
			for _, r := range all {
				if !strings.ContainsRune("?.FWfwn", rune(b.On(r))) || b.Witness == "" {
					t.Fatalf("%s of %s on %s", op, b.Form, r)
				}
			}
		}
	}
}

func TestJudge(t *testing.T) {
	const perChannel = "int8:q,int8:c,int32>int8:q"
	for _, c := range []struct {
		runtime string
		form.Form
		want runtimes.Verdict
	}{
		{"lite@2.9", form.Form{Op: "FULLY_CONNECTED", Types: perChannel}, runtimes.Differs},
		{"lite@2.10", form.Form{Op: "FULLY_CONNECTED", Types: perChannel}, runtimes.Works},
		{"lite@2.14", form.Form{Op: "REVERSE_V2", Types: "float32>float32", Traits: []form.Trait{"several-axes"}}, runtimes.Differs},
		{"litert@1.0", form.Form{Op: "DIV", Types: "int8:q>int8:q"}, runtimes.Fails},
		// No witness has these mixes of traits.
		{"lite@2.14", form.Form{Op: "REVERSE_V2", Types: "float32>float32", Traits: []form.Trait{"computed-params", "rank-6", "several-axes"}}, runtimes.Differs},
		{"lite@2.14", form.Form{Op: "REVERSE_V2", Types: "float32>float32", Traits: []form.Trait{"computed-params", "rank-5"}}, runtimes.Works},
		{"lite@2.10", form.Form{Op: "FULLY_CONNECTED", Types: perChannel, Traits: []form.Trait{"sparse"}}, runtimes.Unwitnessed},
		{"lite@2.10", form.Form{Op: "FULLY_CONNECTED", Types: "float32,int4:b>float32"}, runtimes.Unwitnessed},
	} {
		if got, _ := find(t, c.runtime).Judge(c.Form); got != c.want {
			t.Errorf("%s of %s on %s: %c, want %c", c.Op, c.Form, c.runtime, got, c.want)
		}
	}
}

// The lists there were taken from the same wheels by another program.
func TestVersionsAgreeWithTheSharedLists(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "lite/runtimes"), "*.tsv"))
	for _, file := range files {
		name := "lite@" + strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), ".tsv"), "tflite-runtime-")
		if strings.HasPrefix(name, "lite@1.") {
			continue
		}
		r := find(t, strings.Replace(name, "lite@ai-edge-litert-", "litert@", 1))
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			var want runtimes.Versions
			cells := strings.Fields(line)
			_, _ = fmt.Sscan(cells[2]+" "+cells[3], &want.Min, &want.Max) // "-" leaves 0.
			if got := r.Versions(tflite.Code{Op: tflite.Op(cells[1])}); got != want {
				t.Errorf("%s of %s: %v, want %v", cells[1], r, got, want)
			}
		}
	}
}
