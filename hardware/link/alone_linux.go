package link

import (
	"errors"
	"os"
	"strconv"
	"syscall"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

// lockedPort is a serial port with a lock on its device.
type lockedPort struct {
	serial.Port
	lock *os.File
}

func (p lockedPort) Close() error { return errors.Join(p.Port.Close(), p.lock.Close()) }

// openAlone opens a port that no other program has, and that no child process will inherit. The library's own
// exclusive mode does not bind root, so the device is locked too.
func openAlone(path string, mode *serial.Mode) (serial.Port, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return serial.Open(path, mode) // which says why in the library's terms
	}
	exclusive, _ := unix.IoctlGetInt(int(lock.Fd()), unix.TIOCGEXCL) // it is 0 for what is no terminal
	if exclusive != 0 || errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return nil, errors.Join(errInUse, lock.Close())
	}

	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	port, err := serial.Open(path, mode)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	closeOnExec(lock)
	return lockedPort{port, lock}, nil
}

// closeOnExec marks every descriptor of a device, since the library hides its own.
func closeOnExec(device *os.File) {
	const folder = "/proc/self/fd/"

	wanted, _ := device.Stat()
	open, _ := os.ReadDir(folder) // with no list, the lock still keeps others out
	for _, entry := range open {
		if file, err := os.Stat(folder + entry.Name()); err == nil && os.SameFile(file, wanted) {
			descriptor, _ := strconv.Atoi(entry.Name())
			syscall.CloseOnExec(descriptor)
		}
	}
}
