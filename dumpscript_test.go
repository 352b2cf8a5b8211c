package opcompat_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
)

func TestDumpScriptGivesTheBuiltInRelease(t *testing.T) {
	pythons := filepath.SplitList(os.Getenv("OPCOMPAT_TF_PYTHONS"))
	if len(pythons) == 0 {
		t.Skip("skipped: needs $OPCOMPAT_TF_PYTHONS, a list of Pythons that each have the wheel of a built-in release")
	}
	for _, python := range pythons {
		script := func(args ...string) *exec.Cmd {
			cmd := exec.Command(python, append([]string{"-"}, args...)...)
			cmd.Stdin = strings.NewReader(opcompat.DumpScript())
			return cmd
		}
		text, err := script().Output()
		if err != nil {
			t.Fatal(python, err)
		}
		dump, err := registry.Read(python, bytes.NewReader(text), registry.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if printed, err := dump.MarshalText(); err != nil || !bytes.Equal(printed, text) {
			t.Errorf("%s does not print as we do: %v", python, err)
		}
		want, err := history.Load(dump.Header.Version)
		if err != nil {
			t.Fatal(err)
		}
		same := func(got, want *registry.Op) bool { return got.WithoutDocs().Equal(want) }
		if !slices.EqualFunc(dump.Ops(), want.Ops(), same) ||
			dump.Header.GraphDefVersion != want.GraphDefVersion || !slices.Equal(dump.Header.DataTypes, want.DataTypes) {
			t.Errorf("%s differs from %s", python, want.Release)
		}
		kernels := filepath.Join(t.TempDir(), "kernels.pbtxt")
		said, err := script("--kernels", kernels).CombinedOutput()
		if version.Must(version.NewVersion(dump.Header.Version)).LessThan(version.Must(version.NewVersion("1.11"))) {
			if err == nil || !bytes.Contains(said, []byte("Leave out --kernels")) {
				t.Errorf("%s cannot list its kernels, and the script does not say so: %v", python, err)
			}
			continue
		} else if err != nil {
			t.Fatal(python, err)
		}
		if dump, err = new(resolve.Resolver).WithKernels(dump, kernels); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(kernels)
		if printed, err := dump.Kernels().MarshalText(); err != nil || !bytes.Equal(printed, written) {
			t.Errorf("%s does not print kernels as we do: %v", python, err)
		}
		if changes := compat.Diff(want, dump); len(changes) > 0 {
			t.Errorf("%s differs from %s in %s: %s", python, want.Release, changes[0].Op, changes[0].Message)
		}
	}
}
