// Package ccops reads the ops and kernels that C++ source registers, without a
// compiler.
//
// A compiler is given the build's flags and every header, and we are not. So
// an #if that the source does not decide stays open: each registration is read
// once for every way in which the open conditions around it can fall. An op
// counts only if all of them give the same one, and a kernel keeps its
// condition. Whatever else is not known is an error, since a guess could make a
// break look compatible.
//
// A file goes through lex.go, preprocess.go (directives), scan.go (where things
// are registered) and expand.go (macros). An op goes on through chain.go or
// shim.go and the spec_*.go files (its strings), and a kernel through kernel.go.
// collect.go then settles each op.
package ccops

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	// maxAllSteps bounds the work on all files together.
	maxAllSteps = 500_000_000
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
	// Origin is what the registry is called.
	Origin string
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
	// Version is that release's, and decides what the TF_CALL_ macros stand for.
	// Empty means the newest.
	Version string
}

// reader holds what the files of one Source share.
type reader struct {
	Source
	Options
	predefined   []line
	readsKernels bool
	// lenient is for files that are skipped, of which only the ops' names matter.
	lenient bool
	calls   map[string]*macro // the TF_CALL_ macros that were asked for

	// byBase lists Files by their last element.
	byBase  map[string][]string
	headers map[string]*file // nil for a path that has no file
	index
	// raised holds the headers of which every unit needs more than before.
	raised []*file
	// heldCode and heldRest count what is kept of the headers: tokens of code, which
	// can be read again, and directives and words.
	heldCode, heldRest          int
	size, units, runs, allSteps int

	sighted map[string][]sighting
	// kernels counts the copies of each kernel in the unit that has the most. Two
	// files that have one kernel may never be built together.
	kernels map[string]int
	left    map[leftOut]bool
	aside   map[string]bool
	// unreadAside counts the registrations in skipped files that gave no name.
	unreadAside int
	decoder     registry.Decoder
}

func newReader(source Source, options Options) (*reader, error) {
	r := &reader{
		Source: source, Options: options, readsKernels: !slices.Contains(options.Skip, kernelMacro), calls: map[string]*macro{},
		byBase: map[string][]string{}, headers: map[string]*file{}, index: newIndex(),
		sighted: map[string][]sighting{}, kernels: map[string]int{}, left: map[leftOut]bool{}, aside: map[string]bool{},
	}
	for _, name := range source.Files {
		r.byBase[path.Base(name)] = append(r.byBase[path.Base(name)], name)
	}
	return r, r.takeOptions()
}

// Read returns the ops and kernels that the source registers, or nil if it has no op.
func Read(source Source, options Options) (*registry.Registry, error) {
	reg, err := read(source, options, false)
	return reg, WithKeys(err)
}

func read(source Source, options Options, readsAll bool) (*registry.Registry, error) {
	r, err := newReader(source, options)
	if err != nil {
		return nil, err
	}
	names, skipped := slices.Sorted(slices.Values(source.Files)), []string{}
	for _, pass := range []role{always, unlessIncluded, unlessIncludedOrPlain} {
		for _, name := range names {
			switch its, header := roleOf(name), r.headers[name]; {
			case name == source.Path && pass == always:
				err = r.readUnit(name, readsAll)
			case name == source.Path || its != pass:
			case r.skipsFile(name):
				skipped = append(skipped, name)
			case pass != always && header != nil && header.known:
			case pass != unlessIncludedOrPlain || r.mayRegister(name):
				err = r.readUnit(name, readsAll)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	r.noteAside(skipped)
	return r.collect()
}

// mayRegister looks into a file that need not be C++. One that cannot be read is
// for readUnit to report, unless it is C, where generated tables are common and
// registrations all but unknown.
func (r *reader) mayRegister(name string) bool {
	data, err := r.Read(name, maxSize)
	return MayRegister(data) || err != nil && !errors.Is(err, fs.ErrNotExist) && path.Ext(name) != ".c"
}

// noteAside finds what it can of the ops in skipped files, so that a check does
// not take them for removed. A file may be skipped because it is vast or cannot
// be read, so this gives up early and never fails.
func (r *reader) noteAside(names []string) {
	options := r.Options
	options.Skip = []string{kernelMacro}
	other, _ := newReader(r.Source, options) // r has taken the same macros
	other.lenient = true
	for _, name := range names {
		if other.allSteps > maxSteps || other.size > maxSize {
			break
		}
		data, _ := r.Read(name, maxSize-other.size)
		if other.size += len(data); MayRegister(data) {
			_ = other.readUnit(name, false)
		}
	}
	maps.Copy(r.aside, other.aside)
	r.unreadAside = len(other.left)
	for name := range other.sighted {
		r.aside[name] = true
	}
}

// WithKeys adds to an error the keys of opcompat.yaml for the flags that it names.
func WithKeys(err error) error {
	var keys []string
	for _, key := range []string{"define", "undefine", "skip"} {
		if err != nil && strings.Contains(err.Error(), "--cc-"+key) {
			keys = append(keys, "cc."+key)
		}
	}
	if keys == nil {
		return err
	}
	return withRemedy(err, "\nTo keep a setting, pass it to opcompat init, or write it in opcompat.yaml (%s).", strings.Join(keys, ", "))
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
