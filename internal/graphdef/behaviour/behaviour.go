// Package behaviour says whether a node that a release loads also runs there,
// and computes what it did in another: by the release's kernels, and by the
// table of what changed under a fixed signature.
//
// validate reports what this package says, and migrate rewrites until it has
// nothing left to say. It knows no graph: the caller walks the edges.
package behaviour

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// Side is one of the two ways in which releases behave.
type Side string

// The sides.
const (
	Before Side = "before"
	After  Side = "after"
)

// Behaviour is one entry of the table.
type Behaviour struct {
	ID string
	// Family is the name of the entry's file.
	Family string
	Ops    []string
	// Pattern, unless nil, describes the nodes before one of Ops that it takes for the optimizer to act.
	Pattern *rulelang.Pattern
	// OneDNN says that the sides differ when oneDNN is on.
	OneDNN bool
	// When picks the nodes that can be affected. Nil picks all.
	When *rulelang.Expr
	// Before and After say what the releases on each side do.
	Before, After string
	// Before holds from the line Since, or else from the first, until the line
	// ChangedIn, or else for good.
	Since, ChangedIn releasename.Line
	// Fails is the side that fails or crashes, or "" if both give a result.
	Fails Side
	// Device is CPU where only that kernel is concerned, and else "".
	Device registry.Device
	// Inputs describes the data on which the sides differ, and is "" if they do on
	// any. Certain picks the nodes of which the graph shows that they get such data.
	Inputs  string
	Certain *rulelang.Expr
	// NonFinite says that those inputs hold a NaN or an infinity.
	NonFinite bool
	// Witness names the graph that shows the difference.
	Witness string
}

// SideOf returns the side on which a line is.
func (b *Behaviour) SideOf(line releasename.Line) Side {
	if line >= b.Since && (b.ChangedIn == 0 || line < b.ChangedIn) {
		return Before
	}
	return After
}

// Changed reports whether releases differ. Otherwise the entry is a limit of them all.
func (b *Behaviour) Changed() bool { return b.Since != 0 || b.ChangedIn != 0 }

// Text returns what the releases on a side do.
func (b *Behaviour) Text(side Side) string {
	if side == Before {
		return b.Before
	}
	return b.After
}

//go:embed table/*.yaml
var tableFiles embed.FS

type table struct {
	all  []*Behaviour
	byID map[string]*Behaviour
	// byLastOp has those with a pattern, and byOp the others.
	byOp, byLastOp map[string][]*Behaviour
}

var loaded = sync.OnceValue(func() *table {
	t := &table{byID: map[string]*Behaviour{}, byOp: map[string][]*Behaviour{}, byLastOp: map[string][]*Behaviour{}}
	names, _ := fs.Glob(tableFiles, "table/*.yaml")
	for _, name := range names {
		data, _ := tableFiles.ReadFile(name)
		if err := t.read(name, data); err != nil {
			panic(err) // The files are part of the program, and every test reads them.
		}
	}
	return t
})

// All returns every behaviour, family by family. They must not be modified.
func All() []*Behaviour { return loaded().all }

// ByID returns a behaviour, or nil.
func ByID(id string) *Behaviour { return loaded().byID[id] }

// OfOp returns the behaviours of an op.
func OfOp(op string) []*Behaviour { return loaded().byOp[op] }

func (t *table) read(name string, data []byte) error {
	root, l, err := rulelang.NewLibrary(vocabulary).Open(name, "a table", bytes.NewReader(data))
	if err != nil {
		return err
	}
	entry := func(v yamlfile.Value) error {
		b := &Behaviour{Family: strings.TrimSuffix(path.Base(name), ".yaml")}
		if err := b.read(v, l); err != nil {
			return err
		}
		if t.byID[b.ID] != nil {
			return v.Errorf("the id %q is used twice", b.ID)
		}
		t.all, t.byID[b.ID] = append(t.all, b), b
		index := t.byOp
		if b.Pattern != nil {
			index = t.byLastOp
		}
		for _, op := range b.Ops {
			index[op] = append(index[op], b)
		}
		return nil
	}
	return root.Fields(yamlfile.Fields{"define": l.Define, "parts": l.Parts, "behaviours": func(v yamlfile.Value) error { return v.Items(entry) }}, "behaviours")
}

func (b *Behaviour) read(v yamlfile.Value, l *rulelang.Library) error {
	err := v.Fields(yamlfile.Fields{
		"id": rulelang.Into(&b.ID, l.Text), "ops": rulelang.Onto(&b.Ops, l.Text), "when": rulelang.Into(&b.When, l.Expr),
		"before": rulelang.Into(&b.Before, l.Text), "after": rulelang.Into(&b.After, l.Text),
		"since": rulelang.Into(&b.Since, readLine), "changed_in": rulelang.Into(&b.ChangedIn, readLine),
		"fails":  rulelang.Into(&b.Fails, oneOf("side", Before, After)),
		"device": rulelang.Into(&b.Device, oneOf("device", registry.CPU)),
		"inputs": rulelang.Into(&b.Inputs, l.Text), "certain": rulelang.Into(&b.Certain, l.Expr),
		"witness": rulelang.Into(&b.Witness, l.Text), "non_finite": rulelang.Into(&b.NonFinite, yamlfile.Value.Bool),
		"pattern": rulelang.Into(&b.Pattern, l.Pattern), "onednn": rulelang.Into(&b.OneDNN, yamlfile.Value.Bool),
	}, "id", "ops", "before", "witness")
	switch {
	case err != nil:
		return err
	case b.Certain != nil && b.Inputs == "":
		return v.Errorf("certain goes with inputs")
	case b.After == "" && b.Changed():
		return v.Errorf("a behaviour that changed needs after")
	}
	return nil
}

func oneOf[T ~string](what string, choices ...T) func(yamlfile.Value) (T, error) {
	return func(v yamlfile.Value) (T, error) { return yamlfile.OneOf(v, what, choices) }
}

func readLine(v yamlfile.Value) (releasename.Line, error) {
	text, err := v.Text()
	line, ok := releasename.ParseLine(text)
	if err == nil && !ok {
		err = v.Errorf("%q is no release", text)
	}
	return line, err
}
