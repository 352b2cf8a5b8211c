package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/internal/verify"
)

func (a *app) verifyCommands() []*cobra.Command {
	return []*cobra.Command{a.diagnoseCommand(), a.verifyCommand()}
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify OLD NEW --old-python CMD --new-python CMD",
		Short: "Run two models in your own TensorFlow, and compare their outputs",
		Long: "Run two models, each in your own TensorFlow, on the same inputs, and compare their outputs.\n" +
			"This runs the models' code: verify only models that you trust.\n\n" +
			"A CMD is any command that starts a Python with TensorFlow. It is split into words, and\n" +
			"never given to a shell. The models are sent to it, so it needs no access to their files.\n" +
			"For .tflite files, the Python needs ai-edge-litert, tflite-runtime or TensorFlow.\n\n" +
			"The exit code is 1 if NEW fails or differs, and 2 if OLD or a Python cannot be run,\n" +
			"or if an output of OLD proves nothing.",
		Example: "  opcompat verify model model-2.4 --old-python .venv/bin/python \\\n" +
			"    --new-python 'docker run --rm -i tensorflow/tensorflow:2.4.3 python'",
		Args: withUsage(cobra.ExactArgs(2)),
	}
	options, chosen, flags := verifyFlags(cmd), formatFlag(cmd), cmd.Flags()
	flags.StringArrayVar(&options.Signatures, "signature", nil, "compare only the signature with this `NAME`; repeatable")
	flags.StringSliceVar(&options.Outputs, "outputs", nil, "compare only these tensors, or outputs of signatures: `[KEY=]T,...`")
	flags.StringSliceVar(&options.Feeds, "feed", nil, "feed these tensors of OLD, each for a KEY of NEW's signature if given: `[KEY=]T,...`")
	flags.StringSliceVar(&options.Tags, "tags", nil, "compare only the graph with these `TAGS`; '' for none")
	choiceFlag(cmd, "loader", &options.Loader, "what will load NEW: `session|python` (default both)", graph.SessionLoader, graph.PythonLoader)
	flags.StringVar(&options.Checkpoint, "checkpoint", "", "the `PREFIX` of the weights of a .meta file, if they are not beside it")
	flags.BoolVar(&options.Strict, "strict", false, "fail if any output proves nothing, even a label that is the same for every input")
	cmd.RunE = func(cmd *cobra.Command, models []string) error {
		if err := checkVerifyFlags(options); err != nil {
			return usageError(cmd, err)
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		result, err := a.modelJobs.Verify(ctx, models[0], models[1], *options)
		if errors.Is(err, context.Canceled) {
			return errors.New("interrupted")
		} else if err != nil {
			return err
		}
		if view := (report.Verification{Verification: result}); *chosen == jsonFormat {
			err = view.JSON(a.stdout)
		} else {
			for _, warning := range result.Warnings {
				a.warn(warning)
			}
			err = view.Text(a.stdout, a.style())
		}
		if err == nil && !result.Passed() {
			return errFailed
		}
		return err
	}
	return cmd
}

// verifyFlags adds the flags that verify and migrate --verify share.
func verifyFlags(cmd *cobra.Command) *models.VerifyOptions {
	options, flags := new(models.VerifyOptions), cmd.Flags()
	flags.StringVar(&options.OldPython, "old-python", "", "the `CMD` that starts the Python in which the old model works")
	flags.StringVar(&options.NewPython, "new-python", "", "the `CMD` that starts the Python that is to run the new model")
	flags.StringVar(&options.Inputs, "inputs", "", "an .npz `FILE` with an array for each input, in place of generated ones")
	flags.Uint64Var(&options.Seed, "seed", 0, "the seed `N` of the generated inputs")
	flags.Var((*tolerance)(&options.Tolerance), "tolerance", "how far floats may differ: by `X` up to a magnitude of 1, relatively above")
	flags.StringArrayVar(&options.Unproven, "unproven", nil, "let this `OUTPUT` pass although its values prove nothing, as random ones do; repeatable")
	flags.BoolVar(&options.SoftPlacement, "soft-placement", false, "run the new model on other devices, if this machine lacks those that it asks for")
	flags.DurationVar(&options.Timeout, "timeout", verify.DefaultTimeout, "how long TensorFlow may take to start, to load or to run once")
	flags.StringArrayVar(&options.Imports, "import", nil, "a Python `MODULE` or a .so file that registers custom ops; repeatable")
	return options
}

// tolerance is the value of --tolerance. To the library 0 means the default,
// and to a user that no difference is allowed.
type tolerance float64

func (t *tolerance) Type() string   { return "float" }
func (t *tolerance) String() string { return "" }

func (t *tolerance) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0) || math.IsInf(x, 0) {
		return errors.New("give a number from 0 up, such as 1e-3")
	}
	*t = tolerance(max(x, math.SmallestNonzeroFloat64))
	return nil
}

func checkVerifyFlags(options *models.VerifyOptions) error {
	switch {
	case options.OldPython == "":
		return errors.New("--old-python is missing")
	case options.NewPython == "":
		return errors.New("--new-python is missing")
	case options.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	case options.Inputs != "":
		_, err := os.Stat(options.Inputs)
		return err
	}
	return nil
}
