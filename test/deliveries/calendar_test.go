package deliveries_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

var paris = []string{"site:", "site:\n  timezone: Europe/Paris"}

// arrivals returns the times of day at which a robot finished its gotos.
func arrivals(t *testing.T, state string, s *scenario.Scenario) (times string) {
	t.Helper()
	options := roads()
	options.State = state
	options.Observers = []func(local.Message){func(m local.Message) {
		if move, is := m.Body.(msgs.Move); is && move.Kind == msgs.MoveDone {
			times += s.Start().Add(m.Time).Format(" 15:04MST")
		}
	}}
	playWith(t, s, options)
	return strings.TrimSpace(times)
}

func expectTimes(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the rounds are at %q, and should be at %q", got, want)
	}
}

func TestAMissionKeepsToItsReleaseAndItsDueTime(t *testing.T) {
	d := play(t, alone+`starts: 2027-03-26 07:50
missions:
  - {name: m, job: deliver, with: {from: ward, to: lab}, release: "08:00", due: "08:30"}
  - {name: late, task: {goto: store, service: 10m}, release: 08:05, due: 2027-03-26 08:10}`, paris...)
	d.achieves("m", 11*minute, 12*minute)
	if m := d.ends("late", "expired", "its deadline of 08:10 passed"); math.Round(m.Finished) != 20*60 {
		t.Errorf("%+v", m)
	}
}

func TestRoundsKeepTheirTimesAcrossAChangeOfTheClocks(t *testing.T) {
	const rounds = alone + `missions:
  - {calendar: "30 1,2,3 * * *", times: 3, deadline: 10m, task: {goto: ward}}`
	expectTimes(t, arrivals(t, "", read(t, rounds+"\nstarts: 2027-03-28 01:20", paris...)),
		"01:30CET 03:00CEST 03:30CEST")
	expectTimes(t, arrivals(t, "", read(t, rounds+"\nstarts: 2027-10-31 01:20", paris...)),
		"01:30CEST 02:30CEST 03:30CET")
}

func TestARestartNeitherRepeatsARoundNorShiftsIt(t *testing.T) {
	const rounds = alone + `missions: [{name: r, calendar: "*/10 * * * *", deadline: 5m, task: {goto: ward}}]`
	state := t.TempDir()
	from := func(start, limit string) string {
		return arrivals(t, state, read(t, rounds+"\nstarts: 2027-03-26 "+start+"\nlimit: "+limit))
	}
	expectTimes(t, from("07:59", "2m"), "08:00UTC")
	expectTimes(t, from("08:02", "10m"), "08:10UTC")

	// The round of 08:20 fell while the robot was off, and is still in time. That of 08:30 is not.
	expectTimes(t, from("08:23", "2m"), "08:23UTC")
	d := playKept(t, state, rounds+"\nstarts: 2027-03-26 08:36\nlimit: 5m")
	if m := d.ends("r", "failed", "missed 1 of 5 rounds"); len(d.Intentions) != 1 {
		t.Errorf("%+v, after %+v", m, d.Intentions)
	}
}

func TestAClockThatStartsWrongAndJumpsLosesAndRepeatsNothing(t *testing.T) {
	const rounds = alone + `missions: [{name: r, calendar: "*/10 * * * *", deadline: 9m, task: {goto: ward}}]`
	for _, reads := range []string{"1970-01-01", "2027-03-25 16:00", "2027-03-26 07:55", "2031-01-01"} {
		t.Run(reads, func(t *testing.T) {
			state := t.TempDir()
			arrivals(t, state, read(t, rounds+"\nstarts: 2027-03-26 07:59\nlimit: 2m"))
			expectTimes(t, arrivals(t, state, read(t, rounds+"\nstarts: 2027-03-26 08:09\nlimit: 15m\n"+
				"world: {clock: {reads: "+reads+", until: 2m}}")), "08:11UTC 08:20UTC")
		})
	}
}

func TestAJumpOfTheClockLeavesADeadlineItsTime(t *testing.T) {
	d := play(t, alone+`starts: 2027-03-26 08:00
missions: [{name: m, deadline: 5m, task: {sequence: [wait: 3m, goto: ward]}}]
world: {clock: {reads: 2026-01-01 00:00, until: 1m}}`)
	d.achieves("m", 3*minute, 4*minute)
}

func TestADeadlineRunsOnWhileTheRobotIsOff(t *testing.T) {
	const urgent = alone + "missions: [{name: m, deadline: 1m, task: {sequence: [wait: 20s, goto: ward]}}]\n"
	state := t.TempDir()
	playKept(t, state, urgent+"starts: 2027-03-26 08:00\nlimit: 5s")
	d := playKept(t, state, urgent+"starts: 2027-03-26 08:02")
	d.ends("m", "expired")
	d.visits("")
}

func TestComingRoundsCountInAnAnswer(t *testing.T) {
	d := play(t, alone+`missions:
  - {name: round, importance: 5, every: 5m, times: 4, deadline: 1m, task: {goto: ward}}
  - {name: long, release: 1m, deadline: 14m, task: {goto: desk, service: 8m}}
  - {name: patient, release: 1m, task: {goto: desk, service: 8m}}`)
	d.ends("round", "achieved")
	if m := d.ends("long", "expired"); !strings.Contains(m.Misfit, "round") {
		t.Errorf("its first answer is %+v", m)
	}
	if m := d.achieves("patient", 23*minute, 24*minute); math.Abs(m.Expected-m.Finished) > 20 {
		t.Errorf("its first answer is %+v", m)
	}
}

func TestAMissionThatNoGapBetweenRoundsHoldsIsToldSo(t *testing.T) {
	d := play(t, alone+`limit: 12m
missions:
  - {name: round, every: 5m, deadline: 1m, task: {goto: ward}}
  - {name: long, task: {goto: desk, service: 8m}}`)
	d.ends("long", "unfinished", "no gap between the rounds of round is long enough")
}

func TestAPlaceIsVisitedOnlyInItsHours(t *testing.T) {
	d := play(t, alone+`starts: 2027-03-26 11:55
missions:
  - {name: before, task: {goto: lab, service: 1m}}
  - {name: during, release: "12:05", task: {goto: lab}}
  - {name: urgent, release: "12:05", deadline: 10m, task: {goto: lab}}
  - {name: other, release: "12:05", task: {goto: ward}}`,
		"[18, 2]}", "[18, 2], hours: [fri 08:00-12:00, fri 12:30-17:00]}")
	d.achieves("before", 0, 2*minute)
	d.achieves("other", 10*minute, 11*minute)
	d.achieves("during", 35*minute, 36*minute)
	d.ends("urgent", "expired", "lab is closed until 12:30")
}

func TestADoorOutsideItsHoursIsGoneRoundOrWaitedFor(t *testing.T) {
	const trip = alone + "starts: 2027-03-26 07:40\nmissions: [{name: m, task: {goto: lab}}, " +
		"{name: urgent, release: 5m, deadline: 5m, task: {goto: lab}}]"
	front := []string{"[14, 2.6]}", "[14, 2.6], hours: 08:00-17:00}"}
	back := []string{"11.2]}", "11.2], hours: 09:00-17:00}"}

	for _, options := range []run.Options{roads(), {}} {
		s := read(t, trip, front...)
		s.Missions = s.Missions[:1]
		d := playWith(t, s, options)
		if m := d.achieves("m", 25*time.Second, minute); math.Abs(m.Expected-m.Finished) > 8 {
			t.Errorf("the forecast is not of the way round: %+v", m)
		}
	}

	d := play(t, trip, append(front, back...)...)
	d.achieves("m", 20*minute, 21*minute)
	d.ends("urgent", "expired", "door front is closed until 08:00")
	d.visits("lab")
}

func TestTimesOfDayNeedNoQuotes(t *testing.T) {
	const order = alone + "starts: 7:50\nmissions: [{name: m, task: {goto: ward, window: [%s, %s]}}]"
	for _, window := range [][]any{{"08:00", "09:00"}, {"8:00 am", "2027-01-04 9:00:30"}} {
		play(t, fmt.Sprintf(order, window...)).achieves("m", 10*minute, 11*minute)
	}
}

func TestALoadIsOfferedAgainBeforeClosingAndNotKeptOvernight(t *testing.T) {
	const order = alone + `starts: "08:00"
missions: [{name: m, due: "08:20", job: deliver, with: {from: ward, to: lab, timeout: 1m, tries: 3}}]
world: {prompts: {lab: {ignores: %s}}}`
	hours := []string{"[18, 2]}", "[18, 2], hours: 08:00-08:04}"}
	play(t, fmt.Sprintf(order, "[1]"), hours...).achieves("m", 3*minute, 5*minute)
	d := play(t, fmt.Sprintf(order, "always"), hours...)
	d.ends("m", "failed", "lab is closed until", "the load was taken off at ward")
}

func TestAnIntervalThatTheClocksSkipIsRefused(t *testing.T) {
	text := strings.Replace(clinic, paris[0], paris[1], 1) + alone + `starts: 2027-03-27 20:00
missions: [{release: "02:15", due: "02:45", task: {goto: ward}}]`
	_, err := load.Parse("clinic.yaml", []byte(text))
	if err == nil || !strings.Contains(err.Error(), "03:00") {
		t.Error(err)
	}
}

func TestADoorsHoursNeverShutARobotInUntilItsBatteryIsFlat(t *testing.T) {
	const evening = `
site:
  bounds: [0, 0, 12, 4]
  walls: [[0, 0, 12, 0], [0, 4, 12, 4], [6, 0, 6, 1.4], [6, 2.6, 6, 4]]
  places: {dock: {at: [1, 1]}, hall: {at: [4, 2]}, store: {at: [10, 2]}}
  doors: {d: {from: [6, 1.4], to: [6, 2.6], hours: 20:00-18:00}}
maintain: {battery: {dock: dock, driving: 30m, standing: 2h, charging: 20m}}
starts: 2027-03-25 17:45
limit: 4h
robots: [{model: turtlebot4, start: [2, 2, 0]}]
missions:
  - {name: stock, task: {goto: store, service: SERVICE}}
  - {name: night, release: 1h, deadline: 10m, task: {goto: hall}}
`
	for service, byTheEvening := range map[string]bool{"5m": true, "14m": false} {
		file, err := load.Parse("s.yaml", []byte(strings.Replace(evening, "SERVICE", service, 1)))
		if err != nil {
			t.Fatal(err)
		}
		s := file.Scenario
		result := playWith(t, s, run.Coarse(s.Site, s.Robot.Model)).Result
		if !result.Succeeded() || (result.Missions[0].Finished < 900) != byTheEvening {
			t.Errorf("with a service of %s: %+v, %v", service, result.Missions, result.Breaches)
		}
	}
}

func TestWhatIsStillOpenIsNotSaidToBeClosed(t *testing.T) {
	const trip = alone + "starts: 2027-03-26 11:59:50\nmissions: [{name: m, deadline: 5m, task: {goto: lab}}]"
	const hours = ", hours: [08:00-12:00, 12:30-17:00]}"
	for want, changes := range map[string][]string{
		"; lab will by then be closed until 12:30": {"[18, 2]}", "[18, 2]" + hours},
		"; door front will by then be closed until 12:30": {
			"[14, 2.6]}", "[14, 2.6]" + hours, "11.2]}", "11.2]" + hours,
		},
	} {
		if m := play(t, trip, changes...).Missions[0]; !strings.Contains(m.Misfit, want) {
			t.Errorf("%+v", m)
		}
	}
}
