package report

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// CheckFindings converts the result of a check.
func CheckFindings(result *registries.CheckResult) Findings {
	f := Findings{
		Command: "check",
		Title:   fmt.Sprintf("Op changes from %s to %s", result.Old.Release, result.New.Release),
		Passed:  result.Passed,
		Facts: []Fact{
			{"Old", describeSide(result.Old, result.OldVersion)},
			{"New", describeSide(result.New, result.NewVersion)},
			{"Policy", describePolicy(result.Policy)},
		},
		Notes: result.Notes,
		Items: make([]Finding, 0, len(result.Changes)+len(result.Problems)),
		Rules: checkRules(),
		Signatures: func(op string) (before, after []string) {
			return definitionLines(result.Old, result.New, op)
		},
	}
	if len(result.Models) > 0 {
		f.Facts = append(f.Facts, Fact{"Models", describeModels(result)})
	}
	for i := range result.Changes {
		f.Items = append(f.Items, changeFinding(result, &result.Changes[i]))
	}
	for _, p := range result.Problems {
		f.Items = append(f.Items, Finding{
			Level: Level(p.Severity), Fails: result.Policy.Fails(p.Severity), Rule: string(p.Rule), Op: p.Op, Message: p.Message,
			File: cmp.Or(p.File, nearestFile(result, p.Op)), Line: p.Line, Place: fileAndLine(p.File, p.Line),
		})
	}
	f.Verdict = checkVerdict(result, f.addBehaviours(result))
	return f
}

func changeFinding(result *registries.CheckResult, c *registries.JudgedChange) Finding {
	at := c.Location
	f := Finding{
		Level: Level(c.Severity), Fails: result.Policy.Fails(c.Severity), Rule: string(c.Rule),
		Op: c.Op, Subject: c.Subject, Message: c.Message, Effect: c.Effect, Reason: c.Reason,
		Directions: c.Breaks.Names(), Witness: c.Witness, Details: hitLines(c.Hits),
		File: pathOnDisk(at.File), Line: at.Line, Place: fileAndLine(at.File, at.Line),
	}
	// The old side is often a revision or a snapshot. Its lines mean nothing in
	// the checkout, so a removed op is put on the new file as a whole.
	if at.InOld && f.File != at.File || f.File == "" {
		f.File, f.Line = nearestFile(result, c.Op), 0
	}
	if c.Waiver != nil && !c.Waiver.Expires.IsZero() {
		f.Reason += " (until " + c.Waiver.Expires.Format(time.DateOnly) + ")"
	}
	if c.Earlier != nil {
		f.Message += ", compared with " + c.Earlier.String()
	}
	return f
}

// nearestFile returns a file in the checkout for a finding with no line of its
// own there. A registry that was read from a folder has no one file.
func nearestFile(result *registries.CheckResult, name string) string {
	if file := pathOnDisk(result.New.File); file != "" {
		return file
	}
	for _, op := range [...]*registry.Op{result.New.Op(name), result.Old.Op(name)} {
		if op != nil && op.File != "" {
			if _, err := os.Stat(pathOnDisk(op.File)); err == nil {
				return pathOnDisk(op.File)
			}
		}
	}
	if result.Policy.IsBuiltIn() {
		return ""
	}
	return result.Policy.Name()
}

// hitLines names a few nodes of each model. The hits come model by model.
func hitLines(hits []registries.Hit) []string {
	var lines, nodes []string
	for i, hit := range hits {
		switch {
		case hit.Node != "" && hit.Function != "":
			nodes = append(nodes, hit.Node+" in "+hit.Function)
		case hit.Function != "":
			nodes = append(nodes, "the function "+hit.Function)
		default:
			nodes = append(nodes, cmp.Or(hit.Node, "the whole model"))
		}
		if i+1 == len(hits) || hits[i+1].Model != hit.Model {
			lines, nodes = append(lines, fmt.Sprintf("Hits %s: %s", hit.Model, words.Few(nodes, 5))), nil
		}
	}
	return lines
}

func describeModels(result *registries.CheckResult) string {
	hit := map[string]bool{}
	for _, c := range result.Changes {
		if c.Breaks.Has(result.Policy.Guards()) && !c.Ignored {
			hit[c.Op] = hit[c.Op] || len(c.Hits) > 0
		}
	}
	n := len(hit)
	maps.DeleteFunc(hit, func(_ string, isHit bool) bool { return !isHit })
	return fmt.Sprintf("%s, hit by %d of %s", words.Few(result.Models, 3), len(hit), words.Count(n, "broken op"))
}

// pathOnDisk returns the path in the checkout that a registry's File stands for.
func pathOnDisk(file string) string {
	if spec, ok := strings.CutPrefix(file, "git:"); ok {
		_, file, _ = strings.Cut(spec, ":")
	}
	if file == "-" {
		return ""
	}
	return file
}

func fileAndLine(file string, line int) string {
	if line == 0 || file == "" {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

func describeSide(reg *registry.Registry, version string) string {
	facts := []string{words.Count(len(reg.Ops()), "op")}
	if version != "" && version != reg.Version {
		facts = append(facts, "as version "+version)
	}
	if reg.GraphDefVersion != 0 {
		facts = append(facts, "GraphDef version "+strconv.Itoa(reg.GraphDefVersion))
	}
	if reg.Name != "" {
		facts = append(facts, reg.Origin)
	}
	return reg.String() + ", " + strings.Join(facts, ", ")
}

func describePolicy(p *policies.Policy) string {
	if p.IsBuiltIn() {
		return p.Name() + ", built in"
	}
	return fmt.Sprintf("%s, guarding %s", p.Name(), p.Guards())
}

func checkVerdict(result *registries.CheckResult, behaviours int) string {
	counts := map[policies.Severity]int{}
	for i := range result.Changes {
		counts[result.Changes[i].Severity]++
	}
	for _, p := range result.Problems {
		counts[p.Severity]++
	}
	var parts []string
	add := func(s policies.Severity, noun string) {
		if counts[s] > 0 {
			parts = append(parts, words.Count(counts[s], noun))
		}
	}
	add(policies.Error, "error")
	add(policies.Warning, "warning")
	if counts[policies.Warning] > 0 && result.Policy.Fails(policies.Warning) {
		parts[len(parts)-1] += " (warnings fail)"
	}
	add(policies.Waived, "waived change")
	if len(parts) == 0 {
		add(policies.Info, "change")
	} else {
		add(policies.Info, "other change")
	}
	if behaviours > 0 {
		parts = append(parts, words.Count(behaviours, "changed behaviour"))
	}
	outcome := "Failed"
	if result.Passed {
		outcome = "Passed"
	}
	return fmt.Sprintf("%s: %s. Required bump: %s.", outcome, cmp.Or(strings.Join(parts, ", "), "no changes"), result.RequiredBump)
}
