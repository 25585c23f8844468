// Package arduino drives a robot whose Arduino runs the ROSArduinoBridge firmware: two wheels with
// encoders, and ping sonars. It has been run only against an emulator.
package arduino

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/internal/linkhealth"
	"github.com/milou-robot/milou/hardware/link"
)

// Driver is the driver that robot files call "arduino".
var Driver = hardware.Driver{
	Name: "arduino",
	Options: []hardware.Option{
		{Name: "port", Help: "a serial port, as in /dev/ttyUSB0"},
		{Name: "baud", Help: "the port's rate", Default: "57600", Least: 300, Most: 2e6},
		{Name: "wheel_radius", Help: "in metres", Least: 0.01, Most: 0.5},
		{Name: "wheel_separation", Help: "in metres, between the middles of the tyres", Least: 0.05, Most: 2},
		{Name: "ticks_per_turn", Help: "an encoder's count for one turn of its wheel", Least: 10, Most: 1e6},
		{Name: "sonar_pins", Help: "each sonar's pin, in the order of the mounts", PerSonar: true, Most: 99},
	},
	Check: check,
	Open: func(config hardware.Config) (hardware.Devices, error) {
		return Over(link.Open(config.Text("port"), int(config.Number("baud"))), config), nil
	},
}

func check(config hardware.Config) error {
	pins := config.Options["sonar_pins"]
	if len(pins) > maxSonars {
		return fmt.Errorf("an Arduino can ping %d sonars often enough, and not %d", maxSonars, len(pins))
	}
	for i, pin := range pins {
		if number, err := strconv.Atoi(pin); err != nil || strconv.Itoa(number) != pin ||
			slices.Index(pins, pin) < i {
			return fmt.Errorf("each of sonar_pins must be a different whole number, and %s is not", pin)
		}
	}
	return link.Check(config.Text("port"))
}

const (
	// frameRate is the rate of the firmware's speed loop, in Hz. A speed is whole ticks in a frame.
	frameRate = 30

	// The sonars are shared out over roundsPerSweep rounds. Each round also has a motor command and
	// a request for the encoders' counts. A ping takes up to 30 ms.
	roundsPerSweep = 3
	maxSonars      = 6

	// roundTimeout is how long a round's replies may take.
	roundTimeout = 150 * time.Millisecond

	// maxSilence is how long the board may go without completing a valid round.
	maxSilence = 350 * time.Millisecond

	// Opening the port resets the board, whose bootloader waits 0.8 s for a byte. One byte holds a Mega 2560
	// there until the line has been quiet for 5 s. So the driver waits for resetTime, and leaves a board that
	// has not answered in tryTime alone for quietTime.
	resetTime, tryTime, quietTime = 1100 * time.Millisecond, 2 * time.Second, 5500 * time.Millisecond

	// commandLife is how long a velocity holds without a call to Drive.
	commandLife = 250 * time.Millisecond
)

// robot is the devices of one board. It talks in rounds: it sends some requests
// together, and waits for all their replies.
type robot struct {
	linkhealth.Monitor
	config  hardware.Config
	line    link.Line
	lineErr error // why the line is down; nil while it is up

	round      round
	askedAt    time.Duration // when the present round was sent
	answeredAt time.Duration // when the last valid round was completed
	begun      bool          // Exchange has been called
	everHeard  bool
	triedFrom  time.Duration // when requests began to be sent, or will again
	refusedAt  time.Duration // when the sketch last refused a command for the motors

	odometer odometer
	sonars   *linkhealth.Sonars
	sonarOff bool
	nextPing int // the index of the sonar to ping next

	deadSonar   error // names the last sonar that did not answer
	suspectedAt time.Duration

	wanted    hardware.Velocity // the velocity last given to Drive
	wantedAt  time.Duration
	remainder [2]float64 // by wheel: the fraction of a tick that rounding has left over
}

// Over returns the devices of the board at the end of a line.
func Over(line link.Line, config hardware.Config) hardware.Devices {
	r := &robot{
		Monitor: linkhealth.Monitor{Now: config.Now}, config: config, line: line,
		askedAt: -time.Hour, answeredAt: -time.Hour, refusedAt: -time.Hour, suspectedAt: -time.Hour,
		sonars: linkhealth.NewSonars(config),
		odometer: odometer{
			metresPerTick: 2 * math.Pi * config.Number("wheel_radius") / config.Number("ticks_per_turn"),
			separation:    config.Number("wheel_separation"),
			maxSpeed:      config.Speed,
		},
	}
	return hardware.Devices{Wheels: r, Sonar: r, Link: r}
}

// Exchange implements hardware.Link.
func (r *robot) Exchange() {
	bytes, err := r.line.Read()
	r.lineErr = err
	if !r.begun {
		r.begun, r.triedFrom = true, r.Now()+resetTime
	}
	if err != nil {
		r.round, r.triedFrom = round{}, r.Now()+resetTime
		return
	}
	if r.leavesAlone() {
		r.round = round{}
		return
	}

	split := len(r.round.received) > 0
	answer, state := r.round.feed(bytes)
	switch {
	case state == complete:
		r.Reassembled = r.Reassembled || split
		r.onAnswer(answer)
	case state == refused:
		r.refusedAt = r.Now()
	case state == garbled && r.everHeard:
		r.Warn("corrupt replies from the board were dropped; check the cable")
	}

	// After a bad round, the rest of its replies are let pass before the next.
	if state == complete || (r.Now()-r.askedAt).Abs() >= roundTimeout {
		if sonar, hung := r.round.hungOn(); hung && r.Now()-r.askedAt < maxSilence { // or else Milou stalled
			r.suspect(sonar)
		}
		r.startRound()
	}
}

// leavesAlone reports whether nothing may be sent now, since the board may be in its bootloader.
func (r *robot) leavesAlone() bool {
	tried := r.askedAt - max(r.triedFrom, r.answeredAt, r.refusedAt, r.suspectedAt)
	if tried > tryTime {
		r.triedFrom = r.Now() + quietTime
	}
	r.triedFrom = min(r.triedFrom, r.Now()+quietTime) // the clock may jump back
	return r.Now() < r.triedFrom
}

func (r *robot) onAnswer(a answer) {
	r.answeredAt = r.Now()
	r.everHeard = true
	distance, warning := r.odometer.count(r.Now(), a.counts)
	if warning != "" {
		r.Warn(warning)
	}

	r.sonars.Advance(distance)
	for i, centimetres := range a.pings {
		if centimetres > 0 { // 0 is for a sonar that did not answer at all
			r.sonars.Record(r.round.pinged[i], (float64(centimetres)+0.5)/100)
		} else {
			r.suspect(r.round.pinged[i])
		}
	}
}

// suspect records that a sonar has not answered. The firmware waits a second for such a sonar, and
// does nothing else meanwhile.
func (r *robot) suspect(sonar int) {
	r.deadSonar = fmt.Errorf("sonar %d is dead: its ping hangs the board; check its wiring and pin", sonar)
	r.suspectedAt = r.Now()
}

func (r *robot) startRound() {
	requests := r.motorRequest() + "e\r"
	r.round = round{open: true}

	pins := r.config.Options["sonar_pins"]
	for range (len(pins) + roundsPerSweep - 1) / roundsPerSweep {
		if !r.sonarOff && !r.silent() {
			requests += "p " + pins[r.nextPing] + "\r"
			r.round.pinged = append(r.round.pinged, r.nextPing)
			r.nextPing = (r.nextPing + 1) % len(pins)
		}
	}

	r.askedAt = r.Now()
	r.line.Write([]byte(requests))
}

// motorRequest returns the command for the motors. It carries each rounding error into the next
// request, so that a slow speed is right on average.
func (r *robot) motorRequest() string {
	v := r.wanted
	if v == (hardware.Velocity{}) || (r.Now()-r.wantedAt).Abs() > commandLife || r.silent() {
		r.remainder = [2]float64{}
		return stopRequest
	}

	var ticks [2]int
	for wheel, side := range []float64{-1, 1} {
		speed := v.Linear + side*v.Angular*r.odometer.separation/2
		exact := speed/r.odometer.metresPerTick/frameRate + r.remainder[wheel]
		ticks[wheel] = int(math.Round(exact))
		r.remainder[wheel] = exact - float64(ticks[wheel])
	}
	return fmt.Sprintf("m %d %d\r", ticks[0], ticks[1])
}

const stopRequest = "m 0 0\r"

func (r *robot) silent() bool { return (r.Now() - r.answeredAt).Abs() > maxSilence }

// fault says why there are no readings, or returns nil.
func (r *robot) fault() error {
	switch {
	case r.lineErr != nil:
		return r.lineErr
	case !r.silent():
		return nil
	case r.deadSonar != nil && r.Now()-r.suspectedAt < 2*time.Second:
		return r.deadSonar
	case r.Now()-r.refusedAt < tryTime:
		return errors.New(`the board answers "Invalid Command": its sketch has base control compiled out;` +
			" define USE_BASE in ROSArduinoBridge.ino, and upload it again")
	case r.everHeard:
		return errors.New("the board is silent; check its cable and power")
	default:
		return errors.New("no ROSArduinoBridge answers; check the cable, port and baud rate")
	}
}

// Drive implements hardware.Wheels. The velocity goes out with the next round.
func (r *robot) Drive(v hardware.Velocity) error {
	r.wanted, r.wantedAt = v, r.Now()
	return r.fault()
}

// Odometry implements hardware.Wheels.
func (r *robot) Odometry() (hardware.Odometry, error) { return r.odometer.odometry, r.fault() }

// Echoes implements hardware.Sonar.
func (r *robot) Echoes() ([]hardware.Echo, error) {
	if err := r.fault(); err != nil {
		return nil, err
	}
	return r.sonars.Echoes()
}

// Switch implements hardware.Switch, for the sonars.
func (r *robot) Switch(on bool) { r.sonarOff = !on }

// Close implements hardware.Link.
func (r *robot) Close() error {
	r.line.Write([]byte(stopRequest))
	return r.line.Close()
}
