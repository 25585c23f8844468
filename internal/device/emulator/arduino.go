package emulator

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	frameRate = 30 // Hz

	// bufferSize is how many unread bytes the board holds. It loses the rest.
	bufferSize = 64

	// After a reset the bootloader waits for bootTime, as a Mega 2560's does. Once a byte has come, it waits
	// until the line has been quiet for heldTime.
	bootTime, heldTime = 800 * time.Millisecond, 5 * time.Second

	// A ping blocks for the sound's flight, which a sensor cuts off at silentRange
	// metres. With no sensor on the pin it blocks for deadPing.
	soundSpeed  = 343.0 // m/s
	silentRange = 6.5
	deadPing    = time.Second
)

// Arduino is the ROSArduinoBridge firmware, with a speed loop that is perfect.
type Arduino struct {
	// Wiring gives, for the left and right wheel, the signs by which it follows the firmware's two
	// motors. Counting gives, for the left and right encoder, the signs by which it follows the two
	// wheels.
	Wiring, Counting [2][2]float64

	// Stock leaves base control out, as the sketch does until it is edited.
	Stock bool

	chassis                   Chassis
	pins                      []string
	metresPerTick, separation float64

	counted  geom.Pose     // the chassis's odometry when travel was last updated
	travel   [2]float64    // how far each wheel has rolled, in metres
	speeds   [2]float64    // each motor's commanded speed, in m/s
	movedAt  time.Duration // when the last motor command came
	unread   []byte
	busyTill time.Duration
	reply    string // the reply to send once the board is no longer busy
}

// NewArduino returns the firmware for a robot, whose options are the driver's.
func NewArduino(chassis Chassis, robot hardware.Config) *Arduino {
	straight := [2][2]float64{{1, 0}, {0, 1}}
	return &Arduino{
		Wiring: straight, Counting: straight, chassis: chassis, pins: robot.Options["sonar_pins"],
		metresPerTick: 2 * math.Pi * robot.Number("wheel_radius") / robot.Number("ticks_per_turn"),
		separation:    robot.Number("wheel_separation"),
	}
}

// Reset implements Firmware.
func (a *Arduino) Reset(now time.Duration) {
	a.speeds = [2]float64{}
	a.unread = nil
	a.busyTill, a.reply = now+bootTime, rebooted
}

// rebooted stands for a reply while the board starts.
const rebooted = "\x00"

// Step implements Firmware.
func (a *Arduino) Step(now time.Duration, received []byte) (sent []byte) {
	a.count()
	if a.reply == rebooted && now < a.busyTill && len(received) > 0 {
		a.busyTill = now + heldTime
	}
	a.unread = append(a.unread, received[:min(len(received), bufferSize-len(a.unread))]...)

	for now >= a.busyTill {
		if a.reply == rebooted {
			a.travel, a.unread = [2]float64{}, nil
		} else if a.reply != "" {
			sent = append(sent, a.reply+"\r\n"...)
		}

		request, rest, whole := bytes.Cut(a.unread, []byte("\r"))
		a.reply = ""
		if !whole {
			a.unread = a.unread[:len(a.unread)%bufferSize]
			break
		}
		a.reply = a.execute(now, append(strings.Fields(string(request)), "", "", ""))
		a.unread = rest
	}

	if now-a.movedAt > watchdog {
		a.speeds = [2]float64{}
	}
	wheels := mix(a.Wiring, a.speeds)
	a.chassis.Drive(hardware.Velocity{
		Linear: (wheels[0] + wheels[1]) / 2, Angular: (wheels[1] - wheels[0]) / a.separation,
	})
	return sent
}

func mix(by [2][2]float64, pair [2]float64) [2]float64 {
	return [2]float64{by[0][0]*pair[0] + by[0][1]*pair[1], by[1][0]*pair[0] + by[1][1]*pair[1]}
}

func (a *Arduino) count() {
	odometry := a.chassis.Odometry()
	pose := geom.NewPose(odometry.X, odometry.Y, odometry.Yaw)
	move := a.counted.MoveTo(pose)
	distance, turnTravel := math.Copysign(move.Length(), move.X), move.Yaw*a.separation/2
	a.counted = pose
	a.travel = [2]float64{a.travel[0] + distance - turnTravel, a.travel[1] + distance + turnTravel}
}

func (a *Arduino) execute(now time.Duration, words []string) (reply string) {
	if a.Stock && words[0] != "p" {
		return "Invalid Command"
	}
	switch words[0] {
	case "e":
		counts := mix(a.Counting, a.travel)
		return fmt.Sprint(int32(int64(counts[0]/a.metresPerTick)), int32(int64(counts[1]/a.metresPerTick)))
	case "r":
		a.travel = [2]float64{}
	case "m":
		a.movedAt = now
		for wheel := range a.speeds {
			ticks, _ := strconv.Atoi(words[1+wheel]) // as in C, what is no number is 0
			a.speeds[wheel] = float64(ticks) * frameRate * a.metresPerTick
		}
	case "p":
		return a.ping(now, slices.Index(a.pins, words[1]))
	case "u":
	default:
		return "Invalid Command"
	}
	return "OK"
}

func (a *Arduino) ping(now time.Duration, sonar int) string {
	const nearest = 0.01 // m

	heard := a.chassis.Ping(sonar)
	if math.IsNaN(heard) {
		a.busyTill = now + deadPing
		return "0"
	}
	heard = geom.Clamp(heard, nearest, silentRange)
	a.busyTill = now + time.Duration(2*heard/soundSpeed*float64(time.Second))
	return strconv.Itoa(int(100 * heard))
}
