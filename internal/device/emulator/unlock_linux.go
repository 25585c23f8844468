package emulator

import (
	"os"

	"golang.org/x/sys/unix"
)

// unlock lifts the exclusive lock that a driver puts on a terminal. A driver that is killed would
// leave the lock for good, since the emulator keeps the terminal open. It reports whether there was a lock.
func unlock(terminal *os.File) bool {
	locked, _ := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGEXCL)
	_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCNXCL, 0) // the next driver reports a failure
	return locked != 0
}
