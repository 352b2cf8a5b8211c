// Package xla judges what TensorFlow hands to its compiler: functions that are
// marked for compiling, and the modules that JAX exports.
//
// All that it knows of a release is in facts.tsv, which scripts/dump_xla.py
// takes from the release's wheel.
package xla

import (
	_ "embed" // for the table
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

//go:embed facts.tsv
var table string

// Compiler is the XLA of one release line, on a CPU.
type Compiler struct{ line releasename.Line }

// subject is what a fact is about, such as the kernel of Abs.
type subject struct{ kind, name string }

// fact is one row of the table. Each run has its first and its last line.
type fact struct {
	detail string
	runs   [][2]releasename.Line
}

var facts = sync.OnceValue(func() map[subject][]fact {
	all := map[subject][]fact{}
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "\t")
		f, about := fact{detail: cells[2]}, subject{cells[0], cells[1]}
		for run := range strings.FieldsSeq(cells[3]) {
			ends := strings.Split(run, "-")
			f.runs = append(f.runs, [2]releasename.Line{releasename.LineOf(ends[0]), releasename.LineOf(ends[len(ends)-1])})
		}
		all[about] = append(all[about], f)
	}
	return all
})

// Of returns the compiler of a line. One that is newer than the table is judged
// as the newest in it.
func Of(line releasename.Line) Compiler {
	runs := facts()[subject{"release", "recorded"}][0].runs
	return Compiler{min(line, runs[len(runs)-1][1])}
}

// details returns what holds of a subject in this release.
func (c Compiler) details(kind, name string) (found []string) {
	for _, f := range facts()[subject{kind, name}] {
		if slices.ContainsFunc(f.runs, func(run [2]releasename.Line) bool { return run[0] <= c.line && c.line <= run[1] }) {
			found = append(found, f.detail)
		}
	}
	return found
}

func (c Compiler) has(kind, name string) bool { return c.details(kind, name) != nil }

// ObeysMarks reports whether the release compiles a marked function. The others
// run it as any function.
func (c Compiler) ObeysMarks() bool { return c.has("release", "compiles") }

// Compiles reports whether XLA has a kernel for a node of an op with these attrs.
func (c Compiler) Compiles(op *registry.Op, attrs registry.NodeAttrs) bool {
	return slices.ContainsFunc(c.details("kernel", op.Name), func(constraints string) bool {
		for constraint := range strings.FieldsSeq(constraints) {
			attr, digits, _ := strings.Cut(constraint, "=")
			allowed, _ := strconv.ParseUint(digits, 16, 64)
			if slices.ContainsFunc(op.AttrValue(attrs, attr).DataTypes(), func(t registry.DataType) bool { return allowed>>uint32(t)&1 == 0 }) {
				return false
			}
		}
		return true
	})
}
