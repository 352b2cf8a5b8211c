package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/registry"
)

var modelKindNames = map[graph.Kind]string{graph.GraphDef: "GraphDef", graph.MetaGraph: "MetaGraph", graph.SavedModel: "SavedModel"}

// labelled builds lines of a label and a text.
type labelled struct{ strings.Builder }

func (b *labelled) line(label, format string, args ...any) {
	fmt.Fprintf(&b.Builder, "%-12s%s\n", label, words.Printable(fmt.Sprintf(format, args...)))
}

// wrapped lists items on as many lines as they need.
func (b *labelled) wrapped(label string, items []string) {
	const width = 88
	line := ""
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if line != "" && len(line)+len(item) > width {
			b.line(label, "%s", line)
			label, line = "", ""
		}
		line = strings.TrimPrefix(line+" "+item, " ")
	}
	if line != "" {
		b.line(label, "%s", line)
	}
}

// Inspection writes which releases run a model, and what it is.
func Inspection(w io.Writer, in *models.Inspection, style Style) error {
	if in.Lite != nil {
		return liteInspection(w, in, style)
	}
	var b labelled
	b.line("Model", "%s", in.Path)
	if chosen := slices.Concat(in.Options.Signatures, in.Options.Outputs); len(chosen) > 0 {
		b.wrapped("Only for", chosen)
	}
	b.releases(in.Releases, in.Options.Device)
	b.WriteString("\n")
	b.line("Kind", "%s, %s", modelKindNames[in.Kind], in.Encoding)
	for i, g := range in.Graphs {
		if len(in.Graphs) > 1 {
			b.heading(fmt.Sprintf("Graph %d", i), style)
		}
		b.graph(g)
	}
	b.WriteString("\n")
	b.ops(in.Ops)
	b.blockers(in, style)
	if in.Tensors != nil {
		b.WriteString("\n")
		b.tensors("Tensor", in.Tensors, len(in.Tensors))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (b *labelled) heading(text string, style Style) {
	fmt.Fprintf(&b.Builder, "\n%s\n", style.paint(bold, words.Printable(text)))
}

// tensors lists at most limit tensors.
func (b *labelled) tensors(label string, tensors []models.InspectedTensor, limit int) {
	for _, t := range tensors[:min(limit, len(tensors))] {
		dtype, shape := "unknown dtype", "of unknown rank"
		if t.DType != 0 {
			dtype = t.DType.String()
		}
		if t.Shape != nil {
			shape = infer.Shaped(t.Shape...).String()
		}
		if t.Values != nil {
			shape += " = " + words.Few(t.Values, 8)
		}
		b.line(label, "%s  %s %s  (%s)", t.Name, dtype, shape, cmp.Or(t.Op, "argument"))
		label = ""
	}
	if more := len(tensors) - limit; more > 0 {
		b.line("", "and %d more, which --format json lists", more)
	}
}

func (b *labelled) graph(g models.InspectedGraph) {
	if g.Tags != nil {
		b.wrapped("Tags", g.Tags)
	}
	if g.TensorFlowVersion != "" {
		b.line("Saved by", "TensorFlow %s", g.TensorFlowVersion)
	}
	b.line("Producer", "%d: %s", g.Producer, sourceText(g.Source))
	if len(g.Source.Evidence) > 0 {
		var needs []string
		for _, f := range g.Source.Evidence {
			needs = append(needs, strings.TrimSuffix(f.Op+"."+f.Subject, "."))
		}
		b.line("", "The known release before that falls short in %s.", words.Few(needs, 4))
	}
	if g.MinConsumer > 0 {
		b.line("Consumer", "GraphDef version %d or higher", g.MinConsumer)
	}
	if len(g.BadConsumers) > 0 {
		b.line("Consumer", "none of the GraphDef versions %v", g.BadConsumers)
	}
	b.line("Size", "%s, %s", words.Count(g.Nodes, "node"), words.Count(g.Functions, "function"))
	if g.TooLargeToGuess {
		b.line("", "That is too many to guess the inputs and outputs. Ask for a tensor with --tensor.")
	}
	const shown = 10
	b.tensors("Likely in", g.Inputs, shown)
	b.tensors("Likely out", g.Outputs, shown)
	for _, s := range g.Signatures {
		if b.line("Signature", "%s", strings.TrimSpace(s.Key+"  "+s.Method)); s.Key == "__saved_model_init_op" {
			continue // It names a node, and has no tensors.
		}
		for _, t := range s.Inputs {
			b.line("", "  in   %s", tensorText(t))
		}
		for _, t := range s.Outputs {
			b.line("", "  out  %s", tensorText(t))
		}
	}
}

func tensorText(t graph.SignatureTensor) string {
	text := t.Key + ":"
	if t.Type != 0 {
		text += " " + t.Type.String()
	}
	if t.Shape.IsSet() {
		text += " " + t.Shape.String()
	}
	return text + "  (" + strings.Join(t.Names, ", ") + ")"
}

func sourceText(s models.GraphSource) string {
	named := func(r *registry.Release) string {
		return fmt.Sprintf("%s@%s (%d)", r.Name, r.Version, r.GraphDefVersion)
	}
	switch {
	case s.Earliest != nil:
		return fmt.Sprintf("not recorded. Inferred from the ops and attrs in use, the earliest known release that can have written it is %s.", s.Earliest)
	case len(s.Releases) > 0:
		var names []string
		for _, r := range s.Releases {
			names = append(names, r.Name+"@"+r.Version)
		}
		return "that of " + strings.Join(names, ", ")
	case s.After != nil && s.Before != nil:
		return fmt.Sprintf("that of no known release; it lies between %s and %s", named(s.After), named(s.Before))
	case s.After != nil:
		return "newer than any known release, the last of which is " + named(s.After)
	}
	return "that of no known release"
}

func (b *labelled) ops(uses []models.OpUse) {
	var all, deprecated, custom []string
	for _, use := range uses {
		name := cmp.Or(use.Op, `""`)
		all = append(all, fmt.Sprintf("%s %d", name, use.Count))
		if use.Package != "" {
			custom = append(custom, name+" ("+use.Package+")")
		} else if use.Custom {
			custom = append(custom, name)
		}
		if use.Deprecation != nil {
			deprecated = append(deprecated, fmt.Sprintf("%s (from GraphDef version %d)", name, use.Deprecation.Version))
		}
	}
	b.wrapped("Ops", all)
	b.wrapped("Deprecated", deprecated)
	if deprecated != nil {
		b.line("", "Such ops can fail in a release that loads them. Try opcompat migrate.")
	}
	b.wrapped("Custom", custom)
}
