package graph

import (
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

func isBinding(f field) bool {
	return f.is(metaSaver) || f.is(metaCollections) || f.is(metaSignatures) || f.is(metaAssets)
}

// Bindings returns the parts of a MetaGraph that name its nodes, as a binary
// MetaGraphDef with only saver_def, collection_def, signature_def and
// asset_file_def. It is empty for a bare GraphDef.
func (m *Model) Bindings(g *Graph) ([]byte, error) {
	switch {
	case g.Meta == nil:
		return nil, nil
	case g.Meta.newBindings != nil:
		return g.Meta.newBindings, nil
	}
	return m.src.join(g.Meta.bindings), m.src.err
}

// SetBindings replaces what Bindings returns, and with it Meta.Signatures.
func (m *Model) SetBindings(g *Graph, wire []byte) error {
	if g.Meta == nil {
		return errors.New("a bare GraphDef has no signatures, saver, collections or assets")
	}
	if err := g.readSignatures(wire); err != nil {
		return err
	}
	g.Meta.newBindings, g.Meta.mentions = append([]byte{}, wire...), nil
	return nil
}

// Loading returns a graph, of which view is a view, as its loaders see it. Changes
// to its Bindings count once they are given to StoreBindings.
func (m *Model) Loading(g *Graph, view *ir.Graph) (*loader.Model, error) {
	l := &loader.Model{Container: loader.Container(m.Kind), Bindings: new(tfpb.MetaGraphDef), Main: view.Main, Load: m.Load}
	if meta := g.Meta; meta != nil && m.Kind == SavedModel && len(m.Graphs) == 1 {
		l.HasObjects = len(meta.NewObjects) > 0 || meta.NewObjects == nil && meta.objects != nil
	}
	wire, err := m.Bindings(g)
	if err == nil && proto.Unmarshal(wire, l.Bindings) != nil {
		err = inputerr.At(m.File, 0, "the file is damaged: there is no valid protobuf in its signatures, saver or collections").Try(copyAgain)
	}
	return l, err
}

// StoreBindings is SetBindings for a message.
func (m *Model) StoreBindings(g *Graph, bindings *tfpb.MetaGraphDef) error {
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(bindings)
	if err != nil {
		return err
	}
	return m.SetBindings(g, wire)
}

// Mentions reports whether a signature, the saver, a collection or an asset
// of one of the model's graphs holds this exact name, such as "bn:5".
//
// Collections can hold serialized messages of any type, so every string at
// any depth counts. The answer may be a false yes, and is yes if the file
// cannot be read.
func (m *Model) Mentions(g *Graph, name string) bool {
	if g.Meta == nil {
		return false
	}
	if g.Meta.mentions == nil {
		wire, _ := m.Bindings(g) // A failure sticks in the source.
		g.Meta.mentions = map[string]bool{}
		collectStrings(wire, g.Meta.mentions, 0)
	}
	return g.Meta.mentions[name] || m.src.err != nil
}

func collectStrings(message []byte, found map[string]bool, depth int) {
	const maxDepth, longestName = 32, 4096
	for len(message) > 0 && depth < maxDepth {
		_, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return
		}
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tag:])
			if len(value) <= longestName {
				found[string(value)] = true
			}
			collectStrings(value, found, depth+1)
		}
		message = message[size:]
	}
}

// readSignatures sets the signatures from a binary MetaGraphDef.
func (g *Graph) readSignatures(wire []byte) error {
	var def tfpb.MetaGraphDef
	if err := proto.Unmarshal(wire, &def); err != nil {
		return err
	}
	meta, exposure := g.Meta, ir.ExposureOf(g.Main)
	meta.Signatures, exposure.Fed, exposure.Fetched = nil, map[ir.Input]bool{}, map[ir.Input]bool{}
	for _, key := range slices.Sorted(maps.Keys(def.GetSignatureDef())) {
		s := def.GetSignatureDef()[key]
		meta.Signatures = append(meta.Signatures, Signature{
			Key: key, Method: s.GetMethodName(), Inputs: signatureTensors(s.GetInputs()), Outputs: signatureTensors(s.GetOutputs()),
		})
	}
	expose := func(tensors []SignatureTensor, in map[ir.Input]bool) {
		for _, t := range tensors {
			for _, name := range t.Names {
				at := g.Main.ParseInput(name)
				in[ir.Input{Node: at.Node, Index: at.Index}] = true
			}
		}
	}
	for _, s := range meta.Signatures {
		expose(s.Inputs, exposure.Fed)
		expose(s.Outputs, exposure.Fetched)
	}
	ir.Expose(g.Main, exposure)
	return nil
}

func signatureTensors(infos map[string]*tfpb.TensorInfo) []SignatureTensor {
	var tensors []SignatureTensor
	for _, key := range slices.Sorted(maps.Keys(infos)) {
		info := infos[key]
		t := SignatureTensor{Key: key, Names: loader.TensorNames(info), Type: registry.DataType(info.GetDtype())}
		if shape := info.GetTensorShape(); shape != nil {
			t.Shape = attrvalue.Shape(shape)
		}
		tensors = append(tensors, t)
	}
	return tensors
}
