package deliveries_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/run"
)

const queue = `missions:
  - {name: m, job: deliver, with: {from: ward, to: lab}}
  - {name: next, task: {goto: store}}
  - {name: timed, release: 1m, deadline: 5m, task: {goto: desk}}
`

func TestOnlyADeadlineEndsAMissionDuringAHalt(t *testing.T) {
	for _, halt := range []string{"stop", "pause"} {
		for _, robots := range []string{alone, pair} {
			t.Run(halt, func(t *testing.T) {
				world := fmt.Sprintf("world: {events: [{at: 3s, %s: true}, {at: 20m, %[1]s: false}]}", halt)
				d := play(t, robots+queue+world)
				d.achieves("m", 20*minute, 23*minute)
				d.achieves("next", 20*minute, 23*minute)
				d.ends("timed", "expired")
			})
		}
	}
}

func TestARealStopOrADeadLidarUsesNoPatience(t *testing.T) {
	const trip = "robots: [{model: turtlebot4, start: [6, 2, 0]}]\ngive_up_after: 10s\n" +
		"missions: [{name: m, task: {goto: desk}}]\n"
	s := read(t, trip+"world: {events: [{at: 2s, stop: true}, {at: 30s, stop: false}]}")
	playWith(t, s, run.Options{}).achieves("m", 30*time.Second, minute)

	s = read(t, trip)
	s.World.Sensing.BlindFrom, s.World.Sensing.BlindUntil = 2*time.Second, 30*time.Second
	playWith(t, s, run.Options{}).achieves("m", 30*time.Second, minute)
}

func TestAPromptDoesNotTimeOutDuringAHalt(t *testing.T) {
	d := play(t, alone+parcel+"world: {prompts: {ward: {takes: 10m}},"+
		" events: [{at: 20s, stop: true}, {at: 9m, stop: false}]}")
	d.ends("m", "achieved")
}

func TestAPausedMissionWaitsWhileOthersGoOn(t *testing.T) {
	for _, robots := range []string{alone, pair} {
		d := play(t, robots+`missions:
  - {name: m, task: {goto: lab}, changes: [{at: 3s, pause: true}, {at: 10m, pause: false}]}
  - {name: then, needs: m, task: {goto: desk}}
  - {name: other, release: 5s, task: {goto: store}}`)
		d.achieves("other", 0, minute)
		d.achieves("m", 10*minute, 11*minute)
		d.achieves("then", 10*minute, 12*minute)
	}
}

func TestAPauseOutlastsARestart(t *testing.T) {
	const trip = alone + "missions: [{name: m, task: {goto: lab}}]\nlimit: 2m\n"
	state := t.TempDir()
	playKept(t, state, trip+"world: {events: [{at: 2s, pause: true}]}")
	playKept(t, state, trip+"world: {events: [{at: 1m, pause: false}]}").achieves("m", minute, 2*minute)
}

func TestAPausedRobotsWorkPassesToItsTeam(t *testing.T) {
	d := play(t, pair+"missions: [{name: m, task: {goto: ward}}]\n"+
		"world: {events: [{at: 1s, pause: true, robot: a}]}")
	if m := d.achieves("m", 0, minute); m.Robot != "b" {
		t.Errorf("%+v", m)
	}
}
