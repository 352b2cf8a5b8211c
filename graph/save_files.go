package graph

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

// outputFile is a file or folder of an output. Its name starts from the folder
// that holds the output.
type outputFile struct {
	name    string
	mode    fs.FileMode
	content staged.Content
}

// outputFiles lists all that Save writes, each folder before its files. It has
// what a link points to and never a link, so the result stands alone.
func (m *Model) outputFiles(ctx context.Context, path string, options SaveOptions) (files []outputFile, err error) {
	name, encoding := filepath.Base(path), m.OutputEncoding(path)
	if m.IsFolder() {
		if files, err = m.folderFiles(ctx, path); err != nil {
			return nil, err
		}
		name = filepath.Join(name, map[Encoding]string{Binary: savedModelFiles[0], Text: savedModelFiles[1]}[encoding])
	}
	for _, suffix := range m.checkpoint(options) {
		from := withSuffix(m.File, suffix)
		files = append(files, outputFile{withSuffix(name, suffix), permissions(from), staged.CopyOf(ctx, from)})
	}
	return append(files, outputFile{name, m.graphPermissions(), func(w io.Writer) error { return m.Write(ctx, w, encoding) }}), nil
}

func (m *Model) folderFiles(ctx context.Context, path string) (files []outputFile, err error) {
	entries, err := modelfiles.Tree(m.folder, path)
	for _, entry := range entries {
		// A graph in another encoding, and the hash of the old graph, would be stale.
		if !slices.Contains(savedModelFiles, entry.Name) && (entry.Name != "fingerprint.pb" || !m.Changed()) {
			files = append(files, outputFile{filepath.Join(filepath.Base(path), entry.Name), entry.Mode, staged.CopyOf(ctx, filepath.Join(m.folder, entry.Name))})
		}
	}
	return files, err
}

// outputNames lists what Save puts in the folder that holds path. The model
// is last, as the sign that all is there.
func (m *Model) outputNames(path string, options SaveOptions) (names []string) {
	for _, suffix := range m.checkpoint(options) {
		names = append(names, withSuffix(filepath.Base(path), suffix))
	}
	return append(names, filepath.Base(path))
}

// checkpoint returns the suffixes of the files that go along with a .meta file.
func (m *Model) checkpoint(options SaveOptions) []string {
	if !options.Checkpoint || m.Kind != MetaGraph {
		return nil
	}
	return modelfiles.Checkpoint(m.File)
}

func withSuffix(meta, suffix string) string { return strings.TrimSuffix(meta, ".meta") + suffix }

// graphPermissions are those of the graph's file. A frozen graph holds the
// weights as well, so it is as private as they and their folders are.
func (m *Model) graphPermissions() fs.FileMode {
	perm := permissions(m.File)
	if m.Kind != GraphDef {
		return perm
	}
	for _, suffix := range modelfiles.Checkpoint(m.File) {
		perm &= permissions(withSuffix(m.File, suffix))
	}
	if m.folder != "" {
		weights, _ := modelfiles.Tree(filepath.Join(m.folder, "variables")) // It may have none.
		for _, entry := range weights {
			perm &= entry.Mode
		}
		perm &= permissions(m.folder)
	}
	return perm
}

// permissions returns a file's, and those of any new file for a stream.
func permissions(path string) fs.FileMode {
	if info, err := os.Stat(path); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		return info.Mode().Perm()
	}
	return 0o666
}
