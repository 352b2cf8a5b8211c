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
	"github.com/opcompat/opcompat/internal/base/words"
)

// file is a source file or header, in tokens.
type file struct {
	path, name string
	lines      []line
	size       int // in tokens
	// once is true if including it again does nothing.
	once bool
	// isPiece is true if its code is not whole statements.
	isPiece bool
	// codeDropped is true while lines has only the directives.
	codeDropped bool
	summary
}

// load reads a file for the first time.
func (r *reader) load(f *file) error {
	data, err := r.Read(f.path, max(0, maxSize-r.size+1))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.As(err, new(*inputerr.Error)) {
		return inputerr.At(f.name, 0, "%v", err).Try("If it registers no op or kernel, leave it out with --cc-skip %s.", words.Shell(path.Base(f.path)))
	} else if err != nil {
		return err
	}
	if r.size += len(data); r.size > maxSize {
		return inputerr.At(f.name, 0, "with this file, the source is larger than the limit of %d MiB", maxSize>>20).
			Try("Name the folder that holds the ops, or leave others out with --cc-skip.")
	}
	if err := f.parse(data); err != nil {
		return err
	}
	f.summarize()
	f.markSigns()
	r.noteMacros(f)
	return nil
}

func (f *file) parse(data []byte) (err error) {
	data, err = io.ReadAll(filekind.AsUTF8(bytes.NewReader(data)))
	switch {
	case err != nil || bytes.IndexByte(data, 0) >= 0:
		return inputerr.At(f.name, 0, "not C++ source: this is not text").Try("Save it as UTF-8, or leave it out with --cc-skip.")
	case bytes.HasPrefix(data, []byte("version ")) && filekind.Of(data) == filekind.LFSPointer:
		return inputerr.At(f.name, 0, "not C++ source: this is %s", filekind.LFSPointer).Try("Run git lfs pull, or leave it out with --cc-skip.")
	}
	if f.lines, err = lex(f, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))); err != nil {
		return err
	}
	f.dropGuard()
	return nil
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
var foreign = []string{"tensorflow/core/", "tensorflow/compiler/", "tensorflow/lite/", "tensorflow/c/", "tsl/", "xla/", "absl/", "Eigen/", "unsupported/", "third_party/eigen3/", "google/protobuf/"}

// header finds what a file includes: beside that file, or beside or in include/
// of a folder above it, or else as the only file under the named path that ends
// so. It returns nil if there is none.
func (r *reader) header(from *file, spelling string) (*file, error) {
	if isRegistrationHeader(spelling) || path.Ext(spelling) == "" {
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
			if f, err = r.loadHeader(name); err != nil {
				return nil, err
			}
		}
		if f != nil {
			return f, nil
		}
	}
	return nil, nil
}

// loadHeader returns nil if there is no such file.
func (r *reader) loadHeader(name string) (*file, error) {
	f := &file{path: name, name: r.Name(name)}
	if err := r.load(f); errors.Is(err, fs.ErrNotExist) {
		r.headers[name] = nil
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.headers[name] = f
	r.addHeader(f)
	r.heldCode, r.heldRest = r.heldCode+f.size, r.heldRest+len(f.inCode)
	for _, l := range f.lines {
		if l.directive {
			r.heldRest += len(l.tokens)
		}
	}
	if r.heldRest > 2*maxTokens {
		return nil, inputerr.At(f.name, 0, "with this file, the headers have more than the limit of %d names and tokens of directives", 2*maxTokens).
			Try("Name the folder that holds the ops, or leave others out with --cc-skip.")
	}
	return f, nil
}

// release lets go of a source file's tokens, and of the headers' code too once it
// is much. Places still refer to the files, for their names.
func (r *reader) release(source *file) {
	if source.lines, source.summary = nil, (summary{}); r.heldCode < maxTokens {
		return
	}
	for _, f := range r.headers {
		if f != nil && !f.codeDropped {
			f.lines, f.codeDropped = slices.DeleteFunc(f.lines, func(l line) bool { return !l.directive }), true
		}
	}
	r.heldCode = 0
}

// restoreCode reads a header again whose code was let go.
func (u *unit) restoreCode(f *file) error {
	data, err := u.Read(f.path, maxSize)
	if err == nil {
		err = f.parse(data)
	}
	f.markSigns()
	f.codeDropped, u.heldCode, u.steps = false, u.heldCode+f.size, u.steps+len(data)/4
	return err
}

// includeCost is the steps that it counts for to enter a header, or to look for one.
const includeCost = 64

// include obeys an #include in a file of which so much is read.
func (u *unit) include(l *line, outer need, within *branch, depth int) (err error) {
	if l.header == nil {
		spelling := strings.ReplaceAll(strings.Trim(spell(l.tokens[1:]), `"<>`), `\`, "/")
		u.steps += includeCost + len(spelling) + len(u.byBase[path.Base(spelling)])
		if l.header, err = u.header(l.file, spelling); err != nil {
			return err
		} else if l.header == nil {
			return u.includeAbsent(*l, spelling, outer, within)
		}
	}
	f := l.header
	level := u.needOf(f, l.file)
	switch {
	case level == nothing:
		return nil
	case depth == maxDepth:
		return l.errorf("includes are nested deeper than the limit of %d", maxDepth).Try("Give the header an include guard.")
	case level == whole && f.codeDropped:
		err = u.restoreCode(f)
	}
	if u.heldCode > 3*maxTokens {
		return tooLarge(l.place)
	}
	if u.steps += includeCost; err == nil {
		err = u.add(f, level, within, depth+1)
	}
	return err
}

func (u *unit) includeAbsent(l line, spelling string, outer need, within *branch) error {
	switch {
	case strings.HasSuffix(spelling, "kernels/cwise_ops_common.h"):
		u.alwaysNeed(l.file, directives)
		for _, definition := range elementwiseHeader() {
			u.define(definition, within)
		}
	case isList(spelling):
		u.alwaysNeed(l.file, whole)
	}
	if outer < whole {
		return nil
	}
	return u.addCode(line{place: l.place, tokens: []token{{place: l.place, kind: missing, text: "#include " + spelling}}}, within)
}
