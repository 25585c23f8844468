package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	reconsiderRun = 30 * time.Minute
	meanShut      = time.Minute // the mean time for which a door stays shut

	// A mission's deadline is minAllowed, and on average meanAllowed more. Half the missions are amended.
	minAllowed, meanAllowed = time.Minute, 2 * time.Minute
)

// rate is how fast one thing changes: the mean time between changes, or 0 for never.
type rate struct {
	name string
	gap  time.Duration
}

var (
	doorPaces    = []rate{{"still", 0}, {"slow", 10 * time.Minute}, {"fast", 150 * time.Second}} // of each door
	missionPaces = []rate{{"slow", 80 * time.Second}, {"medium", 40 * time.Second}, {"fast", 20 * time.Second}}

	// prices are values of control.unit. A deliberation takes from 4 to 18 units.
	prices = []rate{{"cheap", 100 * time.Millisecond}, {"dear", time.Second}}
)

// Reconsider compares the commitments, as doors and missions change ever faster. Each
// deliberation is a detailed one, at the costs of Raja and Lesser.
func (b Repeated) Reconsider() (*Report, error) {
	report := newReport(fmt.Sprintf("Means of %d runs of %v in the coarse world. Deliberations are those on"+
		" news, while the robot had an intention.\nMissed are the intentions that news which was passed over"+
		" would have changed.", b.Runs, reconsiderRun),
		metric{name: "utility", heading: "utility", print: withSpread},
		metric{name: "deliberations", heading: "deliberations", print: asMean("%.1f")},
		metric{name: "unchanged", heading: "changed nothing", print: asMean("%.1f")},
		metric{name: "missed", heading: "missed", print: asMean("%.1f")})
	ground, err := newCoarseWorld(workplaceWithDoors())
	if err != nil {
		return nil, err
	}

	all, conditions := make([][][]float64, len(meta.Commitments)), len(prices)*len(doorPaces)*len(missionPaces)
	for c := range conditions {
		world := c / len(prices)
		price, doors := prices[c%len(prices)], doorPaces[world/len(missionPaces)]
		missions := missionPaces[world%len(missionPaces)]
		figures := make([][]float64, len(meta.Commitments)*b.Runs)
		err := experiment.InParallel(len(figures), 0, b.Progress.Part(c, conditions), func(n int) (err error) {
			seed := b.seed(world*b.Runs + n%b.Runs)
			s := ground.changing(doors.gap, missions.gap, seed)
			s.Control = meta.Settings{
				Strategy: meta.Deterministic, Commitment: meta.Commitments[n/b.Runs], Unit: price.gap,
			}
			figures[n], err = ground.reconsidered(s, seed)
			return err
		})
		if err != nil {
			return nil, err
		}

		for i, runs := range slices.Collect(slices.Chunk(figures, b.Runs)) {
			report.addRuns(fmt.Sprintf("doors %s, missions %s, thought %s", doors.name, missions.name, price.name),
				string(meta.Commitments[i]), runs)
			all[i] = append(all[i], runs...)
		}
	}

	for i, commitment := range meta.Commitments {
		report.addRuns(allMaps, string(commitment), all[i])
		if i > 0 {
			report.addTTest(allMaps, string(meta.Adaptive), string(commitment), all[0], all[i])
		}
	}
	return report, nil
}

// reconsidered measures a run. What it misses is counted in a second one, since an audit could
// sway the first.
func (g coarseWorld) reconsidered(s *scenario.Scenario, seed uint64) ([]float64, error) {
	options := g.options
	options.Seed = seed
	result, err := run.Run(s, options)

	missed := map[any]bool{} // the intentions that news which was passed over would have changed
	if err == nil && s.Control.Commitment != meta.Cautious {
		options.Experiment.Audit = func(intention any) { missed[intention] = true }
		_, err = run.Run(s, options)
	}
	if err != nil {
		return nil, err
	}
	tally := result.Control
	return []float64{
		result.Utility(s), float64(tally.Reconsidered), float64(tally.Unchanged), float64(len(missed)),
	}, nil
}

// changing draws a run in which missions come and are amended, and doors shut and open.
func (g coarseWorld) changing(doorGap, missionGap time.Duration, seed uint64) *scenario.Scenario {
	random := rand.New(rand.NewPCG(seed, uint64(reconsiderRun)))
	s := teamScenario(g.site, g.model, 1)
	s.Limit = reconsiderRun

	for at := exponential(random, missionGap); at < s.Limit; at += exponential(random, missionGap) {
		m := repairMission(g.site, len(s.Missions)+1, at, random)
		m.Deadline = minAllowed + exponential(random, meanAllowed)
		if random.IntN(2) == 0 {
			m.Changes = []scenario.Change{{
				At: at + fromSeconds(random.Float64()*m.Deadline.Seconds()),
				AmendRequest: msgs.AmendRequest{
					Mission: m.Name, SetImportance: true, Importance: float64(random.IntN(topImportance + 1)),
				},
			}}
		}
		s.Missions = append(s.Missions, m)
	}

	for door := 0; doorGap > 0 && door < len(g.site.Doors); door++ {
		for at := exponential(random, doorGap); at < s.Limit; at += exponential(random, doorGap) {
			shuts := scenario.DoorEvent{At: at, Door: door, Shut: true}
			at += exponential(random, meanShut)
			s.World.Events = append(s.World.Events, shuts, scenario.DoorEvent{At: at, Door: door})
		}
	}
	slices.SortStableFunc(s.World.Events, func(a, b scenario.DoorEvent) int { return cmp.Compare(a.At, b.At) })
	return s
}
