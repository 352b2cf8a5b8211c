package models

import (
	"cmp"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// LiteFacts is what only a TensorFlow Lite model has.
type LiteFacts struct {
	// Claims is the file's own min_runtime_version, or "".
	Claims string `json:"claims"`
	// Oldest names, for each series that has one, the oldest runtime that runs the file.
	Oldest    []string `json:"oldest"`
	Subgraphs int      `json:"subgraphs"`
	Operators int      `json:"operators"`
	// Inputs and Outputs are those of the main subgraph.
	Inputs     []LiteTensor `json:"inputs"`
	Outputs    []LiteTensor `json:"outputs"`
	Signatures []string     `json:"signatures"`
	Metadata   []string     `json:"metadata"`
	// Labels names the files in the zip at the end.
	Labels []string `json:"labels"`
}

// LiteTensor is an input or an output. A size of -1 is not fixed.
type LiteTensor struct {
	Name      string  `json:"name"`
	DType     string  `json:"dtype"`
	Shape     []int32 `json:"shape"`
	Quantized bool    `json:"quantized"`
}

func (r Jobs) inspectLite(name string, options InspectOptions) (*Inspection, error) {
	if err := (given{"--extra-ops": len(options.ExtraOps) > 0, "--tensor": len(options.Tensors) > 0}).onlyFor(tensorFlowModels, options.ofTensorFlow()); err != nil {
		return nil, err
	}
	result := &Inspection{Path: name, Kind: LiteKind, Encoding: graph.Binary, Options: options}
	err := r.withLite(name, func(m *tflite.Model, _ *modelfiles.Watch) error {
		result.Lite, result.Ops = liteFacts(m), liteOpUses(m)
		for _, series := range []runtimes.Series{runtimes.Lite, runtimes.LiteRT} {
			verdicts := liteVerdicts(m, series, options.app())
			if at := slices.IndexFunc(verdicts, func(v ReleaseVerdict) bool { return v.Runs }); at >= 0 {
				result.Lite.Oldest = append(result.Lite.Oldest, verdicts[at].String())
			}
			result.Releases = append(result.Releases, verdicts...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func liteVerdicts(m *tflite.Model, series runtimes.Series, app judge.App) (verdicts []ReleaseVerdict) {
	for _, runtime := range series.Runtimes() {
		findings := judge.New(runtime, app).Model(m, judge.FewNodes)
		v := ReleaseVerdict{Release: resolve.ReleaseOf(runtime), RunsOn: NoMachine, Runs: finding.Valid(findings)}
		if v.Errors, v.RunErrors = errorsByStage(findings); v.Runs {
			v.RunsOn = CPUMachine
		}
		verdicts = append(verdicts, v)
	}
	markNearest(verdicts, "")
	return verdicts
}

func liteFacts(m *tflite.Model) *LiteFacts {
	describe := func(tensors []*tflite.Tensor) []LiteTensor {
		all := []LiteTensor{}
		for _, t := range tensors {
			all = append(all, LiteTensor{t.Name, t.TypeName(), append([]int32{}, t.Dims()...), len(t.Scales()) > 0})
		}
		return all
	}
	facts := &LiteFacts{
		Claims: m.MinRuntime, Oldest: []string{}, Subgraphs: len(m.Subgraphs), Inputs: describe(m.Subgraphs[0].Inputs), Outputs: describe(m.Subgraphs[0].Outputs),
		Signatures: []string{}, Metadata: append([]string{}, m.Metadata()...), Labels: append([]string{}, m.Labels()...),
	}
	for _, g := range m.Subgraphs {
		facts.Operators += len(g.Operators)
	}
	for _, s := range m.Signatures() {
		facts.Signatures = append(facts.Signatures, s.Key)
	}
	return facts
}

func liteOpUses(m *tflite.Model) []OpUse {
	counts := map[tflite.Code]int{}
	for _, g := range m.Subgraphs {
		for _, op := range g.Operators {
			counts[op.Code]++
		}
	}
	var uses []OpUse
	for code, count := range counts {
		uses = append(uses, OpUse{Op: code.Name(), Count: count, Custom: code.Op == tflite.Custom, Version: code.Version})
	}
	slices.SortFunc(uses, func(a, b OpUse) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Op, b.Op), a.Version-b.Version) })
	return uses
}
