// Package perception makes sense of sonar and lidar. It keeps a local grid of the obstacles
// that are not on the map, finds wall segments, watches doors, and tracks what moves. It
// takes the robot's pose as given, and knows no goal.
package perception

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

// Perception is what the robot has lately sensed, in the map frame.
type Perception struct {
	Doors *Doors
	Walls Walls

	// Hazards are obstacles that no range sensor sees, and so none clears.
	Hazards []geom.Point

	// Wary is set where people have been about. A sonar then takes any new echo for one of them.
	Wary bool

	// unswept is set until a ring of sonars has turned a little from firstYaw. Close by there
	// are blind wedges between its cones, in which a pole could have stood from the start.
	unswept  bool
	firstYaw float64

	costmap   *staticmap.Costmap
	obstacles *obstacleGrid
	latest    []observation // one for each sonar, and then one for each lidar

	detections   []detection // the oldest first
	fixtures     fixtures
	lidars       []scanner
	tracks       []Track
	sawPeople    bool
	peopleAt     time.Duration // when there was last a track
	busyUntil    time.Duration // the floor counts as busy with people until then
	approachedAt time.Duration // when a sonar last heard something come nearer
	approaches   int           // in a row, each within confirmedIn of the last
	sonars       []transducer
	peers        []Peer

	pose geom.Pose // the robot's, at the last update

	// poseSlack is how far the robot may be from its estimated position, in metres.
	poseSlack float64
	cycle     int

	// Scratch space.
	spots, mapped []geom.Point
}

// observation holds the points of one sensor's latest reading.
type observation struct {
	// points are hits that the local grid does not hold. They are mapped things, which keep the robot
	// clear even if its pose is a little off; the arc of an unmapped echo; and things that move.
	points []geom.Point

	// tooClose holds the sensor's pose on the robot, facing each reading that
	// was too close to measure.
	tooClose []geom.Pose

	wallPoint geom.Point // the last point that this sensor gave to Walls
}

// New returns a perception that has sensed nothing.
func New(c *staticmap.Costmap, now time.Duration, robot geom.Pose) *Perception {
	o, sonars := newObstacleGrid(now, robot.Point), c.Model.Sonars()
	p := &Perception{
		Doors: newDoors(c, o), costmap: c, obstacles: o, latest: make([]observation,
			sonars+len(c.Model.Lidars())),
		detections: make([]detection, 0, maxDetections), sonars: make([]transducer, sonars),
		firstYaw: robot.Yaw, unswept: c.Model.Lidar == nil && c.Model.Body.Round(),
	}
	for _, spec := range c.Model.Lidars() {
		p.lidars = append(p.lidars, scanner{
			isCamera: spec.IsCamera(), tracker: tracker{make([]target, 0, maxTargets),
				make([]blob, 0, 4*maxTargets)},
		})
	}
	for i := range sonars {
		p.latest[i].tooClose = make([]geom.Pose, 0, 1)
		p.latest[i].points = make([]geom.Point, 0,
			newArc(geom.Pose{}, c.Model.Sonar.Cone, staticmap.SonarMarkRange).points)
	}
	return p
}

// SetCostmap changes to a newer costmap of the same site.
func (p *Perception) SetCostmap(c *staticmap.Costmap) { p.costmap, p.Doors.costmap = c, c }

// ForgetLatest drops the latest readings, for when some will not be replaced.
func (p *Perception) ForgetLatest() { clear(p.latest) }

// ForgetBeyond erases the marks that are over some metres from a point.
func (p *Perception) ForgetBeyond(from geom.Point, distance float64) {
	for m := range p.obstacles.within(p.Extent(), anyEvidence) {
		if m.at.Distance(from) > distance {
			p.obstacles.erase(m)
		}
	}
}

// KeepClose takes over the sonar's marks beside the body from the perception before a jump of the pose. A
// sonar may not hear such a thing again in time, and it is still beside the robot wherever that turns out to
// be.
func (p *Perception) KeepClose(before *Perception, pose geom.Pose) {
	const beside = 0.25 // m from the body

	near := geom.BoxAround(before.pose.Point).Grow(p.costmap.Margins.Reach + beside)
	for m := range before.obstacles.within(near, obstacleEvidence) {
		at := before.pose.ToLocal(m.at)
		if !m.exact && m.isObstacle() && p.costmap.Model.Body.Gap(at) < beside {
			echo := newArc(geom.Pose{Point: pose.Point, Yaw: pose.Yaw + at.Angle()}, 0, at.Length())
			for range 2 { // as many as make an obstacle
				p.markArc(echo, echo.first, 1)
			}
		}
	}
}

// sweepAngle is the turn that sweeps the blind wedges between sonars, in radians.
const sweepAngle = 0.22

// SweepTurn returns the turn, in radians, that sweeps the blind wedges before the robot
// first sets out on a course. It returns 0 if no sweep is needed.
func (p *Perception) SweepTurn(course geom.Point) float64 {
	if !p.unswept {
		return 0
	}
	return math.Copysign(1.5*sweepAngle, geom.Wrap(course.Angle()-p.firstYaw))
}

// maxPoseSlack caps the allowance for error in the pose, in metres. With more, real
// obstacles would be taken for nearby walls.
const maxPoseSlack = 0.06

// Update ends a cycle of readings.
func (p *Perception) Update(now time.Duration, pose geom.Pose, uncertainty float64) {
	p.obstacles.now, p.pose = now, pose
	p.obstacles.recentre(pose.Point)
	p.obstacles.decay(p.cycle)
	p.unswept = p.unswept && math.Abs(geom.Wrap(pose.Yaw-p.firstYaw)) < sweepAngle
	p.poseSlack = min(2*uncertainty, maxPoseSlack)

	// Nothing stands where the robot does.
	body, heading := p.costmap.Model.Body, pose.Heading()
	for m := range p.obstacles.within(geom.BoxAround(pose.Point).Grow(p.costmap.Margins.Reach), anyEvidence) {
		if body.Gap(m.at.Sub(pose.Point).Unturn(heading)) < 0 {
			p.obstacles.erase(m)
		}
	}

	p.detectEchoes()
	p.updateTracks(now, pose)

	p.cycle++
	p.obstacles.recountArcVotes(p.cycle)
	p.obstacles.prune()
	p.Doors.update(now, pose.Point, p.PersonNear)
}

// AppendUnmapped adds the obstacles in a box that are not on the map.
func (p *Perception) AppendUnmapped(points []geom.Point, box geom.Box) []geom.Point {
	for m := range p.obstacles.within(box, obstacleEvidence) {
		if m.isObstacle() {
			points = append(points, m.at)
		}
	}
	return p.appendHazards(points, box)
}

func (p *Perception) appendHazards(points []geom.Point, box geom.Box) []geom.Point {
	for _, hazard := range p.Hazards {
		if box.Contains(hazard) {
			points = append(points, hazard)
		}
	}
	return points
}

// AppendCertain is like AppendUnmapped, but leaves out what a sonar has heard only from afar. From there its
// cones close every gap.
func (p *Perception) AppendCertain(points []geom.Point, box geom.Box) []geom.Point {
	const closeLook = 0.8 // m

	for m := range p.obstacles.within(box, obstacleEvidence) {
		if m.exact || m.isObstacle() && m.echo.radius < closeLook {
			points = append(points, m.at)
		}
	}
	return p.appendHazards(points, box)
}

// Extent returns the box that the local grid covers.
func (p *Perception) Extent() geom.Box { return p.obstacles.Box() }

// SensesObstacle reports whether an unmapped obstacle near a point is being sensed now, and
// not just remembered.
func (p *Perception) SensesObstacle(near geom.Point) bool {
	box := geom.BoxAround(near).Grow(p.costmap.Margins.MinClearance() + 2*grid.Pitch)
	for m := range p.obstacles.within(box, obstacleEvidence) {
		if p.obstacles.justHit(m) {
			return true
		}
	}
	return slices.ContainsFunc(p.Hazards, box.Contains)
}

// ObstacleNear reports whether any unmapped obstacle is near enough to a point to slow the robot.
func (p *Perception) ObstacleNear(at geom.Point) bool {
	near := geom.BoxAround(at).Grow(p.costmap.Margins.Reach + staticmap.ComfortableGap)
	for m := range p.obstacles.within(near, obstacleEvidence) {
		if m.isObstacle() {
			return true
		}
	}
	return false
}

// SeesClear reports whether the robot sees the floor round a point, with no obstacle on it.
func (p *Perception) SeesClear(spot geom.Point) bool {
	const margin = 0.15 // m beyond what the robot needs

	room := p.costmap.Margins.MinClearance() + margin
	seen := p.obstacles.weight(grid.CellAt(spot)) <= minEvidence+1
	for i := range p.lidars {
		last := &p.lidars[i].pastScans[0]
		seen = seen || p.obstacles.now-last.Header.Stamp < intake.MaxLife &&
			spot.Distance(last.From) < staticmap.LidarMarkRange-room &&
			last.Look(spot, room/2, room) == pastscan.Passed
	}
	if !seen || slices.ContainsFunc(p.Hazards, geom.BoxAround(spot).Grow(room).Contains) {
		return false
	}

	for range p.obstacles.within(geom.BoxAround(spot).Grow(room), obstacleEvidence) {
		return false
	}
	return true
}

// AppendLatest adds the points in a box at which something was just sensed, and which the
// local grid may not hold.
func (p *Perception) AppendLatest(points []geom.Point, box geom.Box) []geom.Point {
	for _, obs := range p.latest {
		for _, point := range obs.points {
			if box.Contains(point) {
				points = append(points, point)
			}
		}
	}
	return points
}

// AppendTooClose adds the pose on the robot of each sensor that has something
// too close to measure, facing it.
func (p *Perception) AppendTooClose(poses []geom.Pose) []geom.Pose {
	for _, obs := range p.latest {
		poses = append(poses, obs.tooClose...)
	}
	return poses
}

func (p *Perception) newObservation(sensor int, stamp time.Duration) *observation {
	p.obstacles.now = stamp
	obs := &p.latest[sensor]
	obs.points, obs.tooClose = obs.points[:0], obs.tooClose[:0]
	return obs
}

// offMap returns how far a point is from anything on the map.
func (p *Perception) offMap(point geom.Point) float64 {
	if _, _, _, covered := p.costmap.SolidClearance.Straddle(point); !covered {
		return grid.Far
	}
	return p.costmap.SolidClearance.At(point)
}
