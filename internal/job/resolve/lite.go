package resolve

import (
	"os"

	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/registry"
)

// IsLite reports whether a name is that of a TensorFlow Lite runtime. A file
// that exists under the name wins, as it does for every registry.
func IsLite(name string) bool {
	_, err := os.Stat(name)
	return err != nil && runtimes.IsName(name)
}

// ReleaseOf names a TensorFlow Lite runtime for the reports.
func ReleaseOf(r *runtimes.Runtime) registry.Release {
	return registry.Release{Name: string(r.Series), Version: r.Version, Origin: "built in", BuiltIn: true}
}
