package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/emulator"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/view/narrate"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

type emulateCommand struct {
	Firmware string `arg:"" enum:"pioneer,arduino" help:"One of: ${enum}."`
	Scenario string `arg:"" help:"The scenario whose robot and world to simulate."`
	seedFlag
}

func (*emulateCommand) Help() string {
	return "If the robot file names this driver with a port outside /dev, the emulator appears there."
}

func (c *emulateCommand) Run(known drivers.Set, own Program) (err error) {
	file, err := own.readSoloScenario(c.Scenario)
	if err != nil {
		return err
	}
	if needs := file.Scenario.NeedsBuilding(); needs != "" {
		return fmt.Errorf(`%s: the emulator cannot simulate %s, since a serial line carries no request`+
			` for a door or a lift; use "milou sim", or a site of one floor with ordinary doors`,
			c.Scenario, needs)
	}
	config, err := c.configure(file.Scenario.Robot.Model, known)
	if err != nil {
		return err
	}

	ctx := untilSignalled()
	terminal, err := emulator.OpenTerminal()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, terminal.Close()) }()
	terminal.LinkFrom(config.Text("port"))
	fmt.Printf("Emulating on %s until Ctrl-C. A robot file reaches it with:\n  driver: {name: %s, port:"+
		" %s%s}\n",
		terminal.Port, c.Firmware, strconv.Quote(terminal.Port), wiring(config))

	b := local.New(zap.NewNop())
	port := b.Port("emulator")
	lead := realtime.Pace(port)
	chassis := sim.StartChassis(port, file.Scenario, c.Seed)

	var firmware emulator.Firmware = emulator.NewPioneer(chassis, config)
	if c.Firmware == "arduino" {
		firmware = emulator.NewArduino(chassis, config)
	}
	port.Every(realtime.Step, func() {
		if terminal.Opened() && c.Firmware == "arduino" { // opening the port resets an Arduino
			firmware.Reset(port.Now())
		}
		terminal.Write(firmware.Step(port.Now(), terminal.Read()))
	})

	collided := false
	b.Tap(narrate.New(func(lines string) { fmt.Print(lines) }).See)
	sim.EventTopic.Subscribe(port, func(event msgs.WorldEvent) { collided = collided || event.Collision })
	runUntil(ctx, b, lead, func() bool { return false })

	at := chassis.Pose()
	fmt.Printf("The robot ended at (%.2f, %.2f).\n", at.X, at.Y)
	if collided {
		return errFailure
	}
	return nil
}

// configure returns the robot file's driver options if it names this firmware's driver. Otherwise
// it returns plausible options for the robot's body.
func (c *emulateCommand) configure(model *robot.Model, known drivers.Set) (hardware.Config, error) {
	if drivers.Name(model) == c.Firmware {
		_, config, err := known.Check(model)
		return config, err
	}

	config := drivers.Describe(model)
	if c.Firmware == "arduino" {
		config.Options = map[string][]string{
			"wheel_radius": {"0.05"}, "ticks_per_turn": {"2000"},
			"wheel_separation": {strconv.FormatFloat(1.6*model.Body.HalfWidth(), 'f', 3, 64)},
		}
		for i := range config.Sonars {
			config.Options["sonar_pins"] = append(config.Options["sonar_pins"], strconv.Itoa(14+i))
		}
	}
	return config, nil
}

// wiring returns an Arduino's options as they are written in a robot file.
func wiring(config hardware.Config) (text string) {
	for _, option := range []string{"wheel_radius", "wheel_separation", "ticks_per_turn"} {
		if value := config.Text(option); value != "" {
			text += ", " + option + ": " + value
		}
	}
	if pins := config.Options["sonar_pins"]; len(pins) > 0 {
		text += ", sonar_pins: [" + strings.Join(pins, ", ") + "]"
	}
	return text
}
