package report

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/verify"
)

// Verification is the report of verify.
type Verification struct{ *models.Verification }

// Text writes the report for people. It leaves the warnings to the caller.
func (v Verification) Text(w io.Writer, style Style) error {
	var b lineBuilder
	b.linef("old      %s in %s", v.Old.Model, v.Old.Runtime())
	b.linef("new      %s in %s", v.New.Model, v.New.Runtime())
	for _, o := range v.Outputs {
		switch {
		case o.Difference != "":
			b.WriteString(style.paint(red, "differs") + "  ")
			b.linef("%s  %s%s", o.Label(), o.Difference, largestError(o, "; "))
		case o.Blind == verify.Random:
			b.WriteString(style.paint(yellow, "random") + "   ")
			b.linef("%s  changes between two runs of the old model, so its values prove nothing", o.Label())
		case o.Blind != "":
			b.WriteString(style.paint(yellow, "unknown") + "  ")
			b.linef("%s  is %s in both, which proves nothing", o.Label(), o.Blind.Phrase())
		default:
			b.WriteString(style.paint(green, "same") + "     ")
			b.linef("%s%s", o.Label(), largestError(o, "  "))
		}
	}
	if f := v.Failure; f != nil {
		b.WriteString(style.paint(red, "fails") + "    ")
		b.linef("to %s%s", f.Stage, map[graph.Loader]string{graph.PythonLoader: " under tf.saved_model.load"}[f.Loader])
		for line := range strings.Lines(f.Message) {
			// The bar keeps a line of the model's from passing for one of ours.
			b.linef("         | %s", strings.TrimSpace(line))
		}
		if f.Advice != "" {
			b.linef("         %s", f.Advice)
		}
	}
	if d := v.FirstDifference; d != nil {
		b.WriteString(style.paint(bold, "first") + "    ")
		b.linef("%s", strings.TrimSpace(inFunction(d.Node, d.Function)+"  "+d.Op+"  "+d.How))
		if len(d.Rules) > 0 {
			b.linef("         A migration rewrites it by: %s", strings.Join(d.Rules, ", "))
		}
		if len(d.Behaviours) > 0 {
			b.linef("         The two releases are known to differ on this op: %s", strings.Join(d.Behaviours, ", "))
		}
		if len(d.Rules)+len(d.Behaviours) == 0 {
			b.linef("         No rule and no known behaviour touches it.")
		}
	}
	b.linef("%s: %s", map[bool]string{true: "Passed", false: "Failed"}[v.Passed()], v.Summary())
	_, err := io.WriteString(w, b.String())
	return err
}

func largestError(o verify.Output, separator string) string {
	if math.IsNaN(o.MaxAbsError) {
		return ""
	}
	return separator + "largest error " + strconv.FormatFloat(o.MaxAbsError, 'g', 2, 64)
}
