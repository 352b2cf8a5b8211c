// Package models holds the jobs that take a model: inspect, validate, migrate,
// verify and diagnose.
package models

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/resolve"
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
	// Signatures and Outputs, unless both are empty, name all that will be run.
	Signatures, Outputs []string
}
