package tfrun_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/opcompat/opcompat/internal/testkit/fakepython"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"fakepython": fakepython.Main}) }

func start(t *testing.T, command string) *tfrun.Runner {
	t.Helper()
	r, err := tfrun.Start(t.Context(), command, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func TestAHangEndsAtTheLimitAndLeavesNoFiles(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	r := start(t, "fakepython 1.15.5 hang")
	r.SetLimit(time.Millisecond)
	var failure *tfrun.Failure
	for range 2 { // A runner that has ended stays so.
		if _, err := r.Run(t.Context(), tfrun.Call{}); !errors.As(err, &failure) || failure.Cause != tfrun.Hung {
			t.Fatalf("got %v, want a timeout", err)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s is left", left[0].Name())
	}
}

func TestAnInterruptEndsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := start(t, "fakepython 1.15.5 hang").Run(ctx, tfrun.Call{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFileOfManyPiecesArrivesWhole(t *testing.T) {
	want := tfrun.Tensor{Type: 2, Shape: []int64{1 << 18}, Floats: make([]float64, 1<<18)}
	for i := range want.Floats {
		want.Floats[i] = float64(i)
	}
	want.Floats[7] = math.Inf(-1)
	file, _ := json.Marshal(map[string]tfrun.Tensor{"x": want})
	r := start(t, "fakepython 1.15.5")
	for _, content := range []string{"replaced", string(file)} {
		if err := r.Put(t.Context(), "a", strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := r.Arrays(t.Context(), "a"); err != nil || !slices.Equal(got["x"].Floats, want.Floats) {
		t.Errorf("the array differs: %v", err)
	}
}

func TestSplit(t *testing.T) {
	spaced := filepath.Join(t.TempDir(), "my python")
	if err := os.WriteFile(spaced, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string][]string{
		`uv run --with 'tensorflow<2.16' python`: {"uv", "run", "--with", "tensorflow<2.16", "python"},
		`python $HOME; *`:                        {"python", "$HOME;", "*"},
		spaced:                                   {spaced},
		" ":                                      nil,
	} {
		if got, err := tfrun.Split(command); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
}
