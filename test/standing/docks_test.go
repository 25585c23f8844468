package standing_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

// simulate runs a file of testdata in the full simulator.
func simulate(t *testing.T, name string) *day {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return play(t, read(t, string(text)), run.Options{})
}

func TestTwoRobotsTakeTurnsAtOneCharger(t *testing.T) {
	simulate(t, "one-charger-two-robots").achieves("late", 420, 450)
}

func TestADockedRobotLetsAnotherByToItsDock(t *testing.T) {
	d := simulate(t, "dock-blocked")
	d.endsAt("r1", "D")
	d.endsAt("r2", "D2")
}

func TestADockedRobotLetsAnotherOut(t *testing.T) {
	simulate(t, "docked-robot-blocks").achieves("errand", 0, 45)
}

func TestARobotWaitsAtABlockedDockWithoutUsingItsReserve(t *testing.T) {
	simulate(t, "blocked-dock-circles").achieves("late", 540, 570)
}

func TestRobotsDoNotQueueInTheNarrowWayToADock(t *testing.T) {
	d := simulate(t, "dead-end")
	for _, name := range d.scenario.Names() {
		if d.robot(name).chargedFor < 30*time.Second {
			t.Errorf("%s charges for only %s", name, d.robot(name).chargedFor)
		}
	}
}

const twoDocks = "maintain: {battery: {dock: [D1, D2], driving: 10m, standing: 40m, charging: 8m}}\n"

func TestARobotTakesAnotherDockIfOneIsBlocked(t *testing.T) {
	d := coarse(t, twoDocks+alone+"missions: [{name: m, task: {wait: 1s}}]\n"+
		"world: {battery: {charge: 30%}, obstacles: [{circle: [1, 1, 0.35]}]}", time.Minute)
	d.visits("D1 D2")
	d.endsAt("", "D2")
}

func TestFourRobotsShareTwoDocksOverALossyRadio(t *testing.T) {
	text := parking + twoDocks + four +
		"limit: 40m\nworld: {battery: {charge: 35%}, radio: {loss: 30%}}\nmissions:\n"
	for _, name := range []string{"a", "b", "c", "d"} {
		text += fmt.Sprintf("  - {name: %s, robot: %[1]s, every: 4m, deadline: 20m, times: 4,"+
			" task: {sequence: [goto: east, goto: west]}}\n", name)
	}

	charging, most := map[string]bool{}, 0
	count := func(m local.Message) {
		if agenda, ok := m.Body.(msgs.Agenda); ok {
			if delete(charging, m.Space); agenda.Activity == msgs.ActivityCharge {
				charging[m.Space] = true
			}
			most = max(most, len(charging))
		}
	}
	d := coarse(t, text, 0, func(o *run.Options) { o.Observers = append(o.Observers, count) })
	for _, m := range d.Missions {
		d.achieves(m.Name, 720, 2400)
	}
	if most != 2 {
		t.Errorf("at most %d robots are docked at once, at two docks", most)
	}
}

func TestAForecastAllowsForAnotherRobotsBooking(t *testing.T) {
	const text = `maintain: {battery: {dock: D1, driving: 60m, standing: 4h, charging: 20m}}
` + pair + `missions:
  - {name: first, robot: a, task: {goto: east, service: 30m}}
  - {name: second, robot: b, release: 20s, task: {goto: west, service: 30m}}
world: {battery: {charge: 30%}}
limit: 12m
`
	var forecast, setOff float64
	watch := func(m local.Message) {
		if timetable, ok := m.Body.(msgs.Timetable); ok && m.Space == "b" && m.Time < 25*time.Second {
			for _, a := range timetable.Activities {
				if a.Step == "goto D1" {
					forecast = m.Time.Seconds() + a.Start
				}
			}
		}
	}
	d := coarse(t, text, 0, func(o *run.Options) { o.Observers = append(o.Observers, watch) })
	for _, i := range d.Intentions {
		if i.Robot == "b" && i.Goal == "D1" && setOff == 0 {
			setOff = i.Time
		}
	}
	if setOff < 120 || forecast < setOff-30 || forecast > setOff+30 {
		t.Errorf("b expects its turn at %.0f s, and gets it at %.0f s", forecast, setOff)
	}
}

func TestRobotsThatCannotHearEachOtherStillShareADock(t *testing.T) {
	s := read(t, `site:
  walls: [[0, 0, 5, 0], [5, 0, 5, 4], [5, 4, 0, 4], [0, 4, 0, 0]]
  places: {D: {at: [0.6, 0.6]}}
maintain: {battery: {dock: D, driving: 10m, standing: 30m, charging: 3m}}
robots:
  - {name: a, model: turtlebot4, start: [1.5, 1, 0]}
  - {name: b, model: turtlebot4, start: [3, 3, 0]}
missions: [{name: m, robot: a, task: {wait: 1s}}]
world: {battery: {charge: 40%}, radio: {loss: 100%}}
`)
	d := play(t, s, run.Options{Until: 5 * time.Minute})
	if a, b := d.robot("a").chargedFor, d.robot("b").chargedFor; min(a, b) < time.Minute {
		t.Errorf("a charges for %s, and b for %s", a, b)
	}
}

func TestAChargedRobotUndocksToMakeRoom(t *testing.T) {
	d := coarse(t, parking+pair+"missions: [{name: m, task: {wait: 1s}}]\nworld: {battery: {charge: 50%}}\n"+
		"maintain: {battery: {dock: D1, driving: 30m, charging: 2m, do: dock, undo: undock}}", 2*time.Minute)
	d.says("a needs dock D1, so: do undock")
	d.endsAt("a", "D1")
	d.endsAt("b", "P1")
}

func TestIdleRobotsParkAtDifferentPlaces(t *testing.T) {
	d := coarse(t, parking+pair+"missions: [{name: m, task: {wait: 1s}}]", time.Minute)
	if d.distance("a", "P1")+d.distance("b", "P2") > 1 && d.distance("a", "P2")+d.distance("b", "P1") > 1 {
		t.Errorf("they stand at %v and %v", d.robot("a").at, d.robot("b").at)
	}
}

func TestAnIdleRobotLeavesAZoneWithNoStopping(t *testing.T) {
	d := coarse(t, alone+"missions: [{name: m, task: {goto: far}}]", time.Minute)
	if at := d.robot("").at; d.scenario.Site.NoStoppingAt(at, 0.25) || d.distance("", "far") > 4 {
		t.Errorf("it stands at %v", at)
	}
}

func TestParkingMakesNoAppointmentLate(t *testing.T) {
	d := coarse(t, parking+alone+"missions: [{name: m, task: {goto: east, window: [5m, 310s]}}]", 0)
	d.achieves("m", 300, 310)
	d.visits("P2 east")
}

func TestALongWaitDoesNotKeepARobotOnASharedDock(t *testing.T) {
	d := coarse(t, pair+"maintain: {battery: {dock: D1, driving: 10m, standing: 20m, charging: 1m}}\n"+
		"missions: [{name: m, robot: a, release: 40s, task: {wait: 8m}}]\nworld: {battery: {charge: 50%}}", 0)
	d.achieves("m", 520, 600)
	d.says("it goes on once the robot has made room")
}

func TestADockThatIsAParkingPlaceTooIsLeftToTheRobotThatNeedsIt(t *testing.T) {
	d := coarse(t, "  parking: [D1, D2, P1, P2]\n"+twoDocks+four+
		"missions: [{name: m, task: {wait: 1s}}]\nworld: {battery: {charge: 45%}}", 25*time.Minute)
	for _, name := range d.scenario.Names() {
		if d.robot(name).chargedFor < 2*time.Minute {
			t.Errorf("%s charges for only %s", name, d.robot(name).chargedFor)
		}
	}
}
