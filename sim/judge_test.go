package sim_test

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// stay is a time for which the robot truly is at a point on the x axis.
type stay struct{ x, seconds float64 }

// verdictOn judges a mission of one step, which the robot claims after some stays.
func verdictOn(t *testing.T, siteWalls, world, task string, stays ...stay) string {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte("site: {bounds: [-9, -9, 9, 9], walls: "+siteWalls+"}\n"+
		"world: {"+world+"}\nrobots: [{model: turtlebot4, start: [-5, 0, 0]}]\nmissions: [{task: "+task+"}]"))
	if err != nil {
		t.Fatal(err)
	}

	b := local.New(zap.NewNop())
	judge, err := sim.NewReferee(b.Port("judge"), file.Scenario).Judge(file.Scenario.Missions[0].MissionGoal)
	if err != nil {
		t.Fatal(err)
	}
	publish := sim.PoseTopic.Publisher(b.Port("sim"))
	for _, s := range stays {
		publish(sim.Truth{Pose: msgs.PlanarPose(s.x, 0, 0)})
		b.RunUntil(b.Now() + time.Duration(s.seconds*float64(time.Second)))
	}

	judge.Claim(msgs.MissionFeedback{Progress: msgs.Progress{Done: []int32{0}}})
	verdict := judge.Verdict(msgs.MissionResult{Status: msgs.MissionAchieved})
	return verdict.Status + " " + verdict.Reason
}

func TestOnlyTimeAtThePlaceCountsTowardsAService(t *testing.T) {
	const task = "{goto: {at: [0, 0], radius: 1}, service: 10s}"

	for name, c := range map[string]struct {
		stays []stay
		want  string
	}{
		"a full service":       {[]stay{{-5, 20}, {0, 10}}, "achieved"},
		"a long drive":         {[]stay{{-5, 20}, {0, 4}}, "for only 4 s of a service of 10 s"},
		"a service in parts":   {[]stay{{0, 6}, {-5, 20}, {0, 4}}, "achieved"},
		"a stay behind a wall": {[]stay{{0.8, 20}, {0, 4}}, "for only 4 s"},
	} {
		got := verdictOn(t, "[[0.5, -1, 0.5, 1]]", "", task, c.stays...)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoArrivalCountsFromBehindATrueWall(t *testing.T) {
	const (
		wall = "[[-0.7, -3, -0.7, 3]]"
		desk = "[[-0.4, -0.8, 0.4, -0.8], [0.4, -0.8, 0.4, 0.8], [0.4, 0.8, -0.4, 0.8], [-0.4, 0.8, -0.4, -0.8]"

		shelf = "[[-0.7, -3, -0.7, 3], [-0.7, 0.5, 0.3, 0.5], [0.3, 0.5, 0.3, -0.5], [0.3, -0.5, -0.7, -0.5]]"
	)

	for name, c := range map[string]struct{ siteWalls, world, want string }{
		"a mapped wall":        {wall, "", "behind a wall"},
		"a new wall":           {"[]", "walls: " + wall, "behind a wall"},
		"a wall that is gone":  {wall, "walls: []", "achieved"},
		"a box on the place":   {"[]", "obstacles: [{circle: [0, 0, 0.5]}]", "achieved"},
		"a desk on the place":  {"[]", "walls: " + desk + "]", "achieved"},
		"a shelf on the wall":  {"[]", "walls: " + shelf, "behind a wall"},
		"a desk behind a wall": {"[]", "walls: " + desk + ", [-0.7, -3, -0.7, 3]]", "behind a wall"},
	} {
		got := verdictOn(t, c.siteWalls, c.world, "{goto: {at: [0, 0], radius: 1.5}}", stay{-1, 1})
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
