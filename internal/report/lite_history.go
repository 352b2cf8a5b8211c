package report

import (
	"io"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
)

// LiteSteps is the report of diff and of history show on TensorFlow Lite runtimes.
type LiteSteps struct {
	Steps []registries.LiteStep
	// Forms lists the forms that were mended or broken, which are else counted.
	Forms bool
}

// JSON writes the report as one document.
func (l LiteSteps) JSON(w io.Writer) error {
	return JSON(w, struct {
		Schema int                   `json:"schema"`
		Steps  []registries.LiteStep `json:"steps"`
	}{schema, l.Steps})
}

// Text writes the report for people.
func (l LiteSteps) Text(w io.Writer, style Style) error {
	var b lineBuilder
	for _, step := range l.Steps {
		switch {
		case len(step.Ops) == 0:
			continue
		case step.Old != "":
			b.WriteString(style.paint(bold, step.Old+" to "+step.New) + "\n")
		case len(step.Ops) > 1:
			b.WriteString(style.paint(bold, step.New) + "\n")
			b.linef("  has %s", words.Count(len(step.Ops), "op"))
			continue
		default:
			b.WriteString(style.paint(bold, step.New) + "\n")
		}
		for _, c := range step.Ops {
			l.change(&b, c)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (l LiteSteps) change(b *lineBuilder, c registries.LiteOpChange) {
	switch {
	case c.Old == nil:
		b.linef("+ %s  %s", c.Op, c.New)
	case c.New == nil:
		b.linef("- %s  %s", c.Op, c.Old)
	case *c.Old != *c.New:
		b.linef("~ %s  %s, then %s", c.Op, c.Old, c.New)
	default:
		b.linef("~ %s  still %s", c.Op, c.New)
	}
	for _, group := range []struct {
		label string
		forms []string
	}{{"now works", c.Mended}, {"now goes wrong", c.Broken}} {
		if !l.Forms && len(group.forms) > 0 {
			b.linef("    %s in %s", group.label, words.Count(len(group.forms), "form"))
			continue
		}
		for _, f := range group.forms {
			b.linef("    %s on %s", group.label, f)
		}
	}
}
