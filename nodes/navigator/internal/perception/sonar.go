package perception

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A range is right to within sonarSlack metres, and sonarSlackShare of itself.
	sonarSlack      = 0.035
	sonarSlackShare = 0.02

	// echoClearing is the evidence that the cone before an echo is free.
	echoClearing = 1

	// silenceClearing is the evidence that a cone with no echo is free, within silenceRange metres. It is
	// weak, because a pulse that glances off is not heard either, and it never shows a cell to be free.
	silenceClearing = 0.1
	silenceRange    = 1.5

	// unlikelyHit is the evidence of an obstacle in a cell that was seen free, when another cell
	// on the same arc could have made the echo.
	unlikelyHit = 0.35

	// An obstacle too close to measure is put at tooCloseShare of the sonar's blind range. As
	// that is a guess, it has only tooCloseVote of a vote.
	tooCloseShare = 0.7
	tooCloseVote  = 0.1

	// Within wedgeRange metres, a corner may slip into the blind wedge between two cones. So its echo is marked
	// if it is at all out of place, even though the map explains it.
	wedgeRange = 0.4
)

// Echo adds a valid reading of one sonar on its mount, made with the robot at the given pose.
func (p *Perception) Echo(index int, pose, mount geom.Pose, reading msgs.Range) {
	sensor, cone := pose.Then(mount), float64(reading.FieldOfView)
	measured := float64(reading.Range)
	obs := p.newObservation(index, reading.Header.Stamp)
	p.sonars[index].take(ping{sensor, cone, measured, reading.Header.Stamp})
	heard := &p.sonars[index].pings[0]

	switch {
	case reading.Range < reading.MinRange:
		heard.distance = tooCloseShare * float64(reading.MinRange)
		obs.tooClose = append(obs.tooClose, mount)
		p.placeTooClose(sensor, cone, float64(reading.MinRange))
	case reading.Range >= reading.MaxRange:
		heard.distance = math.Inf(1)
		p.clearCone(sensor, cone, silenceRange, silenceClearing, 0)
		p.Doors.observeRay(sensor.Point, sensor.Heading(), float64(reading.MaxRange), silenceVisibility)
	default:
		slack := sonarSlack + sonarSlackShare*measured
		free := min(measured-slack-grid.Pitch/2, staticmap.SonarMarkRange)
		p.clearCone(sensor, cone, free, echoClearing, minEvidence)
		p.Doors.observeRay(sensor.Point, sensor.Heading(), measured, echoVisibility)
		if measured < staticmap.SonarMarkRange {
			p.placeEcho(obs, sensor, newArc(sensor, cone, measured), slack)
		}
	}
}

// placeEcho finds the source of an echo. If the map has something on its arc, that is the
// source. If not, the robot keeps off the whole arc until the next reading.
func (p *Perception) placeEcho(obs *observation, sensor geom.Pose, echo arc, slack float64) {
	source, off := p.nearestToMap(echo)
	if off <= slack+p.poseSlack {
		obs.points = append(obs.points, source)
		if echo.radius < wedgeRange && off > sonarSlack+grid.Pitch/2 {
			towards := geom.Pose{Point: sensor.Point, Yaw: source.Sub(sensor.Point).Angle()}
			p.markArc(newArc(towards, 0, echo.radius), towards.Heading(), 1)
		}
	} else {
		for _, ray := range echo.rays {
			obs.points = append(obs.points, echo.along(ray, 0))
		}
		p.markArc(echo, sensor.Heading(), 1)
		source = echo.along(sensor.Heading(), 0)
	}

	if source.Distance(obs.wallPoint) > wallPointSpacing {
		obs.wallPoint = source
		p.Walls.add(source)
	}
}

func (p *Perception) placeTooClose(sensor geom.Pose, cone, blind float64) {
	echo := newArc(sensor, cone, tooCloseShare*blind)
	if _, off := p.nearestToMap(echo); off > blind/2+p.poseSlack {
		p.markArc(echo, sensor.Heading(), tooCloseVote)
	}
}

// nearestToMap returns the point of an arc that is nearest to anything on the map,
// and how near.
func (p *Perception) nearestToMap(echo arc) (geom.Point, float64) {
	nearest, least := echo.from, math.Inf(1)
	for _, ray := range echo.rays {
		point := echo.along(ray, 0)
		if off := p.offMap(point); off < least {
			nearest, least = point, off
		}
	}
	return nearest, least
}

// markArc raises the evidence along an arc, and casts its vote. It leaves out an end
// whose cell lies mostly outside the cone, which the same sonar could never clear.
func (p *Perception) markArc(echo arc, looking geom.Point, vote float32) {
	if p.fromTrack(echo) || p.fromPeer(echo) {
		return
	}

	widest, hasSuspect := echo.first.Dot(looking), false
	p.spots = p.spots[:0]
	for i, ray := range echo.rays {
		point := echo.along(ray, 0)
		cell := grid.CellAt(point)
		within := i == echo.points/2 || cell.Centre().Sub(echo.from).Unit().Dot(looking) >= widest
		if within && (len(p.spots) == 0 || cell != grid.CellAt(p.spots[len(p.spots)-1])) {
			p.spots = append(p.spots, point)
			hasSuspect = hasSuspect || p.obstacles.weight(cell) >= 0
		}
	}

	for _, point := range p.spots {
		by, floor := float32(1), float32(0)
		if hasSuspect && p.obstacles.weight(grid.CellAt(point)) < 0 {
			by, floor = unlikelyHit, minEvidence
		}
		if m := p.obstacles.raise(point, echo.from, by, floor); m != nil {
			m.vote(point, vote/float32(echo.points))
		}
	}
	p.obstacles.resolveArcVote(echo)
}

// clearCone lowers the evidence in a cone, out to the given radius.
func (p *Perception) clearCone(sensor geom.Pose, cone, radius float64, by, floor float32) {
	if radius <= 0 {
		return
	}

	right, left := geom.Direction(sensor.Yaw-cone/2), geom.Direction(sensor.Yaw+cone/2)
	tips := radius / math.Cos(cone/2)
	rows := grid.Covering(
		geom.BoxAround(sensor.Point, sensor.Add(right.Scale(tips)), sensor.Add(left.Scale(tips))),
	)

	sides, slopes := [2]geom.Point{right, left.Scale(-1)}, [2]float64{right.X / right.Y, left.X / left.Y}
	column := func(x float64) int { return grid.CellAt(geom.Point{X: sensor.X + x + grid.Pitch/2}).X }

	for y := range rows.Height {
		cell := rows.First.Shift(0, y)
		up := cell.Centre().Y - sensor.Y
		if math.Abs(up) >= radius {
			continue
		}

		// The row's part is the chord of the circle, cut by both sides of the cone.
		to := math.Sqrt(radius*radius - up*up)
		from := -to
		for i, side := range sides {
			if cut := slopes[i] * up; side.Y > 0 && cut < to {
				to = cut
			} else if side.Y < 0 && cut > from {
				from = cut
			} else if side.Y == 0 && side.X*up < 0 {
				to = from
			}
		}

		if from < to {
			cell.X = column(from)
			p.obstacles.lower(cell, column(to)-cell.X, sensor.Point, by, floor)
		}
	}
}
