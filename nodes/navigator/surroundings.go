package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
)

// surroundings is what the parts of the navigator may read of the floor round the robot. It is valid for one
// cycle, since a new map or a jump of the pose replaces what it points to.
type surroundings struct {
	now        time.Duration
	pose       geom.Pose
	costmap    *staticmap.Costmap
	memory     *planner.Memory
	perception *perception.Perception
	field      *localField
	bystanders *bystanders
	fences     fences
	team       *team // nil if the robot is alone
}

func (n *Node) around() surroundings {
	return surroundings{
		now: n.port.Now(), pose: n.sensors.pose(), costmap: n.costmap, memory: n.memory,
		perception: n.sensors.perception, field: n.field, bystanders: &n.bystanders, fences: n.fences,
		team: n.team,
	}
}

// appendObstacles adds everything in a box that a robot could touch, as it sets out from a pose. It includes
// the points of the latest readings if asked to.
func (a surroundings) appendObstacles(
	points []geom.Point, box geom.Box, from geom.Pose, latest bool,
) []geom.Point {
	points = a.costmap.AppendEdges(points, box)
	if a.fences.depthIfOver(from) == nil {
		points = a.fences.appendMargins(a.costmap.AppendFences(points, box), box)
	}
	points = a.team.appendUnseen(a.perception.AppendUnmapped(points, box), box, from)
	if latest {
		points = a.perception.AppendLatest(points, box)
	}
	return points
}
