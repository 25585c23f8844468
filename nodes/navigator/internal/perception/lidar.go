package perception

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// lidarSlack is the error of a point, in metres, with that of the map's cells.
	lidarSlack = 0.04

	// lidarHit is believed at once. lidarClearing takes a few scans to undo it,
	// since a ray can pass through a cell and miss a table leg in it.
	lidarHit      = 3
	lidarClearing = 0.8
)

// Scan takes in an anticlockwise scan from a mount, made with the robot at the given pose.
func (p *Perception) Scan(pose, mount geom.Pose, scan msgs.LaserScan) {
	sensor := pose.Then(mount)
	g := p.newGlance(len(p.latest)-1, scan.Header.Stamp)

	latest := glimpse{sensor.Point, sensor.Heading(), scan}
	p.clearScanned(&latest)
	p.spots = p.spots[:0]
	p.Walls.forget()

	first, step := float64(scan.AngleMin), float64(scan.AngleIncrement)
	ray, turn := geom.Direction(sensor.Yaw+first), geom.Direction(step)
	var lastKept geom.Point

	for i, reading := range scan.Ranges {
		measured := float64(reading)
		point := sensor.Add(ray.Scale(measured))
		if reading >= scan.RangeMin {
			p.Doors.look(sensor.Point, ray, min(measured, float64(scan.RangeMax)), rayGaze)
		}
		ray = ray.Turn(turn)

		switch {
		case math.IsInf(measured, -1):
			facing := mount.Yaw + first + step*float64(i)
			g.tooClose = append(g.tooClose, geom.Pose{Point: mount.Point, Yaw: facing})
			continue
		case !(reading >= scan.RangeMin && reading < scan.RangeMax && measured < staticmap.LidarTrust):
			continue
		case len(p.peers) > 0 && p.onPeer(point):
			g.points = append(g.points, point)
			continue
		case p.offMap(point) > lidarSlack+p.doubt:
			p.spots = append(p.spots, point)
		case point.Distance(lastKept) > grid.Pitch/2:
			g.points, lastKept = append(g.points, point), point
		}

		if measured < wallTrust && point.Distance(g.wallPoint) > wallPointSpacing {
			g.wallPoint = point
			p.Walls.add(point)
		}
	}

	p.markUnmapped(g, &latest)
	p.keep(&latest)
}

// markUnmapped marks the points in p.spots, but for those of what moves.
func (p *Perception) markUnmapped(g *glance, latest *glimpse) {
	var blob []geom.Point
	for rest := p.spots; len(rest) > 0; {
		if blob, rest = nextBlob(rest); p.sightBlob(blob, latest) {
			g.points = append(g.points, blob...)
			continue
		}

		for _, point := range blob {
			if m := p.evidence.raise(point, latest.from, lidarHit, 0); m != nil {
				m.at, m.exact = point, true
			}
		}
	}
}

// clearScanned lowers each mark that the rays on both sides of it passed.
// There are far fewer marks than cells along rays.
func (p *Perception) clearScanned(latest *glimpse) {
	for m := range p.evidence.within(p.Extent(), trace) {
		if latest.sawPast(m.at, 0, lidarSlack) {
			c := p.evidence.cell(m.cell)
			c.weight = max(c.weight-lidarClearing, 0)
		}
	}
}
