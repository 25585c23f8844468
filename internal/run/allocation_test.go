package run_test

import (
	"path"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/trace"
)

// allocators counts the objects that the navigator has allocated so far, by function. It leaves out the
// slices in messages, which subscribers may keep.
func allocators() map[string]int64 {
	runtime.GC()
	runtime.GC() // the profile is a collection behind
	count, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*count)
	count, _ = runtime.MemProfile(records, true)

	counts := map[string]int64{}
	for _, record := range records[:count] {
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			name := frame.Function
			if strings.Contains(name, "Publish") || strings.HasSuffix(name, ").send") {
				break
			}
			if strings.Contains(name, "/nodes/navigator") {
				counts[name] += record.AllocObjects
				break
			}
		}
	}
	return counts
}

func TestInTheSteadyStateTheNavigatorAllocatesOnlyItsMessages(t *testing.T) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1

	for _, model := range models {
		s := parse(t, `
site: {bounds: [0, 0, 90, 3], walls: [[0, 0, 90, 0], [0, 3, 90, 3]]}
robots: [{model: `+model+`, start: [1, 1.5, 0]}]
missions: [{task: {goto: {at: [80, 1.5]}}}]
world:
  obstacles: [{circle: [4, 0.3, 0.2]}, {circle: [7, 0.3, 0.2]}, {circle: [10, 0.3, 0.2]},
    {circle: [13, 0.3, 0.2]}, {circle: [16, 0.3, 0.2]}, {circle: [19, 0.3, 0.2]}, {circle: [22, 0.3, 0.2]}]`)
		s.Limit = 2 * time.Minute

		var tallies []map[string]int64
		var cycles int64
		over := make(chan struct{})
		watch := trace.Sampler(func(sample trace.Sample) {
			if len(tallies) == 1 {
				cycles++
			}
			if len(tallies) < 2 && sample.Pose.X > 15+5*float64(len(tallies)) {
				tallies = append(tallies, allocators())
				if len(tallies) == 2 {
					close(over)
				}
			}
		})
		_, err := run.Run(s, run.Options{Seed: 1, Interrupt: over, Observers: []func(local.Message){watch}})
		if err != nil || len(tallies) < 2 || len(tallies[0]) == 0 {
			t.Fatal(model, err, tallies)
		}

		messages := map[string]int64{"navigator.(*Node).command": cycles, "navigator.(*Node).tick": 3 * cycles}
		for function, count := range tallies[1] {
			if count > tallies[0][function]+messages[path.Base(function)] {
				t.Errorf("%s: %s allocates %d times in 5 m", model, function, count-tallies[0][function])
			}
		}
	}
}
