// Package pioneer drives a Pioneer robot, with P2OS or ARCOS firmware, over a serial port or TCP.
// It has been run only against emulators.
package pioneer

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/internal/linkhealth"
	"github.com/milou-robot/milou/hardware/link"
	"github.com/milou-robot/milou/internal/device/p2os"
)

// Driver is the driver that robot files call "pioneer".
var Driver = hardware.Driver{
	Name: "pioneer",
	Options: []hardware.Option{
		{Name: "port", Help: "a serial port, as in /dev/ttyUSB0, or HOST:PORT"},
		{Name: "baud", Help: "the port's rate, if it is not to be searched for", Optional: true, Least: 300,
			Most: 1e6},
		{
			Name: "bumpers", Help: "those that are fitted", Default: "both",
			Choices: []string{"both", "front", "rear", "none"},
		},
	},
	Check: func(config hardware.Config) error { return link.Check(config.Text("port")) },
	Open: func(config hardware.Config) (hardware.Devices, error) {
		return Over(link.Open(config.Text("port"), rates(config)[0]), config), nil
	},
}

const (
	// maxSilence is how long the robot may send no status: three are lost by then.
	maxSilence = 350 * time.Millisecond

	// A new velocity goes out at most once in minCommandGap, which 9600 baud can carry. An unchanged
	// velocity goes out every repeatPeriod, which feeds the firmware's watchdog.
	minCommandGap = 40 * time.Millisecond
	repeatPeriod  = 200 * time.Millisecond

	// commandLife is how long a velocity holds without a call to Drive.
	commandLife = 250 * time.Millisecond

	// The voltages of the lead-acid battery when it is empty and full.
	emptyVolts, fullVolts = 11.0, 12.7
)

// robot is the devices of one Pioneer.
type robot struct {
	linkhealth.Monitor
	config  hardware.Config
	line    link.Line
	decoder p2os.Decoder
	lineErr error // why the line is down; nil while it is up

	handshake
	odometer
	sonars   *linkhealth.Sonars
	sonarOff bool

	status   p2os.Fixed // the latest status packet
	statusAt time.Duration

	wanted, sent     hardware.Velocity // the velocity last given to Drive, and the last sent
	wantedAt, sentAt time.Duration
	enabledAt        time.Duration // when the motors were last told to switch on
}

// Over returns the devices of the Pioneer at the end of a line.
func Over(line link.Line, config hardware.Config) hardware.Devices {
	const never = -time.Hour

	r := &robot{
		Monitor: linkhealth.Monitor{Now: config.Now}, config: config, line: line,
		handshake: handshake{rates: rates(config), askedAt: never},
		sonars:    linkhealth.NewSonars(config), statusAt: never, sentAt: never, enabledAt: never,
	}
	return hardware.Devices{Wheels: r, Sonar: r, Battery: r, Bumpers: r, Link: r}
}

// Exchange implements hardware.Link.
func (r *robot) Exchange() {
	bytes, err := r.line.Read()
	r.lineErr = err
	if err != nil {
		r.decoder = p2os.Decoder{}
		return
	}

	split := r.decoder.Pending()
	payloads, dropped := r.decoder.Feed(bytes)
	r.Reassembled = r.Reassembled || len(payloads) > 1 || len(payloads) > 0 && split
	if dropped > 0 && r.open {
		r.Warn("corrupt bytes from the robot were dropped; check the cable")
	}

	strayed := false
	for _, payload := range payloads {
		if status, ok := p2os.ParseStatus(payload); !ok {
			r.onReply(payload)
		} else if r.open {
			r.onStatus(status)
		} else {
			r.onStrayStatus(!strayed)
			strayed = true
		}
	}

	if r.silent() {
		r.tryHandshake()
	} else {
		r.sendVelocity()
	}
}

func (r *robot) silent() bool { return (r.Now() - r.statusAt).Abs() > maxSilence }

func (r *robot) onStatus(status p2os.Status) {
	distance, ok := r.count(r.Now(), status.Fixed, r.units, r.config.Speed)
	if !ok {
		r.Warn("the robot's odometry leapt, and that step was ignored")
	}
	r.status, r.statusAt = status.Fixed, r.Now()
	r.unfinished = false

	r.sonars.Advance(distance)
	for _, reading := range status.Readings {
		if measured := float64(reading.Range) * r.units.echo; measured < p2os.NoEcho-1 {
			r.sonars.Record(int(reading.Sonar), measured/1000)
		} else {
			r.sonars.Record(int(reading.Sonar), math.Inf(1))
		}
	}

	// A lost packet can leave the sonars as they were.
	if wanted := !r.sonarOff && len(r.config.Sonars) > 0; wanted != (len(status.Readings) > 0) {
		r.line.Write(p2os.Command(p2os.Sonar, bit(wanted)))
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// sendVelocity sends the velocity, if that is due. A stop is always due.
func (r *robot) sendVelocity() {
	var still hardware.Velocity
	now := r.Now()
	if (now - r.wantedAt).Abs() > commandLife {
		r.wanted = still
	}

	since := (now - r.sentAt).Abs()
	if since < repeatPeriod && (r.wanted == r.sent || since < minCommandGap && r.wanted != still) {
		return
	}
	r.sent, r.sentAt = r.wanted, now
	r.line.Write(velocityPackets(r.wanted))
}

func velocityPackets(v hardware.Velocity) []byte {
	return slices.Concat(p2os.Command(p2os.Vel, millimetres(v.Linear)),
		p2os.Command(p2os.RVel, degrees(v.Angular)))
}

func millimetres(metres float64) int { return int(math.Round(1000 * metres)) }

func degrees(radians float64) int { return int(math.Round(radians * 180 / math.Pi)) }

// fault says why there are no readings.
func (r *robot) fault() error {
	switch {
	case r.lineErr != nil:
		return r.lineErr
	case r.refusal != nil:
		return r.refusal
	case !r.silent():
		return nil
	case r.odometry.Stamp == 0:
		return errors.New("no Pioneer answers; check that it is on, and its cable and port")
	default:
		return errors.New("the robot is silent; check its cable and power")
	}
}

// Drive implements hardware.Wheels.
func (r *robot) Drive(v hardware.Velocity) error {
	r.wanted, r.wantedAt = hardware.Velocity{}, r.Now()
	if err := r.fault(); err != nil {
		return err
	}

	err := r.checkMotors(v)
	if err == nil {
		r.wanted = v
	}
	r.sendVelocity()
	return err
}

// Lend implements hardware.Lendable. It holds the robot still: no one else can use the port, and
// the stop button must still be watched.
func (r *robot) Lend() error { return r.Drive(hardware.Velocity{}) }

// checkMotors says why the motors cannot drive, and switches them on if they are off and v needs them.
func (r *robot) checkMotors(v hardware.Velocity) error {
	const enableRetry = time.Second

	switch since := (r.Now() - r.enabledAt).Abs(); {
	case r.status.Flags&p2os.ButtonPressed != 0:
		return hardware.ErrEmergencyStop
	case r.status.Flags&p2os.MotorsOn != 0 || v == hardware.Velocity{}:
		return nil
	case since > enableRetry:
		r.enabledAt = r.Now()
		r.line.Write(p2os.Command(p2os.Enable, 1))
	}
	return errors.New("the motors are off; press the robot's MOTORS button if they stay so")
}

// Odometry implements hardware.Wheels.
func (r *robot) Odometry() (hardware.Odometry, error) { return r.odometry, r.fault() }

// Echoes implements hardware.Sonar.
func (r *robot) Echoes() ([]hardware.Echo, error) {
	if err := r.fault(); err != nil {
		return nil, err
	}
	return r.sonars.Echoes()
}

// Switch implements hardware.Switch, for the sonars.
func (r *robot) Switch(on bool) { r.sonarOff = !on }

// Charge implements hardware.Battery. The share is a rough guess from the voltage.
func (r *robot) Charge() (hardware.Charge, error) {
	volts := float64(r.status.Battery) / 10
	share := min(max((volts-emptyVolts)/(fullVolts-emptyVolts), 0), 1)
	return hardware.Charge{Stamp: r.statusAt, Volts: volts, Share: share}, r.fault()
}

// Contact implements hardware.Bumpers.
func (r *robot) Contact() (hardware.Contact, error) {
	left, right := r.status.Left, r.status.Right
	fitted := r.config.Text("bumpers") // the bits of a bumper that is not fitted mean nothing
	return hardware.Contact{
		Stamp:   r.statusAt,
		Front:   right&^p2os.Stall != 0 && (fitted == "both" || fitted == "front"),
		Rear:    left&^p2os.Stall != 0 && (fitted == "both" || fitted == "rear"),
		Stalled: (left|right)&p2os.Stall != 0,
	}, r.fault()
}

// Close implements hardware.Link.
func (r *robot) Close() error {
	r.line.Write(slices.Concat(p2os.Frame(p2os.Stop), p2os.Frame(p2os.Close)))
	return r.line.Close()
}
