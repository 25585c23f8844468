package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// The parameters of Raja and Lesser's experiment, whose time unit is a second here. Their text
// gives the shapes of the tasks, the 5% spread and the 500 units. Their figures are not available,
// so the other values are ours. The times are chosen so that the deterministic strategy spends
// about as long on control as in their table 1, and completes about as many tasks.
const (
	roverRun       = 500 * time.Second
	roverField     = 20.0 // m a side; a drive between two of its spots takes about meanDrive
	roverSpots     = 12
	meanDrive      = 20.0 // s
	meanMethod     = 20.0 // s; the mean time of a method that is not a drive
	taskSpread     = 0.05 // how far a task's worth and durations vary, as a share of its kind's
	rockWorth      = 5.0
	soilWorth      = 10.0
	deadlineSpread = 0.25 // the spread of a deadline, as a share of it
)

// An environment is named by three letters: for its tasks, their frequency and their deadlines.
var (
	arrivalGaps     = map[byte]float64{'h': 50, 'm': 80, 'l': 130} // s; the mean time between one robot's tasks
	deadlineFactors = map[byte]float64{'t': 1.5, 'm': 2, 'l': 3}   // multiples of the task's own work
)

// CheckEnvironment returns an error unless a name is the three letters of an environment.
func CheckEnvironment(name string) error {
	if len(name) != 3 || strings.IndexByte("sca", name[0]) < 0 || arrivalGaps[name[1]] == 0 ||
		deadlineFactors[name[2]] == 0 {
		return fmt.Errorf("there is no condition %q; give three letters, as in amm: s, c or a for simple,"+
			" complex or all tasks; h, m or l for how often they come; and t, m or l for tight to loose deadlines",
			name)
	}
	return nil
}

// roverSite returns open ground, with spots on a Fermat spiral that covers it evenly.
func roverSite() *site.Site {
	const goldenAngle, border = 2.399963, 1.0

	middle := geom.Point{X: roverField/2 + border, Y: roverField/2 + border}
	s := &site.Site{Bounds: geom.Box{Max: middle.Scale(2)}}
	for _, name := range []string{"focus", "examine", "collect"} {
		s.Skills = append(s.Skills, site.Skill{Name: name, Takes: meanMethod * time.Second})
	}
	for i := range roverSpots {
		out := geom.Point{X: roverField / 2 * math.Sqrt((float64(i)+0.5)/roverSpots)}
		s.Places = append(s.Places, site.Place{
			Name: fmt.Sprint("spot-", i+1), Radius: site.DefaultRadius,
			At: geom.Pose{Point: middle, Yaw: goldenAngle * float64(i)}.FromLocal(out),
		})
	}
	return s
}

// roverScenario returns a random run of the rovers Fred and Barney in an environment. Each has its
// own stream of tasks.
func roverScenario(s *site.Site, model *robot.Model, environment string, seed uint64) *scenario.Scenario {
	random := rand.New(rand.NewPCG(seed, roverSpots))
	w := &scenario.Scenario{
		Site: s, Limit: roverRun, GiveUpAfter: task.DefaultGiveUpAfter,
		Control: meta.Settings{Unit: time.Second, Commitment: meta.Cautious},
		Robot:   scenario.Robot{Name: "fred", Model: model, Start: geom.Pose{Point: s.Places[0].At}},
		Mates:   []scenario.Robot{{Name: "barney", Model: model, Start: geom.Pose{Point: s.Places[1].At}}},
	}

	// Every run has the same number of tasks of each kind, which makes the variance between runs far less.
	names := w.Names()
	for i := range int(math.Round(2 * roverRun.Seconds() / arrivalGaps[environment[1]])) {
		g := taskGenerator{s, random, uniform(random, 1-taskSpread, 1+taskSpread)}
		goal, work := g.analyseRock()
		if kinds := environment[0]; kinds == 'c' || kinds == 'a' && i/2%2 == 0 {
			goal, work = g.exploreTerrain(names[1-i%2])
		}

		goal.Name, goal.Robot = fmt.Sprint(goal.Name, "-", i+1), names[i%2]
		spread := uniform(random, 1-deadlineSpread, 1+deadlineSpread)
		goal.Deadline = fromSeconds(work * deadlineFactors[environment[2]] * spread)
		release := fromSeconds(random.Float64() * roverRun.Seconds())
		w.Missions = append(w.Missions, scenario.Mission{MissionGoal: goal, Release: release})
	}
	return w
}

func fromSeconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// taskGenerator makes one task, whose worth and durations are those of its kind times a scale.
type taskGenerator struct {
	site   *site.Site
	random *rand.Rand
	scale  float64
}

func (g taskGenerator) spot() msgs.Place {
	return msgs.Place{Name: g.site.Places[g.random.IntN(len(g.site.Places))].Name}
}

// method returns a call of a skill that mostly goes as expected, and otherwise differs in duration
// or is poorer in quality.
func (g taskGenerator) method(parent int32, skill string, quality float64) msgs.TaskNode {
	seconds := meanMethod * g.scale
	return msgs.TaskNode{
		Kind: msgs.TaskDo, Parent: parent, Skill: skill,
		Durations: []msgs.Chance{
			{Value: 0.8 * seconds, Probability: 0.3}, {Value: seconds, Probability: 0.55},
			{Value: 1.4 * seconds, Probability: 0.15},
		},
		Qualities: []msgs.Chance{{Value: quality, Probability: 0.9}, {Value: 0.8 * quality, Probability: 0.1}},
	}
}

// analyseRock returns the simple task, and its expected work in seconds: get to the rock, and then
// focus the spectrometer on it.
func (g taskGenerator) analyseRock() (_ msgs.MissionGoal, work float64) {
	return msgs.MissionGoal{Name: "rock", Importance: rockWorth*g.scale - 1, Task: []msgs.TaskNode{
		{Kind: msgs.TaskSequence}, {Kind: msgs.TaskGoto, Place: g.spot()}, g.method(0, "focus", 1),
	}}, meanDrive + meanMethod
}

// exploreTerrain returns the complex task, and its expected work in seconds: examine the terrain,
// collect samples, or both. The partner has to arrive before samples can be collected.
func (g taskGenerator) exploreTerrain(partner string) (_ msgs.MissionGoal, work float64) {
	const sampling, collect = 2, 4 // indices of nodes

	return msgs.MissionGoal{Name: "terrain", Importance: soilWorth*g.scale - 1, Task: []msgs.TaskNode{
		{Kind: msgs.TaskSum},
		g.method(0, "examine", 0.4),
		{Kind: msgs.TaskAll},
		{Kind: msgs.TaskGoto, Parent: sampling, Place: g.spot(), Robot: partner, Enables: []int32{collect}},
		g.method(sampling, "collect", 0.6),
	}}, 2 * meanMethod
}
