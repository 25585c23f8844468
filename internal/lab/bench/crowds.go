package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A contact is the robot's fault if it moves towards someone who has been in sight for fairWarning.
	fairWarning = 1500 * time.Millisecond

	// A recorded person's body has torsoRadius metres. No sensor sees that, only the legs.
	torsoRadius = 0.2

	// The walls stand crowdMargin metres beyond the furthest that anyone walks.
	crowdMargin = 1.5

	crowdLimit = 3 * time.Minute
)

// The conditions of the crowds benchmark: the robot crosses the floor along one of its axes.
const westEast, southNorth = "along x", "along y"

// crossing records one journey through a crowd.
type crossing struct {
	alone   *journey        // the same journey on the empty floor
	inSight []time.Duration // by person
	pose    geom.Pose       // the robot's, in the last cycle
	atFault float64         // contacts while the robot moved towards someone who had been in sight
}

// Crowds drives through the recorded pedestrians of a file, who do not yield.
func (b Driving) Crowds(path string) (*Report, error) {
	tracks, err := readTracks(path)
	if err != nil {
		return nil, err
	}

	crossings := map[*journey]*crossing{}
	report := newReport(fmt.Sprintf(
		"A collision is a contact while the robot moves towards the person. It is at fault"+
			" if they had been in sight for %g s.\nTimes are means, and the last column is over the empty floor's.",
		fairWarning.Seconds()),
		arrivals, collisions,
		metric{"at_fault", "at fault", asTotal, func(j *journey) float64 { return crossings[j].atFault }},
		metric{"bumps", "bumps", asTotal, func(j *journey) float64 { return float64(j.result.Bumps) }},
		times,
		metric{"slowdown", "times as long", asMean("%.2f"),
			func(j *journey) float64 { return j.result.Time / crossings[j].alone.result.Time }})

	for m, model := range b.Models {
		var all []*journey
		for c, condition := range []string{westEast, southNorth} {
			random := b.stream(condition)
			var crowded, alone []*journey
			for range b.Count {
				j, k := newCrossing(tracks, condition, model, random)
				crossings[j], crowded, alone = k, append(crowded, j), append(alone, k.alone)
			}

			both := slices.Concat(crowded, alone)
			shareAtlas(both)
			if err := b.drive(condition, both, b.Progress.Part(m, len(b.Models)).Part(c, 2)); err != nil {
				return nil, err
			}
			report.addJourneys(condition, model.Name, crowded)
			report.noteFailures(condition, model.Name, crowded)
			all = append(all, crowded...)
		}
		report.addJourneys(allMaps, model.Name, all)
	}
	return report, nil
}

// newCrossing returns a journey from one side of the recorded floor to the other, which starts at a random
// time of the recording.
func newCrossing(
	tracks []scenario.Track, condition string, model *robot.Model, random *rand.Rand,
) (*journey, *crossing) {
	const inner, leastLeft = 0.6, 0.85 // the shares of the floor's breadth, and of the recording, that are used

	var points []geom.Point
	first, last := tracks[0][0].Time, time.Duration(0)
	for _, track := range tracks {
		first, last = min(first, track[0].Time), max(last, track[len(track)-1].Time)
		for _, s := range track {
			points = append(points, s.At)
		}
	}
	box := geom.BoxAround(points...)
	middle, half := geom.Pose{Point: box.Min.Towards(box.Max, 0.5)}, box.Size().Scale(0.5)

	side := float64(1 - 2*random.IntN(2))
	spot := func(side float64) geom.Point {
		aside := uniform(random, -inner, inner)
		if condition == westEast {
			return middle.Add(geom.Point{X: side * (half.X + crowdMargin/2), Y: aside * half.Y})
		}
		return middle.Add(geom.Point{X: aside * half.X, Y: side * (half.Y + crowdMargin/2)})
	}
	start, goal := spot(side), spot(-side)

	floor := room(middle, half.Add(geom.Point{X: crowdMargin, Y: crowdMargin}))
	j := newJourney(floor, model, geom.Pose{Point: start, Yaw: goal.Sub(start).Angle()}, goal, 0, random)
	j.Limit = crowdLimit
	k := &crossing{alone: &journey{Scenario: new(*j.Scenario), options: j.options}}

	from := first + time.Duration(leastLeft*random.Float64()*float64(last-first))
	for _, track := range tracks {
		if track[len(track)-1].Time > from && track[0].Time < from+crowdLimit {
			shifted := slices.Clone(track)
			for i := range shifted {
				shifted[i].Time -= from
			}
			j.World.People = append(j.World.People, scenario.Person{Track: shifted, Radius: torsoRadius})
		}
	}
	k.watch(j)
	return j, k
}

// watch has a journey's contacts judged. Someone counts as in sight whenever a sensor looks their way, even
// if others hide them.
func (k *crossing) watch(j *journey) {
	people := j.World.People
	k.inSight = make([]time.Duration, len(people))
	j.watch = func(s trace.Sample) bool {
		k.pose = s.Pose
		for i := range people {
			if at, present := people[i].Track.At(s.Time); present &&
				j.Robot.Model.Sees(s.Pose.ToLocal(at).Angle()) {
				k.inSight[i] += msgs.Cycle
			}
		}
		return false
	}

	j.options.Observers = append(j.options.Observers, func(message local.Message) {
		if event, is := message.Body.(msgs.WorldEvent); !is || !event.Collision {
			return
		}
		seen, least := fairWarning, math.Inf(1)
		for i := range people {
			if at, present := people[i].Track.At(message.Time); present && at.Distance(k.pose.Point) < least {
				seen, least = k.inSight[i], at.Distance(k.pose.Point)
			}
		}
		k.atFault += oneIf(seen >= fairWarning)
	})
}
