// Package opcompat keeps TensorFlow graphs working while the ops under them
// change. It resolves the names by which users refer to op registries, and
// composes the other packages into whole jobs.
package opcompat
