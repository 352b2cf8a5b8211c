package behaviour_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// run is what one line made of a witness.
type run struct {
	line releasename.Line
	behaviour.Outcome
}

func (r run) failed() bool { return r.Ending != behaviour.Runs }

// runsOf lists the lines that support a witness, oldest first.
func runsOf(b *behaviour.Behaviour) (runs []run) {
	for _, o := range b.Witnessed().Outcomes {
		if with := o.WithOneDNN(); b.OneDNN {
			with.Alike += 100 * o.Alike // Two lines are alike only if they are in both ways.
			o = with
		}
		first, _ := releasename.ParseLine(o.First)
		last, _ := releasename.ParseLine(o.Last)
		for line := first; line <= last && o.Ending != behaviour.Unsupported; line++ {
			if runs = append(runs, excused(b, run{line, o})); line == releasename.NewLine(1, 15) {
				line = releasename.NewLine(2, 0) - 1
			}
		}
	}
	return runs
}

// excused takes a witness of several nodes, or for oneDNN, to have run where it fails for another behaviour of its ops.
func excused(b *behaviour.Behaviour, r run) run {
	if (b.Pattern != nil || b.OneDNN) && r.failed() && b.SideOf(r.line) != b.Fails && slices.ContainsFunc(behaviour.All(), func(other *behaviour.Behaviour) bool {
		return other.ChangedIn > r.line && other.Fails == behaviour.Before && other.Since <= firstSwept &&
			slices.ContainsFunc(other.Ops, func(op string) bool { return strings.Contains(b.Witnessed().Call, op+"(") })
	}) {
		r.Ending, r.Alike = behaviour.Runs, -1
	}
	return r
}

// workedOut has the right result of each witness that no CPU kernel gets right.
var workedOut = map[string]string{"convolution-3d-groups": "1x1x1x1x2 [2.64062, 0.015625]"}

// givesGarbage reports whether a run differs from that, or from the newest line's with oneDNN, which has what the other kernels lack.
func givesGarbage(b *behaviour.Behaviour, r run) bool {
	if right, ok := workedOut[b.Witness]; ok {
		return r.Shown != right
	}
	outcomes := b.Witnessed().Outcomes
	right := outcomes[len(outcomes)-1].OneDNN
	return right != nil && right.Ending == behaviour.Runs && right.Alike != r.Alike
}

// The borders alone would not show a fault that comes back, or goes away for some releases.
func TestOneDNNDiffersJustWhereItsEntriesSay(t *testing.T) {
	for _, b := range behaviour.All() {
		for _, o := range b.Witnessed().Outcomes {
			// One that only changed is about what oneDNN adds. And from 2.10 the dilation fails without it.
			if !b.OneDNN || b.Since == 0 || o.Ending != behaviour.Runs {
				continue
			}
			for _, line := range []string{o.First, o.Last} {
				if differs := o.OneDNN != nil; differs != (b.SideOf(releasename.LineOf(line)) == behaviour.Before) {
					t.Errorf("%s: in %s, whether oneDNN changes the outcome is %v", b.ID, line, differs)
				}
			}
		}
	}
}

// borders returns the neighbouring runs between which the table says that b changes.
func borders(t *testing.T, b *behaviour.Behaviour) (pairs [][2]run) {
	runs := runsOf(b)
	for _, line := range []releasename.Line{b.Since, b.ChangedIn} {
		if at := slices.IndexFunc(runs, func(r run) bool { return r.line == line }); at > 0 {
			pairs = append(pairs, [2]run{runs[at-1], runs[at]})
		} else if line > firstSwept {
			t.Errorf("%s: the witness did not run on both sides of %s; run scripts/sweep in its witness mode", b.ID, line)
		}
	}
	return pairs
}

func TestEveryEntryAgreesWithItsWitness(t *testing.T) {
	for _, b := range behaviour.All() {
		runs, pairs := runsOf(b), borders(t, b)
		if len(runs) == 0 {
			t.Errorf("%s: no release ran the witness %s", b.ID, b.Witness)
		}
		for _, pair := range pairs {
			if pair[0].Alike == pair[1].Alike {
				t.Errorf("%s: %s and %s agree on the witness", b.ID, pair[0].line, pair[1].line)
			}
		}
		for _, r := range runs {
			side := b.SideOf(r.line)
			switch {
			case !b.Changed() && !r.failed() && !givesGarbage(b, r):
				t.Errorf("%s: the limit does not hold in %s", b.ID, r.line)
			case b.Fails != "" && side != b.Fails && r.failed():
				t.Errorf("%s: the witness also fails in %s", b.ID, r.line)
			}
		}
		for _, pair := range pairs {
			if b.Fails == "" && (pair[0].failed() || pair[1].failed()) {
				t.Errorf("%s: the witness fails beside %s, and the entry has no fails", b.ID, pair[1].line)
			}
		}
	}
}

// A fault in a condition would otherwise count as "possible".
func TestConditionsNameWhatTheirOpsHave(t *testing.T) {
	var catalogue rulelang.Catalogue
	catalogue.Add(release(t, releasename.NewLine(2, 22)).Ops())
	for _, b := range behaviour.All() {
		conditions := slices.DeleteFunc([]*rulelang.Expr{b.When, b.Certain}, func(e *rulelang.Expr) bool { return e == nil })
		for _, fault := range catalogue.CheckConditions(b.ID, b.Ops, b.Pattern, conditions...) {
			t.Error(fault)
		}
	}
}

func release(t *testing.T, line releasename.Line) *registry.Registry {
	t.Helper()
	r, err := history.Load(line.String() + ".0")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNoWitnessCrossesItsReleaseInSilence(t *testing.T) {
	var graphs map[string][]byte
	data, err := os.ReadFile("testdata/witness_graphs.json")
	if err == nil {
		err = json.Unmarshal(data, &graphs)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name := range graphs {
		if behaviour.ByID(strings.TrimSuffix(name, "-unstable")) == nil {
			t.Errorf("the witness %s has no behaviour", name)
		}
	}
	for _, b := range behaviour.All() {
		pairs := borders(t, b)
		if runs := runsOf(b); !b.Changed() && runs != nil {
			pairs = [][2]run{{runs[0], runs[len(runs)-1]}}
		}
		for _, pair := range pairs {
			for i, from := range pair {
				if to := pair[1-i].line; b.Fails == "" && !b.OneDNN || b.SideOf(to) == cmp.Or(b.Fails, behaviour.Before) {
					if !noticed(t, b, graphs[b.Witness], from.line, to) {
						t.Errorf("%s: from %s to %s there is no rewrite, refusal or caveat", b.ID, from.line, to)
					}
				}
			}
		}
	}
}

func noticed(t *testing.T, b *behaviour.Behaviour, graphDef []byte, from, to releasename.Line) bool {
	model, err := graph.Read(b.Witness+".pb", bytes.NewReader(graphDef))
	if err != nil {
		t.Fatal(err)
	}
	report, err := migrate.Migrate(t.Context(), model, release(t, to), migrate.Options{From: release(t, from), Device: registry.CPU})
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(report.Caveats, func(c migrate.Caveat) bool { return c.ID == b.ID }) ||
		slices.ContainsFunc(report.Blockers, func(blocker migrate.Blocker) bool { return strings.Contains(blocker.Reason, "["+b.ID) }) ||
		slices.ContainsFunc(migrate.BuiltInRules(), func(rule *migrate.Rule) bool {
			return rule.Mends(b.ID) && slices.ContainsFunc(report.Rewrites, func(r migrate.Rewrite) bool { return r.Rule == rule.ID })
		})
}
