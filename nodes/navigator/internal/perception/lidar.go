package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

const (
	// lidarSlack is the error of a lidar point, in metres, including the error of the map's cells.
	lidarSlack = 0.04

	// lidarHit is the evidence of one return, which makes an obstacle at once. lidarClearing is
	// the evidence of a ray that passes. It takes a few scans to undo a hit, since a ray can
	// pass through a cell and miss a table leg in it.
	lidarHit      = 3
	lidarClearing = 0.8

	// failedClearing is the evidence of a ray with no return. It may have met something dark, so it takes over
	// a hundred scans to undo a firm mark.
	failedClearing = 0.03
)

// keptScans past scans are kept to compare with. They are at least scanInterval apart.
const keptScans, scanInterval = 3, 80 * time.Millisecond

// scanner is what perception keeps of one lidar.
type scanner struct {
	isCamera  bool
	pastScans [keptScans]pastscan.Scan // the latest first
	tracker   tracker
	blindSide blindSide
}

// Scan adds an anticlockwise scan of one lidar on its mount, made with the robot at the given pose.
func (p *Perception) Scan(index int, pose, mount geom.Pose, scan msgs.LaserScan) {
	lidar := &p.lidars[index]
	sensor := pose.Then(mount)
	obs := p.newObservation(len(p.sonars)+index, scan.Header.Stamp)

	latest := pastscan.Scan{From: sensor.Point, Facing: sensor.Heading(), LaserScan: scan}
	p.clearScanned(lidar, &latest)
	p.spots, p.mapped = p.spots[:0], p.mapped[:0]
	if index == 0 {
		p.Walls.forget()
	}

	first, step := float64(scan.AngleMin), float64(scan.AngleIncrement)
	ray, turn := geom.Direction(sensor.Yaw+first), geom.Direction(step)
	var lastKept geom.Point

	for i, reading := range scan.Ranges {
		measured := float64(reading)
		point := sensor.Add(ray.Scale(measured))
		if scan.Returns(i) {
			p.Doors.observeRay(sensor.Point, ray, measured, rayVisibility)
		}
		ray = ray.Turn(turn)

		switch {
		case math.IsInf(measured, -1):
			facing := mount.Yaw + first + step*float64(i)
			obs.tooClose = append(obs.tooClose, geom.Pose{Point: mount.Point, Yaw: facing})
			continue
		case !scan.Returns(i) || measured >= staticmap.LidarMarkRange:
			continue
		case len(p.peers) > 0 && p.onPeer(point):
			obs.points = append(obs.points, point)
			continue
		case p.offMap(point) > lidarSlack+p.poseSlack:
			p.spots = append(p.spots, point)
		case point.Distance(lastKept) > grid.Pitch/2:
			obs.points, p.mapped, lastKept = append(obs.points, point), append(p.mapped, point), point
		}

		if index == 0 && measured < wallRange && point.Distance(obs.wallPoint) > wallPointSpacing {
			obs.wallPoint = point
			p.Walls.add(point)
		}
	}

	if model := p.costmap.Model; !model.Body.Round() && !model.Sees(math.Pi) {
		lidar.blindSide.update(p.mapped, &latest, pose.Point, p.costmap.Margins.Reach+staticmap.ComfortableGap)
		obs.points = lidar.blindSide.appendPoints(obs.points)
	}
	p.markUnmapped(lidar, obs, &latest)
	lidar.keepScan(&latest)
}

// markUnmapped marks the points in p.spots as obstacles, except the points of things that move.
func (p *Perception) markUnmapped(lidar *scanner, obs *observation, latest *pastscan.Scan) {
	lidar.tracker.update(p.spots, latest, &lidar.pastScans[keptScans-1])
	for i := range lidar.tracker.blobs {
		b := &lidar.tracker.blobs[i]
		if t := lidar.tracker.moving(b); t != nil {
			obs.points = append(obs.points, b.points...)
			p.unmarkTrail(t.centre, t.velocity, t.stamp)
			continue
		}
		for _, point := range b.points {
			if m := p.obstacles.raise(point, latest.From, lidarHit, 0); m != nil {
				m.at, m.exact, m.byCamera = point, true, lidar.isCamera
			}
		}
	}
}

// clearScanned lowers each mark that the rays on both sides of it passed. There are far fewer marks than
// cells along rays. A lidar may pass under what a camera has seen, and a camera may miss what a lidar has.
func (p *Perception) clearScanned(lidar *scanner, latest *pastscan.Scan) {
	const blindSlack = 0.1 // m beyond the least range, within which a failed ray may be from too near

	for m := range p.obstacles.within(p.Extent(), anyEvidence) {
		if m.byCamera != lidar.isCamera {
			continue
		}
		switch c := p.obstacles.cell(m.cell); latest.Look(m.at, 0, lidarSlack) {
		case pastscan.Passed:
			c.weight = max(c.weight-lidarClearing, 0)
		case pastscan.Failed:
			if m.at.Distance(latest.From) > float64(latest.RangeMin)+blindSlack {
				c.weight = max(c.weight-failedClearing, 0)
			}
		}
	}
}

// keepScan adds a scan to the past scans that later ones are compared with.
func (l *scanner) keepScan(latest *pastscan.Scan) {
	if age := latest.Header.Stamp - l.pastScans[0].Header.Stamp; age >= scanInterval {
		copy(l.pastScans[1:], l.pastScans[:])
		l.pastScans[0] = *latest
	}
}
