package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/registries"
)

const registryHelp = `A REGISTRY is one of:
  PATH or -      an OpList, text or binary, gzipped or not
  PATH#N         the Nth version in a one-op history
  cc:PATH        the REGISTER_OPs of a C++ file or folder
  git:REV:PATH   that file, or cc:PATH, at that revision
  tf@2.19        a built-in TensorFlow release, or tf@latest
  NAME@VERSION   a snapshot in the store, or NAME@latest
  store:tf@X.Y   a snapshot that a built-in release would hide`

// registryFlags adds the flags of every command that reads a registry.
func (a *app) registryFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.resolver.Recover, "recover", false, "repair a text registry that was copied off a web page")
	cmd.Flags().StringVar(&a.resolver.Store, "store", os.Getenv("OPCOMPAT_STORE"),
		"the snapshot store `FILE`, else $OPCOMPAT_STORE, else opcompat.db")
	cc := &a.resolver.CC
	cmd.Flags().StringArrayVar(&cc.Define, "cc-define", nil, "for C++: a `MACRO` of the build, as NAME, NAME=BODY or 'NAME(a)=BODY'; repeatable")
	cmd.Flags().StringArrayVar(&cc.Undefine, "cc-undefine", nil, "for C++: a `MACRO` that the build does not define; repeatable")
	cmd.Flags().StringArrayVar(&cc.Skip, "cc-skip", nil, "for C++: leave out the ops, files and folders that match this `GLOB`; repeatable")
	cmd.Flags().StringVar(&cc.TensorFlow, "cc-tensorflow", "", "for C++: the TensorFlow `VERSION` that it is built against, else the newest")
	cmd.PreRun = func(*cobra.Command, []string) { a.resolver.Project = registries.FindProject() }
}

// kernelFlags adds the flags that give each of two registries its kernels.
func kernelFlags(cmd *cobra.Command, before, after *string) {
	cmd.Flags().StringVar(before, "old-kernels", "", "the kernels of OLD, as the `FILE` that the dump script writes")
	cmd.Flags().StringVar(after, "new-kernels", "", "the kernels of NEW, as the `FILE` that the dump script writes")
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
