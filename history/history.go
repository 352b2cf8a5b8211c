// Package history follows ops through time. It holds TensorFlow's releases,
// tells an op's story across any series of releases, and verifies and updates
// the ops_history files that TensorFlow keeps.
package history
