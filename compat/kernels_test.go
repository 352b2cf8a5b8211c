package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/registry"
)

// kernels spells KernelDefs from "CPU T=FLOAT,HALF Tidx=INT32 label=x; GPU".
func kernels(short string) string {
	var defs []string
	for kernel := range strings.SplitSeq(short, ";") {
		words := strings.Fields(kernel)
		def := fmt.Sprintf("device_type: %q", words[0])
		for _, word := range words[1:] {
			if name, values, _ := strings.Cut(word, "="); name == "label" {
				def += fmt.Sprintf(" label: %q", values)
			} else {
				def += fmt.Sprintf(" constraint { name: %q allowed_values { list { type: [DT_%s] } } }", name, strings.ReplaceAll(values, ",", ", DT_"))
			}
		}
		defs = append(defs, def)
	}
	return strings.Join(defs, "\n")
}

func TestKernelsAreComparedByTheNodesThatTheyServe(t *testing.T) {
	ofT := attr("T", "type", `allowed_values { list { type: [DT_FLOAT, DT_HALF, DT_INT8] } }`)
	narrow := attr("T", "type", `allowed_values { list { type: DT_FLOAT } }`)
	indexed := ofT + attr("Tidx", "type", `default_value { type: DT_INT32 } allowed_values { list { type: [DT_INT32, DT_INT64] } }`)
	for _, c := range []struct{ name, oldOp, newOp, old, new, want string }{
		{"split", ofT, ofT, "CPU T=FLOAT,HALF", "CPU T=HALF; CPU T=FLOAT", ""},
		{"moved to DEFAULT", ofT, ofT, "CPU; GPU", "DEFAULT", ""},
		{"another device", ofT, ofT, "CPU; TPU", "CPU", ""},
		{"swapped", ofT, ofT, "CPU T=FLOAT,HALF", "CPU T=FLOAT,INT8", "kernel-removed CPU T=half; kernel-added CPU T=int8"},
		{"a device", ofT, ofT, "CPU; GPU T=HALF", "CPU", "kernel-removed GPU all"},
		{"constrained", ofT, ofT, "CPU", "CPU T=FLOAT", "kernel-removed CPU T=half, T=int8"},
		{"a label", ofT, ofT, "CPU; CPU label=x T=HALF", "CPU", `kernel-removed CPU _kernel="x"`},
		{"registered twice", ofT, ofT, "CPU T=HALF; CPU T=FLOAT", "CPU T=HALF; CPU T=HALF; CPU T=FLOAT", "kernel-removed CPU T=half"},
		{"told by the signature", ofT, narrow, "CPU T=FLOAT,HALF", "CPU T=FLOAT", ""},
		{"a new attr", ofT, indexed, "CPU T=FLOAT", "CPU T=FLOAT Tidx=INT32; CPU T=FLOAT Tidx=INT64", ""},
		{"its default is not served", ofT, indexed, "CPU T=FLOAT,HALF", "CPU T=FLOAT Tidx=INT32; CPU T=HALF Tidx=INT64", "kernel-removed CPU T=half"},
		{"an attr that the op lacks", ofT, ofT, "CPU T=FLOAT", "CPU T=FLOAT Tidx=INT32", "kernel-removed CPU all"},
		{"a whole value", indexed, indexed, "CPU T=FLOAT,HALF Tidx=INT32,INT64", "CPU T=FLOAT,HALF Tidx=INT32", "kernel-removed CPU Tidx=int64"},
		{"one pair", indexed, indexed, "CPU T=FLOAT,HALF", "CPU T=FLOAT; CPU T=HALF Tidx=INT32", "kernel-removed CPU T=half Tidx=int64"},
		{"a list", attr("T", "list(type)", ""), attr("T", "list(type)", ""), "CPU T=FLOAT,HALF", "CPU T=FLOAT", "kernel-removed CPU T=[half]"},
	} {
		before, after, err := compat.Example{Old: c.oldOp, New: c.newOp, OldKernels: kernels(c.old), NewKernels: kernels(c.new)}.Registries()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, change := range compat.DiffKernels(before, after, "Example") {
			got = append(got, fmt.Sprint(change.Rule, " ", change.Subject, " ", strings.Join(change.Values, ", ")))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTooManyCombinationsAreNotPassed(t *testing.T) { capped.Run(t, tooManyCombinations) }

func tooManyCombinations(t *testing.T) {
	var op, list string
	for i := range 20 {
		op, list = op+attr(fmt.Sprint("T", i), "type", ""), list+fmt.Sprintf(" T%d=FLOAT,HALF", i)
	}
	before, after, err := compat.Example{Old: op, New: op, OldKernels: kernels("CPU" + list), NewKernels: kernels("CPU" + list + "; GPU")}.Registries()
	if err != nil {
		t.Fatal(err)
	}
	if changes := compat.Diff(before, after); !changes[0].Breaks.Has(compat.Backward) || !strings.Contains(changes[0].Message, "may have lost") {
		t.Errorf("got %+v", changes)
	}
}

func TestAWideOpHasChangesButNoWitness(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		for inputs, hasWitness := range map[int]bool{256: true, 257: false, 1999: false} {
			var op string
			for i := range inputs {
				op += in(fmt.Sprint("x", i), "FLOAT")
			}
			before, after, err := compat.Example{Old: op + attr("n", "int", ""), New: op}.Registries()
			if err != nil {
				t.Fatal(err)
			}
			if changes := compat.Diff(before, after); len(changes) != 1 || (changes[0].Witness != "") != hasWitness {
				t.Errorf("%d inputs: got %.200v", inputs, changes)
			}
		}
	})
}

// The differ takes short cuts between built-in releases. This tries every dtype.
func TestKernelChangesAgreeWithRuns(t *testing.T) {
	before, errBefore := history.Load("1.14.0")
	after, errAfter := history.Load("2.19.1")
	if errBefore != nil || errAfter != nil {
		t.Fatal(errBefore, errAfter)
	}
	differences := 0
	for _, was := range before.Ops() {
		now := after.Op(was.Name)
		if now == nil || len(was.Attrs) != 1 || len(now.Attrs) != 1 || was.Attrs[0].Type != registry.TypeAttr || was.Attrs[0].Name != now.Attrs[0].Name {
			continue
		}
		changes := compat.DiffKernels(before, after, was.Name)
		for _, dtype := range before.DataTypes {
			node := registry.NodeAttrs{{Name: was.Attrs[0].Name, Value: attrvalue.Type(dtype)}}
			if !was.Attrs[0].Accepts(node[0].Value) || !now.Attrs[0].Accepts(node[0].Value) {
				continue
			}
			for _, d := range []registry.Device{registry.CPU, registry.GPU} {
				ran, runs := before.Kernels().Runs(was, node, d), after.Kernels().Runs(now, node, d)
				at := slices.IndexFunc(changes, func(c compat.Change) bool {
					return c.Subject == string(d) && (slices.Contains(c.Values, node[0].Name+"="+dtype.String()) || c.Values[0] == "all" && ran != runs)
				})
				if (at >= 0) != (ran != runs) || at >= 0 && (changes[at].Breaks.Has(compat.Backward) != ran || !compat.HitsKernel(changes[at], before, after, node)) {
					t.Errorf("%s of %s on %s: ran %v, runs %v, and got %v", was.Name, dtype, d, ran, runs, changes)
				}
				if ran != runs {
					differences++
				}
			}
		}
	}
	if differences < 100 {
		t.Errorf("only %d nodes differ", differences)
	}
}
