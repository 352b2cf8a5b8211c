package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/report"
)

func migrationLine(model, target, outcome, more string) string {
	return fmt.Sprintf(`{"schema":1,"model":%q,"target":{"name":"tf","version":%q},"outcome":%q%s}`+"\n", model, target, outcome, more)
}

func summarized(t *testing.T, lines ...string) *fleet.Summary {
	t.Helper()
	s, err := report.Summarize([]string{"-"}, strings.NewReader(strings.Join(lines, "")), false)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSummaryCountsModelsAndNotMentions(t *testing.T) {
	const caveat = `,"caveats":[{"id":"nan","kind":"may-fail","op":"Max","message":"m","count":2}],"rewrites":{"r":3}`
	s := summarized(t, "\ufeff",
		migrationLine("a", "1.15.5", "failed", `,"error":"a: interrupted"`),
		migrationLine("./a", "1.15.5", "skipped", caveat),
		migrationLine("b", "1.15.5", "migrated", caveat),
		migrationLine("c", "1.15.5", "refused", caveat+`,"blockers":[{"op":"X","node":"1","reason":"rare"},{"op":"X","node":"2","reason":"usual"}]`),
		migrationLine("d", "1.15.5", "refused", `,"blockers":[{"op":"X","node":"1","reason":"usual"},{"reason":"too large"}]`))
	want := fleet.RunSummary{
		Command: "migrate", Target: "tf@1.15.5", Models: 4, Passing: 2, WithCaveats: 2, Errors: []fleet.Obstacle{},
		Outcomes: map[string]int{"skipped": 1, "migrated": 1, "refused": 2}, Rewrites: map[string]int{"r": 6},
		Blockers: []fleet.Obstacle{
			{Subject: fleet.Subject{Op: "X"}, AloneIn: []string{"c"}, Message: "usual", OtherMessages: 1, Models: []string{"c", "d"}, Count: 2, Alone: 1, Nodes: 3},
			{Message: "too large", Models: []string{"d"}, Count: 1},
		},
		Caveats: []fleet.Obstacle{{Subject: fleet.Subject{ID: "nan", Kind: "may-fail", Op: "Max"}, AloneIn: []string{"a", "b"},
			Message: "m", Models: []string{"a", "b"}, Count: 2, Alone: 2, Nodes: 4}},
	}
	want.Causes, want.Results = want.Blockers, []fleet.Result{
		{Model: "a", Outcome: "skipped", Passed: true, Caveats: []string{"Max nan"}}, {Model: "b", Outcome: "migrated", Passed: true, Caveats: []string{"Max nan"}},
		{Model: "c", Outcome: "refused", Causes: []string{"X"}}, {Model: "d", Outcome: "refused", Causes: []string{"X", "too large"}},
	}
	if diff := cmp.Diff([]fleet.RunSummary{want}, s.Runs, cmpopts.EquateEmpty()); diff != "" || s.Models != 4 || s.Repeated != 1 || s.TakesAll != nil {
		t.Errorf("%d models, %d repeated (-want +got):\n%s", s.Models, s.Repeated, diff)
	}
}

func TestSummaryFindsTheTargetThatTakesAll(t *testing.T) {
	refused := func(model, target, nearest string) string {
		return migrationLine(model, target, "refused", `,"nearest_release":"tf@`+nearest+`"`)
	}
	planned := func(model, target string) string { return migrationLine(model, target, "planned", "") }
	first := []string{planned("a", "2.1.4"), refused("b", "2.1.4", "2.10.1"), refused("c", "2.1.4", "2.9.3")}
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the furthest, by version": {first, "&{tf@2.10.1 3 true false}"},
		"the furthest back":        {[]string{refused("a", "2.1.4", "1.9.0"), refused("b", "2.1.4", "1.15.5")}, "&{tf@1.9.0 2 true false}"},
		"both sides":               {append(slices.Clip(first), refused("d", "2.1.4", "1.15.5")), "<nil>"},
		"one with no way":          {append(slices.Clip(first), migrationLine("d", "2.1.4", "refused", "")), "<nil>"},
		"confirmed":                {append(slices.Clip(first), planned("a", "2.10.1"), planned("b", "2.10.1"), planned("c", "2.10.1")), "&{tf@2.10.1 3 false false}"},
		"refuted":                  {append(slices.Clip(first), refused("a", "2.10.1", "2.9.3"), planned("b", "2.10.1"), migrationLine("c", "2.10.1", "refused", "")), "<nil>"},
		"tried on only some":       {[]string{planned("a", "2.1.4"), planned("b", "2.9.3")}, "<nil>"},
	} {
		if got := fmt.Sprint(summarized(t, c.lines...).TakesAll); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSummaryTakesAPackageForOneBlocker(t *testing.T) {
	blockers := func(ops ...string) string { return `,"blockers":[{"op":"` + strings.Join(ops, `"},{"op":"`) + `"}]` }
	s := summarized(t,
		migrationLine("a", "1.10.1", "refused", blockers("CaseFoldUTF8", "MaxSpanningTree")),
		migrationLine("b", "1.10.1", "refused", blockers("CaseFoldUTF8", "BlockLSTM")),
		migrationLine("c", "1.10.1", "refused", `,"blockers":[{"op":"Erf","reason":"differs","accept":"erf-tail"},{"op":"Erf","reason":"absent"}]`))
	var text strings.Builder
	if err := report.SummaryText(&text, s); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"2  tensorflow-text, 2 ops, the only blocker of 1\n", "for TensorFlow 2.2 to 2.22, and not for 1.10.1.\n", "a  (only blocker: tensorflow-text)\n",
		"1  BlockLSTM\n", // It has since joined the core.
		"1  Erf\n", "1  Erf, passes with --accept erf-tail\n",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &text)
		}
	}
	if got, want := s.Runs[0].Blockers[0].Subject, (fleet.Subject{Op: "CaseFoldUTF8", Package: "tensorflow-text"}); got != want {
		t.Errorf("by op, the first blocker is %+v", got)
	}
}

func FuzzSummarize(f *testing.F) {
	f.Add(migrationLine("a", "2.1.4", "refused", `,"nearest_release":"tf@2.9.3","blockers":[{"op":"X"}]`))
	f.Add(`{"schema":1,"target":{"origin":"f"},"models":[{"path":"a","findings":[{}]}]}{"schema":1,"path":"b","releases":[{"loads":true}]}`)
	f.Add(migrationLine("a", "2.1.4", "planned", `,"list":{"id":"x","models":9000000000,"position":1,"shards":2}`))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := report.Summarize([]string{"-"}, strings.NewReader(text), true)
		if err == nil && len(s.Targets) > 0 && s.Targets[0].Models > s.Models {
			t.Errorf("%v of %d models", s.Targets[0], s.Models)
		}
	})
}
