package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// SignatureDiff is some ops of two registries. Those whose signatures and
// kernels read the same are left out of its reports.
type SignatureDiff struct {
	Old, New *registry.Registry
	Ops      []string
}

type opDiff struct {
	Op     string   `json:"op"`
	Status string   `json:"status"`
	Old    []string `json:"old"`
	New    []string `json:"new"`
	Diff   string   `json:"diff"`
}

func (d SignatureDiff) diffs(style Style) []opDiff {
	diffs := []opDiff{}
	for _, name := range d.Ops {
		before, after := definitionLines(d.Old, d.New, name)
		if slices.Equal(before, after) {
			continue
		}
		status := "changed"
		if len(before) == 0 {
			status = "added"
		} else if len(after) == 0 {
			status = "removed"
		}
		lines := []string{
			style.paint(bold, "--- "+words.Printable(name)+"\t"+words.Printable(d.Old.String())),
			style.paint(bold, "+++ "+words.Printable(name)+"\t"+words.Printable(d.New.String())),
			style.paint(faint, fmt.Sprintf("@@ -%d,%d +%d,%d @@", min(1, len(before)), len(before), min(1, len(after)), len(after))),
		}
		for _, line := range markedLines(before, after) {
			lines = append(lines, style.paintMarked(line))
		}
		diffs = append(diffs, opDiff{name, status, append([]string{}, before...), append([]string{}, after...), strings.Join(lines, "\n") + "\n"})
	}
	return diffs
}

// Text writes a unified diff, with one hunk for each op.
func (d SignatureDiff) Text(w io.Writer, style Style) error {
	out := bufio.NewWriter(w)
	for _, op := range d.diffs(style) {
		_, _ = out.WriteString(op.Diff)
	}
	return out.Flush()
}

// JSON writes each op's two signatures and their diff.
func (d SignatureDiff) JSON(w io.Writer) error {
	return JSON(w, struct {
		Schema int          `json:"schema"`
		Old    comparedJSON `json:"old"`
		New    comparedJSON `json:"new"`
		Ops    []opDiff     `json:"ops"`
	}{schema, compared(d.Old), compared(d.New), d.diffs(Style{})})
}
