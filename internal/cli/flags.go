package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const registryHelp = `A REGISTRY is one of:
  PATH or -      an OpList, text or binary, gzipped or not
  PATH#N         the Nth version in a one-op history
  git:REV:PATH   that file at that revision
  tf@2.19        a built-in TensorFlow release, or tf@latest
  NAME@VERSION   a snapshot in the store, or NAME@latest
  store:tf@X.Y   a snapshot that a built-in release would hide`

// registryFlags adds the flags of every command that reads a registry.
func (a *app) registryFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.resolver.Recover, "recover", false, "repair a text registry that was copied off a web page")
	cmd.Flags().StringVar(&a.resolver.Store, "store", os.Getenv("OPCOMPAT_STORE"),
		"the snapshot store `FILE`, else $OPCOMPAT_STORE, else opcompat.db")
}

// format is the value of --format.
type format string

const (
	textFormat format = "text"
	jsonFormat format = "json"
)

type formatValue struct {
	chosen  *format
	allowed []string
}

// formatFlag adds --format, which takes text (the default), json and more.
func formatFlag(cmd *cobra.Command, more ...format) *format {
	chosen := textFormat
	value := formatValue{&chosen, []string{string(textFormat), string(jsonFormat)}}
	for _, f := range more {
		value.allowed = append(value.allowed, string(f))
	}
	cmd.Flags().Var(value, "format", "the report's format: "+strings.Join(value.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(value.allowed, cobra.ShellCompDirectiveNoFileComp))
	return &chosen
}

func (v formatValue) String() string { return string(*v.chosen) }
func (v formatValue) Type() string   { return "format" }

func (v formatValue) Set(name string) error {
	if name = strings.ToLower(name); !slices.Contains(v.allowed, name) {
		return fmt.Errorf("choose one of %s", strings.Join(v.allowed, ", "))
	}
	*v.chosen = format(name)
	return nil
}
