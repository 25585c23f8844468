package navigator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
)

// never is a stamp that is stale at any time.
const never = time.Duration(math.MinInt64 / 2)

// echoLatency is the time allowed for an echo to come from the skills node, which is the
// first to check its age.
const echoLatency = 40 * time.Millisecond

// A sensor has firstReadingTime to be heard, after a start or a jump of the pose, before it is blamed.
const (
	firstReadingTime = 3 * time.Second
	awaitingReadings = "waiting for fresh readings"
)

// sensors feeds each reading to the localiser and to perception as it comes.
type sensors struct {
	*localiser
	perception *perception.Perception
	now        time.Duration // the time of the current cycle
	clearedAt  time.Duration // when the readings were last dropped, or the node started

	sonars []sensor
	lidars []*scanner

	skills msgs.SkillsStatus // the latest status of the skills node

	// awaitFrames is how much longer tf_static is waited for.
	awaitFrames time.Duration
}

// sensor is what is known of one source of readings.
type sensor struct {
	heardAt time.Duration // the stamp of its last usable reading
	trouble string        // why its readings cannot be used
}

func newSensors(port bus.Port, config Config, c *staticmap.Costmap, before msgs.MapChanges) *sensors {
	model := c.Model
	s := &sensors{
		localiser:   newLocaliser(port, c, mapchange.New(c.Site, c.Structure, before), config.Start),
		awaitFrames: config.AwaitFrames,
	}

	if model.Sonar != nil {
		s.sonars = make([]sensor, len(model.Sonar.Mounts))
		for i := range s.sonars {
			msgs.SonarTopic(i).Subscribe(port, func(reading msgs.Range) { s.onEcho(i, reading) })
		}
	}
	for i, spec := range model.Lidars() {
		l := newScanner(i, spec, model)
		s.lidars = append(s.lidars, l)
		l.topic.Subscribe(port, func(scan msgs.LaserScan) { s.onScan(l, scan) })
	}
	msgs.SkillsStatusTopic.Subscribe(port, func(status msgs.SkillsStatus) {
		s.skills = status
		if slices.Contains(status.Off, msgs.SonarSkill) || slices.Contains(status.Off, msgs.LidarSkill) {
			s.perception.ForgetLatest()
		}
	})

	s.clearReadings(port.Now())
	return s
}

// clearReadings drops all readings, and keeps the pose.
func (s *sensors) clearReadings(now time.Duration) {
	s.perception = perception.New(s.costmap, now, s.belief.Pose())
	s.movedAt, s.clearedAt = now, now
	s.odometryAt = never
	for _, l := range s.lidars {
		l.heardAt = never
	}
	for i := range s.sonars {
		s.sonars[i].heardAt = never
	}
}

func (s *sensors) pose() geom.Pose { return s.poseAt(s.now) }

// mount returns where a sensor is on the robot. It asks tf, and falls back on the mount in
// the robot file if tf does not describe the robot.
func (s *sensors) mount(frame string, configured geom.Pose) (mount tf.Placement, trouble string) {
	mount, connected := s.tree.Find(frame, s.baseFrame)
	switch {
	case connected && tf.Name(frame) != tf.Name(s.baseFrame):
		return mount, ""
	case connected || frame == "":
	case s.tree.Describes(s.baseFrame):
		trouble = fmt.Sprintf("tf does not connect frame %q to %s; add it to the robot's URDF,"+
			" or correct the driver's frame_id", frame, s.baseFrame)
	case s.awaitFrames > 0:
		trouble = "waiting for tf_static to say where the sensors are"
	}
	return tf.Placement{Pose: configured}, trouble
}

func (s *sensors) onEcho(index int, reading msgs.Range) {
	sonar, stamp := &s.sonars[index], reading.Header.Stamp
	mount, trouble := s.mount(reading.Header.FrameID, s.costmap.Model.Sonar.Mounts[index])
	if !(reading.FieldOfView > 0 && reading.FieldOfView < math.Pi) ||
		!validRange(reading.MinRange, reading.MaxRange) {
		trouble = msgs.SonarTopic(index).Name + " lacks a field_of_view, min_range or max_range"
	}

	move, ok := s.moveTo(stamp)
	sonar.trouble = trouble
	if !ok || trouble != "" || math.IsNaN(float64(reading.Range)) {
		return
	}

	sonar.heardAt = stamp
	if s.perception.FromWalker(s.belief.Pose().Then(move).Then(mount.Pose), reading) {
		s.belief.Screen(index)
	} else if s.comparesWithMap() {
		s.belief.Echo(index, move.Then(mount.Pose), reading, s.corrects(stamp))
	}
	pose, corrected := s.belief.Pose().Then(move), s.belief.Leader().Mount(mount.Pose)
	s.perception.Echo(index, pose, corrected, reading)
	s.changes.Echo(index, pose, corrected, reading)
}

// validRange reports whether a sensor's range limits make sense.
func validRange(least, most float32) bool {
	return least >= 0 && most > least && geom.Finite(float64(most))
}

func (s *sensors) endCycle(now time.Duration) {
	s.now = now
	s.awaitFrames = max(0, s.awaitFrames-msgs.Cycle)
	s.perception.Update(now, s.pose(), s.belief.Leader().Sigma())
}

// fault names the input that is stale or missing. It is empty if there is none.
func (s *sensors) fault(now time.Duration) string {
	if s.skills.Hold != "" {
		return s.skills.Hold
	}
	return cmp.Or(s.readingFault(now), s.poseFault(now))
}

// readingFault names the sensor whose readings are stale or missing. It is empty if there is none.
func (s *sensors) readingFault(now time.Duration) string {
	blame := func(source sensor, name string) string {
		if source.trouble != "" {
			return source.trouble
		}
		if source.heardAt == never && (now-s.clearedAt).Abs() < firstReadingTime {
			return awaitingReadings
		}
		return name + " is stale"
	}

	if s.clock.Stale(s.odometryAt, now) {
		return blame(sensor{heardAt: s.odometryAt}, "odometry")
	}
	for _, l := range s.lidars {
		if l.Stale(l.heardAt, now) && !slices.Contains(s.skills.Off, msgs.LidarSkill) {
			return blame(l.sensor, l.name)
		}
	}
	for i, sonar := range s.sonars {
		if (now-sonar.heardAt).Abs() > msgs.EchoLife+echoLatency &&
			!slices.Contains(s.skills.Off, msgs.SonarSkill) {
			return blame(sonar, msgs.SonarTopic(i).Name)
		}
	}
	return ""
}
