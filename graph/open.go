package graph

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

var modelKinds = map[filekind.Kind]Kind{filekind.GraphDef: GraphDef, filekind.MetaGraph: MetaGraph, filekind.SavedModel: SavedModel}

// Open opens a model file, a SavedModel's folder, or the highest version in a
// folder of numbered ones. Its kind and encoding are told by content. The file
// must not change until Close.
func Open(path string) (*Model, error) {
	m, err := OpenUnderAnyName(path)
	if err == nil && m.Kind != SavedModel && modelfiles.NamedAsSavedModel(m.File) {
		return nil, errors.Join(misnamed(m), m.Close())
	}
	return m, err
}

// OpenUnderAnyName is Open that also takes a bare graph in a file which is named
// as a SavedModel's, and so would fail in every loader.
func OpenUnderAnyName(path string) (*Model, error) {
	m := &Model{Path: path}
	var err error
	if m.File, err = findFile(modelfiles.Version(path)); err != nil {
		return nil, err
	}
	f, err := os.Open(m.File)
	if err != nil {
		return nil, err
	}
	m.closer = f
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		err = m.load(f, info.Size())
	default:
		err = m.loadStream(f)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	if prefix, isMeta := strings.CutSuffix(m.File, ".meta"); isMeta && m.Kind == MetaGraph {
		m.Checkpoint = prefix
	} else if m.Kind == SavedModel && modelfiles.NamedAsSavedModel(m.File) {
		m.folder = filepath.Dir(m.File)
		m.Checkpoint = filepath.Join(m.folder, variablesPrefix)
	}
	return m, nil
}

// Read reads a model from a stream and holds it in memory. The name is used in
// messages.
func Read(name string, r io.Reader) (*Model, error) {
	m := &Model{Path: name, File: name}
	if err := m.loadStream(r); err != nil {
		return nil, err
	}
	return m, nil
}

func findFile(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		if _, err := os.Stat(path + ".index"); err == nil {
			return "", wrongKind(path, filekind.Checkpoint)
		}
		return "", inputerr.At(path, 0, "no such file or folder").Try(passAModel)
	}
	if err != nil || !info.IsDir() {
		return path, err
	}
	if file := modelfiles.GraphIn(path); file != "" {
		return file, nil
	}
	return "", wrongFolder(path)
}

func (m *Model) loadStream(r io.Reader) error {
	// A stream of another kind is refused as soon as that shows.
	s := &stream{rest: io.LimitReader(r, maxSize+1)}
	if err := m.identify(s); err != nil {
		return err
	}
	if _, err := s.data.ReadFrom(s.rest); err != nil {
		return err
	}
	return m.load(bytes.NewReader(s.data.Bytes()), int64(s.data.Len()))
}

// stream reads as far as it is asked to, and holds all that it has read.
type stream struct {
	data bytes.Buffer
	rest io.Reader
}

func (s *stream) ReadAt(p []byte, at int64) (int, error) {
	if _, err := s.data.ReadFrom(io.LimitReader(s.rest, at+int64(len(p)-s.data.Len()))); err != nil {
		return 0, err
	}
	return bytes.NewReader(s.data.Bytes()).ReadAt(p, at)
}

func (m *Model) load(r io.ReaderAt, size int64) error {
	if err := m.identify(r); err != nil {
		return err
	}
	if size > maxSize {
		return inputerr.At(m.File, 0, "larger than protobuf's limit of 2 GiB, so TensorFlow cannot read it either").
			Try("Save the model as a SavedModel, which keeps its weights in variables/.")
	}
	if m.Encoding == Text {
		wire, err := textToBinary(m.File, m.Kind, filekind.AsUTF8(io.NewSectionReader(r, 0, size)))
		if err != nil {
			return err
		}
		if r, size = bytes.NewReader(wire), int64(len(wire)); size > maxSize {
			return inputerr.At(m.File, 0, "as binary it is larger than protobuf's limit of 2 GiB").Try("Save the model as a SavedModel.")
		}
	}
	m.src = &source{r: r, size: size}
	if err := m.index(); errors.As(err, new(limitError)) {
		return inputerr.At(m.File, 0, "%v", err).Try("Check the step that wrote this file.")
	} else if err != nil {
		return inputerr.At(m.File, 0, "%v", err).Try(copyAgain)
	}
	if !slices.ContainsFunc(m.Graphs, func(g *Graph) bool { return len(g.Main.Nodes)+len(g.Functions) > 0 }) {
		return inputerr.At(m.File, 0, "the model is empty: it holds no node").Try("Check the step that wrote this file.")
	}
	return nil
}

// identify sets the kind and encoding by content.
func (m *Model) identify(r io.ReaderAt) error {
	file, err := filekind.Identify(r)
	if err != nil {
		return err
	}
	kind, head := file.Kind, file.Head
	if len(bytes.TrimSpace(head)) == 0 && len(head) < filekind.HeadSize {
		return inputerr.At(m.File, 0, "the file is empty").Try("Check the step that wrote it.")
	}
	if checkpointShard(m.File) {
		kind = filekind.Checkpoint
	}
	if (kind == filekind.Unknown || kind == filekind.OpList) && cutInFirstField(head) {
		return inputerr.At(m.File, 0, "%v: it ends inside its first message", errTruncated).Try(copyAgain)
	}
	if m.Kind = modelKinds[kind]; m.Kind == "" {
		return wrongKind(m.File, kind)
	}
	if m.Encoding = Binary; file.Text {
		m.Encoding = Text
	}
	return nil
}
