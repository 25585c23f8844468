// Package link carries bytes to a robot over a serial port or TCP without ever
// blocking. It connects in the background, and again whenever the cable is back.
// It knows no protocol.
package link

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"go.bug.st/serial"
)

// Line is a stream of bytes, as a driver needs it.
type Line interface {
	// Read returns the bytes that have come since the last call. It returns an
	// error while the line is down, and at least once for each break.
	Read() ([]byte, error)

	// Write sends bytes, or drops them if the line is down.
	Write([]byte)

	// SetBaud changes the rate of a serial port.
	SetBaud(int)

	// Close waits a moment for what was written, and lets go.
	Close() error
}

const (
	redialPause  = 200 * time.Millisecond // between attempts to connect
	closeTimeout = 300 * time.Millisecond // how long Close waits for the last writes

	// A line counts as broken when more than maxWrites writes, or maxUnread bytes, are waiting. Old
	// commands must not be obeyed late.
	maxWrites = 16
	maxUnread = 1 << 16
)

var errClogged = errors.New("it takes no more bytes")

type line struct {
	address string
	closing chan struct{}
	closed  chan struct{}

	mutex  sync.Mutex
	baud   int
	device io.ReadWriteCloser // nil while the line is down
	writes chan []byte
	unread []byte
	err    error // why the line is down, or last was
	broke  bool  // the line has been down since the last Read
}

// Check refuses an address that is a bare number.
func Check(address string) error {
	if strings.Trim(address, "0123456789") == "" {
		return fmt.Errorf("port %s is neither a device nor an address; write it as in localhost:%[1]s", address)
	}
	return nil
}

// Open returns the line to a serial port, as in "/dev/ttyUSB0", or to a TCP
// address, as in "localhost:8101".
func Open(address string, baud int) Line {
	l := &line{
		address: address, baud: baud, err: errors.New("it is being opened"),
		closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go l.run()
	return l
}

func (l *line) run() {
	defer close(l.closed)
	for {
		device, err := l.dial()
		if err == nil {
			err = l.carry(device)
		}

		l.mutex.Lock()
		l.device, l.unread = nil, nil
		l.err, l.broke = err, true
		l.mutex.Unlock()

		select {
		case <-l.closing:
			return
		case <-time.After(redialPause):
		}
	}
}

func (l *line) dial() (io.ReadWriteCloser, error) {
	address, tcp := strings.CutPrefix(l.address, "tcp://")
	if tcp || strings.Contains(address, ":") && !strings.Contains(address, "/") {
		return net.DialTimeout("tcp", address, time.Second)
	}

	l.mutex.Lock()
	mode := &serial.Mode{BaudRate: l.baud}
	l.mutex.Unlock()

	port, err := openAlone(address, mode)
	if refusal, ok := errors.AsType[*serial.PortError](err); ok && refusal.Code() == serial.PermissionDenied {
		return nil, fmt.Errorf("%w; add yourself to the group that owns it, usually dialout", err)
	} else if ok && refusal.Code() == serial.PortBusy {
		return nil, errInUse
	}
	return port, err
}

var errInUse = errors.New("another program has the port open; end that one")

// carry moves bytes until the device fails or the line is closed.
func (l *line) carry(device io.ReadWriteCloser) error {
	writes := make(chan []byte, maxWrites)
	failed := make(chan error, 2)
	l.mutex.Lock()
	l.device, l.writes = device, writes
	l.mutex.Unlock()

	var reading sync.WaitGroup
	defer reading.Wait()
	defer l.hangUp(device)
	reading.Go(func() { failed <- l.receive(device) })

	for {
		select {
		case err := <-failed:
			return err
		case bytes := <-writes:
			if l.clogged() {
				return errClogged
			}
			if _, err := device.Write(bytes); err != nil {
				return err
			}
		case <-l.closing:
			if len(writes) == 0 {
				return net.ErrClosed
			}
		}
	}
}

// clogged reports whether Write has given up the device that carry has.
func (l *line) clogged() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.device == nil
}

// hangUp closes a device. Only the goroutine that writes may do so, since a serial port is a bare file
// descriptor: a write after its close would go into whichever file has been given that number.
func (l *line) hangUp(device io.Closer) {
	l.mutex.Lock()
	l.device = nil
	l.mutex.Unlock()
	_ = device.Close() // nothing is left to do with it
}

func (l *line) receive(device io.Reader) error {
	buffer := make([]byte, 4096)
	for {
		count, err := device.Read(buffer)
		if err != nil || count == 0 {
			return errors.New("it was disconnected")
		}

		l.mutex.Lock()
		l.unread = append(l.unread, buffer[:count]...)
		flooded := len(l.unread) > maxUnread
		l.mutex.Unlock()
		if flooded {
			return errors.New("it sends more than any robot does")
		}
	}
}

func (l *line) Read() ([]byte, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	if l.device == nil || l.broke {
		l.broke = false
		return nil, fmt.Errorf("no link on %s: %w", l.address, l.err)
	}
	bytes := l.unread
	l.unread = nil
	return bytes, nil
}

func (l *line) Write(bytes []byte) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.device == nil || len(bytes) == 0 {
		return
	}

	select {
	case l.writes <- bytes:
	default:
		interrupt(l.device) // carry then ends, and reports the break
		l.device, l.err = nil, errClogged
	}
}

// interrupt ends a write that is blocked. A device that fails this fails that write too.
func interrupt(device io.Writer) {
	switch device := device.(type) {
	case net.Conn:
		_ = device.SetWriteDeadline(time.Now())
	case serial.Port:
		_ = device.ResetOutputBuffer()
	}
}

func (l *line) SetBaud(baud int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	l.baud = baud
	if port, ok := l.device.(serial.Port); ok {
		_ = port.SetMode(&serial.Mode{BaudRate: baud}) // a port that fails this fails to read too
	}
}

func (l *line) Close() error {
	close(l.closing)
	select {
	case <-l.closed:
		return nil
	case <-time.After(closeTimeout):
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.device != nil {
		return fmt.Errorf("the last command may not have left %s", l.address)
	}
	return nil
}
