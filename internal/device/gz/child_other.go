//go:build !linux

package gz

import "os/exec"

// Detach works only on Linux.
func Detach(*exec.Cmd) {}

// Bind works only on Linux.
func Bind(*exec.Cmd) {}
