package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

// SnapshotList writes a table of snapshots.
func SnapshotList(w io.Writer, list []registries.Snapshot) error {
	if len(list) == 0 {
		_, err := fmt.Fprintln(w, "No snapshots. Add one with opcompat snapshot add, or see TensorFlow's releases with --built-in.")
		return err
	}
	const shortDigest = len("sha256:") + 12
	rows := [][]string{{"SNAPSHOT", "OPS", "GRAPHDEF", "ADDED", "DIGEST", "KERNELS", "ORIGIN"}}
	for _, s := range list {
		added, digest := "-", "-"
		if !s.BuiltIn {
			added, digest = s.Added.Format(time.DateOnly), fmt.Sprintf("%.*s", shortDigest, s.Digest)
		}
		rows = append(rows, []string{s.String(), strconv.Itoa(s.Ops), countCell(s.GraphDefVersion), added, digest, countCell(s.KernelCount), s.Origin})
	}
	return writeColumns(w, rows)
}

// SnapshotDetails writes all that is recorded about one snapshot.
func SnapshotDetails(w io.Writer, s registries.Snapshot) error {
	types := "not known"
	if s.DataTypes != nil {
		types = strings.Join(snapshotEntryOf(s).DataTypes, ", ")
	}
	rows := [][]string{
		{"Snapshot", s.String()},
		{"Ops", strconv.Itoa(s.Ops)},
		{"Kernels", kernelsCell(s)},
		{"GraphDef version", countCell(s.GraphDefVersion)},
		{"Dtypes", types},
		{"Origin", s.Origin},
	}
	if !s.BuiltIn {
		rows = append(rows, []string{"Added", s.Added.Format(time.RFC3339)}, []string{"Digest", s.Digest})
	}
	return writeColumns(w, rows)
}

// SnapshotOutcome writes what was done with a snapshot: "added", "removed".
func SnapshotOutcome(w io.Writer, outcome string, s registries.Snapshot) error {
	_, err := fmt.Fprintln(w, outcomeLine(outcome, s))
	return err
}

func outcomeLine(outcome string, s registries.Snapshot) string {
	kernels := ""
	if s.KernelCount > 0 {
		kernels = ", " + words.Count(s.KernelCount, "kernel")
	}
	return words.Printable(fmt.Sprintf("%s %s: %s, GraphDef version %s%s, from %s",
		outcome, s, words.Count(s.Ops, "op"), countCell(s.GraphDefVersion), kernels, s.Origin))
}

func kernelsCell(s registries.Snapshot) string {
	if s.HasKernels() && !s.Kernels().Knows(registry.GPU) {
		return countCell(s.KernelCount) + ", without those for GPUs"
	}
	return countCell(s.KernelCount)
}

// GitImport writes what became of each tag.
func GitImport(w io.Writer, tags []registries.ImportedTag) error {
	var b strings.Builder
	for _, t := range tags {
		switch tag := words.Printable(t.Tag); {
		case t.Err != nil:
			fmt.Fprintf(&b, "failed %s\n", tag)
		case t.Skipped != "":
			fmt.Fprintf(&b, "skipped %s: %s\n", tag, words.Printable(t.Skipped))
		default:
			fmt.Fprintln(&b, outcomeLine(string(t.Stored.Outcome), t.Stored.Snapshot))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func countCell(n int) string {
	if n == 0 {
		return "unknown"
	}
	return strconv.Itoa(n)
}

func writeColumns(w io.Writer, rows [][]string) error {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = words.Printable(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a Builder cannot fail
	_, err := io.WriteString(w, b.String())
	return err
}
