package perceive

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/chart"
)

const (
	// A range is right to within sonarSlack metres, and sonarSlackShare of itself.
	sonarSlack      = 0.035
	sonarSlackShare = 0.02

	// echoClearing is the evidence that the cone before an echo is free.
	echoClearing = 1

	// silenceClearing is the same for no echo, within silenceTrust metres. It
	// is weak, because a pulse that glances off is not heard either, and it
	// never shows a cell to be free.
	silenceClearing = 0.1
	silenceTrust    = 1.5

	// unlikelyHit is the evidence against a cell that was seen free, when
	// another on the same arc could have made the echo.
	unlikelyHit = 0.35

	// tooCloseShare is where, within its blind range, a sonar's obstacle is put.
	tooCloseShare = 0.7
)

// Echo takes in a reading of one sonar on its mount, made with the robot at the given pose.
func (p *Perception) Echo(index int, pose, mount geom.Pose, reading msgs.Range) {
	sensor, cone := pose.Then(mount), float64(reading.FieldOfView)
	measured := float64(reading.Range)
	g := p.newGlance(index, reading.Header.Stamp)

	switch {
	case math.IsNaN(measured):
	case reading.Range < reading.MinRange:
		g.tooClose = append(g.tooClose, mount)
		p.hearTooClose(sensor, cone, float64(reading.MinRange))
	case reading.Range >= reading.MaxRange:
		p.clearCone(sensor, cone, silenceTrust, silenceClearing, 0)
		p.Doors.look(sensor.Point, sensor.Heading(), float64(reading.MaxRange), silenceGaze)
	default:
		slack := sonarSlack + sonarSlackShare*measured
		p.clearCone(sensor, cone, min(measured-slack-grid.Pitch/2, chart.SonarTrust), echoClearing, mostAgainst)
		p.Doors.look(sensor.Point, sensor.Heading(), measured, echoGaze)
		if measured < chart.SonarTrust {
			p.hear(g, sensor, cone, measured, slack)
		}
	}
}

// hear places an echo. It came from somewhere on an arc. If the map has
// something there, that was it; if not, the whole arc is suspect until other
// readings clear parts of it.
func (p *Perception) hear(g *glance, sensor geom.Pose, cone, measured, slack float64) {
	source, off := p.nearestToMap(sensor, cone, measured)
	if off <= slack+p.doubt {
		g.points = append(g.points, source)
	} else {
		p.markArc(sensor, cone)
		source = sensor.Outer(geom.Point{X: measured})
	}

	if source.Distance(g.wallPoint) > wallPointSpacing {
		g.wallPoint = source
		p.Walls.add(source)
	}
}

func (p *Perception) hearTooClose(sensor geom.Pose, cone, blind float64) {
	if _, off := p.nearestToMap(sensor, cone, tooCloseShare*blind); off > blind/2+p.doubt {
		p.markArc(sensor, cone)
	}
}

// nearestToMap fills p.arc with points along an arc, and returns the one that
// is nearest to anything on the map, and how near.
func (p *Perception) nearestToMap(sensor geom.Pose, cone, radius float64) (geom.Point, float64) {
	pieces := 2 * math.Ceil(radius*cone/grid.Pitch)
	spoke := geom.Direction(sensor.Yaw - cone/2).Scale(radius)
	step := geom.Direction(cone / max(pieces, 1))

	p.arc = p.arc[:0]
	nearest, least := sensor.Point, math.Inf(1)
	for range int(pieces) + 1 {
		point := sensor.Add(spoke)
		p.arc = append(p.arc, point)
		if off := p.offMap(point); off < least {
			nearest, least = point, off
		}
		spoke = spoke.Turn(step)
	}
	return nearest, least
}

// markArc raises the evidence along p.arc. It leaves out an end whose cell lies
// mostly outside the cone, which the same sonar could never clear.
func (p *Perception) markArc(sensor geom.Pose, cone float64) {
	looking, middle := sensor.Heading(), p.arc[len(p.arc)/2]
	p.arc = slices.DeleteFunc(p.arc, func(point geom.Point) bool {
		bearing := grid.CellAt(point).Centre().Sub(sensor.Point).Unit()
		return point != middle && bearing.Dot(looking) < math.Cos(cone/2)
	})

	hasSuspect := false
	for _, point := range p.arc {
		hasSuspect = hasSuspect || p.evidence.weight(grid.CellAt(point)) >= 0
	}

	var last grid.Cell
	for i, point := range p.arc {
		cell := grid.CellAt(point)
		switch {
		case i > 0 && cell == last:
		case hasSuspect && p.evidence.weight(cell) < 0:
			p.evidence.raise(point, looking, unlikelyHit, mostAgainst)
		default:
			p.evidence.raise(point, looking, 1, 0)
		}
		last = cell
	}
}

// clearCone lowers the evidence in a cone, out to the given radius.
func (p *Perception) clearCone(sensor geom.Pose, cone, radius float64, by, floor float32) {
	if radius <= 0 {
		return
	}

	right, left := geom.Direction(sensor.Yaw-cone/2), geom.Direction(sensor.Yaw+cone/2)
	looking := sensor.Heading()
	tips := radius / math.Cos(cone/2)
	rows := grid.Covering(
		geom.BoxAround(sensor.Point, sensor.Add(right.Scale(tips)), sensor.Add(left.Scale(tips))),
	)

	for y := range rows.Height {
		cell := rows.First.Shift(0, y)
		up := cell.Centre().Y - sensor.Y
		if math.Abs(up) >= radius {
			continue
		}

		// The row's part is the chord of the circle, cut by both sides of the cone.
		to := math.Sqrt(radius*radius - up*up)
		from := -to
		for _, side := range [2]geom.Point{right, left.Scale(-1)} {
			if cut := side.X * up / side.Y; side.Y > 0 && cut < to {
				to = cut
			} else if side.Y < 0 && cut > from {
				from = cut
			} else if side.Y == 0 && side.X*up < 0 {
				to = from
			}
		}

		if from < to {
			cell.X = int(math.Round((sensor.X + from) / grid.Pitch))
			p.evidence.lower(cell, int(math.Round((sensor.X+to)/grid.Pitch))-cell.X, looking, by, floor)
		}
	}
}
