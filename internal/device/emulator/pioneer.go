package emulator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/p2os"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	statusPeriod = 100 * time.Millisecond

	// Each array of arraySize sonars fires one every firingPeriod.
	firingPeriod = 40 * time.Millisecond
	arraySize    = 8

	// halfTrack is half the distance between a P3-DX's wheels, in metres.
	halfTrack = 0.1786
)

// Pioneer is the firmware of a "p3dx-sh", whose units are millimetres.
type Pioneer struct {
	// Volts is the battery's voltage. Pressed is set while the emergency stop button is pressed.
	Volts   float64
	Pressed bool

	chassis Chassis
	robot   hardware.Config
	decoder p2os.Decoder
	session
}

// session is all that a reset loses.
type session struct {
	synced                    byte // the steps of the handshake that are done
	open, motorsOn, sonarsOff bool
	origin                    geom.Pose
	velocity                  hardware.Velocity
	readings                  []p2os.Reading
	firing                    int // the index, within each array, of the sonar that fires next

	heardAt, firedAt, reportedAt time.Duration
}

// NewPioneer returns the firmware for a robot.
func NewPioneer(chassis Chassis, robot hardware.Config) *Pioneer {
	return &Pioneer{Volts: 12.6, chassis: chassis, robot: robot}
}

// Reset implements Firmware.
func (p *Pioneer) Reset(time.Duration) { p.session = session{} }

// Step implements Firmware.
func (p *Pioneer) Step(now time.Duration, received []byte) (sent []byte) {
	payloads, _ := p.decoder.Feed(received)
	for _, payload := range payloads {
		p.heardAt = now
		if p.synced <= p2os.Close {
			sent = append(sent, p.shakeHands(payload[0])...)
		} else {
			p.execute(now, payload[0], p2os.Argument(payload))
		}
	}

	p.motorsOn = p.motorsOn && !p.Pressed
	if !p.motorsOn || now-p.heardAt > watchdog {
		p.velocity = hardware.Velocity{}
	}
	p.chassis.Drive(p.velocity)
	if !p.open {
		return sent
	}

	if now-p.firedAt >= firingPeriod && !p.sonarsOff {
		p.firedAt = now - (now-p.firedAt)%firingPeriod
		p.fire()
	}
	if now-p.reportedAt >= statusPeriod {
		p.reportedAt = now - (now-p.reportedAt)%statusPeriod
		sent = append(sent, p2os.Frame(p.status().Payload()...)...)
	}
	return sent
}

func (p *Pioneer) shakeHands(step byte) []byte {
	if step != p.synced && step != 0 {
		p.synced = 0
		return nil
	}
	p.synced = step + 1
	if step == p2os.Close {
		return p2os.Frame(append([]byte{step}, "emulator\x00Pioneer\x00p3dx-sh\x00"...)...)
	}
	return p2os.Frame(step)
}

func (p *Pioneer) execute(now time.Duration, command byte, argument int) {
	switch command {
	case p2os.Open:
		p.open, p.origin, p.firedAt, p.reportedAt = true, p.pose(), now, now
	case p2os.Close:
		p.Reset(now)
	case p2os.Enable:
		p.motorsOn = argument != 0
	case p2os.Sonar:
		p.sonarsOff = argument == 0
	case p2os.Vel:
		p.velocity.Linear = float64(argument) / 1000
	case p2os.RVel:
		p.velocity.Angular = float64(argument) * math.Pi / 180
	case p2os.Stop, p2os.EStop:
		p.velocity = hardware.Velocity{}
	}
}

func (p *Pioneer) pose() geom.Pose {
	counted := p.chassis.Odometry()
	return geom.NewPose(counted.X, counted.Y, counted.Yaw)
}

func (p *Pioneer) fire() {
	for sonar := p.firing; sonar < len(p.robot.Sonars); sonar += arraySize {
		if heard := p.chassis.Ping(sonar); !math.IsNaN(heard) {
			millimetres := geom.Clamp(math.Round(1000*heard), 1000*p.robot.MinRange-1, p2os.NoEcho)
			p.readings = append(p.readings, p2os.Reading{Sonar: uint8(sonar), Range: uint16(max(millimetres, 0))})
		}
	}
	p.firing = (p.firing + 1) % arraySize
}

func (p *Pioneer) status() p2os.Status {
	at := p.origin.MoveTo(p.pose())
	v := p.chassis.Odometry().Velocity
	contact := p.chassis.Contact()
	flag := func(set bool, bits uint8) uint8 {
		if set {
			return bits
		}
		return 0
	}
	const middleBumper = 1 << 3

	status := p2os.Status{Readings: p.readings, Fixed: p2os.Fixed{
		Type:       p2os.Stopped + flag(v != hardware.Velocity{}, 1),
		X:          uint16(int(math.Round(1000*at.X))) % p2os.Wrap,
		Y:          uint16(int(math.Round(1000*at.Y))) % p2os.Wrap,
		Heading:    int16(math.Round(at.Yaw / (2 * math.Pi) * p2os.Turn)),
		LeftSpeed:  int16(math.Round(1000 * (v.Linear - v.Angular*halfTrack))),
		RightSpeed: int16(math.Round(1000 * (v.Linear + v.Angular*halfTrack))),
		Battery:    uint8(math.Round(10 * p.Volts)),
		Left:       flag(contact.Stalled, p2os.Stall) | flag(contact.Rear, middleBumper),
		Right:      flag(contact.Stalled, p2os.Stall) | flag(contact.Front, middleBumper),
		Flags:      uint16(flag(p.motorsOn, p2os.MotorsOn) | flag(p.Pressed, p2os.ButtonPressed)),
	}}
	p.readings = nil
	return status
}
