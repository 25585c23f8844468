package deliveries_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

const parcel = "missions: [{name: m, job: deliver, with: {from: ward, to: lab}}]\n"

func TestADeliveryAsksAtBothEndsAndKeepsWhoAnsweredAndWhen(t *testing.T) {
	d := play(t, alone+parcel+"starts: 2027-03-26 08:00", "site:", "site:\n  timezone: Europe/Paris")
	m := d.achieves("m", 90*time.Second, 110*time.Second)
	if len(m.Answers) != 2 || m.Answers[0].Choice != "Loaded" || m.Answers[1].Place != "lab" ||
		m.Answers[1].By != "the simulated staff" || !strings.HasPrefix(m.Answers[1].At, "2027-03-26T07:01:") {
		t.Errorf("%+v", m.Answers)
	}
	d.carries("")
}

func TestADeliveryThatNobodyLoadsEndsAndSaysSo(t *testing.T) {
	for staff, reason := range map[string]string{
		"{ignores: always}":          "nobody answered within 3 min",
		"{answers: Nothing to send}": `answered "Nothing to send"`,
	} {
		d := play(t, alone+parcel+"world: {prompts: {ward: "+staff+"}}")
		if m := d.ends("m", "failed", reason); m.Aboard != "" || strings.Contains(m.Reason, "carr") {
			t.Errorf("%+v", m)
		}
		d.visits("ward")
		d.carries("")
	}
}

func TestADeliveryThatNobodyReceivesIsTriedAgainAfterOtherWork(t *testing.T) {
	d := play(t, alone+`missions:
  - {name: m, job: deliver, with: {from: ward, to: lab}}
  - {name: other, release: 2m, task: {goto: store}}
world: {prompts: {lab: {ignores: [1]}}}`)
	d.achieves("m", 9*minute, 11*minute)
	d.visits("ward lab store lab")
}

func TestALoadThatNobodyReceivesGoesBackOrToTheSitesPlace(t *testing.T) {
	const deaf = alone + parcel + "world: {prompts: {lab: {ignores: always}}}"
	d := play(t, deaf)
	d.ends("m", "failed", "on any of 2 tries", "the load was taken off at ward")
	d.carries("")

	d = play(t, deaf, "site:", "site:\n  return_to: desk")
	d.ends("m", "failed", "the load was taken off at desk")

	d = play(t, alone+parcel+"world: {prompts: {lab: {answers: Refused}, ward: {ignores: [2, 3]}}}")
	if m := d.ends("m", "failed", `answered "Refused"`, "still carries its load"); m.Aboard != "milou" {
		t.Errorf("%+v", m)
	}
	d.carries("milou:m")
}

func TestAPromptThatTimesOutTakesItsDefault(t *testing.T) {
	d := play(t, alone+`missions:
  - {name: m, task: {sequence: [goto: ward, {ask: "Tea?", choices: [Yes, No], default: no, timeout: 1m}]}}
world: {prompts: {ward: {ignores: always}}}`)
	m := d.achieves("m", 70*time.Second, 80*time.Second)
	if m.Answers[0].Choice != "No" || m.Answers[0].By != "the default" {
		t.Errorf("%+v", m)
	}
}

func TestAPromptSurvivesARestart(t *testing.T) {
	state := t.TempDir()
	playKept(t, state, alone+parcel+"limit: 90s").ends("m", "unfinished")

	d := playKept(t, state, "robots: [{model: p3dx, start: [18, 2, 0]}]\n"+parcel)
	if m := d.achieves("m", 30*time.Second, 35*time.Second); len(m.Answers) != 2 {
		t.Errorf("the answer from before the restart is lost: %+v", m)
	}
	d.says("m asks: Unload the parcel")
}

// desk is an operator who answers each prompt of a team at its last robot.
type desk struct {
	replies  []string
	finished chan struct{}
}

func (k *desk) Join(
	ports []bus.Port, _ func(msgs.MissionGoal, func(error)),
	_ func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	reply := msgs.ReplyService.Client(ports[len(ports)-1])
	msgs.PromptTopic.Subscribe(ports[0], func(p msgs.Prompt) {
		if p.ID == "" || p.TimeLeft > 175 || p.TimeLeft < 174 {
			return
		}
		for _, choice := range []string{"Maybe", "", ""} {
			reply(msgs.ReplyRequest{Answer: msgs.Answer{Prompt: "m", Choice: choice, By: "the desk"}},
				func(r msgs.ReplyResponse) { k.replies = append(k.replies, fmt.Sprint(r.Success)) })
		}
	})
}

func (k *desk) Attend(now time.Duration) bool {
	if now == 2*minute {
		close(k.finished)
	}
	return true
}

func TestAnyRobotOfATeamTakesTheAnswerToAPromptOnce(t *testing.T) {
	k, options := &desk{finished: make(chan struct{})}, roads()
	options.Operator, options.Interrupt = k, k.finished
	s := read(t, pair+"missions: [{name: m, robot: a, job: deliver, with: {from: ward, to: lab}}]")
	d := playWith(t, s, options)
	if m := d.achieves("m", 0, minute); len(m.Answers) != 2 || m.Answers[1].By != "the desk" {
		t.Errorf("%+v", m)
	}
	if got := strings.Join(k.replies, " "); got != "false true false false true false" {
		t.Errorf("a wrong choice, a right one and a repeat got %s", got)
	}
}
