package nav2goal_test

import (
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros/nav2goal"
	"github.com/milou-robot/milou/msgs"
)

func TestAGoalPoseIsOnTheFloorThatTheRobotIsOn(t *testing.T) {
	b := local.New(zap.NewNop())
	var floors []string
	msgs.MissionAction.Serve(b.Port("deliberator"), func(
		goal msgs.MissionGoal, _ func(msgs.MissionFeedback), _ func(msgs.MissionResult),
	) func() {
		floors = append(floors, goal.Task[1].Place.Floor)
		return func() {}
	})
	building := &site.Site{Floors: []*site.Site{{Floor: "ground"}, {Floor: "upper"}}}
	nav2goal.Start(b.Port("goals"), func(string) bool { return false }, building, true)
	report := msgs.StatusTopic.Publisher(b.Port("navigator"))
	click := msgs.GoalPoseTopic.Publisher(b.Port("rviz"))

	for i, floor := range []string{"", "upper", "ground"} { // the first goal comes before the floor is known
		report(msgs.NavigatorStatus{Floor: floor})
		click(msgs.PoseStamped{Pose: msgs.PlanarPose(1, 2, 0)})
		b.RunUntil(time.Duration(i+1) * time.Second)
	}
	if !slices.Equal(floors, []string{"upper", "ground"}) {
		t.Errorf("the goals are on %q", floors)
	}
}
