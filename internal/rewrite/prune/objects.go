package prune

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// objects is the graph of Python objects that tf.saved_model.load rebuilds. It
// fails on one that names a function or node that is gone. Objects refer to
// each other, and the checkpoint to them, by position, so none can be removed.
type objects struct{ *tfpb.SavedObjectGraph }

func readObjects(m *graph.Model, g *graph.Graph) (objects, error) {
	o := objects{new(tfpb.SavedObjectGraph)}
	wire, err := m.Objects(g)
	if err == nil && proto.Unmarshal(wire, o.SavedObjectGraph) != nil {
		err = inputerr.At(m.File, 0, "the file is damaged: there is no valid protobuf in its object graph").Try("Copy or download the file again.")
	}
	return o, err
}

func (o objects) keepSignatures(keep func(key string) bool) {
	for _, object := range o.GetNodes() {
		if loader.IsSignatureMap(object) {
			drop := func(child *tfpb.TrackableObjectGraph_TrackableObject_ObjectReference) bool {
				return !keep(child.GetLocalName())
			}
			object.Children = slices.DeleteFunc(object.Children, drop)
		}
	}
}

// unlink takes away each way to call a function that has gone.
func (o objects) unlink(gone func(function string) bool) {
	maps.DeleteFunc(o.GetConcreteFunctions(), func(name string, _ *tfpb.SavedConcreteFunction) bool { return gone(name) })
	for _, object := range o.GetNodes() {
		bare, captured := object.GetBareConcreteFunction(), object.GetCapturedTensor()
		if f := object.GetFunction(); f != nil {
			f.ConcreteFunctions = slices.DeleteFunc(f.ConcreteFunctions, gone)
		} else if bare != nil && gone(bare.GetConcreteFunctionName()) || captured != nil && gone(captured.GetConcreteFunction()) {
			object.Kind = &tfpb.SavedObject_UserObject{UserObject: &tfpb.SavedUserObject{
				Identifier: "_generic_user_object", Version: &tfpb.VersionDef{Producer: 1, MinConsumer: 1},
			}}
		}
	}
}

func (o objects) store(g *graph.Graph, gone func(function string) bool) (err error) {
	if len(o.GetNodes()) == 0 {
		return nil
	}
	exposure := ir.ExposureOf(g.Main)
	exposure.Exported = maps.Clone(exposure.Exported)
	maps.DeleteFunc(exposure.Exported, func(name string, _ bool) bool { return gone(name) })
	ir.Expose(g.Main, exposure)
	g.Meta.NewObjects, err = proto.MarshalOptions{Deterministic: true}.Marshal(o.SavedObjectGraph)
	return err
}
