package compat_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

var (
	mutantCount = flag.Int("mutants", 3000, "how many random changes to put to tfcheck")
	mutantSeed  = flag.Uint64("mutant-seed", 1, "the seed of those changes")
)

// tfcheck runs TensorFlow's own checker and returns the lines of its verdict.
func tfcheck(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("tfcheck", args...).Output()
	var exit *exec.ExitError
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(string(out)))
}

func needTFCheck(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("tfcheck"); err != nil {
		t.Skip("skipped: needs TensorFlow's checker as tfcheck on PATH")
	}
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkWitnesses puts every witness of a pair to TensorFlow and counts them.
func checkWitnesses(t *testing.T, oldPath, newPath string, before, after *registry.Registry) int {
	t.Helper()
	var nodes []string
	for _, c := range compat.Diff(before, after) {
		if c.Witness != "" {
			nodes = append(nodes, "node { "+c.Witness+" }\n")
		}
	}
	if len(nodes) > 0 {
		if refused := tfcheck(t, oldPath, newPath, save(t, "graph.pbtxt", []byte(strings.Join(nodes, "")))); len(refused) > 0 {
			t.Errorf("%s to %s: false witnesses:\n%s", oldPath, newPath, strings.Join(refused, ""))
		}
	}
	return len(nodes)
}

func TestAgreesWithTFCheckOnRandomChanges(t *testing.T) {
	needTFCheck(t)
	t.Parallel()
	a, b := mutants(*mutantSeed, *mutantCount)
	for _, pair := range [][2][]byte{{a, b}, {b, a}} {
		oldPath, newPath := save(t, "old.pbtxt", pair[0]), save(t, "new.pbtxt", pair[1])
		var rejected []string
		for _, line := range tfcheck(t, oldPath, newPath) {
			rejected = append(rejected, strings.Fields(line)[0])
		}
		before, after := read(t, pair[0]), read(t, pair[1])
		agree(t, before, after, rejected)
		witnesses := checkWitnesses(t, oldPath, newPath, before, after)
		if t.Logf("%d rejected, %d witnesses", len(rejected), witnesses); witnesses == 0 {
			t.Error("no witness was checked")
		}
	}
}

func sharedPairs(t *testing.T) [][2]string {
	pairs := [][2]string{{"verdicts/history/old.pb", "verdicts/history/new.pb"}, {"verdicts/mutants/old.pb", "verdicts/mutants/new.pb"}}
	for _, row := range sharedtest.Rows(t, "verdicts", "release-pairs.tsv") {
		pairs = append(pairs, [2]string{"registries/" + row[0], "registries/" + row[1]})
	}
	return pairs
}

func TestTFCheckAcceptsEveryWitness(t *testing.T) {
	needTFCheck(t)
	t.Parallel()
	total := 0
	for _, pair := range sharedPairs(t) {
		total += checkWitnesses(t, sharedtest.Path(t, pair[0]), sharedtest.Path(t, pair[1]), readShared(t, pair[0]), readShared(t, pair[1]))
	}
	if t.Logf("%d witnesses", total); total == 0 {
		t.Error("no witness was checked")
	}
}

func TestBreaksThatOneNodeShowsHaveAWitness(t *testing.T) {
	t.Parallel()
	shown := []compat.RuleID{
		"op-removed", "attr-values-removed", "attr-values-restricted", "attr-minimum-raised",
		"attr-removed", "attr-retyped", "attr-added-without-default", "attr-default-removed",
	}
	for _, pair := range sharedPairs(t) {
		before, after := readShared(t, pair[0]), readShared(t, pair[1])
		for _, c := range compat.Diff(before, after) {
			noListIsShorter := slices.Equal(c.Values, []string{"none -> 0"}) && after.Op(c.Op).Attr(c.Subject).Type.IsList()
			if c.Witness == "" && slices.Contains(shown, c.Rule) && !noListIsShorter {
				t.Errorf("%s: %s: %s", pair[1], c.Op, c.Message)
			}
		}
	}
}
