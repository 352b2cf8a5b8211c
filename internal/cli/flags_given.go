package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opcompat/opcompat/internal/report"
)

// givenFlags returns the flags of the command line as they were typed. It parses
// the line again, because a flag's value does not keep the words that set it.
func (a *app) givenFlags(cmd *cobra.Command) (given []report.Flag) {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(cmd.Flags())
	_ = again.ParseAll(a.args, func(flag *pflag.Flag, value string) error { // It has been parsed once.
		given = append(given, report.Flag{Name: flag.Name, Value: value, IsSwitch: flag.NoOptDefVal != ""})
		return nil
	})
	return given
}
