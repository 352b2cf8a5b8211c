package migrate_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tf(version string) *registry.Registry { return must(history.Load(version)) }

func allReleases() []*registry.Registry {
	var all []*registry.Registry
	for _, release := range history.Releases() {
		all = append(all, tf(release.Version))
	}
	return all
}

// library returns release lib@version, with the ops in text and a Source op.
func library(version, ops string) *registry.Registry {
	const source = `op { name: "Source" output_arg { name: "out" type: DT_FLOAT } }`
	r := must(registry.Read("lib", strings.NewReader(source+ops), registry.ReadOptions{}))
	r.Name, r.Version = "lib", version
	return r
}

func rules(text string) []*migrate.Rule {
	return must(migrate.ReadRules("rules.yaml", strings.NewReader("format: 1\nrules:\n"+text)))
}

// node spells a NodeDef. A part is an input, or "key=" and an AttrValue's text.
func node(name, op string, parts ...string) string {
	text := fmt.Sprintf("node { name: %q op: %q", name, op)
	for _, part := range parts {
		if key, value, ok := strings.Cut(part, "="); ok {
			text += fmt.Sprintf(" attr { key: %q value { %s } }", key, value)
		} else {
			text += fmt.Sprintf(" input: %q", part)
		}
	}
	return text + " }\n"
}

const float = "T=type: DT_FLOAT"

func input(name string) string { return node(name, "Placeholder", "dtype=type: DT_FLOAT") }

func producer(version int) string { return fmt.Sprintf("versions { producer: %d }\n", version) }

// function spells a library with one function of a float x.
func function(header, ret string, nodes ...string) string {
	return `library { function { signature { name: "f" input_arg { name: "x" type: DT_FLOAT } ` + header + ` } ` +
		strings.ReplaceAll(strings.Join(nodes, ""), "node {", "node_def {") + ret + "} }\n"
}

// outcome is a migration of a text model.
type outcome struct {
	*testing.T
	model  *graph.Model
	report *migrate.Report
}

func run(t *testing.T, text string, target *registry.Registry, options migrate.Options) outcome {
	t.Helper()
	if options.Known == nil {
		options.Known = allReleases()
	}
	model := must(graph.Read("model", strings.NewReader(text)))
	report, err := migrate.Migrate(t.Context(), model, target, options)
	if err != nil {
		t.Fatal(err)
	}
	if report.Refused() && model.Changed() {
		t.Error("a refused model was changed")
	}
	return outcome{t, model, report}
}

// has requires success, and these nodes among the result's.
func (o outcome) has(want ...string) {
	o.Helper()
	if o.report.Refused() {
		o.Fatalf("refused: %v", o.report.Blockers)
	}
	var got []string
	for _, body := range reread(o.T, o.model).Graphs[0].Bodies() {
		for _, n := range body.Nodes {
			line := fmt.Sprintf("%s = %s(%s)", n.Name, n.Op, strings.Join(n.Inputs, ", "))
			for _, a := range n.Attrs {
				if a.Name != "T" && a.Name != "dtype" && a.Name != "value" {
					line += fmt.Sprintf(" %s=%s", a.Name, a.Value)
				}
			}
			got = append(got, strings.TrimSpace(line+" "+n.Device))
		}
	}
	for _, line := range want {
		if !slices.Contains(got, line) {
			o.Errorf("no node\n  %s\namong\n  %s", line, strings.Join(got, "\n  "))
		}
	}
}

func (o outcome) refuses(name, reason string) {
	o.Helper()
	if !slices.ContainsFunc(o.report.Blockers, func(b migrate.Blocker) bool { return b.Node == name && strings.Contains(b.Reason, reason) }) {
		o.Errorf("got blockers %v, want node %q with %q", o.report.Blockers, name, reason)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got\n%s", diff)
	}
}

func encoded(t testing.TB, m *graph.Model) []byte {
	var out bytes.Buffer
	if err := m.Write(t.Context(), &out, graph.Binary); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func reread(t testing.TB, m *graph.Model) *graph.Model {
	return must(graph.Read("again", bytes.NewReader(encoded(t, m))))
}
