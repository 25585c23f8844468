package meta

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// everyState calls a function with each state of each question.
func everyState(visit func(State)) {
	for _, q := range Questions {
		for digits := range 1 << (2 * len(q.Features())) {
			visit(Observe(q, func(f Feature) Level {
				return Level(digits >> (2 * slices.Index(q.Features(), f)) & 3)
			}))
		}
	}
}

func TestEveryStrategyGivesAnAllowedActionInEveryState(t *testing.T) {
	for _, strategy := range Strategies {
		c := NewController(Settings{Strategy: strategy}, 1)
		everyState(func(s State) {
			if action, _ := c.Decide(s); !slices.Contains(s.Question.Actions(), action) {
				t.Fatalf("%s answers %s with %q at %s", strategy, s.Question, action, s)
			}
		})
	}
}

func TestAStateIsReadAsItIsWritten(t *testing.T) {
	everyState(func(s State) {
		if got := Parse(s.Question.String(), s.String()); got != s {
			t.Fatalf("%s became %s", s, got)
		}
	})
}

func TestNHSIsBlindToTheProspectAndNoRuleDropsWhatIsCheapToThinkAbout(t *testing.T) {
	everyState(func(s State) {
		blind := s
		blind.Levels[Prospect], blind.Levels[Utility] = Unknown, Unknown
		if naive(s) != naive(blind) {
			t.Fatalf("nhs looks ahead at %s", s)
		}
		if s.Levels[Price] == Low && s.Question != Inform && sophisticated(s) != s.Question.Actions()[0] {
			t.Fatalf("shs chooses %s at %s", sophisticated(s), s)
		}
	})
}

func TestRandomPicksUniformly(t *testing.T) {
	c, counts := NewController(Settings{Strategy: Random}, 1), map[Action]int{}
	for range 3000 {
		action, _ := c.Decide(State{Question: Arrival})
		counts[action]++
	}
	for _, action := range Arrival.Actions() {
		if counts[action] < 900 || counts[action] > 1100 {
			t.Errorf("%v", counts)
		}
	}
}

func TestRLFollowsItsPolicyAndElseSHS(t *testing.T) {
	seen, unseen := State{Question: Arrival}, State{Question: Drift}
	c := NewController(Settings{Strategy: RL, Policy: Policy{seen: {Action: Drop}}}, 1)
	if action, by := c.Decide(seen); action != Drop || by != RL {
		t.Errorf("%s by %s", action, by)
	}
	if action, by := c.Decide(unseen); action != sophisticated(unseen) || by != SHS {
		t.Errorf("%s by %s", action, by)
	}
}

func TestValueIterationGivesUpALittleNowForMoreLater(t *testing.T) {
	// Accepting earns 1, and ends the episode. A delay earns nothing, and leads to where carrying on earns 6.
	first, second := State{Question: Arrival}, State{Question: Drift}
	random, model := rand.New(rand.NewPCG(1, 1)), NewModel(10)
	for range 200 {
		model.Observe([]Choice{{first, Accept, 0, 1 + random.NormFloat64()}})
		model.Observe([]Choice{{first, Drop, 0, random.NormFloat64()}})
		model.Observe([]Choice{{first, Delay, 0, random.NormFloat64()}, {second, CarryOn, 10, 6}})
	}

	rule := model.Solve()[first]
	if rule.Action != Delay || rule.Seen != 600 || rule.Gain < 1.7 || rule.Gain > 2.3 {
		t.Errorf("%+v, and by hand the gain is 6 / 2 - 1", rule)
	}
}

func TestLuckInAFewEpisodesDoesNotOverruleSHS(t *testing.T) {
	s, model := State{Question: Arrival}, NewModel(10)
	for i := range 2 * minTrials {
		swing := float64(i%2) * 10
		model.Observe([]Choice{{s, Accept, 0, swing}})
		model.Observe([]Choice{{s, Drop, 0, swing + 1}})
	}
	if rule := model.Solve()[s]; rule.Action != Accept {
		t.Errorf("%+v", rule)
	}
}

func TestAnAdaptiveWatcherHeedsTheNewsThatChangesItsMind(t *testing.T) {
	var w Watcher
	for range 10 {
		w.Learn("doors", true)
		w.Learn("gossip", false)
	}
	if !w.ShouldReconsider("doors", 10, 4) || w.ShouldReconsider("gossip", 10, 4) ||
		!w.ShouldReconsider("gossip", 0, 0) {
		t.Error("it should heed doors, and anything that costs nothing")
	}

	passed := 0
	for passed < 1000 && !w.ShouldReconsider("gossip", 10, 4) {
		passed++
	}
	if passed < 10 || passed == 1000 {
		t.Errorf("it looks at gossip again after %d cases", passed)
	}
}
