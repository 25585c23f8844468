package verify

import (
	"fmt"
	"slices"
	"sync"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// defaultSeed is the seed that "milou sim" uses unless it is given another.
const defaultSeed = 1

// agreement is how near a simulated run comes to a finding's run. Higher is nearer.
type agreement int

const (
	succeeds       agreement = iota // nothing goes wrong in the simulator
	otherTrouble                    // the run is no success, but does not refute the property
	failsOtherwise                  // the property fails, by another mission than in the finding's run
	failsAlike                      // the property fails as in the finding's run
)

const confirmed = "It fails in the simulator too"

// confirmation is what the simulator makes of a script.
type confirmation struct {
	agreement agreement
	remark    string
}

// confirm plays the script's text as "milou sim" would, and judges the result that it would print. The run
// ends early only on a failure that nothing later could take back.
func (s *script) confirm() (confirmation, error) {
	played, err := s.scenario()
	if err != nil {
		return confirmation{}, err
	}

	var early *confirmation
	interrupt := make(chan struct{})
	var once sync.Once
	settle := func(c confirmation) {
		once.Do(func() {
			early = &c
			close(interrupt)
		})
	}

	options := run.Options{Seed: defaultSeed, Behaviours: s.behaviours, Interrupt: interrupt}
	switch {
	case s.finding.kind == scenario.Maintenance:
		options.Observers = append(options.Observers, func(m local.Message) {
			if event, is := m.Body.(msgs.WorldEvent); is && event.Breach {
				settle(confirmation{failsAlike, confirmed + "."})
			}
		})
	case len(played.Mates) == 0: // in a team, another robot may yet achieve a mission that has ended
		options.Ended = func(m run.Mission) {
			if c := s.judgeMission(m); c.agreement == failsAlike {
				settle(c)
			}
		}
	}

	result, err := run.Run(played, options)
	switch {
	case err != nil:
		return confirmation{}, err
	case early != nil:
		return *early, nil
	default:
		return s.judge(result), nil
	}
}

// judge returns the nearest that a whole run comes to the finding's run.
func (s *script) judge(result *run.Result) confirmation {
	nearest := confirmation{succeeds, "With these events the simulator did not fail: the deliberator took" +
		" another order, or another way, than this run. Other timing could still bring it about."}
	if result.Collisions > 0 {
		nearest = unrelated("there is " + text.Count(result.Collisions, "collision"))
	}
	if len(result.Breaches) > 0 {
		nearest = unrelated(result.Breaches[0])
	}
	for _, m := range result.Missions {
		if c := s.judgeMission(m); c.agreement > nearest.agreement {
			nearest = c
		}
	}
	return nearest
}

// judgeMission returns how near the end of one mission comes to the finding's run. A mission that the user
// cancels refutes nothing, and nor does one that the run's limit cuts short, unless the finding blames it.
func (s *script) judgeMission(m run.Mission) confirmation {
	end := fmt.Sprintf("mission %s ends as %s (%s)", m.Name, m.Status, m.Reason)
	blamed := s.blames(m.Name)
	switch {
	case m.Status == msgs.MissionAchieved:
		return confirmation{agreement: succeeds}
	case s.finding.kind != scenario.Missions || m.Status == msgs.MissionCancelled ||
		m.Status == run.Unfinished && !blamed:
		return unrelated(end)
	case !blamed:
		return confirmation{failsOtherwise, confirmed + ", though not in the same mission: " + end + "."}
	case m.Status == msgs.MissionFailed:
		return confirmation{failsAlike, confirmed + "."}
	default:
		return confirmation{failsAlike, confirmed + ": " + end + "."}
	}
}

func unrelated(trouble string) confirmation {
	return confirmation{otherTrouble, "With these events the simulator does not refute this property, but its" +
		" run is no success either: " + trouble + "."}
}

// blames reports whether the finding's run leaves the named mission unachieved.
func (s *script) blames(name string) bool {
	events := slices.Concat(s.finding.lead, s.finding.loop)
	if len(events) == 0 {
		return true
	}

	last := events[len(events)-1].After
	for i, e := range s.system.Errands {
		if e.Name == name {
			m := &last.Missions[i]
			return m.Status == transition.Failed || !failed(last) && !m.Over()
		}
	}
	return false
}
