//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// jobSignals keeps a shell from leaving a robot driving. It returns Ctrl-Z's
// signal, and ignores those for a closed pipe and for reading in the background.
func jobSignals() []os.Signal {
	signal.Ignore(syscall.SIGTTIN, syscall.SIGPIPE)
	return []os.Signal{syscall.SIGTSTP}
}
