package migrate

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

var (
	dropCaptured = &Rule{ID: "drop-captured-tensors",
		Doc:     "Empties the Python objects of a SavedModel that only custom gradients use, which the loaders from 2.0 to 2.5 cannot rebuild.",
		warning: "the target does not restore the model's custom gradients; its signatures compute the same"}
	unlinkSlots = &Rule{ID: "unlink-optimizer-slots",
		Doc:     "Unlinks a Keras 2 optimizer's slot variables, on which tf.saved_model.load fails from 2.16. The checkpoint keeps them.",
		warning: "tf.saved_model.load no longer restores the optimizer's slot variables, so training in Python cannot resume with them"}
	listAssets = &Rule{ID: "list-assets",
		Doc: "Repeats a SavedModel's assets and init op in the collections where the loaders up to 1.12 look for them."}
)

// mendsObjects has a way to take out each part that only training in Python needs.
var mendsObjects = map[loader.Part]struct {
	rule *Rule
	mend func(*tfpb.SavedObjectGraph) int
}{
	loader.CapturedTensors: {dropCaptured, loader.EmptyCaptured},
	loader.OptimizerSlots:  {unlinkSlots, loader.UnlinkSlots},
}

// fitObjects fits a SavedModel's object graph to the target's Python loader.
func fitObjects(u *unit) error {
	line := provenance.LineOf(u.target.Release)
	if u.model.Kind == graph.GraphDef || u.options.Loader == graph.SessionLoader || line < loader.FirstPython || u.target.GraphDefVersion == 0 {
		return nil
	}
	wire, err := u.model.Objects(u.graph)
	objects, mended := new(tfpb.SavedObjectGraph), false
	if err == nil {
		err = proto.Unmarshal(wire, objects)
	}
	for _, need := range loader.PythonNeeds(objects) {
		switch how, known := mendsObjects[need.Part]; {
		case need.MetBy(line):
		case known:
			u.log.count(how.rule, how.mend(objects))
			mended = true
		default:
			u.log.block(nil, nil, fmt.Sprintf("the SavedModel holds %s, which tf.saved_model.load cannot rebuild in %s", need.What, u.target))
		}
	}
	if err == nil && mended {
		u.graph.Meta.NewObjects, err = proto.MarshalOptions{Deterministic: true}.Marshal(objects)
	}
	return err
}

// fitBindings fits a SavedModel's assets and init op to the target's Session loader.
func fitBindings(u *unit) error {
	if u.model.Kind != graph.SavedModel {
		return nil
	}
	loading, err := u.model.Loading(u.graph, u.view)
	bindings := loading.Bindings
	if needs := loader.SessionNeeds(bindings); err != nil || needs == nil || needs[0].MetBy(provenance.LineOf(u.target.Release)) {
		return err
	}
	if err := loader.ListInCollections(bindings); err != nil {
		return err
	}
	u.log.count(listAssets, max(1, len(bindings.GetAssetFileDef())))
	return u.model.StoreBindings(u.graph, bindings)
}
