package link

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"

	"go.bug.st/serial"
)

// slowPort is a serial port whose writes block until its output is dropped.
type slowPort struct {
	serial.Port
	dropped, closed chan struct{}
	writes, late    int
}

func (p *slowPort) Read([]byte) (int, error) { <-p.closed; return 0, io.EOF }
func (p *slowPort) ResetOutputBuffer() error { close(p.dropped); return nil }
func (p *slowPort) Close() error             { close(p.closed); return nil }

func (p *slowPort) Write(bytes []byte) (int, error) {
	p.writes++
	select {
	case <-p.closed:
		p.late++
	case <-p.dropped:
	}
	return len(bytes), nil
}

func TestAPortThatClogsGetsNoOldCommandAndNoWriteAfterItsClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, port := &line{}, &slowPort{dropped: make(chan struct{}), closed: make(chan struct{})}
		ended := make(chan error, 1)
		go func() { ended <- l.carry(port) }()
		for range maxWrites + 5 {
			synctest.Wait()
			l.Write([]byte("go"))
		}
		if err := <-ended; !errors.Is(err, errClogged) || port.writes != 1 || port.late != 0 {
			t.Errorf("it ended with %v after %d writes, %d of them to a closed port", err, port.writes, port.late)
		}
	})
}
