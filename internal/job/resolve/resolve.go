// Package resolve turns the names that users type into registries and models.
package resolve

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// Resolver turns the name of a registry into the registry. The zero value is
// ready to use. It is safe for concurrent use if Warn is, and if only one call
// reads "-".
type Resolver struct {
	// Store is the path of the snapshot store. Empty means opcompat.db.
	Store string
	// Recover repairs text registries that were copied off a web page.
	Recover bool
	// Stdin is what the name "-" reads.
	Stdin io.Reader
	// Warn, if set, is told of each repair and each thing not understood.
	Warn func(message string)
	// CC supplies what C++ source cannot say of itself.
	CC policies.CC
	// Project, if set, is a policy file whose cc key lies under CC. It is read
	// only when C++ is.
	Project string
}

// Resolve returns the registry with one of these names:
//
//	PATH or -      an OpList, text or binary, gzipped or not
//	PATH#N         the Nth version in a one-op history
//	cc:PATH        the REGISTER_OPs of a C++ file or folder
//	git:REV:PATH   that file, or cc:PATH, at that revision of the current repository
//	tf@2.19        a built-in TensorFlow release
//	NAME@VERSION   a snapshot in the store
//	store:tf@2.19  a snapshot, even where a built-in release matches
//
// A file that exists under the whole name always wins.
func (r *Resolver) Resolve(name string) (*registry.Registry, error) {
	reg, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	r.Warning(reg.Warnings...)
	return reg, nil
}

// ResolvePair resolves two names at once. Warnings and errors come in the
// order of the names.
func (r *Resolver) ResolvePair(oldName, newName string) (before, after *registry.Registry, err error) {
	if ReadsStdin(oldName) && ReadsStdin(newName) {
		return nil, nil, inputerr.At("", 0, "standard input can be only one of the two registries").Try("Save the other to a file.")
	}
	var wait sync.WaitGroup
	var newErr error
	whole := func(name string) (*registry.Registry, error) {
		reg, err := r.resolve(name)
		if err == nil {
			reg.Ops() // Those of a built-in release are decoded now, beside the other's.
		}
		return reg, err
	}
	wait.Go(func() { after, newErr = whole(newName) })
	before, err = whole(oldName)
	wait.Wait()
	if err = cmp.Or(err, newErr); err != nil {
		return nil, nil, err
	}
	r.Warning(before.Warnings...)
	if !slices.Equal(before.Warnings, after.Warnings) {
		r.Warning(after.Warnings...)
	}
	return before, after, nil
}

// ReadsStdin reports whether the registry with a name comes from standard input.
func ReadsStdin(name string) bool { return name == "-" || strings.HasPrefix(name, "-#") }

// Warning passes messages on to Warn, if that is set.
func (r *Resolver) Warning(messages ...string) {
	for _, message := range messages {
		if r.Warn != nil {
			r.Warn(message)
		}
	}
}

func (r *Resolver) resolve(name string) (*registry.Registry, error) {
	if _, err := os.Stat(name); err != nil {
		if rev, path, ok := splitCC(name); ok {
			return r.resolveCC(name, rev, path)
		}
		if at := strings.LastIndexByte(name, '#'); at > 0 {
			if n, err := strconv.Atoi(name[at+1:]); err == nil {
				return r.nthVersion(name[:at], n)
			}
		}
		id, storedOnly := strings.CutPrefix(name, StoredPrefix)
		if IsLite(name) {
			return nil, inputerr.At(name, 0, "a TensorFlow Lite runtime is no op registry").
				Try("Compare two runtimes with opcompat diff, and pass one to --against or --to. For a snapshot of this name, write %s.", StoredPrefix+name)
		}
		if series, spelling, ok := releasename.Split(id); ok {
			return r.Release(series, spelling, storedOnly)
		}
	}
	in, path, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	reg, err := registry.Read(name, in, registry.ReadOptions{Recover: r.Recover})
	if err != nil {
		return nil, err
	}
	reg.File = path
	return reg, nil
}

func (r *Resolver) nthVersion(name string, n int) (*registry.Registry, error) {
	in, path, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	ops, warnings, err := registry.ReadVersions(name, in, registry.ReadOptions{Recover: r.Recover})
	if err != nil {
		return nil, err
	}
	for _, op := range ops {
		if op.Name != ops[0].Name {
			return nil, inputerr.At(name, op.Line, "#%d needs the history of one op, but this has both %s and %s", n, ops[0].Name, op.Name).
				Try("To see an op's versions: opcompat history show %s --in %s", words.Shell(op.Name), words.Shell(name))
		}
	}
	if n < 1 || n > len(ops) {
		return nil, inputerr.At(name, 0, "there is no version %d of %s", n, ops[0].Name).Try("Choose from #1 to #%d.", len(ops))
	}
	reg := registry.New(registry.Release{Origin: name + "#" + strconv.Itoa(n), File: path}, ops[n-1:n])
	reg.Warnings = warnings
	return reg, nil
}

const gitPathRemedy = "PATH starts at the repository's root, or here if it starts with ./. A shallow clone may lack the revision."

// Open opens a path, "-" or git:REV:PATH. It also returns the name under
// which the content's lines are reported.
func (r *Resolver) Open(name string) (io.ReadCloser, string, error) {
	if name == "-" {
		if r.Stdin == nil {
			return nil, "", inputerr.At(name, 0, "there is no standard input to read").Try("Name a file.")
		}
		return io.NopCloser(r.Stdin), name, nil
	}
	info, err := os.Stat(name)
	if spec, ok := strings.CutPrefix(name, "git:"); ok && err != nil {
		rev, path, _ := strings.Cut(spec, ":")
		if rev == "" || path == "" {
			return nil, "", inputerr.At(name, 0, "a revision or a path is missing").Try("Write it as git:REV:PATH, such as git:v1.2.0:ops.pbtxt.")
		}
		data, err := git.ReadFile("", rev, path)
		if err != nil {
			return nil, "", inputerr.At(name, 0, "%v", err).Try(gitPathRemedy + " For C++ source, write git:REV:cc:PATH.")
		}
		return io.NopCloser(bytes.NewReader(data)), name, nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(name, ".") && strings.Trim(name, "0123456789.") == "":
		return nil, "", inputerr.At(name, 0, "no such file").Try("For that release of TensorFlow, write tf@%s.", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", inputerr.At(name, 0, "no such file").Try("A registry is a path, -, PATH#N, cc:PATH, git:REV:PATH, tf@VERSION or NAME@VERSION.")
	case err == nil && info.IsDir():
		return nil, "", inputerr.At(name, 0, "not an op registry: this is a folder").
			Try("For C++ source write %s, for a SavedModel use opcompat validate, and for an op history opcompat history.", words.Shell(CCPrefix+name))
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, "", Unreadable(name, err)
	}
	return f, name, nil
}

// Unreadable words an error of the file system as one about a user's file.
func Unreadable(name string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	return inputerr.At(name, 0, "cannot be read: %v", err).Try("Check the path and its permissions.")
}
