package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) snapshotCommands() []*cobra.Command {
	return []*cobra.Command{
		commandGroup("snapshot", "Record each release's registry in a store",
			a.snapshotAdd(), a.snapshotList(), a.snapshotShow(), a.snapshotExport(), a.snapshotRemove(), a.snapshotImportGit()),
		commandGroup("history", "Follow ops across releases, and keep op history files", a.historyShow(), a.historyVerify(), a.historyUpdate()),
		a.dumpScript(),
	}
}

// commandGroup returns a command that only holds others. Cobra would answer a
// misspelt one with the help text and exit code 0.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name + " COMMAND", Short: short, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	group.AddCommand(commands...)
	group.RunE = func(_ *cobra.Command, args []string) error {
		var names []string
		for _, c := range commands {
			names = append(names, c.Name())
		}
		cause := name + " needs a command"
		if len(args) > 0 {
			cause = fmt.Sprintf("%s has no command %q", name, args[0])
		}
		return fmt.Errorf("%s\nChoose one of %s", cause, strings.Join(names, ", "))
	}
	return group
}

func (a *app) snapshotAdd() *cobra.Command {
	var options registries.SnapshotOptions
	cmd := &cobra.Command{
		Use:   "add NAME@VERSION REGISTRY",
		Short: "Store a registry under a name and version",
		Long: "Store a registry under a name and version. A snapshot is immutable: adding the same\n" +
			"content again succeeds, and other content is refused.\n\n" + registryHelp,
		Example: "  opcompat snapshot add my-ops@1.2.0 ops.pbtxt --kernels kernels.pbtxt",
		Args:    withUsage(cobra.ExactArgs(2)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	cmd.Flags().IntVar(&options.GraphDefVersion, "graph-def-version", 0, "the release's GraphDef version `N`, if the registry is no dump that gives it")
	cmd.Flags().StringVar(&options.Kernels, "kernels", "", "also store the KernelList in this `FILE`, which the dump script writes")
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace other content under this version, or mend a damaged snapshot")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.GraphDefVersion < 0 || options.GraphDefVersion > math.MaxInt32 {
			return usageError(cmd, fmt.Errorf("%d is no GraphDef version", options.GraphDefVersion))
		}
		// An interrupt needs no handling: the store's journal undoes a partial write.
		stored, err := a.registryJobs.AddSnapshot(cmd.Context(), args[0], args[1], options)
		if err != nil {
			return err
		}
		return a.snapshotOutcome(*chosen, string(stored.Outcome), stored.Snapshot)
	}
	return cmd
}

func (a *app) snapshotOutcome(chosen format, outcome string, s registries.Snapshot) error {
	if chosen == jsonFormat {
		return report.SnapshotJSON(a.stdout, outcome, s)
	}
	return report.SnapshotOutcome(a.stdout, outcome, s)
}

func (a *app) snapshotList() *cobra.Command {
	cmd := &cobra.Command{Use: "list [NAME]", Short: "List the snapshots, by name and version", Args: withUsage(cobra.MaximumNArgs(1))}
	a.storeFlag(cmd)
	chosen := formatFlag(cmd)
	builtIn := cmd.Flags().Bool("built-in", false, "list the built-in TensorFlow releases instead")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var list []registries.Snapshot
		var err error
		if *builtIn {
			list, err = registries.BuiltInSnapshots()
		} else {
			list, err = a.resolver.Snapshots(strings.Join(args, ""))
		}
		switch {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.SnapshotListJSON(a.stdout, list)
		}
		return report.SnapshotList(a.stdout, list)
	}
	return cmd
}

// storeFlag is registryFlags for a command that reads no registry file.
func (a *app) storeFlag(cmd *cobra.Command) {
	a.registryFlags(cmd)
	cmd.Flags().Lookup("recover").Hidden = true
}

func (a *app) snapshotShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME@VERSION", Short: "Describe a snapshot or a built-in release", Args: withUsage(cobra.ExactArgs(1))}
	a.storeFlag(cmd)
	chosen := formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch s, err := a.registryJobs.FindSnapshot(args[0]); {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.SnapshotJSON(a.stdout, "", s)
		default:
			return report.SnapshotDetails(a.stdout, s)
		}
	}
	return cmd
}

func (a *app) snapshotRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME@VERSION", Short: "Delete the snapshot with exactly this version", Args: withUsage(cobra.ExactArgs(1))}
	a.storeFlag(cmd)
	chosen := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		removed, err := a.registryJobs.RemoveSnapshot(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return a.snapshotOutcome(*chosen, "removed", removed)
	}
	return cmd
}

func (a *app) snapshotExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export REGISTRY [-o FILE] [--kernels FILE]",
		Short: "Write a registry as an OpList, or its kernels as a KernelList",
		Long: "Write a registry as an OpList, sorted by op. A FILE that ends in .pb is binary and any\n" +
			"other is text; a further .gz compresses it.\n\n" + registryHelp,
		Example: "  opcompat snapshot export tf@2.19 -o tf-2.19.pbtxt",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write, or - for standard output")
	kernels := cmd.Flags().String("kernels", "", "the `FILE` to write the kernels to, or - for standard output")
	spelt := cmd.Flags().String("encoding", "", "text or binary, whatever the file's name")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		encoding := registries.Encoding(strings.ToLower(*spelt))
		switch {
		case encoding != "" && encoding != registries.TextEncoding && encoding != registries.BinaryEncoding:
			return usageError(cmd, errors.New("--encoding is text or binary"))
		case *output == "" && *kernels == "":
			return usageError(cmd, errors.New("name the output with -o FILE, or -o - for standard output"))
		case *output != "" && *kernels != "" && (*output == "-" || *kernels == "-"):
			return usageError(cmd, errors.New("to write both ops and kernels, name a file for each"))
		}
		reg, err := a.resolver.Resolve(args[0])
		if err != nil {
			return err
		}
		if *kernels == "-" {
			return a.registryJobs.ExportKernelsTo(a.stdout, reg, encoding)
		} else if *output == "-" {
			return a.registryJobs.ExportTo(a.stdout, reg, encoding)
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		if err := a.registryJobs.ExportFiles(ctx, *output, *kernels, reg, encoding); err != nil {
			return err
		}
		if *kernels == "" {
			reg.Release = reg.WithKernels(nil)
		}
		return a.snapshotOutcome(*chosen, "exported", registries.SnapshotOf(reg))
	}
	return cmd
}

func (a *app) snapshotImportGit() *cobra.Command {
	var job registries.GitImport
	cmd := &cobra.Command{
		Use:   "import-git NAME PATH",
		Short: "Add one snapshot for each tag of a git repository",
		Long: "Add one snapshot for each tag that is a version, such as v1.2.0, from the registry at\n" +
			"PATH in that tag. PATH may be cc:PATH, for the REGISTER_OPs of a C++ file or folder.\n" +
			"The GraphDef version is read from TF_GRAPH_DEF_VERSION where the tag has it.",
		Example: "  opcompat snapshot import-git my-ops cc:src/ops\n" +
			"  opcompat snapshot import-git tf tensorflow/core/ops/ops.pbtxt --repo ~/tensorflow --tags 'v2.5.*'",
		Args: withUsage(cobra.ExactArgs(2)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	cmd.Flags().StringVar(&job.Repository, "repo", "", "the repository's `FOLDER`, else the working directory")
	cmd.Flags().StringArrayVar(&job.Tags, "tags", nil, "take only the tags that match this `GLOB`; repeatable")
	cmd.Flags().StringVar(&job.Prefix, "prefix", "", "the `TEXT` before the version in each tag, such as release-")
	cmd.Flags().StringVar(&job.VersionFile, "version-file", "", "the `PATH` that defines TF_GRAPH_DEF_VERSION, else tensorflow/core/public/version.h")
	cmd.Flags().BoolVar(&job.Force, "force", false, "replace other content under a tag's version")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Name, job.Path = args[0], args[1]
		bar := a.progress(1, "tags")
		job.Progress = func(done, total int) {
			bar.ChangeMax(total)
			_ = bar.Set(done)
		}
		tags, err := a.registryJobs.ImportGit(cmd.Context(), job)
		_ = bar.Finish()
		if err != nil {
			return err
		}
		return a.reportImport(*chosen, tags)
	}
	return cmd
}

func (a *app) reportImport(chosen format, tags []registries.ImportedTag) error {
	write := report.GitImport
	if chosen == jsonFormat {
		write = report.GitImportJSON
	}
	if err := write(a.stdout, tags); err != nil {
		return err
	}
	var failed []string
	for _, t := range tags {
		if t.Err != nil {
			a.say("opcompat: ", t.Err.Error())
			failed = append(failed, t.Tag)
		}
	}
	if failed != nil {
		return fmt.Errorf("%s could not be stored: %s", words.Count(len(failed), "tag"), words.Few(failed, 5))
	}
	return nil
}

func (a *app) dumpScript() *cobra.Command {
	return &cobra.Command{
		Use:   "dump-script",
		Short: "Print the Python script that dumps an installed TensorFlow's ops and kernels",
		Example: "  opcompat dump-script > dump_ops.py\n" +
			"  python dump_ops.py -o tf.pbtxt\n" +
			"  python dump_ops.py -o ops.pbtxt --kernels kernels.pbtxt --only my_ops.so",
		Args: withUsage(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			_, err := io.WriteString(a.stdout, opcompat.DumpScript())
			return err
		},
	}
}
