package desk

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot has taken a pose once it reports one within takenWithin metres and takenTurn radians of it. It
	// refines what it is given. That is waited for up to takeTimeout.
	takenWithin, takenTurn = 1.0, 0.6
	takeTimeout            = 3 * time.Second
)

// Robot returns the robot of a name.
func (d *Desk) Robot(name string) (v1.Robot, error) {
	all := d.Robots()
	if i := slices.IndexFunc(all, func(r v1.Robot) bool { return r.Name == name }); i >= 0 {
		return all[i], nil
	}
	return v1.Robot{}, Refuse(http.StatusNotFound, "", "%s", text.Unknown("robot", name, d.Client.Names()))
}

// Place tells a robot where it stands, and waits until it has taken that.
func (d *Desk) Place(ctx context.Context, name, floor string, pose geom.Pose) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "pose", status: http.StatusConflict,
		give: func(string) (string, error) {
			if err := d.checkPose(name, floor, pose); err != nil {
				return "", err
			}
			if err := d.Client.Place(ctx, name, floor, pose); err != nil {
				return "", err
			}
			for began := time.Now(); time.Since(began) < takeTimeout; time.Sleep(msgs.Cycle / 4) {
				if r, _ := d.Robot(name); standsAt(&r, floor, pose) {
					return fmt.Sprintf("%s is told that it stands at %s", name,
						msgs.Place{Floor: floor, X: pose.X, Y: pose.Y}), nil
				}
			}
			return "", fmt.Errorf("%s has not taken the pose; check the point and the heading, and give it again",
				name)
		}})
}

func (d *Desk) checkPose(name, floor string, pose geom.Pose) error {
	r, err := d.Robot(name)
	building := d.Site()
	switch {
	case err != nil:
		return err
	case r.State == v1.Silent:
		return Refuse(http.StatusServiceUnavailable, "", "%s is not heard; try again", name)
	case r.State == msgs.StateDriving && r.Cause != msgs.CauseLost:
		return fmt.Errorf("%s is driving, so its pose would be out of date; pause it first", name)
	case len(building.Floors) == 0 && floor != "":
		return Refuse(http.StatusUnprocessableEntity, "floor", "the site has no floors; leave this out")
	case len(building.Floors) > 0 && !slices.Contains(building.FloorNames(), floor):
		return Refuse(http.StatusUnprocessableEntity, "floor", "%s",
			text.Unknown("floor", floor, building.FloorNames()))
	}

	s := building.On(floor)
	if !s.Bounds.Contains(pose.Point) || s.Map != nil && s.Map.StateAt(pose.Point) == grid.Unknown {
		return Refuse(http.StatusUnprocessableEntity, "x", "(%g, %g) is outside the mapped floor; give the point"+
			" at which the robot stands", pose.X, pose.Y)
	}
	return nil
}

func standsAt(r *v1.Robot, floor string, pose geom.Pose) bool {
	lost := r.Cause == msgs.CauseLost && r.State == msgs.StateHalted
	return r.Where != nil && !lost && r.Where.Floor == floor &&
		pose.Distance(geom.Point{X: r.Where.X, Y: r.Where.Y}) < takenWithin &&
		math.Abs(math.Remainder(r.Yaw-pose.Yaw, 2*math.Pi)) < takenTurn
}
