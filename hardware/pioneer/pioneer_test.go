package pioneer_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/pioneer"
	"github.com/milou-robot/milou/internal/device/p2os"
)

// fakeRobot is a line on which a test speaks for the robot.
type fakeRobot struct {
	hardware.Devices
	now           time.Duration
	unread, heard []byte
}

func (s *fakeRobot) Read() ([]byte, error) { return s.unread, nil }
func (s *fakeRobot) Write(bytes []byte)    { s.heard = append(s.heard, bytes...) }
func (*fakeRobot) SetBaud(int)             {}
func (*fakeRobot) Close() error            { return nil }

func (s *fakeRobot) say(payload ...byte) {
	s.now, s.unread = s.now+100*time.Millisecond, p2os.Frame(payload...)
	s.Link.Exchange()
}

func connect(subtype string) *fakeRobot {
	s := &fakeRobot{}
	s.Devices = pioneer.Over(s, hardware.Config{
		Now: func() time.Duration { return s.now }, Speed: hardware.Velocity{Linear: 1, Angular: 1},
		Sonars: make([]hardware.Mount, 1), MaxRange: 6, Options: map[string][]string{"bumpers": {"front"}},
	})
	s.say(0)
	s.say(1)
	s.say([]byte("\x02name\x00Pioneer\x00" + subtype + "\x00")...)
	return s
}

func (s *fakeRobot) report(fixed p2os.Fixed, readings ...p2os.Reading) {
	fixed.Type, fixed.Flags = p2os.Moving, p2os.MotorsOn
	s.say(p2os.Status{Fixed: fixed, Readings: readings}.Payload()...)
}

func TestUnitsGoBySubtypeAndPositionsWrapRound(t *testing.T) {
	for subtype, want := range map[string]string{
		"p3dx-sh": "0.200 -0.100 0.150 0.280 1.000",
		"p3dx":    "0.097 -0.049 0.150 0.280 1.000",
		"P2DX":    "0.168 -0.084 0.150 0.280 0.268",
	} {
		s := connect(subtype)
		s.report(p2os.Fixed{X: p2os.Wrap - 50, Y: 30})
		s.report(p2os.Fixed{X: 1<<15 | 150, Y: p2os.Wrap - 70, LeftSpeed: 100, RightSpeed: 200},
			p2os.Reading{Range: 1000}, p2os.Reading{Sonar: 15, Range: 1})

		o, err := s.Wheels.Odometry()
		echoes, _ := s.Sonar.Echoes()
		got := fmt.Sprintf("%.3f %.3f %.3f %.3f %.3f", o.X, o.Y, o.Velocity.Linear, o.Velocity.Angular,
			echoes[0].Range)
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v", subtype, got, err)
		}
	}
}

func TestAnUnknownSubtypeIsNeverOpened(t *testing.T) {
	s := connect("seekur")
	err := s.Wheels.Drive(hardware.Velocity{Linear: 1})
	if !strings.Contains(fmt.Sprint(err), `"seekur"`) || bytes.Contains(s.heard, p2os.Command(p2os.Open, 1)) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyFittedBumpersCount(t *testing.T) {
	s := connect("p3dx-sh")
	s.report(p2os.Fixed{Left: 0b111, Right: 0b10})
	if contact, _ := s.Bumpers.Contact(); !contact.Front || contact.Rear || !contact.Stalled {
		t.Errorf("got %+v", contact)
	}
}

func TestAVelocityThatIsNotRenewedBecomesAStop(t *testing.T) {
	s := connect("p3dx-sh")
	s.report(p2os.Fixed{})
	s.report(p2os.Fixed{})
	s.now += 50 * time.Millisecond
	if err := s.Wheels.Drive(hardware.Velocity{Linear: 0.3}); !bytes.Contains(s.heard,
		p2os.Command(p2os.Vel, 300)) {
		t.Fatal(err, s.heard)
	}

	s.heard = nil
	for range 3 {
		s.report(p2os.Fixed{})
	}
	if !bytes.Contains(s.heard, p2os.Command(p2os.Vel, 0)) {
		t.Errorf("it sent % X", s.heard)
	}
}

func TestABacklogFromAnEarlierConnectionIsAnsweredOnce(t *testing.T) {
	s := &fakeRobot{}
	s.Devices = pioneer.Over(s, hardware.Config{Now: func() time.Duration { return s.now }})
	s.unread = bytes.Repeat(p2os.Frame(p2os.Status{Fixed: p2os.Fixed{Type: p2os.Moving}}.Payload()...), 40)
	s.Link.Exchange()
	if closes := bytes.Count(s.heard, p2os.Frame(p2os.Close)); closes != 1 {
		t.Errorf("it closed the connection %d times", closes)
	}
}
