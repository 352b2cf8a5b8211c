package graph

import (
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
)

// The rules, which Rules explains.
const (
	GraphVersion       RuleID = "graph-version"
	InvalidNodeName    RuleID = "invalid-node-name"
	DuplicateNodeName  RuleID = "duplicate-node-name"
	UnknownOp          RuleID = "unknown-op"
	DeprecatedOp       RuleID = "deprecated-op"
	PythonOp           RuleID = "python-op"
	UnknownAttr        RuleID = "unknown-attr"
	MissingAttr        RuleID = "missing-attr"
	WrongAttrType      RuleID = "wrong-attr-type"
	ValueNotAllowed    RuleID = "value-not-allowed"
	BelowMinimum       RuleID = "below-minimum"
	DefaultDiffers     RuleID = "default-differs"
	UnknownDataType    RuleID = "unknown-dtype"
	ConstTypeMismatch  RuleID = "const-type-mismatch"
	WrongInputCount    RuleID = "wrong-input-count"
	ControlInputOrder  RuleID = "control-input-order"
	DanglingInput      RuleID = "dangling-input"
	UnknownOutput      RuleID = "unknown-output"
	EdgeTypeMismatch   RuleID = "edge-type-mismatch"
	RefExpected        RuleID = "ref-expected"
	Cycle              RuleID = "cycle"
	DanglingColocation RuleID = "dangling-colocation"
	ShortOutputShapes  RuleID = "short-output-shapes"
	FunctionNameTaken  RuleID = "function-name-taken"
	UnknownFunction    RuleID = "unknown-function"
	WrongReturn        RuleID = "wrong-return"
	NoKernel           RuleID = "no-kernel"
	DevicePlacement    RuleID = "device-placement"
	KernelBehaviour    RuleID = "kernel-behaviour"
	MalformedTensor    RuleID = "malformed-tensor"
	StaleOutputShapes  RuleID = "stale-output-shapes"
	CompilerFails      RuleID = "compiler-fails"
	UntestedRelease    RuleID = "untested-release"
	LoaderFails        RuleID = "loader-fails"
	UnrestoredVariable RuleID = "unrestored-variable"
	UninitializedTable RuleID = "uninitialized-table"
	BrokenCheckpoint   RuleID = "broken-checkpoint"
	MissingAsset       RuleID = "missing-asset"
	OutsideFile        RuleID = "outside-file"
)

func stageOf(id RuleID) finding.Stage {
	switch id {
	case PythonOp, DefaultDiffers, ConstTypeMismatch, UnknownFunction, NoKernel, DevicePlacement, KernelBehaviour, CompilerFails, UntestedRelease, MalformedTensor,
		UnrestoredVariable, UninitializedTable, BrokenCheckpoint, MissingAsset, OutsideFile:
		return finding.Run
	}
	return finding.Load
}

// Rules lists every rule, in the order in which findings are reported.
func Rules() []finding.Rule { return slices.Clone(rules) }

var rules = []finding.Rule{
	{ID: GraphVersion, Summary: "The graph's versions rule out the release",
		Explanation: "A graph can demand a minimum GraphDef version of its consumer (min_consumer) and ban others (bad_consumers). " +
			"TensorFlow refuses it before it looks at any node. Use a release that the graph admits."},
	{ID: InvalidNodeName, Summary: "A node's name has characters that TensorFlow refuses",
		Explanation: "A name starts with a letter, a digit or a dot, and goes on with those, _, /, - and, in TensorFlow 2, >. " +
			"Only inside a function may it start with _. TensorFlow says \"Node name contains invalid characters\"."},
	{ID: DuplicateNodeName, Summary: "Two nodes have the same name",
		Explanation: "Names are unique within the main graph and within each function, whose args count too. " +
			"TensorFlow says that the node \"is not unique\". This usually comes from joining graphs without a prefix."},
	{ID: UnknownOp, Summary: "The release does not have the op",
		Explanation: "TensorFlow says \"Op type not registered\". If another release has the op, use that one or run opcompat migrate. " +
			"If the op comes from a library that you load first, pass the library's ops with --extra-ops."},
	{ID: DeprecatedOp, Summary: "The op is deprecated",
		Explanation: "TensorFlow refuses the op in a graph whose producer is at least the version that deprecated it. " +
			"With an older producer the graph imports and this is a warning, but the kernel may be gone, " +
			"and tf.saved_model.load may refuse the op whatever the producer. opcompat migrate replaces such ops."},
	{ID: PythonOp, Summary: "The op calls Python code that is not in the model",
		Explanation: "A PyFunc node holds only a token for a function in the process that built the graph. " +
			"The graph imports anywhere, and the node fails in every other process. This is a warning."},
	{ID: UnknownAttr, Summary: "The op does not have the attr in this release",
		Explanation: "Up to 2.4 TensorFlow says \"NodeDef mentions attr\" and refuses the graph. From 2.5 on it ignores the attr, " +
			"and so may compute something else. There this is a warning if the attr holds its default or is known to have no effect. " +
			"opcompat migrate drops or rewrites such attrs."},
	{ID: MissingAttr, Summary: "An attr without a default is absent",
		Explanation: "TensorFlow says \"NodeDef missing attr\". A model saved with its default attrs stripped " +
			"has this fault on a release in which the attr had no default yet."},
	{ID: WrongAttrType, Summary: "An attr's value is of the wrong type",
		Explanation: "TensorFlow says \"AttrValue had value with type\". A ref dtype is no valid value, " +
			"and a placeholder such as $T is valid only in a function that declares it."},
	{ID: ValueNotAllowed, Summary: "The op does not allow this value of an attr",
		Explanation: "TensorFlow says that the value \"is not in the list of allowed values\". " +
			"Most often it is a dtype that the op gained in a later release."},
	{ID: BelowMinimum, Summary: "An attr is below its minimum",
		Explanation: "An int attr, or the length of a list attr, is less than the op demands."},
	{ID: DefaultDiffers, Summary: "The node relies on a default that differs in this release",
		Explanation: "The node leaves an attr out, and the model's own op list gives that attr another default than the release does. " +
			"The graph loads and may compute something else. opcompat migrate writes the old default into the node."},
	{ID: UnknownDataType, Summary: "The release does not have the dtype",
		Explanation: "An attr or a tensor has a dtype that came with a later release. The check is skipped where a release's dtypes are not known."},
	{ID: ConstTypeMismatch, Summary: "A constant's tensor is not of the node's dtype",
		Explanation: "The graph imports, and the node fails when it runs."},
	{ID: WrongInputCount, Summary: "The node has too few or too many inputs",
		Explanation: "TensorFlow says \"NodeDef expected inputs\". The number follows from the op and from attrs such as N. Control inputs do not count."},
	{ID: ControlInputOrder, Summary: "A control input comes before a data input",
		Explanation: "TensorFlow says \"Control dependencies must come after regular dependencies\". Move the inputs that start with ^ to the end."},
	{ID: DanglingInput, Summary: "An input names no node",
		Explanation: "TensorFlow says \"Unknown input node\". This usually comes from a tool that removed or renamed a node and not its uses."},
	{ID: UnknownOutput, Summary: "An input names an output that its producer does not have",
		Explanation: "TensorFlow says \"Connecting to invalid output\". In a function an input is arg, node:output or node:output:index, " +
			"so a renamed output has this effect too."},
	{ID: EdgeTypeMismatch, Summary: "An input gets a tensor of another dtype",
		Explanation: "TensorFlow says that the input is \"incompatible with expected\". It never converts along an edge."},
	{ID: RefExpected, Summary: "An input needs a variable and gets a plain tensor",
		Explanation: "TensorFlow says \"incompatible with expected float_ref\". Most often a graph was frozen with its training nodes, " +
			"such as the updates of batch normalization, so that a Const stands where a variable was. Freeze a graph built for inference."},
	{ID: Cycle, Summary: "Nodes depend on each other in a cycle",
		Explanation: "The only cycles that TensorFlow allows are loops, in which a NextIteration node feeds a Merge node."},
	{ID: DanglingColocation, Summary: "A node is colocated with a node that does not exist",
		Explanation: "The attr _class holds loc:@name, and TensorFlow says \"expects to be colocated with unknown node\". " +
			"This usually comes from pruning a graph. Remove the entry."},
	{ID: ShortOutputShapes, Summary: "_output_shapes has fewer entries than the node has outputs",
		Explanation: "TensorFlow refuses the graph. The op may have gained outputs since the graph was saved. The attr is optional and can be removed."},
	{ID: FunctionNameTaken, Summary: "A function has the name of an op or of another function",
		Explanation: "TensorFlow says \"Cannot add function\", whether or not the function is called. Rename it."},
	{ID: UnknownFunction, Summary: "An attr names a function that is not in the library",
		Explanation: "The graph imports, and the node fails when it runs. It usually comes from a tool that copied nodes without the library."},
	{ID: WrongReturn, Summary: "A function does not return what its signature says",
		Explanation: "Each output of a function needs an entry in ret that names a tensor of its dtype. In a SavedModel each entry in control_ret must name a node."},
	{ID: NoKernel, Summary: "The release has no kernel for the node on the machine",
		Explanation: "TensorFlow says \"No OpKernel was registered\". Kernels go by op, device, dtypes and the _kernel label. A Session places the whole graph, " +
			"so one such node fails every run. Without --device, a node that only a GPU runs is a warning. " +
			"opcompat migrate runs the op in a wider dtype or rewrites it, where it can."},
	{ID: DevicePlacement, Summary: "The node is placed on a device that the machine lacks",
		Explanation: "TensorFlow says \"Cannot assign a device for operation\", unless the Session allows soft placement. " +
			"Without --device this is a warning. opcompat migrate --device cpu clears such placements."},
	{ID: KernelBehaviour, Summary: "The release's kernel fails on the node, or computes something else than the model's release",
		Explanation: "The signature is the same, and the kernel is not. The finding's subject names the behaviour, which opcompat explain describes. " +
			"It is an error where the node is sure to fail, or finite inputs can make it crash or give another result. It is a warning where the release " +
			"stops on some inputs, where only a NaN or an infinity differs, or where the source is unclear or had no one answer. opcompat migrate rewrites the node where it can."},
	{ID: CompilerFails, Summary: "The release's XLA cannot compile the function, or read the JAX module",
		Explanation: "A function that is marked for compiling needs XLA to know each of its ops, and an XlaCallModule needs a release that reads " +
			"its version of StableHLO on this platform. opcompat migrate rewrites the ops, or lifts the mark where the values stay the same. " +
			"A module must be exported again."},
	{ID: UntestedRelease, Summary: "Nothing is known of what the op computes in this release",
		Explanation: "The op's kernel has changed between known releases, and the target, or the release that made the model, is not one of those. " +
			"Compare the two with opcompat verify, or pass --accept untested-release."},
	{ID: MalformedTensor, Summary: "A tensor's bytes do not fill its shape",
		Explanation: "TensorFlow says \"Cannot parse tensor from proto\". The file was damaged, or a tool changed a dtype or shape and not the elements."},
	{ID: StaleOutputShapes, Summary: "_output_shapes contradicts the shape that the release infers",
		Explanation: "TensorFlow says that the node \"has an _output_shapes attribute inconsistent with the GraphDef\". The attr is a cache that another " +
			"release wrote, or that an edit outdated. opcompat migrate drops it."},
	{ID: LoaderFails, Summary: "A loader of the release cannot handle a part of the SavedModel",
		Explanation: "tf.saved_model.load rebuilds every Python object and type spec, used or not, and a Session's loader up to 1.12 finds assets only " +
			"in a collection. --loader says which of the two counts. opcompat migrate lists the assets, and unlinks what only training needs."},
	{ID: UnrestoredVariable, Summary: "A signature reads a variable that a Session never restores",
		Explanation: "Serving says \"Could not find variable\". tf.saved_model.save on a Keras 3 model saves a copy of each variable, and only Python's " +
			"loader knows that they are one. Export with model.export, or run opcompat migrate --repair. " +
			"Serving also has no default Saver, and initializes no local variable unless the model's init op does."},
	{ID: UninitializedTable, Summary: "A table is read that nothing has filled",
		Explanation: "TensorFlow says \"Table not initialized\". Serving runs only the model's init op, where tf.saved_model.load falls back on the " +
			"table_initializer collection. An anonymous table is new in each run of a Session, so it has lost what loading put into it. " +
			"opcompat migrate --repair adds an init op, if the graph still has the table's initializer."},
	{ID: BrokenCheckpoint, Summary: "The checkpoint lacks what the model restores from it",
		Explanation: "Each tensor that the restore op names must be in the checkpoint with its dtype and shape, in a file that is long enough. " +
			"This finds a checkpoint that is absent, cut short, a Git LFS pointer or another model's. A .meta file with no checkpoint beside it is not checked. " +
			"Only opcompat migrate reads the values and holds them against their checksums."},
	{ID: MissingAsset, Summary: "A file of the SavedModel's assets is missing",
		Explanation: "The loader feeds the path of each asset, such as a vocabulary, to the op that reads it. Copy the SavedModel's whole folder."},
	{ID: OutsideFile, Summary: "A node reads a file by a path that is written into the graph",
		Explanation: "The file, most often a vocabulary, is no asset, so the model fails on a machine that lacks that path. This is a warning. " +
			"opcompat migrate --as saved-model and --freeze take the file in, if it lies under the model's folder or the working directory."},
}
