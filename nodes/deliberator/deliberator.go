// Package deliberator is the node that decides what to do next. It is a BDI agent. Its beliefs come from the
// navigator, its desires are missions, and its intention is one step of one mission. It does not think all
// the time: the navigator's satisfaction and adequacy tell it when.
//
// Within, it follows the AMSIA architecture. Events and objectives stand on blackboards, knowledge sources
// plan and achieve the objectives, and one feasible timetable holds all that is to be done. Above that,
// meta-level control decides how much to think.
//
// It knows the site's places and skills. It may not know routes, sensors, or the truth about the world.
//
// This package connects the node to the bus. The parts are under internal, and each owns its state:
//
//	core          wires the parts together, and runs the cycle; start reading here
//	intake        takes on several missions at once, and quotes; roster lets clients follow all missions
//	deliberation  turns the outcome of a review into an intention
//	nextstep      the three ways to choose the next step: the timetable, rules and policies
//	negotiation   bids, and help between robots; team is the protocol beneath it
//	report        reasons, feedback and the published views
//	agenda        the timetable and its reviews
//	standing      where a robot stands when it is not at work: parking, and refuges in an evacuation
//	battery       the reserve and docking; docks chooses a dock, and takes turns at it
//	berths        which docks, parking places and refuges the other robots have taken
//	executive     the intention and its phases; what each kind of step does
//	metalevel     how much to think
//	missions      pending and ended missions, and the checks on a goal
//	custody       the loads that are on the books
//	modes         whether the team works, pauses or evacuates
//	closures      the zones, doors and lifts that an operator has closed
//	pause         which robots are paused; notices is the noticeboard beneath these four
//	ledger        where a mission becomes durable: the write-ahead of the journal
//	events        the events blackboard
//	beliefs       the navigator's status, and where the robot is; travel has the times of journeys
//	clock         the deliberator's time, and the time of day; hours has the opening hours
//
// The parts are tested by the scripts in their testdata folders. Package rig runs those with no bus.
package deliberator

import (
	"cmp"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/core"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// defaultSpeed is the top speed of a robot that is not described, in m/s.
const defaultSpeed = 0.5

// Config is what a deliberator is told. Only Site must be set.
type Config struct {
	Site *site.Site

	// Speed is the robot's top speed in m/s, for the first rough answers.
	Speed float64

	// Capacity is the room that the robot has for loads; 0 is no limit.
	Capacity float64

	// Reach is the radius that holds the robot's body, in metres.
	Reach float64

	// Steady, if not nil, is a clock that nobody sets. The deliberator then goes by it, and not by the bus's.
	Steady func() time.Duration

	// BatteryInPercent is set if the robot's driver gives the battery's charge from 0 to 100.
	BatteryInPercent bool

	// GiveUpAfter is how long a goal may stay unreachable. It is above 0, and may change
	// between the bus's calls.
	GiveUpAfter *time.Duration

	// Journal keeps the missions, and Saved is what it held at the start. Missions that were saved under
	// another SiteName are not resumed.
	Journal  Journal
	Saved    *Saved
	SiteName string

	// Control sets meta-level control, whose random choices follow from Seed.
	Control meta.Settings
	Seed    uint64

	// Name is the robot's. It must be set if Team is.
	Name string
	Team *Team

	Experiment Experiment
}

// Team is what a deliberator is told of its team.
type Team struct {
	// Life tells this start of the robot from its earlier ones.
	Life uint64

	// Mates are the other robots, if they are known. Any robot may join.
	Mates []string
}

// Experiment is what Milou's benchmarks plug into a deliberator. A robot leaves it empty.
type Experiment struct {
	// Baseline orders the missions in place of Milou's own scheduler.
	Baseline Baseline

	// Audit has news that meta-level control passes over reviewed all the same, with no effect on the
	// intention. It is called each time that such a review would have changed the intention. Two calls about
	// one intention have equal arguments.
	Audit func(intention any)
}

// Baseline is a way to order missions that a benchmark compares Milou's own with.
type Baseline = agenda.Baseline

// Journal keeps entries across restarts.
type Journal = ledger.Journal

// Saved is what a journal held when it was opened.
type Saved = ledger.Saved

// Read decodes a journal's entries.
func Read(entries map[string][]byte) (*Saved, error) { return ledger.Read(entries) }

// Node is a running deliberator.
type Node struct{ core *core.Core }

// Start runs a deliberator.
func Start(on bus.Port, config Config) *Node {
	d := &Node{}
	port := flushingPort{on, func() { d.core.Ledger.Flush() }}
	d.core = core.New(config.forCore(port), outputs(port, config))
	c := d.core
	c.Battery.Scale.InPercent = config.BatteryInPercent

	msgs.SkillsStatusTopic.Subscribe(port, func(s msgs.SkillsStatus) {
		c.Beliefs.EmergencyStop = s.EmergencyStop
		if len(config.Site.Skills) > 0 {
			c.Battery.ObserveDock(s.Dock)
		}
	})
	if config.Site.Reserve != nil {
		topic := msgs.BatteryTopic
		topic.Delivery = bus.Live // as a base may publish it
		topic.Subscribe(port, c.Battery.Observe)
	}
	if config.Team != nil {
		msgs.GossipTopic.Subscribe(port, c.OnGossip)
	}
	msgs.MissionAction.Serve(port, c.OnGoal)
	msgs.SubmitService.Serve(port, c.Intake.Submit)
	msgs.QuoteService.Serve(port, c.Intake.Quote)
	msgs.RosterService.Serve(port, c.Roster.Serve)
	msgs.AmendService.Serve(port, c.OnAmend)
	msgs.PauseService.Serve(port, c.OnPause)
	msgs.ModeService.Serve(port, c.OnMode)
	msgs.CloseService.Serve(port, c.OnClose)
	for _, delivery := range []bus.Delivery{bus.Latched, bus.Reliable} { // one for each kind of publisher
		topic := msgs.FireAlarmTopic
		topic.Delivery = delivery
		topic.Subscribe(port, c.Modes.OnAlarm)
	}
	msgs.ClearService.Serve(port, c.OnClear)
	msgs.ReplyService.Serve(port,
		func(r msgs.ReplyRequest, reply func(msgs.ReplyResponse)) { c.OnAnswer(r.Answer, reply) })
	msgs.AnswerTopic.Subscribe(port, func(answer msgs.Answer) {
		c.OnAnswer(answer, func(r msgs.ReplyResponse) { port.Log().Info(r.Message) })
	})
	msgs.TimeOfDayTopic.Subscribe(port, c.OnTimeOfDay)
	msgs.StatusTopic.Subscribe(port, c.OnStatus)
	port.Every(msgs.Cycle, c.Tick)
	return d
}

func (c Config) forCore(port bus.Port) core.Config {
	config := core.Config{
		Site: c.Site, SiteName: c.SiteName, Name: c.Name, Speed: cmp.Or(c.Speed, defaultSpeed),
		GiveUpAfter: cmp.Or(c.GiveUpAfter, new(task.DefaultGiveUpAfter)), Journal: c.Journal, Saved: c.Saved,
		Control: c.Control, Seed: c.Seed, Baseline: c.Experiment.Baseline, Audit: c.Experiment.Audit,
		Capacity: c.Capacity, Reach: c.Reach, Now: port.Now, Steady: c.Steady, Log: port.Log(),
	}
	if c.Team != nil {
		config.Team = &team.Config{Name: c.Name, Life: c.Team.Life, Mates: c.Team.Mates}
	}
	return config
}

func outputs(port bus.Port, config Config) (out core.Outputs) {
	out.Intention = msgs.IntentionTopic.Publisher(port)
	out.Decision = msgs.DecisionTopic.Publisher(port)
	out.SkillSwitch = msgs.SkillSwitchTopic.Publisher(port)
	out.Beliefs = msgs.BeliefsTopic.Publisher(port)
	out.Agenda = msgs.AgendaTopic.Publisher(port)
	out.Timetable = msgs.TimetableTopic.Publisher(port)
	out.Blackboard = msgs.BlackboardTopic.Publisher(port)
	out.Prompt = msgs.PromptTopic.Publisher(port)
	out.Loads = msgs.LoadsTopic.Publisher(port)
	out.Move = msgs.MoveTopic.Publisher(port)
	out.Control = msgs.ControlTopic.Publisher(port)
	out.Estimate = msgs.EstimateService.Client(port)
	if len(config.Site.Skills) > 0 {
		out.CallSkill = msgs.SkillAction.Client(port)
	}
	if config.Team != nil {
		out.Gossip = msgs.GossipTopic.Publisher(port)
		out.Team = msgs.TeamTopic.Publisher(port)
	}
	return out
}

// Fault says what keeps missions from being worked on. It is empty if nothing does.
func (d *Node) Fault() string { return d.core.Fault() }

// Loads returns the loads that are on the books.
func (d *Node) Loads() []msgs.Load {
	aboard, _ := d.core.Books.All()
	return aboard
}

// Tally says what meta-level control has cost and done so far.
func (d *Node) Tally() meta.Tally { return d.core.Meta.Tally() }

// Stop stops the robot and any skill, and starts a last write to the journal, for a deliberator
// that is about to end.
func (d *Node) Stop() {
	d.core.Executive.Stop()
	d.core.Ledger.Flush()
}
