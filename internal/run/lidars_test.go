package run_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
)

var (
	plainRoom    = "site: {walls: [" + box(0, 0, 8, 4) + "]}\n"
	unmappedWall = "world: {walls: [" + box(0, 0, 8, 4) + "[4, 1.2, 4, 2.8]]}"
)

// withLidar returns an errand from (1, 2) to (7, 2) for a turtlebot4 with other lidars.
func withLidar(t *testing.T, lidar, rest string) *scenario.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "robot.yaml")
	if err := os.WriteFile(path, []byte("{model: turtlebot4, lidar: "+lidar+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	return parse(t, "robots: [{model: "+path+", start: [1, 2, 2]}]\n"+
		"missions: [task: {goto: {at: [7, 2]}}]\n"+rest)
}

func eachLidar(t *testing.T, rest string, test func(*testing.T, *scenario.Scenario)) {
	t.Helper()
	t.Parallel()
	for _, name := range []string{"rplidar", "lds01", "lds02", "ld06"} {
		t.Run(name, func(t *testing.T) { test(t, withLidar(t, name, rest)) })
	}
}

func TestABlindLidarStopsTheRobotUntilItSeesAgain(t *testing.T) {
	eachLidar(t, plainRoom, func(t *testing.T, s *scenario.Scenario) {
		t.Helper()
		for _, from := range []time.Duration{0, 5 * time.Second} {
			s.World.Sensing = scenario.Sensing{BlindFrom: from, BlindUntil: 10 * time.Second}
			r := play(t, s, 1)
			r.expectSuccess(t)
			if blinded, after := r.samples[from/(100*time.Millisecond)], r.samples[99]; after.Pose.Distance(
				blinded.Pose.Point) > 0.25 || !strings.Contains(after.Status.Reason, "uncover or clean") {
				t.Errorf("blind from %s, it went from %v to %v: %s", from, blinded.Pose, after.Pose,
					after.Status.Reason)
			}
		}
	})
}

func TestAnEmptyHallDoesNotStopTheRobot(t *testing.T) {
	hall := "site: {walls: [" + box(-20, -20, 30, 30) + "]}"
	eachLidar(t, hall+"\nlimit: 25s", func(t *testing.T, s *scenario.Scenario) {
		t.Helper()
		if r := play(t, s, 1); !r.ever(func(s trace.Sample) bool { return s.Pose.X > 6 }) {
			t.Errorf("it ends with %+v", r.samples[len(r.samples)-1].Status)
		}
	})
}

func TestFailedRaysDoNotEraseADarkObstacle(t *testing.T) {
	eachLidar(t, plainRoom+unmappedWall, func(t *testing.T, s *scenario.Scenario) {
		t.Helper()
		s.World.Sensing.Dark = []geom.Box{{Min: geom.Point{X: 3.9, Y: 1}, Max: geom.Point{X: 4.1, Y: 3}}}
		succeeds(t, s)
	})
}

func TestPostsThatStickOutOfTheBodyAreMasked(t *testing.T) {
	t.Parallel()
	s := withLidar(t, "ld06", plainRoom)
	plain := play(t, s, 1)
	for i := range 4 {
		post := geom.Circle{Centre: geom.Direction(math.Pi/4 + float64(i)*math.Pi/2).Scale(0.19), Radius: 0.01}
		s.Robot.Model.Lidar.Quirks.Posts = append(s.Robot.Model.Lidar.Quirks.Posts, post)
	}
	r := play(t, s, 1)
	r.expectSuccess(t)
	if r.Time > 1.25*plain.Time {
		t.Errorf("it took %.1f s, and %.1f s with no posts", r.Time, plain.Time)
	}
}

func TestASecondLidarSeesWhatTheFirstCannot(t *testing.T) {
	t.Parallel()
	const rearAndFront = `[{rays: 180, span: 170deg, range: [0.05, 8], mount: [-0.15, 0, 180deg]},
  {rays: 180, span: 200deg, range: [0.05, 8], mount: [0.15, 0, 0]}]`
	r := play(t, withLidar(t, rearAndFront, plainRoom+unmappedWall), 1)
	r.expectSuccess(t)
	if !r.ever(func(s trace.Sample) bool { return math.Abs(s.Pose.Y-2) > 0.9 }) {
		t.Error("it did not go round the wall")
	}
}
