package verify_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/internal/testkit/fakepython"
	"github.com/opcompat/opcompat/internal/verify"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fakepython": fakepython.Main}) }

var fake = verify.Options{OldPython: "fakepython 1.15.5", NewPython: "fakepython 1.15.5"}

// identity writes a graph with an input of so many floats, and an output that copies it.
func identity(t *testing.T, size int) string {
	text := fmt.Sprintf(`node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { dim { size: %d } } } } }`, size)
	text += `node { name: "y" op: "Identity" input: "x" attr { key: "T" value { type: DT_FLOAT } } }`
	path := filepath.Join(t.TempDir(), "m.pbtxt")
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, model string, options verify.Options, want string) {
	t.Helper()
	if _, err := verify.Run(t.Context(), model, model, options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestALargeInputIsHeldOnlyAFewTimes(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		model := identity(t, 1<<22)
		result, err := verify.Run(t.Context(), model, model, fake)
		if must(t, err); !result.Passed() {
			t.Error(result.Summary())
		}
		var memory runtime.MemStats
		if runtime.ReadMemStats(&memory); memory.HeapSys > 20*4<<22 {
			t.Errorf("it took %d MiB for an input of 16", memory.HeapSys>>20)
		}
	})
}

func TestAGeneratedInputPastTheLimitIsRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) { wantError(t, identity(t, 1<<26+1), fake, "past the limit of 67108864 elements") })
}

func TestALargeFileOfInputsIsRefusedUnread(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		model, options := identity(t, 1), verify.Options{OldPython: "none", NewPython: "none", Inputs: filepath.Join(t.TempDir(), "x.npz")}
		f, err := os.Create(options.Inputs)
		must(t, err)
		archive := zip.NewWriter(f)
		_, err = archive.CreateRaw(&zip.FileHeader{Name: "x.npy", Method: zip.Deflate, UncompressedSize64: 1 << 31})
		must(t, errors.Join(err, archive.Close(), f.Close()))
		wantError(t, model, options, "past the limit of 1 GiB")

		for size, want := range map[int64]string{1 << 29: "no zip archive", 1 << 31: "past the limit of 1 GiB"} {
			must(t, os.Truncate(options.Inputs, size)) // sparse, where the file system can
			wantError(t, model, options, want)
		}
	})
}
