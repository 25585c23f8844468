package emulator_test

import (
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/hardware/link"
	"github.com/milou-robot/milou/internal/device/emulator"
)

// steppedLine waits for the bytes that are on their way, so that a real terminal
// can be used in virtual time.
type steppedLine struct {
	link.Line
	t               *testing.T
	coming, leaving int
}

func await(t *testing.T, count *int, read func() []byte) (bytes []byte) {
	for deadline := time.Now().Add(time.Minute); len(bytes) < *count; time.Sleep(10 * time.Microsecond) {
		bytes = append(bytes, read()...)
		if time.Now().After(deadline) {
			t.Fatal("bytes were lost on the terminal")
		}
	}
	*count = 0
	return bytes
}

func (s *steppedLine) Read() ([]byte, error) {
	return await(s.t, &s.coming, func() []byte { bytes, _ := s.Line.Read(); return bytes }), nil
}

func (s *steppedLine) Write(bytes []byte) {
	s.leaving += len(bytes)
	s.Line.Write(bytes)
}

// plug puts a pseudo-terminal between the driver and the emulator.
func (r *rig) plug() *rig {
	terminal, err := emulator.OpenTerminal()
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = terminal.Close() })

	line := &steppedLine{Line: link.Open(terminal.Port, 9600), t: r.t}
	await(r.t, new(1), func() []byte {
		if _, err := line.Line.Read(); err != nil {
			return nil
		}
		return []byte{0}
	})

	r.line, r.carry = line, func(step func([]byte) []byte) {
		sent := step(await(r.t, &line.leaving, terminal.Read))
		line.coming += len(sent)
		terminal.Write(sent)
	}
	return r
}

func TestTheFactoryStoryThroughThePioneerDriver(t *testing.T) {
	t.Parallel()
	var goals []string
	for _, intention := range newRig(t, "pioneer", examples.Factory).plug().play().Intentions {
		goals = append(goals, intention.Goal)
	}
	if order := strings.Join(goals, " "); order != "A B A Lab" {
		t.Errorf("the order is %s", order)
	}
}

func TestAnErrandThroughTheArduinoDriver(t *testing.T) {
	t.Parallel()
	if result := newRig(t, "arduino", "").plug().play(); result.Distance < 15 {
		t.Errorf("it drove %g m", result.Distance)
	}
}
