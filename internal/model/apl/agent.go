package apl

import (
	"errors"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// Turns scripts an interleaved agent, so that it plays a counterexample. Whenever the agent has several
// choices, the next number of the script picks one, counting from 0. The script is First, and then Again
// repeated for ever.
type Turns struct{ First, Again []int }

// Agent runs a program for one mission. It makes one choice in each cycle, whereas the verifier tries
// them all.
type Agent struct {
	*Program
	Mind
	Mission string

	Place  string // where the last goto ended, and so where waits and calls are done
	Cycles uint32 // the number of reasoning cycles so far
	turn   uint32 // the number of cycles so far that had several choices
}

// Choose returns what the next cycle does, if it can do anything. Unless it is scripted, the agent
// applies a rule whenever it can, and its plans take turns.
func (a *Agent) Choose() (_ Choice, some bool) {
	choices := a.Choices(nil, &a.Mind)
	if len(choices) == 0 {
		return 0, false
	}
	if len(choices) == 1 {
		return choices[0], true
	}

	turn := int(a.turn)
	script := a.Turns[a.Mission]
	a.turn++
	switch {
	case turn < len(script.First):
		turn = script.First[turn]
	case len(script.Again) > 0:
		turn = script.Again[(turn-len(script.First))%len(script.Again)]
	case choices[0] == Apply:
		turn = 0
	}
	return choices[turn%len(choices)], true
}

// Take runs one reasoning cycle with a choice.
func (a *Agent) Take(choice Choice) {
	a.Mind = a.Step(a.Mind, choice)
	a.Cycles++
}

// Report ends the current action with its outcome, and with what the robot then senses.
func (a *Agent) Report(succeeded bool, sensed Set) {
	if step := &a.Action(&a.Mind).Step; step.Kind == msgs.TaskGoto && succeeded {
		a.Place = step.Place.Name
	} else if step.Kind == msgs.TaskGoto {
		a.Place = ""
	}
	a.Mind = a.Finish(a.Mind, succeeded, sensed)
}

// Foresight is how many steps are forecast for a timetable.
const Foresight = 32

// Forecast returns the current step and the steps that would follow, no more than most in all. It assumes
// that every step succeeds, and that the robot senses nothing new but where it is.
func (a Agent) Forecast(most int) (steps []msgs.TaskNode) {
	const maxCycles = 1000

	for limit := a.Cycles + maxCycles; len(steps) < most && a.Cycles < limit; {
		if action := a.Action(&a.Mind); action != nil {
			steps = append(steps, action.Step)
			sensed := a.Mind.Beliefs.Among(a.Sensed)
			for atom := range a.Sensed.All {
				if a.Atoms[atom].Name == At && action.Step.Kind == msgs.TaskGoto {
					sensed.Put(atom, a.Atoms[atom].Argument == action.Step.Place.Name)
				}
			}
			a.Report(true, sensed)
		} else if choice, some := a.Choose(); some {
			a.Take(choice)
		} else {
			break
		}
	}
	return steps
}

// Save returns the agent as a message.
func (a *Agent) Save() msgs.Mind {
	m := &a.Mind
	return msgs.Mind{
		Rules: a.checksum, Beliefs: a.Names(m.Beliefs), Goals: a.GoalNames(m.Goals), Told: a.Names(m.Told),
		Plans: m.Plans, Agenda: m.Agenda, Doing: m.Doing, Broken: m.Broken,
		Place: a.Place, Cycles: a.Cycles, Turn: a.turn,
	}
}

// Restore rebuilds an agent from the message that Save returned.
func (p *Program) Restore(mission string, saved *msgs.Mind) (*Agent, error) {
	if saved.Rules != p.checksum {
		return nil, errors.New("it was begun under other rules")
	}

	valid := true
	set := func(names []string) (s Set) {
		for _, name := range names {
			atom := p.Find(name)
			valid = valid && atom != None
			if valid {
				s.Put(atom, true)
			}
		}
		return s
	}
	goals, err := p.GoalSet(saved.Goals)
	m := Mind{
		Beliefs: set(saved.Beliefs), Told: set(saved.Told), Goals: goals,
		Plans: saved.Plans, Agenda: saved.Agenda, Doing: saved.Doing, Broken: saved.Broken,
	}
	if err != nil || !valid || !p.validMind(&m) {
		return nil, errors.New("its progress has a mind that the rules cannot have")
	}
	return &Agent{p, m, mission, saved.Place, saved.Cycles, saved.Turn}, nil
}

// validMind reports whether a restored mind refers only to rules, instructions and actions that the
// program has.
func (p *Program) validMind(m *Mind) bool {
	last := None
	for _, at := range m.Plans {
		if at < 0 || int(at) >= len(p.Code) || p.Code[at].Rule <= last {
			return false
		}
		last = p.Code[at].Rule
	}
	if slices.ContainsFunc(m.Agenda, func(rule int32) bool { return rule < 0 || int(rule) >= len(p.Rules) }) {
		return false
	}
	return m.Doing == None || slices.Contains(m.Plans, m.Doing) && p.Code[m.Doing].Test == nil &&
		p.Action(m).Step.Kind != "" && p.Action(m).caseFor(&m.Beliefs) != nil
}
