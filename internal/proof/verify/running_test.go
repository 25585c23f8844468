package verify_test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/proof/verify"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

var runs = flag.Int("runs", 60, "how many random programs to run")

func TestRandomProgramsRunAsTheVerifierSaysThatTheyCan(t *testing.T) {
	t.Parallel()
	var options run.Options
	statuses := map[string]int{}

	for seed := range *runs {
		text, rules := program(seed)
		text, _, _ = strings.Cut(text, "properties:")
		s := read(t, text+"properties: [missions, {after_some: achieved(m)}]\nlimit: 4m", rules).Scenario
		s.World.Skills = map[string]scenario.SimulatedSkill{}
		for skill := range s.Assume.MayFail {
			s.World.Skills[skill] = scenario.SimulatedSkill{Fails: []int{1 + seed%2, 3}}
		}
		if options.Roads == nil {
			options = run.Coarse(s.Site, s.Robot.Model)
		}

		checker, cycles := conformance.New(s), 0
		options.Observers = []func(local.Message){checker.See, func(m local.Message) {
			if move, is := m.Body.(msgs.Move); is && move.Kind == msgs.MoveCycle {
				cycles++
			}
		}}
		s.GiveUpAfter = 3 * time.Second
		result, err := run.Run(s, options)
		conformance, unread := checker.Report()
		if err != nil || unread != nil || !conformance.Conforms {
			t.Fatalf("program %d: %v, %v, %+v\n%s%s", seed, err, unread, conformance.Fault, text, rules)
		}

		r, m := check(t, s), result.Missions[0]
		statuses[m.Status]++
		achieved, most := m.Status == msgs.MissionAchieved, r.Resources.Cycles
		if r.Properties[0].Verdict == verify.Holds && !achieved || most != nil && cycles > *most ||
			r.Properties[1].Verdict == verify.Fails && achieved && most != nil {
			t.Errorf("program %d: %+v after %d cycles, and %+v\n%s%s", seed, m, cycles, r.Properties, text, rules)
		}
	}
	if statuses[msgs.MissionAchieved] < *runs/5 || statuses[msgs.MissionFailed] < *runs/5 {
		t.Errorf("the programs were too alike: %v", statuses)
	}
}
