package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/milou-robot/milou/internal/run"
)

// passage has two rooms, and between them 4 m of corridor for one robot.
const passage = `
site:
  bounds: [0, 0, 12, 5]
  walls: [[0, 0, 12, 0], [12, 0, 12, 5], [12, 5, 0, 5], [0, 5, 0, 0], [4, 0, 4, 2], [4, 3, 4, 5],
    [8, 0, 8, 2], [8, 3, 8, 5], [4, 2, 8, 2], [4, 3, 8, 3]]
`

func playTraffic(t *testing.T, text string) {
	t.Helper()
	t.Parallel()
	result, err := run.Run(parse(t, text+"\nlimit: 10m"), run.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if !result.Succeeded() {
		t.Errorf("%d collisions: %+v\n%s", result.Collisions, result.Missions, text)
	}
}

func TestFourRobotsTakeTurnsInACorridorOverABadRadio(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: nomad200, start: [2, 1, 0]}
  - {name: b, model: p3dx, start: [2, 4, 0]}
  - {name: c, model: nomad200, start: [10, 1, 3]}
  - {name: d, model: p3dx, start: [10, 4, 3]}
missions:
  - {robot: a, task: {goto: {at: [11, 4]}}}
  - {robot: b, task: {goto: {at: [11, 1]}}}
  - {robot: c, task: {goto: {at: [1, 4]}}}
  - {robot: d, task: {goto: {at: [1, 1]}}}
world: {radio: {loss: 30%, delay: 300ms}}`)
}

func TestOneOfTwoRobotsThatMeetInACorridorBacksOut(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: nomad200, start: [5, 2.5, 0]}
  - {name: b, model: nomad200, start: [7, 2.5, 3.14]}
missions: [{robot: a, task: {goto: {at: [11, 4]}}}, {robot: b, task: {goto: {at: [1, 1]}}}]`)
}

func TestAnIdleRobotMakesWay(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: nomad200, start: [2, 2.5, 0]}
  - {name: b, model: nomad200, start: [6, 2.5, 0]}
missions: [{robot: a, task: {goto: {at: [11, 2.5]}}}]`)
}

func TestRobotsThatCannotHearEachOtherGoByTheirSensors(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: turtlebot4, start: [2, 0.7, 1.57]}
  - {name: b, model: turtlebot4, start: [2, 4.3, -1.57]}
missions: [{robot: a, task: {goto: {at: [2, 4.3]}}}, {robot: b, task: {goto: {at: [2, 0.7]}}}]
world: {radio: {loss: 100%}}`)
}

func TestRobotsQueueForAPlaceWithoutGivingUp(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: nomad200, start: [2, 1, 0]}
  - {name: b, model: nomad200, start: [2, 4, 0]}
missions:
  - {robot: a, task: {goto: {at: [2, 2]}, service: 150s}}
  - {robot: b, release: 5s, task: {goto: {at: [2, 2]}}}
give_up_after: 20s`)
}

func TestRobotsThatAreSentToOneSpotHandOverSideBySide(t *testing.T) {
	playTraffic(t, passage+`robots:
  - {name: a, model: jackal, start: [1, 1, 0]}
  - {name: b, model: nomad200, start: [10, 4, 0]}
skills: {load: {takes: 5s}}
missions:
  - robot: a
    deadline: 1m
    task:
      all:
        - {robot: b, goto: {at: [2, 3]}, enables: it}
        - sequence: [{goto: {at: [2, 3]}}, {do: load, label: it}]`)
}

// narrowSites are sites with little room to pass, each with the spots where a robot may start or stop.
var narrowSites = []struct {
	site  string
	spots []string
}{{passage, []string{"1, 1", "3, 1", "2, 2.5", "1, 4", "5, 2.5", "7, 2.5", "9, 1", "10, 2.5", "11, 4"}}, {`
site: # a room, and a corridor that leads nowhere
  bounds: [0, 0, 13, 6]
  walls: [[0, 0, 13, 0], [13, 0, 13, 6], [13, 6, 0, 6], [0, 6, 0, 0], [5, 0, 5, 2.5], [5, 3.5, 5, 6],
    [5, 2.5, 13, 2.5], [5, 3.5, 13, 3.5]]
`, []string{"1, 1", "3, 1", "2, 3", "1, 5", "3.5, 5", "7, 3", "9, 3", "10.5, 3", "12, 3"}}, {`
site: # a crossing, with no room for two anywhere
  bounds: [0, 0, 9, 9]
  walls: [[0, 4, 4, 4], [0, 5, 4, 5], [5, 4, 9, 4], [5, 5, 9, 5], [4, 0, 4, 4], [5, 0, 5, 4], [4, 5, 4, 9],
    [5, 5, 5, 9], [0, 4, 0, 5], [9, 4, 9, 5], [4, 0, 5, 0], [4, 9, 5, 9]]
`, []string{"1, 4.5", "8, 4.5", "4.5, 1", "4.5, 8"}}}

var narrowTeams = flag.Int("narrow-teams", 3, "how many random teams to play on narrow sites")

func TestRandomTeamsOnNarrowSitesNeverJam(t *testing.T) {
	t.Parallel()
	for seed := range *narrowTeams {
		g := missionGenerator{rand.New(rand.NewPCG(uint64(seed), 4))}
		narrow := narrowSites[seed%len(narrowSites)]
		robots, missions := "robots:\n", "missions:\n"
		for i, start := range g.Perm(len(narrow.spots))[:2+g.IntN(len(narrow.spots)/2)] {
			robots += fmt.Sprintf("  - {name: r%d, model: %s, start: [%s, 0]}\n",
				i, models[g.IntN(len(models))], narrow.spots[start])
			for range 1 + g.IntN(2) {
				goal := narrow.spots[g.IntN(len(narrow.spots))]
				missions += fmt.Sprintf("  - {robot: r%d, task: {goto: {at: [%s]}}}\n", i, goal)
			}
		}

		text := narrow.site + robots + missions + g.sometimes(2, "world: {radio: {loss: 30%%, delay: 500ms}}")
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playTraffic(t, text) })
	}
}
