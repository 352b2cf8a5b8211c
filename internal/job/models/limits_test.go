package models_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/migrate"
)

// Each test here passes a limit of docs/limits.md.

func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fileOf(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	orPanic(0, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// nodeOf spells a NodeDef. A part is an input, or "key=" and an AttrValue's text.
func nodeOf(name, op string, parts ...string) string {
	text := fmt.Sprintf("node { name: %q op: %q", name, op)
	for _, part := range parts {
		if key, value, ok := strings.Cut(part, "="); ok {
			text += fmt.Sprintf(" attr { key: %q value { %s } }", key, value)
		} else {
			text += fmt.Sprintf(" input: %q", part)
		}
	}
	return text + " }\n"
}

const ofFloat, ofInt = "T=type: DT_FLOAT", "T=type: DT_INT32"

func dimsOf(dims []int) (text string) {
	for _, size := range dims {
		text += fmt.Sprintf("dim { size: %d } ", size)
	}
	return text
}

func placeholder(name string, dims ...int) string {
	return nodeOf(name, "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { "+dimsOf(dims)+"}")
}

// ones is a Const of the dtype FLOAT or INT32.
func ones(name, dtype string, dims ...int) string {
	value := map[string]string{"FLOAT": "float_val", "INT32": "int_val"}[dtype]
	return nodeOf(name, "Const", "dtype=type: DT_"+dtype, fmt.Sprintf("value=tensor { dtype: DT_%s tensor_shape { %s} %s: 1 }", dtype, dimsOf(dims), value))
}

func dryRun(t *testing.T, model, to string, options models.MigrateOptions) migrate.Report {
	options.DryRun = true
	m := orPanic(new(opcompat.Resolver).Migrator(to, options)).Migrate(t.Context(), model, filepath.Join(t.TempDir(), "out.pb"))
	return orPanic(m.Report, m.Err)
}

func wantBlocker(t *testing.T, report migrate.Report, reason string) {
	t.Helper()
	if len(report.Blockers) != 1 || !strings.Contains(report.Blockers[0].Reason, reason) {
		t.Errorf("got %v, want %q", report.Blockers, reason)
	}
}

func TestEveryCommandJudgesCallsThatDoubleOncePerFunction(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		call := func(name, input string, f int) string {
			return nodeOf(name, "PartitionedCall", input, "Tin=list { type: DT_FLOAT }", "Tout=list { type: DT_FLOAT }", fmt.Sprintf(`f=func { name: "f%d" }`, f))
		}
		text := placeholder("x", 3) + call("y", "x", 60) + "versions { producer: 1645 } library {"
		for f, body := 0, nodeOf("b", "Identity", "x", ofFloat); f <= 60; f, body = f+1, call("a", "x", f)+call("b", "a:output:0", f) {
			text += fmt.Sprintf(`function { signature { name: "f%d" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
				%s ret { key: "y" value: "b:output:0" } }`, f, strings.ReplaceAll(body, "node {", "node_def {"))
		}
		model, r := fileOf(t, "m.pbtxt", text+"}"), new(opcompat.Resolver)
		if v := orPanic(r.Validate([]string{model}, "tf@1.5", models.ValidateOptions{})); v.Passed() || v.Models[0].Remedy != "" {
			t.Errorf("validate gives %+v", v.Models[0])
		}
		if shape := fmt.Sprint(orPanic(r.Inspect(model, models.InspectOptions{})).Graphs[0].Outputs[0].Shape); shape != "[3]" {
			t.Errorf("inspect gives the shape %s", shape)
		}
		wantBlocker(t, dryRun(t, model, "tf@1.10", models.MigrateOptions{}), "past the limit of 2000000 nodes")
		wantBlocker(t, dryRun(t, model, "tf@2.15", models.MigrateOptions{Freeze: true}), "past the limit of 2000000 nodes")
	})
}

func TestAnIndexPastTheLimitIsNotRead(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		index := fileOf(t, "weights.index", "")
		orPanic(0, os.Truncate(index, 1<<32)) // sparse, where the file system can
		if _, err := checkpoint.Open(strings.TrimSuffix(index, ".index")); err == nil || !strings.Contains(err.Error(), "past the limit of 256 MiB") {
			t.Errorf("got %v", err)
		}
	})
}

func TestANodeWithTooManyOutputsIsNotRewritten(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		rules := fileOf(t, "rules.yaml", "format: 1\nrules:\n  - {id: mine, op: Wide, become: 'Unpack{num: num}(x)'}\n")
		ops := fileOf(t, "ops.pbtxt", `op { name: "Wide" input_arg { name: "x" type: DT_FLOAT }
			output_arg { name: "y" type: DT_FLOAT number_attr: "num" } attr { name: "num" type: "int" has_minimum: true } }`)
		for count, refused := range map[int]bool{1 << 16: false, 1<<16 + 1: true, 2_000_000_000: true} {
			model := fileOf(t, "m.pbtxt", placeholder("x", -1)+nodeOf("wide", "Wide", "x", fmt.Sprint("num=i: ", count))+nodeOf("y", "Neg", fmt.Sprint("wide:", count-1), ofFloat))
			if report := dryRun(t, model, "tf@1.15", models.MigrateOptions{From: ops, RuleFiles: []string{rules}}); report.Refused() != refused {
				t.Errorf("%d outputs: got %v", count, report.Blockers)
			}
		}
	})
}

func TestARuleThatIsTooLargeOrEndlessIsRefused(t *testing.T) {
	doubling := "a0: 'list(1)'"
	for i := range 60 {
		doubling += fmt.Sprintf(", a%d: 'list(a%d, a%[2]d)'", i+1, i)
	}
	for name, c := range map[string]struct{ rule, want string }{
		"file":       {"outputs: t}\n#" + strings.Repeat("x", 4<<20), "limit of 4 MiB"},
		"expression": {"outputs: '" + strings.Repeat("-(", 100_000) + "'}", "limit of 4096 bytes"},
		"steps":      {"outputs: 'each(i, 2000000000, i)'}", "too large"},
		"lists":      {"let: {" + doubling + "}, outputs: t + a60}", "too large"},
		"depth":      {"let: {v: v}, outputs: v}", "refers to itself"},
	} {
		t.Run(name, func(t *testing.T) {
			capped.Run(t, func(t *testing.T) {
				rules := fileOf(t, "rules.yaml", "format: 1\nrules:\n  - {id: mine, op: SelectV2, "+c.rule)
				model := fileOf(t, "m.pbtxt", placeholder("x")+nodeOf("c", "Placeholder", "dtype=type: DT_BOOL")+nodeOf("y", "SelectV2", "c", "x", "x", ofFloat))
				migrator, err := new(opcompat.Resolver).Migrator("tf@1.10", models.MigrateOptions{DryRun: true, RuleFiles: []string{rules}})
				if err == nil {
					err = migrator.Migrate(t.Context(), model, "").Err
				}
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v, want %q", err, c.want)
				}
			})
		})
	}
}

func TestAConvolutionWithTooManyGroupsIsNotSplit(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		const groups = 100_000_000
		model := fileOf(t, "m.pbtxt", placeholder("x", 1, 1, 1, 2*groups)+placeholder("w", 1, 1, 2, groups)+
			nodeOf("y", "Conv2D", "x", "w", ofFloat, "strides=list { i: [1, 1, 1, 1] }", `padding=s: "VALID"`)+"versions { producer: 1645 }")
		wantBlocker(t, dryRun(t, model, "tf@1.15", models.MigrateOptions{}), "more than 4,096 groups")
	})
}

func TestInferenceKnowsLessPastItsLimits(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		model := fileOf(t, "m.pbtxt", ones("read", "INT32", 1024)+ones("unread", "INT32", 2_000_000_000)+
			ones("few", "INT32", 64)+nodeOf("computed", "Neg", "few", ofInt)+nodeOf("uncomputed", "Neg", "read", ofInt)+
			placeholder("long", 2_000_000_000, 5)+nodeOf("parts", "Unpack", "long", ofFloat, "num=i: 2000000000")+
			placeholder("deep", slices.Repeat([]int{1}, 254)...)+nodeOf("deeper", "Reshape", "long", "unread", ofFloat))
		got := orPanic(new(opcompat.Resolver).Inspect(model, models.InspectOptions{
			Tensors: []string{"read", "unread", "computed", "uncomputed", "parts:4095", "parts:4096", "deep", "deeper"}})).Tensors
		for i, want := range []int{1024, 0, 64, 0} {
			if len(got[i].Values) != want {
				t.Errorf("%s has %d values, want %d", got[i].Name, len(got[i].Values), want)
			}
		}
		for i, want := range []int{1, 0, 254, 0} {
			if tensor := got[4+i]; len(tensor.Shape) != want {
				t.Errorf("%s has the shape %v, want a rank of %d", tensor.Name, tensor.Shape, want)
			}
		}
	})
}

func TestInspectDoesLessForALargeGraph(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		var wire []byte
		for i := range 250_001 { // The fields are a GraphDef's node, and its name and op.
			node := protowire.AppendString([]byte{0x0a}, fmt.Sprint("n", i))
			node = protowire.AppendString(append(node, 0x12), fmt.Sprint("Custom", i%1000))
			wire = protowire.AppendBytes(append(wire, 0x0a), node)
		}
		got := orPanic(new(opcompat.Resolver).Inspect(fileOf(t, "m.pb", string(wire)), models.InspectOptions{}))
		if findings := len(got.Releases[0].Errors); !got.Graphs[0].TooLargeToGuess || findings != 200 {
			t.Errorf("it has %d outputs and %d findings", len(got.Graphs[0].Outputs), findings)
		}
	})
}

func TestARefusalDoesNotTryEachOfManySignatures(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		for count, advised := range map[int]bool{16: true, 20_000: false} {
			var text strings.Builder
			text.WriteString(`meta_graphs { meta_info_def { tags: "serve" } graph_def {` + placeholder("x") + nodeOf("y", "Neg", "x", ofFloat) + nodeOf("z", "Custom", "x") + "}")
			for i := range count {
				fmt.Fprintf(&text, `signature_def { key: "s%d" value { inputs { key: "x" value { name: "x:0" } } outputs { key: "y" value { name: "y:0" } } } }`, i)
			}
			report := dryRun(t, filepath.Dir(fileOf(t, "saved_model.pbtxt", text.String()+"}")), "tf@1.15", models.MigrateOptions{})
			if !report.Refused() || strings.Contains(strings.Join(report.Advice, " "), "--signature s1") != advised {
				t.Errorf("%d signatures: got %.200q", count, report.Advice)
			}
		}
	})
}

func TestFreezingFoldsOnlySoMuch(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		for size, want := range map[int]int{1 << 14: 128, 1<<14 + 1: 0, 2_000_000_000: 0} {
			text := ones("n0", "FLOAT", size)
			for i := range 1000 {
				text += nodeOf(fmt.Sprint("n", i+1), "Neg", fmt.Sprint("n", i), ofFloat)
			}
			report, folded := dryRun(t, fileOf(t, "m.pbtxt", text+placeholder("x")+nodeOf("y", "Mul", "x", "n1000", ofFloat)), "tf@1.15", models.MigrateOptions{Freeze: true}), 0
			for _, rewrite := range report.Rewrites {
				if rewrite.Rule == "fold-weights" {
					folded = rewrite.Nodes
				}
			}
			if folded != want || report.Refused() {
				t.Errorf("weights of %d: %d were folded, want %d: %v", size, folded, want, report.Blockers)
			}
		}
	})
}
