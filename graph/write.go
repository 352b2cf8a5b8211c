package graph

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// ErrTooLarge reports that a model has grown past what protobuf can read.
var ErrTooLarge = errors.New("the result would be larger than protobuf's limit of 2 GiB")

// savedModelSchema is a SavedModel's first field: its schema version, 1.
const savedModelSchema = "\x08\x01"

// Changed reports whether the model differs from its file.
func (m *Model) Changed() bool {
	return m.Kind != m.readKind || len(m.Graphs) != m.readGraphs ||
		slices.ContainsFunc(m.Graphs, func(g *Graph) bool { return g.changed() || g.Meta != nil && g.Meta.changed() })
}

func (g *Graph) changed() bool {
	return g.Producer != g.readProducer || bodyChanged(g.Main) || g.libraryChanged()
}

func (g *Graph) libraryChanged() bool {
	return !slices.Equal(g.Functions, g.readFunctions) || slices.ContainsFunc(g.Functions, bodyChanged)
}

func bodyChanged(b *ir.Body) bool {
	read, _ := ir.BodyOrigin(b)
	return read == nil || !slices.Equal(b.Nodes, read.Nodes) || b.Signature != read.Signature || ir.Header(b) != ir.Header(read) ||
		!maps.Equal(b.Ret, read.Ret) || !maps.Equal(b.ControlRet, read.ControlRet)
}

func (meta *Meta) changed() bool {
	return meta.infoChanged() || meta.NewObjects != nil || meta.newBindings != nil
}

func (meta *Meta) infoChanged() bool {
	return meta.Ops != meta.readOps || meta.TensorFlowVersion != meta.readVersion || !slices.Equal(meta.Tags, meta.readTags)
}

// Write writes the model's message. An unchanged binary model comes out byte
// for byte. With ErrTooLarge or ErrLossy, nothing was written.
func (m *Model) Write(ctx context.Context, w io.Writer, encoding Encoding) error {
	e := &encoder{source: m.src, large: m.large, hasRest: m.hasRest, attrSets: map[attrSetKey]*encodedAttrs{}, values: map[registry.Value]string{}}
	p := e.model(m)
	switch {
	case e.err != nil:
		return e.err
	case p.size > maxSize:
		return ErrTooLarge
	case encoding != Text:
		return p.writeTo(ctx, w, m.src)
	}
	wire := bytes.NewBuffer(make([]byte, 0, p.size))
	if err := p.writeTo(ctx, wire, m.src); err != nil {
		return err
	}
	return writeText(ctx, w, m.Kind, wire.Bytes(), m.textRelease())
}

// textRelease returns the release whose parser must take the model as text: the
// oldest with the producer that it has been given, or "" if it has its own.
func (m *Model) textRelease() string {
	for _, g := range m.Graphs {
		if g.Producer != g.readProducer {
			return provenance.LinesOfVersion(g.Producer)[0].String()
		}
	}
	return ""
}

// encoder patches each message in which something has changed. Every graph,
// function and node knows its own place in the source, so none is matched by
// its position.
type encoder struct {
	*source
	large   map[registry.Value]*patch
	hasRest map[*ir.Node]bool

	// The first sets of attrs and values are kept as they were encoded.
	attrSets map[attrSetKey]*encodedAttrs
	values   map[registry.Value]string
	scratch  encodedAttrs
}

func (e *encoder) model(m *Model) *patch {
	p := new(patch)
	switch {
	case !m.Changed():
		p.copy(e.whole())
	case len(m.Graphs) == 0 || m.Kind != GraphDef && m.Kind != m.readKind && !m.files.made:
		e.fail(fmt.Errorf("a %s cannot be written as a %s with %d graphs", m.readKind, m.Kind, len(m.Graphs)))
	case m.Kind == GraphDef:
		return e.graph(m.Graphs[0])
	case m.Kind == MetaGraph:
		return e.metaGraph(m.Graphs[0])
	default:
		if m.readKind == SavedModel {
			e.copyExcept(p, e.whole(), func(f field) bool { return f.is(savedModelMetaGraphs) })
		} else {
			p.write([]byte(savedModelSchema))
		}
		for _, g := range m.Graphs {
			p.nest(savedModelMetaGraphs, e.metaGraph(g))
		}
	}
	return p
}

// copyExcept copies the fields of a message that are not written anew.
func (e *encoder) copyExcept(p *patch, message span, replaced func(field) bool) {
	for f := range e.fields(message) {
		if !replaced(f) {
			p.copy(f.span)
		}
	}
}

func (e *encoder) metaGraph(g *Graph) *patch {
	p, meta, newGraph := new(patch), g.Meta, g.changed() || g.Meta.at.value.size() == 0 // A bare GraphDef had no MetaGraph.
	if meta.infoChanged() {
		p.nest(metaInfo, e.metaInfo(meta))
	} else {
		e.copyExcept(p, meta.at.value, func(f field) bool { return !f.is(metaInfo) })
	}
	if newGraph {
		p.nest(metaGraphDef, e.graph(g))
	}
	e.copyExcept(p, meta.at.value, func(f field) bool {
		return f.is(metaInfo) || f.is(metaGraphDef) && newGraph ||
			f.is(metaObjects) && meta.NewObjects != nil || isBinding(f) && meta.newBindings != nil
	})
	p.write(meta.newBindings)
	if len(meta.NewObjects) > 0 {
		p.field(metaObjects, meta.NewObjects)
	}
	return p
}

func (e *encoder) metaInfo(meta *Meta) *patch {
	p, newOps, newVersion := new(patch), meta.Ops != meta.readOps, meta.TensorFlowVersion != meta.readVersion
	if newOps && meta.Ops != nil {
		list, err := meta.Ops.MarshalBinary()
		e.fail(err)
		p.field(infoOps, list)
	}
	for info := range e.fields(meta.at.value) {
		if info.is(metaInfo) {
			e.copyExcept(p, info.value, func(f field) bool {
				return f.is(infoTags) || f.is(infoOps) && newOps || (f.is(infoVersion) || f.is(infoGitVersion)) && newVersion
			})
		}
	}
	for _, tag := range meta.Tags {
		p.field(infoTags, []byte(tag))
	}
	if newVersion {
		p.field(infoVersion, []byte(meta.TensorFlowVersion))
	}
	return p
}

func (e *encoder) graph(g *Graph) *patch {
	p := new(patch)
	newNodes, newLibrary, newVersions := bodyChanged(g.Main), g.libraryChanged(), g.Producer != g.readProducer
	if newNodes {
		e.nodes(p, graphNode, g.Main.Nodes)
	}
	var libraries []span
	parts := g.parts
	if newNodes {
		parts = g.others
	}
	for _, part := range parts {
		e.copyExcept(p, part, func(f field) bool {
			if f.is(graphLibrary) {
				libraries = append(libraries, f.value)
			}
			return f.is(graphLibrary) && newLibrary || f.is(graphVersions) && newVersions
		})
	}
	if newLibrary && len(g.Functions) > 0 {
		p.nest(graphLibrary, e.library(g, libraries))
	}
	if newVersions {
		var versions tfpb.VersionDef
		readErr := proto.Unmarshal(g.versions, &versions)
		versions.Producer = int32(g.Producer)
		wire, err := proto.Marshal(&versions)
		e.fail(errors.Join(readErr, err))
		p.field(graphVersions, wire)
	}
	return p
}

func appendString(wire []byte, number protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(wire, number, protowire.BytesType), value)
}
