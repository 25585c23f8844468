package intake

import (
	"cmp"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The lags that are tried are lagSteps of lagStep to either side of 0.
	lagSteps, lagStep = 16, 25 * time.Millisecond

	// A scan is a reference if the robot has turned by under stillTurn radians for stillTime.
	stillTurn, stillTime = 0.02, 500 * time.Millisecond

	// A scan is compared with a reference up to referenceLife old, once the robot has turned by minTurn to
	// maxTurn radians. Further on, the error of the wheels would pass for a lag.
	referenceLife, minTurn, maxTurn = 1500 * time.Millisecond, 0.12, 0.8

	// It would also do so in a turn of under minRate rad/s, or after maxTravel metres.
	minRate, maxTravel = 0.3, 1.0
)

// orders are how the rays may follow each other: as the scan says, the other way round, and all at once.
var orders = [...]float64{1, -1, 0}

// Timing learns when a lidar's rays are really made. Drivers stamp the start of a sweep, its end or some time
// later, and some reverse the rays. So as a turn begins, it finds which timing makes the scans agree with one
// from before the turn. The zero value believes the scans.
type Timing struct {
	// Lag is how long before its stamps a scan is made, by the odometry's clock.
	Lag time.Duration

	// Trials is how many scans have been compared.
	Trials int

	order  int // the index in orders
	scores [2*lagSteps + 1][len(orders)]float64

	reference msgs.LaserScan // its stamp is that of its middle
	from      geom.Pose      // where the robot was then
	speed     float64        // m/s
	uses      int
}

// Order returns 1 if the rays follow each other as the scans say, -1 if they do so the other way round, and 0
// if they are made all at once.
func (t *Timing) Order() float64 { return orders[t.order] }

// Observe takes in a clean scan from a mount, and the time of its middle by its stamps. PoseAt gives the
// robot's pose in the odometry's frame.
func (t *Timing) Observe(
	scan msgs.LaserScan, mount geom.Pose, middle time.Duration, poseAt func(time.Duration) geom.Pose,
) {
	const usesAtFirst, usesLater, atFirst = 4, 1, 40

	here := poseAt(middle)
	before := poseAt(middle - stillTime)
	turnBy := func(p geom.Pose) float64 { return math.Abs(geom.Wrap(here.Yaw - p.Yaw)) }
	if turnBy(before) < stillTurn && turnBy(poseAt(middle+scan.Sweep())) < stillTurn {
		t.reference, t.from, t.uses = scan, here, usesAtFirst
		t.reference.Header.Stamp, t.speed = middle, before.ToLocal(here.Point).X/stillTime.Seconds()
		if t.Trials > atFirst {
			t.uses = usesLater
		}
		return
	}

	turn, rate := turnBy(t.from), turnBy(poseAt(middle-msgs.Cycle))/msgs.Cycle.Seconds()
	if t.uses > 0 && turn > minTurn && turn < maxTurn && rate > minRate &&
		here.Distance(t.from.Point) < maxTravel && (middle-t.reference.Header.Stamp).Abs() < referenceLife {
		t.uses, t.Trials = t.uses-1, t.Trials+1
		t.compare(scan, mount, middle, poseAt)
		t.choose()
	}
}

func (t *Timing) compare(
	scan msgs.LaserScan, mount geom.Pose, middle time.Duration, poseAt func(time.Duration) geom.Pose,
) {
	const kept = 0.97 // the share of the scores that one comparison leaves

	half := scan.Sweep() / 2
	for i := range t.scores {
		lag := time.Duration(i-lagSteps) * lagStep
		at := middle - lag
		lidar := t.from.Roll(-t.speed*lag.Seconds(), 0).Then(mount).MoveTo(poseAt(at).Then(mount))
		swept := geom.Wrap(poseAt(at+half).Yaw-poseAt(at-half).Yaw) * cmp.Or(sign(scan.TimeIncrement), 1)
		for k, order := range orders {
			t.scores[i][k] = kept*t.scores[i][k] + t.agreement(scan, lidar, order*swept)
		}
	}
}

func sign(x float32) float64 { return float64(cmp.Compare(x, 0)) }

// agreement returns the share of a scan that agrees with the reference, if it was made from a pose in the
// reference's frame while the robot turned by some radians.
func (t *Timing) agreement(scan msgs.LaserScan, lidar geom.Pose, swept float64) (share float64) {
	const samples, slack, slackShare = 24, 0.05, 0.02 // rays, m, and of the range

	rays, heading := len(scan.Ranges), lidar.Heading()
	for i := 0; i < rays; i += rays/samples + 1 {
		if !scan.Returns(i) {
			continue
		}
		at := lidar.Add(point(scan, i, swept*(float64(i)/float64(rays)-0.5)).Turn(heading))
		if j, covered := t.reference.RayAt(at.Angle()); covered && t.reference.Returns(j) {
			off := (at.Length() - float64(t.reference.Ranges[j])) / (slack + slackShare*at.Length())
			share += 1 / (1 + off*off) / samples
		}
	}
	return share
}

// choose changes to the timing that agrees best, if that is clearly better.
func (t *Timing) choose() {
	const better, by = 1.06, 0.12

	best := better*t.scores[lagSteps+t.Lag/lagStep][t.order] + by
	for i := range t.scores {
		for k, score := range t.scores[i] {
			if score > best {
				best, t.Lag, t.order = score, time.Duration(i-lagSteps)*lagStep, k
			}
		}
	}
}
