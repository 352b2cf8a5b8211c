package report

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/migrate"
)

// behavioursCommand stands for the commands that report behaviours.
const behavioursCommand = "validate and migrate"

// BehaviourFacts is what an Explanation of a behaviour adds.
type BehaviourFacts struct {
	// When is the condition, in the rule language, that picks the affected nodes.
	When string `json:"when,omitempty"`
	// Certain picks those of which the graph shows that they get such Inputs.
	Certain string `json:"certain,omitempty"`
	Inputs  string `json:"inputs,omitempty"`
	Device  string `json:"device,omitempty"`
	// Sides has the older behaviour first.
	Sides []BehaviourSide `json:"sides"`
	// Rules lists the rules of migrate that rewrite such a node.
	Rules   []string     `json:"rules,omitempty"`
	Witness string       `json:"witness"`
	Runs    []WitnessRun `json:"runs"`
}

// BehaviourSide is what some releases do.
type BehaviourSide struct {
	Releases string `json:"releases"`
	Does     string `json:"does"`
	Fails    bool   `json:"fails"`
}

// WitnessRun is what some releases made of a witness.
type WitnessRun struct {
	Releases string `json:"releases"`
	Result   string `json:"result"`
}

func behaviourExplanations() []Explanation {
	rules := migrate.BuiltInRules()
	var all []Explanation
	for _, b := range behaviour.All() {
		witness := b.Witnessed()
		facts := &BehaviourFacts{Inputs: b.Inputs, Device: string(b.Device), Sides: sidesOf(b), Witness: witness.Call}
		for _, rule := range rules {
			if rule.Mends(b.ID) {
				facts.Rules = append(facts.Rules, rule.ID)
			}
		}
		facts.When, facts.Certain = conditionText(b.When), conditionText(b.Certain)
		for _, o := range witness.Outcomes {
			if o.Ending != behaviour.Unsupported {
				facts.Runs = append(facts.Runs, WitnessRun{lineSpan(o.First, o.Last), resultOf(o)})
			}
		}
		all = append(all, Explanation{ID: b.ID, Command: behavioursCommand, Summary: summaryOf(b), Ops: b.Ops, Behaviour: facts})
	}
	return all
}

func summaryOf(b *behaviour.Behaviour) string {
	if b.Since == 0 && b.ChangedIn == 0 {
		return "A limit of a kernel, which its signature does not show."
	}
	return "A change of a kernel, which its signature does not show."
}

func conditionText(condition *rulelang.Expr) string {
	if condition == nil {
		return ""
	}
	return strings.Join(strings.Fields(condition.Source), " ")
}

func sidesOf(b *behaviour.Behaviour) []BehaviourSide {
	before := BehaviourSide{"Every release", b.Before, b.Fails == behaviour.Before}
	after := BehaviourSide{"", b.After, b.Fails == behaviour.After}
	switch {
	case b.Since == 0 && b.ChangedIn == 0:
		return []BehaviourSide{before}
	case b.Since == 0:
		before.Releases, after.Releases = "Before "+b.ChangedIn.String(), "From "+b.ChangedIn.String()
	case b.ChangedIn == 0:
		before.Releases, after.Releases = "From "+b.Since.String(), "Before "+b.Since.String()
		return []BehaviourSide{after, before}
	default:
		before.Releases = fmt.Sprintf("From %s, before %s", b.Since, b.ChangedIn)
		after.Releases = "Earlier and later"
	}
	return []BehaviourSide{before, after}
}

func lineSpan(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

func resultOf(o behaviour.Outcome) string {
	switch o.Ending {
	case behaviour.Fails:
		return "fails: " + o.Shown
	case behaviour.Crashes:
		return "crashes or hangs"
	default:
		return o.Shown
	}
}

// remedy says what migrate does with an affected node.
func (f *BehaviourFacts) remedy(spell func(rule string) string) string {
	otherwise := "refuses"
	switch {
	case f.Certain != "":
		otherwise = "refuses if the graph shows such inputs, and else gives a caveat"
	case f.Inputs != "":
		otherwise = "gives a caveat"
	case f.Device != "":
		otherwise = "refuses under --device cpu, and else gives a caveat"
	}
	if len(f.Rules) == 0 {
		return strings.ToUpper(otherwise[:1]) + otherwise[1:] + "."
	}
	var rules []string
	for _, rule := range f.Rules {
		rules = append(rules, spell(rule))
	}
	return "Rewrites by " + strings.Join(rules, ", ") + ". Where no rule applies, it " + otherwise + "."
}

// sections writes the facts for a terminal.
func (f *BehaviourFacts) sections(ops []string, section func(title string, lines ...string)) {
	for _, side := range f.Sides {
		section(side.Releases, wrapWords(side.Does)...)
	}
	section("Ops", wrapWords(strings.Join(ops, ", "))...)
	section("Nodes", wrapWords(f.When)...)
	section("Device", wrapWords(f.Device)...)
	section("Inputs that differ", wrapWords(f.Inputs)...)
	lines := wrapWords(f.Witness)
	for _, run := range f.Runs {
		lines = append(lines, fmt.Sprintf("  %-13s %s", run.Releases, run.Result))
	}
	section("Witness", lines...)
	section("What migrate does", wrapWords(f.remedy(func(rule string) string { return rule }))...)
}
