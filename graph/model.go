// Package graph reads, validates and writes TensorFlow models: GraphDefs,
// MetaGraphs and SavedModels, as text or binary.
//
// A binary model is an index over its open file. Weights are never loaded,
// and writing copies every byte that was not changed.
package graph

import (
	"io"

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

// Model is an open model. It is not safe for concurrent use.
//
// To change a model, assign to a Graph's Producer, a Body's Nodes or Ret, or a
// Meta's Ops or NewObjects, and then write it. Every other field only describes the file.
type Model struct {
	// Path is the name under which the model was opened, and File the file that
	// holds the message. They differ for a SavedModel's folder.
	Path, File string
	Kind       Kind
	Encoding   Encoding
	// Graphs has one graph, or for a SavedModel one per MetaGraph.
	Graphs []*Graph

	folder  string // of a SavedModel that has one
	src     *source
	closer  io.Closer
	large   map[registry.Value]span // where the values are that were not loaded
	hasRest map[*Node]bool          // the nodes with fields that Node does not show
}

// Graph is a GraphDef.
type Graph struct {
	Producer, MinConsumer int
	BadConsumers          []int
	Main                  *Body
	Functions             []*Body
	// Meta is nil for a bare GraphDef.
	Meta *Meta

	readProducer int
	versions     []byte // the VersionDef as it was read
}

// Bodies returns the main graph and then each function.
func (g *Graph) Bodies() []*Body { return append([]*Body{g.Main}, g.Functions...) }

// Body is the nodes of the main graph or of one function.
type Body struct {
	Nodes []*Node
	// Signature is a function's name, args and attrs. It is nil in the main
	// graph, as are the fields below.
	Signature *registry.Op
	// Ret maps each output arg to a tensor, and ControlRet each control output
	// to a node.
	Ret, ControlRet map[string]string

	readNodes []*Node
	readRet   map[string]string
}

// Name returns the function's name, or "" for the main graph.
func (b *Body) Name() string {
	if b.Signature == nil {
		return ""
	}
	return b.Signature.Name
}

// Node is a NodeDef. A node that was read must not be modified, nor may its
// slices: put a changed copy in its place. The copy keeps the fields that
// Node does not show.
type Node struct {
	Name, Op, Device string
	Inputs           []string
	// Attrs is one shared slice for all nodes whose attrs have the same bytes,
	// so the address of its first element can key a cache. A large tensor has
	// only its dtype and shape here, and a large string only its start: see
	// Model.Load.
	Attrs registry.NodeAttrs

	read *Node // the node as it was read, which is itself unless this is a copy
	at   nodeField
}

// nodeField is where a node is in its file. It is small, as there are millions.
type nodeField struct {
	start, end int32
}

func (f nodeField) span() span { return span{int64(f.start), int64(f.end)} }

// Meta is what a MetaGraph holds beside its graph.
type Meta struct {
	Tags []string
	// TensorFlowVersion is the release that wrote the model, or "".
	TensorFlowVersion string
	// Ops is the model's own op list, or nil: the ops that it uses, as the
	// release that wrote it defined them.
	Ops        *registry.Registry
	Signatures []Signature
	// NewObjects, unless nil, is written in place of what Model.Objects returns.
	NewObjects []byte

	readOps    *registry.Registry
	objects    []span
	referrers  []span // the fields that can name a tensor
	references map[string]bool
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
	at, ok := m.large[v]
	if !ok {
		return v, nil
	}
	wire := m.src.bytes(at)
	if m.src.err != nil {
		return registry.Value{}, m.src.err
	}
	return registry.DecodeValue(wire)
}

// Objects returns the binary SavedObjectGraph from which TensorFlow 2 rebuilds
// a model's Python objects, or nil if g has none.
func (m *Model) Objects(g *Graph) ([]byte, error) {
	if g.Meta == nil {
		return nil, nil
	}
	var wire []byte
	for _, at := range g.Meta.objects {
		wire = append(wire, m.src.bytes(at)...)
	}
	return wire, m.src.err
}
