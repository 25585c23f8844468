package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
)

// scanner is what is known of one lidar. The robot localises by the first, and learns the map by it.
type scanner struct {
	sensor
	*intake.Lidar
	timing intake.Timing

	index   int
	spec    *robot.Lidar
	topic   bus.Topic[msgs.LaserScan]
	name    string // for reasons
	trusted bool   // a scan has had returns, or has said that nothing is in range
}

func newScanner(index int, spec *robot.Lidar, model *robot.Model) *scanner {
	l := &scanner{
		Lidar: intake.NewLidar(spec, model.Body), index: index, spec: spec,
		topic: msgs.LidarTopic(index, spec.Topic), name: "the scan",
	}
	if len(model.MoreLidars) > 0 {
		l.name += " on " + l.topic.Name
	}
	return l
}

func (s *sensors) onScan(l *scanner, scan msgs.LaserScan) {
	mount, trouble := s.mount(scan.Header.FrameID, l.spec.Mount)
	switch {
	case scan.AngleIncrement == 0 || !geom.Finite(float64(scan.AngleMin), float64(scan.AngleIncrement)) ||
		!validRange(scan.RangeMin, scan.RangeMax) || len(scan.Ranges) == 0:
		trouble = l.name + " lacks its angles, rays, range_min or range_max"
	case trouble == "":
		scan = scan.Anticlockwise(mount.UpsideDown)
		trouble = l.blindSide(scan, mount.Yaw, s.costmap.Model.Sonar)
	}

	end, half := l.End(scan, s.port.Now()), scan.Sweep()/2
	middle := end - half - l.timing.Lag
	move, ok := s.moveTo(middle)
	l.trouble = trouble
	if !ok || trouble != "" {
		return
	}

	l.trusted = l.trusted || slices.Contains(scan.Ranges, float32(math.Inf(1)))
	scan = l.Clean(scan, mount.Pose, s.odometry.Pose.Then(move))
	if s.blind(l, scan, s.belief.Pose().Then(move).Then(mount.Pose)) {
		l.trouble, l.heardAt = l.name+" has no return, though there should be some; uncover or clean the lidar",
			never
		return
	}
	l.heardAt = end
	if !s.crowded() {
		l.timing.Observe(scan, mount.Pose, end-half, s.countedAt)
	}

	scan = l.deskew(scan, s.countedAt(middle-half).Then(mount.Pose), s.countedAt(middle+half).Then(mount.Pose))
	scan.Header.Stamp = middle
	if l.index == 0 && s.localises() {
		if turn := geom.Wrap(s.countedAt(end).Yaw - s.countedAt(end-untimedSpan).Yaw); l.untimed(turn) {
			s.belief.Slip(0, math.Abs(turn))
		}
		s.belief.Scan(move.Then(mount.Pose), scan, s.corrects(middle))
	}
	pose, corrected := s.belief.Pose().Then(move), mount.Pose
	if l.index == 0 {
		corrected = s.belief.Leader().Mount(mount.Pose)
		s.changes.Scan(pose.Then(corrected), scan)
	}
	s.perception.Scan(l.index, pose, corrected, scan)
}

// crowded reports whether someone is near enough to fill much of a scan. Their motion could then pass for a
// lag of the lidar, which would misplace all that it sees.
func (s *sensors) crowded() bool {
	const near = 2.0 // m

	at := s.belief.Pose().Point
	return slices.ContainsFunc(s.perception.Tracks(), func(t perception.Track) bool {
		return t.At.Distance(at) < near
	})
}

// deskew corrects a scan for the lidar's move from one pose to another during the sweep. The distance matters
// only if the lidar is slow.
func (l *scanner) deskew(scan msgs.LaserScan, from, to geom.Pose) msgs.LaserScan {
	const slowSweep, leastStep = 120 * time.Millisecond, 0.04 // and m

	turn, order := geom.Wrap(to.Yaw-from.Yaw), l.timing.Order()
	step := to.Sub(from.Point).Unturn(geom.Direction(from.Yaw + turn/2)).Scale(order)
	if scan.TimeIncrement < 0 {
		step = step.Scale(-1)
	}
	slow := scan.Sweep() > slowSweep
	scan = scan.Deskew(order * turn)
	if slow && step.Length() > leastStep {
		scan = intake.Straighten(scan, step)
	}
	return scan
}

// untimedSpan is how far out the time of a scan may be, until the lidar's timing has been learned.
const untimedSpan = 300 * time.Millisecond

// untimed reports whether a scan may be turned from where the odometry puts it, given the robot's turn in the
// last untimedSpan. The localiser must allow for that, or it would take the robot to have been carried.
func (l *scanner) untimed(turn float64) bool {
	const leastTurn, enoughTrials = 0.1, 8 // rad, and scans

	return (l.Early || l.Uneven()) && math.Abs(turn) > leastTurn && l.timing.Trials < enoughTrials
}

// blind reports whether a scan is empty because its lidar is blind. The lidar has a pose on the map.
func (s *sensors) blind(l *scanner, scan msgs.LaserScan, lidar geom.Pose) bool {
	const rays, enough = 32, 8

	l.trusted = l.trusted || !l.Empty()
	switch {
	case !l.Empty() || l.spec.IsCamera():
		return false
	case l.Blind():
		return true
	case s.costmap.Blank():
		return !l.trusted
	}

	var hits [rays]raycast.Hit
	s.costmap.Solids.Cast(raycast.Fan{
		From: lidar.Point, First: lidar.Yaw + float64(scan.AngleMin),
		Step: float64(scan.AngleIncrement) * float64(len(scan.Ranges)) / rays, Range: l.SureRange(scan),
	}, hits[:])
	expected := 0
	for _, hit := range hits {
		if hit.Range < l.SureRange(scan) && !s.changes.Gone(lidar.Add(hit.Ray.Scale(hit.Range))) {
			expected++
		}
	}
	return expected >= enough
}

// blindSide returns a fault if the robot file has the lidar look ahead or behind and the scan does not. The
// robot would drive blind in that direction, unless a sonar looks there.
func (l *scanner) blindSide(scan msgs.LaserScan, yaw float64, sonar *robot.Sonar) string {
	span := float64(scan.AngleIncrement) * float64(len(scan.Ranges))
	fan := robot.Lidar{Mount: geom.Pose{Yaw: yaw + float64(scan.AngleMin) + span/2}, Span: span}
	described, actual := robot.Model{Lidar: l.spec}, robot.Model{Sonar: sonar, Lidar: &fan}

	for i, side := range []string{"ahead", "behind"} {
		if bearing := float64(i) * math.Pi; described.Sees(bearing) && !actual.Sees(bearing) {
			return "the robot file has the lidar look " + side + ", and " + l.name +
				" does not; correct its span or mount"
		}
	}
	return ""
}

// lateness returns how much older than a cycle the news of a person can be, in seconds.
func (s *sensors) lateness() float64 {
	const usual = msgs.Cycle + 60*time.Millisecond

	var late time.Duration
	for _, l := range s.lidars {
		late = max(late, l.Delay+l.Period+max(l.timing.Lag, 0)-usual)
	}
	return late.Seconds()
}
