package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// scanContinuity compares each scan with the last, to tell that the robot has been moved. It needs no map, so
// it notices a carry into a room that fits the map just as well.
type scanContinuity struct {
	last         msgs.LaserScan
	yaw          float64 // rad; the lidar's heading at the last scan, by odometry
	travel, turn float64 // m since the last scan, and rad in all

	usual float64 // a moving average of the share of rays that leap; it is high among thin things
	leapt bool    // far more did so in a scan of this cycle

	// swing is about how far a lidar with a blind side has turned in the last second, in radians.
	swing float64

	stirred bool // half as many more did so, which a small shove may explain
}

func (c *scanContinuity) predict(counted geom.Pose) {
	c.travel, c.turn = c.travel+counted.Length(), c.turn+counted.Yaw
}

// compare takes in an anticlockwise scan. The lidar's heading is relative to the robot's at the last
// odometry.
func (c *scanContinuity) compare(heading float64, scan msgs.LaserScan) {
	const (
		samples, fewest   = 48, 12
		noise, noiseShare = 0.13, 0.04 // m, and of the range
		maxTravel         = 0.5        // m
		most, times       = 0.45, 2    // the share that must leap, beyond so many times the usual
		allRound          = 0.95       // of a turn
		weight            = 0.1        // of a scan in the usual share
	)

	valid := func(s *msgs.LaserScan, i int) bool {
		return i >= 0 && i < len(s.Ranges) && s.Ranges[i] >= s.RangeMin && s.Ranges[i] < s.RangeMax
	}
	vanished := func(s *msgs.LaserScan, i int, other *msgs.LaserScan, j int) bool {
		return valid(s, i) && s.Ranges[i] < darkRange && j >= 0 && j < len(other.Ranges) && silentAround(other, j)
	}
	yaw, compared, leapt := c.turn+heading, 0.0, 0.0
	for i := 0; i < len(scan.Ranges) && c.travel < maxTravel; i += len(scan.Ranges)/samples + 1 {
		bearing := yaw - c.yaw + float64(scan.AngleMin+float32(i)*scan.AngleIncrement-c.last.AngleMin)
		j := int(math.Round((geom.Wrap(bearing-math.Pi) + math.Pi) / float64(c.last.AngleIncrement)))
		if vanished(&scan, i, &c.last, j) || vanished(&c.last, j, &scan, i) {
			compared, leapt = compared+1, leapt+1
		} else if valid(&scan, i) && valid(&c.last, j) {
			now, then := float64(scan.Ranges[i]), float64(c.last.Ranges[j])
			compared++
			leapt += fuzzy.Crisp(math.Abs(now-then) > noise+noiseShare*min(now, then)+2*c.travel)
		}
	}

	if compared >= fewest {
		c.stirred = c.stirred || leapt/compared > most/2+times*c.usual
		c.leapt = c.leapt || leapt/compared > most+times*c.usual
		c.usual += weight * (min(leapt/compared, most/times) - c.usual)
	}
	if float64(len(scan.Ranges))*float64(scan.AngleIncrement) < 2*math.Pi*allRound {
		c.swing = (1-weight)*c.swing + math.Abs(yaw-c.yaw)
	}
	c.last, c.yaw, c.travel = scan, yaw, 0
}

// turnedAway reports whether the lidar has other things in view only because the robot has turned.
func (c *scanContinuity) turnedAway() bool {
	const far = 0.4 // rad
	return c.swing > far && !c.stirred
}
