package replay

import (
	"math"
	"sort"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// maxPlanning is the longest that a route is waited for after its decision.
const maxPlanning = 30 * time.Second

// collector is a telemetry.Collector that also notes when each decision has had its effect on the route. The
// navigator plans only after the deliberator has decided, so the route at a decision's own time is the old
// one.
type collector struct {
	*telemetry.Collector
	intention map[string]uint64 // by namespace, the intention of the last B-plan
	awaiting  map[string]int    // by namespace, the index of the decision that has yet to get its B-plan
}

func newCollector(scene *telemetry.Scene) *collector {
	return &collector{telemetry.New(scene.Names(), 0), map[string]uint64{}, map[string]int{}}
}

// See takes in a message.
func (c *collector) See(m local.Message) {
	c.Collector.See(m)

	switch body := m.Body.(type) {
	case msgs.Decision:
		if body.Outcome == msgs.DecisionKeep || body.Outcome == msgs.DecisionAgree {
			return
		}
		c.awaiting[m.Space] = len(c.Entries) - 1
		c.Entries[len(c.Entries)-1].Routed = seconds(m.Time + 2*msgs.Cycle) // by then any old route is dropped
	case msgs.BPlan:
		i, awaited := c.awaiting[m.Space]
		if awaited && body.IntentionID != c.intention[m.Space] {
			delete(c.awaiting, m.Space)
			if e := &c.Entries[i]; m.Time-duration(e.Time) < maxPlanning {
				e.Routed = seconds(m.Time + msgs.Cycle)
			}
		}
		c.intention[m.Space] = body.IntentionID
	}
}

// anticipateRoutes gives each robot that has just decided the route which that decision leads to.
func (r *Run) anticipateRoutes(frame *telemetry.Frame) error {
	entries, now := r.History.Entries, duration(frame.Time)
	end := sort.Search(len(entries), func(i int) bool { return duration(entries[i].Time) > now })

	done := map[int]bool{} // by robot
	for i := end - 1; i >= 0 && now-duration(entries[i].Time) <= maxPlanning; i-- {
		e := &entries[i]
		if e.Routed == 0 || done[e.Robot] || e.Robot < 0 || e.Robot >= len(frame.Robots) {
			continue
		}
		done[e.Robot] = true
		if duration(e.Routed) <= now {
			continue
		}
		later, err := r.state(duration(e.Routed))
		if err != nil {
			return err
		}
		frame.Robots[e.Robot].Route = later.Frame(r.Scene).Robots[e.Robot].Route
	}
	return nil
}

func seconds(t time.Duration) telemetry.Number { return telemetry.Number(t.Seconds()) }

// duration returns a time to the millisecond, as the page has it.
func duration(t telemetry.Number) time.Duration {
	return time.Duration(math.Round(1000*float64(t))) * time.Millisecond
}
