// Package synthesis derives a policy for a scenario's missions, and evaluates a given policy. It presents
// the scenario to package agents as a task environment. It knows no deadline, obstacle or person.
package synthesis

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/proof/agents"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/proof/verify"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// DefaultLimit is the default limit on states.
const DefaultLimit = 300_000

// Options say what policy is wanted.
type Options struct {
	// Best asks for the highest expected utility, in place of certain success.
	Best bool

	// Memory bounds the number of the policy's states, unless it is 0. Reactive asks for a policy whose
	// next state depends on the last percept alone.
	Memory   int
	Reactive bool

	Limit int // the most states that are searched
}

// The verdicts.
const (
	Succeeds = "succeeds" // the policy succeeds whatever the world does
	MayFail  = "may fail"
	NoPolicy = "no policy"
	Unknown  = "unknown"
)

// Report is the result of a synthesis or an evaluation.
type Report struct {
	Verdict string `json:"verdict"`

	// Reason says why the verdict is unknown, if that is not the limit on states.
	Reason string `json:"reason,omitempty"`

	Policy *policy.Policy `json:"-"`
	States []string       `json:"policy,omitempty"`
	File   string         `json:"file,omitempty"`

	// Chance and Utility are nil unless every mishap has a stated chance. Utility is also nil if a run may
	// never end.
	Chance  *float64 `json:"chance,omitempty"`
	Utility *float64 `json:"utility,omitempty"`

	// Mishaps are doors, lifts and skills by which the world can defeat every policy. Run is a run in which the
	// policy fails.
	Mishaps []string `json:"mishaps,omitempty"`
	Run     []string `json:"run,omitempty"`

	Assumed   []string `json:"assumed"`
	Unchecked []string `json:"unchecked"`

	options Options
}

// prepare returns the domain of a scenario, and the start of its report. If the domain is nil, the report or
// the error is final.
func prepare(s *scenario.Scenario) (*domain, *Report, error) {
	if at := slices.IndexFunc(s.Missions, func(m scenario.Mission) bool { return len(m.Goals) > 0 }); at >= 0 {
		return nil, nil, fmt.Errorf(`mission %s has a goal, and its rules already say what to do;`+
			` give it a task, or use "milou verify"`, s.Missions[at].Name)
	}
	for _, m := range s.Missions {
		if slices.ContainsFunc(m.Task, func(node msgs.TaskNode) bool { return node.When != "" }) {
			return nil, nil,
				fmt.Errorf(`a method of mission %s has a condition, and a policy would choose in its place;`+
					` remove "when", or use "milou verify"`, m.Name)
		}
	}
	l, err := transition.NewLayout(s)
	if errors.Is(err, floorplan.ErrOneWay) {
		none := []string{}
		return nil, &Report{Verdict: Unknown, Reason: err.Error(), Assumed: none, Unchecked: none}, nil
	}
	if err != nil {
		return nil, nil, err
	}

	r := &Report{Assumed: verify.Assumed(l), Unchecked: verify.Deadlines(l)}
	for _, m := range s.Missions {
		if m.Repeats() && m.Times != 1 {
			r.Unchecked = append(r.Unchecked, "any round of mission "+m.Name+" but the first")
		}
	}
	for _, p := range s.Properties {
		if p.Within > 0 || p.Kind == scenario.AfterSome {
			r.Unchecked = append(r.Unchecked, p.String())
		}
	}
	if s.Site.Reserve != nil {
		r.Unchecked = append(r.Unchecked, "whether a charge lasts while the robot is beyond a door that may shut")
		if len(s.Assume.LiftsMayStop) > 0 {
			r.Unchecked[len(r.Unchecked)-1] += ", or a lift that may stop"
		}
	}
	r.Unchecked = append(r.Unchecked, "geometry: obstacles, people, and getting lost")
	return newDomain(l), r, nil
}

// mishaps returns the doors and lifts that may shut, the skills that may fail, and the places that may
// refuse.
func (g *domain) mishaps() (names []string) {
	for door := range (g.MayClose &^ g.Closed).All {
		names = append(names, g.Door(door).Name)
	}
	return slices.Concat(names, slices.Sorted(maps.Keys(g.Assume.MayFail)), g.Assume.MayRefuse)
}

// unrated returns the mishaps that have no stated chance.
func (g *domain) unrated() []string {
	return slices.DeleteFunc(g.mishaps(), func(name string) bool {
		_, stated := g.Assume.Chances[name]
		return stated
	})
}

// Derive seeks a policy for a scenario with one robot.
func Derive(s *scenario.Scenario, o Options) (*Report, error) {
	g, r, err := prepare(s)
	if g == nil {
		return r, err
	}
	r.options = o
	if o.Best && len(g.unrated()) > 0 {
		return nil, fmt.Errorf(`the best policy depends on how likely each mishap is;`+
			` under "assume", give "chances" for %s, as in {%s: 10%%}`,
			text.List(g.unrated(), "and"), g.unrated()[0])
	}

	if r.refuteByDoors(g, o) {
		return r, nil
	}

	w, agent, err := g.search(o)
	switch {
	case err != nil || agent != nil && len(agent.Action) > policy.MaxStates:
		r.Verdict = Unknown
	case agent == nil:
		r.Verdict = NoPolicy
		r.explain(g)
	default:
		r.assess(w, w.policy(agent), agent)
	}
	return r, nil
}

// search looks among fewer policies first, where that is quicker or suits the release times. A policy
// that is found there is still sound. Only the search among all policies can show that there is none.
func (g *domain) search(o Options) (*world, *agents.Agent, error) {
	staggered := slices.ContainsFunc(g.Missions, func(m scenario.Mission) bool {
		return m.Release != g.Missions[0].Release
	})
	brief := o
	brief.Limit /= 10

	for _, v := range []variant{{byRelease: staggered}, {byRelease: staggered, narrow: true}} {
		if o.Best {
			break
		}
		w := newWorld(g, v)
		agent, err := w.solve(brief)
		if agent != nil || err == nil && !v.byRelease && !v.narrow {
			return w, agent, nil
		}
		brief.Limit = o.Limit
	}

	w := newWorld(g, variant{})
	agent, err := w.solve(o)
	return w, agent, err
}

// refuteByDoors reports whether the world wins by shutting doors at the start, in a scenario that is too
// large to find that out by search. If so, it puts the doors in the report.
func (r *Report) refuteByDoors(g *domain, o Options) bool {
	loses := func(shut regions.Doors) int {
		return slices.IndexFunc(g.Errands, func(e *transition.Errand) bool {
			return g.failsIfShut(e, shut|g.Closed)
		})
	}
	shut := g.MayClose &^ g.Closed
	if o.Best || !g.Checks(scenario.Missions) || loses(shut) < 0 {
		return false
	}
	if w := newWorld(g, variant{}); !errors.Is(w.fits(o.Limit/10), agents.ErrTooLarge) {
		return false
	}

	for door := range shut.All {
		if loses(shut&^(1<<door)) >= 0 {
			shut &^= 1 << door
		} else {
			r.Mishaps = append(r.Mishaps, g.Door(door).Name)
			r.Run = append(r.Run, "The world shuts "+g.Door(door).String()+" at the start.")
		}
	}
	r.Verdict = NoPolicy
	r.Run = append(r.Run, "There is no way to all that "+g.Errands[loses(shut)].Name+" needs.")
	return true
}

// fits returns agents.ErrTooLarge if a search of the world needs more than limit states.
func (w *world) fits(limit int) error {
	_, err := agents.Synthesise(w, w.task(), limit)
	return err
}

func (w *world) solve(o Options) (*agents.Agent, error) {
	switch {
	case o.Memory > 0 || o.Reactive:
		return agents.Bounded(w, w.task(), agents.Bound{States: o.Memory, Reactive: o.Reactive, Sure: !o.Best},
			o.Limit)
	case o.Best:
		return agents.Optimal(w, o.Limit)
	default:
		return agents.Synthesise(w, w.task(), o.Limit)
	}
}

// explain finds how the world wins: a minimal set of mishaps, and a run in which they defeat the policy
// that is likeliest to succeed. It finds nothing if only a bound on memory is in the way.
func (r *Report) explain(g *domain) {
	var spared []string
	wins := func(spared []string) bool {
		w := newWorld(g, variant{spared: spared})
		agent, err := agents.Synthesise(w, w.task(), r.options.Limit)
		return agent == nil && err == nil
	}
	if (r.options.Memory > 0 || r.options.Reactive) && !wins(nil) {
		return
	}

	for _, name := range g.mishaps() {
		if wins(append(spared, name)) {
			spared = append(spared, name)
		} else {
			r.Mishaps = append(r.Mishaps, name)
		}
	}
	w := newWorld(g, variant{spared: spared, successOnly: true})
	if agent, err := agents.Optimal(w, r.options.Limit); err == nil {
		r.Run = w.describeRun(agents.Evaluate(w, w.task(), agent))
	}
}

// Evaluate follows all the runs of a policy in a scenario with one robot.
func Evaluate(s *scenario.Scenario, p *policy.Policy) (*Report, error) {
	g, r, err := prepare(s)
	if g == nil {
		return r, err
	}
	w := newWorld(g, variant{})
	agent, err := w.agent(p)
	if err == nil {
		r.assess(w, p, agent)
	}
	return r, err
}

func (r *Report) assess(w *world, p *policy.Policy, agent *agents.Agent) {
	e := agents.Evaluate(w, w.task(), agent)
	r.Verdict, r.Policy, r.States = Succeeds, p, describe(p)
	if !e.Succeeds {
		r.Verdict, r.Run = MayFail, w.describeRun(e)
	}
	if len(w.unrated()) > 0 {
		return
	}
	r.Chance = new(math.Round(1e6*e.Chance) / 1e6)
	if !math.IsInf(e.Utility, 0) {
		r.Utility = new(math.Round(1e4*e.Utility)/1e4 + 0)
	}
}

// policy converts an agent to a policy, which has names in place of numbers.
func (w *world) policy(agent *agents.Agent) *policy.Policy {
	p := &policy.Policy{Start: w.Robot.Start.Point, Floor: w.Robot.Floor}
	for door := range w.Dividing {
		p.Doors = append(p.Doors, w.Door(door).Name)
	}
	for _, m := range w.Missions {
		p.Missions = append(p.Missions, m.Name)
		p.LastRelease = max(p.LastRelease, m.Release)
	}

	situations := agents.Situations(w, w.task(), agent)
	away := func(state int) bool { return !w.within(w.states[state].spot, w.floor.Dock) }
	for state, action := range agent.Action {
		after := func(succeeded bool) int {
			if next, knows := agent.Next[state][percept(action, succeeded)]; knows {
				return next
			}
			return policy.None
		}
		p.States = append(p.States, policy.State{
			Action: w.actions[max(action, stop)].Action, Then: after(true), Else: after(false),
			Docks: w.floor.Dock != transition.None && !slices.ContainsFunc(situations[state], away),
		})
	}
	return p
}

// agent converts a policy to an agent, which has numbers in place of names.
func (w *world) agent(p *policy.Policy) (*agents.Agent, error) {
	const sameSpot = 0.5 // m

	agent := &agents.Agent{}
	for i, s := range p.States {
		at := slices.IndexFunc(w.actions, func(a action) bool {
			near := a.To.Distance(s.To) < sameSpot
			a.To = s.To
			return near && a.Action == s.Action
		})
		if at < 0 {
			return nil, fmt.Errorf("state %d of the policy is to %s, which this scenario has no action for;"+
				" synthesise it again", i+1, s.Action)
		}

		next := map[int]int{percept(at, true): s.Then, percept(at, false): s.Else}
		maps.DeleteFunc(next, func(_, state int) bool { return state == policy.None })
		agent.Action = append(agent.Action, at)
		agent.Next = append(agent.Next, next)
	}
	return agent, nil
}
