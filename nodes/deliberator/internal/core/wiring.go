package core

import (
	"cmp"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/battery"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/closures"
	"github.com/milou-robot/milou/nodes/deliberator/internal/custody"
	"github.com/milou-robot/milou/nodes/deliberator/internal/deliberation"
	"github.com/milou-robot/milou/nodes/deliberator/internal/docks"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/hours"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/modes"
	"github.com/milou-robot/milou/nodes/deliberator/internal/negotiation"
	"github.com/milou-robot/milou/nodes/deliberator/internal/nextstep"
	"github.com/milou-robot/milou/nodes/deliberator/internal/pause"
	"github.com/milou-robot/milou/nodes/deliberator/internal/report"
	"github.com/milou-robot/milou/nodes/deliberator/internal/standing"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// defaultReach is the radius of a robot that is not described, in metres.
const defaultReach = 0.3

// Config is what a Core is told. Package deliberator's Config explains its fields.
type Config struct {
	Site        *site.Site
	SiteName    string
	Name        string
	Speed       float64
	Capacity    float64
	Reach       float64
	GiveUpAfter *time.Duration

	Journal ledger.Journal
	Saved   *ledger.Saved
	Team    *team.Config

	Control  meta.Settings
	Seed     uint64
	Baseline agenda.Baseline
	Audit    func(intention any)

	// Now is the bus's clock. Steady is nil, or a clock that is never set, which the deliberator then goes by.
	Now, Steady func() time.Duration
	Log         *zap.Logger
}

// Outputs holds the functions by which a Core acts on the world.
type Outputs struct {
	report.Topics
	Intention   func(msgs.Intention)
	SkillSwitch func(msgs.SkillSwitch)
	Control     func(msgs.Control)
	Estimate    func(msgs.EstimateRequest, func(msgs.EstimateResponse))

	// CallSkill is needed only if the site has skills.
	CallSkill bus.Pursuit[msgs.SkillGoal, msgs.SkillFeedback, msgs.SkillResult]

	// Gossip and Team are needed only in a team.
	Gossip func(msgs.Gossip)
	Team   func(msgs.Team)
}

// New returns a deliberator that has taken up what its journal held.
func New(config Config, out Outputs) *Core {
	c, saved := &Core{}, cmp.Or(config.Saved, &ledger.Saved{})
	c.wireBeliefs(config, saved.Head)
	c.wireLedger(config)
	rules := c.wireSources(config, len(saved.Goals) > 0)
	c.wireActing(config, out, rules)
	c.wireThinking(config, out)
	c.wireReporting(config, out)
	c.wireNotices(saved)
	c.wireStanding(config, out)

	if config.Team != nil {
		var kept []team.Kept
		for _, k := range saved.Team {
			if saved.Head.Site == config.SiteName {
				kept = append(kept, *k)
			}
		}
		c.Team.Join(*config.Team, kept, out.Gossip)
	}
	c.wireOrders()
	c.Pause.Follow()
	c.Modes.Follow()
	c.Closures.Follow()
	c.Missions.Resume(saved, config.SiteName, c.enqueue)
	c.dayInDoubt = c.Beliefs.Day.InDoubt()
	return c
}

func (c *Core) wireBeliefs(config Config, head ledger.Head) {
	written := head.Clock + head.Ahead
	steady := clock.New(config.Now, config.Now, head.Clock, head.Ahead)
	if config.Steady != nil { // it goes on from the last write, and the time of day tells how long ago that was
		steady = clock.New(config.Steady, config.Now, config.Steady(), written-config.Steady())
	}
	day := clock.NewDay(steady, cmp.Or(config.Site.TimeZone, time.UTC), head.TimeOfDay(), written)
	open := hours.New(config.Site, steady, day)
	c.Beliefs = beliefs.Beliefs{
		Clock: steady, Day: day, Hours: open, Site: config.Site, Travel: travel.New(config.Speed, open),
		Mode: msgs.ModeWork, GiveUpAfter: config.GiveUpAfter, Capacity: config.Capacity, Docked: head.Docked &&
			config.Site.Reserve != nil,
	}
	c.Beliefs.Travel.Directed = config.Site.Directed()
}

func (c *Core) wireNotices(saved *ledger.Saved) {
	robot := c.Missions.RobotName()
	changed := func(event string) {
		c.Agenda.Invalidate()
		c.Reporter.Changed()
		for _, m := range c.Missions.All() {
			m.Recheck = m.Recheck || m.Forecast.Unscheduled != ""
		}
		c.Events.Post(events.Event{Text: event, Routine: true, News: events.Amendment})
	}

	c.Board.Init(robot, saved.Notices, c.Ledger.PutNotice)
	c.Books.Deps = custody.Deps{
		Robot: robot, Beliefs: &c.Beliefs, Board: &c.Board, Missions: &c.Missions, Elsewhere: c.Team.Loads,
		OnChange: changed,
	}
	c.Modes = modes.Switch{Robot: robot, Beliefs: &c.Beliefs, Board: &c.Board, OnChange: func(event string) {
		c.Events.Take() // a review follows in any case, and what came before is no longer its cause
		changed(event)
	}}
	c.Closures = closures.Keeper{
		Robot: robot, Beliefs: &c.Beliefs, Board: &c.Board,
		OnChange: func(event string) {
			c.Agenda.ReviseAll()
			changed(event)
		},
	}
	c.Pause = pause.Switch{
		Robot: robot, Beliefs: &c.Beliefs, Board: &c.Board, OnChange: changed,
		Robots: func() []string {
			if !c.Team.Joined() {
				return []string{robot}
			}
			status := c.Team.Status()
			return slices.Concat(status.Robots, status.Silent)
		},
	}
}

func (c *Core) wireLedger(config Config) {
	c.Ledger = ledger.Ledger{
		Journal: config.Journal, Now: c.Beliefs.Now,
		Head: func() ledger.Head {
			stamp := c.Beliefs.Day.Stamp()
			last, ahead := c.Beliefs.State()
			return ledger.Head{
				Site: config.SiteName, Clock: last, Ahead: ahead, Docked: c.Beliefs.Docked, Day: stamp,
			}
		},
		OnFailure: func(err error) {
			config.Log.Error("the journal cannot be written", zap.Error(err))
			c.Missions.RejectUnacknowledged(err)
			if c.Executive.Occupied() {
				c.Executive.StopDriving()
			}
			c.Events.Remind("the journal can be written again") // no review begins until it can
		},
	}
}

// wireSources stacks the sources of steps. A policy is for one robot that starts afresh.
func (c *Core) wireSources(config Config, resuming bool) nextstep.Rules {
	deps := nextstep.Deps{
		Beliefs: &c.Beliefs, Events: &c.Events, Missions: &c.Missions, Reporter: &c.Reporter,
		Executive: &c.Executive, Battery: &c.Battery, Agenda: &c.Agenda,
	}
	rules := nextstep.Rules{Source: nextstep.Timetable{Deps: deps}, Deps: deps, Team: &c.Team, Ready: c.Ready}
	c.Source = rules
	if config.Site.Policy != nil && config.Team == nil && !resuming {
		c.Source = nextstep.NewPolicy(config.Site.Policy, rules, deps)
	}
	return rules
}

func (c *Core) wireActing(config Config, out Outputs, rules nextstep.Rules) {
	c.Missions.Init(missions.Deps{
		Beliefs: &c.Beliefs, Ledger: &c.Ledger, Log: config.Log, Reporter: &c.Reporter, Source: c.Source,
		Robot: config.Name, InTeam: config.Team != nil, NewGoalMission: rules.NewGoalMission,
		Uninterruptible: c.Executive.Uninterruptible, BeforeChange: c.Agenda.Invalidate, Books: &c.Books,
		OnChange: func(id string) {
			if config.Team == nil { // a team's roster is its table
				c.Roster.Touch(id)
			}
		},
		OnRevised: func(m *missions.Mission) { c.review(m, "changed") },
		OnRoundEnd: func(m *missions.Mission, event string) {
			c.Team.Lead.Release(m)
			c.Executive.Release(m, event)
		},
	})
	c.Executive.Init(executive.Deps{
		Beliefs: &c.Beliefs, Events: &c.Events, Ledger: &c.Ledger, Missions: &c.Missions, Source: c.Source,
		Reporter: &c.Reporter, Meta: &c.Meta, Timetable: c.Agenda.View(), MateWorking: c.Team.Working,
		MateHalted: c.Team.Halted,
		Intend:     out.Intention, SwitchSkills: out.SkillSwitch, CallSkill: out.CallSkill,
	})
	c.Battery = battery.Monitor{
		Beliefs: &c.Beliefs, Events: &c.Events, Ledger: &c.Ledger, Log: config.Log, Executive: &c.Executive,
	}
	c.Berths = berths.Register{
		Robot: config.Name, Reach: cmp.Or(config.Reach, defaultReach), Beliefs: &c.Beliefs,
	}
	if config.Team != nil {
		c.Berths.InTeam, c.Berths.Expected = true, config.Team.Mates
	}
	c.Battery.Docks = docks.NewQueue(&c.Beliefs, &c.Berths, c.Battery.Gauge)
}

func (c *Core) wireStanding(config Config, out Outputs) {
	deps := standing.Deps{
		Beliefs: &c.Beliefs, Berths: &c.Berths, Executive: &c.Executive, Estimate: out.Estimate,
		Adopt: c.Deliberation.Adopt,
	}
	c.Attendant = battery.Attendant{Battery: &c.Battery, Executive: &c.Executive, Adopt: deps.Adopt}
	c.Parker = standing.Parker{Deps: deps, Allowance: c.parkingAllowance}
	c.Evacuator = standing.Evacuator{Deps: deps, Log: config.Log, Undocking: c.Battery.Leaving}
}

func (c *Core) wireThinking(config Config, out Outputs) {
	c.Meta.Init(metalevel.Deps{
		Clock: c.Beliefs.Clock, Events: &c.Events, Timetable: c.Agenda.Features(), Executive: &c.Executive,
		Publish: out.Control, Settings: config.Control, Seed: config.Seed, Audit: config.Audit != nil,
	})
	c.Team.Init(negotiation.Deps{
		Robot: config.Name, Log: config.Log, Beliefs: &c.Beliefs, Events: &c.Events, Ledger: &c.Ledger,
		Missions: &c.Missions, Reporter: &c.Reporter, Meta: &c.Meta, Executive: &c.Executive, Agenda: &c.Agenda,
		Board: &c.Board, Books: &c.Books, Ready: c.Ready, Fault: c.Fault, OnChange: c.Roster.Touch,
		Accept: func(goal msgs.MissionGoal, help *missions.Help, f missions.Follower) { c.accept(goal, help, f) },
		Amend:  func(m *missions.Mission, request msgs.AmendRequest) { c.amend(m, request) },
	})
	c.Agenda.Init(agenda.Deps{
		Beliefs: &c.Beliefs, Events: &c.Events, Missions: &c.Missions, Source: c.Source, Reporter: &c.Reporter,
		Meta: &c.Meta, Executive: &c.Executive, Battery: &c.Battery,
		Estimate: out.Estimate, AnswerOffer: c.Team.Helper.Answer, Baseline: config.Baseline,
	})
	c.Deliberation = deliberation.Loop{
		JournalFailed: func() bool { return c.Ledger.Fault() != nil },
		Beliefs:       &c.Beliefs, Events: &c.Events, Missions: &c.Missions, Source: c.Source, Meta: &c.Meta,
		Executive: &c.Executive, Battery: &c.Battery, Agenda: &c.Agenda, Reporter: &c.Reporter,
		Reasons: report.Reasons{Beliefs: &c.Beliefs, Timetable: c.Agenda.View()},
		Ready:   c.Ready, Audit: config.Audit,
	}
}

func (c *Core) wireReporting(config Config, out Outputs) {
	c.Reporter = report.Reporter{
		Robot: config.Name, Log: config.Log, Topics: out.Topics, Beliefs: &c.Beliefs, Missions: &c.Missions,
		Executive: &c.Executive, Timetable: c.Agenda.View(), Events: &c.Events, Meta: &c.Meta, Source: c.Source,
		Books: &c.Books, Fault: c.Fault, Refuge: c.Evacuator.Refuge,
		ShowTeam: func(header msgs.Header) {
			if c.Team.Joined() {
				status := c.Team.Status()
				status.Header = header
				out.Team(status)
			}
		},
	}
}
