package navigator

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/milou-robot/milou/internal/model/site"
)

// CheckSite returns an error if a new site has no room for the robot where it is.
func (n *Node) CheckSite(next *site.Site) error {
	here := n.costmap.Site
	switch floor := next.On(here.Floor); {
	case !n.sensors.placed:
		return nil
	case floor.Floor != here.Floor && here.Floor != "":
		return fmt.Errorf("the robot is on floor %s, which is gone; keep it, or send the robot to another",
			here.Floor)
	case here.Floor == "" && len(next.Floors) > 1:
		return errors.New("the site has gained floors, and the robot cannot tell which it is on; restart it")
	case !floor.AwaitsMap && here.Bounds.Contains(n.sensors.pose().Point) &&
		!floor.Bounds.Contains(n.sensors.pose().Point):
		return errors.New("the robot stands outside the new bounds; send it inside them first")
	default:
		return nil
	}
}

// SaveFor is like Save, for a navigator that takes over with a new site. If the robot's floor has other walls
// or another map there, the pose is to be checked against those.
func (n *Node) SaveFor(next *site.Site) Checkpoint {
	saved := n.Save()
	if last, known := n.LastPose(); known && !SameGround(n.costmap.Site, next.On(saved.Floor)) {
		saved.Unchecked = &last
	}
	return saved
}

// SameGround reports whether two floors have the same map and walls.
func SameGround(a, b *site.Site) bool {
	return slices.Equal(a.Walls, b.Walls) && reflect.DeepEqual(a.Map, b.Map)
}
