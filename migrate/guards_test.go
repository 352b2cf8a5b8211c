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

// does requires success by exactly these rules.
func (o outcome) does(want ...string) outcome {
	o.Helper()
	if o.report.Refused() {
		o.Fatalf("refused: %v", o.report.Blockers)
	}
	var got []string
	for _, r := range o.report.Rewrites {
		if r.Rule != "drop-default-attr" {
			got = append(got, r.Rule)
		}
	}
	same(o.T, got, want)
	return o
}

// gives requires one caveat.
func (o outcome) gives(id string, kind finding.CaveatKind) {
	o.Helper()
	if c := o.report.Caveats; o.report.Refused() || len(c) != 1 || c[0].ID != id || c[0].Kind != kind {
		o.Errorf("got %+v and blockers %v, want %s as %s", c, o.report.Blockers, id, kind)
	}
}

// needs requires a refusal that accepting one ID would lift.
func (o outcome) needs(id string) {
	o.Helper()
	if !o.report.Refused() || o.report.Blockers[0].Accept != id || !strings.Contains(strings.Join(o.report.Advice, " "), "--accept "+id) {
		o.Errorf("got blockers %v and advice %q, want --accept %s", o.report.Blockers, o.report.Advice, id)
	}
}

func accepting(ids ...string) migrate.Options { return migrate.Options{Accept: ids, Strict: true} }

func scalar(name, value string) string {
	return node(name, "Const", "dtype=type: DT_FLOAT", "value=tensor { dtype: DT_FLOAT tensor_shape {} float_val: "+value+" }")
}

func TestADefiniteResultIsGuardedUnlessAccepted(t *testing.T) {
	text := input("x") + node("y", "Tanh", "x", float) + producer(2129)
	run(t, text, tf("1.10.1"), migrate.Options{Strict: true}).does("keep-nan").caveats()
	for _, id := range []string{"tanh-nan", "non-finite"} {
		run(t, text, tf("1.10.1"), accepting(id)).does().gives("tanh-nan", finding.Accepted)
	}
	// A number just below 88.73 is finite.
	run(t, input("x")+node("y", "Exp", "x", float)+producer(2129), tf("2.4.4"), accepting("non-finite")).does("exp-in-two-steps")
}

func TestOnlyAWitnessMakesADifferenceUnstable(t *testing.T) {
	tanh := input("x") + node("y", "Tanh", "x", float) + producer(26)
	run(t, tanh, tf("2.19.1"), none).does().gives("tanh-nan", finding.Unstable)
	run(t, tanh, tf("2.19.1"), migrate.Options{Strict: true}).needs("tanh-nan")

	script := typed("x", "INT32") + node("y", "UnicodeScript", "x") + producer(2129)
	run(t, script, tf("1.15.5"), none).needs("unicode-13-scripts")
	run(t, script, tf("1.15.5"), accepting("unicode-13-scripts")).gives("unicode-13-scripts", finding.Accepted)
}

func TestOnlyACleanErrorMayFail(t *testing.T) {
	run(t, input("x")+node("y", "Cholesky", "x", float)+producer(2129), tf("2.4.4"), none).gives("cholesky-indefinite", finding.MayFail)
	// The optimizer of 1.14 gives zeros, and no error.
	unsigned := node("y", "Const", "dtype=type: DT_UINT32", "value=tensor { dtype: DT_UINT32 tensor_shape { dim { size: 9 } } uint32_val: 1 }")
	run(t, unsigned+producer(2129), tf("1.14.0"), none).needs("unsigned-folding")
}

func TestANodeThatCannotRunCannotBeAccepted(t *testing.T) {
	text := node("x", "Placeholder", "dtype=type: DT_BOOL", "shape=shape {"+strings.Repeat(" dim { size: 1 }", 6)+" }") +
		node("y", "Where", "x", "T=type: DT_BOOL") + producer(2129)
	run(t, text, tf("1.14.0"), accepting("where-rank")).refuses("y", "[where-rank]")
}

func TestSourcesThatDisagreeAreRefusedUntilOneIsNamed(t *testing.T) {
	sign := input("x") + node("y", "Sign", "x", float)
	o := run(t, sign, tf("2.19.1"), none)
	o.needs("sign-nan")
	o.refuses("y", "--from")
	run(t, sign, tf("2.19.1"), migrate.Options{From: tf("1.15.5")}).does("sign-of-nan")
	// The sources that have one answer for an infinity agree on it.
	run(t, input("x")+node("y", "Sqrt", "x", float), tf("1.15.5"), none).does("keep-infinity")
}

func TestARuleDoesNotHideThatTheSourceIsUnclear(t *testing.T) {
	options := migrate.Options{Rules: rules(`- {id: mine, op: Sign, trigger: "true", outputs: x / Abs(x)}`)}
	run(t, input("x")+node("y", "Sign", "x", float), tf("2.19.1"), options).needs("sign-nan")
}

func TestANodeWithAllItsAttrsShowsHowOldItsWriterWas(t *testing.T) {
	sign := input("x") + node("y", "Sign", "x", float)
	conv := func(more ...string) string {
		attrs := []string{"x", "x", float, `padding=s: "SAME"`, "strides=list { i: [1, 1, 1, 1] }"}
		return node("c", "Conv2D", append(attrs, more...)...)
	}
	const format, cudnn, dilations = `data_format=s: "NHWC"`, "use_cudnn_on_gpu=b: true", "dilations=list { i: [1, 1, 1, 1] }"
	run(t, sign+conv(format, cudnn, dilations), tf("2.19.1"), none).does("sign-of-nan") // 1.14 would have written explicit_paddings.
	run(t, sign+conv(), tf("2.19.1"), none).needs("sign-nan")                           // Its defaults were stripped.
	run(t, sign+conv(dilations), tf("2.19.1"), none).needs("sign-nan")                  // No release wrote just these.
}

func TestBoundsSpareAGuardOrACaveat(t *testing.T) {
	cast := func(from string) string {
		return node("y", "Cast", from, "SrcT=type: DT_FLOAT", "DstT=type: DT_UINT8") + input("x") + scalar("zero", "0") + scalar("top", "255") +
			node("clip", "ClipByValue", "x", "zero", "top", float) + node("round", "Round", "clip", float) + node("twice", "Add", "clip", "clip", float)
	}
	run(t, cast("round")+producer(2129), tf("2.9.3"), none).caveats()
	run(t, cast("twice")+producer(2129), tf("2.9.3"), none).gives("narrow-cast-overflow", finding.Unstable)
	run(t, cast("round")+producer(1087), tf("2.19.1"), none).does()
	run(t, cast("x")+producer(1087), tf("2.19.1"), none).does("cast-wraps")
}

func TestAGraphNamesItsReleaseWhereItsProducerDoesNot(t *testing.T) {
	text := input("x") + scalar("low", "0") + node("y", "QuantizeAndDequantizeV2", "x", "low", "low", float) + producer(26)
	run(t, text, tf("1.10.1"), none).refuses("y", "--from")
	o := run(t, text, tf("1.10.1"), migrate.Options{From: tf("1.8.0")})
	o.has(`x = Placeholder() _opcompat_release="1.10"`)
	requireSettled(t, o.model, tf("1.10.1"), migrate.Options{Known: allReleases()})

	must(migrate.Migrate(t.Context(), o.model, tf("2.19.1"), migrate.Options{Known: allReleases()}))
	o.has("x = Placeholder()")
}

func TestAnUntestedReleaseIsRefusedForOpsThatEverChanged(t *testing.T) {
	newest := allReleases()[len(allReleases())-1]
	named := registry.New(registry.Release{Name: "tf", Version: "2.99.0", GraphDefVersion: 9000}, newest.Ops())
	dumped := registry.New(registry.Release{GraphDefVersion: 9000}, newest.Ops())
	x := node("x", "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { unknown_rank: true }")
	qr := func(version int) string { return x + node("y", "Qr", "x", float) + producer(version) }
	for _, target := range []*registry.Registry{named, dumped, tf("1.1.0")} {
		run(t, qr(2129), target, none).needs("untested-release")
		run(t, input("x")+node("y", "Neg", "x", float)+producer(2129), target, none).caveats()
	}
	run(t, qr(9000), newest, none).needs("untested-release")
	run(t, qr(9000), newest, accepting("untested-release", "qr-singular")).caveats("untested-release Qr", "qr-singular Qr")
	run(t, qr(9000), dumped, none).does() // It stays where it was made.

	model := must(graph.Read("model", strings.NewReader(qr(2129))))
	for accept, valid := range map[string]bool{"": false, "untested-release": true} {
		same(t, graph.Valid(graph.Validate(model, named, graph.ValidateOptions{Known: allReleases, Accept: []string{accept}})), valid)
	}
}

func TestANodeThatNoSignatureRunsBlocksNothing(t *testing.T) {
	saved := func(output string) string {
		return `saved_model_schema_version: 1 meta_graphs { meta_info_def { tags: "serve" } graph_def {` + typed("x", "INT32") +
			node("script", "UnicodeScript", "x") + node("copy", "Identity", "x", "T=type: DT_INT32") + producer(2129) +
			`} signature_def { key: "serving_default" value { inputs { key: "x" value { name: "x:0" } } outputs { key: "y" value { name: "` + output + `:0" } } } } }`
	}
	run(t, saved("copy"), tf("1.15.5"), none).caveats()
	run(t, saved("script"), tf("1.15.5"), none).needs("unicode-13-scripts")
}

func TestARulesCaveatMustBeAcceptedUnlessItOnlyFails(t *testing.T) {
	text := input("x") + node("y", "Neg", "x", float) + producer(2129)
	with := func(key string, accept ...string) migrate.Options {
		return migrate.Options{Accept: accept, Rules: rules(`- {id: mine, op: Neg, trigger: "true", outputs: 0 - x, ` + key + `: On zero.}`)}
	}
	run(t, text, tf("2.19.1"), with("caveat")).needs("mine")
	run(t, text, tf("2.19.1"), with("caveat", "mine")).does("mine").gives("mine", finding.Accepted)
	run(t, text, tf("2.19.1"), with("may_fail")).does("mine").gives("mine", finding.MayFail)
}

func TestValidateFailsWhereFiniteInputsGiveOtherResults(t *testing.T) {
	severities := func(op string, accept ...string) (found []finding.Severity) {
		model := must(graph.Read("model", strings.NewReader(input("x")+node("y", op, "x", float)+producer(2129))))
		for _, f := range graph.Validate(model, tf("2.4.4"), graph.ValidateOptions{Known: allReleases, Accept: accept}) {
			found = append(found, f.Severity)
		}
		return slices.Compact(found)
	}
	same(t, severities("Erfinv"), []finding.Severity{finding.Error})
	same(t, severities("Erfinv", "erfinv-domain"), []finding.Severity{finding.Warning})
	same(t, severities("Sqrt"), []finding.Severity{finding.Warning})
}
