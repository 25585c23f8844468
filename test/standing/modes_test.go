package standing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const trip = "missions: [{name: m, task: {goto: east}}]\n"

func events(list string) string { return "world: {events: [" + list + "]}\n" }

func keptIn(folder string) func(*run.Options) { return func(o *run.Options) { o.State = folder } }

func TestAnEvacuationBreaksOffAnyStepAndTheMissionResumes(t *testing.T) {
	for name, step := range map[string]string{
		"service": "{goto: east, service: 40s, loads: true}",
		"call":    "goto: east, {do: hatch, loads: true}",
		"prompt":  "goto: east, {ask: Load me, takes: 40s, timeout: 1m, loads: true}",
	} {
		t.Run(name, func(t *testing.T) {
			text := parking + alone + "give_up_after: 10s\n" +
				events("{at: 25s, mode: evacuate}, {at: 4m, mode: work}") +
				"missions: [{name: m, task: {sequence: [" + step + ", {goto: west, unloads: true}]}}]\n"
			d := coarse(t, text, 0)
			d.achieves("m", 260, 330)
			d.visits("east P2 east west")
			if at := d.robot("").shelterAt; at == 0 || at > 45*time.Second {
				t.Errorf("it reaches its refuge at %s", at)
			}
			if d = coarse(t, text+"limit: 1m", 0); len(d.Loads) != 1 {
				t.Errorf("during the evacuation, the books have %v", d.Loads)
			}
		})
	}
}

func TestAnEvacuationTakesARobotOffItsDockAndOverridesAPause(t *testing.T) {
	d := coarse(t, parking+alone+"missions: [{name: m, task: {wait: 1s}}]\n"+
		"maintain: {battery: {dock: D1, driving: 30m, charging: 30m, do: dock, undo: undock}}\n"+
		"world: {battery: {charge: 50%}, events: [{at: 40s, pause: true}, {at: 50s, mode: evacuate}]}",
		2*time.Minute)
	d.says("do undock")
	d.endsAt("", "P1")
}

func TestFourRobotsEvacuateToTwoRefuges(t *testing.T) {
	for _, loss := range []string{"30%", "100%"} {
		t.Run(loss, func(t *testing.T) {
			s := read(t, hall+parking+strings.ReplaceAll(four, "p3dx", "turtlebot4")+trip+
				fmt.Sprintf("world: {radio: {loss: %s}, events: [{at: 3s, mode: evacuate}]}\nlimit: 90s", loss))
			d := play(t, s, run.Options{})
			for _, name := range s.Names() {
				if refuge := d.robot(name).agenda.Refuge; refuge == "" || d.distance(name, refuge) > 3.3 {
					t.Errorf("%s ends at %v, with refuge %q", name, d.robot(name).at, refuge)
				}
			}
		})
	}
}

func TestWithNoRefugeARobotStandsClearAndSaysSo(t *testing.T) {
	d := coarse(t, "robots: [{model: p3dx, start: [13, 7, 0]}]\n"+trip+events("{at: 0s, mode: evacuate}")+
		"limit: 30s", 0)
	r := d.robot("")
	if d.scenario.Site.NoStoppingAt(r.at, 0.25) ||
		!strings.Contains(r.agenda.Reason, "no refuge on its floor") {
		t.Errorf("it stands at %v, because %q", r.at, r.agenda.Reason)
	}
}

func TestAnAlarmAtAnyMomentOfARideEndsAtARefugeOfTheRobotsFloor(t *testing.T) {
	file, err := load.Read("../../examples/floors/linen.yaml")
	if err != nil {
		t.Fatal(err)
	}
	options, floors := run.Coarse(file.Scenario.Site, file.Scenario.Robot.Model), map[string]bool{}
	for at := 60 * time.Second; at < 150*time.Second; at += 7 * time.Second {
		s := *file.Scenario
		s.Limit = at + 90*time.Second
		s.World.Operations = []scenario.Operation{{At: at, Kind: scenario.Mode, Name: msgs.ModeEvacuate}}
		d := play(t, &s, options)
		floors[d.robot("").floor] = true
		d.endsAt("", map[string]string{"ground": "P1", "upper": "P2"}[d.robot("").floor])
	}
	if len(floors) != 2 {
		t.Errorf("the robot ends only on %v", floors)
	}
}

func TestAModeThatOneRobotIsToldHoldsForTheTeam(t *testing.T) {
	d := coarse(t, pair+"give_up_after: 10s\nmissions: [{name: m, robot: b, task: {goto: east}}]\n"+
		events("{at: 2s, mode: pause, robot: a}, {at: 2m, mode: work, robot: a}"), 0)
	d.achieves("m", 120, 150)
}

func TestAnEvacuationOutlastsOrdersFromAcrossAPartition(t *testing.T) {
	d := coarse(t, parking+pair+trip+"limit: 1m\n"+events(`{at: 1s, partition: a},
  {at: 2s, mode: evacuate, robot: a}, {at: 3s, mode: pause, robot: b}, {at: 4s, mode: work, robot: b},
  {at: 5s, heal: true}`), time.Minute)
	a, b := d.robot("a").agenda, d.robot("b").agenda
	if a.Refuge == "" || b.Refuge == "" || a.Refuge == b.Refuge {
		t.Errorf("a has refuge %q in mode %s, and b has %q in mode %s", a.Refuge, a.Mode, b.Refuge, b.Mode)
	}
}

func TestAModeOutlastsARestart(t *testing.T) {
	state := keptIn(t.TempDir())
	coarse(t, parking+alone+trip+events("{at: 1s, mode: evacuate}")+"limit: 2s", 0, state)
	d := coarse(t, parking+alone+trip+events("{at: 1m, mode: work}"), 0, state)
	d.visits("P2 east")
	d.achieves("m", 60, 90)
}

// panel is a fire alarm that rings from 2 s to 10 s. It ends the run at 80 s.
type panel struct {
	publish func(msgs.Bool)
	last    bool
	over    chan struct{}
}

func (p *panel) Join(
	ports []bus.Port, _ func(msgs.MissionGoal, func(error)),
	_ func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	p.publish = msgs.FireAlarmTopic.Publisher(ports[0])
}

func (p *panel) Attend(now time.Duration) bool {
	if ringing := now >= 2*time.Second && now < 10*time.Second; ringing != p.last {
		p.last = ringing
		p.publish(msgs.Bool{Data: ringing})
	}
	if now == 80*time.Second {
		close(p.over)
	}
	return true
}

func TestOnlyAPersonEndsAFireAlarmsEvacuation(t *testing.T) {
	d := coarse(t, parking+alone+trip+events("{at: 1m, mode: work}"), 0, func(o *run.Options) {
		alarm := &panel{over: make(chan struct{})}
		o.Operator, o.Interrupt = alarm, alarm.over
	})
	d.says("the fire alarm has ordered an evacuation")
	d.achieves("m", 60, 80)
}

func TestARobotGoesRoundAClosure(t *testing.T) {
	open := coarse(t, alone+trip, 0).achieves("m", 0, 20)
	coarse(t, alone+trip+events("{at: 1s, closure: door, for: 20m}"), 0).achieves("m", open.Finished+10, 60)
}

const shutIn = "{at: 0s, closure: door, for: 5m, robot: a}, {at: 0s, closure: passage, robot: a}"

func TestTheTimetableWaitsOutAClosureThatOneRobotIsToldOf(t *testing.T) {
	d := coarse(t, pair+"give_up_after: 10s\n"+events(shutIn)+`missions:
  - {name: m, robot: b, release: 5s, task: {goto: east}}
  - {name: near, robot: b, release: 6s, task: {goto: west}}
  - {name: rush, robot: b, release: 7s, deadline: 1m, task: {goto: far}}`, 0)
	d.achieves("near", 6, 30)
	if m := d.achieves("m", 300, 330); m.Expected < 295 {
		t.Errorf("it is expected at %v s", m.Expected)
	}
	d.says("passage is closed until it is opened")
	d.says("rush does not fit")
}

func TestAClosureWithNoEndKeepsALoadWaitingUntilItIsOpened(t *testing.T) {
	d := coarse(t, alone+"give_up_after: 10s\n"+
		"missions: [{name: m, task: {sequence: [{goto: west, loads: true}, {goto: east, unloads: true}]}}]\n"+
		events("{at: 5s, closure: door}, {at: 5s, closure: passage}, {at: 3m, reopen: passage}"), 0)
	d.achieves("m", 180, 240)
}

func TestAClosureOutlastsARestartWithNoTimeOfDay(t *testing.T) {
	const unset = "world:\n  clock: {reads: 1970-01-02 00:00, until: 1h}\n"
	state := keptIn(t.TempDir())
	const closing = "  events: [{at: 0s, closure: door, for: 2m}, {at: 0s, closure: passage}]\n"
	coarse(t, alone+trip+unset+closing+"limit: 5s", 0, state)
	coarse(t, alone+trip+unset, 0, state).achieves("m", 115, 140)
}

func TestARefugeGoesToTheNearerRobotThoughAnotherHasClaimedItFirst(t *testing.T) {
	d := coarse(t, "  evacuate_to: [west, D2]\n"+
		"robots: [{name: a, model: p3dx, start: [12, 1.6, 0]}, {name: b, model: p3dx, start: [3.5, 1.6, 0]}]\n"+
		"missions: [{name: m, task: {wait: 1s}}]\n"+events("{at: 2s, stop: true, robot: b}, "+
		"{at: 3s, mode: evacuate}, {at: 5s, stop: false, robot: b}"), time.Minute)
	d.endsAt("b", "west")
	d.endsAt("a", "D2")
}

func TestATeamsMissionThatAnEvacuationHoldsUpSaysSo(t *testing.T) {
	d := coarse(t, parking+pair+trip+events("{at: 2s, mode: evacuate}")+"limit: 30s", 0)
	if reason := d.Missions[0].Reason; !strings.HasSuffix(reason, "has ordered an evacuation") {
		t.Error(reason)
	}
}
