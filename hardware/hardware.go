// Package hardware is what the skills need of a robot's devices. A driver implements the
// interfaces for the devices that it has.
//
// No method blocks, and all are called on one goroutine. A driver hands over the latest reading
// that it has, stamped with the time of measurement on the bus's clock. The skills judge staleness
// from the stamps. Units are metres, radians and seconds, with axes as in REP 103.
//
// Ranges follow REP 117: -Inf is too close to measure, +Inf is nothing seen, and NaN is no valid
// reading. A lidar's ray with no return is never taken to show free space.
//
// The package knows no node, no bus and no particular device.
package hardware

import (
	"errors"
	"time"
)

// Velocity is the motion of the point midway between the wheels.
type Velocity struct {
	Linear  float64 // m/s, forwards
	Angular float64 // rad/s, anticlockwise
}

// Odometry is where the wheels say that the robot is. It drifts, and never
// jumps.
type Odometry struct {
	Stamp     time.Duration
	X, Y, Yaw float64
	Velocity  Velocity
}

// Wheels is a differential drive.
type Wheels interface {
	// Drive sets the velocity to hold. The zero velocity stops the robot as fast as it safely can.
	// After an error the skills keep the wheels stopped.
	Drive(Velocity) error

	// Odometry returns the latest odometry.
	Odometry() (Odometry, error)
}

// Lendable is wheels that need to know when they are lent to one of the user's skills, such as
// docking. While wheels are lent, Drive is not called, whether they are Lendable or not.
type Lendable interface {
	// Lend is called in place of each Drive, and the first call follows a stop. An error means the
	// same as an error from Drive, and ends the loan.
	Lend() error
}

// ErrEmergencyStop is for Drive to return while the robot's own stop button is
// pressed. It latches the skills' emergency stop.
var ErrEmergencyStop = errors.New("the robot's emergency stop button is pressed")

// Mount is where a sensor is on the robot.
type Mount struct{ X, Y, Yaw float64 }

// Echo is one reading of one sonar.
type Echo struct {
	Stamp time.Duration
	Range float64
	Frame string // the sonar's frame in tf, if the device has a name for it
	Mount *Mount // nil, unless the device knows better than the robot file
}

// Sonar is an array of sonars.
type Sonar interface {
	// Echoes returns each sonar's latest reading, in the order of the robot
	// file's mounts. The slice is valid until the next call.
	Echoes() ([]Echo, error)
}

// Scan is one sweep of a lidar, anticlockwise.
type Scan struct {
	Stamp      time.Duration // the time of the last ray
	Sweep      time.Duration // how long before that the first ray was; 0 if that is not known
	FirstAngle float64       // the direction of the first ray, in the lidar's frame
	Step       float64       // the angle between one ray and the next
	Ranges     []float32     // the driver never changes these again
	Mount      *Mount        // nil, unless the device knows better than the robot file
}

// Lidar is a planar laser scanner.
type Lidar interface {
	// Scan returns the latest sweep.
	Scan() (Scan, error)
}

// Switch is a sonar or lidar that can be turned off. It starts on.
type Switch interface {
	Switch(on bool)
}

// Charge is the state of a battery. A number that is not known is NaN.
type Charge struct {
	Stamp time.Duration
	Volts float64
	Share float64 // from 0 for empty to 1 for full

	Charging bool // false if that is not known
}

// Battery is the robot's source of power.
type Battery interface {
	// Charge returns the latest state.
	Charge() (Charge, error)
}

// Contact is the state of the bumpers, the cliff sensors and the wheels' stall detection.
type Contact struct {
	Stamp       time.Duration
	Front, Rear bool    // a bumper is pressed
	Stalled     bool    // a wheel is driven, and does not turn
	Cliff       bool    // a sensor finds no floor
	Lifted      bool    // a wheel is off the floor
	Bearing     float64 // of a front bump or a cliff, in radians from straight ahead
}

// Bumpers are the robot's contact sensors.
type Bumpers interface {
	// Contact returns the latest state.
	Contact() (Contact, error)
}

// Dock tells whether the robot is on its charging dock.
type Dock interface {
	// Docked returns the latest state, if that is known.
	Docked() (docked, known bool)
}

// Link is the connection to a robot's devices.
type Link interface {
	// Exchange takes in what the robot has sent, and sends what is due. It is
	// called every 20 ms, before the devices are read.
	Exchange()

	// Health describes any trouble that the link is working through: a warning for a fault, and a
	// note for anything harmless. Either may be empty.
	Health() (warning, note string)

	// Close lets go of the robot, which has just been told to stop. It may block
	// for a moment.
	Close() error
}

// Devices are the devices of one robot. All but the wheels may be nil.
type Devices struct {
	Wheels     Wheels
	Sonar      Sonar
	Lidar      Lidar
	MoreLidars []Lidar // any beside Lidar, in the order of the robot file
	Battery    Battery
	Bumpers    Bumpers
	Dock       Dock
	Link       Link
}

// Close lets go of the robot.
func (d Devices) Close() error {
	if d.Link == nil {
		return nil
	}
	return d.Link.Close()
}
