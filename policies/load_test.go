package policies_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/policies"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func loadText(t *testing.T, text string) (*policies.Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	write(t, path, text)
	return policies.Load(path)
}

func mustLoad(t *testing.T, text string) *policies.Policy {
	t.Helper()
	p, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBuiltInPolicies(t *testing.T) {
	want := map[string]string{
		"backward": "backward", "forward": "forward", "full": "backward, forward", "source": "source", "strict": "backward, forward, source",
	}
	files, _ := filepath.Glob("*.yaml")
	if len(files) != len(policies.BuiltIn()) {
		t.Errorf("the files %q are not the policies %q", files, policies.BuiltIn())
	}
	for _, name := range policies.BuiltIn() {
		p, err := policies.Load(strings.ToUpper(name))
		if err != nil {
			t.Fatal(err)
		}
		if p.Name() != name || !p.IsBuiltIn() || p.Guards().String() != want[name] || p.Fails(policies.Warning) != (name == "strict") {
			t.Errorf("%s is %s, and guards %s", name, p.Name(), p.Guards())
		}
	}
}

func TestFormat1StaysReadable(t *testing.T) {
	p, err := policies.Load("testdata/format-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if p.Guards() != compat.Backward|compat.Source || p.DeprecationWindow() != 2 || !p.Fails(policies.Warning) || !p.Excuses("1.0", "2.0") {
		t.Errorf("settings were lost: %+v", p)
	}
	v := judge(t, p, policies.Context{OldVersion: "1.0", NewVersion: "1.1"},
		narrowed("Scale", "int64"), narrowed("DebugX", "bool"), narrowed("ExperimentalX", "bool"), removed("ExperimentalY"),
		compat.Change{Op: "A", Rule: "docs-changed"}, compat.Change{Op: "A", Rule: "deprecation-lifted"})
	expect(t, v, "failed major: waived info warning info error warning bump-too-small")
}

func TestMistakesNameTheirLineAndRemedy(t *testing.T) {
	const waiver = "waivers:\n- op: A\n  rule: op-removed\n"
	for text, want := range map[string]string{
		"extends: full\nwaivrs: []":            "p.yaml:2: unknown key \"waivrs\"\n  Did you mean waivers?",
		"Rules: {}":                            "p.yaml:1: unknown key \"Rules\"\n  Did you mean rules?",
		"rules:\n  op-depreciated: error":      "p.yaml:2: unknown rule \"op-depreciated\"\n  Did you mean op-deprecated?",
		"rules:\n  op-added: eror":             "p.yaml:2: unknown severity \"eror\"\n  Did you mean error?",
		"rules:\n  op-added: warn":             "Did you mean warning?",
		"rules:\n  op-added: waived":           "Choose from: error, warning, info.",
		"rules:\n  op-added:":                  "p.yaml:2: op-added has no value",
		"rules:\n  op-added:error":             "p.yaml:2: rules must hold keys and values",
		"guard: [backwards]":                   "Did you mean backward?",
		"guard: []":                            "guard names no direction",
		"\nextends: stritc":                    "p.yaml:2: the policy",
		"extends: stritc":                      "Did you mean strict?",
		"extends: p.yaml":                      "goes round in a circle",
		"future: 1\nversion: 2":                "p.yaml:2: policy format 2 is not known",
		"ignore: Foo":                          "ignore must be a list",
		"ignore: ['[A']":                       "not a valid pattern",
		"ignore:\n- *Grad":                     "put quotes around text that starts with *",
		"rules:\n\top-added: info":             "p.yaml:2: not valid YAML",
		"ignore: [A]\nignore: [B]":             "p.yaml:2: the key \"ignore\" is given twice",
		"extends: full\n---\nextends: forward": "second YAML document",
		"enforce_bump: maybe":                  "must be true or false",
		"deprecation_window: -1":               "must be a whole number",
		"overrides:\n- at_most: info":          "p.yaml:2: an entry of overrides has no ops",
		"":                                     "the file is empty",
		"# nothing\n":                          "the file is empty",
		"---\n":                                "the file is empty",
		"- extends: full":                      "a policy must hold keys and values",

		waiver:                  "p.yaml:2: an entry of waivers has no reason",
		waiver + "  reason: ''": "the waiver's reason is empty",
		waiver + "  reason: r\n  expires: 01/02/2027":       "p.yaml:5: \"01/02/2027\" is not a date",
		waiver + "  reason: r\n  expires: 2027-02-30":       "is not a date",
		waiver + "  reason: r\n  expires:":                  "expires has no value",
		waiver + "  reason: r\n  expire: 2027-02-03":        "Did you mean expires?",
		"waivers: [{op: A*, rule: op-removed, reason: r }]": "a waiver names one op",
	} {
		if p, err := loadText(t, text); p != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for name, test := range map[string]struct{ text, want string }{
		"size":           {"# " + strings.Repeat("x", 4<<20), "larger than the limit of 4 MiB"},
		"nested aliases": {bomb, "aliases expand past the limit"},
		"long aliases":   {"ignore: [&a " + strings.Repeat("x", 1<<20) + ", *a, *a, *a, *a]", "aliases expand past the limit"},
		"endless alias":  {"rules: &a\n  <<: *a", "stands inside its own anchor"},
		"nesting":        {"ignore: " + strings.Repeat("[", 20000), "max depth"},
	} {
		t.Run(name, func(t *testing.T) {
			capped.Run(t, func(t *testing.T) {
				if _, err := loadText(t, test.text); err == nil || !strings.Contains(err.Error(), test.want) {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func TestChainOfExtendsHasALimit(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		dir, parent := t.TempDir(), "full"
		for n := 1; n <= 17; n++ {
			path := filepath.Join(dir, fmt.Sprint(n, ".yaml"))
			write(t, path, "extends: "+parent)
			parent = filepath.Base(path)
			if _, err := policies.Load(path); (err != nil && strings.Contains(err.Error(), "more than 16 files")) != (n == 17) {
				t.Errorf("%d files: got %v", n, err)
			}
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "extends: backward\nwaivers:\n  - op: A\n    rule: attr-values-removed\n    values: [true]\n    reason: r\n    expires: 2027-01-01\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, "---\n" + clean + "---\n", strings.ReplaceAll(clean, "\n", " \r\n\r\n"),
		strings.NewReplacer("backward", "Backward", "attr-values", "ATTR-VALUES", "2027-01-01", "'2027-01-01'").Replace(clean),
	} {
		expect(t, judge(t, mustLoad(t, text), policies.Context{}, narrowed("A", "true")), "passed major: waived")
	}
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	p := mustLoad(t, "waivers:\n- &w {op: A, rule: op-removed, reason: Gone.}\n- {<<: *w, op: B}")
	expect(t, judge(t, p, policies.Context{}, removed("A"), removed("B"), removed("C")), "failed major: waived waived error")
}

func TestExtendsIsRelativeToItsFileAndAddsUp(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "org", "base.yaml"), "extends: full\nignore: [A]\nrules: {op-removed: warning, docs-changed: error}")
	write(t, filepath.Join(dir, "team", "p.yaml"), "extends: ../org/base.yaml\nignore: [B]\nrules: {docs-changed: info}")
	p, err := policies.Load(filepath.Join(dir, "team", "p.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	v := judge(t, p, policies.Context{}, removed("A"), removed("B"), removed("C"), compat.Change{Op: "C", Rule: "docs-changed"}, added("D"))
	expect(t, v, "failed major: info info warning info error")
}

func FuzzLoad(f *testing.F) {
	sample, err := os.ReadFile("testdata/format-1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Add("waivers:\n- &w {op: A, rule: op-removed, reason: r}\n- {<<: [*w], op: B}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") { // a path to extend
			t.Skip()
		}
		if _, err := loadText(t, text); err != nil {
			return
		}
		change := narrowed("Fuzzed", "x")
		more, err := policies.AddWaivers("p.yaml", []byte(text), []policies.Waiver{policies.NewWaiver(change, "r", today)})
		if err != nil {
			return
		}
		v := judge(t, mustLoad(t, string(more)), policies.Context{}, change)
		if slices.Contains([]policies.Severity{policies.Error, policies.Warning}, v.Rulings[0].Severity) {
			t.Errorf("not waived by:\n%s", more)
		}
	})
}
