package arduino_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/arduino"
)

// fakeBoard is a line on which a test speaks for a board, whose tick is a millimetre.
type fakeBoard struct {
	hardware.Devices
	now    time.Duration
	unread []byte
	heard  string
}

func (s *fakeBoard) Read() ([]byte, error) { return s.unread, nil }
func (s *fakeBoard) Write(bytes []byte)    { s.heard = string(bytes) }
func (*fakeBoard) SetBaud(int)             {}
func (*fakeBoard) Close() error            { return nil }

func (s *fakeBoard) say(bytes []byte) {
	s.now, s.unread = s.now+20*time.Millisecond, bytes
	s.Link.Exchange()
}

func (s *fakeBoard) count(left, right int) {
	s.say(fmt.Appendf(nil, "OK\r\n%d %d\r\n", left, right))
}

func connect(pins ...string) *fakeBoard {
	s := &fakeBoard{}
	s.Devices = arduino.Over(s, hardware.Config{
		Now: func() time.Duration { return s.now }, Speed: hardware.Velocity{Linear: 0.5, Angular: 1},
		Sonars: make([]hardware.Mount, len(pins)), MaxRange: 3, Options: map[string][]string{
			"wheel_radius": {fmt.Sprint(0.5 / math.Pi)}, "ticks_per_turn": {"1000"},
			"wheel_separation": {"0.2"}, "sonar_pins": pins,
		},
	})
	for s.heard == "" {
		s.say(nil)
	}
	return s
}

func TestTheBootloaderIsLeftAlone(t *testing.T) {
	s := connect()
	if s.now < time.Second {
		t.Errorf("the first request went out after %s", s.now)
	}

	var longestQuiet time.Duration
	for spokeAt := s.now; s.now < 10*time.Second; s.say(nil) {
		if s.heard != "" {
			s.heard, longestQuiet, spokeAt = "", max(longestQuiet, s.now-spokeAt), s.now
		}
	}
	if longestQuiet < 5*time.Second {
		t.Errorf("a board that does not answer is left alone for only %s", longestQuiet)
	}
}

func TestTheStockSketchIsNamed(t *testing.T) {
	s := connect()
	s.say([]byte("Invalid Command\r\nInvalid Command\r\n"))
	if _, err := s.Wheels.Odometry(); err == nil || !strings.Contains(err.Error(), "USE_BASE") {
		t.Errorf("got %v", err)
	}
}

func TestASpeedBelowOneTickAFrameIsRightOnAverage(t *testing.T) {
	s, left, right := connect(), 0, 0
	s.count(0, 0)
	for range 30 {
		if err := s.Wheels.Drive(hardware.Velocity{Linear: 0.009, Angular: 0.03}); err != nil {
			t.Fatal(err)
		}
		s.count(0, 0)

		var l, r int
		if _, err := fmt.Sscanf(s.heard, "m %d %d\re\r", &l, &r); err != nil {
			t.Fatal(s.heard, err)
		}
		left, right = left+l, right+r
	}
	if left != 6 || right != 12 {
		t.Errorf("in a second of frames the wheels turn %d and %d mm", left, right)
	}
}

func TestCountsMayWrapRoundBeCorruptOrStartAgain(t *testing.T) {
	s := connect()
	for _, ticks := range []int{math.MaxInt32 - 4, math.MinInt32 + 5, 777, math.MinInt32 + 15, 2, 12} {
		s.count(ticks, ticks)
	}
	if o, err := s.Wheels.Odometry(); math.Abs(o.X-0.03) > 1e-9 || err != nil {
		t.Errorf("got %+v, %v", o, err)
	}
}

// FuzzReplies checks that no bytes make the pose leap, or keep the driver from recovering.
func FuzzReplies(f *testing.F) {
	f.Add([]byte("OK\r\n0 0\r\nOK\r\n9 9\r\n55\r\nOK\r\n99999 9\r\n0\r\n"), 9)
	f.Add([]byte("Invalid Command\r\n\r\n\r\n- +\r\n"), 1)

	f.Fuzz(func(t *testing.T, bytes []byte, size int) {
		s := connect("7")
		for piece := range slices.Chunk(bytes, max(size, 1)) {
			s.say(piece)
			if o, _ := s.Wheels.Odometry(); !(math.Hypot(o.X, o.Y) <= 3*s.now.Seconds()) {
				t.Fatalf("after %s it is at %+v", s.now, o)
			}
		}

		for range 400 { // long enough to wait for a bootloader
			reply := map[string]string{"m 0 0\re\r": "OK\r\n5 5\r\n",
				"m 0 0\re\rp 7\r": "OK\r\n5 5\r\n50\r\n"}[s.heard]
			s.heard = ""
			s.say([]byte(reply))
		}
		if echoes, err := s.Sonar.Echoes(); err != nil || echoes[0].Range != 0.505 {
			t.Errorf("it ends with %v, %v", echoes, err)
		}
	})
}

func TestABoardThatWasResetMayHaveCoasted(t *testing.T) {
	s := connect()
	for ticks := 0; ticks <= 900; ticks += 10 {
		s.count(ticks, ticks)
	}
	s.now += 2500 * time.Millisecond
	s.count(1, 0)
	if o, _ := s.Wheels.Odometry(); math.Abs(o.X-0.9) > 1e-9 {
		t.Errorf("got %+v", o)
	}
}
