package run_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
)

// fallsToZeroThenAFifth reports whether adequacy starts well, falls to 0 at a
// shut door, and is about 0.2 a second later.
func (r played) fallsToZeroThenAFifth() bool {
	i := slices.IndexFunc(r.samples, func(s trace.Sample) bool { return s.Status.Adequacy < 0.3 })
	return i > 0 && i+10 < len(r.samples) && r.samples[i].Status.Adequacy == 0 &&
		r.samples[i].Status.Reason == "door a-main is shut" &&
		math.Abs(r.samples[i+10].Status.Adequacy-0.2) < 0.02
}

// departureFromThePaper says how a run of the factory departs from the paper's story.
func (r played) departureFromThePaper(s *scenario.Scenario) string {
	mainDoor, corridor := s.Site.Doors[0], s.Site.Zones[0]
	var outcomes []string
	for _, decision := range r.Decisions {
		outcomes = append(outcomes, decision.Outcome)
	}

	switch {
	case r.goals() != "A B A Lab":
		return "the order is " + r.goals()
	case !r.under(1).fallsToZeroThenAFifth() || r.under(1).enters(corridor):
		return "it does not turn from the shut door"
	case !r.under(3).fallsToZeroThenAFifth() || !r.under(3).enters(corridor):
		return "it does not try the door again and then take the corridor"
	case !slices.Equal(outcomes, []string{"adopt", "switch", "adopt", "keep", "adopt"}):
		return fmt.Sprint("it decides ", outcomes)
	case !r.under(4).crosses(mainDoor) || r.under(4).enters(corridor):
		return "it does not leave by the main door"
	case !r.Succeeded():
		return fmt.Sprint(r.Missions)
	default:
		return ""
	}
}

var seeds = flag.Uint64("seeds", 12, "on how many seeds to play the factory story")

func TestTheFactoryTellsThePapersStory(t *testing.T) {
	s := readExample(t, "factory.yaml")
	var bySeed sync.Map

	t.Run("seeds", func(t *testing.T) {
		for seed := uint64(1); seed <= *seeds; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				bySeed.Store(seed, play(t, s, seed).departureFromThePaper(s))
			})
		}
	})

	var departures []string
	for seed, departure := range bySeed.Range {
		if departure != "" {
			departures = append(departures, fmt.Sprint("seed ", seed, ": ", departure))
		}
	}
	t.Logf("the story holds for %d of %d seeds %v", int(*seeds)-len(departures), *seeds, departures)
	if len(departures) > 1 {
		t.Error(departures)
	}
}

func TestTheFactoryNeedsTheWholeThinkingCap(t *testing.T) {
	t.Parallel()
	r := play(t, readExample(t, "factory.yaml"), 1)
	for _, behaviour := range []string{"go to place", "avoid obstacles", "cross door", "face", "stay still"} {
		if !r.uses(behaviour) {
			t.Errorf("it never uses %q", behaviour)
		}
	}
}

// eachSeed plays a scenario a few times.
func eachSeed(t *testing.T, s *scenario.Scenario, check func(played)) {
	t.Helper()
	t.Parallel()
	for seed := range uint64(3) {
		check(play(t, s, seed))
	}
}

func TestWithTheDoorOpenTheOrderIsAThenBThenLab(t *testing.T) {
	eachSeed(t, readExample(t, "office/open.yaml"), func(r played) {
		r.expectSuccess(t)
		if r.goals() != "A B Lab" || !r.uses("follow corridor") {
			t.Errorf("the order is %s; follows the corridor: %v", r.goals(), r.uses("follow corridor"))
		}
	})
}

func TestIfTheDoorReopensInTimeTheStoreIsNeverUsed(t *testing.T) {
	s := readExample(t, "office/reopens.yaml")
	eachSeed(t, s, func(r played) {
		r.expectSuccess(t)
		if r.goals() != "A B A Lab" || r.enters(s.Site.Zones[0]) {
			t.Errorf("the order is %s; enters the store: %v", r.goals(), r.enters(s.Site.Zones[0]))
		}
	})
}

func TestWithAGoodDetourTheRobotTakesIt(t *testing.T) {
	s := readExample(t, "office/reopens.yaml")
	s.World.Events = s.World.Events[:1] // A's door stays shut
	s.Site.Zones = nil                  // the store has been cleared

	eachSeed(t, s, func(r played) {
		r.expectSuccess(t)
		if r.goals() != "A B Lab" || len(r.Decisions) > 4 || !r.under(1).crosses(s.Site.Doors[1]) {
			t.Errorf("it decides %+v", r.Decisions)
		}
		if status := r.under(1).samples[250].Status; status.Adequacy < 0.8 {
			t.Errorf("on the way round it reports %+v", status)
		}
	})
}

func TestWithBothDoorsShutTheMissionFailsWithAReason(t *testing.T) {
	eachSeed(t, readExample(t, "office/shut.yaml"), func(r played) {
		r.expectFailure(t, "goto A", "unreachable for 5 min", "a-door is shut", "a-store is shut")
		if r.goals() != "A B A" {
			t.Errorf("the order is %s", r.goals())
		}
	})
}

func TestAnUrgentMissionInTheFlat(t *testing.T) {
	eachSeed(t, readExample(t, "flat/errands.yaml"), func(r played) {
		r.expectSuccess(t)
		if r.goals() != "bedroom study kitchen sofa study" {
			t.Errorf("the order is %s", r.goals())
		}
	})
}
