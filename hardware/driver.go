package hardware

import (
	"strconv"
	"time"
)

// Driver opens one kind of robot. A robot file chooses it by name, and gives it
// options:
//
//	driver: {name: pioneer, port: /dev/ttyUSB0}
type Driver struct {
	Name    string
	Options []Option

	// Check finds the faults in a configuration that Options cannot express, and touches no device.
	// It may be nil.
	Check func(Config) error

	// Open returns at once. Until the robot answers, the devices return errors.
	Open func(Config) (Devices, error)
}

// Option is a setting of a driver.
type Option struct {
	Name string
	Help string // completes "it is ..."

	// Default is the option's value if the robot file gives none. With an empty Default the file
	// must give a value, unless the option is Optional.
	Default  string
	Optional bool

	// Least and Most are the range of a numeric option. They apply only if Most is above Least.
	Least, Most float64

	// Choices, if there are any, are the only values that the option may have.
	Choices []string

	// PerSonar makes the option a list, with one value for each sonar.
	PerSonar bool
}

// Config is what a driver is told. Its options have been checked.
type Config struct {
	Options map[string][]string

	// Now returns the time for stamps. It may be called only within a device's method.
	Now func() time.Duration

	// The remaining fields come from the robot file.
	Speed, Acceleration Velocity // the robot's limits
	Sonars              []Mount
	Cone                float64 // the full width of each sonar's beam, in radians
	MinRange, MaxRange  float64 // the limits of each sonar, in metres
	Lidar               bool    // the robot has a lidar
}

// Text returns the value of an option, which is empty if it has none.
func (c Config) Text(option string) string {
	if values := c.Options[option]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Number returns the value of an option that is a number, or 0 if it has none.
func (c Config) Number(option string) float64 {
	number, _ := strconv.ParseFloat(c.Text(option), 64)
	return number
}
