package behaviour

import (
	_ "embed"
	"encoding/json"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// Ending is how a release's run of a witness ended.
type Ending string

// The endings. Unsupported is for a release that lacks an op, an attr or a kernel.
const (
	Runs        Ending = "runs"
	Fails       Ending = "fails"
	Crashes     Ending = "crashes"
	Unsupported Ending = "unsupported"
)

// Witness is a graph that shows a behaviour, and what each release made of it.
type Witness struct {
	// Call is the graph, written as nested calls.
	Call     string    `json:"call"`
	Outcomes []Outcome `json:"outcomes"`
}

// Outcome is what the lines from First to Last made of a witness.
type Outcome struct {
	First  string `json:"first"`
	Last   string `json:"last"`
	Ending Ending `json:"ending"`
	// Alike is equal for the outcomes of one witness that are the same.
	Alike int `json:"alike"`
	// Shown is the first values, or TensorFlow's message.
	Shown string `json:"shown"`
	// OneDNN is what the same lines made of it with oneDNN, if that is something else. It names no lines.
	OneDNN *Outcome `json:"onednn"`
}

// WithOneDNN returns the outcome with oneDNN on, in the lines that have it.
func (o Outcome) WithOneDNN() Outcome {
	if o.OneDNN == nil {
		return o
	}
	with := *o.OneDNN
	with.First, with.Last = o.First, o.Last
	return with
}

// scripts/sweep writes this file.
//
//go:embed table/witnessed.json
var witnessFile []byte

var witnesses = sync.OnceValue(func() (byName map[string]Witness) {
	if err := json.Unmarshal(witnessFile, &byName); err != nil {
		panic(err) // The file is part of the program, and a test reads it.
	}
	return byName
})

// Witnessed returns the recorded runs of the behaviour's witness.
func (b *Behaviour) Witnessed() Witness { return witnesses()[b.Witness] }

// Unstable returns the runs of the graph that asks whether a release disagrees
// with itself on the behaviour's inputs. It has no outcomes if there is none.
func (b *Behaviour) Unstable() Witness { return witnesses()[b.Witness+"-unstable"] }

// UnstableIn reports whether a witness has shown that a line has no one answer:
// it disagrees with itself, or it fails where the others give a result.
func (b *Behaviour) UnstableIn(line releasename.Line) bool {
	o := b.Unstable().on(line)
	return o.Ending == Runs && o.Shown == "True" || b.Fails == "" && b.stopsIn(line)
}

// Stops reports whether the newest line that fails does so with an error.
func (b *Behaviour) Stops() bool {
	for _, o := range slices.Backward(b.Witnessed().Outcomes) {
		if line := releasename.LineOf(o.Last); b.SideOf(line) == b.Fails {
			return b.stopsIn(line)
		}
	}
	return false
}

// stopsIn reports whether a line rejects the witness with an error. One that
// crashes, hangs or gives garbage does not.
func (b *Behaviour) stopsIn(line releasename.Line) bool {
	return b.Witnessed().on(line).Ending == Fails
}

// on returns a line's outcome. A line that is too old to have run the witness
// takes after the first that did, as it does in the table. A newer one has no ending.
func (w Witness) on(line releasename.Line) Outcome {
	for _, o := range w.Outcomes {
		if o.Ending != Unsupported && line <= releasename.LineOf(o.Last) {
			return o
		}
	}
	return Outcome{}
}
