package sim_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"gonum.org/v1/gonum/stat"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// rig is a simulator that a test drives by hand.
type rig struct {
	*local.Bus
	*sim.Simulator
	t      *testing.T
	pose   geom.Pose
	events []string
}

// newRig starts a robot at the origin, in a site with the given keys.
func newRig(t *testing.T, model, site, world string, seed uint64) *rig {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte("site: {bounds: [-20, -20, 20, 20], "+site+"}\n"+
		"robots: [{model: "+model+", start: [0, 0, 0]}]\nworld: {"+world+"}"))
	if err != nil {
		t.Fatal(err)
	}

	r := &rig{Bus: local.New(zap.NewNop()), t: t}
	r.Simulator = sim.Start(r.Port("sim"), file.Scenario, seed)
	sim.PoseTopic.Subscribe(r.Port("test"), func(m sim.Truth) { r.pose = geom.NewPose(m.Pose.Planar()) })
	sim.EventTopic.Subscribe(r.Port("test"), func(m msgs.WorldEvent) { r.events = append(r.events, m.Text) })
	r.RunUntil(0)
	return r
}

func (r *rig) drive(linear, angular float64, span time.Duration) hardware.Odometry {
	r.t.Helper()
	wheels := r.Devices().Wheels
	if err := wheels.Drive(hardware.Velocity{Linear: linear, Angular: angular}); err != nil {
		r.t.Fatal(err)
	}
	r.RunUntil(r.Now() + span)

	odometry, err := wheels.Odometry()
	if err != nil {
		r.t.Fatal(err)
	}
	return odometry
}

// listen returns a thousand readings of one sonar.
func (r *rig) listen(sonar int) (readings []float64) {
	for range 1000 {
		r.RunUntil(r.Now() + msgs.Cycle)
		echoes, _ := r.Devices().Sonar.Echoes()
		readings = append(readings, echoes[sonar].Range)
	}
	return readings
}

func share(readings []float64, test func(float64) bool) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(readings), func(x float64) bool { return !test(x) }))) /
		float64(len(readings))
}

func TestTheRobotKeepsToItsLimits(t *testing.T) {
	r := newRig(t, "nomad200", "", "noise: false", 1)
	odometry := r.drive(9, 0, 3*time.Second)

	// A second to reach 0.5 m/s, and two at that speed.
	if math.Abs(r.pose.X-1.25) > 1e-9 || odometry.X != r.pose.X || odometry.Velocity.Linear != 0.5 {
		t.Errorf("the robot is at %v, and counted %+v", r.pose, odometry)
	}
}

func TestOdometryDriftsByAboutTwoPercent(t *testing.T) {
	var distance, turn []float64
	for seed := range uint64(100) {
		r := newRig(t, "nomad200", "", "", seed)
		distance = append(distance, r.drive(0.5, 0, 20*time.Second).X/r.pose.X-1)

		r = newRig(t, "nomad200", "", "", seed)
		turn = append(turn, r.drive(0, 0.5, 5*time.Second).Yaw/r.pose.Yaw-1)
	}

	for name, errors := range map[string][]float64{"distance": distance, "turn": turn} {
		if spread := stat.StdDev(errors, nil); spread < 0.017 || spread > 0.025 {
			t.Errorf("%s drifts by %.1f%%", name, 100*spread)
		}
	}
}

func TestSonarIsNoisyLosesGlancingEchoesAndHearsFalseOnes(t *testing.T) {
	r := newRig(t, "nomad200", "walls: [[1.265, -15, 1.265, 15]]", "", 1)
	silent := func(x float64) bool { return math.IsInf(x, 1) }

	square := r.listen(0)
	right := share(square, func(x float64) bool { return math.Abs(x-1) < 0.07 })
	exact := share(square, func(x float64) bool { return math.Abs(x-1) < 0.005 })
	if lost := share(square, silent); right < 0.97 || exact > 0.3 || lost == 0 {
		t.Errorf("square on: %g right, %g exact and %g lost", right, exact, lost)
	}

	for sonar, want := range map[int]float64{2: 0.22, 3: 0.85} { // at 45° and 67.5°
		if lost := share(r.listen(sonar), silent); math.Abs(lost-want) > 0.06 {
			t.Errorf("sonar %d loses %g of its echoes, want about %g", sonar, lost, want)
		}
	}
	if phantoms := 1 - share(r.listen(8), silent); phantoms < 0.003 || phantoms > 0.02 {
		t.Errorf("facing nothing, %g of the readings are echoes", phantoms)
	}
}

func TestASonarHearsTheNearestThingInItsCone(t *testing.T) {
	r := newRig(t, "nomad200", "walls: [[4, -1, 4, 1], [-0.35, -1, -0.35, 1]]",
		"noise: false, obstacles: [{circle: [2.265, 0.35, 0.05]}]", 1)

	if ahead := r.listen(0)[0]; math.Abs(ahead-1.98) > 0.01 {
		t.Errorf("the pole to one side is heard at %g", ahead)
	}
	if behind := r.listen(8)[0]; !math.IsInf(behind, -1) {
		t.Errorf("the wall that is too close is heard at %g", behind)
	}
}

func TestACornerThatSwingsIntoAWallIsOneCollision(t *testing.T) {
	const wall = "walls: [[-2, 0.28, 2, 0.28]]"

	r := newRig(t, "jackal", wall, "", 1)
	r.drive(0.5, 0, time.Second)
	if len(r.events) != 0 {
		t.Errorf("driving along the wall: %v", r.events)
	}

	r = newRig(t, "jackal", wall, "", 1)
	r.drive(0, 1, 5*time.Second)
	if len(r.events) != 1 || !strings.HasPrefix(r.events[0], "collision") || r.pose.Yaw > 0.4 {
		t.Errorf("turning beside the wall: %v, at %v", r.events, r.pose)
	}
}

func TestAContactWithAPersonIsTheRobotsOnlyIfItMovesTowardsThem(t *testing.T) {
	const person = "people: [{path: [[3, 0], [-9, 0]], speed: 1.2, distracted: %v}]"

	for _, c := range []struct {
		distracted bool
		speed      float64
		want       string
	}{
		{false, 0, ""},
		{true, 0, "person 1 walks"},
		{true, -0.2, "person 1 walks"},
		{true, 0.2, "collision: person 1"},
	} {
		r := newRig(t, "nomad200", "", fmt.Sprintf(person, c.distracted), 1)
		r.drive(c.speed, 0, 5*time.Second)
		if first := append(r.events, "")[0]; !strings.HasPrefix(first, c.want) || c.want == "" && first != "" {
			t.Errorf("%+v: got %q", c, r.events)
		}
	}
}

func TestTheWheelsKnowNothingOfBeingCarried(t *testing.T) {
	r := newRig(t, "nomad200", "", "events: [{at: 1s, carry: [5, 6, 1]}]", 1)
	if counted := r.drive(0, 0, 2*time.Second); r.pose.Distance(geom.Point{X: 5, Y: 6}) > 0 || counted.X != 0 {
		t.Errorf("it is at %v, and has counted %+v", r.pose, counted)
	}
}

func TestDoorsAndObstaclesComeAndGo(t *testing.T) {
	r := newRig(t, "nomad200", "doors: {d: {from: [0.1, -1], to: [0.1, 1]}}",
		"events: [{at: 1s, close: d}, {at: 20s, open: d}],"+
			" obstacles: [{circle: [5, 5, 1], appears: 2s, vanishes: 30s}]", 1)

	r.drive(0, 0, 3*time.Second) // in the doorway, so the door cannot shut
	r.drive(0.5, 0, 2*time.Second)
	r.drive(-0.5, 0, 40*time.Second)

	want := []string{
		"obstacle 1 appears", "door d shuts", "collision at (0.37, 0.00)", "door d opens", "obstacle 1 vanishes",
	}
	if !slices.Equal(r.events, want) {
		t.Errorf("got %q", r.events)
	}
}

func TestTheJudgeBelievesOnlyTheTruth(t *testing.T) {
	goal := msgs.MissionGoal{Deadline: 10 * time.Second, Task: []msgs.TaskNode{
		{Kind: "sequence"}, {Kind: "wait"}, {Kind: "goto", Place: msgs.Place{X: 1}},
	}}

	for want, c := range map[string]struct {
		driven, waited time.Duration
		claims         []int32
	}{
		"achieved ":                          {2500 * time.Millisecond, 0, []int32{1, 2}},
		"at (1, 0), but was 0.80 m away":     {time.Second, 0, []int32{1, 2}},
		"missed the robot did a step out":    {2500 * time.Millisecond, 0, []int32{2, 1}},
		"missed the robot left steps undone": {2500 * time.Millisecond, 0, []int32{1}},
		"expired 2 s late":                   {2 * time.Second, 10 * time.Second, []int32{1, 2}},
	} {
		r := newRig(t, "nomad200", "", "", 1)
		judge, err := sim.NewReferee(r.Port("judge"), &scenario.Scenario{Site: &site.Site{}}).Judge(goal)
		if err != nil {
			t.Fatal(err)
		}

		r.drive(0.5, 0, c.driven)
		r.drive(0, 0, c.waited)
		judge.Claim(msgs.MissionFeedback{Progress: msgs.Progress{Done: c.claims}})

		verdict := judge.Verdict(msgs.MissionResult{Status: msgs.MissionAchieved})
		if got := verdict.Status + " " + verdict.Reason; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheWheelsCountWhileTheySpinAndTheRobotStays(t *testing.T) {
	r := newRig(t, "nomad200", "", "noise: false, events: [{at: 2s, spin: 2s}]", 1)
	if counted := r.drive(0.5, 0, 5*time.Second); math.Abs(counted.X-r.pose.X-1) > 0.011 {
		t.Errorf("it is at %v, and has counted %+v", r.pose, counted)
	}
}

func TestTheDriveObeysLateAndTheSensorsAnswerLate(t *testing.T) {
	r := newRig(t, "turtlebot4", "", "", 1)
	if r.drive(0.3, 0, 100*time.Millisecond); r.pose.X != 0 {
		t.Errorf("it has moved %g m within the delay", r.pose.X)
	}
	counted := r.drive(0.3, 0, 400*time.Millisecond)
	if age := r.Now() - counted.Stamp; r.pose.X == 0 || age != 40*time.Millisecond {
		t.Errorf("it has moved %g m, and its odometry is %v old", r.pose.X, age)
	}
}

func TestALidarLosesRaysSitsAskewAndSweepsWhileItTurns(t *testing.T) {
	r := newRig(t, "turtlebot4", "walls: [[2, -9, 2, 9]]", "", 1)

	// tilt returns how far the wall seems to be turned, and the share of the rays at it that are lost.
	tilt := func() (angle, lost float64) {
		scan, _ := r.Devices().Lidar.Scan()
		var xs, ys []float64
		rays := 0.0
		for i, reading := range scan.Ranges {
			if bearing := scan.FirstAngle + float64(i)*scan.Step; math.Abs(bearing) < 1 {
				rays++
				if p := geom.Direction(bearing).Scale(float64(reading)); geom.Finite(p.X) {
					xs, ys = append(xs, p.X), append(ys, p.Y)
				}
			}
		}
		_, slope := stat.LinearRegression(ys, xs, nil, false)
		return math.Atan(slope), 1 - float64(len(xs))/rays
	}

	var angles, losses []float64
	for range 100 {
		r.RunUntil(r.Now() + msgs.Cycle)
		angle, lost := tilt()
		angles, losses = append(angles, angle), append(losses, lost)
	}
	askew, lost := math.Abs(stat.Mean(angles, nil))*180/math.Pi, stat.Mean(losses, nil)
	if math.Abs(askew-1) > 0.1 || math.Abs(lost-0.02) > 0.005 {
		t.Errorf("it is %.2f° askew, and loses %.1f%% of its rays", askew, 100*lost)
	}
	if scan, _ := r.Devices().Lidar.Scan(); scan.Sweep != msgs.Cycle {
		t.Errorf("a sweep takes %v", scan.Sweep)
	}
}

func TestSomeoneWhoGoesOnPushingIsOneBump(t *testing.T) {
	r := newRig(t, "nomad200", "walls: [[-1, 0.35, 3, 0.35], [-1, -0.35, 3, -0.35]]",
		"people: [{path: [[1, 0], [-9, 0]], distracted: true}]", 1)
	r.drive(0, 0, 3*time.Second)
	if len(r.events) != 1 {
		t.Errorf("got %q", r.events)
	}
}
