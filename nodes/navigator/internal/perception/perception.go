// Package perception makes sense of sonar and lidar. It keeps a local grid of the
// obstacles that are not on the map, finds wall segments, watches doors, and follows
// what moves. It takes the robot's pose as given, and knows no goal.
package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

// Perception is what the robot has lately sensed, in the map frame.
type Perception struct {
	Doors *Doors
	Walls Walls

	// blinkered is set until a ring of sonars has turned a little. Close by there are wedges
	// between its cones, in which a pole could have stood from the start.
	blinkered bool
	firstYaw  float64

	chart    *staticmap.Chart
	evidence *evidence
	latest   []glance // by sonar, and then the lidar's

	sightings []sighting // the oldest first
	movers    []Mover
	busyUntil time.Duration
	sonars    []transducer
	glimpses  [glimpses]glimpse // the latest first

	peers []Peer

	// doubt is how far the robot may be from where it believes, in metres.
	doubt float64
	cycle int

	// Scratch space.
	spots []geom.Point
}

// glance is what the latest reading of one sensor adds to the local grid.
type glance struct {
	// points are where the sensor found mapped things, which keep the robot clear of
	// those even if its pose is a little off; or the arc of an unmapped echo; or
	// something that moves.
	points []geom.Point

	// tooClose holds the sensor's pose on the robot, facing each reading that
	// was too close to measure.
	tooClose []geom.Pose

	wallPoint geom.Point // the last that a sonar gave to Walls
}

// New returns a perception that has sensed nothing.
func New(c *staticmap.Chart, now time.Duration, robot geom.Pose) *Perception {
	e, sonars := newEvidence(now, robot.Point), c.Model.Sonars()
	p := &Perception{
		Doors: newDoors(c, e), chart: c, evidence: e, latest: make([]glance, sonars+1),
		sightings: make([]sighting, 0, maxSightings), sonars: make([]transducer, sonars),
		firstYaw: robot.Yaw, blinkered: c.Model.Lidar == nil && c.Model.Body.Round(),
	}
	for i := range sonars {
		p.latest[i].points = make([]geom.Point, 0,
			newArc(geom.Pose{}, c.Model.Sonar.Cone, staticmap.SonarTrust).points)
	}
	return p
}

// Rechart changes to a newer chart of the same site.
func (p *Perception) Rechart(c *staticmap.Chart) { p.chart, p.Doors.chart = c, c }

// ForgetLatest drops the latest readings, for when some will not be replaced.
func (p *Perception) ForgetLatest() { clear(p.latest) }

// glanceAside is the turn that sweeps those wedges, in radians.
const glanceAside = 0.22

// Glance returns the turn to make before setting out on a course, or 0 if there is none.
func (p *Perception) Glance(course geom.Point) float64 {
	if !p.blinkered {
		return 0
	}
	return math.Copysign(1.5*glanceAside, geom.Wrap(course.Angle()-p.firstYaw))
}

// maxDoubt caps the allowance for error in the pose, in metres. More would
// have real obstacles taken for nearby walls.
const maxDoubt = 0.06

// Update ends a cycle of readings.
func (p *Perception) Update(now time.Duration, pose geom.Pose, uncertainty float64) {
	p.evidence.now = now
	p.evidence.follow(pose.Point)
	p.evidence.age(p.cycle)
	p.blinkered = p.blinkered && math.Abs(geom.Wrap(pose.Yaw-p.firstYaw)) < glanceAside
	p.doubt = min(2*uncertainty, maxDoubt)

	// Nothing stands where the robot does.
	body, heading := p.chart.Model.Body, pose.Heading()
	for m := range p.evidence.within(geom.BoxAround(pose.Point).Grow(p.chart.Room.Reach), trace) {
		if body.Gap(m.at.Sub(pose.Point).Unturn(heading)) < 0 {
			p.evidence.erase(m)
		}
	}

	p.sightEchoes()
	p.gatherMovers(now, pose)

	p.cycle++
	p.evidence.recount(p.cycle)
	p.evidence.prune()
	p.Doors.inspect(now, pose.Point)
}

// AppendUnmapped adds the obstacles in a box that are not on the map.
func (p *Perception) AppendUnmapped(points []geom.Point, box geom.Box) []geom.Point {
	for m := range p.evidence.within(box, believed) {
		if m.stands() {
			points = append(points, m.at)
		}
	}
	return points
}

// Extent returns the box that the local grid covers.
func (p *Perception) Extent() geom.Box { return p.evidence.Box() }

// Senses reports whether an unmapped obstacle near a point is being sensed now,
// and not just remembered.
func (p *Perception) Senses(near geom.Point) bool {
	for m := range p.evidence.within(geom.BoxAround(near).Grow(p.chart.Room.Need()+2*grid.Pitch), believed) {
		if p.evidence.justHit(m) {
			return true
		}
	}
	return false
}

// Crowds reports whether any unmapped obstacle is near enough to a point to slow the robot.
func (p *Perception) Crowds(at geom.Point) bool {
	near := geom.BoxAround(at).Grow(p.chart.Room.Reach + staticmap.ComfortableGap)
	for m := range p.evidence.within(near, believed) {
		if m.stands() {
			return true
		}
	}
	return false
}

// SeesClear reports whether the robot is seeing the floor round a point, and has no
// obstacle on it.
func (p *Perception) SeesClear(spot geom.Point) bool {
	const margin = 0.15 // m beyond what the robot needs

	room := p.chart.Room.Need() + margin
	seen := p.evidence.weight(grid.CellAt(spot)) <= maxAgainst+1 ||
		p.evidence.now-p.glimpses[0].Header.Stamp < msgs.ReadingLife &&
			spot.Distance(p.glimpses[0].from) < staticmap.LidarTrust-room && p.glimpses[0].sawPast(spot, room/2, room)
	if !seen {
		return false
	}

	for range p.evidence.within(geom.BoxAround(spot).Grow(room), believed) {
		return false
	}
	return true
}

// AppendLatest adds the points in a box at which something was just sensed, and which the
// local grid may not hold.
func (p *Perception) AppendLatest(points []geom.Point, box geom.Box) []geom.Point {
	for _, g := range p.latest {
		for _, point := range g.points {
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
	for _, g := range p.latest {
		poses = append(poses, g.tooClose...)
	}
	return poses
}

func (p *Perception) newGlance(sensor int, stamp time.Duration) *glance {
	p.evidence.now = stamp
	g := &p.latest[sensor]
	g.points, g.tooClose = g.points[:0], g.tooClose[:0]
	return g
}

// offMap returns how far a point is from anything on the map.
func (p *Perception) offMap(point geom.Point) float64 {
	if _, _, _, charted := p.chart.Unfenced.Straddle(point); !charted {
		return grid.Far
	}
	return p.chart.Unfenced.At(point)
}
