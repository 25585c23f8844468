package staticmap

import (
	"math"

	"github.com/milou-robot/milou/internal/model/robot"
)

// These are the furthest readings that mark an obstacle, in metres.
const (
	SonarMarkRange = 2.2 // beyond this a sonar's cone is too wide to say where the obstacle is
	LidarMarkRange = 6.0 // the local obstacle grid holds no more
)

// reactionTime is the time from first sensing an obstacle to braking for it, in
// seconds: a few readings to believe it, a cycle, and the skills' delay.
const reactionTime = 0.6

// limitToSensorRange returns the model with a top speed from which it can stop short of
// something that has only just come into range.
func limitToSensorRange(model *robot.Model) *robot.Model {
	sight := 0.0 // m ahead of the centre
	if model.Sonar != nil {
		for _, mount := range model.Sonar.Mounts {
			sight = max(sight, mount.X+math.Cos(mount.Yaw)*min(model.Sonar.MaxRange, SonarMarkRange))
		}
	}
	if lidar := model.Lidar; lidar != nil && math.Abs(lidar.Mount.Yaw) <= lidar.Span/2 {
		sight = max(sight, lidar.Mount.X+min(lidar.MaxRange, LidarMarkRange))
	}

	// The speed v at which v·reaction + v²/2a uses up the room.
	room, a := max(0, sight-model.Body.Reach()-sonarMargin), model.Acceleration.Linear
	safe := a * (math.Sqrt(reactionTime*reactionTime+2*room/a) - reactionTime)

	limited := *model
	limited.Speed.Linear = min(model.Speed.Linear, max(safe, creepSpeed))
	return &limited
}
