package skills

import (
	"math"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// maxMissed is how many pulses in a row may hear nothing before a sonar's last echo is dropped.
// Many pulses are lost.
const maxMissed = 3

// observation is what one reading tells the guard.
type observation struct {
	points   []geom.Point // in the frame of the odometry
	tooClose []geom.Pose  // for each thing too close to measure: the sensor, in the robot's frame, facing it
	missed   int          // how many pulses have heard nothing since this reading
}

func (g *guard) resetObservation(sensor int) *observation {
	s := &g.observations[sensor]
	s.points, s.tooClose, s.missed = s.points[:0], s.tooClose[:0], 0
	return s
}

// mountPose returns the mount that a device reports, or else the mount in the robot file.
func mountPose(known *hardware.Mount, fromRobotFile geom.Pose) geom.Pose {
	if known != nil {
		return geom.NewPose(known.X, known.Y, known.Yaw)
	}
	return fromRobotFile
}

// addEcho takes in an echo, which may have come from anywhere on its arc.
func (g *guard) addEcho(index int, echo hardware.Echo) {
	spec := g.model.Sonar
	s := &g.observations[index]
	s.missed++
	if math.IsNaN(echo.Range) || echo.Range >= spec.MaxRange && s.missed <= maxMissed {
		return
	}
	g.resetObservation(index)
	mount := mountPose(echo.Mount, spec.Mounts[index])

	switch {
	case echo.Range < spec.MinRange:
		s.tooClose = append(s.tooClose, mount)
	case echo.Range < min(spec.MaxRange, g.maxRelevantRange):
		pose := g.poseAt(echo.Stamp)
		pieces := max(math.Ceil(echo.Range*spec.Cone/(2*resolution)), 4)
		ray, turn := geom.Direction(mount.Yaw-spec.Cone/2), geom.Direction(spec.Cone/pieces)
		facing := pose.Heading()

		for range int(pieces) + 1 {
			point := mount.Add(ray.Scale(echo.Range))
			if echo.Range < g.reach && g.model.Body.Gap(point) <= 0 { // a corner of the body is in the beam
				s.tooClose = append(s.tooClose, geom.Pose{Point: mount.Point, Yaw: ray.Angle()})
			}
			s.points = append(s.points, pose.Add(point.Turn(facing)))
			ray = ray.Turn(turn)
		}
	}
}

// addScan takes in a scan of one lidar.
func (g *guard) addScan(index int, spec *robot.Lidar, scan hardware.Scan) {
	s := g.resetObservation(g.model.Sonars() + index)
	mount := mountPose(scan.Mount, spec.Mount)
	sensor := g.poseAt(scan.Stamp - scan.Sweep/2).Then(mount)
	swept := g.odometry.Velocity.Angular * scan.Sweep.Seconds() // the robot's turn during the sweep

	ray := geom.Direction(sensor.Yaw + scan.FirstAngle - swept/2)
	turn := geom.Direction(scan.Step + swept/float64(len(scan.Ranges)))
	for i, reading := range scan.Ranges {
		switch measured := float64(reading); {
		case math.IsInf(measured, -1):
			facing := mount.Yaw + scan.FirstAngle + scan.Step*float64(i)
			s.tooClose = append(s.tooClose, geom.Pose{Point: mount.Point, Yaw: facing})
		case measured > 0 && measured < min(spec.MaxRange, g.maxRelevantRange):
			point := sensor.Add(ray.Scale(measured))
			if last := len(s.points) - 1; last < 0 || point.Distance2(s.points[last]) > resolution*resolution {
				s.points = append(s.points, point)
			}
		}
		ray = ray.Turn(turn)
	}
}
