// Package serve makes a SavedModel that Serving and tf.saved_model.load both take,
// out of a frozen graph, a MetaGraph with its checkpoint, or a Hub module.
//
// A Session's loader runs only a saver and one init op, and feeds only assets. So
// whatever else the model's users ran or fed by hand is put under those.
package serve

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Options says what the SavedModel is to serve.
type Options struct {
	// Signatures, unless empty, are those of the model's own that stay.
	Signatures []string
	// Outputs and Feeds, each as [KEY=]TENSOR, make a new default signature.
	Outputs, Feeds []string
}

// Result says what was done. With Faults, the graph is left half done.
type Result struct {
	Faults []Fault
	// Unmodelled is the nodes that use state which nothing is known to prepare.
	Unmodelled []Fault
	// Dropped counts the nodes that no signature needs.
	Dropped int
	// Defaulted is the placeholders that keep their defaults, and Taken the files
	// that became assets.
	Defaulted, Taken []string
	// NoDefault says that nothing tells which of several signatures is the default.
	NoDefault bool
}

// Fault is why a node, or with a nil one the model, cannot be served.
type Fault struct {
	Scope  *ir.Scope
	Node   *ir.Node
	Reason string
}

// builder is the work on one graph.
type builder struct {
	Result
	*loader.Model
	model *graph.Model
	graph *graph.Graph
	// keys are those of the signatures, and names their tensors.
	keys, names []string
	steps       loader.Steps
}

// Graph makes a SavedModel of a model's only graph, of which view is a view.
func Graph(m *graph.Model, g *graph.Graph, view *ir.Graph, options Options) (Result, error) {
	l, err := m.Loading(g, view)
	if err != nil {
		return Result{}, err
	}
	if g.Meta == nil {
		g.Meta = new(graph.Meta)
	}
	b := &builder{Model: l, model: m, graph: g}
	if err := b.settleSignatures(options); err != nil {
		return Result{}, err
	}
	selection := prune.Selection{Signatures: b.keys}
	CutAtInputs(l, selection.In(g), len(options.Feeds) > 0)
	for _, s := range selection.In(g) {
		for _, output := range s.Outputs {
			b.names = append(b.names, output.Names...)
		}
	}
	weights, err := b.settleLoading()
	if err != nil || b.Faults != nil {
		return b.Result, err
	}
	if err := m.StoreBindings(g, l.Bindings); err != nil {
		return b.Result, err
	}
	g.Meta.Tags = []string{loader.ServeTag}
	m.MakeSavedModel(weights)
	m.EditFiles(graph.FileEdit{Name: "tfhub_module.pb"}) // Hub would look for a graph without tags.
	// Python's functions are of use for as long as its objects are.
	if !l.HasObjects || len(options.Signatures) > 0 {
		b.Dropped, err = prune.Graph(m, g, view, selection)
	}
	leaveCluster(view)
	return b.Result, err
}

func (b *builder) settleSignatures(options Options) error {
	if b.keys = options.Signatures; len(b.keys) == 0 {
		b.keys = prune.Signatures(b.graph)
	}
	if b.Bindings.SignatureDef == nil {
		b.Bindings.SignatureDef = map[string]*tfpb.SignatureDef{}
	}
	signatures := b.Bindings.GetSignatureDef()
	if len(options.Outputs) > 0 {
		var err error
		if signatures[loader.DefaultSignature], b.Defaulted, err = newSignature(b.model, b.Main, options.Outputs, options.Feeds); err != nil {
			return err
		}
		// Python's objects have their own signatures. Without them it loads the graph as a Session does.
		b.graph.Meta.NewObjects, b.HasObjects = []byte{}, false
		b.model.EditFiles(graph.FileEdit{Name: "keras_metadata.pb"})
		b.keys = append(slices.Clip(b.keys), loader.DefaultSignature)
	} else if err := b.chooseDefault(options); err != nil {
		return err
	}
	b.keys = slices.Compact(slices.Sorted(slices.Values(b.keys)))
	for _, key := range b.keys {
		if signatures[key].GetMethodName() == "" { // as in a Hub module; Serving up to 2.2 asks for one
			signatures[key].MethodName = predictMethod
		}
	}
	return b.model.StoreBindings(b.graph, b.Bindings)
}

// chooseDefault makes one of the model's signatures the default too. Of several
// that are alike, that is the first which the user named, or else none.
func (b *builder) chooseDefault(options Options) error {
	key, err := DefaultOf(b.model, b.keys)
	switch {
	case len(b.keys) == 0 || key == loader.DefaultSignature:
		return err
	case err != nil && len(options.Signatures) == 0:
		b.NoDefault = true
		return nil
	case err != nil:
		key = options.Signatures[0]
	}
	signatures := b.Bindings.GetSignatureDef()
	signatures[loader.DefaultSignature], b.keys = proto.CloneOf(signatures[key]), append(slices.Clip(b.keys), loader.DefaultSignature)
	return b.aliasInObjects(key)
}

// aliasInObjects makes a signature the default one for tf.saved_model.load too.
func (b *builder) aliasInObjects(key string) error {
	wire, err := b.model.Objects(b.graph)
	objects := new(tfpb.SavedObjectGraph)
	if err != nil || len(wire) == 0 {
		return err
	} else if err := proto.Unmarshal(wire, objects); err != nil {
		return err
	}
	type reference = tfpb.TrackableObjectGraph_TrackableObject_ObjectReference
	for _, object := range objects.GetNodes() {
		i := slices.IndexFunc(object.GetChildren(), func(child *reference) bool { return child.GetLocalName() == key })
		if i >= 0 && loader.IsSignatureMap(object) {
			alias := &reference{NodeId: object.GetChildren()[i].GetNodeId(), LocalName: loader.DefaultSignature}
			object.Children = append(slices.DeleteFunc(object.Children, func(child *reference) bool { return child.GetLocalName() == loader.DefaultSignature }), alias)
		}
	}
	b.graph.Meta.NewObjects, err = proto.MarshalOptions{Deterministic: true}.Marshal(objects)
	return err
}

// settleLoading gives the graph its saver, init op and assets. It returns the new
// checkpoint, or nil if there is none or the model's own stays.
func (b *builder) settleLoading() (*checkpoint.Extract, error) {
	b.steps = b.Complete(Steps(b.model, b.Model), b.names)
	NameTables(b.Model, b.steps, b.names)
	loaded, restoring := b.Run(b.steps), b.Needs([]string{b.steps.Restore}, nil)
	writes := b.Writers(restoring.Nodes, loader.Sets, loader.Updates, loader.Uses)
	var restores []ir.ID
	needs := b.Needs(slices.Concat(b.names, b.steps.Init), func(s loader.State) []ir.ID {
		restores = append(restores, writes[s]...)
		return writes[s]
	})
	b.checkState(needs, loaded)
	if b.Faults != nil {
		return nil, nil
	}
	if err := b.takeFiles(); err != nil {
		return nil, err
	}
	if !b.HasObjects || !slices.Equal(b.Session().Init, b.steps.Init) {
		setInit(b.Model, b.steps.Init)
	}
	restored, err := b.Restored(restoring)
	if err != nil {
		return nil, err
	}
	// TensorFlow 2 restores in a function, which stays as it is with all that it reads.
	if b.HasObjects || slices.ContainsFunc(restored, func(r loader.Restored) bool { return r.At.Scope.InFunction() || r.Key == "" }) {
		if b.Container == loader.SavedModel && b.model.IsFolder() && Checkpoint(b.model) == filepath.Join(filepath.Dir(b.model.File), "variables", "variables") {
			return nil, nil
		}
		return b.extract(nil)
	}
	named := slices.DeleteFunc(slices.Clone(b.steps.ByName), func(v loader.Named) bool { return !needs.Touches(b.StateOf(v.Variable)) })
	if len(named)+len(restores) == 0 {
		b.DropSaver()
		b.dropCheckpoint()
		return nil, nil
	}
	s := newSaver(b.Model).restoreByName(named)
	if err := s.takeOver(slices.Compact(slices.Sorted(slices.Values(restores))), restored); err != nil {
		return nil, err
	}
	s.finish()
	return b.extract(s.tensors)
}

func (b *builder) dropCheckpoint() {
	for _, file := range modelfiles.CheckpointAt(filepath.Join(filepath.Dir(b.model.File), "variables", "variables")) {
		b.model.EditFiles(graph.FileEdit{Name: filepath.Join("variables", filepath.Base(file))})
	}
}

// extract prepares a checkpoint with some tensors of the model's, or with nil all.
func (b *builder) extract(wanted []loader.Saved) (*checkpoint.Extract, error) {
	b.model.Checkpoint = Checkpoint(b.model)
	saved, err := loader.Check(b.model.Checkpoint, wanted)
	if broken := new(inputerr.Error); errors.As(err, &broken) {
		b.Faults = append(b.Faults, Fault{Reason: strings.Join(strings.Fields(strings.Replace(broken.Error(), "\n", ". ", 1)), " ")})
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var keys []string
	for _, tensor := range wanted {
		keys = append(keys, tensor.Key)
	}
	if wanted == nil {
		keys = saved.Keys()
	}
	return saved.Extract(keys)
}

// checkState finds what would be without a value, or a source of values, once loaded.
func (b *builder) checkState(needs *loader.Needs, loaded loader.Loaded) {
	for _, creator := range loaded.Unset(needs) {
		b.Faults = append(b.Faults, Fault{creator.Scope, creator.Node(), WhyUnset(b.Model, creator)})
	}
	if b.Container == loader.SavedModel {
		return // Its loaders did no more than they will.
	}
	for _, at := range b.Model.Unmodelled(needs, loaded) {
		b.Result.Unmodelled = append(b.Result.Unmodelled, Fault{Scope: at.Scope, Node: at.Node()})
	}
	for _, id := range b.Needs(b.steps.Init, nil).Nodes {
		if n := b.Main.Node(id); n.Op == "Placeholder" || n.Op == "PlaceholderV2" {
			b.Faults = append(b.Faults, Fault{b.Main, n, "an initializer needs this placeholder, and no loader would feed it"})
		}
	}
}

// takeFiles makes an asset of each file that the init op reads, where it can.
func (b *builder) takeFiles() error {
	files, err := b.OutsideFiles(b.Needs(b.steps.Init, nil), b.steps.Assets)
	if err != nil {
		return err
	}
	assets, names, used := b.steps.Assets, map[string]string{}, map[string]bool{}
	for _, asset := range assets {
		used[strings.ToLower(asset.GetFilename())] = true
	}
	fed := map[ir.Value]bool{}
	for _, file := range files {
		path := Locate(b.model, file.Path)
		if path == "" || file.At.Scope.InFunction() || fed[file.At.Value] || b.HasObjects {
			continue
		}
		if fed[file.At.Value] = true; names[path] == "" {
			name := filepath.Base(path)
			for i := 1; used[strings.ToLower(name)]; i++ {
				name = strconv.Itoa(i) + "_" + filepath.Base(path)
			}
			names[path], used[strings.ToLower(name)], b.Taken = name, true, append(b.Taken, path)
			b.model.EditFiles(graph.FileEdit{Name: filepath.Join("assets", name), From: path})
		}
		tensor := &tfpb.TensorInfo{Encoding: &tfpb.TensorInfo_Name{Name: file.At.Node().Name + ":0"}}
		assets = append(assets, &tfpb.AssetFileDef{TensorInfo: tensor, Filename: names[path]})
	}
	b.SetAssets(assets)
	return nil
}

var clusterPart = regexp.MustCompile(`(?i)/?\b(job|replica|task):[^/]*`)

// leaveCluster forgets the jobs and tasks of distributed training, which one
// server does not have.
func leaveCluster(view *ir.Graph) {
	for _, s := range view.Scopes() {
		for id, n := range s.Body.Nodes {
			if n.Device != "" && clusterPart.MatchString(n.Device) {
				s.Edit(ir.ID(id), func(n *ir.Node) { n.Device = clusterPart.ReplaceAllString(n.Device, "") })
			}
		}
	}
}
