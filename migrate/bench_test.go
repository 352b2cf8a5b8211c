package migrate_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
)

// BenchmarkMillionNodes is for profiling. It reads the wide.pb that
// scripts/benchmark.py leaves in its work folder.
func BenchmarkMillionNodes(b *testing.B) {
	folder := os.Getenv("OPCOMPAT_LARGE")
	if folder == "" {
		b.Skip("set OPCOMPAT_LARGE to the work folder of scripts/benchmark.py")
	}
	for b.Loop() {
		model := must(graph.Open(filepath.Join(folder, "wide.pb")))
		if report := must(migrate.Migrate(b.Context(), model, tf("1.10.0"), migrate.Options{Known: allReleases()})); report.Refused() {
			b.Fatal(report.Blockers[0])
		}
		if err := model.Write(b.Context(), io.Discard, graph.Binary); err != nil {
			b.Fatal(err)
		}
		_ = model.Close()
	}
}
