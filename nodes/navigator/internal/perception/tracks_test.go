package perception_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
	"github.com/milou-robot/milou/test/sensortest"
)

// see gives the lidar one scan of the site, with some discs added.
func (r *rig) see(discs ...geom.Circle) {
	world := sensortest.World{Solids: raycast.New(nil, r.costmap.Site.Walls)}
	world.Solids.Circles = discs
	scan := world.Scan()
	scan.Header.Stamp = r.now
	r.Scan(0, geom.Pose{}, geom.Pose{}, scan)
	r.wait(msgs.Cycle)
}

func TestAPairOfLegsIsOneTrackThatIsFollowedBehindAPillar(t *testing.T) {
	r, pillar := newRig(t, "turtlebot4"), geom.Circle{Centre: geom.Point{X: -1.2}, Radius: 0.2}
	for cycle := range 50 {
		centre := geom.Point{X: -2.5, Y: -2.5 + 0.1*float64(cycle)}
		swing := 0.15 * math.Sin(0.6*float64(cycle))
		r.see(pillar, geom.Circle{Centre: centre.Add(geom.Point{X: 0.1, Y: swing}), Radius: 0.06},
			geom.Circle{Centre: centre.Sub(geom.Point{X: 0.1, Y: swing}), Radius: 0.06})

		if tracks := r.Tracks(); cycle > 15 && (len(tracks) != 1 || tracks[0].Centre.Distance(centre) > 0.4 ||
			tracks[0].Velocity.Distance(geom.Point{Y: 1}) > 0.5) {
			t.Fatalf("with the walker at %v the tracks are %+v", centre, tracks)
		}
	}
}

func TestSomeoneWhoStopsInADoorwayDoesNotShutTheDoor(t *testing.T) {
	r := newRig(t, "turtlebot4")
	for cycle := range 100 {
		r.see(geom.Circle{Centre: geom.Point{X: max(1.7, 3.5-0.08*float64(cycle))}, Radius: 0.25})
	}
	r.expect(t, "with someone standing", true, false)
	if !r.PersonNear(geom.Point{X: 1.5}) {
		t.Error("they are taken for a thing")
	}
}

// walkUp has someone walk up to the lidar from behind it, and stop at a distance.
func (r *rig) walkUp(distance float64) geom.Circle {
	person := geom.Circle{Centre: geom.Point{X: -3}, Radius: 0.25}
	for ; person.Centre.X < -distance; person.Centre.X += 0.1 {
		r.see(person)
	}
	return person
}

func TestSomeoneWhoStandsAgainstTheRobotStaysAPersonForLonger(t *testing.T) {
	for distance, tracks := range map[float64]int{0.55: 1, 1.5: 0} {
		r := newRig(t, "turtlebot4")
		person := r.walkUp(distance)
		for range 120 {
			r.see(person)
		}
		if len(r.Tracks()) != tracks {
			t.Errorf("after 12 s at %g m the tracks are %+v", distance, r.Tracks())
		}
	}
}

func TestAThingWhoseCentreJittersDoesNotStayAPerson(t *testing.T) {
	r := newRig(t, "turtlebot4")
	thing := r.walkUp(1.5)
	part := geom.Circle{Centre: thing.Centre.Add(geom.Point{X: 0.2, Y: 0.45}), Radius: 0.04}
	for cycle := range 300 {
		if cycle%4 == 0 || cycle%12 < 6 { // the part is too dark to show in every scan
			r.see(thing, part)
		} else {
			r.see(thing)
		}
	}
	if len(r.Tracks()) > 0 {
		t.Errorf("after 30 s the tracks are %+v", r.Tracks())
	}
}

func TestARobotThatSaysWhereItIsCeasesToBeAPerson(t *testing.T) {
	r := newRig(t, "turtlebot4")
	robot := r.walkUp(1.5)
	if len(r.Tracks()) != 1 {
		t.Fatalf("before it is heard, the tracks are %+v", r.Tracks())
	}
	r.SetPeers([]perception.Peer{{Body: robot, Slack: 0.15}})
	r.see(robot)
	if len(r.Tracks()) > 0 {
		t.Errorf("the tracks are %+v", r.Tracks())
	}
}

func TestAWarySonarTakesANewEchoForAPersonUntilItHasStood(t *testing.T) {
	for _, wary := range []bool{false, true} {
		r := newRig(t, "nomad200")
		r.Wary = wary
		r.hear(back, silence, 10)
		r.hear(back, 0.9, 1)
		if len(r.Tracks()) > 0 {
			t.Errorf("one echo, which may be crosstalk, makes the tracks %+v", r.Tracks())
		}
		r.hear(back, 0.9, 1)
		if len(r.Tracks()) > 0 != wary {
			t.Errorf("with wary %v, two echoes make the tracks %+v", wary, r.Tracks())
		}
		r.hear(back, 0.9, 30)
		if len(r.Tracks()) > 0 || r.SeesWalker() {
			t.Errorf("a thing that stands leaves the tracks %+v", r.Tracks())
		}
	}
}

func TestAWallIsKeptWhereItWasSeenOnceItIsOnTheBlindSide(t *testing.T) {
	// The wall is truly 3 cm nearer than the map has it. The robot stands before it, and turns its back.
	r := newRig(t, "jackal")
	for yaw := 0.0; yaw < math.Pi; yaw += 0.2 {
		pose := geom.NewPose(1, 2, yaw)
		scan := msgs.LaserScan{AngleMin: -2.35, AngleMax: 2.35, AngleIncrement: 0.01, RangeMin: 0.1, RangeMax: 30}
		for ray := range 471 {
			scan.Ranges = append(scan.Ranges, float32(0.47/max(0, math.Cos(yaw-2.35+0.01*float64(ray)))))
		}
		scan.Header.Stamp = r.now
		r.Scan(0, pose, geom.Pose{}, scan)
		r.wait(msgs.Cycle)
	}
	if behind := geom.BoxAround(geom.Point{X: 1.47, Y: 2}).Grow(0.02); len(r.AppendLatest(nil, behind)) == 0 {
		t.Error("the wall straight behind is forgotten")
	}
}

func TestAThingThatASonarHearsNowAndThenDoesNotStayAPerson(t *testing.T) {
	r := newRig(t, "nomad200")
	r.Wary = true
	for round := range 10 {
		r.hear(back, 0.7, 4)
		if round > 4 && len(r.Tracks()) > 0 {
			t.Fatalf("in round %d the tracks are %+v", round, r.Tracks())
		}
		r.hear(back, 3, 4)
	}
}

func TestSomeoneWhoHasWalkedUpToASonarStaysAPersonWhileTheyStand(t *testing.T) {
	r := newRig(t, "nomad200")
	r.Wary = true
	for cycle := range 19 {
		r.hear(back, 2-0.1*float64(cycle), 1)
	}
	r.hear(back, 0.17, 120)
	if len(r.Tracks()) == 0 {
		t.Error("after 12 s they are taken for a thing")
	}
}
