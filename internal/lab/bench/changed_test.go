package bench

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

func builtIn(t *testing.T, name string) *robot.Model {
	t.Helper()
	model, err := load.Model(name)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestEveryChangedErrandHasATrueWayAndEndsThatAreFreeOnTheMap(t *testing.T) {
	model, random := builtIn(t, "nomad200"), Driving{Seed: 1}.stream("fair")
	padded := robot.Body{Radius: model.Body.Radius + sideRoom - 0.02} // less the error of the clearance grid

	for i, kind := range []building.Kind{building.Ward, building.Hotel, building.Hotel, building.Ward} {
		w := likeRooms(kind, i < 2, model)(i, random)
		truth, mapped := w.truth.Solids(), w.mapped.Site.Solids()

		for range 8 {
			j, way := w.randomErrand(random)
			if j == nil || j.Limit < timeLimit(model, way.length()) {
				t.Fatalf("world %d gives the errand %+v", i, j)
			}
			for k, p := range way {
				at, isEnd := geom.Pose{Point: p}, k == 0 || k == len(way)-1
				if truth.Touches(padded, at) || isEnd && mapped.Touches(padded, at) || !j.Site.Bounds.Contains(p) {
					t.Fatalf("in world %d, the errand %s has no room at %v", i, j.label, p)
				}
			}
		}
	}
}

func TestADetourLeavesTimeToTryTheMapsWayFirst(t *testing.T) {
	straight := func(metres float64) polyline { return polyline{{}, {X: metres}} }
	swerve, detour := fairLength(straight(11), straight(10)), fairLength(straight(30), straight(10))
	if swerve != 11 || detour != 50 {
		t.Errorf("a swerve is allowed %g m and a detour %g m", swerve, detour)
	}
}

func TestASavedErrandRepeatsItsRun(t *testing.T) {
	model, b := builtIn(t, "turtlebot4"), Driving{Seed: 1}

	for index, s := range []series{
		{"shove", changedOffices(model), shovedErrand},
		{"spin", changedOffices(model), spinningErrand},
		{"clutter", changedOffices(model), clutteredErrand(defaultSpacing)},
	} {
		random := b.stream(s.name)
		j, err := s.errand(s.world(index, random), random)
		if err != nil {
			t.Fatal(err)
		}
		j.Limit = 40 * time.Second

		stem := filepath.Join(t.TempDir(), s.name)
		if err := b.export(j, stem); err != nil {
			t.Fatal(err)
		}
		file, err := load.Read(stem + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		if saved := file.Scenario.World; !reflect.DeepEqual(saved.Spins, j.World.Spins) {
			t.Errorf("%s: the spins %v are saved as %v", s.name, j.World.Spins, saved.Spins)
		}

		want, err := run.Run(j.Scenario, j.options)
		if err != nil {
			t.Fatal(err)
		}
		got, err := run.Run(file.Scenario, run.Options{Seed: j.options.Seed})
		if err != nil || got.Distance != want.Distance || got.Time != want.Time {
			t.Errorf("%s: the saved errand gives %+v and %v, want %+v", s.name, got, err, want)
		}
	}
}

func TestAShoveIsAtMostAMetreAndComesOnTheWay(t *testing.T) {
	b := Driving{Seed: 2}
	random := b.stream("shove")
	j, err := shovedErrand(changedOffices(builtIn(t, "turtlebot4"))(0, random), random)
	if err != nil || len(j.World.Carries) != 1 {
		t.Fatal(j, err)
	}

	carry := j.World.Carries[0]
	var before geom.Pose
	j.watch = func(s trace.Sample) bool {
		if s.Time < carry.At {
			before = s.Pose
		}
		return s.Time >= carry.At
	}
	if err := b.run("shove", 0, j); err != nil {
		t.Fatal(err)
	}

	cycle := msgs.Cycle.Seconds() // the robot drives on for this long between the last sample and the shove
	speed := j.Robot.Model.Speed
	if before == j.Robot.Start || before.Distance(carry.To.Point) > maxSlip+speed.Linear*cycle ||
		math.Abs(geom.Wrap(carry.To.Yaw-before.Yaw)) > maxShoveTurn+speed.Angular*cycle {
		t.Errorf("the robot starts at %v, and is shoved from %v to %v", j.Robot.Start, before, carry.To)
	}
}

func TestAnErrandIsTheSameWhenItIsRunAlone(t *testing.T) {
	model := builtIn(t, "turtlebot4")
	brief := series{"ward", likeRooms(building.Ward, false, model), nil}
	brief.errand = func(w *changedWorld, random *rand.Rand) (*journey, error) {
		j, _ := w.randomErrand(random)
		j.Limit = time.Second
		return j, nil
	}

	failures := func(b Driving) []Failure {
		report := newReport("", arrivals)
		if err := b.reportSeries(report, model, func(int, int) {}, []series{brief}); err != nil {
			t.Fatal(err)
		}
		return report.Failures
	}
	all, alone := failures(Driving{Count: 6}), failures(Driving{Number: 6})
	if !reflect.DeepEqual(all[5:], alone) {
		t.Errorf("alone it is %+v, and among others %+v", alone, all[5:])
	}

	err := Driving{Only: []string{"wart"}}.checkOnly([]series{brief})
	if err == nil || !strings.Contains(err.Error(), "the conditions are ward") {
		t.Errorf("a misspelt condition gives %v", err)
	}
}

func TestTheShareWithinThreeSigmaIsOfCycles(t *testing.T) {
	report := newReport("", withinThreeSigma)
	report.addErrands(allMaps, "robot", []*journey{{cycles: 10, boundCycles: 10}, {cycles: 90}})
	if row := report.Rows[0]; row.Mean != 0.1 || row.N != 100 {
		t.Errorf("the row is %+v", row)
	}
}

func TestARobotIsMisplacedOnlyBeyondItsStatedUncertainty(t *testing.T) {
	for uncertainty, want := range map[float64]bool{0.1: true, 1: false, math.Inf(1): false} {
		k := &kidnapping{}
		watch := k.watch(&journey{})
		sample := trace.Sample{Pose: geom.NewPose(2, 0, 0), Status: msgs.NavigatorStatus{
			State: msgs.StateDriving, Adequacy: 0.6, Uncertainty: 0.1,
		}}
		watch(sample) // it has not noticed yet

		sample.Status.Cause, sample.Status.Uncertainty = msgs.CauseLost, uncertainty
		if watch(sample) || k.misplaced != want {
			t.Errorf("2 m out with an uncertainty of %g m, misplaced is %t", uncertainty, k.misplaced)
		}
	}
}

func TestTheSoaksCartIsALongRobotThatIsBlindBehind(t *testing.T) {
	file, err := load.Parse("cart", []byte(cartFile))
	if err != nil {
		t.Fatal(err)
	}
	if cart := file.Robot; cart.Sees(math.Pi) || cart.Body.Reach() < 2*cart.Body.HalfWidth() {
		t.Errorf("got %+v", cart)
	}
}
