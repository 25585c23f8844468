package telemetry_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

func titles(bodies ...any) string {
	c := telemetry.New([]string{"milou"}, 0)
	for _, body := range bodies {
		c.See(local.Message{Body: body})
	}
	var all []string
	for _, e := range c.Entries {
		all = append(all, e.Kind+" "+e.Title)
	}
	return strings.Join(all, "; ")
}

func TestTheLog(t *testing.T) {
	twins := msgs.Agenda{Desires: []msgs.Desire{{ID: "1", Name: "m"}, {ID: "2", Name: "m", Misfit: "late"}}}
	rule := msgs.Move{Kind: msgs.MoveCycle, Index: -1, Mission: "m", Text: "applies a rule"}
	end := msgs.Move{Kind: msgs.MoveEnd, Mission: "m", Text: msgs.MissionAchieved}

	for _, c := range [][2]string{
		{titles(twins, twins, twins), "mission m does not fit the timetable"},
		{titles(rule, rule, msgs.Move{Kind: msgs.MoveDone}, rule),
			"decision m applies a rule; decision m applies a rule"},
		{titles(end, telemetry.Verdict{Name: "m", Status: msgs.MissionAchieved}), "mission m: achieved"},
		{titles(end, telemetry.Verdict{Name: "m", Status: "missed"}), "mission m: achieved; missed m: missed"},
		{titles(msgs.Move{Kind: msgs.MoveEnd, Mission: "m", Lead: "fred", Text: msgs.MissionRejected}),
			"mission its part in fred's m: rejected"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestADipOrAnArrivalOfOneCycleIsKeptAndForgettingKeepsTheCount(t *testing.T) {
	c := telemetry.New([]string{"milou"}, time.Hour)
	for cycle := range 21 {
		status := msgs.NavigatorStatus{Adequacy: 1, TimeToGo: math.Inf(1)}
		switch cycle {
		case 11:
			status.Satisfaction = 1
		case 12:
			status.Adequacy = 0.2
		}
		c.See(local.Message{Time: time.Hour + time.Duration(cycle)*msgs.Cycle, Body: status})
	}

	c.Forget(0, 3, time.Hour)
	if rest := c.Since(0, 2); rest.FirstSample != 2 || len(rest.Samples) != 2 ||
		rest.Samples[0] != (telemetry.Sample{12, 0, 100, 20}) {
		t.Errorf("%+v", rest)
	}
}
