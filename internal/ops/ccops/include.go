package ccops

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// file is a source file or header, in tokens.
type file struct {
	path, name string
	lines      []line
	size       int // in tokens
	// once is true if including it again does nothing.
	once bool
}

func (r *reader) load(name string) (*file, error) {
	f := &file{path: name, name: r.Name(name)}
	data, err := r.Read(name, maxSize-r.size+1)
	if err != nil {
		return nil, err
	}
	if r.size += len(data); r.size > maxSize {
		return nil, inputerr.At(f.name, 0, "with this file, the source is larger than the limit of %d MiB", maxSize>>20).
			Try("Name the folder that holds the ops, or leave others out with --cc-skip.")
	}
	data, err = io.ReadAll(filekind.AsUTF8(bytes.NewReader(data)))
	switch {
	case err != nil || bytes.IndexByte(data, 0) >= 0:
		return nil, inputerr.At(f.name, 0, "not C++ source: this is not text").Try("Save it as UTF-8, or leave it out with --cc-skip.")
	case bytes.HasPrefix(data, []byte("version ")) && filekind.Of(data) == filekind.LFSPointer:
		return nil, inputerr.At(f.name, 0, "not C++ source: this is %s", filekind.LFSPointer).Try("Run git lfs pull, or leave it out with --cc-skip.")
	}
	if f.lines, err = lex(f, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))); err != nil {
		return nil, err
	}
	f.dropGuard()
	return f, nil
}

// dropGuard turns an include guard into f.once. As a condition it would stay
// open, since a build could define its macro.
func (f *file) dropGuard() {
	f.lines = slices.DeleteFunc(f.lines, func(l line) bool {
		once := l.directive && spell(l.tokens) == "pragma once"
		f.once = f.once || once
		return once
	})
	if len(f.lines) < 3 || f.lines[1].keyword() != "define" {
		return
	}
	name, test := textAt(f.lines[1].tokens, 1), glued(f.lines[0].tokens, 9)
	if !f.lines[0].directive || !slices.Contains([]string{"ifndef" + name, "if!defined(" + name + ")", "if!defined" + name}, test) {
		return
	}
	// With a value, or with nothing to guard, it is a default that a build can override.
	if value := spell(f.lines[1].tokens[min(2, len(f.lines[1].tokens)):]); value != "" && (value != "1" || len(f.lines) == 3) {
		return
	}
	depth := 0
	for i, l := range f.lines {
		switch keyword := l.keyword(); {
		case strings.HasPrefix(keyword, "if"):
			depth++
		case depth == 1 && keyword == "endif" && i == len(f.lines)-1:
			f.lines, f.once = f.lines[1:i], true
		case depth == 1 && (keyword == "endif" || strings.HasPrefix(keyword, "el")):
			return
		case keyword == "endif":
			depth--
		}
	}
}

func (l line) keyword() string {
	if !l.directive {
		return ""
	}
	return textAt(l.tokens, 0)
}

// foreign lists the libraries whose headers are read only if they lie under the
// path that was named. They are vast, and what ops use of them is built in.
var foreign = []string{"tensorflow/core/", "tensorflow/compiler/", "tsl/", "xla/", "absl/", "Eigen/", "unsupported/", "third_party/eigen3/", "google/protobuf/"}

// header finds what a file includes: beside that file, or beside or in include/
// of a folder above it, or else as the only file under the named path that ends
// so. It returns nil if there is none.
func (r *reader) header(from *file, spelling string) (*file, error) {
	if isOpHeader(spelling) || path.Ext(spelling) == "" {
		return nil, nil
	}
	var candidates []string
	if !slices.ContainsFunc(foreign, func(prefix string) bool { return strings.HasPrefix(spelling, prefix) }) {
		for folder := from.path; folder != "."; {
			folder = path.Dir(folder)
			candidates = append(candidates, path.Join(folder, spelling), path.Join(folder, "include", spelling))
		}
	}
	endsSo := slices.DeleteFunc(slices.Clone(r.byBase[path.Base(spelling)]), func(name string) bool { return !strings.HasSuffix("/"+name, "/"+spelling) })
	if len(endsSo) == 1 {
		candidates = append(candidates, endsSo[0])
	}
	for _, name := range candidates {
		f, tried := r.headers[name]
		if !tried && fs.ValidPath(name) && !r.skipsFile(name) {
			var err error
			if f, err = r.load(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			if r.headers[name] = f; f != nil {
				r.everIncluded[name], r.held = true, r.held+f.size
			}
			if r.held > 2*maxTokens {
				return nil, tooLarge(place{from, 0})
			}
		}
		if f != nil {
			return f, nil
		}
	}
	return nil, nil
}

// release lets go of a source file's tokens, and of the headers' too once they
// are many. Places still refer to the files, for their names.
func (r *reader) release(source *file) {
	if source.lines = nil; r.held < maxTokens {
		return
	}
	for _, f := range r.headers {
		if f != nil {
			f.lines = nil
		}
	}
	r.headers, r.held = map[string]*file{}, 0
}

func (u *unit) include(l line, within *branch, depth int) error {
	spelling := strings.Trim(spell(l.tokens[1:]), `"<>`)
	f, err := u.header(l.file, strings.ReplaceAll(spelling, `\`, "/"))
	switch {
	case err != nil:
		return err
	case f == nil:
		u.tokens = append(u.tokens, token{place: l.place, kind: missing, text: "#include " + spelling, branch: within})
		return nil
	case depth == maxDepth:
		return l.errorf("includes are nested deeper than the limit of %d", maxDepth).Try("Give the header an include guard.")
	}
	return u.add(f, within, depth+1)
}
