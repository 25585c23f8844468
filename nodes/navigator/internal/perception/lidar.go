package perception

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// lidarSlack is the error of a lidar point, in metres, including the error of the map's cells.
	lidarSlack = 0.04

	// lidarHit is the evidence of one return, which makes an obstacle at once. lidarClearing is
	// the evidence of a ray that passes. It takes a few scans to undo a hit, since a ray can
	// pass through a cell and miss a table leg in it.
	lidarHit      = 3
	lidarClearing = 0.8
)

// Scan adds an anticlockwise scan from a mount, made with the robot at the given pose.
func (p *Perception) Scan(pose, mount geom.Pose, scan msgs.LaserScan) {
	sensor := pose.Then(mount)
	obs := p.newObservation(len(p.latest)-1, scan.Header.Stamp)

	latest := pastScan{sensor.Point, sensor.Heading(), scan}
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
			p.Doors.observeRay(sensor.Point, ray, min(measured, float64(scan.RangeMax)), rayVisibility)
		}
		ray = ray.Turn(turn)

		switch {
		case math.IsInf(measured, -1):
			facing := mount.Yaw + first + step*float64(i)
			obs.tooClose = append(obs.tooClose, geom.Pose{Point: mount.Point, Yaw: facing})
			continue
		case !(reading >= scan.RangeMin && reading < scan.RangeMax && measured < staticmap.LidarMarkRange):
			continue
		case len(p.peers) > 0 && p.onPeer(point):
			obs.points = append(obs.points, point)
			continue
		case p.offMap(point) > lidarSlack+p.poseSlack:
			p.spots = append(p.spots, point)
		case point.Distance(lastKept) > grid.Pitch/2:
			obs.points, lastKept = append(obs.points, point), point
		}

		if measured < wallRange && point.Distance(obs.wallPoint) > wallPointSpacing {
			obs.wallPoint = point
			p.Walls.add(point)
		}
	}

	p.markUnmapped(obs, &latest)
	p.keepScan(&latest)
}

// markUnmapped marks the points in p.spots as obstacles, except the points of things that move.
func (p *Perception) markUnmapped(obs *observation, latest *pastScan) {
	p.tracker.update(p.spots, latest, &p.pastScans[keptScans-1])
	for i := range p.tracker.blobs {
		b := &p.tracker.blobs[i]
		if t := p.tracker.moving(b); t != nil {
			obs.points = append(obs.points, b.points...)
			p.unmarkTrail(t.centre, t.velocity, t.stamp)
			continue
		}
		for _, point := range b.points {
			if m := p.obstacles.raise(point, latest.from, lidarHit, 0); m != nil {
				m.at, m.exact = point, true
			}
		}
	}
}

// clearScanned lowers each mark that the rays on both sides of it passed.
// There are far fewer marks than cells along rays.
func (p *Perception) clearScanned(latest *pastScan) {
	for m := range p.obstacles.within(p.Extent(), anyEvidence) {
		if latest.sawPast(m.at, 0, lidarSlack) {
			c := p.obstacles.cell(m.cell)
			c.weight = max(c.weight-lidarClearing, 0)
		}
	}
}
