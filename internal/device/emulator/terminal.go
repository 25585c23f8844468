package emulator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Terminal is the robot's end of a pseudo-terminal.
type Terminal struct {
	// Port is the path of the driver's end.
	Port string

	robotEnd, driverEnd *os.File
	link                string
	writes              chan []byte

	mutex  sync.Mutex
	unread []byte
}

// OpenTerminal makes a pseudo-terminal.
func OpenTerminal() (*Terminal, error) {
	robotEnd, driverEnd, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot make a pseudo-terminal: %w", err)
	}

	// The driver's end stays open, so that drivers can come and go.
	t := &Terminal{
		Port: driverEnd.Name(), robotEnd: robotEnd, driverEnd: driverEnd, writes: make(chan []byte, 64),
	}
	if _, err := term.MakeRaw(int(driverEnd.Fd())); err != nil {
		return nil, errors.Join(err, t.Close())
	}

	go t.receive()
	go func() {
		for bytes := range t.writes {
			_, _ = robotEnd.Write(bytes) // as on a cable, no one need be listening
		}
	}()
	return t, nil
}

// LinkFrom makes a symbolic link from a path to the terminal. It does nothing if the path is under /dev
// or is HOST:PORT, or if anything is there but the link of an emulator that has gone.
func (t *Terminal) LinkFrom(path string) {
	onNetwork := strings.Contains(path, ":") && !strings.Contains(path, "/")
	if path == "" || onNetwork || strings.HasPrefix(path, "/dev/") {
		return
	}
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(target, "/dev/pts/") {
		if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) || target == t.Port {
			_ = os.Remove(path) // if it stays, so does the terminal's own name
		}
	}
	if os.Symlink(t.Port, path) == nil {
		t.Port, t.link = path, path
	}
}

func (t *Terminal) receive() {
	buffer := make([]byte, 4096)
	for {
		count, err := t.robotEnd.Read(buffer)
		if err != nil {
			return
		}
		t.mutex.Lock()
		t.unread = append(t.unread, buffer[:count]...)
		t.mutex.Unlock()
	}
}

// Opened reports whether a driver has opened the port since the last call.
func (t *Terminal) Opened() bool { return unlock(t.driverEnd) }

// Read returns the bytes that have come since the last call.
func (t *Terminal) Read() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	bytes := t.unread
	t.unread = nil
	return bytes
}

// Write sends bytes, or drops them if no one has been reading.
func (t *Terminal) Write(bytes []byte) {
	if len(bytes) == 0 {
		return
	}
	select {
	case t.writes <- bytes:
	default:
	}
}

// Close ends the terminal, which a driver sees as a pulled cable.
func (t *Terminal) Close() (err error) {
	close(t.writes)
	if t.link != "" {
		err = os.Remove(t.link)
	}
	err = errors.Join(err, t.robotEnd.Close())
	_, _ = t.driverEnd.Write([]byte{0}) // the robot's end stays open until its reader wakes
	return errors.Join(err, t.driverEnd.Close())
}
