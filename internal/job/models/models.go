// Package models holds the jobs that take a model: inspect, validate, migrate,
// verify and diagnose.
package models

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

// Jobs runs them, and finds each registry and model through its Jobs.
type Jobs struct{ *resolve.Resolver }

// RunOptions says how and where a model will run.
type RunOptions struct {
	// Device is the machine: CPU, GPU for one with both, or "" for any.
	Device registry.Device
	// Loader is what will load a SavedModel, or "" for either.
	Loader graph.Loader
	// Tags, unless nil, are those of the one MetaGraph of a SavedModel that counts.
	// An empty list is for the one without tags.
	Tags []string
	// Signatures and Outputs, unless both are empty, name all that will be run.
	Signatures, Outputs []string
	// CustomOps names those that the app registers with its TensorFlow Lite runtime,
	// and Flex says that it links the Flex delegate.
	CustomOps []string
	Flex      bool
}

func (o RunOptions) selection() prune.Selection {
	return prune.Selection{Tags: o.Tags, Signatures: o.Signatures, Outputs: o.Outputs}
}

// versionNote says which version a folder of numbered ones stands for, or is "".
func versionNote(model string) string {
	version := modelfiles.Version(model)
	if version == model {
		return ""
	}
	return words.Printable(model) + " is a folder of numbered versions. Like Serving, opcompat took the highest: " + words.Printable(version)
}
