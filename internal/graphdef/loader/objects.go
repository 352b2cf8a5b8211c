package loader

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// FirstPython is the first line in which tf.saved_model.load rebuilds a model's
// Python objects. It rebuilds all, used or not, and fails on one that it does
// not know.
var FirstPython = releasename.NewLine(2, 0)

func since(minor int, what string) Need {
	return Need{Part: Objects, What: what, Since: releasename.NewLine(2, minor)}
}

var typeSpecs = map[tfpb.TypeSpecProto_TypeSpecClass]Need{
	tfpb.TypeSpecProto_VARIABLE_SPEC:        since(1, "the type spec of a variable"),
	tfpb.TypeSpecProto_ROW_PARTITION_SPEC:   since(3, "the type spec of a row partition"),
	tfpb.TypeSpecProto_REGISTERED_TYPE_SPEC: since(6, "the type spec of a registered type"),
	tfpb.TypeSpecProto_EXTENSION_TYPE_SPEC:  since(6, "the type spec of an extension type"),
	11:                                      {Part: Objects, What: "the type spec of an ndarray", Since: releasename.NewLine(2, 4), Until: releasename.NewLine(2, 5)},
}

// PythonNeeds returns what tf.saved_model.load must handle in an object graph.
func PythonNeeds(objects *tfpb.SavedObjectGraph) []Need {
	var needs []Need
	need := func(has bool, n Need) {
		if has && !slices.Contains(needs, n) {
			needs = append(needs, n)
		}
	}
	pbtext.Walk(objects.ProtoReflect(), func(_ protoreflect.FieldDescriptor, part protoreflect.Message) bool {
		switch part := part.Interface().(type) {
		case *tfpb.TypeSpecProto:
			n, limited := typeSpecs[part.GetTypeSpecClass()]
			need(limited, n)
		case *tfpb.StructuredValue:
			need(part.GetBoundedTensorSpecValue() != nil, since(3, "a bounded tensor spec"))
			need(part.GetTensorValue() != nil, since(13, "a tensor as a function's Python argument"))
			need(part.GetNumpyValue() != nil, since(14, "an array as a function's Python argument"))
		case *tfpb.SavedObject:
			callable := append(slices.Clone(part.GetFunction().GetConcreteFunctions()), part.GetBareConcreteFunction().GetConcreteFunctionName())
			captures := slices.ContainsFunc(callable, func(name string) bool { return bindsCaptured(objects, objects.GetConcreteFunctions()[name]) })
			need(captures, since(6, "a function that captures a tensor of another"))
			need(part.GetKind() == nil || part.GetRegisteredSaver() != "", since(8, "an object of a registered type"))
			// Earlier loaders make the object, and leave it empty.
			need(len(part.GetSaveableObjects()) > 0, since(3, "a mutable table or other state that a function restores"))
			need(isCaptured(part), Need{Part: CapturedTensors, What: "tensors that custom gradients capture", Since: releasename.NewLine(2, 6)})
			// From 2.16 tf.keras is Keras 3, which no longer tells the loader what an optimizer is.
			need(len(part.GetSlotVariables()) > 0, Need{Part: OptimizerSlots, What: "the slot variables of a Keras 2 optimizer", Until: releasename.NewLine(2, 16)})
		}
		return true
	})
	return needs
}

// Calls returns the functions that tf.saved_model.load calls to create,
// initialize and restore resources, and those of the signatures.
func Calls(objects *tfpb.SavedObjectGraph) (names []string) {
	add := func(id int32) {
		if id >= 0 && int(id) < len(objects.GetNodes()) {
			object := objects.GetNodes()[id]
			names = append(append(names, object.GetFunction().GetConcreteFunctions()...), object.GetBareConcreteFunction().GetConcreteFunctionName())
		}
	}
	for _, object := range objects.GetNodes() {
		for _, child := range object.GetChildren() {
			if IsSignatureMap(object) || slices.Contains([]string{"_create_resource", "_initialize", "_destroy_resource"}, child.GetLocalName()) {
				add(child.GetNodeId())
			}
		}
		for _, saveable := range object.GetSaveableObjects() {
			add(saveable.GetSaveFunction())
			add(saveable.GetRestoreFunction())
		}
	}
	return names
}

// Constants returns the nodes from which tf.saved_model.load takes values.
func Constants(objects *tfpb.SavedObjectGraph) (names []string) {
	for _, object := range objects.GetNodes() {
		if c := object.GetConstant(); c != nil {
			names = append(names, c.GetOperation())
		}
	}
	return names
}

// IsSignatureMap reports whether an object's children are the model's signatures.
func IsSignatureMap(object *tfpb.SavedObject) bool {
	return object.GetUserObject().GetIdentifier() == "signature_map"
}

func isCaptured(object *tfpb.SavedObject) bool { return object.GetCapturedTensor() != nil }

func bindsCaptured(objects *tfpb.SavedObjectGraph, f *tfpb.SavedConcreteFunction) bool {
	return slices.ContainsFunc(f.GetBoundInputs(), func(id int32) bool {
		return id >= 0 && int(id) < len(objects.GetNodes()) && isCaptured(objects.GetNodes()[id])
	})
}

// EmptyCaptured empties the objects that only custom gradients use, and returns
// how many. Objects refer to each other by position, so none can go.
func EmptyCaptured(objects *tfpb.SavedObjectGraph) (count int) {
	maps.DeleteFunc(objects.GetConcreteFunctions(), func(_ string, f *tfpb.SavedConcreteFunction) bool { return bindsCaptured(objects, f) })
	for _, object := range objects.GetNodes() {
		if isCaptured(object) {
			object.Kind = &tfpb.SavedObject_UserObject{UserObject: &tfpb.SavedUserObject{
				Identifier: "_generic_user_object", Version: &tfpb.VersionDef{Producer: 1, MinConsumer: 1},
			}}
			count++
		}
	}
	return count
}

// UnlinkSlots makes optimizers forget their slot variables, and returns how
// many. Those stay in the checkpoint, and as objects that nothing restores.
func UnlinkSlots(objects *tfpb.SavedObjectGraph) (count int) {
	for _, object := range objects.GetNodes() {
		count, object.SlotVariables = count+len(object.GetSlotVariables()), nil
	}
	return count
}
