// Package hardware is what the skills need of a robot's devices. A driver
// implements the interfaces for the devices that it has.
//
// No method blocks. A driver talks to its device in the background, and hands
// over the latest that it has, stamped with the time of measurement on the
// bus's clock. The skills judge staleness from the stamps. Units are metres,
// radians and seconds, with axes as in REP 103.
//
// Ranges follow REP 117: -Inf is too close to measure, +Inf is nothing seen,
// and NaN is no valid reading.
//
// The package knows no node, no bus and no particular device.
package hardware

import "time"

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
	// Drive sets the velocity to hold. The zero velocity stops the robot as
	// fast as it safely can.
	Drive(Velocity) error

	// Odometry returns the latest odometry.
	Odometry() (Odometry, error)
}

// Echo is one reading of one sonar.
type Echo struct {
	Stamp time.Duration
	Range float64
	Frame string // the sonar's frame in tf, if the device has a name for it
}

// Sonar is an array of sonars.
type Sonar interface {
	// Echoes returns each sonar's latest reading, in the order of the robot
	// file's mounts. The slice is valid until the next call.
	Echoes() ([]Echo, error)
}

// Scan is one sweep of a lidar, anticlockwise.
type Scan struct {
	Stamp      time.Duration
	FirstAngle float64
	Step       float64
	Ranges     []float32 // the driver never changes these again
}

// Lidar is a planar laser scanner.
type Lidar interface {
	// Scan returns the latest sweep.
	Scan() (Scan, error)
}

// Devices are the devices of one robot. A sensor that it lacks is nil.
type Devices struct {
	Wheels Wheels
	Sonar  Sonar
	Lidar  Lidar
}
