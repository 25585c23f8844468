package navigator

import (
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/chart"
	"github.com/milou-robot/milou/nodes/navigator/internal/locate"
	"github.com/milou-robot/milou/nodes/navigator/internal/perceive"
)

const (
	// settleTime is how long readings go on correcting the pose of a robot that
	// has stopped. After that they only repeat the same errors.
	settleTime = 2 * time.Second

	// never is a stamp that is stale at any time.
	never = time.Duration(math.MinInt64 / 2)
)

// senses feeds each reading to localisation and to perception as it comes.
type senses struct {
	chart      *chart.Chart
	filter     *locate.Filter
	perception *perceive.Perception

	counting bool      // there has been odometry
	counted  geom.Pose // by the odometry
	velocity robot.Motion
	movedAt  time.Duration

	odometryAt, scanAt time.Duration
	echoAt             []time.Duration
}

func newSenses(port bus.Port, c *chart.Chart, start geom.Pose) *senses {
	s := &senses{chart: c, filter: locate.New(&c.Solids, start)}
	msgs.OdometryTopic.Subscribe(port, s.takeOdometry)

	if c.Model.Sonar != nil {
		s.echoAt = make([]time.Duration, len(c.Model.Sonar.Mounts))
		for i := range s.echoAt {
			msgs.SonarTopic(i).Subscribe(port, func(reading msgs.Range) { s.takeEcho(i, reading) })
		}
	}
	if c.Model.Lidar != nil {
		msgs.ScanTopic.Subscribe(port, s.takeScan)
	}

	s.forget(port.Now())
	return s
}

// forget drops all readings, and keeps the pose.
func (s *senses) forget(now time.Duration) {
	s.perception = perceive.New(s.chart, now, s.pose().Point)
	s.odometryAt, s.scanAt, s.movedAt = never, never, now
	for i := range s.echoAt {
		s.echoAt[i] = never
	}
}

func (s *senses) pose() geom.Pose { return s.filter.Pose() }

func (s *senses) takeOdometry(odometry msgs.Odometry) {
	counted := geom.NewPose(odometry.Pose.Pose.Planar())
	velocity := robot.Motion{Linear: odometry.Twist.Twist.Linear.X, Angular: odometry.Twist.Twist.Angular.Z}
	if !geom.Finite(counted.X, counted.Y, counted.Yaw, velocity.Linear, velocity.Angular) {
		return
	}

	if s.counting && counted != s.counted {
		s.filter.Move(s.counted.MoveTo(counted))
		s.movedAt = odometry.Header.Stamp
	}
	s.counting, s.counted, s.velocity, s.odometryAt = true, counted, velocity, odometry.Header.Stamp
}

// poseAt returns the pose at a reading's stamp, if odometry is near enough in time.
func (s *senses) poseAt(stamp time.Duration) (geom.Pose, bool) {
	lag := stamp - s.odometryAt
	dt := lag.Seconds()
	return s.pose().Roll(s.velocity.Linear*dt, s.velocity.Angular*dt), lag.Abs() <= msgs.ReadingLife
}

func (s *senses) corrects(stamp time.Duration) bool {
	return !s.chart.Blank() && stamp-s.movedAt < settleTime
}

func (s *senses) takeEcho(index int, reading msgs.Range) {
	stamp := reading.Header.Stamp
	pose, ok := s.poseAt(stamp)
	if !ok || math.IsNaN(float64(reading.Range)) || !(reading.FieldOfView > 0) {
		return
	}

	s.echoAt[index] = stamp
	s.perception.Echo(index, pose, reading)
	if s.corrects(stamp) {
		s.filter.Echo(pose.Then(s.chart.Model.Sonar.Mounts[index]), reading)
	}
}

func (s *senses) takeScan(scan msgs.LaserScan) {
	stamp := scan.Header.Stamp
	pose, ok := s.poseAt(stamp)
	if !ok || len(scan.Ranges) == 0 || !(scan.AngleIncrement > 0) {
		return
	}

	s.scanAt = stamp
	if s.corrects(stamp) {
		s.filter.Scan(pose.Then(s.chart.Model.Lidar.Mount), scan)
		pose, _ = s.poseAt(stamp)
	}
	s.perception.Scan(pose, scan)
}

func (s *senses) endCycle(now time.Duration) {
	s.perception.Update(now, s.pose(), s.filter.Uncertainty())
}

// fault names what is stale, if anything is.
func (s *senses) fault(now time.Duration) string {
	stale := func(stamp time.Duration) bool { return (now - stamp).Abs() > msgs.ReadingLife }

	if stale(s.odometryAt) {
		return "odometry is stale"
	}
	if s.chart.Model.Lidar != nil && stale(s.scanAt) {
		return "the scan is stale"
	}
	for i, stamp := range s.echoAt {
		if stale(stamp) {
			return msgs.SonarTopic(i).Name + " is stale"
		}
	}
	return ""
}
