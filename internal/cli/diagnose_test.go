package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/opcompat/opcompat/internal/cli"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

func exitOf(args ...string) (code int, output string) {
	var out bytes.Buffer
	return cli.Main(args, strings.NewReader(""), &out, &out), out.String()
}

// causes has, for each case with a log, the rule that names its error and a release that prints it.
var causes = map[string][2]string{
	"addons-mish":                {"unknown-op", "2.15"},
	"dilated-transposed-conv":    {"kernel-behaviour", "2.15"},
	"grouped-conv-fused":         {"kernel-behaviour", "2.7"},
	"keras3-cudnn-lstm":          {"no-kernel", "2.22"},
	"onednn-depthwise-dilation":  {"kernel-behaviour", "2.19"},
	"onednn-depthwise-strides":   {"kernel-behaviour", "2.19"},
	"parameter-server-devices":   {"device-placement", "2.15"},
	"tensorrt-engine":            {"unknown-op", "1.15"},
	"xla-call-module-platform":   {"compiler-fails", "2.22"},
	"xla-call-module-version-10": {"compiler-fails", "2.19"},
	"checkpoint-renamed-keys":    {"broken-checkpoint", "1.15"},
	"horovod-training-nodes":     {"unknown-op", "1.15"},
	"hub-v1-module":              {"missing-tags", "2.19"},
	"table-never-initialized":    {"uninitialized-table", "1.15"},
	"vocabulary-absolute-path":   {"outside-file", "2.15"},
}

func TestTheNextCommandCuresTheErrorOfEachRealLog(t *testing.T) {
	folder, _ := filepath.Abs(sharedtest.Path(t, "cases"))
	logs, _ := filepath.Glob(filepath.Join(folder, "*", "*", "error.log"))
	if len(logs) < len(causes) {
		t.Fatalf("found %d logs", len(logs))
	}
	for _, log := range logs {
		name := filepath.Base(filepath.Dir(log))
		t.Run(name, func(t *testing.T) {
			var c struct {
				Model     string
				Flags     []string
				MayRefuse json.RawMessage `json:"may_refuse"`
			}
			if data, err := os.ReadFile(filepath.Join(filepath.Dir(log), "case.json")); err != nil || json.Unmarshal(data, &c) != nil {
				t.Fatal("case.json cannot be read")
			}
			t.Chdir(t.TempDir())
			model, target := filepath.Join(filepath.Dir(log), c.Model), "tf@"+causes[name][1]
			var d struct {
				Findings []struct{ Rule string }
				Next     []string
			}
			_, output := exitOf("diagnose", log, "--model", model, "--runtime", target, "--format", "json")
			if json.Unmarshal([]byte(output), &d) != nil || len(d.Findings) != 1 || d.Findings[0].Rule != causes[name][0] {
				t.Fatalf("want one %s, got\n%s", causes[name][0], output)
			}
			next, _ := shellquote.Split(d.Next[0])
			code, output := exitOf(next[1:]...)
			if next[1] == "migrate" {
				if valid, findings := exitOf("validate", next[len(next)-1], "--against", target, "--device", "cpu"); code != 0 || valid != 0 {
					t.Errorf("%s does not cure it:\n%s%s", d.Next[0], output, findings)
				}
				return
			}
			// Any other command is right only where migrate knows no cure, and must run.
			broken, _ := exitOf("validate", model, "--against", target, "--device", "cpu")
			refused, _ := exitOf(slices.Concat([]string{"migrate", model, "--to", target, "--dry-run"}, c.Flags)...)
			if code > 1 || broken == 1 && refused == 0 || string(c.MayRefuse) == "false" {
				t.Errorf("%s exits %d, and migrate %v exits %d:\n%s", d.Next[0], code, c.Flags, refused, output)
			}
		})
	}
}
