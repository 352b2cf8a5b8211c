package behaviour

import (
	_ "embed"
	"encoding/json"
	"sync"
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
