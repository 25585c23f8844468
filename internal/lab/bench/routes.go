package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"go.uber.org/zap"
	"gonum.org/v1/gonum/floats"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// roomSide is the side of each room of a maze, in metres.
const roomSide = 5

// Routes times the navigator's planning across two large maps, on one core.
func (b Driving) Routes() (*Report, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	inMS := asMean("%.1f ms")
	report := newReport("A route's time is that of all the cycles from the intention to the B-plan.",
		metric{"length", "route", asMean("%.0f m"), nil}, metric{"time", "mean time", inMS, nil},
		metric{"worst_time", "worst", inMS, nil}, metric{"worst_cycle", "worst cycle", inMS, nil},
		metric{"preparing", "preparing the map", asMean("%.1f s"), nil},
		metric{"memory", "memory", asMean("%.0f MB"), nil})

	sides := []int{20, 63} // in rooms; the second maze has ten times the area
	for m, model := range b.Models {
		for i, rooms := range sides {
			before := heapBytes()
			began := time.Now()
			s := maze(rooms, b.stream("warren"))
			atlas := navigator.NewAtlas(s, model)
			preparing := time.Since(began).Seconds()

			var times, cycles []float64
			var length, memory float64
			random := b.stream("corners")
			for k := range b.Count {
				metres, spent := timeRoute(atlas, s, k, random, func() { memory = max(memory, heapBytes()-before) })
				if metres == 0 {
					return nil, fmt.Errorf("%s does not fit the benchmark's doors", model.Name)
				}
				length += metres
				times = append(times, floats.Sum(spent))
				cycles = append(cycles, spent...)
				b.Progress.Part(m, len(b.Models)).Part(i, len(sides))(k+1, b.Count)
			}

			report.addFigures(fmt.Sprintf("%d m x %[1]d m", rooms*roomSide), model.Name, b.Count,
				length/float64(b.Count), floats.Sum(times)/float64(b.Count),
				quantile(times, 1), quantile(cycles, 1), preparing, memory/1e6)
		}
	}
	return report, nil
}

// heapBytes collects the garbage, and returns the size of the live heap.
func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// maze returns a square map at 5 cm, with the given number of rooms on each side. Each room has a
// door to the south or the west, and some have both, so that all rooms are connected and no route
// is straight.
func maze(rooms int, random *rand.Rand) *site.Site {
	const side, door, wall = int(roomSide / grid.Pitch), 20, 2 // cells

	m := &grid.Occupancy{Width: rooms*side + wall, Height: rooms*side + wall, Resolution: grid.Pitch}
	m.Cells = make([]grid.State, m.Width*m.Height)
	for i := range m.Cells {
		m.Cells[i] = grid.Free
		if i%m.Width%side < wall || i/m.Width%side < wall {
			m.Cells[i] = grid.Occupied
		}
	}

	for i := range rooms * rooms {
		x, y := i%rooms*side, i/rooms*side
		kind := random.IntN(3)
		for _, opens := range []struct {
			is         bool
			along, out int
		}{{y > 0 && (kind != 0 || x == 0), 1, m.Width}, {x > 0 && (kind != 1 || y == 0), m.Width, 1}} {
			first := y*m.Width + x + (wall+random.IntN(side-door-wall))*opens.along
			for k := 0; opens.is && k < door*wall; k++ {
				m.Cells[first+k/wall*opens.along+k%wall*opens.out] = grid.Free
			}
		}
	}
	return &site.Site{Map: m, Bounds: m.Explored()}
}

// timeRoute has a standing navigator plan a route between opposite corners, or on odd turns between
// random rooms on opposite sides. It returns the route's length in metres, or 0 if there is none,
// and the time of each cycle in ms. It calls planned while the navigator is still in memory.
func timeRoute(
	atlas *navigator.Atlas, s *site.Site, turn int, random *rand.Rand, planned func(),
) (length float64, cycles []float64) {
	corners := s.Bounds.Grow(-roomSide / 2.0).Outline()
	jitter := func() geom.Point { return geom.Direction(uniform(random, -math.Pi, math.Pi)) }
	room := func(corner int) geom.Point {
		side := corners.Edge(corner % len(corners))
		along := roomSide * float64(turn%2*random.IntN(int(side.Length()/roomSide)+1))
		return side.From.Add(side.Along().Scale(along)).Add(jitter())
	}
	start, goal := geom.Pose{Point: room(turn / 2)}, room(turn/2+2)

	bus := local.New(zap.NewNop())
	port := bus.Port("bench")
	watch := &stopwatch{Port: bus.Port("navigator"), cycles: &cycles}
	publishOdometry := msgs.OdometryTopic.Publisher(port)
	port.Every(msgs.Cycle, func() { publishOdometry(rosmsg.Odometry(hardware.Odometry{Stamp: port.Now()})) })
	node := navigator.Start(watch, navigator.Config{Atlas: atlas, Start: &start})

	done := false
	msgs.BPlanTopic.Subscribe(port, func(plan msgs.BPlan) {
		done = true
		if len(plan.Ways) > 0 {
			length = plan.Ways[0].Distance
		}
	})
	msgs.SkillsStatusTopic.Publisher(port)(msgs.SkillsStatus{Off: []string{msgs.SonarSkill, msgs.LidarSkill}})
	msgs.IntentionTopic.Publisher(port)(msgs.Intention{Goal: goTo(goal).Place})
	for !done {
		bus.RunUntil(bus.Now() + msgs.Cycle)
	}

	planned()
	runtime.KeepAlive(node)
	return length, cycles
}
