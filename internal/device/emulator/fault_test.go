package emulator_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/emulator"
)

// A fault lasts from onset to repair, while the robot drives across a room.
const onset, repair = 8 * time.Second, 14 * time.Second

const room = `
site: {bounds: [0, 0, 12, 4], walls: [[0, 0, 9, 0], [9, 0, 9, 4], [9, 4, 0, 4], [0, 4, 0, 0]]}
robots: [{model: robot.yaml, start: [8.2, 2, 3.14]}]
missions: [{task: {sequence: [goto: {at: [0.8, 2]}, goto: {at: [3, 1]}]}}]
limit: 2m
`

type fault struct {
	begin func(*rig)
	stops bool
	named map[string]string // by kind
}

func both(words string) map[string]string {
	return map[string]string{"pioneer": words, "arduino": words}
}

// frontSonar looks ahead on both robots.
var frontSonar = map[string]int{"pioneer": 3, "arduino": 2}

var faults = map[string]fault{
	"corrupt bytes": {named: both("corrupt"), begin: func(r *rig) {
		random := rand.New(rand.NewPCG(1, 2))
		r.spoil = func(bytes []byte) []byte {
			for i := range bytes {
				if random.IntN(150) == 0 {
					bytes[i] ^= 1 << random.IntN(8)
				}
			}
			return bytes
		}
	}},
	"split and joined packets": {named: both("split or joined"), begin: func(r *rig) {
		random, held := rand.New(rand.NewPCG(1, 2)), []byte{}
		r.spoil = func(bytes []byte) []byte {
			held = append(held, bytes...)
			count := min(len(held), random.IntN(2*len(held)+2))
			bytes, held = held[:count], held[count:]
			return bytes
		}
	}},
	"silence": {stops: true, named: both("is silent"), begin: func(r *rig) {
		r.spoil = func([]byte) []byte { return nil }
	}},
	"a pulled cable": {stops: true, named: both("no link"), begin: func(r *rig) { r.pulled = true }},
	"a reset controller": {stops: true, named: both("was reset"),
		begin: func(r *rig) { r.firmware.Reset(onset) }},
	"a dead sonar": {
		stops: true, named: map[string]string{"pioneer": "sonar 3 gives no reading",
			"arduino": "sonar 2 is dead"},
		begin: func(r *rig) { r.sonars[frontSonar[r.kind]] = math.NaN() },
	},
	"a stuck sonar": {stops: true, named: both("is stuck at"), begin: func(r *rig) {
		echoes, _ := r.devices.Sonar.Echoes()
		r.sonars[frontSonar[r.kind]] = min(echoes[frontSonar[r.kind]].Range, 2.9)
	}},
}

func TestEachFaultIsRiddenThroughOrStopsTheRobotAndIsNamed(t *testing.T) {
	for name, f := range faults {
		for _, kind := range kinds {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, kind, room)
				r.each = func(now time.Duration) { f.play(r, now) }
				r.play()

				if !slices.ContainsFunc(r.said, func(s string) bool { return strings.Contains(s, f.named[kind]) }) {
					t.Errorf("the skills said only %q", slices.Compact(slices.Sorted(slices.Values(r.said))))
				}
				r.expectNoJump()
			})
		}
	}
}

func (f fault) play(r *rig, now time.Duration) {
	switch now {
	case onset:
		if r.asked.Linear < 0.2 {
			r.t.Fatalf("it is not driving, but at %v", r.asked)
		}
		f.begin(r)
	case onset + 520*time.Millisecond: // this comes before the skills' turn, so it sees 500 ms
		if f.stops && r.asked != (hardware.Velocity{}) {
			r.t.Errorf("after half a second the wheels are told %v", r.asked)
		}
	case repair:
		if lasting := r.pulled || r.spoil != nil || len(r.sonars) > 0; f.stops && lasting && !r.AtRest() {
			r.t.Error("the robot has not stopped")
		}
		_, note := r.devices.Link.Health()
		r.said = append(r.said, note)
		r.pulled, r.spoil = false, nil
		clear(r.sonars)
	}
}

// expectNoJump checks that the belief never leaps away from the truth. It may
// catch up with motion that went unseen.
func (r *rig) expectNoJump() {
	for i, s := range r.samples[1:] {
		if growth := s.Error() - r.samples[i].Error(); growth > 0.1 {
			r.t.Errorf("at %s the pose's error grows by %.2f m", s.Time, growth)
		}
	}
}

func TestAConnectionThatWasLeftOpenIsClosedFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pioneer", room)
	r.each = func(now time.Duration) {
		if now == 0 {
			r.baud, r.robotBaud = 9600, 9600
			r.firmware.Step(0, []byte("\xfa\xfb\x03\x00\x00\x00\xfa\xfb\x03\x01\x00\x01\xfa\xfb\x03\x02\x00\x02"+
				"\xfa\xfb\x06\x01\x3b\x01\x00\x02\x3b"))
		}
	}
	if r.play().Time > 40 {
		t.Error("it took long to connect")
	}
}

func TestThePioneersButtonLatchesAndItsBatteryWarns(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pioneer", room)
	r.each = func(now time.Duration) {
		firmware := r.firmware.(*emulator.Pioneer)
		firmware.Pressed, firmware.Volts = now >= onset && now < onset+time.Second, 11.1

		if now == repair {
			if !r.AtRest() || !slices.Contains(r.said, "the emergency stop is latched") {
				t.Errorf("the skills said %q", r.said)
			}
			r.release()
		}
	}
	r.play()
	if !slices.Contains(r.said, "the battery is low; charge it") {
		t.Errorf("the skills said %q", r.said)
	}
}

func TestAHandshakeThatLosesAnyPacketIsTriedAgain(t *testing.T) {
	for lost := range 8 {
		r, packets := newRig(t, "pioneer", room), 0
		lose := func(bytes []byte) []byte {
			if len(bytes) > 0 {
				packets++
				if packets == lost+1 {
					return nil
				}
			}
			return bytes
		}
		r.spoil, r.each = lose, func(time.Duration) { r.toRobot = lose(r.toRobot) }
		r.scenario.Missions[0].Task = r.scenario.Missions[0].Task[:2]
		r.play()
	}
}

func TestASonarThatKeepsItsRangeToAWallIsNotStuck(t *testing.T) {
	t.Parallel()
	r := newRig(t, "arduino", "")
	r.scenario.World.Noiseless = true
	r.play()
}
