// Package localise estimates the robot's pose on its map. It knows no goal and no topic.
//
// The map is a belief, and so is the pose. Belief holds one hypothesis or several, each with a Kalman filter:
//
//	estimate.go                    what is believed, which all the parts share
//	recorder.go, *_feed.go         taking readings in
//	passers_by.go                  which of a lidar's beams end on people, and say nothing
//	filter.go, lidar.go            tracking one pose
//	tracker.go, mixture.go         tracking one pose on sonar, by a mixture of filters
//	sounding.go, target.go         what a sonar has heard, and what the map has there
//	association.go                 which of those an echo came from
//	cover.go                       furniture that hides a wall
//	sonar.go                       whether an echo agrees with the leader
//	gauge.go                       measuring the wheels against a surface that a lidar has ahead or behind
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

// MapSigma is the standard deviation of a map's own error, in metres. No reading takes that away.
const MapSigma = 0.04

// Belief is where the robot may be. It hands each input to the parts that need it.
type Belief struct {
	estimate

	recorder recorder
	lidar    lidarFeed
	sonar    sonarFeed
	tracker  tracker
	watcher  watcher
	checker  checker
	arbiter  arbiter
	prover   prover

	localMap  *localMap // only on a site with no map
	sinceScan time.Duration
}

// NewBelief returns the belief of a robot that is told its pose.
func NewBelief(m Map, start geom.Pose) *Belief {
	b := &Belief{estimate: estimate{m: m, trail: newTrail()}}
	b.hypotheses = hypotheses{{Filter: newFilter(start, m.Structure != nil)}}

	e, s := &b.estimate, newSearch()
	b.recorder = recorder{estimate: e}
	b.watcher = watcher{estimate: e, recorder: &b.recorder, tracker: &b.tracker}
	b.lidar = lidarFeed{estimate: e, recorder: &b.recorder, watcher: &b.watcher}
	b.sonar = sonarFeed{
		estimate: e, recorder: &b.recorder, watcher: &b.watcher, tracker: &b.tracker,
	}
	b.arbiter = arbiter{estimate: e, search: s}
	b.checker = checker{estimate: e, watcher: &b.watcher, tracker: &b.tracker, arbiter: &b.arbiter, search: s}
	b.prover = prover{estimate: e, watcher: &b.watcher, checker: &b.checker}

	b.Reset(start, initialSigma[x], initialSigma[yaw])
	return b
}

// Reset takes a pose on trust, with standard deviations in metres and radians.
func (b *Belief) Reset(pose geom.Pose, sigma, yawSigma float64) {
	b.hypotheses = b.hypotheses[:1]
	h := b.hypotheses[0]
	*h = hypothesis{Filter: h.Filter, mixture: h.mixture, unbroken: true}
	h.moveTo(pose, sigma, yawSigma)

	b.trail.keyframe++
	b.trail.keepSince(b.trail.keyframe)
	b.standing = standing{globalAfter: math.Inf(-1)}
	b.checker.nearbyAt, b.checker.searchedAfter, b.prover.provenAt = 0, 0, -1
	b.localMap, b.lidar.gauges, b.lidar.passersBy = nil, gauges{}, passersBy{}
	b.tracker = tracker{estimate: &b.estimate, sounder: sounder{sonars: b.tracker.sounder.sonars[:0]}}
	b.watcher.reset()
}

// SetMap changes to a newer map in the same frame.
func (b *Belief) SetMap(m Map) {
	if b.m.Structure == nil && m.Structure != nil {
		b.hypotheses[0].Filter = newFilter(b.Pose(), true)
		b.watcher.reckon()
	}
	b.m, b.searching, b.localMap = m, notSearching, nil
}

// Sigma returns the standard deviation of the position on the map along its worst axis, in metres.
func (b *Belief) Sigma() float64 { return math.Sqrt(b.tracker.spread().major()) }

// SigmaAlong is like Sigma, along a unit vector.
func (b *Belief) SigmaAlong(u geom.Point) float64 {
	return math.Sqrt(b.tracker.spread().along(u))
}

// WorstAxis returns the direction in which the position is least known.
func (b *Belief) WorstAxis() geom.Point { return b.tracker.spread().worstAxis() }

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

	position = math.Hypot(b.Sigma(), MapSigma)
	if b.tracker.tracks() {
		_, variance := b.hypotheses[0].mixture.about(b.Pose())
		heading = math.Sqrt(variance)
	}
	if !b.hasLidar {
		position = math.Hypot(position, MapSigma) // a sonar averages the map's errors over less of it
	}
	for _, h := range b.hypotheses[1:] {
		off := leader.Pose().MoveTo(h.Pose())
		position, heading = max(position, off.Length()/covered+h.Sigma()), max(heading, math.Abs(off.Yaw)/covered)
	}
	return position, heading
}

// Steady reports whether the pose is good enough to learn the map by.
func (b *Belief) Steady() bool {
	const maxSigma, maxYawSigma = 0.05, 0.03

	h := b.hypotheses[0]
	return h.confirmed && !b.Ambiguous() && !b.alarmed && !b.lost && !b.watcher.falling() &&
		b.Sigma() < maxSigma && h.YawSigma() < maxYawSigma && h.recent.clearOfWalls()
}

// Prove says whether the pose is borne out. Call it in each cycle until it gives an answer.
func (b *Belief) Prove() Proof { return b.prover.prove() }

// Settle is for when no wall can tell the hypotheses apart. It reports whether all else speaks for the
// leader, which is then the only one.
func (b *Belief) Settle() bool { return b.arbiter.settle() }

// Predict applies a move that the odometry counted, in the robot's frame.
func (b *Belief) Predict(counted geom.Pose) {
	for _, h := range b.hypotheses {
		h.predict(counted)
	}
	b.driven += counted.Length()
	b.lidar.sinceMatch += counted.Length() + math.Abs(counted.Yaw)
	b.recorder.predict(counted)
	b.watcher.predict(counted)
	b.lidar.gauges.predict(counted)
	b.tracker.sounder.predict(counted)
}

// Slip adds uncertainty for motion that the odometry may have missed: up to a distance along
// the heading, in metres, and a turn, in radians.
func (b *Belief) Slip(distance, turn float64) {
	for _, h := range b.hypotheses {
		h.slip(distance, turn)
	}
	b.watcher.reckoned.slip(distance, turn)
	b.watcher.scans, b.lidar.gauges = scanContinuity{}, gauges{}
}

// Scan takes in an anticlockwise scan. The lidar's pose is relative to the robot's at the last odometry. The
// scan corrects the pose only if correct is set.
func (b *Belief) Scan(lidar geom.Pose, scan msgs.LaserScan, correct bool) {
	b.hasLidar, b.sinceScan = true, 0
	for _, h := range b.hypotheses {
		h.mixture.clear()
	}
	if b.m.Structure != nil {
		b.lidar.take(lidar, scan, correct)
		return
	}
	if b.localMap == nil {
		b.localMap = &localMap{last: b.Pose()}
	}
	b.localMap.match(b.Leader(), lidar, scan)
}

// Echo takes in a valid reading of one sonar, as Scan does a scan.
func (b *Belief) Echo(index int, sonar geom.Pose, reading msgs.Range, correct bool) {
	const switchedOff = 2 * time.Second

	b.hasLidar = b.hasLidar && b.sinceScan < switchedOff
	if b.m.Structure != nil {
		b.sonar.take(index, sonar, reading, correct)
	}
}

// Screen takes the place of Echo for a sonar that hears someone walk by. Their range says nothing of the
// pose.
func (b *Belief) Screen(index int) { b.watcher.continuity.forget(index) }

// Check does a cycle's work of checking the pose. It reports whether another hypothesis has taken the lead.
func (b *Belief) Check(budget *int) (switched bool) {
	if b.m.Structure == nil {
		return false
	}
	b.sinceScan += msgs.Cycle
	b.watcher.watch()
	leapt := b.tracker.track(&b.watcher.continuity)
	if leapt && b.driven >= earlyDistance || b.tracker.spinning { // an early leap is a sign of a wrong start
		b.watcher.reckon()
	}
	b.checker.work(budget)
	b.recorder.advanceKeyframe()
	return b.elect() || leapt
}

// elect lets the best hypothesis lead, and drops the rivals that are far behind it.
func (b *Belief) elect() (switched bool) {
	all := b.hypotheses
	if best := all.best(); best != 0 {
		b.reframe(all[0].Pose(), all[best].Pose(), all[best].since)
		all[0], all[best] = all[best], all[0]
		if all[0].shoved && !b.open && !b.alarmed {
			b.openUp() // a shove cannot be told from being carried to a look-alike
		}
		all[0].shoved, switched = false, true
		b.lidar.passersBy = passersBy{}
		b.watcher.startWatching(true)
	}

	b.hypotheses = all.prune()
	if leader := all[0]; !b.Ambiguous() && !b.alarmed && !b.lost {
		leader.prior, leader.compared, leader.unbroken, leader.far = 0, evidence{}, true, false
	}
	return switched
}
