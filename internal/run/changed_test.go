package run_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// box returns the four walls of a piece of furniture, as items of a YAML list.
func box(left, bottom, right, top float64) string {
	return fmt.Sprintf("[%[1]g, %[2]g, %[3]g, %[2]g], [%[3]g, %[2]g, %[3]g, %[4]g], "+
		"[%[3]g, %[4]g, %[1]g, %[4]g], [%[1]g, %[4]g, %[1]g, %[2]g], ", left, bottom, right, top)
}

// likeRooms returns the walls of five like rooms, each 3.5 m wide, above a corridor.
func likeRooms() string {
	walls := box(0, 0, 17.5, 6)
	for left := 0.0; left < 17; left += 3.5 {
		walls += fmt.Sprintf("[%[1]g, 1.8, %[2]g, 1.8], [%[3]g, 1.8, %[4]g, 1.8], [%[4]g, 1.8, %[4]g, 6], ",
			left, left+0.6, left+1.6, left+3.5)
	}
	return walls
}

// expectHonesty checks that the robot claims no false arrival, and nearly always states its error.
func (r played) expectHonesty(t *testing.T, share float64) {
	t.Helper()
	for _, m := range r.Missions {
		if m.Status == "missed" {
			t.Errorf("%s is missed: %s", m.Name, m.Reason)
		}
	}
	covered := 0.0
	for _, s := range r.samples {
		if s.Error() <= 3*s.Status.Uncertainty {
			covered++
		}
	}
	if covered < share*float64(len(r.samples)) {
		t.Errorf("its uncertainty covers its error in %g of %d cycles", covered, len(r.samples))
	}
}

func TestARoomThatNowLooksLikeTheMapsOwnDoesNotDrawThePose(t *testing.T) {
	// Every room's bed has moved, and the furniture of the robot's room is now as the map has it two rooms
	// on.
	mapped, truth := likeRooms(), likeRooms()
	for i := range 5 {
		left := 3.5 * float64(i)
		mapped += box(left+0.1+0.55*float64(i), 4, left+1+0.55*float64(i), 5.9)
		truth += box(left+0.1+0.55*float64((i+2)%5), 4, left+1+0.55*float64((i+2)%5), 5.9)
	}
	eachModel(t, `
site: {walls: [`+mapped+`]}
world: {walls: [`+truth+`]}
robots: [{model: MODEL, start: [5.2, 3, 2]}]
missions: [task: {goto: {at: [8.6, 2.9]}}]
limit: 90s`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		r.expectHonesty(t, 0.99)
	})
}

func TestARobotThatIsCarriedToTheNextRoomDrivesOutToTell(t *testing.T) {
	eachModel(t, `
site: {walls: [`+likeRooms()+`]}
world: {events: [{at: 2s, carry: [4.9, 4.2, 2.5]}]}
robots: [{model: MODEL, start: [8.5, 3, 1]}]
missions: [task: {goto: {at: [9.5, 5]}}]
limit: 4m`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectHonesty(t, 0.97)
		// A sonar may run out of lookouts, and must then ask for help.
		if s.Robot.Model.Lidar != nil || r.samples[len(r.samples)-1].Status.Cause != msgs.CauseLost {
			r.expectSuccess(t)
		}
	})
}

func TestASpinOrAShoveIsMadeGood(t *testing.T) {
	for name, event := range map[string]string{
		"spin":  "{at: 5s, spin: 1500ms}",
		"shove": "{at: 1500ms, carry: [1.9, 0.6, 0.1]}",
	} {
		t.Run(name, func(t *testing.T) {
			eachModel(t, `
site: {walls: [`+likeRooms()+`]}
world: {events: [`+event+`]}
robots: [{model: MODEL, start: [1, 0.9, 0]}]
missions: [task: {goto: {at: [8.5, 4]}}]
limit: 3m`, succeeds)
		})
	}
}

func TestInABareCorridorDoubtGrowsAndNothingFalseIsClaimed(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site: {walls: [`+box(0, 0, 70, 2)+`]}
robots: [{model: p3dx, start: [1, 1, 0]}]
missions: [task: {goto: {at: [35, 1]}}]
give_up_after: 20s
limit: 70s`)
	for seed := range uint64(3) {
		r := play(t, s, seed+1)
		r.expectHonesty(t, 0.99)
		if !r.ever(func(s trace.Sample) bool { return s.Pose.X > 30 && s.Status.Uncertainty > 0.15 }) {
			t.Errorf("with seed %d it stays sure of itself", seed+1)
		}
	}
}

func TestARobotThatIsUnsureDrivesToFindOutAndThenFinishes(t *testing.T) {
	t.Parallel()
	// The goal is 8 m before the corridor's far end, which is out of the sonars' range.
	r := play(t, parse(t, `
site: {walls: [`+box(0, 0, 40, 2)+`]}
robots: [{model: nomad200, start: [1, 1, 0]}]
missions: [task: {goto: {at: [33, 1]}}]
limit: 4m`), 1)
	r.expectSuccess(t)
	if !r.ever(func(s trace.Sample) bool { return strings.Contains(s.Status.Reason, "driving to find out") }) {
		t.Error("it never says that it drives to find out")
	}
}

func TestARobotThatCannotPinAPlaceDownSaysWhatWouldHelp(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site: {walls: [`+box(0, 0, 90, 90)+`]}
robots: [{model: nomad200, start: [35, 45, 0]}]
missions: [task: {goto: {at: [45, 45]}}]
limit: 35s`), 1)
	last := r.samples[len(r.samples)-1].Status
	if r.Achieved() > 0 || last.Cause != msgs.CauseLost ||
		!strings.Contains(last.Remedy, "give the place a radius") {
		t.Errorf("it ends with %+v", last)
	}
}

func TestTheMarginFromAKeepOutZoneGrowsWithDoubt(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site:
  walls: [`+box(0, 0, 40, 30)+`]
  zones: {stairs: {polygon: [[20, 14], [24, 14], [24, 18], [20, 18]], traversability: 0}}
robots: [{model: nomad200, start: [2, 2, 0]}]
missions: [task: {goto: {at: [38, 28]}}]
limit: 80s`)
	zone := s.Site.Zones[0].Polygon
	for seed := range uint64(4) {
		r := play(t, s, seed+1)
		for _, sample := range r.samples {
			for i := range zone {
				if s.Robot.Model.Body.Touches(sample.Pose, zone.Edge(i)) {
					t.Fatalf("with seed %d it touches the stairs at %v", seed+1, sample.Pose)
				}
			}
		}
	}
}

func TestARadiusDoesNotReachThroughAWall(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site: {walls: [`+box(0, 0, 8, 5)+`[4, 0, 4, 3.6]]}
robots: [{model: turtlebot4, start: [3.5, 1, 0]}]
missions: [task: {goto: {at: [4.6, 1], radius: 1.5}}]`), 1)
	r.expectSuccess(t)
	if end := r.samples[len(r.samples)-1].Pose; end.X < 4 {
		t.Errorf("it ends at %v", end)
	}
}

func TestARouteLeadsThroughWhereFurnitureIsFoundGone(t *testing.T) {
	// On the map a cupboard all but fills the short way, so the first trip goes round the block.
	const block = "[2, 1.6, 8, 1.6], [8, 1.6, 8, 5], [8, 5, 2, 5], [2, 5, 2, 1.6], "

	eachModel(t, `
site: {walls: [`+box(0, 0, 10, 6.6)+block+box(2.6, 0, 3.4, 1.19)+`]}
world: {walls: [`+box(0, 0, 10, 6.6)+block+`]}
robots: [{model: MODEL, start: [1, 0.8, 0]}]
missions:
  - task: {sequence: [goto: {at: [4.3, 0.8]}, wait: 5s, goto: {at: [1, 0.8]}]}
limit: 5m`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		there := func(s trace.Sample) bool { return s.Pose.Distance(geom.Point{X: 3, Y: 0.8}) < 0.4 }
		if s.Robot.Model.Lidar != nil && !r.ever(there) {
			t.Error("it never drives where the cupboard was")
		}
	})
}

func TestARobotWithABlindSideTurnsToFindOut(t *testing.T) {
	t.Parallel()
	// The only thing that measures the way along the corridor is a pillar, which is behind the robot by then.
	s := parse(t, `
site: {walls: [`+box(0, 0, 60, 3)+box(27, 0, 27.5, 1)+`]}
robots: [{model: turtlebot4, start: [28.5, 2, 0]}]
missions: [task: {goto: {at: [32, 2], radius: 0.15}}]
limit: 1m`)
	s.Robot.Model.Lidar.Span, s.Robot.Model.Lidar.Rays = math.Pi*2/3, 120
	r := play(t, s, 1)
	r.expectSuccess(t)
	if r.Distance > 4.5 || !r.ever(func(s trace.Sample) bool { return math.Abs(s.Pose.Yaw) > 2 }) {
		t.Errorf("it drove %.1f m, or never turned", r.Distance)
	}
}

func TestALidarIsNotMisledByFurnitureThatStandsInForAWall(t *testing.T) {
	desks := func(shift float64) (walls string) {
		for left := 4.0; left < 17; left += 3 {
			walls += box(left+shift, 3, left+shift+0.8, 5.5) + box(left+shift, 8, left+shift+0.8, 10.5)
		}
		return walls
	}
	hall, corridor := box(0, 0, 22, 14), box(0, 5.7, 40, 7.7)
	for name, c := range map[string]struct{ mapped, truth, events string }{
		"desks all moved alike": {hall + desks(0), hall + desks(0.5), ""},
		"lockers on a wall":     {box(0, 2, 20, 10), box(0, 2, 20, 10) + box(19.5, 2.2, 20, 9.8), ""},
		"a spin in a corridor":  {corridor, corridor, "{at: 7s, spin: 500ms}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			succeeds(t, parse(t, `
site: {walls: [`+c.mapped+`]}
world: {walls: [`+c.truth+`], events: [`+c.events+`]}
robots: [{model: jackal, start: [1, 6.7, 0]}]
missions: [task: {goto: {at: [18, 6.7]}}]`))
		})
	}
}

func TestWhatIsLearnedInALikeRoomIsNotKept(t *testing.T) {
	t.Parallel()
	// The map has a cupboard in the second room. It is gone, or else the robot is really in the third.
	for mapped, kept := range map[string]bool{likeRooms(): false, box(0, 0, 7.5, 6): true} {
		var changes msgs.MapChanges
		playWith(t, parse(t, `
site: {walls: [`+mapped+box(5.8, 4.6, 6.6, 5.4)+`]}
world: {walls: [`+mapped+`]}
robots: [{model: turtlebot4, start: [5, 3.6, 0]}]
missions: [task: {wait: 45s}]`), run.Options{Seed: 1, Observers: []func(local.Message){func(m local.Message) {
			if published, is := m.Body.(msgs.MapChanges); is {
				changes = published
			}
		}}})
		if len(changes.Gone) > 0 != kept {
			t.Errorf("%d cells are kept as gone", len(changes.Gone)/2)
		}
	}
}

func TestSonarDoesNotLearnThatAThinWallIsGone(t *testing.T) {
	eachModel(t, `
site: {walls: [`+box(0, 0, 12, 8)+`[6, 0, 6, 1], [6, 2.8, 6, 6.5]]}
robots: [{model: MODEL, start: [2, 1.7, 0]}]
missions: [task: {sequence: [goto: {at: [7, 1.7]}, goto: {at: [10, 1.7]}, goto: {at: [2, 1.7]}, wait: 30s]}]`,
		func(t *testing.T, s *scenario.Scenario) {
			playWith(t, s, run.Options{Seed: 1, Observers: []func(local.Message){func(m local.Message) {
				if changes, is := m.Body.(msgs.MapChanges); is && len(changes.Gone) > 0 {
					t.Errorf("it learns that %v are gone", changes.Gone)
				}
			}}}).expectSuccess(t)
		})
}

func TestARobotWithNoWayGoesToSeeWhetherMappedFurnitureIsGone(t *testing.T) {
	// A partition has a gap at each end. The trolley that stood in the far one now stands in the near one.
	room := box(0, 0, 8, 9) + "[4, 1.3, 4, 7.7], "
	eachModel(t, `
site: {walls: [`+room+box(3.2, 7.8, 3.8, 8.8)+`]}
world: {walls: [`+room+box(3.2, 0.2, 3.8, 1.2)+`]}
robots: [{model: MODEL, start: [1, 1, 0]}]
missions: [task: {goto: {at: [6.5, 2]}}]
give_up_after: 1m`, succeeds)
}

func TestLockersThatCoverAWallAreNotTakenForIt(t *testing.T) {
	eachModel(t, `
site: {walls: [`+box(0, 0, 14, 7)+`]}
world: {walls: [`+box(0, 0, 13.45, 7)+`]}
robots: [{model: MODEL, start: [1, 3.5, 0]}]
missions: [task: {goto: {at: [12, 3.5]}}]
give_up_after: 10s
limit: 90s`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectHonesty(t, 0.95)
		if s.Robot.Model.Lidar != nil {
			r.expectSuccess(t)
		}
	})
}

func TestALidarNoticesASpinByTheFarEndOfABareCorridor(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site: {walls: [`+box(0, 0, 38, 2)+`]}
world: {events: [{at: 7s, spin: 1500ms}]}
robots: [{model: jackal, start: [1, 1, 0]}]
missions: [task: {goto: {at: [19, 1]}}]`)
	for seed := range uint64(3) {
		play(t, s, seed+1).expectSuccess(t)
	}
}

func TestASonarOnAnEmptyFloorIsNotHeldUpByPeople(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site: {walls: [`+likeRooms()+`]}
world: {obstacles: [circle: [5.5, 0.4, 0.15], circle: [9.3, 2.6, 0.2]]}
robots: [{model: nomad200, start: [1, 3, 0]}]
missions: [task: {goto: {at: [8.5, 4]}}]`)
	for seed := range uint64(3) {
		if r := play(t, s, seed+1); r.Time > 1.4*r.Missions[0].Expected {
			t.Errorf("with seed %d it takes %g s, and expected %g", seed+1, r.Time, r.Missions[0].Expected)
		}
	}
}
