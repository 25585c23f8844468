//go:build unix

package emulator

import (
	"os"

	"golang.org/x/sys/unix"
)

// share lifts the lock that a driver puts on a terminal. One that is killed would
// leave it for good, since the emulator keeps the terminal open.
func share(terminal *os.File) {
	_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCNXCL, 0) // the next driver reports a failure
}
