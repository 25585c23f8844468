package skills

import (
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
)

// lidarSkill publishes the scans of all lidars.
type lidarSkill struct {
	guard    *guard
	channels []lidarChannel
}

type lidarChannel struct {
	*intake.Lidar
	spec    *robot.Lidar
	device  hardware.Lidar
	publish func(msgs.LaserScan)
	taken   time.Duration // when the last scan ended

	stale, blind error
}

func newLidarSkill(port bus.Port, model *robot.Model, devices []hardware.Lidar, guard *guard) *lidarSkill {
	l := &lidarSkill{guard: guard}
	for i, spec := range model.Lidars() {
		topic, name := msgs.LidarTopic(i, spec.Topic), "the lidar"
		if len(devices) > 1 {
			name += " on " + topic.Name
		}
		l.channels = append(l.channels, lidarChannel{
			Lidar: intake.NewLidar(spec, model.Body), spec: spec, device: devices[i],
			publish: topic.Publisher(port), taken: never,
			stale: fmt.Errorf("%s is stale: its scans have stopped, or come over %g s late", name,
				intake.MaxDelay.Seconds()),
			blind: fmt.Errorf("%s is blind: it has lost sight of all round it; uncover or clean it", name),
		})
	}
	return l
}

// Switch implements hardware.Switch.
func (l *lidarSkill) Switch(on bool) {
	for i := range l.channels {
		if device, can := l.channels[i].device.(hardware.Switch); can {
			device.Switch(on)
		}
	}
}

func (l *lidarSkill) poll(now time.Duration) (faults error) {
	for i := range l.channels {
		if err := l.pollOne(i, now); err != nil {
			faults = errors.Join(faults, err)
		}
	}
	return faults
}

func (l *lidarSkill) pollOne(index int, now time.Duration) error {
	c := &l.channels[index]
	scan, err := c.device.Scan()
	if err != nil {
		return err
	}

	scan.Stamp = c.Take(scan.Stamp, now)
	if scan.Stamp != c.taken && len(scan.Ranges) > 0 {
		c.taken = scan.Stamp
		message := rosmsg.Scan(c.spec, index, scan)
		c.publish(message)

		message.RangeMin = 0 // a range counts, even if the robot file has it out of reach
		mount := mountPose(scan.Mount, c.spec.Mount)
		scan.Ranges = c.Clean(message, mount, l.guard.poseAt(scan.Stamp-scan.Sweep/2)).Ranges
		l.guard.addScan(index, c.spec, scan)
	}

	switch {
	case c.Stale(c.taken, now):
		return c.stale
	case c.Blind() && !c.spec.IsCamera():
		return c.blind
	default:
		return nil
	}
}
