package graph_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/testkit/capped"
)

// allocated returns the bytes that a function allocates.
func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for want, model := range map[string]func() string{
		"10000000 nodes":  func() string { return node("a", "NoOp") + strings.Repeat(field(1), 10_000_000) },
		"30000000 inputs": func() string { return strings.Repeat(node("a", "NoOp", strings.Repeat(field(3), 1_000_000)), 31) },
		"1000000 inputs":  func() string { return node("a", "NoOp", strings.Repeat(field(3), 1_000_001)) },
		"4096 attrs":      func() string { return node("a", "NoOp", strings.Repeat(attr("_k"), 4097)) },
		"16 MiB": func() string {
			return node("a", "NoOp", attr("_k", field(1, field(3, strings.Repeat("\x01", 17<<20)))))
		},
		"65536 args": func() string {
			return node("a", "NoOp") + field(2, field(1, field(1, strings.Repeat(field(2), 65537))))
		},
		"500000 functions": func() string { return field(1, field(4, "serve"), strings.Repeat(field(4), 500_000)) },
		"10000 levels": func() (nested string) {
			for range 4000 {
				nested = field(10, field(2, field(1, "f"), field(2, nested)))
			}
			return node("a", "NoOp", attr("_k", nested))
		},
		"200 levels": func() string {
			return `node { attr { value {` + strings.Repeat(`func { attr { value {`, 100) + strings.Repeat("}", 303)
		},
	} {
		t.Run(want, func(t *testing.T) {
			capped.Run(t, func(t *testing.T) { wantError(t, readError(model()), "past the limit of", want) })
		})
	}
}

func TestAFilePast2GiBIsRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		path := filepath.Join(files{"huge.pb": node("a", "NoOp")}.create(t), "huge.pb")
		must(t, os.Truncate(path, 1<<31)) // sparse, where the file system can
		_, err := graph.Open(path)
		wantError(t, err, "2 GiB")
	})
}

func TestAResultPast2GiBIsRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		m := read(t, node("a", "Const", attr("value", field(8, field(4, strings.Repeat("w", 1<<20))))))
		m.Graphs[0].Main.Nodes = slices.Repeat(m.Graphs[0].Main.Nodes, 2048)
		if err := m.Write(t.Context(), io.Discard, graph.Binary); !errors.Is(err, graph.ErrTooLarge) {
			t.Errorf("got %v, want ErrTooLarge", err)
		}
	})
}

func TestWeightsAreNeverHeld(t *testing.T) {
	const size = 32 << 20
	target := release(t, "2.19.1")
	constant := func(bytes int) string {
		return node("w", "Const", attr("dtype", number(6, 1)), attr("value", field(8, number(1, 1), field(4, strings.Repeat("w", bytes)))))
	}
	for name, wire := range map[string]string{
		"one tensor":   constant(size),
		"many tensors": strings.Repeat(constant(size/1024), 1024),
		"a string":     node("a", "NoOp", attr("_engine", field(2, strings.Repeat("e", size)))),
	} {
		path := filepath.Join(files{"m.pb": wire}.create(t), "m.pb")
		if got := allocated(func() {
			m := touch(open(t, path))
			graph.Validate(m, target, graph.ValidateOptions{})
			must(t, m.Write(t.Context(), io.Discard, graph.Binary))
		}); got > size/4 {
			t.Errorf("%s: %d bytes allocated for %d of weights", name, got, size)
		}
	}
}

func TestALengthOfTwoBillionCostsNothing(t *testing.T) { capped.Run(t, lengthOfTwoBillion) }

func lengthOfTwoBillion(t *testing.T) {
	const attrs = `attr { key: "T" value { type: DT_FLOAT } } attr { key: "N" value { i: 2000000000 } }`
	m, target := read(t, `
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "sum" op: "AddN" input: "x" `+attrs+` }
node { name: "call" op: "F" input: "x" }
library { function {
  signature { name: "F" input_arg { name: "a" type: DT_FLOAT } }
  node_def { name: "parts" op: "Unpack" input: "a" attr { key: "T" value { type: DT_FLOAT } } attr { key: "num" value { i: 2000000000 } } }
  node_def { name: "sum" op: "AddN" input: "parts:output" `+attrs+` }
} }`), release(t, "2.19.1")
	var findings []graph.Finding
	size := allocated(func() { findings = graph.Validate(m, target, graph.ValidateOptions{}) })
	if size > 16<<20 || len(findings) != 1 || findings[0].Message != "AddN takes 2000000000 inputs, not 1" {
		t.Errorf("allocated %d bytes, and found %+v", size, findings)
	}
}
