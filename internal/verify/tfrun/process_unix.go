//go:build unix

package tfrun

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes the end of a command reach its children: behind `uv run`
// or a script, Python is one.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
