//go:build !linux

// Package child sets how a child process relates to the life of this one.
package child

import "os/exec"

// Detach works only on Linux.
func Detach(*exec.Cmd) {}

// Bind works only on Linux.
func Bind(*exec.Cmd) {}
