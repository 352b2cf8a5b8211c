package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/registry"
)

type releaseVerdict = models.ReleaseVerdict

// releases writes the known releases that run and that load a model, and the
// releases between them of which nothing is known.
func (b *labelled) releases(verdicts []releaseVerdict, device registry.Device) {
	on := func(machine models.Machine) []string {
		return ranges(verdicts, func(v releaseVerdict) bool { return v.RunsOn == machine })
	}
	orNone := func(ranges []string) []string {
		if ranges == nil {
			return []string{"no known release"}
		}
		return ranges
	}
	if device == registry.GPU {
		b.wrapped("With a GPU", orNone(ranges(verdicts, func(v releaseVerdict) bool { return v.Runs })))
	}
	b.wrapped("On a CPU", orNone(on(models.CPUMachine)))
	b.wrapped("Needs a GPU", on(models.GPUMachine))
	b.wrapped("Goes wrong", ranges(verdicts, func(v releaseVerdict) bool { return v.Loads() && v.RunsOn == models.NoMachine }))
	b.noted("Undecided", ranges(verdicts, func(v releaseVerdict) bool { return v.RunsOn == models.UnknownMachine && v.RunErrors != nil }),
		"not on a CPU; GPU kernels not known")
	b.noted("Undecided", ranges(verdicts, func(v releaseVerdict) bool { return v.RunsOn == models.UnknownMachine && v.RunErrors == nil }),
		"kernels not known")
	loading := ranges(verdicts, releaseVerdict.Loads)
	if b.wrapped("Loads on", orNone(loading)); loading != nil {
		b.wrapped("Not on", ranges(verdicts, func(v releaseVerdict) bool { return !v.Loads() }))
	}
	b.wrapped("Not known", unknownReleases(verdicts))
	b.noted("Not certain", ranges(verdicts, func(v releaseVerdict) bool { return v.Approximate }), "approximate op lists")
}

func (b *labelled) noted(label string, ranges []string, note string) {
	if ranges != nil {
		b.line(label, "%s (%s)", strings.Join(ranges, ", "), note)
	}
}

// ranges returns the unbroken runs of releases that pass a test.
func ranges(verdicts []releaseVerdict, passes func(releaseVerdict) bool) (found []string) {
	for first, i := 0, 0; i < len(verdicts); i++ {
		switch next := i + 1; {
		case !passes(verdicts[i]):
			first = next
		case next == len(verdicts) || !passes(verdicts[next]) || unknownBetween(verdicts[i].Version, verdicts[next].Version) != "":
			found, first = append(found, versionRange(verdicts[first].Version, verdicts[i].Version)), next
		}
	}
	return found
}

// blockers writes what stops the nearest releases, and what needs the GPU in the
// newest release that needs one.
func (b *labelled) blockers(in *models.Inspection, style Style) {
	var newestOnGPU *releaseVerdict
	for _, v := range in.Releases {
		if v.NearestToRun {
			b.findings("What blocks ", in, v, in.Options.Device, style)
		} else if v.Runs && v.RunsOn == models.GPUMachine {
			newestOnGPU = &v
		}
	}
	if newestOnGPU != nil {
		b.findings("What a CPU cannot run in ", in, *newestOnGPU, registry.CPU, style)
	}
}

func (b *labelled) findings(title string, in *models.Inspection, v releaseVerdict, device registry.Device, style Style) {
	const shown = 5
	findings := v.Errors
	if v.Loads() {
		findings = v.RunErrors
	}
	b.heading(title+v.String(), style)
	for _, f := range findings[:min(shown, len(findings))] {
		writeGraphFinding(&b.Builder, f, len(in.Graphs) > 1, style)
	}
	if more := len(findings) - shown; more > 0 {
		fmt.Fprintf(&b.Builder, "For %d more: %s\n", more, words.Printable(validateCommand(in, v.Release, device)))
	}
}

// validateCommand returns the command that judges one release as inspect did.
func validateCommand(in *models.Inspection, release registry.Release, device registry.Device) string {
	command := []string{"opcompat", "validate", words.Shell(in.Path)}
	add := func(flag string, values ...string) {
		for _, value := range slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }) {
			command = append(command, flag, words.Shell(value))
		}
	}
	add("--against", release.Name+"@"+release.Version)
	add("--extra-ops", in.Options.ExtraOps...)
	add("--device", strings.ToLower(string(device)))
	add("--loader", string(in.Options.Loader))
	add("--signature", in.Options.Signatures...)
	add("--outputs", strings.Join(in.Options.Outputs, ","))
	if add("--custom-op", in.Options.CustomOps...); in.Options.Flex {
		command = append(command, "--flex")
	}
	return strings.Join(command, " ")
}

func versionRange(from, to string) string {
	if from == to {
		return from
	}
	return from + " to " + to
}

func unknownReleases(verdicts []models.ReleaseVerdict) []string {
	var gaps []string
	for i := 1; i < len(verdicts); i++ {
		if gap := unknownBetween(verdicts[i-1].Version, verdicts[i].Version); gap != "" {
			gaps = append(gaps, gap)
		}
	}
	return append(gaps, "after "+verdicts[len(verdicts)-1].Version)
}

// unknownBetween returns the minor releases between two versions of one major
// release, such as "2.1 to 2.3", or "".
func unknownBetween(from, to string) string {
	var major, minor [2]int
	for i, version := range []string{from, to} {
		if _, err := fmt.Sscanf(version, "%d.%d", &major[i], &minor[i]); err != nil {
			return ""
		}
	}
	if major[0] != major[1] || minor[1]-minor[0] < 2 {
		return ""
	}
	return versionRange(fmt.Sprintf("%d.%d", major[0], minor[0]+1), fmt.Sprintf("%d.%d", major[0], minor[1]-1))
}
