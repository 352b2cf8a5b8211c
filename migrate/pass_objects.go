package migrate

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/pbtext"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// tf.saved_model.load rebuilds Python objects beside the graph, and fails on a
// kind that it does not know. These are the GraphDef versions of the first
// releases that are sure to know each.
const (
	loadsObjects         = 119  // 2.0; earlier releases read only the graph
	loadsCapturedTensors = 808  // 2.6
	loadsRegisteredTypes = 987  // 2.8
	loadsTensorArguments = 1482 // 2.13
)

var dropCaptured = &Rule{ID: "drop-captured-tensors",
	Doc:     "Empties the Python objects of a SavedModel that only custom gradients use, which the loaders from 2.0 to 2.4 cannot rebuild.",
	warning: "The target does not restore the model's custom gradients."}

// fitObjects fits a SavedModel's object graph to the target's loader.
func fitObjects(u *unit) error {
	version := u.target.GraphDefVersion
	if u.graph.Meta == nil || u.options.Loader == graph.SessionLoader || version < loadsObjects || version >= loadsTensorArguments {
		return nil
	}
	wire, err := u.model.Objects(u.graph)
	if err != nil {
		return err
	}
	objects := new(tfpb.SavedObjectGraph)
	if proto.Unmarshal(wire, objects) != nil {
		return inputerr.At(u.model.File, 0, "the file is damaged: its object graph is not valid protobuf").Try("Copy or download the file again.")
	}
	if what := unloadable(objects, version); what != "" {
		reason := fmt.Sprintf("the SavedModel holds %s, which tf.saved_model.load cannot rebuild in %s", what, u.target)
		u.log.block(nil, nil, reason)
		return nil
	}
	if version >= loadsCapturedTensors || !slices.ContainsFunc(objects.GetNodes(), isCaptured) {
		return nil
	}
	maps.DeleteFunc(objects.GetConcreteFunctions(), func(_ string, f *tfpb.SavedConcreteFunction) bool { return bindsCaptured(objects, f) })
	for _, object := range objects.GetNodes() {
		if isCaptured(object) { // Objects refer to each other by position, so none can go.
			object.Kind = &tfpb.SavedObject_UserObject{UserObject: &tfpb.SavedUserObject{
				Identifier: "_generic_user_object", Version: &tfpb.VersionDef{Producer: 1, MinConsumer: 1},
			}}
			u.log.count(dropCaptured, 1)
		}
	}
	wire, err = proto.MarshalOptions{Deterministic: true}.Marshal(objects)
	u.graph.Meta.NewObjects = wire
	return err
}

func isCaptured(object *tfpb.SavedObject) bool { return object.GetCapturedTensor() != nil }

func bindsCaptured(objects *tfpb.SavedObjectGraph, f *tfpb.SavedConcreteFunction) bool {
	return slices.ContainsFunc(f.GetBoundInputs(), func(id int32) bool {
		return id >= 0 && int(id) < len(objects.GetNodes()) && isCaptured(objects.GetNodes()[id])
	})
}

// unloadable describes something that has no form for the version, or is "".
func unloadable(objects *tfpb.SavedObjectGraph, version int) string {
	what := ""
	pbtext.Walk(objects.ProtoReflect(), func(_ protoreflect.FieldDescriptor, part protoreflect.Message) bool {
		switch part := part.Interface().(type) {
		case *tfpb.StructuredValue:
			if part.GetTensorValue() != nil || part.GetNumpyValue() != nil {
				what = "a tensor as a function's Python argument"
			}
		case *tfpb.SavedObject:
			if version < loadsRegisteredTypes && (part.GetKind() == nil || part.GetRegisteredSaver() != "") {
				what = "an object of a registered type"
			}
			callable := append(slices.Clone(part.GetFunction().GetConcreteFunctions()), part.GetBareConcreteFunction().GetConcreteFunctionName())
			if version < loadsCapturedTensors && slices.ContainsFunc(callable, func(name string) bool { return bindsCaptured(objects, objects.GetConcreteFunctions()[name]) }) {
				what = "a function that captures a tensor of another"
			}
		}
		return what == ""
	})
	return what
}
