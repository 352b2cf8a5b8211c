package tfrun_test

import (
	"bufio"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/opcompat/opcompat/internal/testkit/capped"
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

func TestAModelOfManyPiecesAndATensorArriveWhole(t *testing.T) {
	want := tfrun.NewTensor(2, []int64{1 << 18}, 0)
	for i := range 1 << 18 {
		want.Floats.Append(math.Log(float64(i)))
	}
	r := start(t, "fakepython 1.15.5")
	for _, content := range []string{"replaced", strings.Repeat("# padding\n", 1<<18) + `node { name: "x" op: "Placeholder" }`} {
		if err := r.Put(t.Context(), "a", strings.NewReader(content)); err != nil {
			t.Fatal(err)
		}
	}
	if err := r.Load(t.Context(), tfrun.Model{Path: "a"}); err != nil {
		t.Fatal(err)
	}
	if got, err := r.Run(t.Context(), tfrun.Call{Feeds: map[string]tfrun.Tensor{"x": want}, Fetches: []string{"x"}}); err != nil || !got[0].Identical(want) {
		t.Errorf("the tensor differs: %v", err)
	}
}

func TestAReplyPastTheLimitIsNotRead(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		tensor := `{"dtype": 1, "width": 4, "floats": 1000000000}`
		_, err := tfrun.ReadMessage([]byte(`{"tensors": [`+strings.Repeat(tensor+",", 9)+tensor+`]}`), bufio.NewReader(rand.NewChaCha8([32]byte{})))
		if err == nil || !strings.Contains(err.Error(), "past the limit of 1 GiB") {
			t.Errorf("got %v", err)
		}
	})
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
