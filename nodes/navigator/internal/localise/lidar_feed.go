package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

// A lidar is relied on to see what is within maxSilence metres, and even what is dark within darkRange.
const maxSilence, darkRange = 6.0, 1.9

// lidarFeed takes scans in.
type lidarFeed struct {
	*estimate
	recorder *recorder
	watcher  *watcher

	gauges     gauges
	matcher    scanMatcher
	passersBy  passersBy
	scanned    int     // the last keyframe that a scan has added to
	sinceMatch float64 // m since a scan was last matched, counting turns
	skipped    int     // scans since then
}

// take matches a scan with the map.
func (l *lidarFeed) take(lidar geom.Pose, scan msgs.LaserScan, correct bool) {
	l.watcher.scans.compare(lidar.Yaw, scan)
	l.gaugeScan(lidar, &scan)
	if l.skipsScan() {
		return
	}
	before, unsure := l.Pose(), l.Leader().Sigma() > lidarSigma
	l.matcher.trail = nil
	for _, h := range l.hypotheses[1:] {
		l.matcher.match(&l.m, &h.Filter, lidar, scan, correct)
	}
	l.matcher.trail = &l.trail
	count := l.matcher.match(&l.m, l.Leader(), lidar, scan, correct)
	l.watcher.cycle.agree += count.agree
	l.watcher.cycle.total += count.total

	if off := before.MoveTo(l.Pose()); unsure && off.Length()+leverArm*math.Abs(off.Yaw) > fitSlack/2 {
		l.reframe(before, l.Pose(), 0) // the earlier beams shared the error that has just been corrected
	}
	if l.scanned != l.trail.keyframe {
		l.scanned = l.trail.keyframe
		l.addScan(l.Pose().Then(l.Leader().Mount(lidar)), scan)
	}
}

// skipsScan reports whether a scan would only repeat the last that was matched: all is well, and the robot
// has hardly moved. Only a few are skipped in a row, since the robot may be carried off.
func (l *lidarFeed) skipsScan() bool {
	const hardly, maxSkipped = 0.05, 2 // m, counting turns

	calm := l.hypotheses[0].confirmed && !l.watcher.scans.leapt && !l.Ambiguous() && !l.alarmed &&
		!(l.watcher.fall() > suddenDrop/4)
	if calm && l.sinceMatch < hardly && l.skipped < maxSkipped && l.scanned == l.trail.keyframe {
		l.skipped++
		return true
	}
	l.sinceMatch, l.skipped = 0, 0
	return false
}

// addScan puts the beams of a scan on the trail. A ray with no return may have met something dark, so it
// shows only that nothing is near and square on. It counts only in a run of such rays.
func (l *lidarFeed) addScan(sensor geom.Pose, scan msgs.LaserScan) {
	ray, turn := geom.Direction(sensor.Yaw+float64(scan.AngleMin)), geom.Direction(float64(scan.AngleIncrement))

	if l.alarmed || l.lost || l.watcher.scans.stirred || l.watcher.scans.leapt {
		l.passersBy = passersBy{} // it is the robot that has moved
	}
	l.passersBy.take(pastscan.Scan{From: sensor.Point, Facing: sensor.Heading(), LaserScan: scan})

	var last, lastSilent geom.Point
	var behind overshoot
	blind := l.matcher.unmeasured()
	for i, reading := range scan.Ranges {
		next := beam{from: sensor.Point, ray: ray, length: float64(reading)}
		ray = ray.Turn(turn)

		spacing := max(0.8*patchSide, fitShare*next.length)
		if scan.Returns(i) && next.end().Distance2(last) > spacing*spacing && !l.endsOnPasserBy(&next) {
			last = next.end()
			l.recorder.addBeam(next, l.watcher.scans.stirred)
			if blind != (geom.Point{}) && math.Abs(next.ray.Dot(blind)) > facing {
				behind.add(l.m.Structure, &next)
			}
		}

		next.length, next.silent = min(darkRange, float64(scan.RangeMax)), true
		if !scan.Returns(i) && next.end().Distance(lastSilent) > 2*patchSide && silentAround(&scan, i) {
			lastSilent = next.end()
			l.recorder.addBeam(next, l.watcher.scans.stirred)
		}
	}
	if l.peakSigma > fitSlack/2 || !l.trustsOdometry() { // or else the wall was furniture, and is gone
		behind.widen(l.Leader())
	}
}

// endsOnPasserBy reports whether a beam ends on something that moves, where the map has nothing.
func (l *lidarFeed) endsOnPasserBy(b *beam) bool {
	near := l.m.Structure.Nearest(b.end())
	return near.Distance() > tolerance(b.length) && l.passersBy.at(b.end())
}

// gaugeScan has the gauges take in a scan, and acts on what they show.
func (l *lidarFeed) gaugeScan(lidar geom.Pose, scan *msgs.LaserScan) {
	news := l.gauges.scan(lidar, scan)
	blind := math.Abs(l.matcher.unmeasured().Dot(l.Pose().Heading())) > facing
	if news.measured && blind {
		for _, h := range l.hypotheses {
			h.measureScale(news.scaleReading)
		}
		l.watcher.reckoned.measureScale(news.scaleReading)
	}
	if news.spun > 0 {
		for _, h := range l.hypotheses {
			h.slip(2*news.spun, 0)
		}
	}
	if news.spun > 0 || news.leapt && blind {
		l.suspectUntil = l.driven + suspectDistance
	}
}

// silentAround reports whether no ray within a few degrees of one has a return, or is masked.
func silentAround(scan *msgs.LaserScan, ray int) bool {
	const halfRun = 0.12 // rad

	side := int(halfRun/float64(scan.AngleIncrement)) + 1
	run := scan.Ranges[max(ray-side, 0):min(ray+side+1, len(scan.Ranges))]
	return !slices.ContainsFunc(run, func(reading float32) bool { return !(reading >= scan.RangeMax) })
}
