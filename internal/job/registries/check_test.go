package registries_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

func mustCheck(t *testing.T, oldName, newName string, options registries.CheckOptions) *registries.CheckResult {
	t.Helper()
	result, err := new(opcompat.Resolver).Check(oldName, newName, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func failingOps(result *registries.CheckResult) []string {
	var ops []string
	for _, c := range result.Changes {
		if c.Severity == policies.Error {
			ops = append(ops, c.Op)
		}
	}
	return slices.Compact(ops)
}

func realPair(t *testing.T) (before, after string) {
	return sharedtest.Path(t, "registries/source/tf-1.15.0.pbtxt"), sharedtest.Path(t, "registries/source/tf-2.21.0-dev.pbtxt")
}

func TestEachGeneratedWaiverIsNeeded(t *testing.T) {
	t.Parallel()
	before, after := realPair(t)
	result := mustCheck(t, before, after, registries.CheckOptions{})
	var changes []compat.Change
	for _, c := range result.Changes {
		changes = append(changes, c.Change)
	}
	lastDay, path := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), filepath.Join(t.TempDir(), "p.yaml")
	passes := func(waivers []policies.Waiver, now time.Time) bool {
		file, err := policies.NewFile(policies.Default, waivers)
		if err != nil || os.WriteFile(path, file, 0o600) != nil {
			t.Fatal("cannot write the policy", err)
		}
		policy, err := policies.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		verdict, err := policy.Judge(changes, policies.Context{Now: now})
		return err == nil && verdict.Passed
	}
	all := result.Waivers("Agreed.", time.Time{})
	if len(all) != 33 || !passes(all, lastDay) {
		t.Fatalf("%d waivers do not make the check pass", len(all))
	}
	for i, w := range all {
		expiring := slices.Clone(all)
		expiring[i].Expires = lastDay
		if passes(slices.Delete(slices.Clone(all), i, i+1), lastDay) || !passes(expiring, lastDay) || passes(expiring, lastDay.AddDate(0, 0, 1)) {
			t.Errorf("the check does not depend on the waiver for %s", w.Op)
		}
	}
}

func TestForwardPolicyMirrorsTheDefault(t *testing.T) {
	t.Parallel()
	forward, err := policies.Load("forward")
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]string{{"tf@1.14", "tf@2.19"}, {"tf@2.19", "tf@1.15"}, {"tf@0.12", "tf@1.3"}, {"../../../testdata/old.pbtxt", "../../../testdata/breaking.pbtxt"}} {
		got := failingOps(mustCheck(t, pair[0], pair[1], registries.CheckOptions{Policy: forward}))
		if want := failingOps(mustCheck(t, pair[1], pair[0], registries.CheckOptions{})); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pair, got, want)
		}
	}
}

func TestBuiltInReleasesGiveTheVerdictsOfTheirDumps(t *testing.T) {
	t.Parallel()
	oldDump, newDump := sharedtest.Path(t, "registries/runtime/tf-1.14.0.pb"), sharedtest.Path(t, "registries/runtime/tf-2.19.1.pb")
	for _, sides := range [][4]string{{oldDump, newDump, "tf@1.14", "tf@2.19"}, {newDump, oldDump, "tf@2.19", "tf@1.14"}} {
		want := failingOps(mustCheck(t, sides[0], sides[1], registries.CheckOptions{}))
		for _, pair := range [][2]string{{sides[2], sides[3]}, {sides[2], sides[1]}, {sides[0], sides[3]}} {
			result := mustCheck(t, pair[0], pair[1], registries.CheckOptions{})
			// The dumps have no kernels.
			result.Changes = slices.DeleteFunc(result.Changes, func(c registries.JudgedChange) bool { return c.Rule.IsOfKernels() })
			if got := failingOps(result); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", pair, got, want)
			}
		}
	}
}

func TestOnlyOpsThatNoOpsFileListsAreSetAside(t *testing.T) {
	latest, err := new(opcompat.Resolver).Resolve("tf@2.19")
	if err != nil {
		t.Fatal(err)
	}
	removedIn := func(kept ...string) map[string]bool {
		var ops []*registry.Op
		for _, name := range kept {
			ops = append(ops, latest.Op(name))
		}
		changes, _ := registries.Diff(latest, registry.New(registry.Release{}, ops))
		removed := map[string]bool{}
		for _, c := range changes {
			removed[c.Op] = true
		}
		return removed
	}
	removed := removedIn("Abs")
	if removed["XlaConv"] || removed["AttrBool"] || removed["_Arg"] || !removed["XlaSplitND"] || !removed["Conv2D"] {
		t.Error("against an ops.pbtxt, the wrong ops count as removed")
	}
	if !removedIn("Abs", "_Arg")["XlaConv"] || !removedIn("Abs", "XlaDot")["XlaConv"] {
		t.Error("against a dump, the removal of XlaConv is hidden")
	}
	t.Run("against the real files", func(t *testing.T) {
		for _, row := range sharedtest.Rows(t, "registries", "releases.tsv") {
			if !strings.HasPrefix(row[0], "source/") {
				continue
			}
			text, err := os.ReadFile(sharedtest.Path(t, "registries", row[0]))
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(text)) {
				name, ok := strings.CutPrefix(line, "  name: ")
				if name = strings.Trim(name, "\"\r\n"); ok && latest.Op(name) != nil && name != "Abs" && !removed[name] {
					t.Errorf("%s lists %s, whose removal would be hidden", row[0], name)
				}
			}
		}
	})
}
