package deliveries_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/msgs"
)

func TestOnlyAsImportantAMissionBreaksOffAWait(t *testing.T) {
	const refuge = alone + `missions:
  - {name: fire, importance: 1000000, task: {sequence: [goto: desk, wait: 10m]}}
  - {name: other, importance: %d, release: 3m, deadline: 5m, task: {goto: ward}}`
	d := play(t, fmt.Sprintf(refuge, 0))
	d.ends("other", "expired", "the robot waits for fire, which is more important")
	d.visits("desk")
	play(t, fmt.Sprintf(refuge, 1000000)).visits("desk ward desk")
}

func TestWorkGoesToAnIdleRobotWhenACallIsOverdue(t *testing.T) {
	d := play(t, pair+`missions:
  - {name: ride, robot: a, task: {do: lift}}
  - {name: parcel, release: 60s, deadline: 2m, task: {goto: ward}}
world: {skills: {lift: {takes: 5m}}}`)
	if m := d.achieves("parcel", minute, 90*time.Second); m.Robot != "b" {
		t.Errorf("%+v", m)
	}
}

func TestARobotThatWaitsAtADoorChargesMeanwhileAndDoesNotBlameItsBattery(t *testing.T) {
	d := play(t, alone+`missions: [{name: m, task: `+carry+`}]
maintain: {battery: {reserve: 20%, driving: 10m, standing: 20m, charging: 5m, dock: dock}}
give_up_after: 1h
world: {events: [{at: 0s, close: front}, {at: 0s, close: back}, {at: 25m, open: front}]}`)
	d.achieves("m", 25*minute, 33*minute)
	if len(d.Breaches) > 0 {
		t.Error(d.Breaches)
	}
}

const flat = alone + `missions: [{name: m, task: {goto: desk, service: 10m}}]
maintain:
  battery: {reserve: 20%, driving: 20m, standing: 60m, charging: 10m, dock: dock, do: lift, undo: lift}
`

func TestADockThatBarelyChargesIsReportedAndTriedAgain(t *testing.T) {
	d := play(t, flat+"world: {battery: {charge: 30%, charging: 1000h}}\nlimit: 12m")
	d.ends("m", "unfinished", "the battery is not charging at the dock")
	d.visits("dock dock")
}

func TestTheForecastFollowsADockThatChargesSlowly(t *testing.T) {
	var forecast time.Duration
	options := roads()
	options.Observers = []func(local.Message){func(m local.Message) {
		if a, is := m.Body.(msgs.Agenda); is && m.Time < 4*minute && len(a.Desires) > 0 {
			forecast = m.Time + time.Duration(a.Desires[0].ExpectedFinish)*time.Second
		}
	}}
	d := playWith(t, read(t, flat+"world: {battery: {charge: 30%, charging: 50m}}"), options)
	d.achieves("m", forecast-minute, forecast+minute)
}
