//go:build !unix

package toolchain

import "os/exec"

// runAsGroup can end only the program itself on this system.
func runAsGroup(command *exec.Cmd) error { return command.Run() }
