//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/cli"
)

func TestUsersTextStaysTextInEveryReport(t *testing.T) {
	const name = "::error::x ##[error]y \u009b\u202e\x1b[2J\r\nforged"
	t.Chdir(t.TempDir())
	model, ops, report := name+".pbtxt", name+".ops", name+".jsonl"
	run := func(line string) (stdout, stderr string) {
		var out, errs strings.Builder
		args := strings.Fields(line)
		for i, arg := range args {
			args[i] = strings.NewReplacer("MODEL", model, "OPS", ops, "REPORT", report, "NAME", name).Replace(arg)
		}
		cli.Main(args, strings.NewReader(""), &out, &errs)
		return out.String(), errs.String()
	}
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write(model, fmt.Sprintf(`node { name: %q op: %[1]q device: %[1]q } node { name: "::error::z" op: "Mystery" input: %[1]q }`, name))
	write(ops, fmt.Sprintf(`op { name: "A" attr { name: "s" type: "string" default_value { s: %q } } deprecation { version: 1 explanation: %[1]q } }`, name))
	write("old.ops", `op { name: "A" }`)
	lines, _ := run("migrate MODEL NAME --to tf@1.14 --dry-run")
	write(report, lines)

	const all = "text json sarif junit github markdown html"
	acting := regexp.MustCompile(`(?m)^\s*(::|forged)|##\[|[\x1b\r\x{9b}\x{202e}]`)
	annotation := regexp.MustCompile(`(?m)^::(error|warning|notice) [^:\n]*title=[a-z-]+::[^\n\r\x1b\x{9b}\x{202e}]*$`)
	for line, formats := range map[string]string{
		"validate MODEL NAME --against tf@1.14":        all,
		"validate MODEL --against OPS":                 "text",
		"validate MODEL --against NAME":                "text",
		"check old.ops OPS --model MODEL":              all,
		"check old.ops OPS --policy NAME":              "text",
		"diff old.ops OPS":                             "text json",
		"inspect MODEL NAME":                           "text json",
		"migrate MODEL --to tf@1.14 --dry-run":         "text json",
		"migrate MODEL NAME --to tf@1.14 --dry-run":    "text json",
		"migrate MODEL --to tf@1.14 --rules NAME -o x": "text",
		"history show A --in OPS":                      "text json html",
		"snapshot add a@1 OPS --force":                 "text json",
		"snapshot export OPS -o NAME/x":                "text",
		"summarize REPORT":                             "text json markdown html",
		"summarize OPS":                                "text",
	} {
		for format := range strings.FieldsSeq(formats) {
			stdout, stderr := run(line + " --format " + format)
			if !strings.Contains(stdout+stderr, "forged") {
				t.Errorf("%s as %s does not show the name:\n%s%s", line, format, stdout, stderr)
			}
			if format == "github" {
				stdout = annotation.ReplaceAllString(stdout, "")
			}
			if found := acting.FindString(stdout + stderr); found != "" {
				t.Errorf("%s as %s lets %q through:\n%.1500s%s", line, format, found, stdout, stderr)
			}
		}
	}
}
