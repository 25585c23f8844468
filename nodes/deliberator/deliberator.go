// Package deliberator is the node that decides what to do next. It is a BDI
// agent. Its beliefs come from the navigator, its desires are missions, and its
// intention is one step of one of them. It does not think all the time: the
// navigator's satisfaction and adequacy tell it when.
//
// Within, it follows the AMSIA architecture. Events and objectives stand on
// blackboards, knowledge sources plan and achieve the objectives, and one feasible
// timetable holds all that is to be done.
//
// Above that, meta-level control decides how much to think. In a team it bids for missions,
// and negotiates for other robots' parts in its own.
//
// It knows the site's places and skills. It may not know routes, sensors, or the
// truth about the world.
package deliberator

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// lease is how long an intention outlives the deliberator. It is renewed every
// cycle, so this rides through one lost renewal.
const lease = 250 * time.Millisecond

// silence is how long the navigator may say nothing before it counts as gone.
const silence = time.Second

// defaultSpeed is that of a robot that is not described, in m/s.
const defaultSpeed = 0.5

// Config is what a deliberator is told.
type Config struct {
	Site *site.Site

	// Speed is the robot's top speed in m/s, for the first rough answers. It may be 0.
	Speed float64

	// GiveUpAfter is how long a goal may stay unreachable. It is above 0, and
	// may change between the bus's calls.
	GiveUpAfter *time.Duration

	// Journal keeps the missions, and Saved is what it held at the start. Both may
	// be nil. Missions that were saved under another SiteName are not resumed.
	Journal  Journal
	Saved    *Saved
	SiteName string

	Strategy Strategy

	// Control is that of the meta-level, whose random choices follow from Seed. With Audit,
	// news that is passed over is still thought through, for the tally alone.
	Control meta.Settings
	Seed    uint64
	Audit   bool

	// Name is the robot's. It may be empty unless there is a Team, which may be nil.
	Name string
	Team *Team
}

// Node is the running deliberator.
type Node struct {
	Config
	outlets
	port   bus.Port
	clock  clock
	ledger ledger

	// Beliefs.
	status   msgs.NavigatorStatus // the latest
	statusAt time.Duration
	heard    bool // there has been a status
	at       int  // the place that the robot last arrived at, while it stays there
	moved    bool // since the deliberator started
	travel   *travel.Table
	power    power
	stopped  bool // the emergency stop is latched

	// Desires.
	desires []*mission // in the order of arrival; with some that have just ended
	byID    map[string]*mission
	nodes   int // in their tasks
	order   uint64
	lapseAt time.Duration // none runs out of time before then
	history history

	reasoners []*mission // those of goals
	guide     *guide     // nil unless a policy is followed
	intricate []*mission // those that are help, or not plain
	team      *team.Member
	scouts    []scout

	// The timetable.
	world         schedule.World
	tour          *schedule.Tour
	jobs          []*schedule.Job // in it or not
	stale         bool            // it needs a refresh
	timedAt       time.Duration
	pressure      pressure
	topImportance float64    // of any pending mission
	untold        []*mission // whose outlook has changed

	// Control.
	meta       metalevel
	events     events
	arrivals   []*mission // wait for a place
	review     *review    // in hand, or nil
	search     *schedule.Search
	survey     *question // for the optimiser, or nil
	unsurveyed bool
	credit     int // the steps of search that new missions have earned
	quota      int // the work at which thinking stops for this cycle
	searches   uint64
	rotation   int
	wakeAt     time.Duration
	wakeFor    string
	arriveBy   float64

	// Action.
	intention *intention     // nil between steps
	sent      msgs.Intention // the last; renewed while its step is intended
	floor     *mission       // whose step has just been done
	floorStep int
	doneText  string     // the event of that
	wentOn    bool       // what is tied to it has been looked for
	hungUp    *intention // whose skill has yet to stop
	hungUpAt  time.Duration
	busyAt    time.Duration    // when there was last an intention
	resting   string           // why there is none
	spared    msgs.SkillSwitch // the last
	showAt    time.Duration    // when beliefs and agenda are next published
	boardOld  bool             // a mission has moved on since the blackboard was
}

type outlets struct {
	intend       func(msgs.Intention)
	announce     func(msgs.Decision)
	switchSkills func(msgs.SkillSwitch)
	confide      func(msgs.Beliefs)
	listAgenda   func(msgs.Agenda)
	listTimes    func(msgs.Timetable)
	listBoard    func(msgs.Blackboard)
	listTeam     func(msgs.Team)
	publishMove  func(msgs.Move)
	tellChoice   func(msgs.Control)
	estimate     func(msgs.EstimateRequest, func(msgs.EstimateResponse))
	callSkill    bus.Pursuit[msgs.SkillGoal, msgs.SkillFeedback, msgs.SkillResult]
}

// Start runs a deliberator.
func Start(port bus.Port, config Config) *Node {
	d := &Node{
		Config: config,
		outlets: outlets{
			intend:       msgs.IntentionTopic.Publisher(port),
			announce:     msgs.DecisionTopic.Publisher(port),
			switchSkills: msgs.SkillSwitchTopic.Publisher(port),
			confide:      msgs.BeliefsTopic.Publisher(port),
			listAgenda:   msgs.AgendaTopic.Publisher(port),
			listTimes:    msgs.TimetableTopic.Publisher(port),
			listBoard:    msgs.BlackboardTopic.Publisher(port),
			publishMove:  msgs.MoveTopic.Publisher(port),
			tellChoice:   msgs.ControlTopic.Publisher(port),
			estimate:     msgs.EstimateService.Client(port),
		},
		port:    port,
		clock:   clock{source: port.Now},
		ledger:  ledger{journal: config.Journal},
		travel:  travel.New(cmp.Or(config.Speed, defaultSpeed)),
		byID:    map[string]*mission{},
		history: history{byID: map[string]*past{}, lastNamed: map[string]string{}},
		sent:    msgs.Intention{Stay: true},
		lapseAt: never, wakeAt: never, arriveBy: schedule.Never, quota: thought, stale: true,
	}
	d.world = schedule.World{Start: travel.Robot, Travel: d.travel.Leg}
	d.tour = schedule.New(&d.world)
	d.meta.controller, d.meta.watcher.Commitment = meta.NewController(d.Control, d.Seed), d.Control.Commitment

	if len(d.Site.Skills) > 0 {
		d.callSkill = msgs.SkillAction.Client(port)
		msgs.SkillsStatusTopic.Subscribe(port, func(s msgs.SkillsStatus) { d.stopped = s.EmergencyStop })
	}
	if d.Site.Reserve != nil {
		battery := msgs.BatteryTopic
		battery.Delivery = bus.Live // as a base may publish it
		battery.Subscribe(port, d.gauge)
	}
	if d.Saved != nil {
		d.clock.last, d.clock.ahead = d.Saved.head.Clock, d.Saved.head.Gain
	}
	if d.Team != nil {
		d.joinTeam(d.Saved)
	} else if d.Site.Policy != nil && (d.Saved == nil || len(d.Saved.goals) == 0) {
		d.guide = &guide{Policy: d.Site.Policy, come: map[string]bool{}}
	}
	if d.Saved != nil {
		d.resume(d.Saved)
	}
	d.statusAt, d.busyAt = d.clock.now()-2*silence, d.clock.now()

	msgs.MissionAction.Serve(port, d.desire)
	msgs.AmendService.Serve(port, d.amend)
	msgs.StatusTopic.Subscribe(port, d.believe)
	port.Every(msgs.Cycle, d.tick)
	return d
}

// Fault says what keeps missions from being worked on. It is empty if nothing does.
func (d *Node) Fault() string {
	switch now := d.clock.now(); {
	case d.ledger.fault != nil:
		return "the journal cannot be written: " + d.ledger.fault.Error()
	case d.silent(now):
		return "the navigator is silent; start it, in the same namespace"
	case d.team != nil && d.team.Fault() != "":
		return d.team.Fault()
	default:
		return d.powerFault(now)
	}
}

func (d *Node) silent(now time.Duration) bool { return now-d.statusAt > silence }

// Stop stops the robot and any skill, and starts a last write to the journal, for a
// deliberator that is about to end.
func (d *Node) Stop() {
	if i := d.intention; i != nil {
		d.drop()
		d.ledger.note(i.mission)
	}
	d.spare()
	d.flush()
}

func (d *Node) tick() {
	now := d.clock.now()
	d.quota = d.world.Work + thought
	if d.intention != nil {
		d.busyAt = now
	}

	d.repay()
	d.act(now)
	d.expire(now)
	d.reason(now)
	d.think(now)
	d.cooperate(now)

	if i := d.intention; i != nil && i.phase == driving {
		d.intend(d.sent)
	}
	d.spare()
	d.tell()
	if now >= d.showAt {
		d.show(now)
	}
	d.flush()
}

// believe takes in the navigator's word on the present intention.
func (d *Node) believe(status msgs.NavigatorStatus) {
	i, now := d.intention, d.clock.now()
	if r := d.review; r != nil && !r.question.answered && d.silent(now) {
		d.ask(r.question, now, patience) // the question may have been lost with the navigator
	}
	d.seize(status.Opportunities)
	d.status, d.statusAt, d.heard = status, now, true

	if i != nil && i.phase == driving && status.IntentionID == d.sent.ID {
		d.follow(now, i, status)
		d.flush()
	}
}

func (d *Node) decide(decision msgs.Decision, s step) {
	decision.Header = msgs.Header{Stamp: d.port.Now()}
	decision.Mission, decision.Step = s.mission.name, s.String()

	d.port.Log().Info(decision.Outcome,
		zap.String("step", decision.Step), zap.String("reason", decision.Reason))
	d.announce(decision)
	d.showAt = 0
}

// tellMove publishes a change in the state of a mission.
func (d *Node) tellMove(m *mission, move msgs.Move) {
	move.Header, move.ID, move.Mission = msgs.Header{Stamp: d.port.Now()}, m.id, m.name
	move.Lead, move.Progress, d.boardOld = m.lead(), m.progress(), true
	if move.Kind == msgs.MoveTake {
		move.Task, move.Goals = task.Own(m.goal.Task, d.Name), m.goal.Goals
	}
	if !m.chore {
		d.publishMove(move)
	}
}
