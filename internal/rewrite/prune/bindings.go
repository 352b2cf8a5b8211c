package prune

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// The signatures that name an op for the loader, and that no user calls.
const (
	initSignature  = "__saved_model_init_op"
	trainSignature = "__saved_model_train_op"
)

// Bindings is a MetaGraph's saver, collections, signatures and assets.
type Bindings struct{ *tfpb.MetaGraphDef }

// ReadBindings returns those of a graph. A bare GraphDef's are empty.
func ReadBindings(m *graph.Model, g *graph.Graph) (Bindings, error) {
	b := Bindings{new(tfpb.MetaGraphDef)}
	wire, err := m.Bindings(g)
	if err == nil && proto.Unmarshal(wire, b.MetaGraphDef) != nil {
		err = damaged(m, "signatures, saver or collections")
	}
	return b, err
}

func damaged(m *graph.Model, part string) error {
	return inputerr.At(m.File, 0, "the file is damaged: there is no valid protobuf in its %s", part).Try("Copy or download the file again.")
}

// Store makes b the bindings of a MetaGraph.
func (b Bindings) Store(m *graph.Model, g *graph.Graph) error {
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(b.MetaGraphDef)
	if err != nil {
		return err
	}
	return m.SetBindings(g, wire)
}

func (b Bindings) nodeList(collection string) []string {
	return b.GetCollectionDef()[collection].GetNodeList().GetValue()
}

// InitOps returns what is run after the restore and before any signature: by a
// SavedModel's loader, and for any other MetaGraph by tf.tables_initializer.
func (b Bindings) InitOps(kind graph.Kind) []string {
	if kind != graph.SavedModel {
		return b.nodeList("table_initializer")
	}
	if s := b.GetSignatureDef()[initSignature]; s != nil {
		return []string{s.GetOutputs()[initSignature].GetName()}
	}
	if main := b.nodeList("saved_model_main_op"); len(main) > 0 {
		return main
	}
	return b.nodeList("legacy_init_op")
}

// Assets returns the files whose paths a loader feeds.
func (b Bindings) Assets() []*tfpb.AssetFileDef {
	assets := slices.Clone(b.GetAssetFileDef())
	for _, held := range b.GetCollectionDef()["saved_model_assets"].GetAnyList().GetValue() {
		if asset := new(tfpb.AssetFileDef); proto.Unmarshal(held.GetValue(), asset) == nil {
			assets = append(assets, asset)
		}
	}
	return assets
}

// loaderNames returns every node that a loader or saver feeds or runs.
func (b Bindings) loaderNames(kind graph.Kind) []string {
	saver := b.GetSaverDef()
	names := slices.Concat(b.InitOps(kind), b.nodeList("saved_model_main_op"), b.nodeList("legacy_init_op"),
		[]string{saver.GetFilenameTensorName(), saver.GetSaveTensorName(), saver.GetRestoreOpName()})
	for _, asset := range b.Assets() {
		names = append(names, asset.GetTensorInfo().GetName())
	}
	return names
}
