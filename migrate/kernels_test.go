package migrate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

func (o outcome) caveats(want ...string) {
	o.Helper()
	if o.report.Refused() {
		o.Fatalf("refused: %v", o.report.Blockers)
	}
	var got []string
	for _, c := range o.report.Caveats {
		got = append(got, strings.TrimSpace(c.ID+" "+c.Op))
	}
	same(o.T, got, want)
}

func typed(name, dtype string) string { return node(name, "Placeholder", "dtype=type: DT_"+dtype) }

func on(device, text string) string {
	return strings.Replace(text, " op:", ` device: "`+device+`" op:`, 1)
}

var onCPU, onGPU = migrate.Options{Device: registry.CPU}, migrate.Options{Device: registry.GPU}

func TestADtypeWithoutAKernelRunsInAWiderOne(t *testing.T) {
	text := typed("x", "UINT16") + typed("z", "UINT16") + node("y", "Maximum", "x", "z", "T=type: DT_UINT16") + producer(2129)
	run(t, text, tf("1.15.5"), onCPU).has("y/Cast_0 = Cast(x) DstT=int32 SrcT=uint16 Truncate=false", "y/Maximum_2 = Maximum(y/Cast_0, y/Cast_1)",
		"y = Cast(y/Maximum_2) DstT=uint16 SrcT=int32 Truncate=false")
}

func TestWhatOnlyAGPURunsFollowsTheDevice(t *testing.T) {
	text := input("x") + node("y", "NcclReduce", "x", float, `reduction=s: "sum"`, "num_devices=i: 1") + producer(2129)
	run(t, text, tf("2.19.1"), onGPU).caveats()
	run(t, text, tf("2.19.1"), none).caveats("needs-gpu NcclReduce")
	run(t, text, tf("2.19.1"), onCPU).refuses("y", "no CPU kernel")
	run(t, text, tf("2.19.1"), migrate.Options{Strict: true}).refuses("y", "--strict")

	uncalled := input("x") + function(`output_arg { name: "r" type: DT_FLOAT }`, `ret { key: "r" value: "y:data:0" }`,
		node("y", "NcclReduce", "x", float, `reduction=s: "sum"`, "num_devices=i: 1")) + producer(2129)
	run(t, uncalled, tf("2.19.1"), onCPU).caveats()
}

func TestNoRuleMakesANodeNeedAGPU(t *testing.T) {
	text := input("x") + node("y", "Digamma", "x", float) + producer(2129)
	options := migrate.Options{Rules: rules(`
  - {id: to-gpu, op: Digamma, trigger: "true", outputs: 'Neg(NcclReduce{reduction: "sum"}(list(x)))'}`)}
	run(t, text, tf("2.19.1"), options).refuses("y", "no CPU kernel")
}

func TestAccumulateNV2NeedsTheKernelsThatReplaceIt(t *testing.T) {
	sum := func(dtype string) string {
		return typed("x", dtype) + node("y", "AccumulateNV2", "x", "T=type: DT_"+dtype, "N=i: 1", "shape=shape {}") + producer(1395)
	}
	run(t, sum("FLOAT"), tf("2.12.1"), onCPU).caveats()
	run(t, sum("QUINT16"), tf("2.12.1"), onCPU).refuses("y", "AccumulateNV2 has no CPU kernel")
}

func TestAnUnknownKernelLabelIsRefused(t *testing.T) {
	run(t, input("x")+node("y", "Tanh", "x", float, `_kernel=s: "fast"`)+producer(2129), tf("2.19.1"), none).refuses("y", "label")
}

func TestPlacementsAreClearedForAMachineThatLacksTheDevice(t *testing.T) {
	text := on("/job:w/device:GPU:0", input("x")) + on("/gpu:1", input("y")) + on("/device:CPU:0", input("z")) + producer(2129)
	run(t, text, tf("2.19.1"), onCPU).has("x = Placeholder()", "y = Placeholder()", "z = Placeholder() /device:CPU:0")
	run(t, text, tf("2.19.1"), onGPU).has("y = Placeholder() /gpu:1")
	o := run(t, text, tf("2.19.1"), none)
	o.caveats("device-placement Placeholder")
	same(t, o.report.Caveats[0].Nodes, []finding.Place{{Node: "x"}, {Node: "y"}})
}

func TestNoRuleReadsANodeThatItsSourceRejects(t *testing.T) {
	text := input("x") + typed("k", "INT32") + node("y", "MatrixDiagPartV3", "x", "k", "x", float, `align=s: "RIGHT_LEFU"`) + producer(2129)
	run(t, text, tf("1.14.0"), none).refuses("y", "not valid in its source")
}

func steep(versions string) string {
	return input("x") + node("y", "LeakyRelu", "x", float, "alpha=f: 2") + versions
}

func TestTheSourceIsTheUsersThenTheWritersThenTheProducers(t *testing.T) {
	// oneDNN would fuse the product and the maximum into a LeakyRelu again.
	const maximum, kept = "y = Maximum(y/apart_0, x)", "y = LeakyRelu(x) alpha=2"
	run(t, steep(producer(38)), tf("2.19.1"), none).has(maximum)
	run(t, steep(producer(38)), tf("2.19.1"), migrate.Options{From: tf("2.18.0")}).has(kept)
	run(t, steep(producer(2129)), tf("2.19.1"), migrate.Options{From: tf("1.14.0")}).has(maximum)

	written := func(version string, producedBy int) string {
		return `meta_info_def { tensorflow_version: "` + version + `" } graph_def {` + steep(producer(producedBy)) + "}"
	}
	run(t, written("2.18.0", 38), tf("2.19.1"), none).has(kept)
	run(t, written("1.14.0", 0), tf("2.19.1"), none).has(maximum)
	run(t, written("1.14.0", 1994), tf("2.19.1"), none).has(kept) // No writer has a producer above its own.

	o := run(t, written("2.19.1", 2129), tf("1.14.0"), none)
	same(t, reread(t, o.model).Graphs[0].Meta.TensorFlowVersion, "1.14.0")
}

func TestValidateReportsWhatMigrateMends(t *testing.T) {
	options := graph.ValidateOptions{Known: allReleases}
	wrong := func(m *graph.Model) bool {
		return slices.ContainsFunc(graph.Validate(m, tf("2.19.1"), options), func(f graph.Finding) bool {
			return f.Rule == graph.KernelBehaviour && f.IsError() && f.Stage == finding.Run && f.Op == "LeakyRelu"
		})
	}
	text := steep(producer(38))
	if !wrong(must(graph.Read("model", strings.NewReader(text)))) || wrong(run(t, text, tf("2.19.1"), none).model) {
		t.Error("validate must find the steep LeakyRelu before the migration, and not after")
	}
}
