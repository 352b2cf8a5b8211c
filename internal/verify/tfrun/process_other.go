//go:build !unix

package tfrun

import "os/exec"

// killAsGroup does nothing here. A runner behind a wrapper ends when its input does.
func killAsGroup(*exec.Cmd) {}
