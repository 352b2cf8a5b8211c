package migrate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// blur spells an op from one float to another, with int attrs such as
// "radius" or "radius=3".
func blur(name, output string, attrs ...string) string {
	text := fmt.Sprintf(`op { name: %q input_arg { name: "image" type: DT_FLOAT } output_arg { name: %q type: DT_FLOAT }`, name, output)
	for _, attr := range attrs {
		name, value, hasDefault := strings.Cut(attr, "=")
		text += fmt.Sprintf(` attr { name: %q type: "int"`, name)
		if hasDefault {
			text += " default_value { i: " + value + " }"
		}
		text += " }"
	}
	return text + " }"
}

func blurred(attrs ...string) string {
	return node("x", "Source") + node("y", "Blur", append([]string{"x"}, attrs...)...)
}

func TestDefaultsNeedNoRule(t *testing.T) {
	without, three := library("1", blur("Blur", "out")), library("2", blur("Blur", "out", "radius=3"))
	five, required := library("3", blur("Blur", "out", "radius=5")), library("4", blur("Blur", "out", "radius"))
	known := []*registry.Registry{without, three, five, required}
	for _, c := range []struct {
		name          string
		from, to      *registry.Registry
		attrs         []string
		want, refusal string
	}{
		{name: "dropped at its default", from: three, to: without, attrs: []string{"radius=i: 3"}, want: "y = Blur(x)"},
		{name: "not dropped otherwise", from: three, to: without, attrs: []string{"radius=i: 4"}, refusal: "no attr radius, which is 4"},
		{name: "written where the default differs", from: three, to: five, want: "y = Blur(x) radius=3"},
		{name: "written where the default is gone", from: five, to: required, want: "y = Blur(x) radius=5"},
		{name: "left out where the default holds", from: without, to: three, want: "y = Blur(x)"},
		{name: "the first default is the old behaviour", from: without, to: five, want: "y = Blur(x) radius=3"},
		{name: "a later default is not", from: five, to: without, refusal: "no attr radius, which is 5"},
		{name: "the source must be clear", to: required, refusal: "--from"},
		{name: "unless the attr is written", to: required, attrs: []string{"radius=i: 5"}, want: "y = Blur(x) radius=5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := run(t, blurred(c.attrs...)+producer(30), c.to, migrate.Options{From: c.from, Known: known})
			if c.refusal != "" {
				o.refuses("y", c.refusal)
				return
			}
			o.has(c.want)
			same(t, o.model.Graphs[0].Producer, 30)
			same(t, strings.Contains(strings.Join(o.report.Warnings, ""), "keeps its versions"), true)
		})
	}
}

func TestOwnOpListIsTheSourceAndIsReplaced(t *testing.T) {
	target := library("3", blur("Blur", "out", "radius=5"))
	meta := "meta_info_def { tags: 'serve' stripped_op_list { " + blur("Blur", "out", "radius=3") + blur("Unused", "out") + " } } graph_def { " + blurred() + " }"
	o := run(t, meta, target, migrate.Options{})
	o.has("y = Blur(x) radius=3")
	written := reread(t, o.model).Graphs[0].Meta
	same(t, written.Tags, []string{"serve"})
	same(t, string(must(written.Ops.MarshalText())), string(must(target.MarshalText())))
}

func TestOutputsAreRespeltInFunctions(t *testing.T) {
	body := function(`output_arg { name: "r" type: DT_FLOAT }`, `ret { key: "r" value: "b:out:0" }`, node("a", "Blur", "x"), node("b", "Blur", "a:out", "^a"))
	o := run(t, node("x", "Source")+node("call", "f", "x")+body, library("2", blur("Blur", "result")), migrate.Options{From: library("1", blur("Blur", "out"))})
	o.has("b = Blur(a:result:0, ^a)", "call = f(x)")
	same(t, reread(t, o.model).Graphs[0].Functions[0].Ret, map[string]string{"r": "b:result:0"})
}

func TestReorderedInputsAreRefused(t *testing.T) {
	minus := func(version, first, second string) *registry.Registry {
		return library(version, fmt.Sprintf(`op { name: "Minus" input_arg { name: %q type: DT_FLOAT } input_arg { name: %q type: DT_FLOAT } }`, first, second))
	}
	text := node("a", "Source") + node("b", "Source") + node("y", "Minus", "a", "b")
	options := migrate.Options{From: minus("1", "left", "right")}
	run(t, text, minus("2", "from", "take"), options).has("y = Minus(a, b)")
	run(t, text, minus("2", "right", "left"), options).refuses("y", "another order")
	options.Rules = rules("- {id: swap, op: Minus, become: 'Minus(right, left)'}")
	run(t, text, minus("2", "right", "left"), options).has("y = Minus(b, a)")
}

func TestRulesChainThroughAnOpThatNoRegistryHas(t *testing.T) {
	options := migrate.Options{From: library("1", blur("Blur", "out", "radius=3")), Rules: rules(`
- {id: one, op: Blur, rename: BlurV2}
- {id: two, op: BlurV2, rename: BlurV3, attrs: {size: 2 * radius + 1}}`)}
	o := run(t, blurred(), library("3", blur("BlurV3", "out", "size=1")), options)
	o.has("y = BlurV3(x) size=7")
	same(t, o.report.Rewrites, []migrate.Rewrite{{Rule: "one", Nodes: 1}, {Rule: "two", Nodes: 1}})
}

func TestRuleThatWouldLoseAnAttrDoesNotApply(t *testing.T) {
	target := library("2", blur("BlurV2", "out"))
	for _, result := range []string{"rename: BlurV2", "outputs: BlurV2(image)"} {
		options := migrate.Options{From: library("1", blur("Blur", "out", "radius=3")), Rules: rules("- {id: r, op: Blur, " + result + "}")}
		run(t, blurred("radius=i: 3"), target, options).has("y = BlurV2(x)")
		run(t, blurred("radius=i: 4"), target, options).refuses("y", "attr radius")
		options.Rules = rules("- {id: r, op: Blur, drop: radius, " + result + "}")
		run(t, blurred("radius=i: 4"), target, options).has("y = BlurV2(x)")
	}
}

func TestFaultsInRulesAreErrorsWithTheirLine(t *testing.T) {
	from, target := library("1", blur("Blur", "out")), library("2", blur("BlurV2", "out", "size=1"))
	for text, want := range map[string]string{
		"- {id: a, op: Blur, rename: Other}\n- {id: b, op: Other, rename: Blur}": "rules.yaml:3: the rules loop on node y: a -> b -> a",
		"- id: a\n  op: Blur\n  become: BlurV2(imag)":                            "rules.yaml:5: rule a, on node y: Blur has no input or attr imag",
		"- id: a\n  op: Blur\n  become: BlurV2(image, 2)":                        "rules.yaml:5: rule a, on node y: BlurV2 takes 1 inputs, not 2",
		"- id: a\n  op: Blur\n  become: 'BlurV2{size: true}(image)'":             "attr size of BlurV2 takes a int, not true",
		"- id: a\n  op: Blur\n  when: 3\n  rename: BlurV2":                       "rules.yaml:5: rule a, on node y: expected true or false, not 3",
		"- {id: a, op: Blur, let: {v: v}, outputs: v}":                           "refers to itself",
		"- {id: a, op: Blur, outputs: 'each(i, 2000000000, i)'}":                 "too large",
	} {
		model := must(graph.Read("model", strings.NewReader(blurred())))
		_, err := migrate.Migrate(t.Context(), model, target, migrate.Options{From: from, Rules: rules(text)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestAttrThatIsOnlyTestedIsNotLost(t *testing.T) {
	options := migrate.Options{From: library("1", blur("Blur", "out", "radius=3")),
		Rules: rules("- {id: r, op: Blur, when: radius == 4, outputs: 'choose(radius > 9, image, Self(image))'}")}
	model := must(graph.Read("model", strings.NewReader(blurred("radius=i: 4"))))
	if _, err := migrate.Migrate(t.Context(), model, library("2", blur("Blur", "out")), options); err == nil || model.Changed() {
		t.Error("the radius was dropped")
	}
}
