package loader

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// This file lists the stateful ops that are modelled. Every other is Unknown.

// Kind is a kind of state.
type Kind int

// The kinds of state.
const (
	// Other is what is not modelled: a queue, an iterator, a custom op's resource.
	Other Kind = iota
	Variable
	// Table cannot be read until it is initialized. MutableTable starts empty.
	Table
	MutableTable
	// scratch lasts for one run, or needs no loading.
	scratch
)

var creators = map[string]Kind{
	"VarHandleOp": Variable, "VariableV2": Variable, "Variable": Variable,
	"HashTable": Table, "HashTableV2": Table, "AnonymousHashTable": Table,
	"MutableHashTable": MutableTable, "MutableHashTableV2": MutableTable, "AnonymousMutableHashTable": MutableTable,
	"MutableHashTableOfTensors": MutableTable, "MutableHashTableOfTensorsV2": MutableTable, "AnonymousMutableHashTableOfTensors": MutableTable,
	"MutableDenseHashTable": MutableTable, "MutableDenseHashTableV2": MutableTable, "AnonymousMutableDenseHashTable": MutableTable,
}

// IsVariable reports whether a node makes a variable.
func IsVariable(n *ir.Node) bool { return creators[n.Op] == Variable }

// IsAnonymous reports whether a node makes a new table in each run of a Session.
func IsAnonymous(n *ir.Node) bool {
	return creators[n.Op] != Other && strings.HasPrefix(n.Op, "Anonymous")
}

// Concerns reports whether an op makes a table or opens a file. Outside a
// SavedModel, a graph without either has nothing that loading could leave out.
func Concerns(op string) bool {
	return OpensFile(op) || creators[op] == Table || creators[op] == MutableTable
}

// Act is what a node does.
type Act int

// The acts. Up to Uses they are done to some state.
const (
	Holds   Act = iota // it makes or passes on the handle
	Probes             // it asks whether there is a value
	Reads              // it needs a value
	Sets               // it gives a value
	Updates            // it changes the value
	Uses               // it is given the handle, and may do anything

	Restores // it reads the checkpoint
	Opens    // it reads a file
	Unknown  // it is stateful in a way that is not modelled
)

var acts = map[string]Act{
	"ReadVariableOp": Reads, "_ReadVariablesOp": Reads, "ResourceGather": Reads, "ResourceGatherNd": Reads, "VariableShape": Reads,
	"VarIsInitializedOp": Probes, "IsVariableInitialized": Probes, "DisableCopyOnRead": Holds, "Assign": Sets, "AssignVariableOp": Sets,
	"LookupTableFind": Reads, "LookupTableExport": Reads, "LookupTableSize": Probes, "LookupTableInsert": Updates, "LookupTableRemove": Updates,
	"LookupTableImport": Sets, "InitializeTable": Sets, "InitializeTableFromTextFile": Sets, "InitializeTableFromDataset": Sets,
}

// ActOf returns what an op does with a handle that it is given.
func ActOf(op string) Act {
	if act, ok := acts[strings.TrimSuffix(op, "V2")]; ok {
		return act
	}
	if slices.ContainsFunc([]string{"Assign", "Scatter", "Apply", "CountUpTo", "Rng"}, func(word string) bool { return strings.Contains(op, word) }) {
		return Updates
	}
	return Uses
}

// OpensFile reports whether an op's last input is the path of a file that it reads.
func OpensFile(op string) bool {
	return op == "ReadFile" || op == "InitializeTableFromTextFile" || op == "InitializeTableFromTextFileV2"
}

// IsRestore reports whether a node reads tensors from a checkpoint.
func IsRestore(n *ir.Node) bool {
	return n.Op == "RestoreV2" || n.Op == "RestoreSlice" || n.Op == "Restore"
}

// passesOn reports whether an op yields its first input.
func passesOn(op string) bool {
	switch strings.TrimPrefix(op, "Ref") {
	case "Identity", "Switch", "_SwitchN", "Enter", "Exit", "NextIteration":
		return true
	}
	return false
}

// selfContained reports whether a stateful op owes nothing to loading or to
// another run. A random op counts: it has a generator of its own.
func selfContained(op string) bool {
	switch op {
	case "Assert", "Print", "PrintV2", "CheckNumerics", "CheckNumericsV2", "DebugIdentityV2", "DebugIdentityV3", "Timestamp",
		"Empty", "DeepCopy", "GuaranteeConst", "DeviceIndex", "IsTensorFloat32Enabled", "XlaCallModule", "StatelessRandomGetAlg",
		"TruncatedNormal", "ParameterizedTruncatedNormal", "Multinomial", "NonDeterministicInts",
		"PyFunc", "EagerPyFunc", "TemporaryVariable", "DestroyTemporaryVariable", "MutexV2", "MutexLock", "ConsumeMutexLock":
		return true
	case "RandomShuffleQueue", "RandomShuffleQueueV2", "InitializeTableFromDataset":
		return false
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(op, prefix) }
	// A dataset is a value, and so is an anonymous iterator over it.
	return slices.ContainsFunc([]string{"Random", "SampleDistortedBoundingBox", "CudnnRNN", "TensorArray", "Stack", "Dummy"}, hasPrefix) ||
		strings.HasSuffix(op, "CandidateSampler") || hasPrefix("Anonymous") && creators[op] == Other
}

func isDataset(op string) bool {
	return strings.HasSuffix(strings.TrimRight(op, "V0123456789"), "Dataset") && op != "InitializeTableFromDataset"
}
