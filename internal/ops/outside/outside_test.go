package outside

import (
	"strings"
	"testing"
)

func TestEveryRowHasItsDefinition(t *testing.T) {
	rows := 0
	for name, packages := range byOp() {
		for _, p := range packages {
			if rows++; p.Op().Name != name || len(p.TensorFlow) == 0 {
				t.Errorf("%s of %s has the definition of %s", name, p, p.Op().Name)
			}
		}
	}
	if rows != len(ops()) {
		t.Errorf("got %d rows and %d definitions", rows, len(ops()))
	}
}

func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		op, tensorflow string
		serves         bool
		want           string
	}{
		{"BlockLSTM", "1.10.1", true, "from tf.contrib.rnn of TensorFlow 1.3 to 1.14. Import tensorflow.contrib.rnn before"},
		{"Resampler", "1.15.5", true, "from tf.contrib.resampler of TensorFlow 1.3 to 1.15."},
		{"Resampler", "2.4.4", false, "for TensorFlow 1.3 to 1.15, and not for 2.4.4."},
		{"Resampler", "1.1.0", false, "and not for 1.1.0."},
		{"GatherTree", "2.0.4", true, "from tensorflow-addons, from its version 0.5."},
		{"Addons>Resampler", "2.1.4", true, "import tensorflow_addons before"},
		{"Addons>Resampler", "1.15.5", false, "and not for 1.15.5."},
		{"CaseFoldUTF8", "", true, "from tensorflow-text, from its version 0.1."},
		{"IO>NotYetWritten", "1.5.1", false, "with such ops for TensorFlow 2.0 to 2.16, and not for 1.5.1."},
		{"Addons>NotYetWritten", "2.19.1", false, "and not for 2.19.1."},
		{"IO>NotYetWritten", "2.4.4", true, "from tensorflow-io. Install"},
	} {
		p, ok := LookupFor(c.op, c.tensorflow)
		if got := p.Advice(c.tensorflow); !ok || p.Serves(c.tensorflow) != c.serves || !strings.Contains(got, c.want) {
			t.Errorf("%s on %s: got %q", c.op, c.tensorflow, got)
		}
	}
	for _, op := range []string{"MatMul", "My>Scale", "IO", ""} {
		if p, ok := Lookup(op); ok || p.Op() != nil {
			t.Errorf("%q comes from %s", op, p)
		}
	}
}

func TestAPackageMeetsANeedOnlyWithAllOfItsOps(t *testing.T) {
	ops := []string{"MaxSpanningTree", "MatMul", "CaseFoldUTF8", "Resampler", "CaseFoldUTF8"}
	needs := Needs(ops, "1.15.5")
	if len(needs) != 2 || needs[0].Met("1.15.5") || !needs[0].Met("2.2.3") || needs[1].Name != Contrib || !needs[1].Met("1.15.5") {
		t.Fatalf("got %v", needs)
	}
	const want = "CaseFoldUTF8, MaxSpanningTree. tensorflow-text has all of them for TensorFlow 2.2 to 2.22, and not for 1.15.5."
	if got := needs[0].Describe("1.15.5"); got != want {
		t.Errorf("got %q", got)
	}
}
