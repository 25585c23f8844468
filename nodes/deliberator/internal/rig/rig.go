// Package rig runs the deliberator's core for transcript tests, with a manual clock and no bus. Only tests
// may import it.
//
// The site is a street along the x axis, on which a robot starts at 0 and drives at 1 m/s:
//
//	Lab -25    B -20    Dock -5    A 10    C 30
//
// The commands that all scripts share are in commands.go. Each package's test adds commands that call its
// own part, and chooses which of the core's outputs are shown.
package rig

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// street is a scenario. Its verbs stand for more keys of the site, more keys of barney, and one mission.
const street = `
site:
  bounds: [-100, -3, 100, 3]
  places: {A: {at: [10, 0]}, B: {at: [-20, 0]}, C: {at: [30, 0]}, Lab: {at: [-25, 0]}, Dock: {at: [-5, 0]}}
  skills:
    scan: {takes: 60s}
    grip: {takes: 2s, timeout: 10s}
    ring: {takes: 3s, repeatable: true}
    dock: {takes: 4s, drives: true, repeatable: true}
    undock: {takes: 4s, drives: true, repeatable: true}
  %s
robots:
  - {name: fred, model: nomad200, start: [0, 0, 0]}
  - {name: barney, model: nomad200, start: [50, 0, 0]%s}
missions:
  - %s
`

// Output is a kind of output from the core. A script sees only the kinds that its test asks for.
type Output int

// The kinds of output.
const (
	Results    Output = iota // how missions end
	Decisions                // the outcome, step and trigger of each decision
	Reasons                  // the reason of each decision
	Intentions               // each new intention that the navigator is sent
	Calls                    // calls of skills, their cancelling, and the loan of the wheels
	Requests                 // requests for estimates
	Cycles                   // the reasoning cycles of the user's rules
)

// Rig is one robot, or a team, on the street. The embedded Robot is the first, fred.
type Rig struct {
	*Robot
	Site *site.Site

	t        *testing.T
	robots   []*Robot
	siteKeys string // the YAML that the script has added to the site
	now      time.Duration
	patience time.Duration // the deliberators' GiveUpAfter
	queue    []func()      // messages that have yet to be delivered

	shown   []Output
	lines   []string // the output of the present command
	stamped bool     // lines of output start with the time
}

// New returns a rig with one robot that has heard its navigator.
func New(t *testing.T, shown ...Output) *Rig {
	r := &Rig{t: t, shown: shown, patience: time.Minute}
	r.Robot = newRobot(r, "fred", 0)
	r.robots = []*Robot{r.Robot}
	if err := r.loadSite(""); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *Rig) parse(mission string) (*scenario.Scenario, error) {
	dock := ""
	if strings.Contains(r.siteKeys, "battery:") {
		dock = ", dock: Lab"
	}
	file, err := load.Parse("street.yaml", fmt.Appendf(nil, street, r.siteKeys, dock, mission))
	return file.Scenario, err
}

// loadSite adds some keys to the street's site, and starts every robot on it.
func (r *Rig) loadSite(keys string) error {
	r.siteKeys = strings.ReplaceAll(keys, "\n", "\n  ")
	s, err := r.parse("{name: none, task: {goto: A}}")
	if err != nil {
		return err
	}
	r.Site = s.Site
	return r.Restart()
}

// Restart gives every robot a new core, which takes up what the robot's journal holds.
func (r *Rig) Restart() error {
	r.queue = nil
	for _, robot := range r.robots {
		if err := robot.start(); err != nil {
			return err
		}
	}
	return nil
}

// Commands returns the shared commands together with a test's own. After each command, all messages are
// delivered. A command's output is what the core put out meanwhile, and then what the command returned.
func (r *Rig) Commands(own transcript.Commands) transcript.Commands {
	all := r.sharedCommands()
	maps.Copy(all, own)
	for name, command := range all {
		all[name] = func(step transcript.Step) string {
			r.lines = nil
			answer := command(step)
			r.Deliver()
			return strings.TrimSpace(strings.Join(append(r.lines, answer), "\n"))
		}
	}
	return all
}

// Deliver writes the journals and delivers messages, until none is left. No time passes.
func (r *Rig) Deliver() {
	for {
		for _, robot := range r.robots {
			robot.Ledger.Flush()
		}
		if len(r.queue) == 0 {
			return
		}
		deliver := r.queue[0]
		r.queue = r.queue[1:]
		deliver()
	}
}

func (r *Rig) post(deliver func()) { r.queue = append(r.queue, deliver) }

// Printf adds a line to the output of the present command.
func (r *Rig) Printf(format string, arguments ...any) {
	line := fmt.Sprintf(format, arguments...)
	if r.stamped {
		line = fmt.Sprintf("%.0fs %s", r.now.Seconds(), line)
	}
	r.lines = append(r.lines, line)
}

func (r *Rig) shows(kind Output) bool { return slices.Contains(r.shown, kind) }

// Advance moves the clock on, a cycle at a time, and calls a function after each cycle. What is put out
// meanwhile is stamped with the time, to the nearest second.
func (r *Rig) Advance(span time.Duration, cycle func()) {
	r.stamped = true
	for range span / msgs.Cycle {
		r.now += msgs.Cycle
		cycle()
		r.Deliver()
	}
	r.stamped = false
}

// Goals returns the goals in a step's input, which has a mission in YAML on each line. A goal's id is its
// name. The arguments needs and after link it to another mission.
func (r *Rig) Goals(step transcript.Step) (goals []msgs.MissionGoal) {
	for line := range strings.Lines(step.Input) {
		s, err := r.parse(line)
		step.Check(err)
		goal := s.Missions[0].MissionGoal
		goal.ID = goal.Name
		goal.Needs, goal.ComesAfter = strings.Fields(step.Text("needs")), strings.Fields(step.Text("after"))
		goals = append(goals, goal)
	}
	return goals
}

// Mission returns the first robot's pending mission whose id is the step's argument mission.
func (r *Rig) Mission(step transcript.Step) *missions.Mission {
	named, err := r.Missions.Mentioned(step.Text("mission"))
	step.Check(err)
	return named[0]
}

// Step returns the step that the arguments mission and step name, as in "mission=m step=(goto A)". With no
// argument step, it returns the first step that the mission could take next.
func (r *Rig) Step(step transcript.Step) missions.Step {
	m := r.Mission(step)
	if !step.Has("step") {
		return m.Step(m.Next()[0])
	}
	for _, s := range m.Steps(m.Remaining()) {
		if s.String() == step.Text("step") {
			return s
		}
	}
	step.Check(fmt.Errorf("mission %s has no step %q left", m.Name, step.Text("step")))
	return missions.Step{}
}

// on returns the robot that a step's argument robot names, or else the first.
func (r *Rig) on(step transcript.Step) *Robot {
	for _, robot := range r.robots {
		if robot.name == step.Text("robot") || !step.Has("robot") {
			return robot
		}
	}
	step.Check(fmt.Errorf("there is no robot %q", step.Text("robot")))
	return nil
}

// Describe puts a source's choice into words.
func Describe(choice missions.Choice) string {
	what := "rest"
	switch {
	case choice.HandedBack:
		what = "no choice"
	case choice.Step.Exists():
		what = fmt.Sprintf("%s for %s", choice.Step, choice.Step.Mission.Name)
	}
	return withReason(what, choice.Reason)
}

func withReason(what, reason string) string {
	if reason == "" {
		return what
	}
	return what + ": " + reason
}
