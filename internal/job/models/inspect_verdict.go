package models

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/registry"
)

// Machine is the least that a release needs to run a model.
type Machine string

// The machines.
const (
	CPUMachine Machine = "cpu"
	GPUMachine Machine = "gpu"
	// NoMachine is for a release that refuses the model, fails on it or computes
	// something else.
	NoMachine Machine = "none"
	// UnknownMachine is for one that loads the model, and of which the kernels
	// that would decide are not known.
	UnknownMachine Machine = "unknown"
)

// ReleaseVerdict says whether one release loads and runs a model as it is.
type ReleaseVerdict struct {
	registry.Release
	// Errors is what stops it from loading, and is empty if it loads.
	Errors []graph.Finding
	// Nearest marks a release that does not load the model and is next to one
	// that does. Where none does, it marks the one with the fewest errors.
	Nearest bool

	RunsOn Machine
	// RunErrors is what goes wrong once the model is loaded: what needs the GPU,
	// or else what is still wrong on the machine that was asked about.
	RunErrors []graph.Finding
	// Runs says whether the machine that was asked about, or else any, will do.
	Runs bool
	// NearestToRun is Nearest for running.
	NearestToRun bool
}

// Loads reports whether the release loads the model.
func (v ReleaseVerdict) Loads() bool { return len(v.Errors) == 0 }

// verdicts judges the model on a CPU, and on a GPU only where that may help.
func (in *Inspector) verdicts(m *graph.Model) []ReleaseVerdict {
	verdicts := make([]ReleaseVerdict, len(in.targets))
	var failing []*ReleaseVerdict
	var again []*registry.Registry
	for i, findings := range in.validate(m, in.targets, registry.CPU) {
		v := &verdicts[i]
		v.Release, v.RunsOn = in.targets[i].Release, NoMachine
		switch v.Errors, v.RunErrors = errorsByStage(findings); {
		case !v.Loads():
		case v.RunErrors != nil:
			failing, again = append(failing, v), append(again, in.targets[i])
		case v.HasKernels():
			v.RunsOn = CPUMachine
		default:
			v.RunsOn = UnknownMachine
		}
	}
	for i, findings := range in.validate(m, again, registry.GPU) {
		v := failing[i]
		lacksKernel := slices.ContainsFunc(v.RunErrors, func(f graph.Finding) bool { return f.Rule == graph.NoKernel })
		switch _, still := errorsByStage(findings); {
		case still != nil && in.options.Device != registry.CPU:
			v.RunErrors = still
		case still != nil:
		case !v.HasKernels() || lacksKernel && !v.Kernels().Knows(registry.GPU):
			v.RunsOn = UnknownMachine
		default:
			v.RunsOn = GPUMachine
		}
	}
	for i := range verdicts {
		v := &verdicts[i]
		v.Runs = v.RunsOn == CPUMachine || v.RunsOn == GPUMachine && in.options.Device != registry.CPU
	}
	markNearest(verdicts, in.options.Device)
	return verdicts
}

// maxPerRule keeps a model with thousands of unknown ops from having each
// explained for every release.
const maxPerRule = 200

func (in *Inspector) validate(m *graph.Model, targets []*registry.Registry, device registry.Device) [][]graph.Finding {
	if len(targets) == 0 {
		return nil
	}
	return graph.ValidateEach(m, targets, graph.ValidateOptions{
		Known: func() []*registry.Registry { return in.known }, Device: device, Loader: in.options.Loader, MaxPerRule: maxPerRule,
	})
}

// errorsByStage counts an attr that a release ignores against loading, for the
// model that it loads is not the one in the file.
func errorsByStage(findings []graph.Finding) (load, run []graph.Finding) {
	for _, f := range findings {
		switch {
		case !f.IsError():
		case f.Stage == finding.Load || f.Rule == graph.UnknownAttr:
			load = append(load, f)
		default:
			run = append(run, f)
		}
	}
	return load, run
}

func markNearest(verdicts []ReleaseVerdict, device registry.Device) {
	// What fails only when it runs is nearer than what does not load.
	const notLoading = 1 << 20
	toLoad, toRun := make([]int, len(verdicts)), make([]int, len(verdicts))
	for i, v := range verdicts {
		switch toLoad[i] = len(v.Errors); {
		case !v.Loads():
			toRun[i] = notLoading + len(v.Errors)
		case v.RunsOn == NoMachine || device == registry.CPU:
			toRun[i] = len(v.RunErrors)
		}
	}
	for i := range verdicts {
		verdicts[i].Nearest, verdicts[i].NearestToRun = isNearest(toLoad, i), isNearest(toRun, i)
	}
}

// isNearest reports whether a release has faults and is next to one without. If
// all have some, it is the newest of those with the fewest.
func isNearest(faults []int, i int) bool {
	if fewest := slices.Min(faults); fewest > 0 {
		return faults[i] == fewest && !slices.Contains(faults[i+1:], fewest)
	}
	return faults[i] > 0 && slices.Contains(faults[max(0, i-1):min(len(faults), i+2)], 0)
}
