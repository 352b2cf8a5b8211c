package policies

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// Default is the built-in policy that applies where none is named, and that a
// file extends unless it says otherwise.
const Default = "backward"

// maxChain is the most files that may extend one another.
const maxChain = 16

//go:embed *.yaml
var builtIns embed.FS

//go:embed policy.schema.json
var schema string

// Schema returns the JSON Schema of a policy file.
func Schema() string { return schema }

// BuiltIn returns the names of the built-in policies.
func BuiltIn() []string { return []string{Default, "forward", "full", "source", "strict"} }

// Load returns the built-in policy with that name, or else reads that file.
func Load(name string) (*Policy, error) { return load(name, nil, nil) }

// load reads a policy that the files in chain extend, the last at the place from.
func load(name string, from *yamlfile.Value, chain []string) (*Policy, error) {
	if id := strings.ToLower(name); slices.Contains(BuiltIn(), id) {
		f, err := builtIns.Open(id + ".yaml")
		if err != nil {
			return nil, err
		}
		return read(&Policy{name: id, builtIn: true}, f, nil)
	}
	path := name
	if from != nil {
		if !filepath.IsAbs(name) {
			path = filepath.Join(filepath.Dir(chain[len(chain)-1]), name)
		}
		if len(chain) >= maxChain || slices.Contains(chain, path) {
			return nil, from.Errorf("extends goes round in a circle, or through more than %d files", maxChain).Try("Extend a built-in policy at some point.")
		}
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, notFound(name, path, from, err)
	}
	defer func() { _ = f.Close() }()
	return read(&Policy{name: path}, f, append(chain, filepath.Clean(path)))
}

func notFound(name, path string, from *yamlfile.Value, err error) error {
	place := &inputerr.Error{}
	if from != nil {
		place = from.Errorf("")
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return inputerr.At(place.File, place.Line, "cannot read the policy: %v", err)
	}
	place = inputerr.At(place.File, place.Line, "the policy %.200q is not built in, and there is no such file", path)
	if near := words.Nearest(name, BuiltIn(), 1); near != nil {
		return place.Try("Did you mean %s?", near[0])
	}
	return place.Try("The built-in policies are %s.", strings.Join(BuiltIn(), ", "))
}

// read fills in p, which has only its name, from what it extends and then
// from its own keys.
func read(p *Policy, r io.Reader, chain []string) (*Policy, error) {
	document, err := yamlfile.Parse(p.name, r)
	if err != nil {
		return nil, err
	}
	root := yamlfile.Root(p.name, "a policy", document)
	if root.IsNull() {
		return nil, inputerr.At(p.name, 0, "the file is empty").Try("For the default policy write `extends: backward`.")
	}
	parent, from, err := header(root)
	if err != nil {
		return nil, err
	}
	if !p.builtIn || p.name != Default {
		base, err := load(parent, from, chain)
		if err != nil {
			return nil, err
		}
		base.name, base.builtIn = p.name, p.builtIn
		p = base
	}
	if err := root.Fields(p.fields()); err != nil {
		return nil, err
	}
	return p, nil
}
