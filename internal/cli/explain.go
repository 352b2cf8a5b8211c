package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "List the rules of each command and the behaviours of kernels, or explain one",
		Example: "  opcompat explain attr-values-removed\n  opcompat explain integer-mean",
		Args:    withUsage(cobra.MaximumNArgs(1)),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			rules, _ := report.Explanations()
			return explainedIDs(rules), cobra.ShellCompDirectiveNoFileComp
		},
	}
	chosen := formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rules, err := report.Explanations()
		if err == nil && len(args) > 0 {
			rules, err = rulesNamed(args[0], rules)
		}
		switch style := a.style(); {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.RulesJSON(a.stdout, rules)
		case len(args) == 0:
			return report.RuleList(a.stdout, rules, style)
		default:
			return report.RuleText(a.stdout, rules, style)
		}
	}
	return cmd
}

// rulesNamed also takes an ID in the brackets that reports put around it.
func rulesNamed(name string, rules []report.Explanation) ([]report.Explanation, error) {
	ids := explainedIDs(rules)
	id := strings.Trim(name, "[]")
	if rules = slices.DeleteFunc(rules, func(r report.Explanation) bool { return !strings.EqualFold(r.ID, id) }); len(rules) > 0 {
		return rules, nil
	}
	err := inputerr.At("", 0, "there is no rule %.100q", name)
	if near := words.Nearest(id, ids, 1); near != nil {
		return nil, err.Try("Did you mean %s?", near[0])
	}
	return nil, err.Try("For the list, run: opcompat explain")
}

func explainedIDs(rules []report.Explanation) []string {
	ids := make([]string, len(rules))
	for i, r := range rules {
		ids[i] = r.ID
	}
	return ids
}
