// Package loader knows what loading a model does: which nodes each loader runs
// (this file), which state those and the signatures touch (trace.go, needs.go),
// what they read from the checkpoint (saved.go), and which parts of a SavedModel
// each release can handle (parts.go, objects.go).
//
// Validation, pruning, freezing and the writing of SavedModels all ask here, and
// none of them looks for an init op or a saver by itself.
package loader

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Container is what holds a graph. The values are those of graph.Kind.
type Container string

// The containers.
const (
	GraphDef   Container = "graph_def"
	MetaGraph  Container = "meta_graph"
	SavedModel Container = "saved_model"
)

// The signatures that name an op for a loader, and that no user calls.
const (
	InitSignature  = "__saved_model_init_op"
	TrainSignature = "__saved_model_train_op"
)

// The names that TensorFlow and Serving give things unless they are told others.
const (
	ServeTag         = "serve"
	DefaultSignature = "serving_default"
	InitAllTables    = "init_all_tables"
	restoreAll       = "save/restore_all"
)

// The collections in which loaders look.
const (
	assetsCollection  = "saved_model_assets"
	mainOpCollection  = "saved_model_main_op"
	oldInitCollection = "legacy_init_op"
	tablesCollection  = "table_initializer"
	globalsCollection = "variables"
	localsCollection  = "local_variables"
)

// Model is one graph as its loaders see it. It remembers what it has traced, so
// call Forget after editing nodes.
type Model struct {
	Container Container
	// Bindings has the saver, collections, signatures and assets. A GraphDef's is empty.
	Bindings *tfpb.MetaGraphDef
	Main     *ir.Scope
	// HasObjects says that tf.saved_model.load would rebuild Python objects.
	HasObjects bool
	// Load returns a value in full, of which the graph may hold only an outline.
	Load func(registry.Value) (registry.Value, error)

	trace
}

// Steps is what is done to a graph before its first call.
type Steps struct {
	// Restore is the op that reads the checkpoint, or "".
	Restore string
	// ByName is, without one, the variables that a default Saver would restore.
	ByName []Named
	// Init is what is run next, in one run.
	Init []string
	// Assets are the files whose paths are fed to both runs.
	Assets []*tfpb.AssetFileDef
}

// Named is a variable's node, and the tensor of the checkpoint that has its value.
type Named struct {
	Variable string
	Saved
}

// Names returns every node that the steps run or feed.
func (s Steps) Names() []string {
	names := append(slices.Clone(s.Init), s.Restore)
	for _, asset := range s.Assets {
		names = append(names, asset.GetTensorInfo().GetName())
	}
	return names
}

// Session returns the steps of LoadSavedModel, which Serving, C and Java use.
func (m *Model) Session() Steps {
	return Steps{Restore: m.Bindings.GetSaverDef().GetRestoreOpName(), Init: m.initOp(), Assets: m.assets()}
}

// Python returns the steps of tf.saved_model.load. Where it rebuilds objects,
// each does for itself what the exporter has also put under a Session's two ops.
// Any other graph gets a default Saver if it has none, and if it has no init op,
// the initializers of its local variables and tables.
func (m *Model) Python() Steps {
	steps := m.Session()
	if m.HasObjects {
		return steps
	}
	if steps.Restore == "" {
		steps.ByName = m.listedVariables()
	}
	if steps.Init == nil {
		steps.Init = m.listedInitializers()
	}
	return steps
}

// Meant returns the steps with which the graph's author ran it, as far as the
// container tells. For a SavedModel those are Python's, which include a Session's.
// No loader runs the other containers, and Complete finds what their users must.
func (m *Model) Meant() Steps {
	if m.Container == SavedModel {
		return m.Python()
	}
	steps := Steps{Restore: m.Session().Restore, Init: m.initOp()}
	if m.Container == GraphDef && m.Main.Find(restoreAll).IsNode() {
		steps.Restore = restoreAll
	}
	if steps.Restore != "" {
		return steps
	}
	if steps.ByName = m.listedVariables(); steps.ByName == nil && m.variables(localsCollection) == nil {
		for _, n := range m.Main.Body.Nodes {
			if IsVariable(n) {
				steps.ByName = append(steps.ByName, Named{n.Name, Saved{Key: n.Name, DType: n.Attrs.Get("dtype").DataType()}})
			}
		}
	}
	return steps
}

// Roots returns every node that a loader or a saver feeds or runs, in any release.
func (m *Model) Roots() []string {
	saver := m.Bindings.GetSaverDef()
	names := slices.Concat(m.Session().Names(), m.nodes(mainOpCollection), m.nodes(oldInitCollection),
		[]string{saver.GetFilenameTensorName(), saver.GetSaveTensorName()})
	if m.Container == MetaGraph || m.initOp() == nil && !m.HasObjects {
		names = append(names, m.nodes(tablesCollection)...)
	}
	return names
}

func (m *Model) nodes(collection string) []string {
	return m.Bindings.GetCollectionDef()[collection].GetNodeList().GetValue()
}

func (m *Model) initOp() []string {
	if s := m.Bindings.GetSignatureDef()[InitSignature]; s != nil {
		return []string{s.GetOutputs()[InitSignature].GetName()}
	}
	if main := m.nodes(mainOpCollection); len(main) > 0 {
		return main
	}
	return m.nodes(oldInitCollection)
}

func (m *Model) assets() []*tfpb.AssetFileDef {
	assets := slices.Clone(m.Bindings.GetAssetFileDef())
	if len(assets) > 0 {
		return assets
	}
	for _, held := range m.Bindings.GetCollectionDef()[assetsCollection].GetAnyList().GetValue() {
		if asset := new(tfpb.AssetFileDef); proto.Unmarshal(held.GetValue(), asset) == nil {
			assets = append(assets, asset)
		}
	}
	return assets
}

func (m *Model) variables(collection string) (found []*tfpb.VariableDef) {
	for _, wire := range m.Bindings.GetCollectionDef()[collection].GetBytesList().GetValue() {
		if v := new(tfpb.VariableDef); proto.Unmarshal(wire, v) == nil {
			found = append(found, v)
		}
	}
	return found
}

func (m *Model) listedVariables() (named []Named) {
	for _, v := range m.variables(globalsCollection) {
		if n := m.Main.Node(m.Main.Owner(v.GetVariableName())); n != nil && IsVariable(n) {
			named = append(named, Named{n.Name, savedAs(n, v.GetSaveSliceInfoDef())})
		}
	}
	return named
}

func (m *Model) listedInitializers() []string {
	names := slices.Clone(m.nodes(tablesCollection))
	for _, v := range m.variables(localsCollection) {
		names = append(names, v.GetInitializerName())
	}
	return names
}

// IsInitAllTables reports whether a node is named as tf.tables_initializer names
// its op, in any name scope.
func IsInitAllTables(n *ir.Node) bool {
	return n.Op == "NoOp" && strings.HasPrefix(n.Name[strings.LastIndexByte(n.Name, '/')+1:], InitAllTables)
}

// SetInit makes a node the op that every loader runs after the restore.
func (m *Model) SetInit(name string) {
	// Without objects, Python would make a function of the signature, and fail for want of the assets' paths.
	if s := m.Bindings.GetSignatureDef()[InitSignature]; !m.HasObjects {
		delete(m.Bindings.GetSignatureDef(), InitSignature)
	} else if s != nil {
		s.Outputs = map[string]*tfpb.TensorInfo{InitSignature: {Encoding: &tfpb.TensorInfo_Name{Name: name}}}
	}
	if m.Bindings.CollectionDef == nil {
		m.Bindings.CollectionDef = map[string]*tfpb.CollectionDef{}
	}
	delete(m.Bindings.CollectionDef, oldInitCollection)
	m.Bindings.CollectionDef[mainOpCollection] = nodeList(name)
}

// DropSaver leaves a graph from which no loader restores anything.
func (m *Model) DropSaver() {
	m.Bindings.SaverDef = nil
	delete(m.Bindings.GetCollectionDef(), globalsCollection)
}

// SetAssets replaces the files whose paths the loaders feed.
func (m *Model) SetAssets(assets []*tfpb.AssetFileDef) {
	delete(m.Bindings.GetCollectionDef(), assetsCollection)
	m.Bindings.AssetFileDef = assets
}

func nodeList(names ...string) *tfpb.CollectionDef {
	return &tfpb.CollectionDef{Kind: &tfpb.CollectionDef_NodeList_{NodeList: &tfpb.CollectionDef_NodeList{Value: names}}}
}
