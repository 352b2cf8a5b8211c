package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/registry"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [OP...]",
		Short: "Show the signatures that differ between two op registries",
		Long: "Show the signatures that differ between two op registries, as a unified diff.\n" +
			"Documentation is left out. Without --exit-code, the exit code is 0 whatever differs.\n\n" +
			"OLD and NEW can be two TensorFlow Lite runtimes, such as lite@2.11 and litert@1.4.\n" +
			"Otherwise each is a REGISTRY. " + registryHelp,
		Example: "  opcompat diff tf@1.14 tf@2.19 Conv2D MatMul\n  opcompat diff ops.pbtxt cc:src --exit-code",
		Args:    withUsage(cobra.MinimumNArgs(2)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if a signature or a kernel differs")
	var oldKernels, newKernels string
	kernelFlags(cmd, &oldKernels, &newKernels)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if resolve.IsLite(args[0]) && resolve.IsLite(args[1]) && oldKernels+newKernels == "" {
			return a.diffLite(args, *chosen, *exitCode)
		}
		before, after, err := a.resolver.ResolvePair(args[0], args[1])
		if err == nil && cmd.Flags().Changed("old-kernels") {
			before, err = a.resolver.WithKernels(before, oldKernels)
		}
		if err == nil && cmd.Flags().Changed("new-kernels") {
			after, err = a.resolver.WithKernels(after, newKernels)
		}
		if err != nil {
			return err
		}
		ops := args[2:]
		for _, name := range ops {
			if before.Op(name) == nil && after.Op(name) == nil {
				return opInNeither(name, before, after)
			}
		}
		changes, notes := registries.Diff(before, after)
		differs := slices.ContainsFunc(changes, func(c compat.Change) bool {
			return c.Rule != "docs-changed" && (len(ops) == 0 || slices.Contains(ops, c.Op))
		}) || slices.ContainsFunc(ops, func(name string) bool { return before.Op(name) == nil || after.Op(name) == nil })
		if len(ops) == 0 {
			for _, c := range changes {
				if ops = append(ops, c.Op); c.Op == "" {
					a.warn("beside the ops, " + c.Message)
				}
			}
			for _, note := range notes {
				a.say("opcompat: note: ", note)
			}
		}
		diff := report.SignatureDiff{Old: before, New: after, Ops: slices.Compact(ops)}
		if *chosen == jsonFormat {
			err = diff.JSON(a.stdout)
		} else {
			err = diff.Text(a.stdout, a.style())
		}
		if err == nil && *exitCode && differs {
			return errFailed
		}
		return err
	}
	return cmd
}

func opInNeither(name string, before, after *registry.Registry) error {
	var names []string
	for _, op := range slices.Concat(after.Ops(), before.Ops()) {
		names = append(names, op.Name)
	}
	err := inputerr.At("", 0, "neither registry has an op named %.100q", name)
	if near := words.Nearest(name, names, 3); near != nil {
		return err.Try("Did you mean %s?", words.Few(near, 3))
	}
	return err.Try("Name no op to see all that differ.")
}
