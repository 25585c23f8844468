//go:build !linux

package gz

import "os/exec"

// Detach does nothing, except on Linux.
func Detach(*exec.Cmd) {}

// Bind does nothing, except on Linux.
func Bind(*exec.Cmd) {}

// RestoreTimerSlack does nothing, except on Linux.
func RestoreTimerSlack() {}
