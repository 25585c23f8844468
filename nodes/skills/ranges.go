package skills

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
)

// sonarSkill publishes each sonar's readings on a topic of its own.
type sonarSkill struct {
	spec     *robot.Sonar
	device   hardware.Sonar
	guard    *guard
	channels []sonarChannel
}

type sonarChannel struct {
	publish   func(msgs.Range)
	published time.Duration // the stamp of the last reading
	valid     time.Duration // the stamp of the last reading that was a number
}

func newSonarSkill(port bus.Port, spec *robot.Sonar, device hardware.Sonar, guard *guard) *sonarSkill {
	s := &sonarSkill{spec: spec, device: device, guard: guard}
	for i := range spec.Mounts {
		s.channels = append(s.channels, sonarChannel{
			publish:   msgs.SonarTopic(i).Publisher(port),
			published: never,
			valid:     never,
		})
	}
	return s
}

func (s *sonarSkill) poll(now time.Duration) error {
	echoes, err := s.device.Echoes()
	if err != nil {
		return err
	}
	if len(echoes) != len(s.channels) {
		return fmt.Errorf("the robot has %d sonars, and its file %d", len(echoes), len(s.channels))
	}

	for i, echo := range echoes {
		channel := &s.channels[i]
		if echo.Stamp != channel.published {
			channel.published = echo.Stamp
			channel.publish(rosmsg.Range(s.spec, i, echo))
			s.guard.addEcho(i, echo)
		}

		if !math.IsNaN(echo.Range) {
			channel.valid = echo.Stamp
		}
		if err == nil && stale(now, channel.valid, msgs.EchoLife) {
			err = fmt.Errorf("sonar %d gives no reading", i)
		}
	}
	return err
}

var errStaleScan = errors.New("the lidar is stale: its last scan ended over 0.35 s ago")

// lidarSkill publishes scans.
type lidarSkill struct {
	spec      *robot.Lidar
	device    hardware.Lidar
	guard     *guard
	publish   func(msgs.LaserScan)
	published time.Duration // the stamp of the last scan with a number in it
}

func newLidarSkill(port bus.Port, spec *robot.Lidar, device hardware.Lidar, guard *guard) *lidarSkill {
	return &lidarSkill{spec, device, guard, msgs.ScanTopic.Publisher(port), never}
}

func (l *lidarSkill) poll(now time.Duration) error {
	scan, err := l.device.Scan()
	if err != nil {
		return err
	}

	isNumber := func(ray float32) bool { return !math.IsNaN(float64(ray)) }
	if scan.Stamp != l.published && slices.ContainsFunc(scan.Ranges, isNumber) {
		l.published = scan.Stamp
		l.publish(rosmsg.Scan(l.spec, scan))
		l.guard.addScan(scan)
	}

	if stale(now, l.published, msgs.ReadingLife) {
		return errStaleScan
	}
	return nil
}
