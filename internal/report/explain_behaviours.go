package report

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/migrate"
)

// behavioursCommand stands for the commands that report behaviours.
const behavioursCommand = "validate and migrate"

// BehaviourFacts is what an Explanation of a behaviour adds.
type BehaviourFacts struct {
	// Pattern describes the nodes that it takes for the optimizer to act, with the affected one outermost.
	Pattern string `json:"pattern,omitempty"`
	// OneDNN says that the difference shows when oneDNN is on.
	OneDNN bool `json:"onednn,omitempty"`
	// When is the condition, in the rule language, that picks the affected nodes.
	When string `json:"when,omitempty"`
	// Certain picks those of which the graph shows that they get such Inputs.
	Certain string `json:"certain,omitempty"`
	Inputs  string `json:"inputs,omitempty"`
	Device  string `json:"device,omitempty"`
	// NonFinite says that --accept non-finite stands for this behaviour too.
	NonFinite bool `json:"non_finite,omitempty"`
	// MayFail says that the releases which fail stop with an error.
	MayFail bool `json:"may_fail,omitempty"`
	// Unstable lists the releases that a witness shows to disagree with themselves.
	Unstable []string `json:"unstable,omitempty"`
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
	// OneDNN is the result with oneDNN on, where that is another.
	OneDNN string `json:"onednn,omitempty"`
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
		facts.NonFinite, facts.MayFail = b.NonFinite, b.Stops()
		for _, o := range b.Unstable().Outcomes {
			if b.UnstableIn(releasename.LineOf(o.First)) {
				facts.Unstable = append(facts.Unstable, lineSpan(o.First, o.Last))
			}
		}
		facts.When, facts.Certain = conditionText(b.When), conditionText(b.Certain)
		for _, o := range witness.Outcomes {
			if run := (WitnessRun{Releases: lineSpan(o.First, o.Last), Result: resultOf(o)}); o.Ending != behaviour.Unsupported {
				if o.OneDNN != nil {
					run.OneDNN = resultOf(*o.OneDNN)
				}
				facts.Runs = append(facts.Runs, run)
			}
		}
		if facts.OneDNN = b.OneDNN; b.Pattern != nil {
			facts.Pattern = b.Pattern.String()
		}
		all = append(all, Explanation{ID: b.ID, Command: behavioursCommand, Summary: summaryOf(b), Ops: b.Ops, Behaviour: facts})
	}
	return all
}

func summaryOf(b *behaviour.Behaviour) string {
	switch {
	case b.OneDNN:
		return "A difference that oneDNN makes."
	case b.Pattern != nil:
		return "A fault of the optimizer, which takes several nodes."
	case !b.Changed():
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
	otherwise := "It refuses the node, unless you accept the difference."
	silent := !f.Sides[0].Fails && !f.Sides[len(f.Sides)-1].Fails
	switch {
	case f.OneDNN && silent:
		otherwise = "It gives an unstable caveat."
	case f.Pattern != "" && silent:
		return "For a move to a release that does this, it rewrites the node by " + spell(f.Rules[0]) + ". For a move from one, it gives an unstable caveat."
	case f.Pattern != "":
		return "It rewrites the node by " + spell(f.Rules[0]) + "."
	case f.Device != "" && f.Inputs == "":
		otherwise = "It refuses the node under --device cpu, and else gives a may-fail caveat."
	case f.Inputs == "" && !silent:
		otherwise = "It refuses the node."
	case f.MayFail && f.Certain != "":
		otherwise = "It refuses the node if the graph shows such inputs, and else gives a may-fail caveat."
	case f.MayFail:
		otherwise = "It gives a may-fail caveat."
	case len(f.Unstable) > 0:
		otherwise = "It gives an unstable caveat for a model from " + strings.Join(f.Unstable, " or ") + ". It refuses any other, unless you accept the difference."
	}
	if len(f.Rules) == 0 {
		return otherwise
	}
	var rules []string
	for _, rule := range f.Rules {
		rules = append(rules, spell(rule))
	}
	return "It rewrites the node by " + strings.Join(rules, ", ") + ". Where no rule applies, i" + otherwise[1:]
}

// sections writes the facts for a terminal.
func (f *BehaviourFacts) sections(ops []string, section func(title string, lines ...string)) {
	for _, side := range f.Sides {
		section(side.Releases, wrapWords(side.Does)...)
	}
	section("Ops", wrapWords(strings.Join(ops, ", "))...)
	section("Pattern", wrapWords(f.Pattern)...)
	section("Nodes", wrapWords(f.When)...)
	section("Device", wrapWords(f.Device)...)
	section("Inputs that differ", wrapWords(f.Inputs)...)
	lines := wrapWords(f.Witness)
	for _, run := range f.Runs {
		lines = append(lines, fmt.Sprintf("  %-13s %s", run.Releases, run.Result))
		if run.OneDNN != "" {
			lines = append(lines, fmt.Sprintf("  %-13s %s", "  with oneDNN", run.OneDNN))
		}
	}
	section("Witness", lines...)
	section("What migrate does", wrapWords(f.remedy(func(rule string) string { return rule }))...)
}
