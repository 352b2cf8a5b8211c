package graph_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

// largeModels are make_large.py's layers and width for each benchmark graph.
var largeModels = []struct{ name, layers, width string }{
	{"tenth", "33333", "1"},  // to show that time grows linearly
	{"wide", "333333", "1"},  // a million nodes in one chain
	{"heavy", "256", "1024"}, // 1 GiB of weights
}

// eachLargeModel keeps the graphs in $OPCOMPAT_LARGE, if that is set.
func eachLargeModel(b *testing.B, run func(b *testing.B, path string)) {
	for _, large := range largeModels {
		b.Run(large.name, func(b *testing.B) {
			folder := os.Getenv("OPCOMPAT_LARGE")
			if folder == "" {
				folder = b.TempDir()
			}
			path := filepath.Join(folder, large.name+".pb")
			if _, err := os.Stat(path); err != nil {
				script := sharedtest.Path(b, "oracle", "make_large.py")
				if out, err := exec.Command("python3", script, path, large.layers, large.width).CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
			}
			b.ReportAllocs()
			run(b, path)
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	eachLargeModel(b, func(b *testing.B, path string) {
		for b.Loop() {
			m, err := graph.Open(path)
			if err != nil {
				b.Fatal(err)
			}
			_ = m.Close()
		}
	})
}

// Against 1.10, two nodes in three have a finding.
func BenchmarkValidate(b *testing.B) {
	eachLargeModel(b, func(b *testing.B, path string) {
		m, target := open(b, path), release(b, "1.10.0")
		for b.Loop() {
			if graph.Valid(graph.Validate(m, target, graph.ValidateOptions{})) {
				b.Fatal("no error found")
			}
		}
	})
}

func BenchmarkWriteChanged(b *testing.B) {
	eachLargeModel(b, func(b *testing.B, path string) {
		m := touch(open(b, path))
		for b.Loop() {
			if err := m.Write(b.Context(), io.Discard, graph.Binary); err != nil {
				b.Fatal(err)
			}
		}
	})
}
