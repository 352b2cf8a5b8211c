package verify_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/verify"
)

func TestLiteInRealInterpreters(t *testing.T) {
	pythons := filepath.SplitList(os.Getenv("OPCOMPAT_LITE_PYTHONS"))
	if len(pythons) != 2 {
		t.Skip("skipped: needs $OPCOMPAT_LITE_PYTHONS, a Python with ai-edge-litert and one with tflite-runtime 2.7")
	}
	const folder = "../../testdata/lite/"
	jobs, options := models.Jobs{Resolver: new(resolve.Resolver)}, verify.Options{OldPython: pythons[0], NewPython: pythons[1]}
	result, err := jobs.Verify(t.Context(), folder+"dense-int8.tflite", folder+"dense-int8.tflite", options)
	if err != nil || result.Passed() || !slices.Equal(result.FirstDifference.Behaviours, []string{"lite-wrong-values"}) {
		t.Errorf("the int8 model, untouched: %+v, %v", result, err)
	}
	result, err = jobs.Verify(t.Context(), folder+"dense-dynamic.tflite", folder+"dense-dynamic.tflite", options)
	if err != nil || result.Summary() != "The new model does not load in lite@2.7.0." {
		t.Errorf("the dynamic model, untouched: %+v, %v", result, err)
	}
	migrator, err := jobs.Migrator("lite@2.7", models.MigrateOptions{Verify: &options})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"dense-int8.tflite", "dense-dynamic.tflite"} {
		if m := migrator.Migrate(t.Context(), folder+name, filepath.Join(t.TempDir(), name)); m.Outcome != models.Migrated || len(m.Verification.Outputs) == 0 {
			t.Errorf("%s: %+v", name, m)
		}
	}
}
