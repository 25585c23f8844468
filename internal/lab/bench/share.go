package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const visitTime = 10 * time.Second

// Share holds the settings of the benchmark in which a team shares missions.
type Share struct {
	Robots, Missions int
	Visits           bool // each mission is a visit to one spot, and not a delivery between two
	Radio            scenario.Radio
}

// Share gives the same missions to one robot and to a team, on the ROS maps at a path.
func (b Driving) Share(path string, work Share) (*Report, error) {
	alone := map[*journey]*journey{} // for each journey, the lone robot's run of its workload
	achieved := metric{"achieved", "achieved", asPercent,
		func(j *journey) float64 { return float64(j.result.Achieved()) / float64(work.Missions) }}
	speedups := metric{"speedup", "speed-up", asMean("%.2fx"),
		func(j *journey) float64 { return alone[j].result.Time / j.result.Time }}
	kind := "deliveries between"
	if work.Visits {
		kind = fmt.Sprintf("visits of %v to", visitTime)
	}
	note := fmt.Sprintf("A workload is %d %s random spots, released at once. The time is that"+
		" until the last has ended, and the distance is that of all the robots.", work.Missions, kind)
	report := newReport(note, achieved, collisions, distances, times, speedups)

	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		for i, f := range floors {
			singles, teams := b.workloadsOn(f, model, work)
			if len(teams) == 0 {
				report.skip(f.name, "it has no room for a team of "+model.Name)
				continue
			}
			for k, single := range singles {
				alone[single], alone[teams[k]] = single, single
			}

			all := slices.Concat(teams, singles)
			shareAtlas(all)
			if err := b.drive(f.name, all, progress.Part(i, len(floors))); err != nil {
				return err
			}
			judgeTeams(all)

			for _, journeys := range [][]*journey{singles, teams} {
				strategy := fmt.Sprintf("%d %s", len(journeys[0].Robots()), model.Name)
				report.addJourneys(f.name, strategy, journeys)
				report.noteFailures(f.name, strategy, journeys)
			}
		}
		return nil
	})
}

// workloadsOn returns each workload for one robot and for the team, or none if the map has no room.
func (b Driving) workloadsOn(f floor, model *robot.Model, work Share) (singles, teams []*journey) {
	space, random := newFreeSpace(f.site, model.Body), b.stream(f.name)
	if len(space.regions) == 0 {
		return nil, nil
	}
	region := slices.MaxFunc(space.regions, func(a, b []int32) int { return len(a) - len(b) })

	for range b.Count {
		starts := space.spacedPoints(region, work.Robots, random)
		if starts == nil {
			return nil, nil
		}

		team := newJourney(f.site, model, geom.Pose{}, geom.Point{}, 0, random)
		team.label = fmt.Sprintf("with seed %d", team.options.Seed)
		team.Missions = nil
		team.World.Radio = work.Radio
		for i, start := range starts {
			team.Mates = append(team.Mates, scenario.Robot{
				Name: fmt.Sprint("r", i+1), Model: model,
				Start: geom.Pose{Point: start, Yaw: uniform(random, -math.Pi, math.Pi)},
			})
		}
		team.Robot, team.Mates = team.Mates[0], team.Mates[1:]

		for i := range work.Missions {
			ends := space.spacedPoints(region, 2, random)
			if ends == nil {
				return nil, nil
			}
			team.Missions = append(team.Missions, work.mission(i+1, ends[0], ends[1]))
			team.Limit += timeLimit(model, f.site.Bounds.Size().Length())
		}

		single, lone := *team, *team.Scenario
		lone.Mates = nil
		single.Scenario = &lone
		singles, teams = append(singles, &single), append(teams, team)
	}
	return singles, teams
}

// spacedPoints picks count random points of a region, none near another. It returns nil if there is
// no room.
func (f *freeSpace) spacedPoints(region []int32, count int, random *rand.Rand) (spots []geom.Point) {
	const tries = 200 // for each point

	for try := 0; try < tries*count; try++ {
		spot := f.randomPoint(region, random)
		if !slices.ContainsFunc(spots,
			func(other geom.Point) bool { return other.Distance(spot) < shortestErrand }) {
			spots = append(spots, spot)
		}
		if len(spots) == count {
			return spots
		}
	}
	return nil
}

// mission returns a mission for any robot: to go to one spot and then to another, or to visit the first.
func (work Share) mission(number int, from, to geom.Point) scenario.Mission {
	goal := msgs.MissionGoal{
		Name: fmt.Sprint("errand-", number),
		Task: []msgs.TaskNode{{Kind: msgs.TaskSequence}, goTo(from), goTo(to)},
	}
	if work.Visits {
		goal.Task = goal.Task[:2]
		goal.Task[1].Service = visitTime
	}
	return scenario.Mission{MissionGoal: goal}
}
