package link_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/hardware/link"
	"github.com/milou-robot/milou/internal/device/emulator"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

func says(line link.Line, want string) func() bool {
	return func() bool {
		bytes, err := line.Read()
		return strings.Contains(fmt.Sprint(string(bytes), err), want)
	}
}

func TestACableCanBePulledAndPluggedInAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "usb-0:1.0")
	line := link.Open(path, 9600)
	eventually(t, "it says that there is no port", says(line, "no such file"))

	for range 2 {
		terminal, err := emulator.OpenTerminal()
		if err != nil {
			t.Fatal(err)
		}
		terminal.LinkFrom(path)
		eventually(t, "it connects", says(line, "<nil>"))

		terminal.Write([]byte("\r"))
		eventually(t, "it reads", says(line, "\r"))
		line.Write([]byte("\n"))
		eventually(t, "it writes", func() bool { return string(terminal.Read()) == "\n" })

		if err := terminal.Close(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "it notices the break", says(line, "no link on "+path))
	}
	if err := line.Close(); err != nil {
		t.Error(err)
	}
}

func TestTheLastWordsLeaveOverTCP(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })

	line := link.Open(listener.Addr().String(), 0)
	robot, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "it connects", says(line, "<nil>"))

	line.Write([]byte("stop"))
	_ = line.Close() // a slow computer may not confirm it in time
	if heard, err := io.ReadAll(robot); string(heard) != "stop" {
		t.Errorf("the robot heard %q, %v", heard, err)
	}
}

func TestAPortIsNeitherSharedNorInherited(t *testing.T) {
	terminal, err := emulator.OpenTerminal()
	if err != nil {
		t.Fatal(err)
	}
	first := link.Open(terminal.Port, 9600)
	eventually(t, "the first connects", says(first, "<nil>"))
	second := link.Open(terminal.Port, 9600)
	eventually(t, "the second is refused", says(second, "another program has the port open"))

	inherited, err := exec.Command("ls", "-l", "/proc/self/fd").Output()
	if err != nil || strings.Contains(string(inherited), terminal.Port+"\n") {
		t.Errorf("a child has %s, %v", inherited, err)
	}
	if err := errors.Join(first.Close(), second.Close(), terminal.Close()); err != nil {
		t.Error(err)
	}
}
