package graph

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// ErrTooLarge reports that a model has grown past what protobuf can read.
var ErrTooLarge = errors.New("the result would be larger than protobuf's limit of 2 GiB")

// Changed reports whether the model differs from its file.
func (m *Model) Changed() bool {
	return slices.ContainsFunc(m.Graphs, func(g *Graph) bool {
		return g.Producer != g.readProducer || g.Meta != nil && (g.Meta.Ops != g.Meta.readOps || g.Meta.NewObjects != nil) ||
			slices.ContainsFunc(g.Bodies(), func(b *Body) bool { return !slices.Equal(b.Nodes, b.readNodes) || !maps.Equal(b.Ret, b.readRet) })
	})
}

// Write writes the model's message. An unchanged binary model comes out byte
// for byte. With ErrTooLarge or ErrLossy, nothing was written.
func (m *Model) Write(ctx context.Context, w io.Writer, encoding Encoding) error {
	e := &encoder{source: m.src, large: m.large, hasRest: m.hasRest, attrSets: map[attrSetKey]*patch{}}
	p := e.model(m)
	switch {
	case e.err != nil:
		return e.err
	case p.size > maxSize:
		return ErrTooLarge
	case encoding != Text:
		return p.writeTo(ctx, w, m.src)
	}
	var wire bytes.Buffer
	if err := p.writeTo(ctx, &wire, m.src); err != nil {
		return err
	}
	text, err := binaryToText(m.Kind, wire.Bytes())
	if err != nil {
		return err
	}
	if len(text) > maxSize {
		return ErrTooLarge
	}
	_, err = w.Write(text)
	return err
}

// encoder scans the source again, in the indexer's order, and patches each
// message in which something has changed.
type encoder struct {
	*source
	large    map[registry.Value]span
	hasRest  map[*Node]bool
	attrSets map[attrSetKey]*patch
}

func (e *encoder) model(m *Model) *patch {
	switch m.Kind {
	case GraphDef:
		return e.graph(m.Graphs[0], e.whole(), new(graphProgress))
	case MetaGraph:
		return e.metaGraph(m.Graphs[0], e.whole())
	}
	p, graphs := new(patch), m.Graphs
	for f := range e.fields(e.whole()) {
		if f.is(savedModelMetaGraphs) && len(graphs) > 0 {
			p.replace(f, e.metaGraph(graphs[0], f.value))
			graphs = graphs[1:]
		} else {
			p.copy(f.span)
		}
	}
	return p
}

func (e *encoder) metaGraph(g *Graph, message span) *patch {
	p, progress := new(patch), new(graphProgress)
	newOps := g.Meta.Ops != g.Meta.readOps
	if newOps { // All of meta_info_def is written here, as one field.
		p.nest(metaInfo, e.metaInfo(g.Meta.Ops, message))
	}
	for f := range e.fields(message) {
		switch {
		case f.is(metaGraphDef):
			p.replace(f, e.graph(g, f.value, progress))
		case f.is(metaInfo) && newOps, f.is(metaObjects) && g.Meta.NewObjects != nil:
		default:
			p.copy(f.span)
		}
	}
	if g.Meta.NewObjects != nil {
		p.field(metaObjects, g.Meta.NewObjects)
	}
	return p
}

func (e *encoder) metaInfo(ops *registry.Registry, metaGraph span) *patch {
	p := new(patch)
	if ops != nil {
		list, err := ops.MarshalBinary()
		if err != nil {
			e.fail(err)
		}
		p.field(infoOps, list)
	}
	for info := range e.fields(metaGraph) {
		if !info.is(metaInfo) {
			continue
		}
		for f := range e.fields(info.value) {
			if !f.is(infoOps) {
				p.copy(f.span)
			}
		}
	}
	return p
}

// graphProgress carries over the parts of a graph_def that occurs twice.
type graphProgress struct {
	started   bool
	functions int
}

func (e *encoder) graph(g *Graph, message span, progress *graphProgress) *patch {
	p := new(patch)
	newNodes, newVersions := !slices.Equal(g.Main.Nodes, g.Main.readNodes), g.Producer != g.readProducer
	if newNodes && !progress.started {
		e.nodes(p, graphNode, g.Main.Nodes)
	}
	for f := range e.fields(message) {
		switch {
		case f.is(graphLibrary):
			p.replace(f, e.library(g, f.value, progress))
		case f.is(graphNode) && newNodes, f.is(graphVersions) && newVersions:
		default:
			p.copy(f.span)
		}
	}
	if newVersions && !progress.started {
		var versions tfpb.VersionDef
		readErr := proto.Unmarshal(g.versions, &versions)
		versions.Producer = int32(g.Producer)
		wire, err := proto.Marshal(&versions)
		e.fail(errors.Join(readErr, err))
		p.field(graphVersions, wire)
	}
	progress.started = true
	return p
}

func (e *encoder) library(g *Graph, message span, progress *graphProgress) *patch {
	p := new(patch)
	for f := range e.fields(message) {
		if f.is(libraryFunction) && progress.functions < len(g.Functions) {
			p.replace(f, e.function(g.Functions[progress.functions], f.value))
			progress.functions++
		} else {
			p.copy(f.span)
		}
	}
	return p
}

func (e *encoder) function(b *Body, message span) *patch {
	p := new(patch)
	newNodes, newRet := !slices.Equal(b.Nodes, b.readNodes), !maps.Equal(b.Ret, b.readRet)
	for f := range e.fields(message) {
		replaced := f.is(functionNode) && newNodes || f.is(functionRet) && newRet
		if !replaced {
			p.copy(f.span)
		}
	}
	if newNodes {
		e.nodes(p, functionNode, b.Nodes)
	}
	if newRet {
		for _, key := range slices.Sorted(maps.Keys(b.Ret)) {
			p.field(functionRet, appendString(appendString(nil, 1, key), 2, b.Ret[key]))
		}
	}
	return p
}

func appendString(wire []byte, number protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(wire, number, protowire.BytesType), value)
}
