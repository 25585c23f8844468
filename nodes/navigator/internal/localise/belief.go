// Package localise estimates the robot's pose on its map. It knows no goal and no topic.
//
// The map is a belief, and so is the pose. Belief holds one hypothesis or several, each with a Kalman filter:
//
//	filter.go, lidar.go, sonar.go  tracking one pose
//	audit.go, cloud.go             the particle filter that audits the leader on sonar
//	gauge.go                       measuring the wheels against a surface ahead or behind
//	cover.go                       doubt about a wall that may be furniture before it
//	trail.go, evidence.go          the latest readings, and what they say of a pose; walls outweigh furniture
//	hypotheses.go                  which pose leads, and when a rival is dropped
//	watch.go, *continuity.go       the signs that the leader is wrong
//	check.go, search.go            when to search for other poses, and how
//	rivals.go                      which poses become rivals, and the verdict that the robot is lost
//	proof.go                       whether the pose is good enough to claim an arrival
//	recall.go                      where a robot stands that has been switched off
//	lookout.go                     where the robot could find out more
//	look_alikes.go                 which rooms of a map look the same
//	local_map.go                   scan matching on a site with no map
package localise

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
)

// Map is what readings are compared with.
type Map struct {
	Solids    *raycast.Scene
	Structure *structure.Map // nil on a site with no map and no walls
	Changes   Changes

	// The robot's centre has at least HalfWidth metres of Clearance.
	Clearance *grid.Clearance
	HalfWidth float64
}

// Changes is how the floor is known to differ from the map. It only keeps readings from being matched with
// the wrong thing. It never counts for a hypothesis, so a mistake in it cannot prove a wrong pose.
type Changes interface {
	// Gone reports whether what the map has at a point is gone.
	Gone(geom.Point) bool

	// Added reports whether something that the map lacks stands at a point.
	Added(geom.Point) bool
}

func (m *Map) gone(from geom.Point, hit raycast.Hit) bool {
	const within = 0.02 // m
	return geom.Finite(hit.Range) && m.Changes.Gone(from.Add(hit.Ray.Scale(hit.Range+within)))
}

// hasRoom reports whether the robot could stand near a point: on free floor, or where furniture has been.
func (m *Map) hasRoom(p geom.Point) bool {
	if m.Clearance.Of(grid.CellAt(p)) > max(0, m.HalfWidth-structure.CoarsePitch) {
		return true
	}
	return m.Structure.Kind(structure.CellAt(p)) != structure.Unexplored && !m.Structure.Nearest(p).IsWall()
}

// mapSigma is the standard deviation of a map's own error, in metres. No reading takes that away.
const mapSigma = 0.04

// A keyframe comes when the robot has moved keyframeDistance metres, counting turns, or after keyframePause.
// A lidar sees so much more that its keyframes are lidarKeyframes times as far apart.
const keyframeDistance, keyframePause, lidarKeyframes = 0.1, 500 * time.Millisecond, 2.5

// A lidar is relied on to see what is within maxSilence metres, and even what is dark within darkRange. A
// sonar counts up to maxEcho metres.
const maxSilence, darkRange, maxEcho = 6.0, 1.9, 4.0

// Belief is where the robot may be.
type Belief struct {
	m          Map
	hypotheses hypotheses
	trail      trail
	checker
	watcher

	// open is set while the robot may be somewhere that no hypothesis has.
	open bool

	// The way to the next keyframe, and the last keyframe that each sensor has added to.
	moved   float64
	waited  time.Duration
	resting time.Duration // since the wheels last counted anything
	scanned int
	echoed  []int

	sinceMatch float64 // m since a scan was last matched, counting turns
	skipped    int     // scans since then

	auditor
	continuity continuity
	scans      scanContinuity
	gauges     gauges
	hasLidar   bool
	scanMatch  scanMatcher
	localMap   *localMap
}

// NewBelief returns the belief of a robot that is told its pose.
func NewBelief(m Map, start geom.Pose) *Belief {
	b := &Belief{m: m, trail: newTrail()}
	b.hypotheses = hypotheses{{Filter: newFilter(start, m.Structure != nil)}}
	b.Reset(start, initialSigma[x], initialSigma[yaw])
	return b
}

// Reset takes a pose on trust, with standard deviations in metres and radians.
func (b *Belief) Reset(pose geom.Pose, sigma, yawSigma float64) {
	b.hypotheses, b.continuity.sonars = b.hypotheses[:1], b.continuity.sonars[:0]
	h := b.hypotheses[0]
	*h = hypothesis{Filter: h.Filter, unbroken: true}
	h.moveTo(pose, sigma, yawSigma)

	b.trail.keyframe++
	b.trail.keepSince(b.trail.keyframe)
	b.checker = checker{search: b.search, provenAt: -1, globalAfter: math.Inf(-1)}
	b.open, b.localMap, b.scans, b.gauges = false, nil, scanContinuity{}, gauges{}
	b.watcher, b.auditor = watcher{}, auditor{cloud: b.cloud}
	b.stopAudit()
	b.startWatching(false)
}

// Doubt makes the belief allow that the robot may be anywhere, until a search shows otherwise.
func (b *Belief) Doubt() { b.open, b.hypotheses[0].unbroken = b.m.Structure != nil, false }

// SetMap changes to a newer map in the same frame.
func (b *Belief) SetMap(m Map) {
	if b.m.Structure == nil && m.Structure != nil {
		b.hypotheses[0].Filter = newFilter(b.Pose(), true)
		b.reckon()
	}
	b.m, b.searching, b.localMap = m, notSearching, nil
	b.stopAudit()
}

// Leader returns the filter of the likeliest hypothesis.
func (b *Belief) Leader() *Filter { return &b.hypotheses[0].Filter }

// Pose returns the likeliest pose.
func (b *Belief) Pose() geom.Pose { return b.Leader().Pose() }

// Rivals yields the poses of the other hypotheses.
func (b *Belief) Rivals(yield func(geom.Pose) bool) {
	for _, h := range b.hypotheses[1:] {
		if !yield(h.Pose()) {
			return
		}
	}
	for _, origin := range b.overflow {
		if !yield(origin.Then(b.Pose())) {
			return
		}
	}
}

// Ambiguous reports whether the robot may be somewhere other than about its likeliest pose.
func (b *Belief) Ambiguous() bool { return b.open || len(b.hypotheses) > 1 }

// Open reports whether the robot may be somewhere that is neither its likeliest pose nor a rival.
func (b *Belief) Open() bool { return b.open }

// Uncertainty returns the standard deviations of the true position along its worst axis, and of the heading,
// in metres and radians. They cover the map's own error and every hypothesis.
func (b *Belief) Uncertainty() (position, heading float64) {
	const covered = 2.5 // the standard deviations at which a rival lies

	leader := b.Leader()
	position, heading = leader.Sigma(), leader.YawSigma()
	switch {
	case b.localMap != nil:
		return max(position, b.localMap.minSigma), heading
	case b.m.Structure == nil:
		return position, heading
	case b.open || b.Checking():
		return b.m.Clearance.Box().Size().Length() / covered, math.Pi / covered
	}

	position = math.Hypot(b.Sigma(), mapSigma)
	if b.audits() {
		heading = max(heading, math.Sqrt(b.yawAbout))
	}
	if !b.hasLidar {
		position = math.Hypot(position, mapSigma) // a sonar averages the map's errors over less of it
	}
	for _, h := range b.hypotheses[1:] {
		off := leader.Pose().MoveTo(h.Pose())
		position, heading = max(position, off.Length()/covered+h.Sigma()), max(heading, math.Abs(off.Yaw)/covered)
	}
	return position, heading
}

// Predict applies a move that the odometry counted, in the robot's frame.
func (b *Belief) Predict(counted geom.Pose) {
	before := b.Pose()
	for _, h := range b.hypotheses {
		h.predict(counted)
	}
	b.cover.predict(b.Pose().Sub(before.Point))
	b.moved += counted.Length() + math.Abs(counted.Yaw)
	b.sinceMatch += counted.Length() + math.Abs(counted.Yaw)
	b.driven, b.resting = b.driven+counted.Length(), -msgs.Cycle
	b.continuity.predict(counted)
	b.scans.predict(counted)
	b.gauges.predict(counted)
	if b.audits() {
		b.stretch.predict(counted)
	}
	b.reckoned.noiseScale = b.Leader().noiseScale
	b.reckoned.predict(counted)
}

// Slip adds uncertainty for motion that the odometry may have missed: up to a distance along
// the heading, in metres, and a turn, in radians.
func (b *Belief) Slip(distance, turn float64) {
	for _, h := range b.hypotheses {
		h.slip(distance, turn)
	}
	b.reckoned.slip(distance, turn)
	b.scans, b.gauges = scanContinuity{}, gauges{}
	if distance != 0 || turn != 0 {
		b.stopAudit() // it starts again from the wider filter
	}
}

// Scan takes in an anticlockwise scan. The lidar's pose is relative to the robot's at the last odometry. The
// scan corrects the pose only if correct is set.
func (b *Belief) Scan(lidar geom.Pose, scan msgs.LaserScan, correct bool) {
	b.hasLidar = true
	b.stopAudit()
	if b.m.Structure == nil {
		b.matchLocalMap(lidar, scan)
		return
	}
	b.scans.compare(lidar.Yaw, scan)
	b.gaugeScan(lidar, &scan)
	if b.skipsScan() {
		return
	}
	before, unsure := b.Pose(), b.Leader().Sigma() > lidarSigma
	b.scanMatch.trail = nil
	for _, h := range b.hypotheses[1:] {
		b.scanMatch.match(&b.m, &h.Filter, lidar, scan, correct)
	}
	b.scanMatch.trail = &b.trail
	count := b.scanMatch.match(&b.m, b.Leader(), lidar, scan, correct)
	b.cycle.agree, b.cycle.total = b.cycle.agree+count.agree, b.cycle.total+count.total

	if off := before.MoveTo(b.Pose()); unsure && off.Length()+leverArm*math.Abs(off.Yaw) > fitSlack/2 {
		b.reframe(before, b.Pose(), 0) // the earlier beams shared the error that has just been corrected
	}
	if b.scanned != b.trail.keyframe {
		b.scanned = b.trail.keyframe
		b.addScan(b.Pose().Then(b.Leader().Mount(lidar)), scan)
	}
}

// skipsScan reports whether a scan would only repeat the last that was matched: all is well, and the robot
// has hardly moved. Only a few are skipped in a row, since the robot may be carried off.
func (b *Belief) skipsScan() bool {
	const hardly, maxSkipped = 0.05, 2 // m, counting turns

	calm := b.hypotheses[0].confirmed && !b.scans.leapt && !b.Ambiguous() && !b.alarmed &&
		!(b.fall() > suddenDrop/4)
	if calm && b.sinceMatch < hardly && b.skipped < maxSkipped && b.scanned == b.trail.keyframe {
		b.skipped++
		return true
	}
	b.sinceMatch, b.skipped = 0, 0
	return false
}

// addScan puts the beams of a scan on the trail. A ray with no return may have met something dark, so it
// shows only that nothing is near and square on. It counts only in a run of such rays.
func (b *Belief) addScan(sensor geom.Pose, scan msgs.LaserScan) {
	ray, turn := geom.Direction(sensor.Yaw+float64(scan.AngleMin)), geom.Direction(float64(scan.AngleIncrement))

	var last, lastSilent geom.Point
	var behind overshoot
	blind := b.scanMatch.unmeasured()
	for i, reading := range scan.Ranges {
		next := beam{from: sensor.Point, ray: ray, length: float64(reading)}
		ray = ray.Turn(turn)

		spacing := max(0.8*patchSide, fitShare*next.length)
		if scan.Returns(i) && next.end().Distance2(last) > spacing*spacing {
			last = next.end()
			b.addBeam(next)
			if blind != (geom.Point{}) && math.Abs(next.ray.Dot(blind)) > facing {
				behind.add(b.m.Structure, &next)
			}
		}

		next.length, next.silent = min(darkRange, float64(scan.RangeMax)), true
		if !scan.Returns(i) && next.end().Distance(lastSilent) > 2*patchSide && silentAround(&scan, i) {
			lastSilent = next.end()
			b.addBeam(next)
		}
	}
	if b.peakSigma > fitSlack/2 || !b.trustsOdometry() { // or else the wall was furniture, and is gone
		behind.widen(b.Leader())
	}
}

// silentAround reports whether no ray within a few degrees of one has a return, or is masked.
func silentAround(scan *msgs.LaserScan, ray int) bool {
	const halfRun = 0.12 // rad

	side := int(halfRun/float64(scan.AngleIncrement)) + 1
	run := scan.Ranges[max(ray-side, 0):min(ray+side+1, len(scan.Ranges))]
	return !slices.ContainsFunc(run, func(reading float32) bool { return !(reading >= scan.RangeMax) })
}

// Echo takes in a valid reading of one sonar, as Scan does a scan.
func (b *Belief) Echo(index int, sonar geom.Pose, reading msgs.Range, correct bool) {
	const repeats = 0.25 // m; an echo counts if it repeats the last, since some are false

	if b.m.Structure == nil {
		return
	}
	if !b.audits() && !b.hasLidar && !b.open && !b.alarmed {
		b.startAudit(b.Leader())
	}
	for i, h := range b.hypotheses {
		count := &b.cycle
		if i > 0 {
			count = &b.ignored
		}
		h.echoes.match(&b.m, &h.Filter, index, h.Pose().Then(h.Mount(sonar)), reading, correct, count)
	}

	if scale, measured := b.gauges.hear(&b.m, index, b.Leader().Mount(sonar), b.Pose(), reading); measured {
		b.measureScale(scale)
	}
	b.continuity.hear(index, sonar.Yaw, float64(min(max(reading.Range, reading.MinRange), reading.MaxRange)),
		float64(reading.MaxRange), b.hypotheses[0].echoes.source)
	b.echoed = append(b.echoed, make([]int, max(0, index+1-len(b.echoed)))...)
	ranges, reach := b.continuity.sonars[index].ranges, min(maxEcho, reliableShare*float64(reading.MaxRange))
	heard := min(ranges[0], reach)
	if b.echoed[index] != b.trail.keyframe && math.Abs(heard-min(ranges[1], reach)) < repeats {
		b.echoed[index] = b.trail.keyframe
		sensor, cone := b.Pose().Then(b.Leader().Mount(sonar)), float64(reading.FieldOfView)
		b.addBeam(beam{
			from: sensor.Point, ray: sensor.Heading(), length: heard,
			halfCone: cone / 2, lean: b.continuity.lean(index) * cone / 2, silent: heard == reach,
		})
	}
}

// addBeam puts a beam on the trail. If it shows something new, every hypothesis is judged by it.
func (b *Belief) addBeam(placed beam) {
	kept, novel := b.trail.add(placed)
	if b.audits() && (novel || kept.from.Distance(kept.auditedFrom) > auditSpacing) {
		kept.auditedFrom = kept.from
		b.stretch.add(placed, b.Pose(), novel)
	}
	if !novel && !placed.silent {
		return
	}

	e := b.hypotheses[0].observe(&b.m, kept, novel)
	b.cover.observe(&b.m, placed, e.crossings)
	kept.unexplained = e.agree < e.total/2 || e.crossings > 0
	calm := b.hasLidar && !b.scans.stirred && !b.suspectsSlip()
	if calm && kept.unexplained && e.crossings == 0 && !placed.silent {
		kept.stranger = b.Leader().placesSurely(kept) || b.trail.nearStranger(kept.end())
	}
	if kept.unexplained && (e.crossings > 0 || !b.m.Changes.Added(kept.end())) {
		b.unexplained += 1 + e.crossings
	}
	for _, h := range b.hypotheses[1:] {
		moved := motionBetween(b.Pose(), h.Pose()).beam(placed)
		h.observe(&b.m, &moved, novel)
	}
}

// advanceKeyframe starts a keyframe if one is due.
func (b *Belief) advanceKeyframe() {
	distance := keyframeDistance
	if b.hasLidar {
		distance *= lidarKeyframes
	}
	b.waited, b.resting = b.waited+msgs.Cycle, b.resting+msgs.Cycle
	if b.moved >= distance || b.waited >= keyframePause {
		b.nextKeyframe()
	}
}

func (b *Belief) nextKeyframe() {
	b.moved, b.waited = 0, 0
	b.trail.keyframe++
	if b.trail.keyframe%(trailKeyframes/4) == 0 {
		b.trail.keepSince(0)
	}
}
