// Package arduino drives a robot whose Arduino runs the ROSArduinoBridge firmware:
// two wheels with encoders, and ping sonars. It has run against an emulator alone.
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
	// frameRate is that of the firmware's speed loop, in Hz. A speed is whole ticks in a frame.
	frameRate = 30

	// The sonars are shared out over roundsPerSweep rounds, of which each has a
	// command and a count too. A ping takes up to 30 ms.
	roundsPerSweep = 3
	maxSonars      = 6

	// patience is how long a round's replies may take, and silence how long the
	// board may give no sound round.
	patience = 150 * time.Millisecond
	silence  = 350 * time.Millisecond

	// commandLife is how long a velocity holds without a call to Drive.
	commandLife = 250 * time.Millisecond
)

// robot is the devices of one board. It talks in rounds: it sends some requests
// together, and waits for all their replies.
type robot struct {
	linkhealth.Troubles
	config hardware.Config
	line   link.Line
	down   error // of the line

	round     round
	askedAt   time.Duration
	answered  time.Duration // the last sound round
	everHeard bool

	odometer odometer
	sonars   *linkhealth.Sonars
	sonarOff bool
	nextPing int

	deadSonar   error
	suspectedAt time.Duration

	wanted   hardware.Velocity
	wantedAt time.Duration
	owed     [2]float64 // the fractions of a tick that rounding has left over
}

// Over returns the devices of the board at the end of a line.
func Over(line link.Line, config hardware.Config) hardware.Devices {
	r := &robot{
		Troubles: linkhealth.Troubles{Now: config.Now}, config: config, line: line,
		askedAt: -time.Hour, answered: -time.Hour, sonars: linkhealth.NewSonars(config),
		odometer: odometer{
			metresPerTick: 2 * math.Pi * config.Number("wheel_radius") / config.Number("ticks_per_turn"),
			separation:    config.Number("wheel_separation"),
			top:           config.Speed,
		},
	}
	return hardware.Devices{Wheels: r, Sonar: r, Link: r}
}

// Exchange is that of a hardware.Link.
func (r *robot) Exchange() {
	bytes, err := r.line.Read()
	if r.down = err; err != nil {
		r.round = round{}
		return
	}

	split := len(r.round.received) > 0
	answer, state := r.round.feed(bytes)
	switch {
	case state == complete:
		r.Reassembled = r.Reassembled || split
		r.take(answer)
	case state == garbled && r.everHeard:
		r.Warn("corrupt replies from the board were dropped; check the cable")
	}

	// After a bad round, the rest of its replies are let pass before the next.
	if state == complete || (r.Now()-r.askedAt).Abs() >= patience {
		if sonar, hung := r.round.hungOn(); hung && r.Now()-r.askedAt < silence { // or else Milou stalled
			r.suspect(sonar)
		}
		r.ask()
	}
}

func (r *robot) take(a answer) {
	r.answered, r.everHeard = r.Now(), true
	distance, trouble := r.odometer.count(r.Now(), a.counts)
	if trouble != "" {
		r.Warn(trouble)
	}

	r.sonars.Roll(distance)
	for i, centimetres := range a.pings {
		if centimetres > 0 { // 0 is for a sonar that did not answer at all
			r.sonars.Hear(r.round.pinged[i], (float64(centimetres)+0.5)/100)
		} else {
			r.suspect(r.round.pinged[i])
		}
	}
}

// suspect notes a sonar that has not answered. The firmware waits a second for it,
// and does nothing else meanwhile.
func (r *robot) suspect(sonar int) {
	r.deadSonar = fmt.Errorf("sonar %d is dead: its ping hangs the board; check its wiring and pin", sonar)
	r.suspectedAt = r.Now()
}

func (r *robot) ask() {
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

// motorRequest carries each rounding error into the next request, so that a slow
// speed is right on average.
func (r *robot) motorRequest() string {
	v := r.wanted
	if v == (hardware.Velocity{}) || (r.Now()-r.wantedAt).Abs() > commandLife || r.silent() {
		r.owed = [2]float64{}
		return stopRequest
	}

	var ticks [2]int
	for wheel, side := range []float64{-1, 1} {
		speed := v.Linear + side*v.Angular*r.odometer.separation/2
		exact := speed/r.odometer.metresPerTick/frameRate + r.owed[wheel]
		ticks[wheel] = int(math.Round(exact))
		r.owed[wheel] = exact - float64(ticks[wheel])
	}
	return fmt.Sprintf("m %d %d\r", ticks[0], ticks[1])
}

const stopRequest = "m 0 0\r"

func (r *robot) silent() bool { return (r.Now() - r.answered).Abs() > silence }

func (r *robot) fault() error {
	switch {
	case r.down != nil:
		return r.down
	case !r.silent():
		return nil
	case r.deadSonar != nil && r.Now()-r.suspectedAt < 2*time.Second:
		return r.deadSonar
	case r.everHeard:
		return errors.New("the board is silent; check its cable and power")
	default:
		return errors.New("no ROSArduinoBridge answers; check the cable, port and baud rate")
	}
}

// Drive is that of hardware.Wheels. The velocity goes out with the next round.
func (r *robot) Drive(v hardware.Velocity) error {
	r.wanted, r.wantedAt = v, r.Now()
	return r.fault()
}

// Odometry is that of hardware.Wheels.
func (r *robot) Odometry() (hardware.Odometry, error) { return r.odometer.odometry, r.fault() }

// Echoes is that of a hardware.Sonar.
func (r *robot) Echoes() ([]hardware.Echo, error) {
	if err := r.fault(); err != nil {
		return nil, err
	}
	return r.sonars.Echoes()
}

// Switch is that of a hardware.Switch, for the sonars.
func (r *robot) Switch(on bool) { r.sonarOff = !on }

// Close is that of a hardware.Link.
func (r *robot) Close() error {
	r.line.Write([]byte(stopRequest))
	return r.line.Close()
}
