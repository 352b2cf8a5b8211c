package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// Explanation describes a rule of any command.
type Explanation struct {
	ID string `json:"id"`
	// Command is the one that reports the rule.
	Command string `json:"command"`
	Summary string `json:"summary"`
	Why     string `json:"why,omitempty"`
	Avoid   string `json:"avoid,omitempty"`
	// Breaks lists the directions that a change under the rule can break.
	Breaks []string `json:"breaks,omitempty"`
	// Ops lists the ops that a rule of migrate looks at.
	Ops []string `json:"ops,omitempty"`
	// Refuses is true for a rule of migrate that only says why there is no rewrite.
	Refuses bool `json:"refuses,omitempty"`
	// Example is the lines of a diff, and Reported what check says of it.
	Example  []string `json:"example,omitempty"`
	Reported string   `json:"reported,omitempty"`
	// Behaviour is set for an entry of the table of behaviours.
	Behaviour *BehaviourFacts `json:"behaviour,omitempty"`
}

// Explanations returns every rule of every command, with its example.
func Explanations() ([]Explanation, error) {
	all := checkRules()
	for i, rule := range compat.Rules() {
		if err := all[i].illustrate(rule.Example); err != nil {
			return nil, err
		}
	}
	return slices.Concat(all, validationRules(), migrationRules(), liteRewrites(), engineCaveats, modelRules("diagnose", slices.Concat(diagnose.OwnRules(), diagnose.LiteRules())), behaviourExplanations()), nil
}

// checkRules starts with compat.Rules, in their order, and has no examples.
func checkRules() []Explanation {
	var all []Explanation
	for _, r := range append(compat.Rules(), policies.Rules()...) {
		all = append(all, Explanation{ID: string(r.ID), Command: "check", Summary: r.Summary, Why: r.Why, Avoid: r.Avoid, Breaks: r.Breaks.Names()})
	}
	return all
}

// validationRules describes the rules of validate.
func validationRules() []Explanation {
	return modelRules("validate", slices.Concat(graph.Rules(), judge.Rules()))
}

func modelRules(command string, rules []finding.Rule) []Explanation {
	var all []Explanation
	for _, r := range rules {
		all = append(all, Explanation{ID: string(r.ID), Command: command, Summary: r.Summary + ".", Why: r.Explanation})
	}
	return all
}

// engineCaveats describes the caveats that come from neither a behaviour nor a rule.
var engineCaveats = []Explanation{
	{
		ID: "needs-gpu", Command: "migrate", Summary: "A caveat: the target has no CPU kernel for a node.",
		Avoid: "Give --device gpu if the machine has one. With --device cpu the node is rewritten, or the model refused.",
	},
	{
		ID: "device-placement", Command: "migrate", Summary: "A caveat: a node asks for a device other than a CPU.",
		Avoid: "Give --device gpu if the machine has one. --device cpu clears such placements.",
	},
	{
		ID: "compiled-values", Command: "migrate", Summary: "A refusal: an op that XLA compiled would give other values.",
		Why: "XLA makes other random numbers from a seed than TensorFlow's own kernels do, and has changed them between releases. " +
			"The distribution is the same.",
		Avoid: "Choose a target that keeps the numbers, and leave out --freeze. If any numbers will do, pass --accept compiled-values.",
	},
	{
		ID: "uncompiled-checks", Command: "migrate", Summary: "A caveat: a function that XLA no longer compiles is stricter about its inputs.",
		Why:   "XLA skips assertions, and clamps or ignores an index that is out of range. TensorFlow's own kernels stop with an error.",
		Avoid: "Nothing needs doing if the model's inputs are in range.",
	},
	{
		ID: "uncompiled-choice", Command: "migrate", Summary: "A caveat: an op that XLA no longer compiles may settle otherwise what it leaves open.",
		Why:   "That is the sign of a singular vector or an eigenvector, a shift by more bits than there are, or whether a NaN wins an ArgMax.",
		Avoid: "Nothing needs doing if the model does not rely on such a choice.",
	},
	{
		ID: "unknown-module", Command: "migrate", Summary: "A refusal: a JAX module has a part that the target is not known to run.",
		Avoid: "Export it without that part. If you have seen it run in the target, pass --accept unknown-module.",
	},
	{
		ID: "unknown-default", Command: "migrate", Summary: "A caveat: a node leaves out an attr, and nothing says which default its source had.",
		Avoid: "Name the source with --from.",
	},
	{
		ID: "lost-gradient", Command: "migrate", Summary: "A caveat: a node computes the same, but training through it in Python would not.",
		Why:   "Either the target has no gradient for the op, or the node named its own gradient function, which cannot follow a rewrite into several nodes.",
		Avoid: "Nothing needs doing if the model only serves. To train it, choose a later target.",
	},
}

func migrationRules() []Explanation {
	var all []Explanation
	for _, r := range migrate.BuiltInRules() {
		all = append(all, Explanation{ID: r.ID, Command: "migrate", Summary: strings.TrimSpace(r.Doc), Ops: r.Ops, Refuses: r.Refuses})
	}
	return all
}

// illustrate runs the example through the differ, so that it cannot go stale.
func (e *Explanation) illustrate(example compat.Example) error {
	before, after, err := example.Registries()
	if err != nil {
		return err
	}
	summarised := func(lines []string, side *registry.Registry) []string {
		if op := side.Op("Example"); op != nil && op.Summary != "" {
			return append(lines, "  summary "+op.Summary)
		}
		return lines
	}
	was, now := definitionLines(before, after, "Example")
	e.Example = markedLines(summarised(was, before), summarised(now, after))
	for _, c := range compat.Diff(before, after) {
		if string(c.Rule) == e.ID {
			e.Reported = c.Message
			return nil
		}
	}
	return fmt.Errorf("the example of %s does not show its rule", e.ID)
}
