package emulator_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/arduino"
	"github.com/milou-robot/milou/hardware/link"
	"github.com/milou-robot/milou/hardware/pioneer"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/emulator"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

var kinds = []string{"pioneer", "arduino"}

// cable is a line in memory, which a test can damage.
type cable struct {
	toDriver, toRobot []byte
	pulled            bool
	baud, robotBaud   int
	spoil             func(fromRobot []byte) []byte
}

func (c *cable) Read() (bytes []byte, err error) {
	bytes, c.toDriver = c.toDriver, nil
	if c.pulled {
		return nil, errors.New("no link on the cable")
	}
	return bytes, nil
}

func (c *cable) Write(bytes []byte) {
	if !c.pulled && c.baud == c.robotBaud {
		c.toRobot = append(c.toRobot, bytes...)
	}
}

func (c *cable) SetBaud(baud int) { c.baud = baud }
func (c *cable) Close() error     { return nil }

func (c *cable) carry(step func([]byte) []byte) {
	sent := step(c.toRobot)
	c.toRobot = nil
	if c.spoil != nil {
		sent = c.spoil(sent)
	}
	c.toDriver = append(c.toDriver, sent...)
}

// body is the chassis, with sonars that a test can spoil.
type body struct {
	*sim.Chassis
	sonars map[int]float64
}

func (b *body) Ping(sonar int) float64 {
	if fixed, spoilt := b.sonars[sonar]; spoilt {
		return fixed
	}
	return b.Chassis.Ping(sonar)
}

// rig is a run.World in which the real driver works an emulator, in virtual time.
type rig struct {
	cable
	body
	t        *testing.T
	kind     string
	scenario *scenario.Scenario
	seed     uint64
	firmware emulator.Firmware

	// line and carry belong to the cable, unless a test sets them.
	line  link.Line
	carry func(step func([]byte) []byte)

	// each is called every 20 ms. It may be nil.
	each func(now time.Duration)

	release func() // releases the emergency stop
	devices hardware.Devices
	asked   hardware.Velocity // the velocity last asked of the driver
	said    []string          // the reasons and warnings in the skills' statuses
	samples []trace.Sample
}

// newRig puts the example robot of a kind in the scenario with the given text, or in its own
// example if that is empty.
func newRig(t *testing.T, kind, text string) *rig {
	t.Helper()
	path := "../../../examples/" + kind + "/errand.yaml"
	if text == "" {
		own, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text = string(own)
	}
	file, err := load.Parse(path, []byte(strings.Replace(text, "nomad200", "robot.yaml", 1)))
	if err != nil {
		t.Fatal(err)
	}

	r := &rig{t: t, kind: kind, scenario: file.Scenario, seed: 1, body: body{sonars: map[int]float64{}}}
	r.line, r.carry, r.baud, r.robotBaud = &r.cable, r.cable.carry, 57600, 57600
	if kind == "pioneer" {
		r.robotBaud = 19200
	}
	return r
}

func (r *rig) Start(port bus.Port) (hardware.Devices, error) {
	_, config, err := drivers.Set{pioneer.Driver, arduino.Driver}.Check(r.scenario.Robot.Model)
	config.Now, r.Chassis = port.Now, sim.StartChassis(port, r.scenario, r.seed)
	if r.kind == "pioneer" {
		r.firmware, r.devices = emulator.NewPioneer(&r.body, config), pioneer.Over(r.line, config)
	} else {
		r.firmware, r.devices = emulator.NewArduino(&r.body, config), arduino.Over(r.line, config)
	}

	port.Every(20*time.Millisecond, func() {
		if r.each != nil {
			r.each(port.Now())
		}
		r.carry(func(received []byte) []byte { return r.firmware.Step(port.Now(), received) })
	})

	r.release = func() { msgs.ReleaseService.Client(port)(struct{}{}, func(msgs.TriggerResponse) {}) }
	devices := r.devices
	devices.Wheels = watchedWheels{devices.Wheels, &r.asked}
	return devices, err
}

func (*rig) Lead() (time.Duration, error) { return 0, nil }

type watchedWheels struct {
	hardware.Wheels
	asked *hardware.Velocity
}

func (w watchedWheels) Drive(v hardware.Velocity) error {
	*w.asked = v
	return w.Wheels.Drive(v)
}

// play runs the scenario, which must succeed.
func (r *rig) play() *run.Result {
	r.t.Helper()
	listen := func(message local.Message) {
		if status, ok := message.Body.(msgs.SkillsStatus); ok {
			r.said = append(r.said, status.Hold, status.Warning, status.Guard)
		}
	}
	sample := trace.Sampler(func(s trace.Sample) { r.samples = append(r.samples, s) })

	result, err := run.Run(r.scenario, run.Options{
		World: r, Observers: []func(local.Message){listen, sample},
	})
	if err != nil {
		r.t.Fatal(err)
	}
	if !result.Succeeded() {
		r.t.Errorf("%d collisions, and %+v", result.Collisions, result.Missions)
	}
	return result
}
