package skills

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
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
	clock     intake.Clock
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
		echo.Stamp = channel.clock.Take(echo.Stamp, now)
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
