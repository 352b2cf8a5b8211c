// Package graph reads, validates and writes TensorFlow models: GraphDefs,
// MetaGraphs and SavedModels, as text or binary.
//
// A binary model is an index over its open file. Weights are never loaded,
// and writing copies every byte that was not changed.
package graph

import (
	"bytes"
	"context"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// Kind is the message that a model file holds.
type Kind string

// The kinds of model.
const (
	GraphDef   Kind = "graph_def"
	MetaGraph  Kind = "meta_graph"
	SavedModel Kind = "saved_model"
)

// Encoding is how a message is stored.
type Encoding string

// The encodings.
const (
	Binary Encoding = "binary"
	Text   Encoding = "text"
)

// Loader is a way to load a SavedModel.
type Loader string

// The loaders.
const (
	// SessionLoader is that of Serving, C and Java, and of TensorFlow 1.
	SessionLoader Loader = "session"
	// PythonLoader is tf.saved_model.load.
	PythonLoader Loader = "python"
)

// Model is an open model. It is not safe for concurrent use.
//
// To change a model, assign to a field of a Body, to a Graph's Producer or
// Functions, or to a Meta's Ops, Tags, TensorFlowVersion or NewObjects, or call
// SetBindings, and then write it. Graphs may be taken out of a SavedModel. With
// Kind set to GraphDef, the first graph is written bare. Every other field only
// describes the file.
type Model struct {
	// Path is the name under which the model was opened, and File the file that
	// holds the message. They differ for a SavedModel's folder.
	Path, File string
	Kind       Kind
	Encoding   Encoding
	// Graphs has one graph, or for a SavedModel one per MetaGraph.
	Graphs []*Graph
	// Checkpoint is the prefix of the model's weights. It starts as variables/variables
	// in a SavedModel's folder, as the name of a .meta file without that ending, and
	// else as "".
	Checkpoint string

	folder  string // of a SavedModel that has one
	files   folderEdits
	src     *source
	closer  io.Closer
	large   map[registry.Value]*patch // the values that were not loaded
	hasRest map[*ir.Node]bool         // the nodes with fields that Node does not show

	readKind   Kind
	readGraphs int
}

// Graph is a GraphDef.
type Graph struct {
	Producer, MinConsumer int
	BadConsumers          []int
	Main                  *Body
	Functions             []*Body
	// Meta is nil for a bare GraphDef.
	Meta *Meta

	position      int    // among the graphs of the file
	parts         []span // the GraphDef, which a MetaGraph may hold in pieces
	others        []span // its fields that are no nodes
	readProducer  int
	readFunctions []*Body
	versions      []byte // the VersionDef as it was read
}

// Bodies returns the main graph and then each function.
func (g *Graph) Bodies() []*Body { return append([]*Body{g.Main}, g.Functions...) }

// Meta is what a MetaGraph holds beside its graph.
type Meta struct {
	Tags []string
	// TensorFlowVersion is the release that wrote the model, or "".
	TensorFlowVersion string
	// Ops is the model's own op list, or nil: the ops that it uses, as the
	// release that wrote it defined them.
	Ops        *registry.Registry
	Signatures []Signature
	// NewObjects, unless nil, is written in place of the object graph that was read.
	NewObjects []byte

	at          field
	readOps     *registry.Registry
	readVersion string
	readTags    []string
	objects     []span
	bindings    []span // the fields that can name a node
	newBindings []byte
	mentions    map[string]bool
}

// Signature is a SignatureDef.
type Signature struct {
	Key, Method     string
	Inputs, Outputs []SignatureTensor
}

// SignatureTensor is an input or output of a signature.
type SignatureTensor struct {
	Key string
	// Names is the tensor, or the parts of a sparse or composite one.
	Names []string
	Type  registry.DataType
	// Shape is a shape value, or is not set.
	Shape registry.Value
}

// Close releases the model's file.
func (m *Model) Close() error {
	if m.closer == nil {
		return nil
	}
	return m.closer.Close()
}

// Load returns v in full. Where v holds a large tensor or string of this model,
// that means reading it from the file.
func (m *Model) Load(v registry.Value) (registry.Value, error) {
	stored := m.large[v]
	if stored == nil {
		return v, nil
	}
	var wire bytes.Buffer
	if err := stored.writeTo(context.Background(), &wire, m.src); err != nil {
		return registry.Value{}, err
	}
	return registry.DecodeValue(wire.Bytes())
}

// StreamedTensor returns a tensor value whose elements are never held. The
// header is a tensor value with only a dtype and a shape. Whenever the model is
// written, write must give the other fields of the TensorProto: size bytes.
func (m *Model) StreamedTensor(header registry.Value, size int64, write func(io.Writer) error) (registry.Value, error) {
	_, _, tag := protowire.ConsumeTag(header.Encode())
	start, _ := protowire.ConsumeBytes(header.Encode()[max(tag, 0):])
	tensor, whole := new(patch), new(patch)
	tensor.write(start)
	tensor.later(size, func(o *output) { o.stream(size, write) })
	whole.nest(valueTensor, tensor)
	// No offset in a file is negative, so the mark equals no other.
	mark := span{start: -1 - int64(len(m.large))}
	outline, err := registry.DecodeValue(appendMark(appendBytes(nil, valueTensor, appendMark(start, mark)), mark))
	m.large[outline] = whole
	return outline, err
}

// Objects returns the binary SavedObjectGraph from which TensorFlow 2 rebuilds
// a model's Python objects, or nil if g has none.
func (m *Model) Objects(g *Graph) ([]byte, error) {
	if g.Meta == nil {
		return nil, nil
	}
	if g.Meta.NewObjects != nil {
		return g.Meta.NewObjects, nil
	}
	return m.src.join(g.Meta.objects), m.src.err
}
