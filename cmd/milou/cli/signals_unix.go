//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// jobSignals keeps a shell's job control from leaving a robot driving. It returns Ctrl-Z's signal,
// for the caller to stop on, and ignores the signals for a closed pipe and for reading in the
// background.
func jobSignals() []os.Signal {
	signal.Ignore(syscall.SIGTTIN, syscall.SIGPIPE)
	return []os.Signal{syscall.SIGTSTP}
}
