package cli

import (
	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat"
)

// targetFlags adds the flags of every command that judges a model by a registry.
func targetFlags(cmd *cobra.Command) *opcompat.TargetOptions {
	options := new(opcompat.TargetOptions)
	extraOpsFlag(cmd, &options.ExtraOps)
	cmd.Flags().IntVar(&options.GraphDefVersion, "graph-def-version", 0, "the target's GraphDef version `N`, which a file does not have")
	return options
}

func extraOpsFlag(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringArrayVar(names, "extra-ops", nil,
		"lay the ops of this `REGISTRY`, or the custom ops in this model's op list, over the target (repeatable)")
}
