// Package tflite reads and writes .tflite files. The weights stay in the file
// until something asks for them.
package tflite

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/schema"
)

// Op is the name of a builtin op, such as CONV_2D.
type Op string

// Custom is the Op of every custom and Flex operator.
const Custom Op = "CUSTOM"

// Code is what an interpreter looks up to find a kernel.
type Code struct {
	Op Op
	// Custom is the name of a custom or Flex op.
	Custom  string
	Version int
}

// Name returns the name by which users know the op.
func (c Code) Name() string { return cmp.Or(c.Custom, string(c.Op)) }

// IsFlex reports whether the op is one of TensorFlow's, which the Flex delegate runs.
func (c Code) IsFlex() bool { return strings.HasPrefix(c.Custom, "Flex") }

// OpOf returns the op with a builtin code. One that the schema lacks is named by its number.
func OpOf(code int32) Op {
	return Op(cmp.Or(schema.EnumNamesBuiltinOperator[schema.BuiltinOperator(code)], fmt.Sprint("BUILTIN_", code)))
}

// Model is an open file. Change it through the Operators of its Subgraphs and
// the fields of its Tensors.
type Model struct {
	Path string
	// Codes has those that no operator uses too.
	Codes     []Code
	Subgraphs []*Subgraph
	// ByOffset says that the weights lie after the FlatBuffer, and not in it.
	ByOffset bool
	// MinRuntime is the version that the file claims to need, or "".
	MinRuntime string
	// Unknown names a field that the schema lacks, or is "". Such a model cannot be written.
	Unknown string

	table   *schema.ModelT
	buffers []*Data
	source  *source
}

// Subgraph is the main graph, which is the first, or a body that it calls.
type Subgraph struct {
	Name            string
	Tensors         []*Tensor
	Inputs, Outputs []*Tensor
	Operators       []*Operator
}

// Operator is one use of an op. An absent input is nil.
type Operator struct {
	Code
	In, Out []*Tensor
	// Options points to one of the schema's OptionsT structs, or is nil.
	Options any

	// table has the fields that no rewrite touches. It is nil for a new operator.
	table *schema.OperatorT
}

// Input returns an input, or nil where there is none.
func (o *Operator) Input(i int) *Tensor {
	if i < 0 || i >= len(o.In) {
		return nil
	}
	return o.In[i]
}

// Option returns the field of the options with a name, which is not valid if there is none.
func (o *Operator) Option(name string) reflect.Value {
	if o.Options == nil {
		return reflect.Value{}
	}
	return reflect.ValueOf(o.Options).Elem().FieldByName(name)
}

// Clone returns a copy whose inputs, outputs and options can be changed.
func (o *Operator) Clone() *Operator {
	c := *o
	c.In, c.Out = append([]*Tensor{}, o.In...), append([]*Tensor{}, o.Out...)
	if o.Options != nil {
		options := reflect.New(reflect.TypeOf(o.Options).Elem())
		options.Elem().Set(reflect.ValueOf(o.Options).Elem())
		c.Options = options.Interface()
	}
	return &c
}

// Signature is a named way to call a subgraph.
type Signature struct {
	Key             string
	Inputs, Outputs map[string]*Tensor
}

// Signatures returns the model's signatures. Old files have none.
func (m *Model) Signatures() []Signature {
	var all []Signature
	for _, def := range m.table.SignatureDefs {
		named := func(entries []*schema.TensorMapT) map[string]*Tensor {
			tensors := map[string]*Tensor{}
			for _, entry := range entries {
				tensors[entry.Name] = m.Subgraphs[def.SubgraphIndex].Tensors[entry.TensorIndex]
			}
			return tensors
		}
		all = append(all, Signature{def.SignatureKey, named(def.Inputs), named(def.Outputs)})
	}
	return all
}

// Metadata returns the names of the model's metadata.
func (m *Model) Metadata() []string {
	var names []string
	for _, entry := range m.table.Metadata {
		names = append(names, entry.Name)
	}
	return names
}

// Original returns the bytes of the file as it was opened.
func (m *Model) Original() *io.SectionReader { return io.NewSectionReader(m.source, 0, m.source.size) }

// Err returns the first error in reading a constant. Whatever was concluded
// from the model since is void.
func (m *Model) Err() error { return m.source.err }

// Close closes the file, and returns Err.
func (m *Model) Close() error {
	if closer, ok := m.source.in.(io.Closer); ok {
		return cmp.Or(m.Err(), closer.Close())
	}
	return m.Err()
}

// source keeps its first error, so that looking at a constant needs no error path.
type source struct {
	in   io.ReaderAt
	size int64
	err  error
}

func (s *source) ReadAt(p []byte, at int64) (int, error) {
	n, err := s.in.ReadAt(p, at)
	if n < len(p) && at+int64(n) < s.size {
		err = fmt.Errorf("the model cannot be read to its end: %w", err)
		s.err = cmp.Or(s.err, err)
	}
	return n, err
}
