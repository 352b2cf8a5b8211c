package graph

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

// variablesPrefix is that of the checkpoint in a SavedModel's folder.
var variablesPrefix = filepath.Join("variables", "variables")

// FileEdit is a file of a SavedModel's folder that is not copied as it is. With
// neither From nor Content, it is left out.
type FileEdit struct {
	// Name is its path within the folder.
	Name string
	// From is a file to copy, and else Content is what it holds.
	From    string
	Content []byte
}

// folderEdits is how a folder that is written differs from the one that was read.
type folderEdits struct {
	made    bool
	extract *checkpoint.Extract
	edits   []FileEdit
}

// EditFiles changes the other files that Save writes into a SavedModel's folder.
func (m *Model) EditFiles(edits ...FileEdit) { m.files.edits = slices.Concat(m.files.edits, edits) }

// MakeSavedModel makes the model a binary SavedModel in a folder, whatever it was.
// Each graph must have a Meta. Weights, unless nil, is its checkpoint.
func (m *Model) MakeSavedModel(weights *checkpoint.Extract) {
	m.Kind, m.Encoding, m.files.made, m.files.extract = SavedModel, Binary, true, weights
}

// outputFile is a file or folder of an output. Its name starts from the folder
// that holds the output.
type outputFile struct {
	name    string
	mode    fs.FileMode
	content staged.Content
	weights bool
}

// outputFiles lists all that Save writes, each folder before its files. It has
// what a link points to and never a link, so the result stands alone.
func (m *Model) outputFiles(ctx context.Context, path string, options SaveOptions) (files []outputFile, err error) {
	name, encoding := filepath.Base(path), m.OutputEncoding(path)
	weights, err := m.weights(ctx, options)
	if err != nil {
		return nil, err
	}
	if m.IsFolder() {
		if files, err = m.folderFiles(ctx, path, weights); err != nil {
			return nil, err
		}
		name = filepath.Join(name, map[Encoding]string{Binary: modelfiles.SavedModelFiles[0], Text: modelfiles.SavedModelFiles[1]}[encoding])
	}
	for _, suffix := range m.checkpoint(options) {
		from := withSuffix(m.File, suffix)
		files = append(files, copied(ctx, withSuffix(name, suffix), from, weights[suffix]))
	}
	return append(files, outputFile{name: name, mode: m.graphPermissions(), content: func(w io.Writer) error { return m.Write(ctx, w, encoding) }}), nil
}

// copied is a copy of a file, which is checked unless checked is nil.
func copied(ctx context.Context, name, from string, checked staged.Content) outputFile {
	if checked == nil {
		return outputFile{name, permissions(from), staged.CopyOf(ctx, from), false}
	}
	return outputFile{name, permissions(from), checked, true}
}

// weights returns the files of the checkpoint that are checked as they are written,
// by what follows the prefix. One that cannot be opened has none: whether the graph
// needs it is for Validate to say.
func (m *Model) weights(ctx context.Context, options SaveOptions) (map[string]staged.Content, error) {
	var copies map[string]checkpoint.Copy
	var err error
	prefix := withSuffix(m.File, "")
	if m.IsFolder() {
		prefix = filepath.Join(m.folder, variablesPrefix)
	}
	if x := m.files.extract; x != nil {
		copies = map[string]checkpoint.Copy{checkpoint.ShardSuffix: x.WriteShard, checkpoint.IndexSuffix: x.WriteIndex}
	} else if m.IsFolder() && m.folder != "" || m.checkpoint(options) != nil {
		if saved, unopened := checkpoint.Open(prefix); unopened == nil {
			copies, err = saved.Copies()
		}
	}
	contents := map[string]staged.Content{}
	for suffix, write := range copies {
		contents[suffix] = func(w io.Writer) error { return write(ctx, staged.WriteBehind(w)) }
	}
	return contents, err
}

func (m *Model) folderFiles(ctx context.Context, path string, weights map[string]staged.Content) ([]outputFile, error) {
	byName := map[string]outputFile{".": {mode: fs.ModeDir | 0o777}}
	if m.folder != "" {
		entries, err := modelfiles.Tree(m.folder, path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			suffix, isWeights := strings.CutPrefix(entry.Name, variablesPrefix)
			f := copied(ctx, "", filepath.Join(m.folder, entry.Name), weights[suffix])
			// A graph in another encoding, and the hash of the old graph, would be stale.
			stale := slices.Contains(modelfiles.SavedModelFiles, entry.Name) || entry.Name == "fingerprint.pb" && m.Changed()
			if f.mode = entry.Mode; !stale && (!isWeights || m.files.extract == nil) {
				byName[entry.Name] = f
			}
		}
	}
	add := func(name string, f outputFile) {
		for byName[name] = f; !byName[filepath.Dir(name)].mode.IsDir(); name = filepath.Dir(name) {
			byName[filepath.Dir(name)] = outputFile{mode: fs.ModeDir | 0o777}
		}
	}
	if m.files.extract != nil {
		for suffix, content := range weights {
			add(variablesPrefix+suffix, outputFile{mode: 0o666 & m.weightPermissions(), content: content})
		}
	}
	for _, edit := range m.files.edits {
		switch {
		case edit.From != "":
			add(edit.Name, copied(ctx, "", edit.From, nil))
		case edit.Content != nil:
			add(edit.Name, outputFile{mode: cmp.Or(byName[edit.Name].mode, 0o666), content: func(w io.Writer) error {
				_, err := w.Write(edit.Content)
				return err
			}})
		default:
			delete(byName, edit.Name)
		}
	}
	var files []outputFile
	for name, f := range byName {
		f.name = filepath.Join(filepath.Base(path), name)
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b outputFile) int { return strings.Compare(a.name, b.name) }) // A shard comes before its index.
	return files, nil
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
// weights as well.
func (m *Model) graphPermissions() fs.FileMode {
	if m.Kind != GraphDef {
		return permissions(m.File)
	}
	return permissions(m.File) & m.weightPermissions()
}

// weightPermissions are as private as the weights and their folders are.
func (m *Model) weightPermissions() fs.FileMode {
	perm := fs.ModePerm
	for _, file := range modelfiles.CheckpointAt(m.Checkpoint) {
		perm &= permissions(file)
	}
	if m.folder != "" {
		perm &= permissions(m.folder) & permissions(filepath.Join(m.folder, filepath.Dir(variablesPrefix)))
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
