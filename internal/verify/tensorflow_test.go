package verify_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/internal/verify"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

func pythons(t *testing.T) []string {
	all := filepath.SplitList(os.Getenv("OPCOMPAT_TF_PYTHONS"))
	if len(all) == 0 {
		t.Skip("skipped: needs $OPCOMPAT_TF_PYTHONS, a list of Pythons that have TensorFlow")
	}
	return all
}

func run(t *testing.T, old, now string, options verify.Options) *verify.Result {
	t.Helper()
	result, err := verify.Run(t.Context(), old, now, options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Failure != nil || len(result.Warnings) > 0 {
		t.Fatal(result.Failure, result.Warnings)
	}
	return result
}

// made returns a folder with the models that a script of testdata writes.
func made(t *testing.T, python, script string) string {
	folder := t.TempDir()
	if out, err := exec.Command(python, filepath.Join("testdata", script), folder).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", python, err, out)
	}
	return folder
}

func TestOneChangedWeightIsFoundInTensorFlow(t *testing.T) {
	for _, python := range pythons(t) {
		folder := made(t, python, "make_models.py")
		options := verify.Options{OldPython: python, NewPython: python}
		for _, name := range []string{"convolution", "loop", "decoders", "examples", "sparse", "iterator", "training", "random", "dtypes", "functions", "ragged", "operator", "branch"} {
			t.Run(name, func(t *testing.T) {
				old, changed, options := filepath.Join(folder, name), filepath.Join(folder, name+"-changed"), options
				switch name {
				case "training":
					old, changed = old+".meta", changed+".meta"
				case "loop":
					options.Inputs = filepath.Join(folder, "inputs.npz")
				}
				if _, err := os.Stat(old); err != nil {
					t.Skip("skipped: needs TensorFlow 2")
				}
				result := run(t, old, changed, options)
				if first := result.FirstDifference; result.Passed() || path.Base(first.Node) != "w" {
					t.Errorf("%s: %s", python, result.Summary())
				}
				if (result.Outputs[0].Blind == verify.Random) != (name == "random") {
					t.Errorf("%s: the output is %q", python, result.Outputs[0].Blind)
				}
			})
		}
	}
}

func TestOldFormsAreComparedWithTheSavedModelThatServesThem(t *testing.T) {
	all := pythons(t)
	for _, python := range all {
		folder := made(t, python, "make_served.py")
		for old, now := range map[string]string{"frozen.pb": "frozen", "v2.meta": "checkpoint", "v1.meta": "checkpoint", "shards.meta": "checkpoint", "hub": "checkpoint"} {
			if python != all[len(all)-1] && old != "hub" {
				continue // A newer TensorFlow takes long to start.
			}
			t.Run(old, func(t *testing.T) {
				options := verify.Options{OldPython: python, NewPython: python, Signatures: []string{"serving_default"}}
				against := func(suffix string) *verify.Result {
					return run(t, filepath.Join(folder, old), filepath.Join(folder, now+suffix), options)
				}
				if result := against("-served"); !result.Passed() || result.Outputs[0].Label() != "serving_default: score" {
					t.Errorf("%s: %s", python, result.Summary())
				}
				if python != all[len(all)-1] || old != "frozen.pb" && old != "hub" {
					return
				}
				if result := against("-changed"); result.Passed() || result.FirstDifference.Node != "w" {
					t.Errorf("%s: %s", python, result.Summary())
				}
			})
		}
		if python != all[len(all)-1] {
			continue
		}
		// The old model's tables are filled for it, and the new one must fill its own.
		unfilled := filepath.Join(folder, "checkpoint-without-tables")
		result, err := verify.Run(t.Context(), unfilled, unfilled, verify.Options{OldPython: python, NewPython: python})
		if err != nil || result.Failure == nil || !strings.Contains(result.Failure.Message, "Table not initialized") {
			t.Errorf("%s: got %v, %v", python, result, err)
		}
	}
}

func TestTheRunnerImportsNothingFromTheWorkingDirectory(t *testing.T) {
	for _, python := range pythons(t) {
		t.Chdir(t.TempDir())
		for _, module := range []string{"base64", "random", "linecache", "numpy"} {
			if err := os.WriteFile(module+".py", []byte("raise SystemExit('imported')"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		runner, err := tfrun.Start(t.Context(), python, verify.DefaultTimeout)
		if err != nil {
			t.Fatal(err)
		}
		runner.Close()
	}
}

// The first Python must have TensorFlow 2.4 or later, and is the old one.
func TestMigrationsOfPublishedModelsPass(t *testing.T) {
	all := pythons(t)
	old, now := all[0], all[len(all)-1]
	version, err := exec.Command(now, "-c", "import tensorflow as tf; print(tf.__version__, end='')").Output()
	if err != nil {
		t.Fatal(err)
	}
	migrator, err := new(opcompat.Resolver).Migrator("tf@"+string(version), models.MigrateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"kws_lstm.pb", "basic_pitch"} {
		t.Run(name, func(t *testing.T) {
			model, output := sharedtest.Path(t, "public", name), filepath.Join(t.TempDir(), name)
			if m := migrator.Migrate(t.Context(), model, output); m.Outcome != models.Migrated {
				t.Fatal(m.Outcome, m.Err, m.Report.Blockers)
			}
			if result := run(t, model, output, verify.Options{OldPython: old, NewPython: now}); !result.Passed() {
				t.Error(result.Summary())
			}
		})
	}
}
