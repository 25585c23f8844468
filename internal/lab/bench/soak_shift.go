package bench

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/plot"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	// The robot needs a rescue once maxFailures errands in a row have failed, or it has stayed within
	// trappedRadius metres for trappedTime. No door or bin of the soak stays half so long.
	maxFailures   = 4
	trappedRadius = 1.5
	trappedTime   = 5 * time.Minute

	// The plot of an incident shows the plottedTime before it.
	plottedTime = 90 * time.Second
)

// shift is one robot's errands in one building.
type shift struct {
	soakTally
	dispatcher
	incidents []Failure

	*journey
	condition string
	length    float64 // m
	plots     string  // the stem of the incidents' plots, if any
	recent    []local.Message
	err       error

	last     trace.Sample
	failures int        // errands in a row
	spot     geom.Point // where the robot has been since spotAt
	spotAt   time.Duration
	inZone   bool
}

// dispatcher is a run.Operator that orders errands one at a time.
type dispatcher struct {
	waiting []scenario.Mission
	busy    bool // an errand is under way
	send    func(msgs.MissionGoal, func(error))
	refusal error
}

func (d *dispatcher) Join(
	_ []bus.Port, send func(msgs.MissionGoal, func(error)), _ func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	d.send = send
}

func (d *dispatcher) Attend(time.Duration) bool {
	if !d.busy && len(d.waiting) > 0 {
		d.send(d.waiting[0].MissionGoal, func(err error) { d.refusal = errors.Join(d.refusal, err) })
		d.busy, d.waiting = true, d.waiting[1:]
	}
	return true
}

// runShift runs one shift, which has its own random numbers. Its index counts from 0.
func (b Driving) runShift(place soakSite, index int, model *robot.Model, metres float64) (*shift, error) {
	random := b.stream(fmt.Sprint(place.name, " shift ", index))
	s := &shift{condition: place.name, length: metres}
	if s.journey = newShiftJourney(place.make(random), index, model, metres, random); s.journey == nil {
		return s, nil
	}
	s.number = index + 1
	if b.Plots != "" {
		name := fmt.Sprintf("%s-%s-%d", model.Name, place.name, s.number)
		s.plots = filepath.Join(b.Plots, unsafeInName.ReplaceAllString(name, "_"))
	}

	over, ended := make(chan struct{}), false
	options := s.options
	options.Interrupt, options.Operator = over, &s.dispatcher
	s.waiting, s.Missions = s.Missions, nil
	options.Ended = func(m run.Mission) {
		if !ended {
			s.endErrand(m)
		}
	}
	options.Observers = append(options.Observers, s.see, trace.Sampler(func(sample trace.Sample) {
		if !ended && s.observe(sample) {
			ended = true
			close(over)
		}
	}))
	_, err := run.Run(s.Scenario, options)
	s.journey, s.recent, s.send = nil, nil, nil // the report needs none, and they hold much memory
	return s, errors.Join(err, s.err, s.refusal)
}

// see keeps the latest messages for a plot, and counts contacts.
func (s *shift) see(message local.Message) {
	if s.plots != "" {
		if len(s.recent) > 0 && message.Time-s.recent[0].Time > 2*plottedTime {
			old := func(m local.Message) bool { return message.Time-m.Time > plottedTime }
			s.recent = slices.DeleteFunc(s.recent, old)
		}
		s.recent = append(s.recent, message)
	}
	if event, is := message.Body.(msgs.WorldEvent); is && event.Collision {
		s.contacts++
		s.note(event.Text)
	}
}

func (s *shift) endErrand(m run.Mission) {
	s.errands, s.failures = s.errands+1, s.failures+1
	switch m.Status {
	case msgs.MissionAchieved:
		s.arrivals, s.failures = s.arrivals+1, 0
	case sim.MissionMissed:
		s.falseArrivals++
		fallthrough
	default:
		s.note(m.Name + " " + m.Status + ": " + m.Reason)
	}
	s.busy = false
}

// observe takes in a cycle, and reports whether the shift is over.
func (s *shift) observe(now trace.Sample) (over bool) {
	if now.Time > 0 {
		s.metres += now.Pose.Distance(s.last.Pose.Point)
	}
	s.last = now
	if now.Pose.Distance(s.spot) > trappedRadius {
		s.spot, s.spotAt = now.Pose.Point, now.Time
	}

	within := slices.ContainsFunc(s.Site.Zones, func(z site.Zone) bool {
		return z.Polygon.Contains(now.Pose.Point) || slices.ContainsFunc([]int{0, 1, 2, 3}, func(i int) bool {
			return s.Robot.Model.Body.Touches(now.Pose, z.Polygon.Edge(i))
		})
	})
	if within && !s.inZone {
		s.keepOuts++
		s.note("the body reaches into a keep-out zone")
	}
	s.inZone = within

	if s.failures >= maxFailures || now.Time-s.spotAt > trappedTime || now.Time > s.Limit {
		s.rescues++
		s.note("it needs a rescue: " + cmp.Or(now.Status.Reason, "it gets nowhere"))
		return true
	}
	return s.metres >= s.length || !s.busy && len(s.waiting) == 0
}

// note records an incident, and plots the time before it.
func (s *shift) note(what string) {
	where := fmt.Sprintf("number %d, %s, after %s and %.0f m, at %s with an error of %.2f m", s.number, s.label,
		text.Span(s.last.Time), s.metres, text.Position(s.last.Pose.X, s.last.Pose.Y), s.last.Error())
	s.incidents = append(s.incidents, Failure{s.condition, strings.ToLower(s.Robot.Model.Name), where, what})
	if s.plots == "" {
		return
	}

	brief := *s.Scenario
	brief.Missions, brief.World.People = nil, nil
	brief.World.Obstacles = slices.DeleteFunc(slices.Clone(brief.World.Obstacles),
		func(o scenario.Obstacle) bool {
			return o.Appears > s.last.Time || o.Vanishes < s.last.Time
		})
	path := fmt.Sprintf("%s-%d.png", s.plots, len(s.incidents))
	picture, _ := plot.New(&brief, path) // it fails only for an unknown extension
	for _, message := range s.recent {
		if s.last.Time-message.Time <= plottedTime {
			picture.See(message)
		}
	}
	s.err = errors.Join(s.err, save(path, picture.Write))
}
