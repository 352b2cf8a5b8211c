package policies_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

var today = time.Date(2026, 6, 15, 23, 59, 0, 0, time.UTC)

func removed(op string) compat.Change {
	return compat.Change{Op: op, Rule: "op-removed", Breaks: compat.Backward | compat.Source}
}

func added(op string) compat.Change {
	return compat.Change{Op: op, Rule: "op-added", Breaks: compat.Forward}
}

func narrowed(op string, values ...string) compat.Change {
	return compat.Change{Op: op, Rule: "attr-values-removed", Subject: "T", Values: values, Breaks: compat.Backward}
}

func judge(t *testing.T, p *policies.Policy, ctx policies.Context, changes ...compat.Change) *policies.Verdict {
	t.Helper()
	ctx.Now = today
	v, err := p.Judge(changes, ctx)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// expect compares with the outcome, the bump, each severity and each problem.
func expect(t *testing.T, v *policies.Verdict, want string) {
	t.Helper()
	got := fmt.Sprintf("%s %s:", map[bool]string{true: "passed", false: "failed"}[v.Passed], v.RequiredBump)
	for _, r := range v.Rulings {
		got += " " + string(r.Severity)
	}
	for _, p := range v.Problems {
		got += " " + string(p.Rule)
	}
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSeveritiesAndBumps(t *testing.T) {
	deprecated := compat.Change{Op: "A", Rule: "op-deprecated", Breaks: compat.Source}
	stateful := compat.Change{Op: "A", Rule: "stateful-changed"}
	docs := compat.Change{Op: "A", Rule: "docs-changed"}
	for _, test := range []struct {
		policy  string
		changes []compat.Change
		want    string
	}{
		{"extends: backward", nil, "passed none:"},
		{"extends: backward", []compat.Change{docs}, "passed patch: info"},
		{"extends: backward", []compat.Change{added("A"), deprecated, stateful}, "passed minor: info warning warning"},
		{"extends: backward", []compat.Change{removed("A"), docs}, "failed major: error info"},
		{"extends: forward", []compat.Change{removed("A")}, "passed minor: info"},
		{"extends: source", []compat.Change{deprecated, narrowed("A", "x")}, "failed major: error info"},
		{"extends: strict", []compat.Change{stateful}, "failed minor: warning"},
		{"rules: {op-removed: error}", []compat.Change{removed("_A")}, "passed none: info"},
		{"rules: {op-removed: warning}", []compat.Change{removed("A")}, "passed major: warning"},
		{"rules: {op-deprecated: error}", []compat.Change{deprecated}, "failed minor: error"},
		{"ignore: ['Ex*']", []compat.Change{removed("Exp"), added("AnExp")}, "passed minor: info info"},
		{"overrides: [{ops: ['Ex*'], at_most: warning}]", []compat.Change{removed("Exp"), added("Exq")}, "passed major: warning info"},
		{"overrides: [{ops: ['*'], at_most: info}, {ops: [B], rules: {op-removed: error}}]",
			[]compat.Change{removed("A"), removed("B")}, "failed major: info error"},
	} {
		t.Run(test.policy, func(t *testing.T) {
			expect(t, judge(t, mustLoad(t, test.policy), policies.Context{}, test.changes...), test.want)
		})
	}
}

func TestWaivers(t *testing.T) {
	for waivers, want := range map[string]string{
		"":                                   "passed major: waived",
		"subject: T, values: [int64, int32]": "passed major: waived",
		"values: [int32] | values: [int64]":  "passed major: waived",
		"values: [int32]":                    "failed major: error",
		"values: []":                         "failed major: error waiver-unused",
		"values: [float]":                    "failed major: error waiver-unused",
		"subject: U":                         "failed major: error waiver-unused",
		"subject: ''":                        "failed major: error waiver-unused",
		"expires: 2026-06-15":                "passed major: waived",
		"expires: 2026-06-14":                "failed major: error waiver-expired",
		"expires: 2026-06-14 | ":             "passed major: waived waiver-expired",
		"values: [int32] | values: [int64], expires: 2020-01-01": "failed major: error waiver-expired",
	} {
		t.Run(waivers, func(t *testing.T) {
			text := "waivers:"
			for more := range strings.SplitSeq(waivers, "|") {
				text += "\n- {op: A, rule: attr-values-removed, reason: r, " + more + "}"
			}
			expect(t, judge(t, mustLoad(t, text), policies.Context{}, narrowed("A", "int32", "int64")), want)
		})
	}
	const unused = "waivers: [{op: B, rule: op-removed, reason: r}]"
	expect(t, judge(t, mustLoad(t, unused), policies.Context{}), "passed none: waiver-unused")
	expect(t, judge(t, mustLoad(t, "extends: strict\n"+unused), policies.Context{}), "failed none: waiver-unused")
	expect(t, judge(t, mustLoad(t, unused), policies.Context{}, narrowed("B", "x"), removed("A")), "failed major: error error waiver-unused")
}

func TestVersionRules(t *testing.T) {
	p := mustLoad(t, "major_allows_breaks: true\nenforce_bump: true\nrules: {docs-changed: error}")
	step := func(from, to string) policies.Context { return policies.Context{OldVersion: from, NewVersion: to} }
	expect(t, judge(t, p, step("1.4", "2.0"), removed("A")), "passed major: waived")
	expect(t, judge(t, p, step("1.4", "2.0"), compat.Change{Op: "A", Rule: "docs-changed"}), "failed patch: error")
	expect(t, judge(t, p, step("1.4", "1.5"), removed("A")), "failed major: error bump-too-small")
	expect(t, judge(t, p, step("2.0", "1.4"), removed("A")), "failed major: error bump-too-small")
	expect(t, judge(t, p, step("1.4", "1.4.1"), added("A")), "failed minor: info bump-too-small")
	expect(t, judge(t, p, step("1.4", "1.5"), added("A")), "passed minor: info")
	expect(t, judge(t, mustLoad(t, "extends: backward"), step("1.4", "2.0"), removed("A")), "failed major: error")
	v := judge(t, p, step("1.4", ""), removed("A"))
	if expect(t, v, "failed major: error"); len(v.Notes) != 1 {
		t.Errorf("got notes %q, want one on the skipped rules", v.Notes)
	}
}

func TestDeprecationWindow(t *testing.T) {
	p := mustLoad(t, "deprecation_window: 2\nmajor_allows_breaks: true")
	// A release is its version, with d where it deprecates A and x where it lacks it.
	for series, want := range map[string]string{
		"1.0 1.1d 1.2d":        "passed major: waived",
		"1.0d 1.1d 1.2x":       "passed major: waived",
		"1.0 1.1 1.2d":         "failed major: error",
		"1.0d 1.1d 1.2 1.3d":   "failed major: error",
		"1.0 1.1.0-rc1d 1.1d":  "failed major: error",
		"1.0d 1.1d 1.2x 1.3d ": "failed major: error",
		"":                     "failed major: error",
	} {
		ctx := policies.Context{OldVersion: "1.3", NewVersion: "2.0"}
		for name := range strings.FieldsSeq(series) {
			text := map[byte]string{'d': `op { name: "A" deprecation { version: 1 } }`, 'x': `op { name: "B" }`}[name[len(name)-1]]
			release, err := registry.Read(name, strings.NewReader(cmp.Or(text, `op { name: "A" }`)), registry.ReadOptions{})
			if err != nil {
				t.Fatal(err)
			}
			release.Version = strings.TrimRight(name, "dx")
			ctx.Releases = append(ctx.Releases, release)
		}
		t.Run(series, func(t *testing.T) { expect(t, judge(t, p, ctx, removed("A")), want) })
	}
}

func TestHarmlessChangesDoNotFail(t *testing.T) {
	p := mustLoad(t, "enforce_bump: true")
	ctx := policies.Context{OldVersion: "1.0", NewVersion: "1.1", Harmless: []bool{true, true}}
	expect(t, judge(t, p, ctx, removed("A"), removed("B")), "passed major: info info")
	ctx.Harmless[1] = false
	expect(t, judge(t, p, ctx, removed("A"), removed("B")), "failed major: info error")
}
