package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/models"
)

// Flag is one use of a flag on a command line. A switch that stands alone has the Value "true".
type Flag struct {
	Name, Value string
	IsSwitch    bool
}

const asPlanned = "It can be migrated as planned."

const noWayKnown = "No other known release was found to work. Export the model without these nodes, " +
	"keep only what you run with --signature or --outputs, or rewrite them with --rules."

// nextSteps says what a user can do about a refusal, or after a dry run.
func (m Migration) nextSteps() []finding.Step {
	if m.Outcome == models.Planned {
		return []finding.Step{{Advice: asPlanned, Command: m.commandWith("")}}
	}
	steps := each(m.Report.Advice, adviceStep)
	switch {
	case m.Report.Nearest != nil:
		steps = append(steps, nearestStep(m.Report.Nearest.String()))
	case m.Report.Refused() && m.Report.Blockers[0].Node != "" && len(steps) == 0:
		steps = append(steps, finding.Step{Advice: noWayKnown})
	}
	for i, step := range steps {
		if step.Flags != "" {
			steps[i].Command = m.commandWith(step.Flags)
		}
	}
	return steps
}

func adviceStep(advice string) finding.Step {
	return finding.Step{Advice: advice, Flags: finding.AdvisedFlags(advice)}
}

func nearestStep(release string) finding.Step {
	name := strings.TrimSuffix(release, " (approximate)")
	return finding.Step{Advice: "The nearest known release that would work is " + release + ".", Flags: "--to " + words.Shell(name)}
}

// commandWith returns the command that migrates this one model as was asked, but
// for the advised flags. It is "" where no such command can be told.
func (m Migration) commandWith(advised string) string {
	given := func(name string) bool {
		return slices.ContainsFunc(m.Flags, func(f Flag) bool { return f.Name == name })
	}
	// A file's own ops, and the Python that verifies, do not carry over to another release.
	if m.Flags == nil || m.Model == "-" || strings.HasPrefix(advised, "--to ") && (m.Target.Name == "" || given("verify")) {
		return ""
	}
	model := filepath.Clean(m.Model)
	if strings.HasPrefix(model, "-") {
		model = "./" + model
	}
	command := []string{"opcompat", "migrate", words.Shell(model)}
	for _, f := range m.Flags {
		flag := "--" + f.Name
		switch {
		case slices.Contains([]string{"files-from", "shard", "jobs", "format", "dry-run", "diff"}, f.Name):
		// Advice adds to what is accepted and to the target's ops, and replaces any other flag that it names.
		case f.Name != "accept" && f.Name != "extra-ops" && slices.Contains(strings.Fields(advised), flag):
		case f.Name == "graph-def-version" && strings.HasPrefix(advised, "--to "):
		case f.Value == "-": // Standard input has been read.
			return ""
		case f.IsSwitch:
			command = append(command, strings.TrimSuffix(flag+"="+words.Shell(f.Value), "=true"))
		default:
			command = append(command, cmp.Or(map[string]string{"output": "-o"}[f.Name], flag), words.Shell(f.Value))
		}
	}
	if advised != "" {
		command = append(command, advised)
	}
	if !given("output") && !given("out-dir") {
		command = append(command, "--out-dir", words.Shell(folderApartFrom(model)))
	}
	return strings.Join(command, " ")
}

// folderApartFrom names a folder for the output of a model, which must not lie in it.
func folderApartFrom(model string) string {
	const folder = "migrated"
	if root := modelfiles.Root(model); paths.Within(folder, root) {
		return paths.Real(root) + "-" + folder
	}
	return folder
}
