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

	// Check finds what Options cannot say, and touches no device. It may be nil.
	Check func(Config) error

	// Open returns at once. Until the robot answers, the devices return errors.
	Open func(Config) (Devices, error)
}

// Option is a setting of a driver.
type Option struct {
	Name string
	Help string // completes "it is ..."

	// Default is its value if the file gives none. If it is empty the file must,
	// unless the option is Optional.
	Default  string
	Optional bool

	// If Most is above Least, it is a number in that range.
	Least, Most float64

	// Choices are its only values, if there are any.
	Choices []string

	// PerSonar makes it a list, with one value for each sonar.
	PerSonar bool
}

// Config is what a driver is told. Its options have been checked.
type Config struct {
	Options map[string][]string

	// Now returns the time for stamps. It may be called only within a device's method.
	Now func() time.Duration

	// From the robot file.
	Speed, Acceleration Velocity
	Sonars              []Mount
	Cone                float64 // the full width of each sonar's beam
	MinRange, MaxRange  float64 // of the sonars
	Lidar               bool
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
