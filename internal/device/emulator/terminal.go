package emulator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Terminal is the robot's end of a pseudo-terminal.
type Terminal struct {
	// Port is the path of the driver's end.
	Port string

	near, far *os.File
	link      string
	writes    chan []byte

	mutex  sync.Mutex
	unread []byte
}

// OpenTerminal makes a pseudo-terminal.
func OpenTerminal() (*Terminal, error) {
	near, far, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot make a pseudo-terminal: %w", err)
	}

	// The far end stays open, so that drivers can come and go.
	t := &Terminal{Port: far.Name(), near: near, far: far, writes: make(chan []byte, 64)}
	if _, err := term.MakeRaw(int(far.Fd())); err != nil {
		return nil, errors.Join(err, t.Close())
	}

	go t.receive()
	go func() {
		for bytes := range t.writes {
			_, _ = near.Write(bytes) // as on a cable, no one need be listening
		}
	}()
	return t, nil
}

// LinkFrom makes a path lead to the terminal, if that is no device's and nothing
// is there but the link of an emulator that has gone.
func (t *Terminal) LinkFrom(path string) {
	if !filepath.IsAbs(path) || strings.HasPrefix(path, "/dev/") {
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
		count, err := t.near.Read(buffer)
		if err != nil {
			return
		}
		t.mutex.Lock()
		t.unread = append(t.unread, buffer[:count]...)
		t.mutex.Unlock()
	}
}

// Read returns the bytes that have come since the last call.
func (t *Terminal) Read() []byte {
	share(t.far)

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

// Close pulls the cable.
func (t *Terminal) Close() (err error) {
	close(t.writes)
	if t.link != "" {
		err = os.Remove(t.link)
	}
	err = errors.Join(err, t.near.Close())
	_, _ = t.far.Write([]byte{0}) // the near end stays open until its reader wakes
	return errors.Join(err, t.far.Close())
}
