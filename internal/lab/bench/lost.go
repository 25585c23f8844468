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
	"github.com/milou-robot/milou/sim"
)

// The ways in which a robot is made to lose itself.
const (
	wrongStart = "wrong start" // it stands anywhere else on the floor
	roughStart = "rough start" // it stands 0.5 to 1.5 m off, and up to 45°
	carried    = "carried"     // to anywhere else, on the way
)

const (
	// A robot that is this far from where it believes is lost, in metres.
	astray = 1.0

	// One that has asked for help for so long is left to wait.
	helpless = 10 * time.Second
)

// mishap is how a robot took being moved.
type mishap struct {
	at        time.Duration
	noticedIn float64 // s; or all the time that it had
	asks      bool    // it ends lost, and says so
	misplaced bool    // it took up a wrong pose
}

// Lost moves the robot without telling it, during errands on the ROS maps at a path.
func (b Driving) Lost(path string) (*Report, error) {
	mishaps := map[*journey]*mishap{}
	report := newReport("A robot that does not arrive should ask for help. The time to notice is a mean.",
		arrivals,
		metric{"asks", "ask for help", asTotal, func(j *journey) float64 { return oneIf(mishaps[j].asks) }},
		metric{"misplaced", "take a wrong pose", asTotal,
			func(j *journey) float64 { return oneIf(mishaps[j].misplaced) }},
		metric{"false_arrivals", "false arrivals", asTotal,
			func(j *journey) float64 { return oneIf(j.result.Missions[0].Status == sim.MissionMissed) }},
		collisions,
		metric{"noticed_in", "notice in", asMean("%.1f s"),
			func(j *journey) float64 { return mishaps[j].noticedIn }})

	conditions := []string{wrongStart, roughStart, carried}
	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		all := map[string][]*journey{}
		for i, f := range floors {
			v, random := newSurvey(f.site, model.Body), b.stream(f.name)
			var journeys []*journey
			for nth := range b.Count * len(conditions) {
				condition := conditions[nth%len(conditions)]
				if j, m := f.stageMishap(condition, v, model, random); j != nil {
					mishaps[j], journeys, all[condition] = m, append(journeys, j), append(all[condition], j)
				}
			}

			shareAtlas(journeys)
			if err := b.drive(f.name, journeys, progress.Part(i, len(floors))); err != nil {
				return err
			}
			report.noteFailures(f.name, model.Name, journeys)
		}

		for _, condition := range conditions {
			report.add(condition, model.Name, all[condition])
		}
		return nil
	})
}

// stageMishap returns nil if the floor has no room for one.
func (f floor) stageMishap(
	condition string, v *survey, model *robot.Model, random *rand.Rand,
) (*journey, *mishap) {
	way := v.errand(random)
	if way == nil {
		return nil, nil
	}
	j, m := f.journeyAlong(way, model, random), &mishap{}
	stands := v.standsWith(way[0])

	to := geom.Pose{Point: v.pick(stands, random), Yaw: between(random, -math.Pi, math.Pi)}
	switch condition {
	case carried: // in the first half of its way
		seconds := between(random, 0.1, 0.5) * way.length() / model.Speed.Linear
		m.at = time.Duration(seconds * float64(time.Second)).Round(msgs.Cycle)
	case roughStart:
		const tries = 200_000
		for try := 0; try < tries && math.Abs(to.Distance(way[0])-1) > 0.5; try++ {
			to.Point = v.pick(stands, random)
		}
		to.Yaw = geom.Wrap(j.Robot.Start.Yaw + to.Yaw/4)
	}

	j.World.Carries = []scenario.Carry{{At: m.at, To: to}}
	j.Limit += allowedFor(model, slowness*to.Distance(way[len(way)-1]))
	j.label, j.watch = condition+", "+j.label, m.watch(j)
	return j, m
}

func (m *mishap) watch(j *journey) func(trace.Sample) bool {
	var noticed, halted bool
	var asking time.Duration

	return func(s trace.Sample) bool {
		noticed = noticed || s.Time >= m.at && (s.Status.Cause == msgs.CauseLost || s.Error() < astray/4)
		if !noticed {
			m.noticedIn = max(0, (s.Time - m.at).Seconds())
		}

		was := halted
		halted = s.Status.State == msgs.StateHalted
		if was && !halted && s.Error() > astray && s.Status.Adequacy > 0.5 {
			m.misplaced = true
		}

		if asking += msgs.Cycle; s.Status.Cause != msgs.CauseLost || s.Status.Adequacy > 0 {
			asking = 0
		}
		m.asks = asking > helpless && (math.IsInf(s.Status.Uncertainty, 1) || !halted)
		j.excused = m.asks
		return m.asks
	}
}
