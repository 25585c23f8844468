// Package drivers opens the driver that a robot file names, once it has checked
// the file's options against the driver's. It knows no particular device.
package drivers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
)

// ROS names the driver of a base that has a ROS 2 driver of its own. It is the
// default, and only the skills node on ROS 2 can open it.
const ROS = "ros"

// Set is the drivers that a program has.
type Set []hardware.Driver

// Name returns the name of a robot's driver.
func Name(model *robot.Model) string {
	if model.Driver == nil {
		return ROS
	}
	return model.Driver.Name
}

// Open opens a robot's devices.
func (s Set) Open(model *robot.Model, now func() time.Duration) (hardware.Devices, error) {
	if Name(model) == ROS {
		return hardware.Devices{}, fmt.Errorf(`robot %s has no driver but that for ROS 2 topics; name one in its`+
			` robot file, as in "driver: {name: pioneer, port: /dev/ttyUSB0}" (see docs/hardware.md)`, model.Name)
	}

	driver, config, err := s.Check(model)
	if err != nil {
		return hardware.Devices{}, err
	}
	config.Now = now
	devices, err := driver.Open(config)
	if err != nil {
		return devices, model.Driver.Blame("", err.Error())
	}
	return devices, nil
}

// Check returns a robot's driver, and its checked configuration, which lacks only the clock.
func (s Set) Check(model *robot.Model) (hardware.Driver, hardware.Config, error) {
	config, choice := Describe(model), model.Driver
	all := append(Set{{Name: ROS}}, s...)
	i := slices.IndexFunc(all, func(d hardware.Driver) bool { return d.Name == Name(model) })
	if choice == nil {
		return all[i], config, nil
	}

	if i < 0 {
		var known []string
		for _, driver := range all {
			known = append(known, driver.Name)
		}
		return hardware.Driver{}, config, choice.Blame("", text.Unknown("driver", choice.Name, known))
	}

	var known []string
	for _, option := range all[i].Options {
		known = append(known, option.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(choice.Options)) {
		if !slices.Contains(known, name) {
			return all[i], config, choice.Blame(name, text.Unknown("option", name, known))
		}
	}

	for _, option := range all[i].Options {
		values := choice.Options[option.Name]
		if len(values) == 0 && option.Default != "" {
			values = []string{option.Default}
		}
		if err := check(option, values, len(config.Sonars)); err != nil {
			return all[i], config, choice.Blame(option.Name,
				fmt.Sprintf("%s %v; it is %s", option.Name, err, option.Help))
		}
		config.Options[option.Name] = values
	}

	if all[i].Check != nil {
		if err := all[i].Check(config); err != nil {
			return all[i], config, choice.Blame("", err.Error())
		}
	}
	return all[i], config, nil
}

func check(option hardware.Option, values []string, sonars int) error {
	switch {
	case len(values) == 0 && option.Optional:
	case option.PerSonar && len(values) != sonars:
		return fmt.Errorf("has %s for %s", text.Count(len(values), "value"), text.Count(sonars, "sonar"))
	case option.PerSonar:
	case len(values) == 0 || values[0] == "":
		return errors.New("is missing")
	case len(values) > 1:
		return errors.New("is not a list")
	}

	for _, value := range values {
		if option.Choices != nil && !slices.Contains(option.Choices, value) {
			return fmt.Errorf("must be %s, and not %q", text.List(option.Choices, "or"), value)
		}
		number, err := strconv.ParseFloat(value, 64)
		if option.Most > option.Least && (err != nil || !(number >= option.Least && number <= option.Most)) {
			return fmt.Errorf("must be a number from %.10g to %.10g, and not %q", option.Least, option.Most, value)
		}
	}
	return nil
}

// Describe returns what a driver is told of a robot, with no options.
func Describe(model *robot.Model) hardware.Config {
	config := hardware.Config{
		Options: map[string][]string{}, Lidar: model.Lidar != nil,
		Speed: hardware.Velocity(model.Speed), Acceleration: hardware.Velocity(model.Acceleration),
	}
	if sonar := model.Sonar; sonar != nil {
		config.Cone, config.MinRange, config.MaxRange = sonar.Cone, sonar.MinRange, sonar.MaxRange
		for _, mount := range sonar.Mounts {
			config.Sonars = append(config.Sonars, hardware.Mount{X: mount.X, Y: mount.Y, Yaw: mount.Yaw})
		}
	}
	return config
}
