package models

import (
	"errors"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

// ValidateOptions adjusts Jobs.Validate.
type ValidateOptions struct {
	resolve.TargetOptions
	RunOptions
	// From names the registries for which the models were written, each laid over
	// those before it.
	From []string
	// Accept lists the IDs of differences that are to be warnings, and no errors.
	Accept []string
	// AllNodes lists every node of a finding, not only the first few.
	AllNodes bool
}

// Validation is the outcome of validating models against one target.
type Validation struct {
	Target registry.Release
	// Notes says which checks were skipped, and what cannot be relied on.
	Notes  []string
	Models []ValidatedModel
}

// ValidatedModel is the outcome for one model.
type ValidatedModel struct {
	// Path is the name under which the model was given, and File the file that
	// holds its graph.
	Path, File string
	Kind       graph.Kind
	// Graphs is the number of graphs, which only a SavedModel has several of.
	Graphs   int
	Findings []graph.Finding
	// Remedy is an opcompat migrate command that would make the model valid, or "".
	Remedy string
	// Err says why the model could not be read.
	Err error
}

// Passed reports whether the model was read and has no error.
func (m ValidatedModel) Passed() bool { return m.Err == nil && graph.Valid(m.Findings) }

// Passed reports whether every model passed.
func (v *Validation) Passed() bool {
	return !slices.ContainsFunc(v.Models, func(m ValidatedModel) bool { return !m.Passed() })
}

// Validate tells whether each model loads and runs on the registry with a name. A model
// that cannot be read has its Err set, and does not stop the others.
func (r Jobs) Validate(models []string, against string, options ValidateOptions) (*Validation, error) {
	names := slices.Concat(models, options.ExtraOps, options.From, []string{against})
	if first := slices.Index(names, "-"); first >= 0 && slices.Contains(names[first+1:], "-") {
		return nil, errors.New("standard input can be read only once\n  Save the other input to a file")
	}
	if resolve.IsLite(against) {
		return r.validateLite(models, against, options)
	} else if err := options.ofLite().onlyFor(liteTargets); err != nil {
		return nil, err
	}
	from, _, err := r.Source(options.From)
	if err != nil {
		return nil, err
	}
	go behaviour.All() // They are parsed while the target and the first model are read.
	target, layers, err := r.Target(against, options.TargetOptions)
	if err != nil {
		return nil, err
	}
	v := &Validation{Target: target.Release, Notes: graph.SkippedChecks(target.Release)}
	if target.Approximate {
		v.Notes = append(v.Notes, "The target's ops come from a source tree's ops.pbtxt, which can lag its release, so the result is not certain.")
	}
	how := graph.ValidateOptions{Known: r.KnownBeside(layers...), AllNodes: options.AllNodes, Device: options.Device, Loader: options.Loader, From: from, Accept: options.Accept}
	for _, name := range models {
		result := ValidatedModel{Path: name, File: name}
		if note := versionNote(name); note != "" {
			v.Notes = append(v.Notes, note)
		}
		watch := modelfiles.WatchGraph(name)
		var m *graph.Model
		if m, result.Err = r.OpenModel(name); result.Err == nil {
			result.File, result.Kind, result.Graphs = m.File, m.Kind, len(m.Graphs)
			if result.Err = prune.Apply(m, options.selection(), how.Known); result.Err == nil {
				result.Findings = graph.Validate(m, target, how)
				result.Remedy = remedy(m, result.Findings, against, target, options, how)
			}
			result.Err = errors.Join(result.Err, m.Close())
		}
		if err := watch.Check(); err != nil {
			result.Findings, result.Err = nil, err
		}
		result.Err = inputerr.Restate(result.Err)
		v.Models = append(v.Models, result)
	}
	return v, nil
}
