package graph

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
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
	m.large, m.hasRest = map[registry.Value]*patch{}, map[*ir.Node]bool{}
	x := &indexer{source: m.src, model: m, nodeReader: newNodeReader()}
	switch m.Kind {
	case GraphDef:
		x.graph(x.newGraph(nil), x.whole())
	case MetaGraph:
		x.metaGraph(field{value: x.whole()})
	case SavedModel:
		for f := range x.fields(x.whole()) {
			if f.is(savedModelMetaGraphs) {
				x.metaGraph(f)
			}
		}
	}
	m.readKind, m.readGraphs = m.Kind, len(m.Graphs)
	for _, g := range m.Graphs {
		markRead(g.Main, span{})
		g.readFunctions = slices.Clone(g.Functions)
	}
	return x.err
}

func markRead(b *ir.Body, at span) {
	asRead := *b
	asRead.Nodes, asRead.Ret, asRead.ControlRet = slices.Clone(b.Nodes), maps.Clone(b.Ret), maps.Clone(b.ControlRet)
	ir.MarkBodyRead(b, &asRead, at.toRange())
}

func (x *indexer) newGraph(meta *Meta) *Graph {
	x.count(parts)
	g := &Graph{Main: new(Body), Meta: meta, position: len(x.model.Graphs)}
	ir.Expose(g.Main, ir.Exposure{Gradients: map[string]string{}})
	x.model.Graphs = append(x.model.Graphs, g)
	return g
}

func (x *indexer) decode(at span, wire []byte, m proto.Message) {
	x.check(at, proto.Unmarshal(wire, m))
}

func (x *indexer) graph(g *Graph, message span) {
	g.parts = append(g.parts, message)
	for f := range x.fields(message) {
		if f.is(graphNode) {
			g.Main.Nodes = ir.Append(g.Main.Nodes, x.node(f))
			continue
		}
		if last := len(g.others) - 1; last >= 0 && g.others[last].end == f.start {
			g.others[last].end = f.end
		} else {
			g.others = append(g.others, f.span)
		}
		switch {
		case f.is(graphLibrary):
			for f := range x.fields(f.value) {
				switch {
				case f.is(libraryFunction):
					g.Functions = append(g.Functions, x.function(f))
				case f.is(libraryGradient):
					x.textEntry(ir.ExposureOf(g.Main).Gradients, f.value)
				default:
					x.skip(f, libraryFields, 0)
				}
			}
		case f.is(graphVersions):
			g.versions = append(g.versions, x.bytes(f.value)...)
		default:
			x.skip(f, graphFields, 0)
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

func (x *indexer) function(at field) *ir.Body {
	b := &ir.Body{Ret: map[string]string{}, ControlRet: map[string]string{}}
	x.count(parts)
	var signature, header []byte
	for f := range x.fields(at.value) {
		switch {
		case f.is(functionSignature):
			signature = append(signature, x.bytes(f.value)...)
		case f.is(functionNode):
			b.Nodes = append(b.Nodes, x.node(f))
		case f.is(functionRet):
			x.textEntry(b.Ret, f.value)
		case f.is(functionControlRet):
			x.textEntry(b.ControlRet, f.value)
		case inHeader(f) && x.mayHold(f.start, int64(len(header))):
			header = append(header, x.bytes(f.span)...)
		}
	}
	b.Signature = x.op(at.value, signature)
	if header != nil {
		def := new(tfpb.FunctionDef)
		x.decode(at.value, header, def)
		ir.SetHeader(b, def)
	}
	markRead(b, at.span)
	return b
}

// inHeader reports whether a field of a function is part of ir.Header.
func inHeader(f field) bool {
	return f.is(functionAttr) || f.is(functionArgAttr) || f.is(functionResourceID)
}

func (x *indexer) textEntry(into map[string]string, entry span) {
	key, values := x.entry(entry, []span{{entry.start, entry.start}})
	into[x.text(key)] = x.text(values[len(values)-1])
}

func (x *indexer) metaGraph(at field) {
	meta := &Meta{at: at}
	g := x.newGraph(meta)
	var ops []*registry.Op
	var signatures []byte
	for f := range x.fields(at.value) {
		switch {
		case f.is(metaInfo):
			ops = append(ops, x.metaInfo(meta, f.value)...)
		case f.is(metaGraphDef):
			x.graph(g, f.value)
		case f.is(metaObjects):
			x.count(parts)
			x.skip(f, metaFields, 0)
			meta.objects = append(meta.objects, f.value)
		case isBinding(f):
			x.count(parts)
			x.skip(f, metaFields, 0)
			if meta.bindings = append(meta.bindings, f.span); f.is(metaSignatures) {
				signatures = append(signatures, x.bytes(f.span)...)
			}
		}
	}
	ir.Expose(g.Main, ir.Exposure{Exported: x.exported(meta.objects), Gradients: ir.ExposureOf(g.Main).Gradients})
	x.check(at.value, g.readSignatures(signatures))
	if len(ops) > 0 {
		meta.Ops = registry.New(registry.Release{Origin: "the op list in " + x.model.Path}, ops)
		meta.readOps = meta.Ops
	}
}

// exported returns the functions that an object graph names.
func (x *indexer) exported(objects []span) map[string]bool {
	names := map[string]bool{}
	for _, piece := range objects {
		for f := range x.fields(piece) {
			if f.is(objectsFunctions) {
				key, _ := x.entry(f.value, nil)
				names[x.text(key)] = true
			}
		}
	}
	return names
}

func (x *indexer) metaInfo(meta *Meta, message span) (ops []*registry.Op) {
	for f := range x.fields(message) {
		switch {
		case f.is(infoTags):
			x.count(parts)
			meta.Tags = append(meta.Tags, x.text(f.value))
			meta.readTags = meta.Tags
		case f.is(infoVersion):
			meta.TensorFlowVersion = x.text(f.value)
			meta.readVersion = meta.TensorFlowVersion
		case f.is(infoOps):
			for f := range x.fields(f.value) {
				if f.is(opListOp) {
					x.count(parts)
					ops = append(ops, x.op(f.value, x.bytes(f.value)))
				}
			}
		default:
			x.skip(f, infoFields, 0)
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
