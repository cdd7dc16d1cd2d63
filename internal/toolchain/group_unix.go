//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// runAsGroup ends whatever the program has started too, since it may be a wrapper script.
func runAsGroup(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return err
	}
	defer command.Cancel() //nolint:errcheck // As a rule the group is empty by now.
	return command.Wait()
}
