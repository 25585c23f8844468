package rolling

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

type byteCount int64

func (c *byteCount) Write(data []byte) (int, error) {
	*c += byteCount(len(data))
	return len(data), nil
}

// BenchmarkSize measures the bytes of an hour, for robots that drive without rest and for robots that rest.
func BenchmarkSize(b *testing.B) {
	const limit = 10 * time.Minute

	for _, model := range []string{"p3dx", "turtlebot4", "jackal"} {
		for _, work := range [][2]string{
			{"driving", "{name: tour, task: {sequence: [" + strings.Repeat("{goto: A}, {goto: B}, ", 20) + "]}}"},
			{"resting", "{name: later, release: 1h, task: {goto: A}}"},
		} {
			b.Run(model+"/"+work[0], func(b *testing.B) {
				file, err := load.Parse("s.yaml", fmt.Appendf(nil, `{site: ../../../../examples/office/site.yaml,
 robots: [{model: %s, start: [1, 4.9, 0]}], missions: [%s], limit: %v}`, model, work[1], limit))
				if err != nil {
					b.Fatal(err)
				}
				state, full := b.TempDir(), byteCount(0)
				scene := telemetry.NewSimulatedScene("s.yaml", file.Scenario)
				r, all := Start(state, Retention{}, scene, nil, zap.NewNop()), replay.NewRecorder(&full, scene, 1)
				observers := []func(local.Message){patiently(r), all.See}
				options := run.Options{Seed: 1, Watched: true, Observers: observers}
				if _, err := run.Run(file.Scenario, options); err != nil || r.Close() != nil || all.Close() != nil {
					b.Fatal(err)
				}

				files, _ := List(state)
				b.ReportMetric(float64(files[0].Bytes)/1e6/files[0].Length.Hours(), "MB/h")
				b.ReportMetric(float64(full)/1e6/files[0].Length.Hours(), "unthinned-MB/h")
			})
		}
	}
}

// patiently returns an observer that waits for the disk, which a simulation would outrun.
func patiently(r *Recorder) func(local.Message) {
	return func(m local.Message) {
		for len(r.disk.queue) > maxQueued/4 {
			time.Sleep(time.Millisecond)
		}
		r.See(m)
	}
}
