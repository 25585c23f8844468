package alerts_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/api/alerts"
	v1 "github.com/milou-robot/milou/internal/api/v1"
)

func TestEachRobotThatNeedsAPersonIsNamedOnceWithItsRemedy(t *testing.T) {
	here := &v1.Position{}
	facts := &alerts.Facts{Reserve: 0.2, HistoryFault: errors.New("no space"), Overview: &v1.Overview{
		Docks: []v1.Dock{{Name: "D", Robot: "docked"}},
		Robots: []v1.Robot{
			{Name: "well", State: "driving", Where: here, Battery: new(0.15)},
			{Name: "slowed", State: "driving", Where: here, Trouble: "people are slowing the robot"},
			{Name: "low", State: "idle", Where: here, Battery: new(0.05)},
			{Name: "docked", State: "idle", Where: here, Battery: new(0.05)},
			{Name: "shut-in", State: "blocked", Where: here, Lasting: true, Trouble: "d is shut", Remedy: "open d"},
			{Name: "adrift", State: "halted", Cause: "lost", Lasting: true},
			{Name: "unsure", State: "blocked", Where: here, Cause: "lost", Lasting: true},
			{Name: "off", State: v1.Silent, Battery: new(0.0)},
			{Name: "held", State: "halted", Where: here, Lasting: true, Stopped: true},
		},
	}}

	var got []string
	for _, a := range alerts.Of(facts) {
		got = append(got, a.Text+": "+a.Remedy)
	}
	want := `the emergency stop is latched on held: see that the way is safe, and then release it
no deliberator is running, so the missions may be out of date: start the robot's nodes
off is not heard: check that it is switched on, and within the network
adrift does not know where it is: look where it stands, and give it its pose
unsure does not know where it is: look where it stands, and give it its pose
shut-in is held up: d is shut: open d
low has 5% of its charge left: see that it can reach a dock, or bring it to one
the history cannot be written: no space: free or mend the disk of the state folder`
	if strings.Join(got, "\n") != want {
		t.Error(strings.Join(got, "\n"))
	}
}

func TestManyMisfitsAreOneAlertAndAMissionThatWaitsIsNone(t *testing.T) {
	facts := &alerts.Facts{Overview: &v1.Overview{}, Deliberating: true, Missions: []*v1.Mission{
		{Name: "next", Misfit: "it waits for mission a"}, {Name: "new", Misfit: "no time", Rough: true},
	}}
	for _, name := range strings.Fields("a b c d e") {
		facts.Missions = append(facts.Missions, &v1.Mission{Name: name, Misfit: "no time"})
	}
	if all := alerts.Of(facts); len(all) != 1 || all[0].Text != "missions a, b, c and 2 more do not fit" {
		t.Errorf("got %+v", all)
	}
}
