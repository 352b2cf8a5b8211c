package tflite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/lite/schema"
)

const (
	// maxFlatBuffer is the format's own limit. A larger file keeps its weights by offset.
	maxFlatBuffer = math.MaxInt32
	// maxUnpacked is the most that the tables of a model, without its weights, may take in memory.
	maxUnpacked = 1 << 30

	minRuntimeKey = "min_runtime_version"
)

// Open reads the structure of the model at a path, which stays open.
func Open(path string) (m *Model, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if m == nil || m.source.in != io.ReaderAt(f) {
			_ = f.Close()
		}
	}()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, notLite(path, "a folder")
	case !info.Mode().IsRegular() || info.Size() == 0:
		return Read(path, f)
	}
	// The generated code wants the whole file in one slice, but only the pages that hold tables are
	// read into it. A mapping of the file itself would bring in megabytes around each of them.
	image, err := mmap.MapRegion(nil, int(min(info.Size(), maxFlatBuffer)), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, inputerr.At(path, 0, "cannot be read: %v", err)
	}
	defer func() { _ = image.Unmap() }()
	const page = 4096
	from, loaded := &source{in: f, size: info.Size()}, make([]bool, len(image)/page+1)
	return parse(path, image, from, func(at, size int64) {
		for n := at / page; n*page < min(at+size, int64(len(image))); n++ {
			if !loaded[n] {
				_, _ = from.ReadAt(image[n*page:min((n+1)*page, int64(len(image)))], n*page) // It keeps its error.
				loaded[n] = true
			}
		}
	})
}

// Read reads a model from a stream into memory.
func Read(name string, in io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxFlatBuffer))
	if err != nil {
		return nil, err
	} else if len(data) == maxFlatBuffer {
		return nil, inputerr.At(name, 0, "a model from a pipe must be smaller than 2 GiB").Try("Save it to a file.")
	}
	return parse(name, data, &source{in: bytes.NewReader(data), size: int64(len(data))}, func(int64, int64) {})
}

func notLite(path string, what filekind.Kind) error {
	remedy := "Pass a .tflite file."
	switch what {
	case filekind.LFSPointer:
		remedy = "Run git lfs pull to fetch the real file."
	case filekind.HTML:
		remedy = "Download the raw file, not the page that shows it."
	case filekind.Zip, filekind.Gzip:
		remedy = "Unpack it, and pass the .tflite file in it."
	case filekind.GraphDef, filekind.MetaGraph, filekind.SavedModel, "a folder":
		remedy = "Pass a .tflite file. For a TensorFlow model, name a release such as tf@2.19."
	}
	return inputerr.At(path, 0, "not a TensorFlow Lite model: this is %s", what).Try("%s", remedy)
}

// parse calls load for each range of the data before it looks at it.
func parse(path string, data []byte, from *source, load func(at, size int64)) (*Model, error) {
	load(0, filekind.HeadSize)
	if kind := filekind.Of(data); len(data) == 0 {
		return nil, notLite(path, "an empty file")
	} else if kind != filekind.TFLite {
		return nil, notLite(path, kind)
	}
	m := &Model{Path: path, source: from}
	err := m.unpack(data, load)
	if err = cmp.Or(from.err, err); err != nil {
		return nil, inputerr.At(path, 0, "this TensorFlow Lite model is damaged or cut short: %v", err).Try("Copy or download the file again, as binary.")
	}
	return m, nil
}

func (m *Model) unpack(data []byte, load func(at, size int64)) error {
	root := reflect.TypeFor[schema.ModelT]()
	v := verifier{data: data, load: load, budget: min(maxUnpacked, 1<<16+64*int64(len(data)))}
	if v.table(0, root, reflect.Value{}); v.err != nil {
		return v.err
	}
	m.table, m.Unknown, v.budget = schema.GetRootAsModel(data, 0).UnPack(), v.unknown, maxUnpacked
	v.table(0, root, reflect.ValueOf(m.table).Elem())
	if m.table.Version != 3 {
		return fmt.Errorf("its schema version is %d, and every interpreter wants 3", m.table.Version)
	} else if len(m.table.Subgraphs) == 0 {
		return errors.New("it has no subgraph")
	}
	for _, b := range m.table.Buffers {
		// A slice of the file tells where it starts by its capacity.
		content, err := m.span(uint64(cap(data)-cap(b.Data)), uint64(len(b.Data)))
		if b.Offset > 1 {
			content, err = m.span(b.Offset, b.Size)
			m.ByOffset = m.ByOffset || content != nil
		}
		if err != nil {
			return err
		}
		b.Data, m.buffers = nil, append(m.buffers, content)
	}
	detach(reflect.ValueOf(m.table))
	for _, c := range m.table.OperatorCodes {
		code := Code{Op: OpOf(max(int32(c.BuiltinCode), int32(c.DeprecatedBuiltinCode))), Version: int(c.Version)}
		if code.Op == Custom {
			code.Custom = c.CustomCode
		}
		m.Codes = append(m.Codes, code)
	}
	for i, table := range m.table.Subgraphs {
		g, err := m.subgraph(table)
		if err != nil {
			return fmt.Errorf("in subgraph %d, %w", i, err)
		}
		m.Subgraphs = append(m.Subgraphs, g)
	}
	return cmp.Or(m.checkSignatures(), m.readMetadata())
}

// detach copies every vector of bytes, as the generated code leaves those in the image of the file.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		detach(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			detach(v.Field(i))
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes(slices.Clone(v.Bytes()))
		}
		for i := 0; v.Type().Elem().Kind() == reflect.Pointer && i < v.Len(); i++ {
			detach(v.Index(i))
		}
	}
}

func (m *Model) span(at, size uint64) (*Data, error) {
	if total := uint64(m.source.size); size == 0 {
		return nil, nil
	} else if at > total || size > total-at {
		return nil, fmt.Errorf("a buffer needs %d bytes from byte %d, of the %d that there are", size, at, total)
	}
	return io.NewSectionReader(m.source, int64(at), int64(size)), nil
}

func (m *Model) subgraph(table *schema.SubGraphT) (_ *Subgraph, err error) {
	g := &Subgraph{Name: table.Name}
	for i, t := range table.Tensors {
		if int64(t.Buffer) >= int64(len(m.buffers)) {
			return nil, fmt.Errorf("tensor %d is in buffer %d of %d", i, t.Buffer, len(m.buffers))
		}
		tensor := &Tensor{TensorT: *t}
		if t.Buffer != 0 { // An interpreter takes that one as empty, whatever it holds.
			tensor.Data = m.buffers[t.Buffer]
		}
		if slices.ContainsFunc(t.Shape, func(n int32) bool { return n < 0 }) {
			return nil, fmt.Errorf("tensor %d has the shape %v", i, t.Shape)
		} else if need := tensor.Size() * widths[t.Type]; tensor.Data != nil && t.Sparsity == nil && tensor.Data.Size() < need {
			return nil, fmt.Errorf("tensor %d needs %d bytes, and its buffer has %d", i, need, tensor.Data.Size())
		}
		g.Tensors = append(g.Tensors, tensor)
	}
	tensors := func(indices []int32, optional bool) []*Tensor {
		found := make([]*Tensor, len(indices))
		for i, index := range indices {
			if index >= 0 && int(index) < len(g.Tensors) {
				found[i] = g.Tensors[index]
			} else if index != -1 || !optional {
				err = fmt.Errorf("tensor %d is used, and there are %d", index, len(g.Tensors))
			}
		}
		return found
	}
	g.Inputs, g.Outputs = tensors(table.Inputs, false), tensors(table.Outputs, false)
	for i, t := range table.Operators {
		if int64(t.OpcodeIndex) >= int64(len(m.Codes)) {
			return nil, fmt.Errorf("operator %d has code %d of %d", i, t.OpcodeIndex, len(m.Codes))
		}
		op := &Operator{Code: m.Codes[t.OpcodeIndex], In: tensors(t.Inputs, true), Out: tensors(t.Outputs, false), table: t}
		if tensors(t.Intermediates, true); t.BuiltinOptions != nil {
			op.Options = t.BuiltinOptions.Value
		}
		if err := m.checkOperator(op); err != nil {
			return nil, fmt.Errorf("operator %d: %w", i, err)
		}
		g.Operators = append(g.Operators, op)
	}
	return g, err
}

func (m *Model) checkOperator(op *Operator) error {
	for _, role := range []string{"Then", "Else", "Cond", "Body", "Init"} {
		if index := op.Option(role + "SubgraphIndex"); index.IsValid() && (index.Int() < 0 || index.Int() >= int64(len(m.table.Subgraphs))) {
			return fmt.Errorf("it calls subgraph %d of %d", index.Int(), len(m.table.Subgraphs))
		}
	}
	if op.table.LargeCustomOptionsOffset <= 1 {
		return nil
	}
	m.ByOffset = true
	_, err := m.span(op.table.LargeCustomOptionsOffset, op.table.LargeCustomOptionsSize)
	return err
}

func (m *Model) checkSignatures() error {
	for _, def := range m.table.SignatureDefs {
		if int64(def.SubgraphIndex) >= int64(len(m.Subgraphs)) || slices.ContainsFunc(slices.Concat(def.Inputs, def.Outputs), func(e *schema.TensorMapT) bool {
			return int64(e.TensorIndex) >= int64(len(m.Subgraphs[def.SubgraphIndex].Tensors))
		}) {
			return fmt.Errorf("the signature %.40q names a tensor that is not there", def.SignatureKey)
		}
	}
	return nil
}

func (m *Model) readMetadata() error {
	for _, entry := range m.table.Metadata {
		if int64(entry.Buffer) >= int64(len(m.buffers)) {
			return fmt.Errorf("the metadata %.40q is in buffer %d of %d", entry.Name, entry.Buffer, len(m.buffers))
		}
		if data := m.buffers[entry.Buffer]; entry.Name == minRuntimeKey && data != nil && data.Size() <= 64 {
			m.MinRuntime = strings.TrimRight(string((&Tensor{Data: data}).Bytes()), "\x00")
		}
	}
	return nil
}
