package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// The faults of lidar.
const (
	lidarNoise    = 0.01 // m, the standard deviation of a range
	lostRayChance = 0.02 // the chance that a ray sees nothing, whatever is there

	// A dark surface returns a ray only from within darkRange metres, and at darkSquareness or more.
	darkRange, darkSquareness = 1.5, 0.9
)

var errNoScan = errors.New("the lidar has made no scan yet")

// lidar is one simulated lidar, with its driver.
type lidar struct {
	*robot.Lidar
	robot *sensors

	sweepSteps int           // the steps that a scan takes
	turned     time.Duration // since the last scan
	posts      raycast.Scene
	hits       []raycast.Hit

	scans delayLine[hardware.Scan]
	scan  hardware.Scan // the latest that has arrived
}

func newLidar(spec *robot.Lidar, s *sensors) *lidar {
	l := &lidar{Lidar: spec, robot: s, posts: raycast.Scene{Circles: spec.Quirks.Posts}}
	if !s.noise.off {
		turnSteps := float64(cmp.Or(spec.Quirks.Period, msgs.Cycle) / step)
		l.sweepSteps = int(math.Round(turnSteps * spec.Span / (2 * math.Pi)))
	}
	return l
}

// Scan implements hardware.Lidar.
func (l *lidar) Scan() (hardware.Scan, error) {
	if l.scan.Ranges == nil {
		return l.scan, errNoScan
	}
	return l.scan, nil
}

// sweep makes a scan, and sends it on its way.
func (l *lidar) sweep(now time.Duration, solids *raycast.Scene) {
	s, fan := l.robot, *l.Lidar
	if spread := float64(l.Quirks.RaySpread); spread > 0 {
		fan.Rays = max(2, fan.Rays+int(s.noise.uniform(-spread, spread)))
	}
	scan := hardware.Scan{
		Stamp: s.stamp(now), FirstAngle: -l.Span / 2, Step: fan.Step(), Ranges: make([]float32, fan.Rays),
	}
	scan.Sweep = min(time.Duration(l.sweepSteps)*step, scan.Stamp)

	l.turned, l.hits = 0, slices.Grow(l.hits[:0], fan.Rays)[:fan.Rays]
	l.cast(&scan, solids)
	blind := now >= s.faults.BlindFrom && now < s.faults.BlindUntil
	for i, hit := range l.hits {
		seen := hit.Range + s.noise.normal(lidarNoise)
		if s.noise.chance(lostRayChance) || blind {
			seen = math.Inf(1)
		}
		seen = withinRange(seen, l.MinRange, l.MaxRange)
		if l.Quirks.Failed != nil && !geom.Finite(seen) {
			seen = *l.Quirks.Failed
		}
		scan.Ranges[i] = float32(seen)
	}

	due := now + s.faults.Delay
	if l.Quirks.StampsEnd && !s.noise.off { // the stamp is taken for that of the first ray
		polled := time.Duration(s.noise.uniform(0, float64(l.Quirks.StampJitter)))
		scan.Stamp, due = scan.Stamp+scan.Sweep+polled, due+polled
	}
	if s.faults.LostScans == 0 || !s.noise.chance(s.faults.LostScans) {
		l.scans.put(scan, due)
	}
	l.scans.deliver(now, &l.scan)
}

// cast finds what each ray of a scan hits. The robot moves while the beam turns, so each step has a sector of
// its own.
func (l *lidar) cast(scan *hardware.Scan, solids *raycast.Scene) {
	sectors, rays := max(l.sweepSteps, 1), len(scan.Ranges)
	for sector := range sectors {
		first, end := sector*rays/sectors, (sector+1)*rays/sectors
		begins, ends := l.sweepSteps-sector, max(l.sweepSteps-sector-1, 0)
		if l.Quirks.Backwards {
			begins, ends = l.sweepSteps-begins, l.sweepSteps-ends
		}
		if first == end {
			continue
		}

		from, to := l.robot.sensorAgo(begins, l.Mount), l.robot.sensorAgo(ends, l.Mount)
		fan := raycast.Fan{
			From:  from.Towards(to.Point, 0.5),
			First: from.Yaw + scan.FirstAngle + float64(first)*scan.Step,
			Step:  max(scan.Step+geom.Wrap(to.Yaw-from.Yaw)/float64(end-first), scan.Step/2),
			Range: l.MaxRange,
		}
		solids.Cast(fan, l.hits[first:end])
		l.loseDark(fan.From, l.hits[first:end])
	}
	l.seePosts(scan)
}

func (l *lidar) loseDark(from geom.Point, hits []raycast.Hit) {
	for _, box := range l.robot.faults.Dark {
		for i, hit := range hits {
			if box.Contains(from.Add(hit.Ray.Scale(hit.Range))) &&
				(hit.Range > darkRange || hit.Squareness() < darkSquareness) {
				hits[i].Range = math.Inf(1)
			}
		}
	}
}

func (l *lidar) seePosts(scan *hardware.Scan) {
	if len(l.posts.Circles) == 0 {
		return
	}
	own := make([]raycast.Hit, len(l.hits))
	l.posts.Cast(raycast.Fan{
		From: l.Mount.Point, First: l.Mount.Yaw + scan.FirstAngle, Step: scan.Step, Range: l.MaxRange,
	}, own)
	for i, hit := range own {
		l.hits[i].Range = min(l.hits[i].Range, hit.Range)
	}
}
