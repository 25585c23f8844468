package missionclient

import (
	"context"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// The standard deviations of a pose that a person gives, as RViz has them. A localiser such as AMCL spreads
// its particles by them.
const givenSigma, givenYawSigma = 0.5, 0.26 // m, rad

// InitialPose returns the message that tells a robot where it stands. floor is empty for a site that has
// none.
func InitialPose(floor string, pose geom.Pose) msgs.PoseWithCovarianceStamped {
	message := msgs.PoseWithCovarianceStamped{Header: msgs.Header{FrameID: msgs.MapFrame}}
	if floor != "" {
		message.Header.FrameID += "/" + floor
	}
	message.Pose.Pose = msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)
	covariance := &message.Pose.Covariance
	covariance[0], covariance[7] = givenSigma*givenSigma, givenSigma*givenSigma
	covariance[35] = givenYawSigma * givenYawSigma
	return message
}

// Place tells a robot where it stands. Nothing answers that, so the caller must watch the robot's status.
func (c *Client) Place(ctx context.Context, name, floor string, pose geom.Pose) error {
	_, err := await(ctx, c, &call{}, func(answer func(struct{}, error)) {
		for _, r := range c.robots {
			if r.Name == name {
				message := InitialPose(floor, pose)
				message.Header.Stamp = r.Port.Now()
				r.place(message)
			}
		}
		answer(struct{}{}, nil)
	})
	return err
}
