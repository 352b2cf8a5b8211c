package migrate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

func TestFormat1StillOpens(t *testing.T) {
	clean := string(must(os.ReadFile("testdata/format-1.yaml")))
	target := registry.New(registry.Release{Origin: "new"}, append(library("2", blur("BlurV2", "out", "size")).Ops(), tf("2.19.1").Op("Identity")))
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")} {
		options := migrate.Options{From: library("1", blur("Blur", "out", "radius")), Rules: must(migrate.ReadRules("f", strings.NewReader(text)))}
		same(t, len(options.Rules), 5)
		o := run(t, blurred("radius=i: 2"), target, options)
		o.has("y = BlurV2(x) size=5")
		same(t, o.report.Warnings[0], "BlurV2 is slower. [blur-size]")
		run(t, blurred("radius=i: 0"), target, options).has("y = Identity(x)")
		run(t, blurred("radius=i: 100"), target, options).refuses("y", "no window that wide")
	}
}

func TestFaultyRuleFiles(t *testing.T) {
	const head = "format: 1\nrules:\n- id: a\n  op: A\n"
	for text, want := range map[string]string{
		"":                                   "f: the file is empty",
		"rules: []":                          "f:1: the format version is missing",
		"later: 1\nformat: 2":                "f:2: format 2 is newer",
		"format: 1":                          "the file has no rules",
		"- format":                           "f:1: a rule file must hold keys and values",
		head:                                 "f:3: rule a needs exactly one result",
		head + "  renam: B":                  "f:5: unknown key \"renam\"\n  Did you mean rename?",
		head + "  Rename: B":                 "Did you mean rename?",
		head + "  op: B":                     `f:5: the key "op" is given twice`,
		head + "  become: B{k: 1}(x)":        "f:5: not valid YAML: mapping values are not allowed",
		head + "  become: B(x":               "f:5: cannot read",
		head + "  become: x + 1":             "f:5: become needs a call of an op",
		head + "  outputs: rnak(x)":          "f:5: unknown function rnak\n  Did you mean rank?",
		head + "  outputs: rank(x, y)":       "rank takes 1 arguments, not 2",
		head + "  outputs: x << 1":           "a part that rules cannot use",
		head + "  outputs: func() {}":        "a part that rules cannot use",
		head + "  when: !flag\n  rename: B":  "f:5: YAML reads a leading ! as a tag",
		head + "  when: ! flag\n  rename: B": "f:5: YAML reads a leading ! as a tag",
		head + "  require: [x]\n  rename: B": "f:5: an entry of require must hold keys and values",
		head + "  rename: {A: B}":            "names its ops itself",
		head + "  doc: &d [*d]":              "inside its own anchor",
		head + "  rename: B\n---\nformat: 1": "a second YAML document",
		head + "  rename: B\n- {id: a, op: C, rename: D}": `f:6: the id "a" is used twice`,
		"format: 1\ndefine: {Rank(x): x}":                 `f:2: cannot define "Rank(x)"`,
		head + "  outputs: " + strings.Repeat("-(", 3000): "longer than the limit",
		head + strings.Repeat("#", 4<<20):                 "larger than the limit",
	} {
		if _, err := migrate.ReadRules("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q\ngot %v, want %q", text, err, want)
		}
	}
}

// FuzzRules reads a rule file and runs it: a migration may fail, but a result
// must be valid.
func FuzzRules(f *testing.F) {
	for _, path := range append(must(filepath.Glob("rules/*.yaml")), "testdata/format-1.yaml") {
		f.Add(string(must(os.ReadFile(path))))
	}
	for _, e := range []string{"Split{num_split: 2}(0, features)[1][:1]", "einsum(\"...a->a\", list(features))", "cast(list(list(1), list(alpha)), half) * -input(0)"} {
		f.Add("format: 1\nrules:\n- id: a\n  op: LeakyRelu\n  outputs: >-\n    " + e)
	}
	known := []*registry.Registry{tf("1.10.0"), tf("2.19.1")}
	text := input("x") + node("y", "LeakyRelu", "x", float) + node("z", "Softmax", "y", float)
	f.Fuzz(func(t *testing.T, file string) {
		parsed, err := migrate.ReadRules("f", strings.NewReader(file))
		if err != nil {
			return
		}
		model := must(graph.Read("model", strings.NewReader(text)))
		report, err := migrate.Migrate(t.Context(), model, known[0], migrate.Options{Known: known, Rules: parsed})
		if err == nil && !report.Refused() && !graph.Valid(graph.Validate(reread(t, model), known[0], graph.ValidateOptions{})) {
			t.Error("the result is not valid")
		}
	})
}

// FuzzModels migrates damaged models, which must never cause a panic.
func FuzzModels(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/cases/*.pb")) {
		if data := must(os.ReadFile(path)); len(data) < 6000 {
			f.Add(data)
		}
	}
	known := []*registry.Registry{tf("1.1.0"), tf("1.5.1"), tf("2.19.1")}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, target := range known[1:] {
			model, err := graph.Read("model", strings.NewReader(string(data)))
			if err != nil {
				return
			}
			if _, err := migrate.Migrate(t.Context(), model, target, migrate.Options{Known: known, Modernize: true}); err != nil {
				t.Errorf("a built-in rule was blamed: %v", err)
			}
		}
	})
}

func TestRulesAreCheckedAgainstTheRegistries(t *testing.T) {
	for text, want := range map[string]string{
		"op: LeakyRleu, rename: Relu":                         "no registry in use has op LeakyRleu\n  Did you mean LeakyRelu?",
		"op: LeakyRelu, outputs: 'Maxmum(features, 0)'":       "Did you mean Maximum?",
		"op: LeakyRelu, outputs: 'Maximum(feetures, 0)'":      "has no input or attr feetures\n  Did you mean features?",
		"op: LeakyRelu, outputs: Maximum(features)":           "Maximum takes 2 inputs, not 1",
		"op: LeakyRelu, become: 'Self{alfa: 1}(features)'":    "has no attr alfa\n  Did you mean alpha?",
		"op: SharpenEdges, rename: Relu":                      "no registry in use has op SharpenEdges",
		"op: Tanh, settles: tanh-nam, rename: Relu":           "Did you mean tanh-nan?",
		`op: Relu, trigger: 'differs("none")', rename: Relu6`: "there is no behaviour none",
	} {
		faults, err := migrate.CheckRules(rules("- {id: a, "+text+"}"), []*registry.Registry{tf("2.19.1")})
		if err != nil {
			faults = append(faults, err)
		}
		if len(faults) != 1 || !strings.HasPrefix(faults[0].Error(), "rules.yaml:3: rule a") || !strings.Contains(faults[0].Error(), want) {
			t.Fatalf("%s: got %q, want %q", text, faults, want)
		}
		if nearMiss := strings.Contains(want, "Did you mean"); nearMiss != (err != nil) {
			t.Errorf("%s: the error is %v, and only a near miss is one", text, err)
		}
	}
}

func leakyWith(t *testing.T, file string) (outcome, error) {
	t.Helper()
	options := migrate.Options{Known: allReleases(), Rules: must(migrate.ReadRules("f", strings.NewReader("format: 1\n"+file)))}
	model := must(graph.Read("model", strings.NewReader(input("x")+node("y", "LeakyRelu", "x", float)+producer(2129))))
	report, err := migrate.Migrate(t.Context(), model, tf("1.10.1"), options)
	return outcome{t, model, report}, err
}

func TestAFilesOwnFunctionsHideLaterOnesAndKeysMerge(t *testing.T) {
	o, err := leakyWith(t, `
rules:
- &base {id: a, op: Elu, when: 'target < 38 && source > 38 && made_before(3000)', outputs: 'any(used(features), 1)'}
- {<<: *base, id: b, op: LeakyRelu, drop: alpha}
define:
  used(x): Relu(x)
  any(a, b): Relu6(a)`)
	same(t, err, nil)
	o.has("y/Relu_0 = Relu(x)", "y = Relu6(y/Relu_0)")
}

func TestAListThatDoublesCountsAgainstTheLimit(t *testing.T) {
	lets := "a0: list(1)"
	for i := range 40 {
		lets += fmt.Sprintf(", a%d: 'list(a%d, a%[2]d)'", i+1, i)
	}
	_, err := leakyWith(t, "rules:\n- {id: a, op: LeakyRelu, let: {"+lets+"}, outputs: features + a40}")
	if err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestRulesCallOpsInANamespace(t *testing.T) {
	from := library("1", `op { name: "Old" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "out" type: DT_FLOAT } attr { name: "N" type: "int" } }`)
	target := registry.New(registry.Release{Origin: "new"}, append(library("2", `op { name: "My>ScaleV2" input_arg { name: "x" type: DT_FLOAT }
		output_arg { name: "out" type: DT_FLOAT } }`).Ops(), tf("2.19.1").Ops()...))
	text := node("x", "Source") + node("y", "Old", "x", "N=i: 2")
	with := func(outputs string) migrate.Options {
		return migrate.Options{From: from, Rules: rules("- {id: a, op: Old, drop: N, outputs: '" + outputs + "'}")}
	}
	run(t, text, target, with("-My>ScaleV2(My>ScaleV2(x))")).has("y/My_ScaleV2_1 = My>ScaleV2(y/My_ScaleV2_0)", "y = Neg(y/My_ScaleV2_1)")
	run(t, text, target, with("cast(N>Size(x), float)")).has("y/Greater_2 = Greater(y/Const_1, y/Size_0)")
}
