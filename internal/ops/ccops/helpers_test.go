package ccops

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// files maps paths to their content. All that lie under src are read.
type files map[string]string

func (f files) read(options Options) ([]*registry.Op, []string, error) {
	reg, err := f.registry(options, false)
	if reg == nil || err != nil {
		return nil, nil, err
	}
	return reg.Ops(), reg.Warnings, nil
}

func (f files) registry(options Options, readsAll bool) (*registry.Registry, error) {
	if options.TensorFlow == nil {
		options.TensorFlow = func() (*registry.Registry, error) { return history.Load("2.19.1") }
	}
	return read(f.source(), options, readsAll)
}

func (f files) source() Source {
	return Source{
		Path: "src", Origin: "cc",
		Files: slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(name string) bool { return !strings.HasPrefix(name, "src/") }),
		Name:  func(name string) string { return name },
		Read: func(name string, limit int) ([]byte, error) {
			if text, ok := f[name]; ok {
				return []byte(text[:min(limit, len(text))]), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

func oneFile(text string) files { return files{"src/a.cc": text} }

// brief spells ops on one line: Name(inputs -> outputs; attrs).
func brief(ops []*registry.Op) string {
	var all []string
	for _, op := range ops {
		var inputs, outputs, attrs []string
		for _, a := range op.Inputs {
			inputs = append(inputs, a.String())
		}
		for _, a := range op.Outputs {
			outputs = append(outputs, a.String())
		}
		for _, a := range op.Attrs {
			attrs = append(attrs, a.String())
		}
		members := strings.Join(inputs, ", ")
		if outputs != nil {
			members += " -> " + strings.Join(outputs, ", ")
		}
		if attrs != nil {
			members += "; " + strings.Join(attrs, ", ")
		}
		all = append(all, op.Name+"("+strings.TrimLeft(members, "; ")+")")
	}
	return strings.Join(all, " ")
}

// sourceCase wants either the ops in brief, or an error that holds each of the
// parts of fails that | separates.
type sourceCase struct {
	name, source string
	more         files
	options      Options
	want, fails  string
}

func (c sourceCase) files() files {
	all := oneFile(c.source)
	maps.Copy(all, c.more)
	return all
}

func runCases(t *testing.T, cases []sourceCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, c.run)
	}
}

func (c sourceCase) run(t *testing.T) {
	ops, _, err := c.files().read(c.options)
	if c.fails == "" && (err != nil || brief(ops) != c.want) {
		t.Fatalf("got %s, %v\nwant %s", brief(ops), err, c.want)
	}
	c.wantError(t, brief(ops), err)
}

func (c sourceCase) wantError(t *testing.T, got string, err error) {
	t.Helper()
	for part := range strings.SplitSeq(c.fails, "|") {
		if part != "" && (err == nil || !strings.Contains(err.Error(), part)) {
			t.Fatalf("got %s, %v\nwant an error with %q", got, err, part)
		}
	}
}
