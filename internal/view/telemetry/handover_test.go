package telemetry_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

func take(robot string) local.Message {
	return local.Message{Space: robot, Body: msgs.Move{Kind: msgs.MoveTake, ID: "7", Mission: "m"}}
}

func end(robot, status, reason string) local.Message {
	return local.Message{
		Space: robot, Body: msgs.Move{Kind: msgs.MoveEnd, ID: "7", Mission: "m", Text: status, Reason: reason},
	}
}

func verdict(status string) local.Message {
	return local.Message{Body: telemetry.Verdict{Name: "m", Status: status}}
}

func TestAMissionThatChangesRobotsIsOneMission(t *testing.T) {
	passes := end("ann", msgs.MissionCancelled, "it has passed to bob before goto A began")
	achieved := end("bob", msgs.MissionAchieved, "")

	for _, c := range []struct {
		messages      []local.Message
		log, statuses string
		missed        []int
	}{
		{[]local.Message{take("ann"), passes, take("bob"), achieved, verdict(msgs.MissionAchieved)},
			"0 m passes to bob; 1 m is taken over from ann; 1 m: achieved", "map[achieved:1]", nil},
		{[]local.Message{take("ann"), take("bob"), passes},
			"1 m is taken over from ann; 0 m passes to bob", "map[pending:1]", nil},
		{[]local.Message{take("ann"), take("bob"), achieved, end("ann", msgs.MissionCancelled, "after its load")},
			"1 m is taken over from ann; 1 m: achieved; 0 it stops work on m, which has ended elsewhere",
			"map[achieved:1]", nil},
		{[]local.Message{take("ann"), passes, take("bob"), end("bob", msgs.MissionCancelled, "during goto A")},
			"0 m passes to bob; 1 m is taken over from ann; 1 m: cancelled", "map[cancelled:1]", []int{3}},
		{[]local.Message{take("ann"), passes, verdict("unfinished")},
			"0 m passes to bob; -1 m: unfinished", "map[unfinished:1]", []int{2}},
		{[]local.Message{take("ann"), end("ann", msgs.MissionAchieved, ""), verdict("missed"), take("bob")},
			"0 m: achieved; -1 m: missed; 1 m is taken on", "map[missed:1 pending:1]", []int{2}},
	} {
		collector := telemetry.New([]string{"ann", "bob"}, 0)
		for _, m := range c.messages {
			collector.See(m)
		}
		var lines []string
		var missed []int
		for _, e := range collector.Entries[1:] {
			lines = append(lines, fmt.Sprint(e.Robot, " ", e.Title))
		}
		collector.MarkOutcomes()
		statuses := map[string]int{}
		for _, e := range collector.Entries {
			if e.Final {
				statuses[cmp.Or(e.Status, "pending")]++
			}
			if e.Kind == telemetry.Missed {
				missed = append(missed, e.ID)
			}
		}
		if log := strings.Join(lines, "; "); log != c.log || fmt.Sprint(statuses) != c.statuses ||
			!slices.Equal(missed, c.missed) {
			t.Errorf("got %q, %v and %v, want %q, %s and %v", log, statuses, missed, c.log, c.statuses, c.missed)
		}
	}
}
