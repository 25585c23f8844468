package deliveries_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/msgs"
)

func TestThereIsNoForecastDuringAStandstillAndATrueOneAfterIt(t *testing.T) {
	for cause, orders := range map[string][2]string{
		"has ordered an evacuation": {"mode: evacuate", "mode: work"},
		"has paused the team":       {"mode: pause", "mode: work"},
		"emergency stop is latched": {"stop: true", "stop: false"},
	} {
		s := read(t, fmt.Sprintf(alone+`missions:
  - {name: first, task: {goto: ward}}
  - {name: second, task: {sequence: [goto: lab, wait: 20s]}}
world: {events: [{at: 2s, %s}, {at: 2m, %s}]}`, orders[0], orders[1]))

		var during msgs.MissionFeedback
		var promised float64 // by the first forecast after the standstill
		options := roads()
		if orders[0] == "stop: true" { // the coarse world has no skills to report a stop
			options.Roads = nil
		}
		options.Observers = append(options.Observers, func(m local.Message) {
			switch f, _ := m.Body.(msgs.MissionFeedback); {
			case f.ID != "second":
			case m.Time < 2*minute:
				during = f
			case promised == 0 && f.Misfit == "":
				promised = m.Time.Seconds() + f.ExpectedFinish
			}
		})
		d := playWith(t, s, options)
		if !math.IsInf(during.ExpectedFinish, 1) || !strings.HasSuffix(during.Misfit, cause) ||
			math.Abs(promised-d.Missions[1].Finished) > 15 { // low adequacy may double the first 13 s
			t.Errorf("%s: told %+v, and then %.0f s, for %+v", cause, during, promised, d.Missions[1])
		}
	}
}
