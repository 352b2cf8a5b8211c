package graph

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// indexer builds a model's graphs from its bytes. As in any protobuf parser, a
// message field that occurs twice is merged, and of a scalar the last counts.
type indexer struct {
	*source
	model *Model
	nodeReader
	counts [len(maxCounts)]int
}

func (m *Model) index() error {
	m.large, m.hasRest = map[registry.Value]span{}, map[*Node]bool{}
	x := &indexer{source: m.src, model: m, nodeReader: newNodeReader()}
	switch m.Kind {
	case GraphDef:
		x.graph(x.newGraph(nil), x.whole())
	case MetaGraph:
		x.metaGraph(x.whole())
	case SavedModel:
		for f := range x.fields(x.whole()) {
			if f.is(savedModelMetaGraphs) {
				x.metaGraph(f.value)
			}
		}
	}
	for _, g := range m.Graphs {
		for _, b := range g.Bodies() {
			b.readNodes, b.readRet = slices.Clone(b.Nodes), maps.Clone(b.Ret)
		}
	}
	return x.err
}

func (x *indexer) newGraph(meta *Meta) *Graph {
	x.count(parts)
	g := &Graph{Main: new(Body), Meta: meta}
	x.model.Graphs = append(x.model.Graphs, g)
	return g
}

func (x *indexer) decode(at span, wire []byte, m proto.Message) {
	x.check(at, proto.Unmarshal(wire, m))
}

func (x *indexer) graph(g *Graph, message span) {
	for f := range x.fields(message) {
		switch {
		case f.is(graphNode):
			g.Main.Nodes = append(g.Main.Nodes, x.node(f))
		case f.is(graphLibrary):
			for f := range x.fields(f.value) {
				if f.is(libraryFunction) {
					g.Functions = append(g.Functions, x.function(f.value))
				}
			}
		case f.is(graphVersions):
			g.versions = append(g.versions, x.bytes(f.value)...)
		}
	}
	var versions tfpb.VersionDef
	x.decode(message, g.versions, &versions)
	g.Producer, g.MinConsumer, g.BadConsumers = int(versions.GetProducer()), int(versions.GetMinConsumer()), nil
	g.readProducer = g.Producer
	for _, v := range versions.GetBadConsumers() {
		g.BadConsumers = append(g.BadConsumers, int(v))
	}
}

func (x *indexer) function(message span) *Body {
	b := &Body{Ret: map[string]string{}, ControlRet: map[string]string{}}
	x.count(parts)
	var signature []byte
	for f := range x.fields(message) {
		switch {
		case f.is(functionSignature):
			signature = append(signature, x.bytes(f.value)...)
		case f.is(functionNode):
			b.Nodes = append(b.Nodes, x.node(f))
		case f.is(functionRet):
			key, value := x.entry(f.value)
			b.Ret[x.text(key)] = x.text(value)
		case f.is(functionControlRet):
			key, value := x.entry(f.value)
			b.ControlRet[x.text(key)] = x.text(value)
		}
	}
	b.Signature = x.op(message, signature)
	return b
}

func (x *indexer) metaGraph(message span) {
	meta := new(Meta)
	g := x.newGraph(meta)
	var ops []*registry.Op
	for f := range x.fields(message) {
		switch {
		case f.is(metaInfo):
			ops = append(ops, x.metaInfo(meta, f.value)...)
		case f.is(metaGraphDef):
			x.graph(g, f.value)
		case f.is(metaSignatures):
			x.count(parts)
			meta.Signatures = append(meta.Signatures, x.signature(f.value))
			meta.referrers = append(meta.referrers, f.value)
		case f.is(metaObjects):
			x.count(parts)
			meta.objects = append(meta.objects, f.value)
		case f.is(metaSaver), f.is(metaCollections), f.is(metaAssets):
			x.count(parts)
			meta.referrers = append(meta.referrers, f.value)
		}
	}
	slices.SortStableFunc(meta.Signatures, func(a, b Signature) int { return strings.Compare(a.Key, b.Key) })
	if len(ops) > 0 {
		meta.Ops = registry.New(registry.Release{Origin: "the op list in " + x.model.Path}, ops)
		meta.readOps = meta.Ops
	}
}

func (x *indexer) metaInfo(meta *Meta, message span) (ops []*registry.Op) {
	for f := range x.fields(message) {
		switch {
		case f.is(infoTags):
			x.count(parts)
			meta.Tags = append(meta.Tags, x.text(f.value))
		case f.is(infoVersion):
			meta.TensorFlowVersion = x.text(f.value)
		case f.is(infoOps):
			for f := range x.fields(f.value) {
				if f.is(opListOp) {
					x.count(parts)
					ops = append(ops, x.op(f.value, x.bytes(f.value)))
				}
			}
		}
	}
	return ops
}

// op decodes an OpDef. After a failure it returns an empty one.
func (x *indexer) op(at span, wire []byte) *registry.Op {
	if !x.mayHold(at.start, int64(len(wire))) {
		wire = nil
	}
	op, err := registry.DecodeSignature(wire)
	if x.check(at, err); err != nil {
		return new(registry.Op)
	}
	if len(op.Inputs)+len(op.Outputs) > maxArgs || len(op.Attrs) > maxAttrs {
		x.tooBig("the signature at byte %d is past the limit of %d args or %d attrs", at.start, maxArgs, maxAttrs)
	}
	return op
}

func (x *indexer) signature(entry span) Signature {
	key, value := x.entry(entry)
	var def tfpb.SignatureDef
	x.decode(value, x.bytes(value), &def)
	return Signature{Key: x.text(key), Method: def.GetMethodName(),
		Inputs: signatureTensors(def.GetInputs()), Outputs: signatureTensors(def.GetOutputs())}
}

func signatureTensors(infos map[string]*tfpb.TensorInfo) []SignatureTensor {
	var tensors []SignatureTensor
	for _, key := range slices.Sorted(maps.Keys(infos)) {
		info := infos[key]
		t := SignatureTensor{Key: key, Names: tensorNames(info), Type: registry.DataType(info.GetDtype())}
		if shape := info.GetTensorShape(); shape != nil {
			t.Shape = attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Shape{Shape: shape}})
		}
		tensors = append(tensors, t)
	}
	return tensors
}

func tensorNames(info *tfpb.TensorInfo) []string {
	if sparse := info.GetCooSparse(); sparse != nil {
		return []string{sparse.GetValuesTensorName(), sparse.GetIndicesTensorName(), sparse.GetDenseShapeTensorName()}
	}
	if composite := info.GetCompositeTensor(); composite != nil {
		var names []string
		for _, part := range composite.GetComponents() {
			names = append(names, tensorNames(part)...)
		}
		return names
	}
	return []string{info.GetName()}
}
