package verify

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Heading starts the text of a counterexample.
const Heading = "# A counterexample to: "

// Counterexample is a failed property's run, as a scenario.
type Counterexample struct {
	File string `json:"file"`
	Text []byte `json:"-"`

	// Fails is set if the property has been seen to fail in the simulator. It is never set for a property
	// of the user's own, which the simulator does not judge.
	Fails  bool   `json:"fails_in_simulator"`
	Remark string `json:"remark"`

	agreement agreement
}

// script is what the simulated world must do to bring a run about.
type script struct {
	finding *Finding
	system  *transition.System
	source  yamlfile.Value // the user's scenario file
	path    string         // the file that the counterexample is to be written to

	behaviours []behaviour.Behaviour // the user's, which the navigator adds to its own

	doorEvents []doorEvent
	charge     float64 // the battery's level at the start, or 0 for a full battery
}

// doorEvent shuts or opens a door, or takes a lift out of service, once the robots have ended a number of
// steps and one robot is in an area.
type doorEvent struct {
	door        int
	opens       bool
	steps       int
	robot, area int
	at          time.Duration
}

// Stage adds a counterexample to the report, for the first property that a run refutes, if any. The
// counterexample is a scenario that is to be written at path. Stage plays it in the simulator, with the
// user's behaviours, to find when each door must shut and whether the property fails there.
func (r *Report) Stage(source yamlfile.Value, path string, behaviours ...behaviour.Behaviour) error {
	at := slices.IndexFunc(r.Properties, func(f Finding) bool {
		return f.Verdict == Fails && f.kind != scenario.AfterSome
	})
	if at < 0 {
		return nil
	}

	for _, s := range r.scripts(&r.Properties[at], source, path) {
		s.behaviours = behaviours
		c, err := s.simulate()
		if err != nil {
			return err
		}
		c.File = path
		if r.Counterexample == nil || c.agreement > r.Counterexample.agreement {
			r.Counterexample = c
		}
		if c.agreement == failsAlike || !s.judged() {
			break
		}
	}
	return nil
}

// scripts returns the scripts that might bring a finding's run about, the likeliest first.
func (r *Report) scripts(f *Finding, source yamlfile.Value, path string) (scripts []*script) {
	s := script{finding: f, system: r.system, source: source, path: path}
	steps := 0
	charges := []float64{0}
	for _, e := range f.lead {
		switch e.Kind {
		case transition.Shuts, transition.SeesShut, transition.SeesBrief, transition.SeesOpen:
			s.doorEvents = append(s.doorEvents, doorEvent{
				door: e.Detail, opens: e.Kind == transition.SeesOpen, steps: steps,
				robot: e.Robot, area: e.Before.Robots[e.Robot].Area,
			})
		case transition.RunsLow:
			share := r.system.Site.Reserve.Share
			charges = []float64{share + 0.03, share + 0.08, min(1, share+0.2), min(1, share+0.5)}
		case transition.Succeeds, transition.IsCutOff, transition.SkillFails, transition.OutOfRange,
			transition.IsRefused, transition.HasNoRoom, transition.HasNoMethod:
			if e.Mission != transition.None {
				steps++
			}
		default:
		}
	}

	for _, s.charge = range charges {
		scripts = append(scripts, new(s))
	}
	if slices.ContainsFunc(s.doorEvents, func(c doorEvent) bool { return !c.immediate() }) {
		atOnce := s
		atOnce.doorEvents = slices.Clone(s.doorEvents)
		for i := range atOnce.doorEvents {
			atOnce.doorEvents[i].steps, atOnce.doorEvents[i].area = 0, 0
		}
		scripts = append(scripts, &atOnce)
	}
	return scripts
}

// immediate reports whether the event shuts a door at the very start.
func (c doorEvent) immediate() bool { return c.steps == 0 && c.area == 0 && !c.opens }

// judged reports whether the simulator can judge the finding's property.
func (s *script) judged() bool {
	return s.finding.kind == scenario.Missions || s.finding.kind == scenario.Maintenance
}

// scenario parses the text of the script, as a user's run would.
func (s *script) scenario() (*scenario.Scenario, error) {
	file, err := load.Parse(s.path, s.text())
	return file.Scenario, err
}

// text returns the user's scenario file with the script in place of its world.
func (s *script) text() []byte {
	const longestLoop = 30 * time.Minute

	text := []byte(Heading + s.finding.Property + "\n")
	for i, line := range slices.Concat(s.finding.Run, s.finding.Loop) {
		if i == len(s.finding.Run) {
			text = append(text, "#   Then, for ever:\n"...)
		}
		text = fmt.Appendf(text, "#   %s\n", line)
	}

	limit, folder := s.system.Limit, filepath.Dir(s.path)
	drainTime := s.drainTime()
	if len(s.finding.loop) > 0 {
		limit = min(limit, longestLoop)
	}
	for _, entry := range s.source.Entries(yamlfile.MaxBytes) {
		if key := entry.Key.Name(); !slices.Contains([]string{"world", "follow", "limit", "missions"}, key) {
			text = fmt.Appendf(text, "\n%s:%s\n", key, entry.Value.Block(folder))
		}
	}

	text = append(text, "\nmissions:"...)
	for _, mission := range s.source.Key("missions").List(yamlfile.MaxBytes) {
		text = fmt.Appendf(text, "\n  - %s",
			strings.ReplaceAll(strings.TrimSpace(mission.Block(folder)), "\n", "\n  "))
	}
	if drainTime > 0 {
		text = fmt.Appendf(text, "\n  - {name: the night is over, release: %s, task: {wait: 1s}}", drainTime)
	}
	return fmt.Appendf(text, "\n\nworld:%s\n\nlimit: %s\n", s.world(), max(limit, drainTime+time.Minute))
}

// drainTime returns how long a run must go on for a stranded robot's battery to fall below its reserve,
// or 0.
func (s *script) drainTime() time.Duration {
	if s.finding.kind != scenario.Maintenance {
		return 0
	}
	reserve := s.system.Site.Reserve
	return (time.Duration((s.charge-reserve.Share)*float64(reserve.Standing)) +
		2*time.Minute).Round(time.Minute)
}

func (s *script) world() string {
	var text strings.Builder
	text.WriteString("\n  events:")
	event := func(at time.Duration, action string, door int) {
		fmt.Fprintf(&text, "\n    - {at: %s, %s: %s}", at, action, yamlfile.Quote(s.system.Site.Doors[door].Name))
	}
	for _, door := range s.system.Assume.MayCloseBriefly { // in case the site has it closed
		if !slices.Contains(s.system.Assume.Closed, door) {
			event(0, "open", door)
		}
	}
	for _, c := range s.doorEvents {
		if door := s.system.Door(c.door); door.IsLift {
			fmt.Fprintf(&text, "\n    - {at: %s, lift: %s, is: %s}", c.at, yamlfile.Quote(door.Name),
				scenario.Offline)
		} else {
			event(c.at, map[bool]string{true: "open", false: "close"}[c.opens], s.system.Doors[c.door])
		}
	}

	if s.charge > 0 {
		fmt.Fprintf(&text, "\n  battery: {charge: %.0f%%}", 100*s.charge)
	}
	section := func(key string, lines map[string]string) {
		for i, name := range slices.Sorted(maps.Keys(lines)) {
			if i == 0 {
				text.WriteString("\n  " + key + ":")
			}
			fmt.Fprintf(&text, "\n    %s: %s", yamlfile.Quote(name), lines[name])
		}
	}
	section("skills", s.failures())
	section("prompts", s.refusals())
	section("turns", s.turns())
	return text.String()
}

func numbers(list []int) string { return strings.ReplaceAll(fmt.Sprint(list), " ", ", ") }

// failures returns, as YAML, the calls of each skill that are to fail.
func (s *script) failures() map[string]string {
	calls, failing, lines := map[string]int{}, map[string][]int{}, map[string]string{}
	for i := range s.finding.lead {
		switch e := &s.finding.lead[i]; {
		case e.Kind == transition.Succeeds && e.Mission != transition.None:
			calls[s.system.Step(e).Skill]++
		case e.Kind == transition.SkillFails:
			step := s.system.Step(e)
			for range step.Retries + 1 {
				calls[step.Skill]++
				failing[step.Skill] = append(failing[step.Skill], calls[step.Skill])
			}
			lines[step.Skill] = "{fails: " + numbers(failing[step.Skill]) + "}"
		}
	}
	return lines
}

// refusals returns, as YAML, the prompts at each place that are to fail.
func (s *script) refusals() map[string]string {
	asked, ignored, lines := map[string]int{}, map[string][]int{}, map[string]string{}
	for i := range s.finding.lead {
		e := &s.finding.lead[i]
		if e.Kind != transition.Succeeds && e.Kind != transition.IsRefused || e.Mission == transition.None ||
			e.Place == transition.None || s.system.Step(e).Kind != msgs.TaskAsk {
			continue
		}
		switch step, place := s.system.Step(e), s.system.Places[e.Place].Name; {
		case e.Kind == transition.Succeeds:
			asked[place]++
		case step.DefaultAnswer != "":
			lines[place] = "{answers: " + yamlfile.Quote(step.Declines[0]) + "}"
		default:
			for range step.Retries + 1 {
				asked[place]++
				ignored[place] = append(ignored[place], asked[place])
			}
			lines[place] = "{ignores: " + numbers(ignored[place]) + "}"
		}
	}
	return lines
}

// turns returns, as YAML, the choices of each agent that had several.
func (s *script) turns() map[string]string {
	turns, lines := map[int]apl.Turns{}, map[string]string{}
	for i, e := range slices.Concat(s.finding.lead, s.finding.loop) {
		if e.Kind != transition.Reasons ||
			len(s.system.Rules.Choices(nil, &e.Before.Missions[e.Mission].Mind)) < 2 {
			continue
		}
		t := turns[e.Mission]
		if i < len(s.finding.lead) {
			t.First = append(t.First, e.Detail)
		} else {
			t.Again = append(t.Again, e.Detail)
		}
		turns[e.Mission] = t
		lines[s.system.Errands[e.Mission].Name] = "{first: " + numbers(t.First) + ", again: " + numbers(t.Again) +
			"}"
	}
	return lines
}
