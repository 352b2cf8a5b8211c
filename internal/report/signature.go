package report

import (
	"slices"
	"strconv"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/opcompat/opcompat/registry"
)

// signatureLines spells an op much as REGISTER_OP does, one member a line and
// with no documentation. A nil op has no lines.
func signatureLines(op *registry.Op) []string {
	if op == nil {
		return nil
	}
	lines := []string{"op " + op.Name}
	add := func(condition bool, label, text string) {
		if condition {
			lines = append(lines, "  "+label+text)
		}
	}
	args := func(label string, args []registry.Arg) {
		for _, a := range args {
			add(true, label, a.String())
			add(a.FullType != "", "       full type ", a.FullType)
			add(a.HandleData != "", "       ", a.HandleData)
		}
	}
	args("input  ", op.Inputs)
	args("output ", op.Outputs)
	for _, name := range op.ControlOutputs {
		add(true, "control output ", name)
	}
	for _, a := range op.Attrs {
		add(true, "attr   ", a.String())
	}
	add(op.IsCommutative, "is_commutative", "")
	add(op.IsAggregate, "is_aggregate", "")
	add(op.IsStateful, "is_stateful", "")
	add(op.AllowsUninitializedInput, "allows_uninitialized_input", "")
	add(op.IsDistributedCommunication, "is_distributed_communication", "")
	if d := op.Deprecation; d != nil {
		add(true, "deprecated from GraphDef version ", strconv.Itoa(d.Version))
	}
	for _, field := range op.UnknownFields() {
		add(field.Member == "", "unknown ", field.Text)
		add(field.Member != "", "unknown ", "in "+field.Member+": "+field.Text)
	}
	return printableLines(lines)
}

// lineRun is some lines that both sides share, or that only one has.
type lineRun struct {
	mark  string // " ", "-" or "+"
	lines []string
}

func diffLines(before, after []string) []lineRun {
	// go-diff compares runes, so each distinct line gets one from the planes
	// above the surrogates.
	codes := map[string]rune{}
	encode := func(lines []string) []rune {
		runes := make([]rune, len(lines))
		for i, line := range lines {
			if codes[line] == 0 {
				codes[line] = 0x10000 + rune(len(codes))
			}
			runes[i] = codes[line]
		}
		return runes
	}
	var runs []lineRun
	for _, d := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		n := len([]rune(d.Text))
		switch d.Type {
		case diffmatchpatch.DiffEqual:
			runs, before, after = append(runs, lineRun{" ", before[:n]}), before[n:], after[n:]
		case diffmatchpatch.DiffDelete:
			runs, before = append(runs, lineRun{"-", before[:n]}), before[n:]
		case diffmatchpatch.DiffInsert:
			runs, after = append(runs, lineRun{"+", after[:n]}), after[n:]
		}
	}
	return runs
}

// markedLines returns a diff with every line as context, each after its mark.
func markedLines(before, after []string) []string {
	marked := slices.Grow([]string(nil), len(after))
	for _, run := range diffLines(before, after) {
		for _, line := range run.lines {
			marked = append(marked, run.mark+line)
		}
	}
	return marked
}

// paintMarked colours a line of a diff by its mark.
func (s Style) paintMarked(line string) string {
	switch line[0] {
	case '-':
		return s.paint(red, line)
	case '+':
		return s.paint(green, line)
	}
	return line
}
