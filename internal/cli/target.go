package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
)

// targetFlags adds the flags of every command that judges a model by a registry.
func targetFlags(cmd *cobra.Command) *resolve.TargetOptions {
	options := new(resolve.TargetOptions)
	extraOpsFlag(cmd, &options.ExtraOps)
	cmd.Flags().IntVar(&options.GraphDefVersion, "graph-def-version", 0, "the target's GraphDef version `N`, which a file does not have")
	return options
}

func extraOpsFlag(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringArrayVar(names, "extra-ops", nil,
		"lay the ops of this `REGISTRY`, or the custom ops in this model's op list, over the target (repeatable)")
}

// runFlags adds the flags that say how and where a model will run.
func runFlags(cmd *cobra.Command, options *models.RunOptions) {
	choiceFlag(cmd, "device", &options.Device, "the machine that will run the model: `cpu|gpu`, where gpu has both (default any)", registry.CPU, registry.GPU)
	choiceFlag(cmd, "loader", &options.Loader, "what will load a SavedModel: `session|python` (default both)", graph.SessionLoader, graph.PythonLoader)
	cmd.Flags().Func("tags", "only the MetaGraph of a SavedModel with just these `TAGS` counts, such as serve or serve,gpu; '' for none", func(given string) error {
		options.Tags = append(append([]string{}, options.Tags...), strings.FieldsFunc(given, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
		return nil
	})
	cmd.Flags().StringArrayVar(&options.Signatures, "signature", nil, "only what the signature with this `NAME` needs counts; repeatable")
	cmd.Flags().StringSliceVar(&options.Outputs, "outputs", nil, "only what these tensors need counts: `T,...`")
	cmd.Flags().StringArrayVar(&options.CustomOps, "custom-op", nil, "the app registers the TensorFlow Lite custom op with this `NAME`; repeatable")
	cmd.Flags().BoolVar(&options.Flex, "flex", false, "the app links TensorFlow Lite's Flex delegate")
}

func fromFlag(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringArrayVar(names, "from", nil,
		"the `REGISTRY` for which the models were written, else their own op list, else inferred; repeat it to lay one over another")
}

// choiceFlag adds a flag that takes one of some words, in any letter case.
func choiceFlag[T ~string](cmd *cobra.Command, name string, to *T, usage string, choices ...T) {
	var spelt []string
	for _, choice := range choices {
		spelt = append(spelt, strings.ToLower(string(choice)))
	}
	cmd.Flags().Func(name, usage, func(given string) error {
		at := slices.Index(spelt, strings.ToLower(given))
		if at < 0 {
			return fmt.Errorf("choose one of %s", strings.Join(spelt, ", "))
		}
		*to = choices[at]
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(spelt, cobra.ShellCompDirectiveNoFileComp))
}
