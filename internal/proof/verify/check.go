package verify

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

// checker asks questions of as much of a system's graph as has been found. A run that it finds is real.
// Finding no run proves nothing until the graph is complete.
type checker struct {
	system *transition.System
	graph  *modelcheck.Graph

	facts    []*fact
	own, all int // the most beliefs of any agent so far, without its sensed beliefs and with them
}

// fact is an atomic proposition: a test, and the states that pass it.
type fact struct {
	test transition.Test
	set  modelcheck.Set
}

func newChecker(system *transition.System) *checker {
	return &checker{system: system, graph: modelcheck.New(system)}
}

// track returns a fact whose test is applied to each state. Call it before the graph grows.
func (c *checker) track(test transition.Test) *fact {
	c.facts = append(c.facts, &fact{test: test})
	return c.facts[len(c.facts)-1]
}

// grow expands the graph to about size states, and reports whether it could grow further.
func (c *checker) grow(size int, o Options) (more bool) {
	const stride = 50_000

	for more = true; more; {
		more = c.graph.Grow(min(c.graph.States()+stride, size))
		c.label()
		if o.Progress != nil {
			o.Progress(min(c.graph.States(), o.Limit), o.Limit)
		}
		if c.graph.States() > size {
			break
		}
	}
	return more
}

// label applies every test to the states that are new.
func (c *checker) label() {
	for number := len(c.facts[0].set); number < c.graph.States(); number++ {
		state := c.system.Peek(c.graph.State(number))
		for _, f := range c.facts {
			f.set = append(f.set, f.test(state))
		}
		if c.system.Rules != nil {
			own, all := c.system.Beliefs(state)
			c.own, c.all = max(c.own, own), max(c.all, all)
		}
	}
}

// reach returns a shortest run to a state of which a fact is true, or is false.
func (c *checker) reach(f *fact, truth bool) *modelcheck.Run {
	if !slices.Contains(f.set, truth) {
		return nil
	}
	return c.graph.Reach(func(state int) bool { return f.set[state] == truth }, nil)
}

// end is like reach, but for a state in which a run may end.
func (c *checker) end(f *fact, truth bool) *modelcheck.Run {
	return c.graph.Reach(func(state int) bool { return f.set[state] == truth && c.graph.Ends(state) }, nil)
}

var (
	failed  = transition.AnyMission(func(m *transition.Mission) bool { return m.Status == transition.Failed })
	pending = transition.AnyMission(func(m *transition.Mission) bool { return !m.Over() })
)

// prepare returns the check of a property, to be made after the graph has grown.
func (c *checker) prepare(p scenario.Property) func(*Finding) {
	switch p.Kind {
	case scenario.Missions:
		return c.missions()
	case scenario.Maintenance:
		stranded := c.track(transition.Stranded)
		timed := c.system.MayDelayCharging()
		return func(f *Finding) {
			c.decide(f, c.reach(stranded, true), Fails, Holds)
			switch {
			case c.system.Floors[0].Dock == transition.None:
				f.Verdict = Holds
			case timed && f.Verdict != Fails:
				cause := "A door that shuts briefly"
				if len(c.system.Assume.LiftsMayPause) > 0 {
					cause = "A lift or a door that fails briefly"
				}
				f.Verdict, f.Remark = Unknown, cause+" can keep the robot from its dock,"+
					" and whether the charge then lasts is a matter of time."
			}
		}
	}

	condition := c.track(c.system.Test(p.Condition))
	switch p.Kind {
	case scenario.Always:
		return func(f *Finding) { c.decide(f, c.reach(condition, false), Fails, Holds) }
	case scenario.AfterEvery:
		return func(f *Finding) { c.decide(f, c.end(condition, false), Fails, Holds) }
	case scenario.AfterSome:
		return func(f *Finding) { c.decide(f, c.end(condition, true), Holds, Fails) }
	default:
		return func(f *Finding) { c.eventually(p.Within, condition.set, f) }
	}
}

func (c *checker) missions() func(*Finding) {
	lost, over := c.track(failed), c.track(func(s *transition.State) bool { return !pending(s) })
	return func(f *Finding) {
		run := c.reach(lost, true)
		if run == nil {
			run = c.graph.Avoid(over.set)
		}
		c.decide(f, run, Fails, Holds)
	}
}

func (c *checker) eventually(within int, set modelcheck.Set, f *Finding) {
	run := c.graph.Avoid(set)
	if within > 0 {
		if long := c.graph.Exceed(within, set); long != nil &&
			(run == nil || run.Loop != nil || len(long.Lead) < len(run.Lead)) {
			run = long
		}
	}
	c.decide(f, run, Fails, Holds)
	if f.Verdict == Holds {
		f.Steps = bounded(c.graph.Most(modelcheck.Step, set))
	}
}

// decide gives a finding the verdict found if there is a run, and the verdict none if there can be no
// run.
func (c *checker) decide(f *Finding, run *modelcheck.Run, found, none Verdict) {
	if run == nil {
		if c.graph.Complete() {
			f.Verdict = none
		}
		return
	}

	f.Verdict, f.lead, f.loop = found, c.system.Events(c.graph, run.Lead), c.system.Events(c.graph, run.Loop)
	f.Run, f.Loop = c.tell(f.lead), c.tell(f.loop)
	if len(f.lead)+len(f.loop) == 0 {
		f.Run = []string{"It is so from the start."}
	}
}

func (c *checker) tell(events []transition.Event) (lines []string) {
	for i := range events {
		if line := c.system.Tell(&events[i]); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// architecture answers the paper's two questions: whether beliefs stay consistent, and whether any goal
// is dropped unachieved.
func (c *checker) architecture(inconsistent, dropped *fact) []Finding {
	consistent := Finding{Property: "beliefs stay consistent", Verdict: Unknown}
	c.decide(&consistent, c.reach(inconsistent, true), Fails, Holds)
	if len(c.system.Rules.Exclusive) == 0 {
		consistent.Verdict = Holds // to believe a literal is to drop its opposite
	}
	if last := len(consistent.lead) - 1; last >= 0 {
		for _, m := range consistent.lead[last].After.Missions {
			if clash, some := c.system.Rules.Clash(&m.Mind); some {
				consistent.Run = append(consistent.Run, "But "+text.List(c.system.Rules.Names(clash), "and")+
					" exclude each other.")
			}
		}
	}

	kept := Finding{Property: "no goal is dropped unachieved", Verdict: Unknown}
	c.decide(&kept, c.reach(dropped, true), Fails, Holds)
	return []Finding{consistent, kept}
}

func (c *checker) resources() *Resources {
	r := &Resources{
		Cycles: bounded(c.graph.Most(modelcheck.Step, nil)), Messages: new(0), Beliefs: c.all, Own: c.own,
	}
	tells := func(a apl.Action) bool { return a.Tells != apl.None }
	if rules := c.system.Rules; rules != nil && slices.ContainsFunc(rules.Actions, tells) {
		r.Messages = bounded(c.graph.Most(modelcheck.Message, nil))
	}
	return r
}

func bounded(count int) *int {
	if count == modelcheck.Unbounded {
		return nil
	}
	return &count
}

// Trade is one point of the trade-off between memory and time: how soon the missions can be achieved by
// agents that hold at most Beliefs beliefs of their own.
type Trade struct {
	Beliefs int     `json:"beliefs"`
	Verdict Verdict `json:"possible"`
	Cycles  int     `json:"cycles,omitempty"`
}

// tradeOff tries bounds on beliefs from 0 up, until a bound makes no agent forget.
func tradeOff(l *transition.Layout, o Options) (trades []Trade) {
	for bound, binds := 0, true; binds; bound++ {
		system, _ := transition.New(l, l.Site.Rules, bound) // New has succeeded already, without a bound
		c := newChecker(system)
		t := Trade{Beliefs: bound, Verdict: Unknown}
		achieved := c.track(func(s *transition.State) bool { return !pending(s) && !failed(s) })
		c.grow(o.Limit, o)
		if !c.graph.Complete() {
			return append(trades, t)
		}

		cycles, some := c.graph.Fewest(achieved.set)
		t.Verdict, t.Cycles = Fails, cycles
		if some {
			t.Verdict = Holds
		}
		trades = append(trades, t)
		binds = c.own > bound
	}
	return trades
}
