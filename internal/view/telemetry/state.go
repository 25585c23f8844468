package telemetry

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	maxSonars   = 64
	sonarPrefix = "sonar/s"
)

// State holds the latest message on each topic that a frame shows.
type State struct {
	Now    time.Duration // the time since origin
	origin time.Duration
	robots []robotState
	world  *msgs.World
	lifts  []heardLift
}

// robotState is one robot's part of a State. It shares the messages' slices, which never change.
type robotState struct {
	name  string
	heard time.Duration // the time of the last status; negative if there is none

	status     msgs.NavigatorStatus
	preference msgs.Preference
	path       msgs.Path
	truth      *sim.Truth

	changes msgs.MapChanges
	learned *Number // the time of changes, in s; nil if they list no cell

	sonars       [maxSonars]float32
	scan         msgs.LaserScan
	batteryScale intake.Battery
	skills       msgs.SkillsStatus
	battery      *float32

	agenda    msgs.Agenda
	board     msgs.Blackboard
	timetable msgs.Timetable
	prompt    msgs.Prompt
	loads     msgs.Loads
}

// NewState returns an empty state. Times count from origin, on the bus's clock.
func NewState(robots []string, origin time.Duration) State {
	s := State{origin: origin}
	for _, name := range robots {
		s.robots = append(s.robots, robotState{name: name, heard: -1})
	}
	return s
}

// Simulated reports whether the built-in simulator has published its world.
func (s *State) Simulated() bool { return s.world != nil }

// index returns the index of the robot in a namespace. A robot that is not in a team has no namespace.
func (s *State) index(space string) int {
	for i := 1; i < len(s.robots); i++ {
		if s.robots[i].name == space {
			return i
		}
	}
	return 0
}

// See keeps a message, if a frame shows it.
func (s *State) See(m local.Message) {
	r := &s.robots[s.index(m.Space)]
	s.Now = m.Time - s.origin

	switch body := m.Body.(type) {
	case msgs.NavigatorStatus:
		r.status, r.heard = body, s.Now
	case msgs.Preference:
		r.preference = body
	case msgs.Path:
		r.path = body
	case msgs.MapChanges:
		r.changes, r.learned = body, nil
		if len(body.Gone)+len(body.Added) > 0 {
			r.learned = new(Number(s.Now.Seconds()))
		}
	case sim.Truth:
		r.truth = new(body)
	case msgs.World:
		s.world = new(body)
	case msgs.LiftState:
		s.seeLift(body)

	case msgs.Range:
		i, err := strconv.Atoi(strings.TrimPrefix(m.Endpoint.Name, sonarPrefix))
		if err == nil && uint(i) < maxSonars {
			r.sonars[i] = body.Range
		}
	case msgs.LaserScan:
		r.scan = body
	case msgs.SkillsStatus:
		r.skills = body
	case msgs.BatteryState:
		r.battery = new(float32(r.batteryScale.Share(body)))

	case msgs.Agenda:
		r.agenda = body
	case msgs.Blackboard:
		r.board = body
	case msgs.Timetable:
		r.timetable = body
	case msgs.Prompt:
		r.prompt = body
	case msgs.Loads:
		r.loads = body
	}
}

// Source is a topic that a Collector follows.
type Source struct {
	Name      string
	Body      recording.Body
	Subscribe func(port bus.Port, see func(local.Message))
}

func source[M any](topic bus.Topic[M]) Source {
	return Source{topic.Name, recording.On(topic), func(port bus.Port, see func(local.Message)) {
		topic.Subscribe(port, func(body M) {
			see(local.Message{Time: port.Now(), Endpoint: bus.Endpoint(topic), Kind: local.Publication, Body: body})
		})
	}}
}

// StateSources returns the topics that make up a State, for a robot with the given number of sonars.
func StateSources(sonars int) []Source {
	sources := []Source{
		source(msgs.StatusTopic), source(msgs.PreferenceTopic), source(msgs.PlanTopic), source(sim.PoseTopic),
		source(sim.WorldTopic), source(msgs.ScanTopic), source(msgs.SkillsStatusTopic), source(msgs.BatteryTopic),
		source(msgs.AgendaTopic), source(msgs.BlackboardTopic), source(msgs.TimetableTopic),
		source(msgs.MapChangesTopic), source(msgs.PromptTopic), source(msgs.LoadsTopic), source(msgs.LiftTopic),
	}
	for i := range sonars {
		sources = append(sources, source(msgs.SonarTopic(i)))
	}
	return sources
}

// Sources returns the topics of StateSources, and the topics that only the log needs.
func Sources(sonars int) []Source {
	return slices.Concat(StateSources(sonars), []Source{
		source(msgs.DecisionTopic), source(msgs.MoveTopic), source(msgs.BPlanTopic), source(sim.EventTopic),
	})
}
