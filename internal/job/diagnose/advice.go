package diagnose

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

// advice explains an error that means the same whatever the op.
type advice struct {
	problem, explanation string
	remedy               Remedy
}

const edited = "No TensorFlow writes this, so a tool or a script has edited the graph. validate lists every such fault."

var plainAdvice = map[graph.RuleID]advice{
	graph.RefExpected: {"expects a variable, and gets a constant",
		"The graph was frozen with nodes that update or read a variable still in it, typically those of batch normalization or an embedding. " +
			"No release loads it.", repair},
	graph.EdgeTypeMismatch: {"gets an input of the wrong dtype",
		"Either the graph was edited, or one of the two ops has other inputs or outputs in the release that wrote it.", validate},
	graph.StaleOutputShapes: {"has a recorded shape that the runtime contradicts",
		"_output_shapes holds what the writer inferred. This release infers something else, or the graph was edited since. The record can go.",
		migrate},
	graph.ShortOutputShapes: {"has fewer recorded shapes than outputs",
		"_output_shapes was written for another op, or for an older form of this one. The record can go.", migrate},
	graph.WrongInputCount: {"has the wrong number of inputs",
		"If it is a Const, a freezing script has turned a control input into a data input. Else the op has changed, or the graph was edited.", repair},
	graph.DanglingColocation: {"is colocated with a node that is not there",
		"The graph was pruned or frozen, and a _class attr still names a node that went.", repair},
	graph.DanglingInput:     {"reads a node that is not there", edited, validate},
	graph.UnknownOutput:     {"reads an output that its source does not have", "The source's op has fewer outputs in this release, or the graph was edited.", validate},
	graph.DuplicateNodeName: {"shares its name with another", edited, validate},
	graph.InvalidNodeName:   {"has a name that is not allowed", "Old releases allow fewer characters. Else the graph was edited.", validate},
	graph.ControlInputOrder: {"has a control input before a data input", edited, validate},
	graph.Cycle:             {"lies in a cycle that is no loop", edited, validate},
	graph.GraphVersion: {"The graph rules out this release",
		"Its writer is newer than the runtime, and has set the oldest GraphDef version that may read it.", migrate},
	graph.PythonOp: {"calls a Python function that was not saved",
		"A graph keeps only a token for tf.py_func or tf.py_function, which means nothing in another process. Export the model without it, " +
			"or keep only outputs that do not need it, with migrate --outputs.", validate},
	graph.DevicePlacement: {"is pinned to a device that this machine lacks",
		"The model kept the placements of the machine that trained it. Allow soft placement, or clear them.", onCPU},
	Uninitialized: {"reads a variable that has no value",
		"The graph was loaded without its weights: a GraphDef that was never frozen, a .meta file whose checkpoint was not restored, or a " +
			"Keras 3 export that lost track of a variable. validate tells which.", validate},
	graph.UninitializedTable: {"reads a table that nothing has filled",
		"A Session, as in Serving, runs only the init op of a SavedModel, and this model has none that fills the table. " +
			"With a frozen graph or a .meta file, your program must run the table's initializer first.", repair},
	graph.BrokenCheckpoint: {"The checkpoint does not hold what the model restores from it",
		"It is absent, cut short or damaged, or belongs to another model or to an older naming of this one. No migration brings weights back. " +
			"validate lists each tensor that is missing, or has another dtype or shape.", validate},
	graph.MissingAsset: {"reads a file of the model's assets that is not there", "Copy the SavedModel's whole folder, with its assets.", validate},
	graph.OutsideFile: {"reads a file that this machine lacks",
		"The path, most often that of a vocabulary, was written into the graph where the model was trained. Put the file at that path. " +
			"If that lies under the model's folder or the working directory, migrate --as saved-model makes it an asset that travels with the model.", serve},
	MissingTags: {"The SavedModel has no graph with these tags",
		"Serving asks for the tag serve, which a TensorFlow Hub module does not have. inspect lists the tags that a model has.", inspect},
	NotASavedModel: {"There is no SavedModel at that path",
		"A loader needs the folder that holds saved_model.pb, and Serving the one above it, with a numbered folder for each version. " +
			"A frozen graph or a checkpoint is no SavedModel, until migrate --as saved-model makes one of it. inspect tells what a path holds.", inspect},
	NotAGraph: {"The file is not the message that the program expects",
		"Often it is a saved_model.pb or a .meta file read as a GraphDef, text read as binary, a Git LFS pointer or a download that broke off. " +
			"inspect tells which.", inspect},
	UnknownTextField: {"The text has a name that the runtime's parser does not know",
		"The writer is newer than the runtime. A binary parser skips what it does not know, and a text parser stops.", migrate},
	PythonLoader: {"tf.saved_model.load cannot rebuild one of the model's objects",
		"It rebuilds every object and type that was saved, used or not. A Session, as in Serving, reads only the graph, and may load the model as it is.",
		migrate},
	KerasLoader: {"Keras 3 does not load a SavedModel",
		"TensorFlow 2.16 and later come with Keras 3. Load the model with tf.saved_model.load or keras.layers.TFSMLayer, or install tf-keras " +
			"and set TF_USE_LEGACY_KERAS=1.", inspect},
}

// OwnRules describes the kinds of error that are no finding of validate.
func OwnRules() []finding.Rule {
	var rules []finding.Rule
	for _, id := range []graph.RuleID{Uninitialized, MissingTags, NotASavedModel, NotAGraph, UnknownTextField, PythonLoader, KerasLoader} {
		a := plainAdvice[id]
		if id == Uninitialized {
			a.problem = "A node " + a.problem
		}
		rules = append(rules, finding.Rule{ID: id, Summary: a.problem, Explanation: a.explanation})
	}
	return rules
}

// ignoresUnknownAttrs reports whether a release logs an unknown attr, where earlier ones refuse it.
func ignoresUnknownAttrs(r *registry.Registry) bool {
	return releasename.Compare(r.Version, "2.5.0") >= 0
}
