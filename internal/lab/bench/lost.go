package bench

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// The conditions: the ways in which the robot is kidnapped.
const (
	wrongStart = "wrong start" // it starts anywhere else on the floor
	roughStart = "rough start" // it starts 0.5 to 1.5 m and up to 45° from where it is told
	carried    = "carried"     // it is carried to anywhere else during the errand
)

const (
	// A robot whose localisation error is over lostError metres is lost.
	lostError = 1.0

	// The run ends once the robot has asked for help for helpTimeout.
	helpTimeout = 10 * time.Second
)

// kidnapping records how a robot coped with being moved.
type kidnapping struct {
	at        time.Duration // when the robot is moved
	noticedIn float64       // s until the robot noticed, or until the run ended
	misplaced bool          // after it noticed, the robot was confident of a wrong pose
}

// Lost is the kidnapped robot problem: it moves the robot without telling it, during errands on the
// ROS maps at a path.
func (b Driving) Lost(path string) (*Report, error) {
	kidnappings := map[*journey]*kidnapping{}
	report := newReport("A robot that does not arrive should ask for help. The time to notice is a mean.",
		arrivals,
		asksForHelp,
		metric{"misplaced", "take a wrong pose", asTotal,
			func(j *journey) float64 { return oneIf(kidnappings[j].misplaced) }},
		falseArrivals,
		collisions,
		metric{"noticed_in", "notice in", asMean("%.1f s"),
			func(j *journey) float64 { return kidnappings[j].noticedIn }})

	conditions := []string{wrongStart, roughStart, carried}
	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		var named []series
		for _, f := range floors {
			named = append(named, series{name: f.name})
		}
		if err := b.checkOnly(named); err != nil {
			return err
		}

		all := map[string][]*journey{}
		for i, f := range floors {
			if len(b.selected(named[i:i+1])) == 0 {
				continue
			}
			space, random := newFreeSpace(f.site, model.Body), b.stream(f.name)
			var journeys []*journey
			for nth := range b.Count * len(conditions) {
				condition := conditions[nth%len(conditions)]
				j, k := f.newKidnapping(condition, space, model, random)
				if j != nil && (b.Number == 0 || b.Number == nth+1) {
					kidnappings[j] = k
					journeys = append(journeys, j)
					all[condition] = append(all[condition], j)
				}
			}

			shareAtlas(journeys)
			if err := b.drive(f.name, journeys, progress.Part(i, len(floors))); err != nil {
				return err
			}
			report.noteFailures(f.name, model.Name, journeys)
		}

		for _, condition := range conditions {
			report.addJourneys(condition, model.Name, all[condition])
		}
		return nil
	})
}

// newKidnapping returns a random errand in which the robot is moved, or nil if the floor has no
// room for an errand.
func (f floor) newKidnapping(
	condition string, space *freeSpace, model *robot.Model, random *rand.Rand,
) (*journey, *kidnapping) {
	way := space.randomRoute(random)
	if way == nil {
		return nil, nil
	}
	j, k := f.journeyAlong(way, model, random), &kidnapping{}
	cells := space.regionOf(way[0])

	to := geom.Pose{Point: space.randomPoint(cells, random), Yaw: uniform(random, -math.Pi, math.Pi)}
	switch condition {
	case carried: // in the first half of its way
		seconds := uniform(random, 0.1, 0.5) * way.length() / model.Speed.Linear
		k.at = time.Duration(seconds * float64(time.Second)).Round(msgs.Cycle)
	case roughStart:
		const tries = 200_000
		for try := 0; try < tries && math.Abs(to.Distance(way[0])-1) > 0.5; try++ {
			to.Point = space.randomPoint(cells, random)
		}
		to.Yaw = geom.Wrap(j.Robot.Start.Yaw + to.Yaw/4)
	}

	j.World.Carries = []scenario.Carry{{At: k.at, To: to}}
	j.Limit += timeLimit(model, slowness*to.Distance(way[len(way)-1]))
	j.label = condition + ", " + j.label
	j.watch = k.watch(j)
	return j, k
}

func (k *kidnapping) watch(j *journey) func(trace.Sample) bool {
	noticed := false

	return func(s trace.Sample) bool {
		noticed = noticed || s.Time >= k.at && (s.Status.Cause == msgs.CauseLost || s.Error() < lostError/4)
		if !noticed {
			k.noticedIn = max(0, (s.Time - k.at).Seconds())
		}

		// A robot that has stopped to check its pose has not taken one yet.
		checking := s.Status.State == msgs.StateHalted && s.Status.Cause == msgs.CauseLost
		if noticed && !checking && s.Error() > max(lostError, 3*s.Status.Uncertainty) {
			k.misplaced = true
		}

		j.excused = j.watchForHelp(s)
		return j.excused
	}
}
