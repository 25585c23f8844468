// Package emulator stands in for a robot's firmware: it speaks the firmware's protocol, and works
// a simulated chassis. It knows no node, and no driver but by its protocol.
package emulator

import (
	"time"

	"github.com/milou-robot/milou/hardware"
)

// watchdog is how long both firmwares drive on without a command.
const watchdog = 2 * time.Second

// Firmware is a robot's controller.
type Firmware interface {
	// Step takes in the bytes that have come by a time, and returns those to send.
	// It is called at least every 20 ms.
	Step(now time.Duration, received []byte) (sent []byte)

	// Reset restarts the firmware, as its reset button does.
	Reset(now time.Duration)
}

// Chassis is the motors and sensors that a firmware works.
type Chassis interface {
	Drive(hardware.Velocity)
	Odometry() hardware.Odometry
	Ping(sonar int) float64
	Contact() hardware.Contact
}
