package doctor

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
)

// Timing is when a source's readings come.
type Timing struct {
	Rate   float64 `json:"rate"`   // Hz
	Delay  float64 `json:"delay"`  // s; it cannot be measured where there is an offset
	Offset float64 `json:"offset"` // s by which the source's clock is behind this computer's
}

func timingOf(clock *intake.Clock) (t Timing) {
	if clock.Period > 0 {
		t.Rate = 1 / clock.Period.Seconds()
	}
	t.Delay, t.Offset = clock.Delay.Seconds(), clock.Offset.Seconds()
	return t
}

func (t Timing) String() string {
	if t.Offset == 0 {
		return fmt.Sprintf("%.1f Hz, %.2f s late", t.Rate, t.Delay)
	}
	side := map[bool]string{true: "behind", false: "ahead of"}[t.Offset > 0]
	return fmt.Sprintf("%.1f Hz, by a clock that is %.1f s %s this one", t.Rate, math.Abs(t.Offset), side)
}

// LidarReport is what was measured of one lidar.
type LidarReport struct {
	Timing
	Topic string `json:"topic"`

	// Blind are the sectors in which the lidar has seen nothing but the robot. Each runs anticlockwise, in
	// degrees from straight ahead.
	Blind [][2]int `json:"blind"`

	// Yaw is the heading of the lidar on the robot, in radians, if the motion has shown it.
	Yaw *float64 `json:"yaw,omitempty"`
}

func (r LidarReport) String() string {
	text := fmt.Sprint(r.Topic, ": ", r.Timing)
	var sectors []string
	for _, sector := range r.Blind {
		sectors = append(sectors, fmt.Sprintf("%d° to %d°", sector[0], sector[1]))
	}
	if len(sectors) > 0 {
		text += "; sees nothing at " + strings.Join(sectors, ", ")
	}
	if r.Yaw != nil {
		text += fmt.Sprintf("; faces %.1f°", *r.Yaw*180/math.Pi)
	}
	return text
}

// lidar is the record of one lidar's scans.
type lidar struct {
	*intake.Lidar
	index  int
	spec   *robot.Lidar
	device hardware.Lidar

	taken        time.Duration
	mount        geom.Pose
	scan, before msgs.LaserScan // the last one, and that from before the drive
	sees         [360]bool      // by degree from straight ahead
	yaw          *float64
}

func (l *lidar) topic() string { return msgs.LidarTopic(l.index, l.spec.Topic).Name }

func (l *lidar) read(now time.Duration, robot geom.Pose) error {
	scan, err := l.device.Scan()
	if err != nil {
		return err
	}
	if taken := l.Take(scan.Stamp, now); taken != l.taken && len(scan.Ranges) > 0 {
		l.taken, l.mount = taken, l.spec.Mount
		if at := scan.Mount; at != nil {
			l.mount = geom.NewPose(at.X, at.Y, at.Yaw)
		}
		l.scan = l.Clean(rosmsg.Scan(l.spec, l.index, scan), l.mount, robot)
		for degree := range l.sees {
			ray, covered := l.scan.RayAt(float64(degree)*math.Pi/180 - l.mount.Yaw)
			l.sees[degree] = l.sees[degree] || covered && l.scan.Returns(ray)
		}
	}
	if l.Stale(l.taken, now) {
		return fmt.Errorf("%s is stale: its scans have stopped, or come over %s late", l.topic(), intake.MaxDelay)
	}
	return nil
}

// points returns the returns of the last scan, in the robot's frame. One that is too near is put at the
// lidar.
func (l *lidar) points() (points []geom.Point) {
	for i, reading := range l.scan.Ranges {
		if l.scan.Returns(i) || reading < 0 {
			points = append(points, l.mount.FromLocal(rayOf(l.scan, i).Scale(max(float64(reading), 0))))
		}
	}
	return points
}

func rayOf(scan msgs.LaserScan, ray int) geom.Point {
	return geom.Direction(float64(scan.AngleMin) + float64(ray)*float64(scan.AngleIncrement))
}

func (l *lidar) report() LidarReport {
	const minSector = 2 // degrees

	r := LidarReport{Timing: timingOf(&l.Clock), Topic: l.topic(), Yaw: l.yaw, Blind: [][2]int{}}
	blind := func(degree int) bool { return !l.sees[(degree+720)%360] }
	for from := -180; from < 180; from++ {
		if !blind(from) || blind(from-1) {
			continue
		}
		to := from
		for blind(to + 1) {
			to++
		}
		if to-from+1 >= minSector {
			r.Blind = append(r.Blind, [2]int{from, (to+180)%360 - 180})
		}
	}
	if l.sees == [360]bool{} {
		r.Blind = [][2]int{{-180, 180}}
	}
	return r
}

// measureYaw finds the heading on the robot at which the scans from before and after a move agree best.
func (l *lidar) measureYaw(move geom.Pose) {
	// The best of the steps of a turn must score clearly times as much as any that is apart radians from it.
	const steps, clearly, apart = 1440, 1.15, 0.5

	var scores [steps]float64
	best := 0
	yawAt := func(step int) float64 { return geom.Wrap(2 * math.Pi * float64(step) / steps) }
	for step := range scores {
		mount := geom.Pose{Point: l.mount.Point, Yaw: yawAt(step)}
		if scores[step] = l.agreement(mount.MoveTo(move.Then(mount))); scores[step] > scores[best] {
			best = step
		}
	}
	for step, score := range scores {
		if math.Abs(geom.Wrap(yawAt(step)-yawAt(best))) > apart && clearly*score >= scores[best] {
			return
		}
	}
	l.yaw = new(yawAt(best))
}

// agreement scores how well the last scan fits that from before, if it was made from a pose in that one's
// frame.
func (l *lidar) agreement(from geom.Pose) (score float64) {
	const slack = 0.03 // m

	for i, reading := range l.scan.Ranges {
		if !l.scan.Returns(i) {
			continue
		}
		at := from.FromLocal(rayOf(l.scan, i).Scale(float64(reading)))
		if j, covered := l.before.RayAt(at.Angle()); covered && l.before.Returns(j) {
			off := (at.Length() - float64(l.before.Ranges[j])) / slack
			score += 1 / (1 + off*off)
		}
	}
	return score
}

// checkYaws measures each lidar's yaw after a drive ahead, and finds one that is not mounted as described.
func (d *Doctor) checkYaws(counted geom.Pose) {
	const tolerance, opposite = 0.09, 2.8 // rad

	for _, l := range d.lidars {
		if l.measureYaw(counted); l.yaw == nil {
			d.remark("the yaw of %s cannot be measured here; try again near a corner of a room", l.topic())
			continue
		}
		remedy := "correct its mount in the URDF, or in the robot file if there is no URDF"
		off := math.Abs(geom.Wrap(*l.yaw - l.mount.Yaw))
		if off > opposite {
			remedy = "if the robot went backwards, both wheels are reversed; if not, " + remedy
		}
		if off > tolerance {
			d.fault("the lidar on %s faces %.0f°, and is described as facing %.0f°; %s", l.topic(),
				*l.yaw*180/math.Pi, l.mount.Yaw*180/math.Pi, remedy)
		}
	}
}
