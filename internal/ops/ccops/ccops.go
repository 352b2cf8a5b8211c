// Package ccops reads the REGISTER_OPs of C++ source, without a compiler.
//
// A compiler is given the build's flags and every header, and we are not. So
// an #if that the source does not decide stays open: each registration is read
// once for every way in which the open conditions around it can fall, and
// counts only if all of them give the same op. Whatever else is not known is an
// error, since a guess could make a break look compatible.
//
// A file goes through lex.go, preprocess.go (directives), scan.go (where ops
// are registered), expand.go (macros), chain.go (the builder's calls) and the
// spec_*.go files (their strings). collect.go then settles each op.
package ccops

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// The limits.
const (
	// maxSize is the most bytes of all the files that are read.
	maxSize = 256 << 20
	// maxTokens is the most tokens of a file with its headers.
	maxTokens = 2_000_000
	// maxSteps bounds the work on one file with its headers. A step is a token
	// that is looked at or made, or a byte of a string that is put together.
	maxSteps = 20_000_000
	// maxDepth is the deepest nesting of includes, conditions, macros or values.
	maxDepth = 200
	// maxWorlds is the most ways in which the open conditions of one
	// registration can fall.
	maxWorlds = 1024
)

// Source is the C++ to read. Its paths have slashes, and start at the highest
// folder in which a header may be looked for.
type Source struct {
	// Path is the file or folder that the user named.
	Path string
	// Files lists the files at or under Path, of any kind.
	Files []string
	// Read returns at most limit bytes of a file, or fs.ErrNotExist.
	Read func(path string, limit int) ([]byte, error)
	// Name returns what messages and ops call a file.
	Name func(path string) string
}

// Options supplies what the source cannot say.
type Options struct {
	// Define holds macros as a compiler's -D takes them: NAME, NAME=BODY or
	// NAME(a, b)=BODY. Undefine names those that the build does not define.
	Define, Undefine []string
	// Skip holds patterns of the ops, unknown macros, files and folders to leave out.
	Skip []string
	// TensorFlow returns the release whose type classes apply. It is called only
	// if the source uses one.
	TensorFlow func() (*registry.Registry, error)
}

// reader holds what the files of one Source share.
type reader struct {
	Source
	Options
	predefined []line
	// byBase lists Files by their last element.
	byBase  map[string][]string
	headers map[string]*file // nil for a path that has no file
	// everIncluded holds the headers that were ever loaded, and held counts the
	// tokens of those that still are.
	everIncluded map[string]bool
	held         int
	size         int
	found        map[string][]sighting
	decoder      registry.Decoder
}

// Read returns the ops that the source registers, sorted by name, and warnings
// about those that it left out.
func Read(source Source, options Options) ([]*registry.Op, []string, error) {
	r := &reader{
		Source: source, Options: options, byBase: map[string][]string{}, headers: map[string]*file{}, everIncluded: map[string]bool{},
		found: map[string][]sighting{},
	}
	if err := r.takeOptions(); err != nil {
		return nil, nil, err
	}
	var sources, headers []string
	for _, name := range slices.Sorted(slices.Values(source.Files)) {
		r.byBase[path.Base(name)] = append(r.byBase[path.Base(name)], name)
		switch extension := strings.ToLower(path.Ext(name)); {
		case name == source.Path:
			sources = append(sources, name)
		case r.skipsFile(name) || isTest(name):
		case slices.Contains(sourceExtensions, extension):
			sources = append(sources, name)
		case slices.Contains(headerExtensions, extension):
			headers = append(headers, name)
		}
	}
	// A header may make sense only where it is included, so it is read alone
	// only if nothing includes it.
	for i, name := range slices.Concat(sources, headers) {
		if i >= len(sources) && r.everIncluded[name] || isOpHeader(name) {
			continue
		}
		if err := r.readUnit(name); err != nil {
			return nil, nil, err
		}
	}
	return r.collect()
}

var (
	sourceExtensions = []string{".cc", ".cpp", ".cxx", ".c++", ".cu", ".mm"}
	headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".cuh"}
)

// isTest follows the convention of Bazel projects. A test's ops are not the library's.
func isTest(name string) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return strings.HasSuffix(stem, "_test")
}

// isOpHeader recognises the header that defines REGISTER_OP itself.
func isOpHeader(name string) bool { return strings.HasSuffix("/"+name, "/core/framework/op.h") }

func (r *reader) skips(name string) bool {
	return slices.ContainsFunc(r.Skip, func(pattern string) bool {
		ok, _ := path.Match(path.Clean(pattern), name)
		return ok
	})
}

// skipsFile matches any run of a path's elements that ends below r.Path, so a
// pattern means the same on disk and in a revision.
func (r *reader) skipsFile(name string) bool {
	for ; len(r.Skip) > 0 && name != r.Path && name != "."; name = path.Dir(name) {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if r.skips(rest) {
				return true
			}
		}
	}
	return false
}

// takeOptions checks the options, and turns their macros into directives.
func (r *reader) takeOptions() error {
	for _, pattern := range r.Skip {
		if _, err := path.Match(pattern, ""); err != nil {
			return inputerr.At("", 0, "%.60q is not a valid pattern of what to skip", pattern).Try("Use * for any text, ? for one character and [AB] for one of a set.")
		}
	}
	for i, given := range slices.Concat([]string{"__cplusplus"}, r.Define, r.Undefine) {
		head, body, valued := strings.Cut(given, "=")
		text := fmt.Sprintf("#define %s %s", head, body)
		switch {
		case i == 0: // defined, but only the build knows as what
			text = "#define __cplusplus __cplusplus"
		case i > len(r.Define):
			text = "#undef " + head
		case !valued:
			text += "1"
		}
		lines, err := lex(&file{}, strings.ReplaceAll(text, "\n", " "))
		if err != nil || len(lines) != 1 || !macroHead().MatchString(head) || i > len(r.Define) && valued {
			return inputerr.At("", 0, "%.60q is not a macro", given).Try("Define one as NAME, NAME=BODY or NAME(a, b)=BODY, and undefine one as NAME.")
		}
		r.predefined = append(r.predefined, lines[0])
	}
	return nil
}
