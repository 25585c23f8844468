// Package bench holds the benchmarks. Each is an adapter that feeds the code
// that robots run; none has a solver of its own.
package bench

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/msgs"
)

// The rules of an errand.
const (
	// sideRoom is what some route must leave on each side of the robot, in metres.
	sideRoom = 0.15

	// shortestErrand is the least distance from start to goal, in metres.
	shortestErrand = 2.0

	// An errand is allowed spareTime, and slowness times what its shortest
	// route would take at top speed, or at fairSpeed if that is less.
	spareTime = time.Minute
	slowness  = 3
	fairSpeed = 0.5 // m/s

	// tries bounds the search for each errand on a cramped map.
	tries = 20
)

// errand is one journey.
type errand struct {
	start  geom.Pose
	goal   geom.Point
	length float64 // m, of the shortest route with sideRoom
	seed   uint64
}

// drawErrands picks starts and goals evenly over the floor. It finds routes by
// a flood of its own, so the navigator has no say in what it is tested on. It
// returns none if the map has no room for an errand.
func drawErrands(name string, s *site.Site, body robot.Body, count int, seed uint64) []errand {
	stream := fnv.New64a()
	stream.Write([]byte(name))
	random := rand.New(rand.NewPCG(seed, stream.Sum64()))

	// The robot must also be able to turn round where it starts and ends.
	clearance := s.Clearance(s.Edges())
	var stands []int
	for i, metres := range clearance.Metres {
		if float64(metres) >= body.Reach()+sideRoom {
			stands = append(stands, i)
		}
	}

	var errands []errand
	for try := 0; try < tries*count && len(errands) < count && len(stands) > 0; try++ {
		from := stands[random.IntN(len(stands))]
		start := clearance.Cell(from).Centre()
		lengths := flood(clearance, from, body.HalfWidth()+sideRoom)

		var goals []int
		for _, i := range stands {
			if lengths[i] > 0 && clearance.Cell(i).Centre().Distance(start) >= shortestErrand {
				goals = append(goals, i)
			}
		}
		if len(goals) > 0 {
			to := goals[random.IntN(len(goals))]
			goal := clearance.Cell(to).Centre()
			errands = append(errands, errand{
				start:  geom.NewPose(tidy(start.X), tidy(start.Y), tidy(math.Pi*(2*random.Float64()-1))),
				goal:   geom.Point{X: tidy(goal.X), Y: tidy(goal.Y)},
				length: float64(lengths[to]),
				seed:   uint64(random.Uint32()),
			})
		}
	}
	return errands
}

// tidy rounds a number so that a failed errand can be typed into a scenario exactly.
func tidy(x float64) float64 { return math.Round(1000*x) / 1000 }

// flood returns the length of the shortest route from one cell to each that
// keeps the given clearance, or 0 where there is none.
func flood(clearance *grid.Clearance, from int, keep float64) []float32 {
	lengths := make([]float32, clearance.Len())
	var queue grid.Queue

	for queue.Push(from, 0); queue.Len() > 0; {
		i, length := queue.Pop()
		if length > lengths[i] {
			continue
		}

		here := clearance.Cell(i)
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				j, ok := clearance.Index(here.Shift(dx, dy))
				further := length + grid.Pitch*float32(math.Sqrt(float64(dx*dx+dy*dy)))
				if ok && j != from && float64(clearance.Metres[j]) >= keep &&
					(lengths[j] == 0 || further < lengths[j]) {
					lengths[j] = further
					queue.Push(j, further)
				}
			}
		}
	}
	return lengths
}

func (e errand) scenario(s *site.Site, model *robot.Model) *scenario.Scenario {
	driving := slowness * e.length / min(model.Speed.Linear, fairSpeed)
	goal := msgs.Place{X: e.goal.X, Y: e.goal.Y, Radius: site.DefaultRadius}

	return &scenario.Scenario{
		Site:  s,
		Robot: scenario.Robot{Name: model.Name, Model: model, Start: e.start},
		Missions: []scenario.Mission{{MissionGoal: msgs.MissionGoal{
			Name: "errand", Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: goal}},
		}}},
		Limit:       spareTime + time.Duration(driving)*time.Second,
		GiveUpAfter: scenario.DefaultGiveUpAfter,
	}
}

func (e errand) String() string {
	return fmt.Sprintf("from [%.3f, %.3f, %.3f] to [%.3f, %.3f] with seed %d",
		e.start.X, e.start.Y, e.start.Yaw, e.goal.X, e.goal.Y, e.seed)
}
