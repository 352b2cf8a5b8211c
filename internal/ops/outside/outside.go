// Package outside knows the ops that TensorFlow gets from elsewhere: tf.contrib,
// and the packages Text, Addons, IO and Decision Forests.
package outside

import (
	"bytes"
	_ "embed" // for the tables
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

// Contrib is the Name of tf.contrib, which is part of TensorFlow 1's own wheel.
const Contrib = "tf.contrib"

// scripts/dump_outside.py writes both files from the packages' wheels.
var (
	//go:embed ops.tsv
	table string
	//go:embed ops.pb.gz
	definitions []byte // in the order of the table's rows
)

// Package is where an op comes from.
type Package struct {
	// Name is Contrib, or what pip installs: "tensorflow-text".
	Name string
	// Module is what Python imports: "tensorflow_text", "tensorflow.contrib.rnn".
	Module string
	// First and Last are the lines (X.Y) of the package that have the op. They are
	// "" for an op that is known only by its namespace.
	First, Last string
	// TensorFlow lists, oldest first, the lines (X.Y) for which the package was
	// built with the op or, where only that is known, with any of its namespace.
	TensorFlow []string

	op  string
	row int // -1 if there is none
}

// namespaces marks the ops of a package even where the table lacks them: those
// of a later version, and those whose library needs FFmpeg to load.
var namespaces = map[string]string{"TFText": "tensorflow-text", "Addons": "tensorflow-addons", "IO": "tensorflow-io"}

var byOp = sync.OnceValue(func() map[string][]Package {
	all := map[string][]Package{}
	for i, row := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		cells := strings.Split(row, "\t")
		p := Package{Name: cells[1], Module: moduleOf(cells[1]), First: cells[3], Last: cells[4], TensorFlow: strings.Fields(cells[5]), op: cells[0], row: i}
		if p.Name == Contrib {
			p.Module = "tensorflow.contrib." + cells[2]
		}
		all[p.op] = append(all[p.op], p)
	}
	return all
})

var namespaceLines = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for op, packages := range byOp() {
		if namespace, _, ok := strings.Cut(op, ">"); ok {
			all[namespace] = append(all[namespace], packages[0].TensorFlow...)
		}
	}
	for namespace, lines := range all {
		slices.SortFunc(lines, releasename.Compare)
		all[namespace] = slices.Compact(lines)
	}
	return all
})

func moduleOf(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Lookup returns the package that has an op. Some of these ops later joined the
// core, or are in the core without a kernel, so ask the release first.
func Lookup(op string) (Package, bool) { return LookupFor(op, "") }

// LookupFor is Lookup where several packages have had the op, as tf.contrib and
// the first Addons have. It prefers one that fits a version of TensorFlow.
func LookupFor(op, tensorflow string) (Package, bool) {
	if found := byOp()[op]; found != nil {
		return found[max(0, slices.IndexFunc(found, func(p Package) bool { return p.builtFor(tensorflow) }))], true
	}
	namespace, _, ok := strings.Cut(op, ">")
	if name := namespaces[namespace]; ok && name != "" {
		return Package{Name: name, Module: moduleOf(name), TensorFlow: namespaceLines()[namespace], op: op, row: -1}, true
	}
	return Package{}, false
}

var ops = sync.OnceValue(func() []*registry.Op {
	all, _, err := registry.ReadVersions("ops.pb.gz", bytes.NewReader(definitions), registry.ReadOptions{})
	if err != nil {
		panic(err) // the file is part of the source
	}
	return all
})

// Op returns the op as the package last defined it, or nil if that is not known.
func (p Package) Op() *registry.Op {
	if p.row < 0 || p.op == "" {
		return nil
	}
	return ops()[p.row]
}

func (p Package) builtFor(tensorflow string) bool {
	return slices.ContainsFunc(p.TensorFlow, func(line string) bool { return strings.HasPrefix(tensorflow+".", line+".") })
}

// Serves reports whether the op can be had in a version of TensorFlow, such as
// "2.4.4". A package's libraries load only in the line that they were built for.
// Where there is no version, it may be had.
func (p Package) Serves(tensorflow string) bool {
	return tensorflow == "" || p.builtFor(tensorflow)
}

// String names the package for people: "tf.contrib.rnn", "tensorflow-text".
func (p Package) String() string {
	if p.Name == Contrib {
		return "tf" + strings.TrimPrefix(p.Module, "tensorflow")
	}
	return p.Name
}

// Advice says in sentences where the op comes from, and what to install or
// import to have it in a version of TensorFlow, which may be "".
func (p Package) Advice(tensorflow string) string {
	if !p.Serves(tensorflow) && p.row < 0 {
		return fmt.Sprintf("%s comes from %s, which was built with such ops for TensorFlow %s, and not for %s.", p.op, p, p.lines(), tensorflow)
	}
	if !p.Serves(tensorflow) {
		return fmt.Sprintf("%s comes from %s, which was built with it for TensorFlow %s, and not for %s.", p.op, p, p.lines(), tensorflow)
	}
	if p.Name == Contrib {
		return fmt.Sprintf("%s comes from %s of TensorFlow %s. Import %s before you load the model.", p.op, p, p.lines(), p.Module)
	}
	since := ""
	if p.First != "" {
		since = ", from its version " + p.First
	}
	return fmt.Sprintf("%s comes from %s%s. Install the version that is built for your TensorFlow, and import %s before you load the model.",
		p.op, p, since, p.Module)
}

// lines words the runs of p.TensorFlow: "1.13, 1.15 to 2.3".
func (p Package) lines() string {
	var runs []string
	for first, i := 0, 0; i < len(p.TensorFlow); i++ {
		if i+1 < len(p.TensorFlow) && follows(p.TensorFlow[i], p.TensorFlow[i+1]) {
			continue
		}
		runs, first = append(runs, strings.Join(slices.Compact([]string{p.TensorFlow[first], p.TensorFlow[i]}), " to ")), i+1
	}
	return strings.Join(runs, ", ")
}

func follows(line, next string) bool {
	return releasename.Skipped(line, next) == "" && (next != "2.0" || line == "1.15")
}
