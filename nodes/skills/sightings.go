package skills

import (
	"math"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
)

// An echo stands through maxMissed pulses that hear nothing, since many are lost.
const maxMissed = 3

// sighting is what one reading tells the guard.
type sighting struct {
	points   []geom.Point // in the frame of the odometry
	tooClose []geom.Pose  // the sensor on the robot, facing what it cannot measure
	missed   int          // pulses since, that heard nothing
}

func (g *guard) renew(sensor int) *sighting {
	s := &g.sightings[sensor]
	s.points, s.tooClose, s.missed = s.points[:0], s.tooClose[:0], 0
	return s
}

func mounted(known *hardware.Mount, filed geom.Pose) geom.Pose {
	if known != nil {
		return geom.NewPose(known.X, known.Y, known.Yaw)
	}
	return filed
}

// hear takes in an echo, which may have come from anywhere on its arc.
func (g *guard) hear(index int, echo hardware.Echo) {
	s, spec := &g.sightings[index], g.model.Sonar
	if s.missed++; math.IsNaN(echo.Range) || echo.Range >= spec.MaxRange && s.missed <= maxMissed {
		return
	}
	g.renew(index)
	mount := mounted(echo.Mount, spec.Mounts[index])

	switch {
	case echo.Range < spec.MinRange:
		s.tooClose = append(s.tooClose, mount)
	case echo.Range < min(spec.MaxRange, g.sight):
		pose := g.poseAt(echo.Stamp)
		pieces := max(math.Ceil(echo.Range*spec.Cone/(2*grain)), 4)
		ray, turn := geom.Direction(mount.Yaw-spec.Cone/2), geom.Direction(spec.Cone/pieces)
		facing := pose.Heading()

		for range int(pieces) + 1 {
			point := mount.Add(ray.Scale(echo.Range))
			if echo.Range < g.reach && g.model.Body.Gap(point) <= 0 { // a corner of the body is in the beam
				s.tooClose = append(s.tooClose, geom.Pose{Point: mount.Point, Yaw: ray.Angle()})
			}
			s.points, ray = append(s.points, pose.Add(point.Turn(facing))), ray.Turn(turn)
		}
	}
}

// see takes in a scan.
func (g *guard) see(scan hardware.Scan) {
	s, spec := g.renew(len(g.sightings)-1), g.model.Lidar
	mount := mounted(scan.Mount, spec.Mount)
	sensor := g.poseAt(scan.Stamp).Then(mount)

	ray, turn := geom.Direction(sensor.Yaw+scan.FirstAngle), geom.Direction(scan.Step)
	for i, reading := range scan.Ranges {
		switch measured := float64(reading); {
		case math.IsInf(measured, -1):
			facing := mount.Yaw + scan.FirstAngle + scan.Step*float64(i)
			s.tooClose = append(s.tooClose, geom.Pose{Point: mount.Point, Yaw: facing})
		case measured > 0 && measured < min(spec.MaxRange, g.sight):
			point := sensor.Add(ray.Scale(measured))
			if last := len(s.points) - 1; last < 0 || point.Distance2(s.points[last]) > grain*grain {
				s.points = append(s.points, point)
			}
		}
		ray = ray.Turn(turn)
	}
}
