package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

var updateRules = flag.Bool("update", false, "write docs/ops/rules.md anew")

// awkward is text that means something to each of the formats.
const awkward = "_a\x1b[2J\r\n::error::x ##[error]y 100% </td><script>window.ran=1</script> ]]> `b` **c** [d](e.html) @user #12 www.example.com :x: {0} \u202e"

func awkwardFindings() report.Findings {
	item := report.Finding{
		Rule: "op-removed", Op: awkward, Subject: awkward, Message: awkward, Effect: "For " + awkward, Reason: "As " + awkward,
		Details: []string{"Hits " + awkward}, Witness: awkward, File: "my ops,v2:%.pbtxt", Line: 7, Place: "At " + awkward,
	}
	f := report.Findings{
		Command: "check", Title: awkward, Verdict: "Failed: 2 errors.", Facts: []report.Fact{{Name: "Old", Value: awkward}}, Notes: []string{"On " + awkward},
		Rules: []report.Explanation{{ID: "op-removed", Summary: "An op is gone.", Why: "Graphs fail."}},
	}
	for _, level := range []report.Level{report.LevelInfo, report.LevelWaived, report.LevelWarning, report.LevelError, report.LevelError} {
		item.Level, item.Fails = level, level == report.LevelError
		f.Items = append(f.Items, item)
	}
	return f
}

func written(t *testing.T, write func(io.Writer, report.Findings) error, f report.Findings) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, f); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func checked(t *testing.T, oldName, newName string) report.Findings {
	t.Helper()
	result, err := new(opcompat.Resolver).Check(oldName, newName, registries.CheckOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return report.CheckFindings(result)
}

func TestCheckTextIsInertAndColouredOnlyOnRequest(t *testing.T) {
	text := func(colour bool) string {
		return written(t, func(w io.Writer, f report.Findings) error {
			return report.CheckText(w, f, report.Style{Colour: colour}, true)
		}, awkwardFindings())
	}
	plain, coloured := text(false), text(true)
	if strings.ContainsAny(plain, "\x1b\r\u202e") || regexp.MustCompile(`(?m)^\s*::`).MatchString(plain) {
		t.Errorf("a user's text can act on the terminal:\n%s", plain)
	}
	if !strings.HasPrefix(coloured, "\x1b[31merror") || regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("colour changes the text:\n%q", coloured)
	}
}

func TestGitHubKeepsEachFindingInOneCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	var commands []string
	for line := range strings.Lines(written(t, report.GitHub, awkwardFindings())) {
		command, rest, _ := strings.Cut(line, " ")
		if command == "opcompat:" && !strings.Contains(rest, "##[") {
			continue
		}
		commands = append(commands, command)
		if !strings.HasPrefix(rest, "file=my ops%2Cv2%3A%25.pbtxt,line=7,title=op-removed::") || !strings.Contains(rest, "100%25") || strings.ContainsAny(rest, "\r\x1b") {
			t.Errorf("badly escaped: %q", line)
		}
	}
	if got := strings.Join(commands, " "); got != "::error ::error ::warning ::notice" {
		t.Errorf("got the commands %s", got)
	}
}

func TestJUnit(t *testing.T) {
	var got struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure *struct {
				Message string `xml:"message,attr"`
			} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(written(t, report.JUnit, awkwardFindings())), &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 5 || got.Failures != 2 || len(got.Cases) != 5 {
		t.Fatalf("got %+v", got)
	}
	if c := got.Cases; c[0].Name == c[1].Name || c[2].Failure != nil || c[3].Skipped == nil ||
		c[1].Failure.Message != words.Printable(awkward+": "+awkward) {
		t.Errorf("got %+v", c)
	}
	if empty := written(t, report.JUnit, report.Findings{Passed: true}); !strings.Contains(empty, `tests="1" failures="0"`) {
		t.Errorf("a clean result gives %s", empty)
	}
}

func TestSARIF(t *testing.T) {
	t.Chdir(t.TempDir())
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level string
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, report.SARIF, awkwardFindings())), &log); err != nil {
		t.Fatal(err)
	}
	run, got := log.Runs[0], log.Version
	for _, r := range run.Results {
		got += fmt.Sprint(" ", r.Level)
		if uri := r.Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "./my%20ops,v2:%25.pbtxt" || r.RuleID != run.Tool.Driver.Rules[0].ID {
			t.Errorf("got %s at %s", r.RuleID, uri)
		}
		if !strings.Contains(r.Message.Text, "{{0}}") || !strings.Contains(r.Message.Text, `\[d\](e.html)`) {
			t.Errorf("a viewer would see a placeholder or a link in %s", r.Message.Text)
		}
	}
	if want := "2.1.0 error error warning note"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if empty := written(t, report.SARIF, report.Findings{Verdict: "Passed."}); !strings.Contains(empty, `"results": []`) {
		t.Errorf("a clean result gives %s", empty)
	}
}

func TestMarkdownRendersUsersTextAsText(t *testing.T) {
	if _, err := exec.LookPath("cmark-gfm"); err != nil {
		t.Skip("skipped: needs GitHub's Markdown renderer, cmark-gfm, on PATH")
	}
	render := exec.Command("cmark-gfm", "--unsafe", "-e", "autolink", "-e", "strikethrough", "-e", "table")
	render.Stdin = strings.NewReader(written(t, report.Markdown, awkwardFindings()))
	html, err := render.Output()
	if err != nil {
		t.Fatal(err)
	}
	prose := regexp.MustCompile(`<code>[^<]*</code>|</?(h2|h3|p|ul|li|strong)>`).ReplaceAll(html, nil)
	if bytes.ContainsAny(prose, "<>@#*`[") || !bytes.Contains(html, []byte("<code>**c**</code>")) {
		t.Errorf("markup got through:\n%s", html)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	f := report.Findings{Verdict: "Failed.", Notes: []string{strings.Repeat("note ", 1e5)}}
	for i := range 5000 {
		f.Items = append(f.Items, report.Finding{Level: report.LevelInfo, Rule: "r", Op: "Op", Message: fmt.Sprint("harmless change ", i)})
	}
	f.Items = append(f.Items, report.Finding{Level: report.LevelError, Rule: "r", Op: "Last", Message: strings.Repeat("grave ", 1e5)})
	text := written(t, report.Markdown, f)
	want := fmt.Sprintf("Left out for length: %d findings", 5000-strings.Count(text, "harmless change"))
	if len(text) > 65536 || !strings.Contains(text, "`Last`: grave") || !strings.Contains(text, want) {
		t.Errorf("got %d bytes, ending %s", len(text), text[len(text)-200:])
	}
}

func TestRulesPageIsCurrent(t *testing.T) {
	const path = "../../docs/ops/rules.md"
	rules, err := report.Explanations()
	if err != nil {
		t.Fatal(err)
	}
	var want bytes.Buffer
	if err := report.RulesMarkdown(&want, rules); err != nil {
		t.Fatal(err)
	}
	if *updateRules {
		if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Error("docs/ops/rules.md is stale: run go test ./internal/report -run RulesPage -update")
	}
}
