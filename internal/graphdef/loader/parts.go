package loader

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Part is something in a SavedModel that some loaders cannot handle.
type Part string

// The parts.
const (
	Assets          Part = "assets"
	Objects         Part = "objects"
	CapturedTensors Part = "captured-tensors"
	OptimizerSlots  Part = "optimizer-slots"
)

// Need is a part of one model, and the lines that handle it.
type Need struct {
	Part Part
	// What describes the part, as the object of "the SavedModel holds".
	What string
	// It is handled from the line Since until, unless that is 0, the line Until.
	Since, Until releasename.Line
}

// MetBy reports whether a line's loader handles the part.
func (n Need) MetBy(line releasename.Line) bool {
	return line >= n.Since && (n.Until == 0 || line < n.Until)
}

// ImportsIntoAnyTable is the first line in which LookupTableImport can fill a table
// that is not mutable. Later releases initialize tables of constants that way.
var ImportsIntoAnyTable = releasename.NewLine(1, 11)

// StaticImports returns the nodes that do.
func (m *Model) StaticImports() (nodes []Place) {
	for _, a := range m.Everything().Accesses {
		if a.Act == Sets && strings.HasPrefix(a.By.Node().Op, "LookupTableImport") && a.Of.State().Kind == Table {
			nodes = append(nodes, a.By)
		}
	}
	return nodes
}

// KeepsReturnedShapes is the first line whose importer can take a mutable table that a
// function makes and returns, as in a model that was loaded and saved again. Earlier
// ones free the shapes of its keys and values, read them, and often crash.
var KeepsReturnedShapes = releasename.NewLine(2, 3)

// ReturnedTables returns the nodes that make such a table.
func (m *Model) ReturnedTables() (creators []Place) {
	for _, f := range m.Main.Graph.Scopes()[1:] {
		first := len(creators)
		for _, v := range f.Results() {
			if at := (Place{f, ir.Value{Node: f.Computes(v)}}); at.State().Kind == MutableTable && !slices.Contains(creators[first:], at) {
				creators = append(creators, at)
			}
		}
	}
	return creators
}

// SessionNeeds returns what a Session's loader must handle in a MetaGraph's bindings.
func SessionNeeds(bindings *tfpb.MetaGraphDef) []Need {
	if !assetsOnlyInField(bindings) && !initOnlyInSignature(bindings) {
		return nil
	}
	return []Need{{Part: Assets, What: "assets or an init op that no collection lists", Since: releasename.NewLine(1, 13)}}
}

func assetsOnlyInField(b *tfpb.MetaGraphDef) bool {
	return len(b.GetAssetFileDef()) > 0 && b.GetCollectionDef()[assetsCollection] == nil
}

func initOnlyInSignature(b *tfpb.MetaGraphDef) bool {
	collections := b.GetCollectionDef()
	return b.GetSignatureDef()[InitSignature] != nil && collections[mainOpCollection] == nil && collections[oldInitCollection] == nil
}

// ListInCollections repeats the assets and the init op where old loaders look.
func ListInCollections(b *tfpb.MetaGraphDef) error {
	if b.CollectionDef == nil {
		b.CollectionDef = map[string]*tfpb.CollectionDef{}
	}
	if initOnlyInSignature(b) {
		op := b.GetSignatureDef()[InitSignature].GetOutputs()[InitSignature].GetName()
		b.CollectionDef[mainOpCollection] = nodeList(op)
	}
	if !assetsOnlyInField(b) {
		return nil
	}
	list := new(tfpb.CollectionDef_AnyList)
	for _, asset := range b.GetAssetFileDef() {
		wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(asset)
		if err != nil {
			return err
		}
		list.Value = append(list.Value, &anypb.Any{TypeUrl: "type.googleapis.com/tensorflow.AssetFileDef", Value: wire})
	}
	b.CollectionDef[assetsCollection] = &tfpb.CollectionDef{Kind: &tfpb.CollectionDef_AnyList_{AnyList: list}}
	return nil
}
