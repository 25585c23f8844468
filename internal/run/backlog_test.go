package run_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	probes   = 100
	probesAt = 60 * time.Second
)

// backlog returns a scenario in a hall. The pending missions are all released at once, each to a point
// of its own. Then come the probes, a second apart. Three missions in four have a deadline, and there
// is time to meet about half of the deadlines.
func backlog(b *testing.B, pending int) *scenario.Scenario {
	file, err := load.Parse("hall.yaml", []byte("site: {bounds: [0, 0, 30, 20], walls: [[15, 0, 15, 8]]}\n"+
		"robots: [{model: nomad200, start: [2, 2, 0]}]\nlimit: 170s"))
	if err != nil {
		b.Fatal(err)
	}

	s := file.Scenario
	random := rand.New(rand.NewPCG(1, 1))
	for i := range min(pending+probes, 10_000) {
		place := msgs.Place{X: 1 + 13*random.Float64() + float64(15*random.IntN(2)), Y: 1 + 18*random.Float64()}
		m := scenario.Mission{MissionGoal: msgs.MissionGoal{
			Name: fmt.Sprint("m", i), Importance: float64(random.IntN(6)),
			Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: place, Service: 30 * time.Second}},
		}}
		if random.IntN(4) > 0 {
			m.Deadline = 300*time.Second + time.Duration(random.Float64()*float64(pending)*float64(15*time.Second))
		}
		if late := i - min(pending, 10_000-probes); late >= 0 {
			m.Release = probesAt + time.Duration(late)*time.Second
		}
		s.Missions = append(s.Missions, m)
	}
	return s
}

func heapMegabytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// BenchmarkBacklog runs the whole stack with a journal. It gives the time from each
// probe to its first answer, the time of each cycle once the backlog has come, and
// how much the heap has grown by the end.
func BenchmarkBacklog(b *testing.B) {
	for _, pending := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(pending), func(b *testing.B) {
			s := backlog(b, pending)
			var answers, cycles []float64
			var cycleAt time.Time
			var before, after, allAnswered float64
			asked, unanswered := map[uint64]time.Time{}, map[uint64]bool{}

			watch := func(m local.Message) {
				switch m.Body.(type) {
				case msgs.MissionGoal:
					unanswered[m.Exchange] = true
					if m.Time >= probesAt {
						asked[m.Exchange] = time.Now()
					}
				case msgs.MissionFeedback:
					if at, ok := asked[m.Exchange]; ok {
						answers = append(answers, 1000*time.Since(at).Seconds())
					} else if unanswered[m.Exchange] {
						allAnswered = m.Time.Seconds()
					}
					delete(asked, m.Exchange)
					delete(unanswered, m.Exchange)
				case msgs.NavigatorStatus:
					if m.Time > time.Second {
						cycles = append(cycles, 1000*time.Since(cycleAt).Seconds())
					}
					switch m.Time {
					case 0:
						before = heapMegabytes()
					case s.Limit:
						after = heapMegabytes()
					}
					cycleAt = time.Now()
				}
			}

			for b.Loop() {
				_, err := run.Run(s, run.Options{State: b.TempDir(), Observers: []func(local.Message){watch}})
				if err != nil {
					b.Fatal(err)
				}
			}

			slices.Sort(answers)
			slices.Sort(cycles)
			b.ReportMetric(answers[len(answers)/2], "median-answer-ms")
			b.ReportMetric(slices.Max(answers), "worst-answer-ms")
			b.ReportMetric(cycles[len(cycles)*99/100], "p99-cycle-ms")
			b.ReportMetric(slices.Max(cycles), "worst-cycle-ms")
			b.ReportMetric(allAnswered, "burst-s")
			b.ReportMetric(after-before, "MB")
		})
	}
}
