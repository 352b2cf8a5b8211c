package migrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
)

// marked spells a graph of 2.19 that has XLA compile a function, whose result is that of its node y.
func marked(output string, nodes ...string) string {
	call := node("call", "PartitionedCall", "x", "Tin=list { type: DT_FLOAT }", "Tout=list { type: DT_FLOAT }", `f=func { name: "f" }`, "_XlaMustCompile=b: true")
	return input("x") + call + producer(2129) + function(`output_arg { name: "out" type: DT_FLOAT }`,
		fmt.Sprintf(`ret { key: "out" value: "y:%s:0" } attr { key: "_XlaMustCompile" value { b: true } }`, output), nodes...)
}

var (
	twoOnes      = node("two", "Const", "dtype=type: DT_INT32", "value=tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: 1 }")
	uniqueValues = marked("y", node("y", "Unique", "x", float))
	normalValues = marked("output", twoOnes, node("y", "StatelessRandomNormal", "two:output:0", "two:output:0", "Tseed=type: DT_INT32"))
)

func (o outcome) isMarked() bool {
	o.Helper()
	o.has()
	return strings.Contains(string(encoded(o.T, o.model)), "_XlaMustCompile\x12\x02\x28\x01")
}

func compilerFindings(text, version string) (messages []string) {
	for _, f := range graph.Validate(must(graph.Read("model", strings.NewReader(text))), tf(version), graph.ValidateOptions{Known: allReleases}) {
		if f.IsError() {
			messages = append(messages, string(f.Rule)+" "+f.Op)
		}
	}
	return messages
}

func TestAMarkStaysOnlyWhereTheTargetCompilesTheFunction(t *testing.T) {
	tanh := marked("y", node("y", "Tanh", "x", float))
	same(t, run(t, tanh, tf("2.9.3"), none).isMarked(), true)
	same(t, run(t, tanh, tf("2.4.4"), none).isMarked(), false)
	same(t, run(t, uniqueValues, tf("2.19.1"), none).isMarked(), true)
	same(t, run(t, uniqueValues, tf("2.7.4"), none).isMarked(), false)
	same(t, compilerFindings(uniqueValues, "2.7.4"), []string{"compiler-fails Unique"})
	same(t, compilerFindings(uniqueValues, "2.19.1"), nil)
	same(t, compilerFindings(uniqueValues, "1.15.5"), nil)
}

func TestANodeThatNothingNeedsIsNotCompiled(t *testing.T) {
	same(t, compilerFindings(marked("y", node("y", "Tanh", "x", float), node("dead", "Unique", "x", float)), "2.7.4"), nil)
}

func TestCompiledRandomNumbersAreKeptOrRefused(t *testing.T) {
	same(t, run(t, normalValues, tf("2.5.3"), none).isMarked(), true)
	run(t, normalValues, tf("2.4.4"), none).refuses("y", "does not give it the numbers of 2.19 [compiled-values]")
	run(t, normalValues, tf("1.15.5"), none).refuses("y", "[compiled-values]")
	run(t, normalValues, tf("2.19.1"), migrate.Options{Freeze: true}).refuses("y", "[compiled-values]")
	same(t, run(t, normalValues, tf("1.15.5"), migrate.Options{Accept: []string{"compiled-values"}}).isMarked(), false)
	for _, version := range []string{"2.4.4", "1.15.5"} {
		same(t, compilerFindings(normalValues, version), []string{"compiler-fails StatelessRandomNormal"})
	}
}

func TestAFunctionNeedsKernelsWhereItsMarkIsIgnored(t *testing.T) {
	slice := marked("output", twoOnes, node("y", "XlaDynamicSlice", "x", "two:output:0", "two:output:0", float, "Tindices=type: DT_INT32"))
	findings := graph.Validate(must(graph.Read("model", strings.NewReader(slice))), tf("1.15.5"), graph.ValidateOptions{Device: "CPU"})
	same(t, slices.ContainsFunc(findings, func(f graph.Finding) bool { return f.Rule == graph.NoKernel }), true)
	run(t, slice, tf("1.15.5"), none).caveats()

	// XLA ran this on a CPU, so "it needs an accelerator" is no way out.
	noRule := marked("output", node("y", "XlaSort", "x", float))
	run(t, noRule, tf("1.15.5"), none).refuses("y", "no CPU kernel")
}

func TestAnUncompiledGatherMayFail(t *testing.T) {
	gather := marked("output", twoOnes, node("y", "Gather", "x", "two:output:0", "Tparams=type: DT_FLOAT", "Tindices=type: DT_INT32"))
	run(t, gather, tf("2.4.4"), none).caveats("uncompiled-checks Gather")
	run(t, gather, tf("2.9.3"), none).caveats()
}

func TestWhatOnlyXLAComputesIsRefusedOrNamed(t *testing.T) {
	size := node("size", "Const", "dtype=type: DT_INT32", "value=tensor { dtype: DT_INT32 tensor_shape {} int_val: 2 }")
	list := node("list", "EmptyTensorList", "two:output:0", "size:output:0", "element_dtype=type: DT_FLOAT", "shape_type=type: DT_INT32")
	stack := marked("tensor", twoOnes, size, list, node("y", "TensorListStack", "list:handle:0", "two:output:0", "element_dtype=type: DT_FLOAT"))
	run(t, stack, tf("1.15.5"), none).refuses("y", "unfilled places")
	same(t, run(t, stack, tf("2.4.4"), none).isMarked(), true)
	run(t, marked("output", node("y", "MatrixDeterminant", "x", float)), tf("1.15.5"), none).refuses("y", "[non-finite]")
	vectors := run(t, marked("u", node("y", "Svd", "x", float)), tf("2.19.1"), migrate.Options{Freeze: true})
	vectors.caveats("uncompiled-choice Svd")
}

func TestAnEngineWithoutItsFunctionIsRefused(t *testing.T) {
	engine := node("y", "TRTEngineOp", "x", "InT=list { type: DT_FLOAT }", "OutT=list { type: DT_FLOAT }", `serialized_segment=s: ""`,
		`precision_mode=s: "FP32"`, "workspace_size_bytes=i: 1")
	run(t, input("x")+engine, tf("2.19.1"), onCPU).refuses("y", "lacks the function from which the engine was built")
}
