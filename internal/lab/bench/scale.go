package bench

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

// Missions arrive for scaleRun, at a rate of one per scaleGap for each robot of the team.
const scaleRun, scaleGap = 10 * time.Minute, 90 * time.Second

// Scale measures the messages and CPU that a mission costs in teams of the given sizes. It makes
// one run at a time, so that wall time is the CPU time of one core.
func (b Repeated) Scale(sizes []int) (*Report, error) {
	report := newReport(fmt.Sprintf("Means of %d runs in the coarse world, in which a mission comes every %v"+
		" for each robot. A message goes to\nall robots, and heartbeats count. Sizes are in CBOR. CPU is that"+
		" of all the robots and their world.", b.Runs, scaleGap),
		metric{name: "achieved", heading: "achieved", print: asPercent},
		metric{name: "messages", heading: "messages/mission", print: asMean("%.0f")},
		metric{name: "kilobytes", heading: "kB/mission", print: asMean("%.0f")},
		metric{name: "cpu", heading: "CPU/mission", print: asMean("%.1f ms")},
		metric{name: "load", heading: "of a core/robot", print: asMean("%.3f%%")})
	g, err := newCoarseWorld(workplace())
	if err != nil {
		return nil, err
	}

	for k, size := range sizes {
		runs := make([][]float64, b.Runs)
		for i := range runs {
			if runs[i], err = g.measureScale(size, b.seed(i)); err != nil {
				return nil, err
			}
			b.Progress(k*b.Runs+i+1, len(sizes)*b.Runs)
		}
		report.addRuns(fmt.Sprint(size, " robots"), "team", runs)
	}
	return report, nil
}

// measureScale makes a run twice: once to measure its messages, and then, with its routes cached,
// to time it.
func (g coarseWorld) measureScale(size int, seed uint64) ([]float64, error) {
	random := rand.New(rand.NewPCG(seed, uint64(size)))
	s := teamScenario(g.site, g.model, size)
	s.Limit = time.Hour
	for i := range size * int(scaleRun) / int(scaleGap) {
		release := fromSeconds(random.Float64() * scaleRun.Seconds())
		s.Missions = append(s.Missions, repairMission(g.site, i+1, release, random))
	}

	bytes := 0
	options := g.options
	options.Seed = seed
	options.Observers = []func(local.Message){func(message local.Message) {
		if gossip, is := message.Body.(msgs.Gossip); is {
			encoded, _ := cbor.Marshal(gossip) // every type in msgs can be encoded
			bytes += len(encoded)
		}
	}}
	if _, err := run.Run(s, options); err != nil {
		return nil, err
	}

	options.Observers = nil
	began := time.Now()
	result, err := run.Run(s, options)
	if err != nil {
		return nil, err
	}
	took, missions := time.Since(began).Seconds(), float64(len(s.Missions))
	return []float64{
		float64(result.Achieved()) / missions, float64(result.Messages) / missions,
		float64(bytes) / 1000 / missions,
		1000 * took / missions, 100 * took / result.Time / float64(size),
	}, nil
}
