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
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// The experiment of Raja and Lesser, whose time unit is a second here. Their text gives the
// shapes of the tasks, the 5% and the 500 units. Their figures are not to be had, so the other
// values are ours. The times are such that the deterministic strategy spends about as long on
// control as in their table 1, and completes about as many tasks.
const (
	roverRun    = 500 * time.Second
	roverField  = 20.0 // m a side; a drive between two of its spots takes about meanDrive
	roverSpots  = 12
	meanDrive   = 20.0 // s
	meanMethod  = 20.0 // s, of a method that is no drive
	taskSpread  = 0.05 // of one task's worth and durations about its kind's
	rockWorth   = 5.0
	soilWorth   = 10.0
	deadlineGap = 0.25 // the spread of a deadline, as a share of it
)

// An environment is named by three letters: for its tasks, their frequency and their deadlines.
var (
	arrivalGaps   = map[byte]float64{'h': 50, 'm': 80, 'l': 130} // s, the mean for each robot
	deadlineRooms = map[byte]float64{'t': 1.5, 'm': 2, 'l': 3}   // times the task's own work
)

// CheckEnvironment refuses a name that is not that of an environment.
func CheckEnvironment(name string) error {
	if len(name) != 3 || strings.IndexByte("sca", name[0]) < 0 || arrivalGaps[name[1]] == 0 ||
		deadlineRooms[name[2]] == 0 {
		return fmt.Errorf("there is no condition %q; give three letters, as in amm: s, c or a for simple,"+
			" complex or all tasks; h, m or l for how often they come; and t, m or l for tight to loose deadlines",
			name)
	}
	return nil
}

// field is open ground, with spots on a spiral that covers it evenly.
func field() *site.Site {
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
			At: geom.Pose{Point: middle, Yaw: goldenAngle * float64(i)}.Outer(out),
		})
	}
	return s
}

// rovers draws one run of Fred and Barney in an environment. Each has its own stream of tasks.
func rovers(s *site.Site, model *robot.Model, environment string, seed uint64) *scenario.Scenario {
	random := rand.New(rand.NewPCG(seed, roverSpots))
	w := &scenario.Scenario{
		Site: s, Limit: roverRun, GiveUpAfter: scenario.DefaultGiveUpAfter,
		Control: meta.Settings{Unit: time.Second, Commitment: meta.Cautious},
		Robot:   scenario.Robot{Name: "fred", Model: model, Start: geom.Pose{Point: s.Places[0].At}},
		Mates:   []scenario.Robot{{Name: "barney", Model: model, Start: geom.Pose{Point: s.Places[1].At}}},
	}

	// Every run has as many tasks of each kind, at other times. Runs then differ far less.
	names := w.Names()
	for i := range int(math.Round(2 * roverRun.Seconds() / arrivalGaps[environment[1]])) {
		g := generator{s, random, between(random, 1-taskSpread, 1+taskSpread)}
		goal, work := g.analyseRock()
		if kinds := environment[0]; kinds == 'c' || kinds == 'a' && i/2%2 == 0 {
			goal, work = g.exploreTerrain(names[1-i%2])
		}

		goal.Name, goal.Robot = fmt.Sprint(goal.Name, "-", i+1), names[i%2]
		goal.Deadline = span(work * deadlineRooms[environment[2]] * between(random, 1-deadlineGap, 1+deadlineGap))
		release := span(random.Float64() * roverRun.Seconds())
		w.Missions = append(w.Missions, scenario.Mission{MissionGoal: goal, Release: release})
	}
	return w
}

func span(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// generator makes one task, whose worth and durations are those of its kind times a scale.
type generator struct {
	site   *site.Site
	random *rand.Rand
	scale  float64
}

func (g generator) spot() msgs.Place {
	return msgs.Place{Name: g.site.Places[g.random.IntN(len(g.site.Places))].Name}
}

// method is a call that mostly goes as expected, and otherwise is slower or poorer.
func (g generator) method(parent int32, skill string, quality float64) msgs.TaskNode {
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

// analyseRock is the simple task: get to the rock, and then focus the spectrometer on it.
func (g generator) analyseRock() (_ msgs.MissionGoal, work float64) {
	return msgs.MissionGoal{Name: "rock", Importance: rockWorth*g.scale - 1, Task: []msgs.TaskNode{
		{Kind: msgs.TaskSequence}, {Kind: msgs.TaskGoto, Place: g.spot()}, g.method(0, "focus", 1),
	}}, meanDrive + meanMethod
}

// exploreTerrain is the complex task: examine the terrain, collect samples, or both. The partner
// has to arrive before samples can be collected.
func (g generator) exploreTerrain(partner string) (_ msgs.MissionGoal, work float64) {
	const sampling, collect = 2, 4 // nodes

	return msgs.MissionGoal{Name: "terrain", Importance: soilWorth*g.scale - 1, Task: []msgs.TaskNode{
		{Kind: msgs.TaskSum},
		g.method(0, "examine", 0.4),
		{Kind: msgs.TaskAll},
		{Kind: msgs.TaskGoto, Parent: sampling, Place: g.spot(), Robot: partner, Enables: []int32{collect}},
		g.method(sampling, "collect", 0.6),
	}}, 2 * meanMethod
}
