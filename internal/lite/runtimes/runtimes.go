// Package runtimes holds what each TensorFlow Lite interpreter has, and what it
// was seen to run. scripts/lite/add_runtime.py takes both from the real wheels.
package runtimes

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Series is one of the two numberings of interpreters.
type Series string

// The series. Neither's numbers map onto the other's.
const (
	Lite   Series = "lite"   // numbered by TensorFlow; its wheels and tflite-runtime hold it
	LiteRT Series = "litert" // ai-edge-litert
)

// SeriesOf returns the series with a name, in any letter case.
func SeriesOf(name string) (Series, bool) {
	series := Series(strings.ToLower(name))
	return series, series == Lite || series == LiteRT
}

// IsName reports whether a name is that of a runtime, known or not, such as lite@2.9.
func IsName(name string) bool {
	series, _, ok := releasename.Split(name)
	_, known := SeriesOf(series)
	return ok && known
}

// Runtime is one line of interpreters, with all its patches.
type Runtime struct {
	Series Series
	// Version is a line, such as 2.9.
	Version string

	column int
	has    map[string]Versions
}

func (r *Runtime) String() string { return string(r.Series) + "@" + r.Version }

// Versions is the versions of an op that a runtime has. It is zero if it has none.
type Versions struct {
	Min int `json:"min"`
	Max int `json:"max"`
}

// Has reports whether a version is among them.
func (v Versions) Has(version int) bool { return v.Max > 0 && version >= v.Min && version <= v.Max }

func (v Versions) String() string {
	if v.Min == v.Max {
		return "version " + strconv.Itoa(v.Max)
	}
	return "versions " + strconv.Itoa(v.Min) + " to " + strconv.Itoa(v.Max)
}

// Versions returns those of a builtin op, or of a custom one that the runtime registers itself.
func (r *Runtime) Versions(code tflite.Code) Versions {
	if code.Op == tflite.Custom {
		return r.has["custom:"+code.Custom]
	}
	return r.has[string(code.Op)]
}

// Ops returns the builtin ops for which the runtime has a kernel, by name.
func (r *Runtime) Ops() []tflite.Op {
	var ops []tflite.Op
	for name := range r.has {
		if name == strings.ToUpper(name) {
			ops = append(ops, tflite.Op(name))
		}
	}
	slices.Sort(ops)
	return ops
}

// HasType reports whether the runtime loads a file with a tensor of a dtype.
func (r *Runtime) HasType(t tflite.Type) bool { return r.has["dtype:"+t.String()].Max > 0 }

// ReadsOffsets reports whether the runtime finds weights that lie after the FlatBuffer.
func (r *Runtime) ReadsOffsets() bool { return r.has["buffer-offsets"].Max > 0 }

// opsTable has a column for each runtime. A cell is MAX, MIN-MAX or "-".
//
//go:embed ops.tsv
var opsTable string

var all = sync.OnceValue(func() (runtimes []*Runtime) {
	for line := range strings.Lines(opsTable) {
		cells := strings.Fields(line)
		for i, cell := range cells[1:] {
			if series, version, isHeader := strings.Cut(cell, "@"); isHeader {
				runtimes = append(runtimes, &Runtime{Series(series), version, i, map[string]Versions{}})
			} else if cell != "-" {
				versions := strings.Split("1-"+cell, "-")
				low, _ := strconv.Atoi(versions[len(versions)-2])
				high, _ := strconv.Atoi(versions[len(versions)-1])
				runtimes[i].has[cells[0]] = Versions{low, high}
			}
		}
	}
	return runtimes
})

// All returns the runtimes of lite and then those of litert, each oldest first.
func All() []*Runtime { return slices.Clone(all()) }

// Runtimes returns those of the series, oldest first.
func (s Series) Runtimes() []*Runtime {
	return slices.DeleteFunc(All(), func(r *Runtime) bool { return r.Series != s })
}

// Find returns the runtime with a name: lite@2.9, lite@2.9.1 or litert@latest.
func Find(name string) (*Runtime, error) {
	prefix, spelling, _ := releasename.Split(name)
	series, ok := SeriesOf(prefix)
	if _, err := releasename.Pick(nil, spelling); err != nil || !ok {
		return nil, inputerr.At(name, 0, "this is no TensorFlow Lite runtime").Try("Write it like lite@2.11, litert@1.4 or litert@latest.")
	}
	runtimes, versions := series.Runtimes(), []string{}
	for _, r := range runtimes {
		if versions = append(versions, r.Version); releasename.SameLine(r.Version+".0", spelling) {
			return r, nil
		}
	}
	if at, _ := releasename.Pick(versions, spelling); at >= 0 {
		return runtimes[at], nil
	}
	return nil, inputerr.At(name, 0, "this runtime is not built in").Try("%s", releasename.Nearest(string(series), versions, spelling))
}

// Where words the runtimes of which something holds: "lite@2.10 to 2.22 and litert@1.0 to 2.4", or "".
func Where(holds func(*Runtime) bool) string {
	var spans []string
	runtimes := all()
	for i := 0; i < len(runtimes); i++ {
		if !holds(runtimes[i]) {
			continue
		}
		first := i
		for i+1 < len(runtimes) && runtimes[i+1].Series == runtimes[first].Series && holds(runtimes[i+1]) {
			i++
		}
		if spans = append(spans, runtimes[first].String()); i > first {
			spans[len(spans)-1] += " to " + runtimes[i].Version
		}
	}
	if len(spans) > 1 {
		return strings.Join(spans[:len(spans)-1], ", ") + " and " + spans[len(spans)-1]
	}
	return strings.Join(spans, "")
}
