// Package narrate describes a run in plain words as it goes, for the terminal. It only watches the bus.
package narrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// width is the column at which lines are wrapped.
const width = 100

// Narrator turns messages into lines of text.
type Narrator struct {
	say      func(lines string)
	now      time.Duration
	closing  bool                           // the run is over, and is cancelling its missions
	missions map[uint64]*missionclient.News // by the exchange of the mission's goal
	robots   map[string]*robot
	*robot   // the robot whose message is being handled

	// Real must be set for a robot that is not simulated. The summary then leaves out collisions.
	Real bool
}

// robot is what has been said about one robot, so that it is not said twice.
type robot struct {
	name     string // empty unless the robot is in a team
	lastPlan string
	halt     string // why the navigator has halted, if it has
	lost     bool
	yielding string // why the robot waits for another
	ready    bool   // the wheels have been free at some time
	skills   msgs.SkillsStatus
	silent   []string // the other robots that this robot takes for dead
	reasoned []string // the reasoning cycles that have been told since the robot last acted
	ride     ride
}

// New returns a teller that passes each entry, with its final newline, to say.
func New(say func(lines string)) *Narrator {
	return &Narrator{
		say: say, missions: map[uint64]*missionclient.News{}, robots: map[string]*robot{}, robot: &robot{},
	}
}

// See describes a message, if it is worth a line.
func (t *Narrator) See(message local.Message) {
	if t.robots[message.Space] == nil {
		t.robots[message.Space] = &robot{name: message.Space}
	}
	t.now = message.Time
	t.robot = t.robots[message.Space]

	switch body := message.Body.(type) {
	case msgs.WorldEvent:
		if !telemetry.IsRoutine(&body) {
			t.tell("world", body.Text)
		}
	case msgs.Intention:
		t.ride.staying = body.Stay
	case msgs.Access:
		t.robot = cmp.Or(t.robots[body.Robot], t.robot)
		if line := t.ride.hear(body); line != "" {
			t.tell("navigator", line)
		}
	case msgs.Decision:
		t.tellDecision(body)
	case msgs.Move:
		t.tellCycle(body)
	case msgs.MissionGoal:
		t.missions[message.Exchange] = &missionclient.News{Name: body.Name}
	case msgs.MissionFeedback:
		for _, line := range t.missions[message.Exchange].Take(body) {
			t.tell("mission", line)
		}
	case msgs.MissionResult:
		delete(t.missions, message.Exchange)
	case msgs.AmendRequest:
		t.closing = body.Force
	case msgs.AmendResponse:
		if !t.closing {
			t.tell("mission", body.Message)
		}
	case msgs.BPlan:
		t.tellPlan(body)
	case msgs.NavigatorStatus:
		t.tellHalt(body)
		t.tellTraffic(body)
		for _, line := range t.ride.follow(&body) {
			t.tell("navigator", line)
		}
	case msgs.Team:
		t.tellTeam(body)
	case msgs.Control:
		if q := meta.Parse(body.Question, body.State).Question; body.Action != string(q.Actions()[0]) {
			t.tell("control", strings.TrimSuffix(body.Question+": "+body.Action+" for "+body.Mission, " for "),
				"by "+body.Strategy+", at "+body.State)
		}
	case msgs.SkillsStatus:
		t.tellSkills(body)
	}
}

func (t *Narrator) tellDecision(d msgs.Decision) {
	if d.Outcome == msgs.DecisionHandBack {
		t.tell("deliberator", d.Trigger+", so: "+d.Reason)
	} else {
		t.tell("deliberator", fmt.Sprintf("%s, so: %s for %s", d.Trigger, telemetry.Phrase(&d), d.Mission),
			"because "+d.Reason)
	}
}

// tellCycle describes a reasoning cycle of an agent. The same cycle is not repeated until the robot has
// acted.
func (t *Narrator) tellCycle(move msgs.Move) {
	switch line := move.Mission + " " + move.Text; {
	case move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed || move.Kind == msgs.MoveEnd:
		t.reasoned = nil
	case move.Kind == msgs.MoveCycle && !slices.Contains(t.reasoned, line):
		t.reasoned = append(t.reasoned, line)
		t.tell("rules", line)
	}
}

// tellHalt describes the navigator's halts, except for those that tellSkills explains. It also says
// where a robot that was lost has relocalised.
func (t *Narrator) tellHalt(status msgs.NavigatorStatus) {
	const found = 0.5 // m of uncertainty

	before := t.halt
	t.halt = ""
	if status.State == msgs.StateHalted && status.Cause != msgs.CauseInput {
		t.halt = status.Reason
	}

	switch {
	case t.halt == before:
	case t.halt != "":
		t.tell("navigator", "stops: "+status.Reason, "to mend that, "+status.Remedy)
	case t.lost:
		at := msgs.Place{Floor: status.Floor, X: status.Pose.Position.X, Y: status.Pose.Position.Y}
		if status.Uncertainty > found {
			t.tell("navigator", "may be at "+at.String()+", but is not sure")
		} else {
			t.tell("navigator", "finds itself at "+at.String())
		}
	}
	t.lost = status.Cause == msgs.CauseLost
}

func (t *Narrator) tellTraffic(status msgs.NavigatorStatus) {
	if status.Cause == msgs.CauseRobot && status.Reason != t.yielding {
		t.tell("navigator", status.Reason)
	}
	if status.Cause == msgs.CauseRobot || status.State == msgs.StateArrived {
		t.yielding = status.Reason
	}
}

func (t *Narrator) tellTeam(team msgs.Team) {
	for _, name := range team.Robots {
		if slices.Contains(t.silent, name) {
			t.tell("team", "hears "+name+" again")
		}
	}
	for _, name := range team.Silent {
		if !slices.Contains(t.silent, name) {
			t.tell("team", "takes "+name+" for dead")
		}
	}
	t.silent = team.Silent
}

func (t *Narrator) tellSkills(status msgs.SkillsStatus) {
	before := t.skills
	t.skills = status

	switch {
	case status.Hold == "" && before.Hold != "":
		t.tell("skills", "the wheels are free")
	case status.Hold == before.Hold:
	case t.ready || status.EmergencyStop:
		t.tell("skills", "the wheels are held: "+status.Hold)
	case before.Hold == "":
		t.tell("skills", "connecting to the robot")
	}
	t.ready = t.ready || status.Hold == ""

	if status.Warning != before.Warning && status.Warning != "" {
		t.tell("skills", status.Warning)
	}
	if len(status.Off) > 0 && !slices.Equal(status.Off, before.Off) {
		t.tell("skills", "doing without "+text.List(status.Off, "and"))
	}
}

// tellPlan describes a B-plan, unless that would repeat the last description.
func (t *Narrator) tellPlan(plan msgs.BPlan) {
	if t.ride.atDoor(&plan) {
		return
	}
	phrase := "no way: " + plan.Cause
	if len(plan.Ways) > 0 {
		phrase = "plans " + describeWay(plan.Ways[0], t.ride.purpose(&plan))
		if plan.Failed {
			phrase = plan.Cause + ", so its plan fails; " + phrase
		} else if plan.Cause != "" {
			phrase = plan.Cause + "; " + phrase
		}
		if len(plan.Ways) > 1 {
			phrase += ", rather than " + describeWay(plan.Ways[1], "")
		}
	}

	if told := fmt.Sprint(plan.IntentionID, phrase); told != t.lastPlan {
		t.lastPlan = told
		t.tell("navigator", phrase)
	}
}

func describeWay(w msgs.WaySummary, purpose string) string {
	phrase := fmt.Sprintf("%.1f m%s", w.Distance, purpose)
	if len(w.Via) > 0 {
		phrase += " by " + text.List(w.Via, "and")
	}
	return fmt.Sprintf("%s (goodness %s)", phrase, text.Degree(w.Goodness))
}

// Ended describes a mission's end.
func (t *Narrator) Ended(mission run.Mission) {
	phrase := mission.Name + " " + mission.Status
	t.robot = new(robot)
	if mission.Robot != "" && mission.Status == msgs.MissionAchieved {
		phrase += " by " + mission.Robot
	}
	if mission.Quality > 0 && mission.Quality < 1 {
		phrase += " at quality " + text.Degree(mission.Quality)
	}
	if mission.Earlier {
		phrase += " in an earlier run"
	}
	if mission.Reason != "" {
		phrase += ": " + mission.Reason
	}
	t.tell("mission", phrase)
}

// Close prints the summary of the run.
func (t *Narrator) Close(result *run.Result) {
	defer func() {
		for _, load := range result.Loads {
			t.say(fmt.Sprintf("Still on the books: %s.\n", load))
		}
	}()
	if t.Real {
		t.say(fmt.Sprintf("\n%d of %s achieved in %s, over %.0f m.\n", result.Achieved(),
			text.Count(result.Total(), "mission"), text.Seconds(result.Time), result.Distance))
		return
	}

	collisions := "no collision"
	if result.Collisions > 0 {
		collisions = text.Count(result.Collisions, "collision")
	}
	if result.Bumps > 0 {
		collisions += ", though people walked into the robot " + text.Count(result.Bumps, "time")
	}
	if len(result.Breaches) > 0 {
		collisions += ", and a maintenance goal was broken " + text.Count(len(result.Breaches), "time")
	}
	t.say(fmt.Sprintf("\n%d of %s achieved in %s of simulated time, over %.0f m, with %s.\n",
		result.Achieved(), text.Count(result.Total(), "mission"),
		text.Seconds(result.Time), result.Distance, collisions))

	for _, mission := range result.Missions {
		if mission.LeftOut != "" {
			t.say(fmt.Sprintf("Mission %s left out %s.\n", mission.Name, mission.LeftOut))
		}
		if mission.Duplicate != "" {
			t.say(fmt.Sprintf("Work on %s was done twice: %s.\n", mission.Name, mission.Duplicate))
		}
	}
}

func (t *Narrator) tell(who string, paragraphs ...string) {
	margin := fmt.Sprintf("%7.1f s  %-12s", t.now.Seconds(), who)

	if t.name != "" && who != "mission" {
		paragraphs[0] = t.name + ": " + paragraphs[0]
	}

	var entry strings.Builder
	for _, paragraph := range paragraphs {
		for _, line := range wrap(paragraph, width-len(margin)) {
			entry.WriteString(margin + line + "\n")
			margin = strings.Repeat(" ", len(margin))
		}
	}
	t.say(entry.String())
}

func wrap(paragraph string, width int) (lines []string) {
	for _, word := range strings.Split(paragraph, " ") {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
