package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/lite/rewrite"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
)

// liteInspection writes which runtimes run a TensorFlow Lite model, and what it is.
func liteInspection(w io.Writer, in *models.Inspection, style Style) error {
	var b labelled
	where := func(holds func(releaseVerdict) bool) string {
		return runtimes.Where(func(r *runtimes.Runtime) bool {
			return slices.ContainsFunc(in.Releases, func(v releaseVerdict) bool { return v.String() == r.String() && holds(v) })
		})
	}
	b.line("Model", "%s", in.Path)
	b.line("Claims", "%s", cmp.Or(in.Lite.Claims, "no version"))
	b.line("Oldest", "%s", cmp.Or(strings.Join(in.Lite.Oldest, " or "), "none"))
	b.line("Runs on", "%s", cmp.Or(where(func(v releaseVerdict) bool { return v.Runs }), "no known runtime"))
	if wrong := where(func(v releaseVerdict) bool { return v.Loads() && !v.Runs }); wrong != "" {
		b.line("Goes wrong", "%s", wrong)
	}
	if refusing := where(func(v releaseVerdict) bool { return !v.Loads() }); refusing != "" {
		b.line("Not on", "%s", refusing)
	}
	b.WriteString("\n")
	b.line("Kind", "TensorFlow Lite")
	b.line("Size", "%s, %s", words.Count(in.Lite.Operators, "operator"), words.Count(in.Lite.Subgraphs, "subgraph"))
	b.liteTensors("Inputs", in.Lite.Inputs)
	b.liteTensors("Outputs", in.Lite.Outputs)
	b.wrapped("Signatures", in.Lite.Signatures)
	b.wrapped("Metadata", in.Lite.Metadata)
	b.wrapped("Labels", in.Lite.Labels)
	b.WriteString("\n")
	b.wrapped("Ops", each(in.Ops, func(use models.OpUse) string {
		return fmt.Sprintf("%s %d (version %d)", use.Op, use.Count, use.Version)
	}))
	b.blockers(in, style)
	_, err := io.WriteString(w, b.String())
	return err
}

func (b *labelled) liteTensors(label string, tensors []models.LiteTensor) {
	for _, t := range tensors {
		b.line(label, "%s  %s%s %v", t.Name, map[bool]string{true: "quantized "}[t.Quantized], t.DType, t.Shape)
		label = ""
	}
}

// liteRewrites describes the rules by which migrate changes a TensorFlow Lite model.
func liteRewrites() []Explanation {
	return each(rewrite.Rules(), func(r rewrite.Rule) Explanation {
		return Explanation{ID: string(r.ID), Command: "migrate", Summary: r.Summary}
	})
}
