package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opcompat/opcompat/internal/job/models"
)

// migrateVerifyFlags adds --verify and the flags that go with it. Once they are
// parsed, the function gives their options, or nil without --verify.
func migrateVerifyFlags(cmd *cobra.Command) func() (*models.VerifyOptions, error) {
	wanted := cmd.Flags().Bool("verify", false, "run each model and its result in TensorFlow, and write only what computes the same")
	own := new(cobra.Command)
	options := verifyFlags(own)
	cmd.Flags().AddFlagSet(own.Flags())
	return func() (_ *models.VerifyOptions, err error) {
		if *wanted {
			return options, checkVerifyFlags(options)
		}
		own.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = fmt.Errorf("--%s goes with --verify", flag.Name)
			}
		})
		return nil, err
	}
}
