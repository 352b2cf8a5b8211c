package diagnose_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

var known = sync.OnceValue(func() (all diagnose.Releases) {
	for _, release := range history.Releases() {
		r, err := history.Load(release.Version)
		if err != nil {
			panic(err)
		}
		all = append(all, r)
	}
	return all
})

// recorded is a message that a real release printed.
type recorded struct {
	Release, Op, Attr, Behaviour, Text string
	Rule                               graph.RuleID
}

func readRecorded(t testing.TB, path string) []recorded {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all []recorded
	for line := range strings.Lines(string(data)) {
		all = append(all, recorded{})
		if err := json.Unmarshal([]byte(line), &all[len(all)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func wrapped(text string, width int, margin, end string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		for piece := range slices.Chunk([]rune(strings.TrimSuffix(line, "\n")), width) {
			b.WriteString(margin + string(piece) + end)
		}
	}
	return b.String()
}

func asJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// dressings are the ways in which one message of TensorFlow's reaches a user.
var dressings = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"serving": func(s string) string {
		return "2021-03-01 10:00:00.1: E tensorflow_serving/util/retrier.cc:37] Loading servable: {name: m version: 1} failed: " + s + "\nexit"
	},
	"java": func(s string) string {
		return `Exception in thread "main" org.tensorflow.TensorFlowException: ` + s + "\n\tat org.tensorflow.SavedModelBundle.load(Native Method)\n"
	},
	"c#": func(s string) string {
		return "Unhandled exception. TensorFlow.TFException: " + s + "\r\n   at TensorFlow.TFGraph.Import (System.Byte[] buffer)\r\n"
	},
	"rest":         func(s string) string { return `{"error": ` + asJSON(s) + "}" },
	"json in json": func(s string) string { return asJSON(asJSON(s)) },
	"repr":         func(s string) string { return strings.NewReplacer("'", `\'`, "\n", `\n`).Replace(s) },
	"html":         html.EscapeString,
	"wrapped":      func(s string) string { return wrapped(s, 37, "", "\r\n") },
	"compose":      func(s string) string { return wrapped(s, 100, "serving_1  | ", "\n") },
	"coloured":     func(s string) string { return wrapped(s, 1000, "\x1b[0;31m", "\x1b[0m\n") },
	"repeated": func(s string) string {
		return s + "\nDuring handling of the above exception, another exception occurred:\n" + s
	},
}

func checkRecorded(t *testing.T, messages []recorded) {
	if len(messages) == 0 {
		t.Fatal("no messages")
	}
	for _, m := range messages {
		for name, dress := range dressings {
			d := diagnose.Read(dress(m.Text), known(), nil)
			if len(d.Findings) != 1 {
				t.Errorf("%s: %d findings in %.200s", name, len(d.Findings), m.Text)
				continue
			}
			if f := d.Findings[0]; f.Op != m.Op || f.Attr != m.Attr || m.Rule != "" && f.Rule != m.Rule {
				t.Errorf("%s: got %s %q %q, want %s %q %q in %.200s", name, f.Rule, f.Op, f.Attr, m.Rule, m.Op, m.Attr, m.Text)
			}
			if len(d.Runtime) > 0 && !slices.ContainsFunc(d.Runtime, func(r *registry.Registry) bool { return r.Version == m.Release }) {
				t.Errorf("%s: the runtime is %s, not %s, in %.200s", name, m.Release, d.Runtime, m.Text)
			}
		}
	}
}

func TestMessagesOfRealReleases(t *testing.T) {
	checkRecorded(t, readRecorded(t, "testdata/messages.jsonl"))
}

func TestMessagesAboutGraphsThatAreTooNew(t *testing.T) {
	checkRecorded(t, readRecorded(t, sharedtest.Path(t, "cases", "errors.jsonl")))
}

func TestAMessageCutAnywhereNeverBlamesAnotherOpOrRuntime(t *testing.T) {
	for _, m := range []recorded{
		{Release: "1.10.1", Op: "Cast", Text: "NodeDef mentions attr 'Truncate' not in Op<name=Cast; signature=x:SrcT -> y:DstT; attr=SrcT:type; attr=DstT:type>; NodeDef: c = Cast[]"},
		{Release: "1.10.1", Op: "SelectV2", Text: "Op type not registered 'SelectV2' in binary"},
	} {
		for end := range m.Text {
			d := diagnose.Read(m.Text[:end]+"\nProcess finished", known(), nil)
			if len(d.Findings) > 0 && d.Findings[0].Op != "" && d.Findings[0].Op != m.Op {
				t.Errorf("%q blames %s", m.Text[:end], d.Findings[0].Op)
			}
			if len(d.Runtime) > 0 && !slices.ContainsFunc(d.Runtime, func(r *registry.Registry) bool { return r.Version == m.Release }) {
				t.Errorf("%q gives the runtime %s", m.Text[:end], d.Runtime)
			}
		}
	}
}

func TestExplanations(t *testing.T) {
	for log, want := range map[string]string{
		"Op type not registered 'SelectV2' in binary":      "unknown-op SelectV2 tf@1.14.0 to .* written by tf@1.14.0 or later.*migrate",
		"Op type not registered 'MatrixSetDiagV3":          "unknown-op MatrixSetDiagV3 .*cut short",
		"Op type not registered 'MatrixSetDiag":            "unknown-op  .*may be MatrixSetDiag, MatrixSetDiagV2, MatrixSetDiagV3",
		"NodeDef mentions attr 'Truncate' not i":           "unknown-attr Cast tf@1.11.0 to",
		"Op type not registered 'Conv2D' in binary":        "trimmed build",
		"Op type not registered 'CaseFoldUTF8' in binary":  "tensorflow.text",
		"KeyError: 'BlockLSTM'":                            "unknown-op BlockLSTM .*contrib",
		"    op_def = op_dict[node.op]\nKeyError: u'Mine'": "unknown-op Mine .*custom op",
		"NodeDef mentions attribute debug_name which is not in the op definition: Op<name=VarHandleOp; signature= -> resource:resource;":           "VarHandleOp .*ignores the attr",
		"Value for attr 'padding' of \"EXPLICIT\" is not in the list of allowed values: \"SAME\", \"VALID\"; NodeDef: {{node c}}; Op<name=Conv2D;": "value-not-allowed Conv2D tf@1.14.0 to",
		"No OpKernel was registered to support Op 'CudnnRNN' used by {{node r}} with these attrs: [T=DT_FLOAT]":                                    "Only a GPU runs it.*--device cpu",
		"No registered 'Relu' OpKernel for 'GPU' devices compatible with node {{node r}}":                                                          "pinned to a GPU",
		"Input 0 of node bn/AssignMovingAvg was passed float from bn/mean:0 incompatible with expected float_ref.":                                 "ref-expected .*--repair",
		"AttributeError: '_UserObject' object has no attribute 'add_slot'":                                                                         "python-loader .*Keras 3",
		"Not found: Could not find meta graph def matching supplied tags: { serve }.":                                                              "missing-tags .*--as saved-model",
		"MetaGraphDef associated with tags 'train' could not be found":                                                                             "missing-tags .*inspect M",
		"Cannot deserialize computation: UNKNOWN: <unknown>:0: error: failed to deserialize portable artifact":                                     "compiler-fails XlaCallModule .*Export it again",
		"No registered 'Where' OpKernel for XLA_CPU_JIT devices compatible with node {{node Where}}":                                               "no-kernel Where .*XLA .*migrate M",
		"JIT session error: Symbols not found: [ lapack_sgetrf, blas_strsm ]":                                                                      "compiler-fails XlaCallModule .*validate",
		"java.lang.IllegalArgumentException: Invalid GraphDef":                                                                                     "not-a-graph .*inspect",
	} {
		got := ""
		for _, f := range diagnose.Read(log, known(), nil).Findings {
			got += fmt.Sprintln(f.Rule, f.Op, f.Have, f.Explanation, f.Remedy.Line("M", "T", "O"))
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s\ngot  %swant %s", log, got, want)
		}
	}
}

func TestTheFlagsThatMigrateAdvises(t *testing.T) {
	for sentence, want := range map[string]string{
		"It would work with --repair, which lists each mend.":                                                 " --repair",
		"It would work with --tags '' --signature 'a, b' --outputs x,y:1, which drops the rest of the model.": " --tags '' --signature 'a, b' --outputs " + words.Shell("x,y:1"),
		"It would work with --as saved-model in place of --freeze, which keeps variables as they are.":        " --as saved-model",
		"It would work with --accept one --accept two, if you can live with what is described above.":         "",
		"If the program will import it, name its ops with --extra-ops.":                                       "",
	} {
		remedy := diagnose.Remedy{Command: diagnose.Migrate, Flags: diagnose.Advised(sentence)}
		if got := remedy.Line("M", "T", "O"); got != "opcompat migrate M --to T"+want+" -o O" {
			t.Errorf("%s gives %s", sentence, got)
		}
	}
}

func TestOtherErrorsAreNotExplained(t *testing.T) {
	for _, log := range []string{"", "KeyError: 'Add'", "KeyError: 'UserName'", "ValueError: Dimensions must be equal", "OOM when allocating tensor",
		"FileNotFoundError: [Errno 2] No such file or directory: 'a'"} {
		if d := diagnose.Read(log, known(), nil); len(d.Findings) > 0 {
			t.Errorf("%q gives %s", log, d.Findings[0].Rule)
		}
	}
}

func TestSeveralErrorsNarrowTheRuntimeAndTheWriter(t *testing.T) {
	d := diagnose.Read("start\nOp type not registered 'Eig'\nOp type not registered 'SelectV2'\n"+
		"NodeDef mentions attr 'Truncate' not in Op<name=Cast; signature", known(), nil)
	if len(d.Findings) != 3 || d.Findings[1].Line != 3 || d.Runtime[len(d.Runtime)-1].Version != "1.10.1" || d.Writer[0].Version != "2.1.4" {
		t.Errorf("%d findings, runtime %s, writer %s", len(d.Findings), d.Runtime, d.Writer)
	}
}

func TestLinesAreCountedWithAnyLineEnd(t *testing.T) {
	const message = "Op type not registered 'Eig'"
	for _, log := range []string{"start\n" + message, "start\r\n" + message + "\r\n", "start\r" + message + "\r", "10%\r20%\r30%\n" + message} {
		if d := diagnose.Read(log, known(), nil); len(d.Findings) != 1 || d.Findings[0].Line != 2 {
			t.Errorf("%q gives %+v, want one finding on line 2", log, d.Findings)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, m := range readRecorded(f, "testdata/messages.jsonl")[:40] {
		f.Add(m.Text)
	}
	f.Fuzz(func(t *testing.T, log string) {
		for _, finding := range diagnose.Read(log, known(), nil).Findings {
			if finding.Problem == "" || len(finding.Explanation) == 0 {
				t.Errorf("%s is not explained", finding.Rule)
			}
		}
	})
}
