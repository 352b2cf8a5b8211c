package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/registry"
)

func releaseOf(version string) *registry.Registry {
	wanted, _ := releasename.ParseLine(version)
	return known()[slices.IndexFunc(known(), func(r *registry.Registry) bool {
		line, _ := releasename.ParseLine(r.Version)
		return line == wanted
	})]
}

// wantBehaviour lets another behaviour stand in only if its witness fails with
// the same words, but for numbers, in the same release.
func wantBehaviour(t *testing.T, b *behaviour.Behaviour, release, log string) {
	t.Helper()
	found := diagnose.Read(log, known(), releaseOf(release)).Findings
	if len(found) != 1 || found[0].Behaviour != b.ID && !diagnose.FailAlike(b, behaviour.ByID(found[0].Behaviour)) {
		t.Errorf("%s in %s: got %d findings %v in %s", b.ID, release, len(found), behavioursOf(found), log)
	}
}

func behavioursOf(found []diagnose.Finding) (ids []string) {
	for _, f := range found {
		ids = append(ids, string(f.Rule)+" "+f.Behaviour)
	}
	return ids
}

func TestEveryBehaviourThatFailsIsKnownByItsMessage(t *testing.T) {
	for _, b := range behaviour.All() {
		w := b.Witnessed()
		op := b.Ops[max(0, slices.IndexFunc(b.Ops, func(op string) bool { return strings.Contains(w.Call, op+"(") }))]
		for _, o := range w.Outcomes {
			for _, message := range diagnose.MessagesOf(b, o) {
				wantBehaviour(t, b, o.Last, "InvalidArgumentError: "+message+"\n\t [[Node: n = "+op+"[]]]")
			}
		}
	}
}

func TestEveryWordingOfEveryReleaseIsKnown(t *testing.T) {
	for _, m := range readRecorded(t, "wordings.jsonl") {
		// Where a witness also crashes, what fails may be the node after it.
		if b := behaviour.ByID(m.Behaviour); b != nil && diagnose.IsSymptom(b, m.Release, m.Text) &&
			!slices.ContainsFunc(diagnose.Failing(b), func(o behaviour.Outcome) bool { return o.Ending == behaviour.Crashes }) {
			wantBehaviour(t, b, m.Release, m.Text)
		}
	}
}

func TestOtherWordingsAreOfBehavioursThatFail(t *testing.T) {
	for id := range diagnose.OtherWordings {
		if b := behaviour.ByID(id); b == nil || len(diagnose.Failing(b)) == 0 {
			t.Errorf("%s is no such behaviour", id)
		}
	}
}

func TestWordsThatManyOpsShareNeedTheOpAndTheRelease(t *testing.T) {
	const unequal = "Dimensions must be equal, but are 8 and 3 for 'n' (op: '%s') with input shapes"
	for _, c := range []struct{ log, release, want string }{
		{strings.Replace(unequal, "%s", "Conv2D", 1), "1.15", "convolution-groups"},
		{strings.Replace(unequal, "%s", "Conv2D", 1), "2.15", ""},
		{strings.Replace(unequal, "%s", "MatMul", 1), "1.15", ""},
		{"Dimensions must be equal, but are 8 and 3", "1.15", ""},
		{"logits must be 2-dimensional [[{{node model/softmax_1}}]]", "1.10", "softmax-rank"},
		{"logits must be 2-dimensional [[{{node loss}}]]", "1.10", ""},
	} {
		got := ""
		for _, f := range diagnose.Read(c.log, known(), releaseOf(c.release)).Findings {
			got += f.Behaviour
		}
		if got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.log, c.release, got, c.want)
		}
	}
}
