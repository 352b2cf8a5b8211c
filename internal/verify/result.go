package verify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/migrate"
)

// DefaultTimeout is how long TensorFlow may take to start, to load or to run.
const DefaultTimeout = 10 * time.Minute

// Options adjusts a verification. Only the Pythons are required.
type Options struct {
	// OldPython and NewPython are commands that start a Python with TensorFlow.
	// They are split into words, and never given to a shell.
	OldPython, NewPython string
	// Imports are Python modules or op libraries that register custom ops.
	Imports []string
	// Signatures limits the comparison to these. Outputs names tensors, or keys
	// of the signatures' outputs, to compare in place of all.
	Signatures, Outputs []string
	// Feeds names tensors of the old model to feed. A feed or an output can be
	// KEY=TENSOR, to say what stands for a key of the new model's signature.
	Feeds []string
	// Tags, unless nil, picks one of a SavedModel's graphs. Else all are compared.
	Tags []string
	// Loader is what will load a new SavedModel. By default it must pass under both.
	Loader graph.Loader
	// Checkpoint is the prefix of the old MetaGraph's weights, if not beside it.
	// A new MetaGraph with none beside it gets the old one's.
	Checkpoint string
	// Inputs is an .npz file. What it lacks is generated from Seed.
	Inputs string
	Seed   uint64
	// Tolerance, unless 0, is how far floats may differ: absolutely up to a
	// magnitude of 1, and relatively above.
	Tolerance float64
	// Unproven names the outputs that may pass although their values prove nothing.
	Unproven []string
	// Strict fails a model with any other such output, even a label that is the
	// same for every input.
	Strict bool
	// SoftPlacement runs the new model on other devices than it asks for, if need be.
	SoftPlacement bool
	// Timeout replaces DefaultTimeout.
	Timeout time.Duration
	// Migration is the report, with its Changes, of the migration that made the
	// new model. Without it, a dry run tells which rule touched a node.
	Migration *migrate.Report
}

// Result is the outcome of running two models on the same inputs.
type Result struct {
	Old, New Subject
	Outputs  []Output
	// Failure says why the new model did not run, or is nil.
	Failure *Failure
	// FirstDifference is nil if nothing differs.
	FirstDifference *Difference
	Warnings        []string

	strict bool
}

// Subject is a model, and the version of the TensorFlow that ran it.
type Subject struct{ Model, TensorFlow string }

// Runtime names what ran the model: "TensorFlow 2.4.4", or for TensorFlow Lite "lite@2.7.0".
func (s Subject) Runtime() string {
	if strings.Contains(s.TensorFlow, "@") {
		return s.TensorFlow
	}
	return "TensorFlow " + s.TensorFlow
}

// Output compares one output over all runs.
type Output struct {
	// Name is a key of Signature, or else a tensor.
	Signature, Name string
	// Tags are those of its graph, or "" in the first graph to be compared.
	Tags string
	// Difference says how it differs, or is "".
	Difference string
	// MaxAbsError is NaN where it has no meaning, as for strings.
	MaxAbsError float64
	// Blind says why its values prove nothing, or is "".
	Blind Blindness
	// Accepted marks a blind output that the user lets pass.
	Accepted bool

	// fixed marks one that the inputs' values cannot reach, and discrete one without floats.
	fixed, discrete bool
}

// tells reports whether the output shows what the model computes.
func (o Output) tells() bool { return o.Blind == "" && !o.fixed }

// Blindness is why an output's values prove nothing.
type Blindness string

// The reasons.
const (
	Random   Blindness = "random"
	AllNaN   Blindness = "all NaN"
	Empty    Blindness = "empty"
	Constant Blindness = "constant"
	AllZero  Blindness = "all zero"
)

// Phrase completes "The output is".
func (b Blindness) Phrase() string {
	if b == Constant {
		return "the same for every input"
	}
	return string(b)
}

// Label is the output's name with that of its signature, and its tags.
func (o Output) Label() string {
	return strings.Join(slices.DeleteFunc([]string{o.Tags, o.Signature, o.Name}, func(part string) bool { return part == "" }), ": ")
}

// Failure is TensorFlow's refusal of the new model, or its crash or hang.
type Failure struct {
	Stage  finding.Stage
	Loader graph.Loader
	// Cause is "error", "crash" or "timeout".
	Cause   tfrun.Cause
	Message string
	// Advice names a flag with which it may not count, or is "".
	Advice string
}

// Difference is the first node of the old model whose value the new one does not have.
type Difference struct {
	// Function is "" in the main graph.
	Function, Node, Op string
	// Path is its name once calls are inlined, as in a frozen graph.
	Path string
	// Weight marks a constant or a variable.
	Weight bool
	How    string
	// Rules are those by which a migration rewrites the node, and Behaviours
	// the known changes of its op between the two releases.
	Rules, Behaviours []string
}

// Passed reports whether the new model ran, and nothing differs.
func (r *Result) Passed() bool {
	return r.Failure == nil && r.FirstDifference == nil &&
		!slices.ContainsFunc(r.Outputs, func(o Output) bool { return o.Difference != "" || r.strict && o.Blind != "" && !o.Accepted })
}

// Summary is the verdict in a sentence.
func (r *Result) Summary() string {
	var differing, blind []string
	for _, o := range r.Outputs {
		if o.Difference != "" {
			differing = append(differing, o.Label())
		} else if o.Blind != "" {
			blind = append(blind, o.Label())
		}
	}
	all := words.Count(len(r.Outputs), "output")
	switch {
	case r.Failure != nil:
		return fmt.Sprintf("The new model does not %s in %s.", r.Failure.Stage, r.New.Runtime())
	case len(differing) > 0:
		return fmt.Sprintf("The models differ in %d of %s, first at %s.", len(differing), all, r.FirstDifference.Node)
	case r.FirstDifference != nil:
		return fmt.Sprintf("The models differ in the weight %s, although these inputs do not show it in an output.", r.FirstDifference.Node)
	case len(blind) == len(r.Outputs):
		return "Both models run and agree in dtypes, but no value could be compared: this proves nothing about what they compute."
	case len(blind) > 0:
		return fmt.Sprintf("The models agree in %d of %s. The rest prove nothing: %s.", len(r.Outputs)-len(blind), all, words.Few(blind, 3))
	}
	return fmt.Sprintf("The models agree in %s.", all)
}
