package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	faultyRobots, faultyMissions = 4, 12

	// The missions, the partition and the robot's death all come within faultWindow of the start.
	faultWindow = 2 * time.Minute

	minPartition, maxPartition = 5.0, 90.0              // s that a partition lasts
	pinnedShare                = 0.2                    // the share of missions that name their robot
	repeatedShare              = 0.1                    // the share of messages that are delivered twice
	maxDelay                   = 500 * time.Millisecond // the longest delay of a message
)

// Faults injects faults into teams: messages are lost, delayed and repeated, and each run has a
// partition and a robot's death. A mission counts as lost unless it is achieved, or it was pinned
// to the dead robot and waits or has failed with a reason that names that robot.
func (b Repeated) Faults(loss float64) (*Report, error) {
	total := func(name, heading string) metric { return metric{name: name, heading: heading, print: asTotal} }
	report := newReport(fmt.Sprintf("Totals of %d runs in the coarse world, each with %d robots, a partition"+
		" and a death.\nPinned missions are those of the dead robot that wait or fail with a reason. Done twice"+
		" counts the missions\nwhose skill two robots called; unheard, those where one died before any other"+
		" knew.",
		b.Runs, faultyRobots),
		total("missions", "missions"), total("achieved", "achieved"), total("pinned", "pinned"),
		total("lost", "lost"), total("duplicated", "done twice"), total("unheard", "unheard"),
		total("unreported", "otherwise unreported"))
	g, err := newCoarseWorld(workplace())
	if err != nil {
		return nil, err
	}

	figures, failures := make([][]float64, b.Runs), make([][]Failure, b.Runs)
	condition := fmt.Sprintf("%.3g%% lost", 100*loss)
	err = experiment.InParallel(b.Runs, 0, b.Progress, func(i int) error {
		s, options := g.faultScenario(loss, b.seed(i)), g.options
		calls := &callLog{
			victim: s.World.Kills[0].Robot, callers: map[string]map[string]bool{}, known: map[string]bool{},
		}
		options.Seed = b.seed(i)
		options.Observers = []func(local.Message){calls.see}
		options.Until = faultWindow + fromSeconds(2*maxPartition) // leaves time to reconcile after the partition

		result, err := run.Run(s, options)
		if err == nil {
			figures[i] = calls.judge(s, result, func(mission, reason string) {
				failures[i] = append(failures[i],
					Failure{condition, "team", fmt.Sprintf("run %d, %s", i+1, mission), reason})
			})
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	report.addRuns(condition, "team", figures)
	report.Failures = append(report.Failures, slices.Concat(failures...)...)
	return report, nil
}

// faultScenario returns a random run with faults. Its missions have no deadline, so that none can
// be dropped for being late.
func (g coarseWorld) faultScenario(loss float64, seed uint64) *scenario.Scenario {
	random := rand.New(rand.NewPCG(seed, faultyRobots))
	sometime := func() time.Duration { return fromSeconds(random.Float64() * faultWindow.Seconds()) }
	s := teamScenario(g.site, g.model, faultyRobots)
	s.Limit = 20 * time.Minute

	names := s.Names()
	for i := range faultyMissions {
		m := repairMission(g.site, i+1, sometime(), random)
		m.Deadline = 0
		if random.Float64() < pinnedShare {
			m.Robot = names[random.IntN(len(names))]
		}
		s.Missions = append(s.Missions, m)
	}

	s.World.Kills = []scenario.Kill{{At: sometime(), Robot: names[random.IntN(len(names))]}}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	cut := scenario.Partition{At: sometime(), CutOff: names[:1+random.IntN(len(names)/2)]}
	s.World.Radio = scenario.Radio{
		Loss: loss, Repeat: repeatedShare, Delay: maxDelay,
		Partitions: []scenario.Partition{
			cut, {At: cut.At + fromSeconds(uniform(random, minPartition, maxPartition))},
		},
	}
	return s
}

// callLog is the ground truth about which robots have worked on each mission.
type callLog struct {
	victim  string                     // the robot that dies
	callers map[string]map[string]bool // by mission, the robots that called its skill
	known   map[string]bool            // by mission, whether another robot has told of the victim's work
}

func (l *callLog) see(message local.Message) {
	switch body := message.Body.(type) {
	case msgs.SkillGoal:
		if l.callers[body.Mission] == nil {
			l.callers[body.Mission] = map[string]bool{}
		}
		l.callers[body.Mission][message.Space] = true
	case msgs.Gossip:
		for _, m := range body.Missions {
			victims := func(w msgs.TeamWork) bool { return w.Robot == l.victim }
			l.known[m.Name] = l.known[m.Name] || body.Robot != l.victim && slices.ContainsFunc(m.Work, victims)
		}
	}
}

// judge returns a run's figures. It calls fail for each mission that is lost, or was done twice
// with no report of that.
func (l *callLog) judge(s *scenario.Scenario, r *run.Result, fail func(mission, reason string)) []float64 {
	var pinned, lost, twice, unheard, unreported float64
	for i, m := range r.Missions {
		switch {
		case m.Status == msgs.MissionAchieved:
		case s.Missions[i].Robot == l.victim && strings.Contains(m.Reason, l.victim):
			pinned++
		default:
			lost++
			fail(m.Name, m.Status+": "+m.Reason)
		}

		callers := l.callers[m.Name]
		twice += oneIf(len(callers) > 1)
		switch {
		case len(callers) < 2 || m.Duplicate != "":
		case len(callers) == 2 && callers[l.victim] && !l.known[m.Name]:
			unheard++
		default:
			unreported++
			fail(m.Name, fmt.Sprint("nothing says that it was done by ", slices.Sorted(maps.Keys(callers))))
		}
	}
	return []float64{float64(len(r.Missions)), float64(r.Achieved()), pinned, lost, twice, unheard, unreported}
}
