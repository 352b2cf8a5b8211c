package registries

import (
	"fmt"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// addBehaviourHits adds a problem for each changed behaviour that a model meets,
// as validate judges it. A check of models that passed on signatures alone would
// vouch for a model that computes something else.
func (result *CheckResult) addBehaviourHits(models []string) error {
	if !result.Old.BuiltIn || !result.New.BuiltIn || !result.Policy.Guards().Has(compat.Backward) {
		return nil
	}
	known, err := resolve.BuiltInReleases()
	if err != nil {
		return err
	}
	for _, name := range models {
		m, err := graph.Open(name)
		if err != nil {
			return err
		}
		for _, f := range graph.Validate(m, result.New, graph.ValidateOptions{From: result.Old, Known: func() []*registry.Registry { return known }}) {
			if f.Rule != graph.KernelBehaviour || result.Policy.Ignores(f.Op) {
				continue
			}
			p := policies.Problem{Rule: policies.BehaviourHit, Severity: policies.Warning, Op: f.Op, Message: fmt.Sprintf("%s meets the behaviour %s: %s", name, f.Subject, f.Message)}
			if f.IsError() {
				p.Severity = policies.Error
			}
			result.Problems, result.Passed = append(result.Problems, p), result.Passed && !result.Policy.Fails(p.Severity)
		}
		if err := m.Close(); err != nil {
			return err
		}
	}
	return nil
}
