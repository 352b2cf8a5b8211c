package registry_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

func readShared(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(sharedtest.Path(t, "registries", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRealRegistriesSurviveBothEncodings(t *testing.T) {
	for _, row := range sharedtest.Rows(t, "registries", "releases.tsv")[1:] {
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			r := mustRead(t, readShared(t, row[0]), registry.ReadOptions{})
			if got := strconv.Itoa(len(r.Ops()) + len(r.Warnings)); got != row[2] { // a misnamed op is one warning
				t.Errorf("got %s ops with warnings %q, want %s", got, r.Warnings, row[2])
			}
			for _, marshal := range []func() ([]byte, error){r.MarshalText, r.MarshalBinary} {
				data, err := marshal()
				if err != nil {
					t.Fatal(err)
				}
				sameOps(t, mustRead(t, data, registry.ReadOptions{}), r)
			}
		})
	}
}

func TestTextIsWrittenAsTensorFlowWritesIt(t *testing.T) {
	paths, err := filepath.Glob(sharedtest.Path(t, "registries", "history", "ops_history_v2", "*.pbtxt"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no history files", err)
	}
	for _, path := range paths {
		want := readShared(t, "history/ops_history_v2/"+filepath.Base(path))
		ops, _, err := registry.ReadVersions(path, bytes.NewReader(want), registry.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var got []byte
		for _, op := range ops {
			text, err := op.MarshalText()
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, text...)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is not written back byte for byte", filepath.Base(path))
		}
	}
}

func TestRecoverPastedRegistry(t *testing.T) {
	pasted := readShared(t, "damaged/ops-pasted.txt")
	if _, err := registry.Read("ops", bytes.NewReader(pasted), registry.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "--recover") {
		t.Errorf("without recovery: got %v, want a pointer to --recover", err)
	}
	got := mustRead(t, pasted, registry.ReadOptions{Recover: true})
	if len(got.Warnings) != 5 {
		t.Errorf("got warnings %q, want one each for prose, strings, a backslash, a splice and repeats", got.Warnings)
	}
	sameOps(t, withoutDocs(got), withoutDocs(mustRead(t, readShared(t, "damaged/ops-pasted.expected.pb"), registry.ReadOptions{})))
}

func BenchmarkReadText(b *testing.B) {
	benchmarkRead(b, "source/tf-2.21.0-dev.pbtxt")
}

func BenchmarkReadBinary(b *testing.B) { benchmarkRead(b, "runtime/tf-2.19.1.pb") }

func benchmarkRead(b *testing.B, name string) {
	b.SetBytes(int64(len(readShared(b, name))))
	for b.Loop() {
		f, err := os.Open(sharedtest.Path(b, "registries", name))
		if err != nil {
			b.Fatal(err)
		}
		_, err = registry.Read(name, f, registry.ReadOptions{})
		if err := errors.Join(err, f.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
