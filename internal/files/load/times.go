package load

import (
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // a robot's computer may have no database of time zones

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/scenario"
)

// maxPeriods is the most lines that opening hours may have.
const maxPeriods = 50

// likeTimeOfDay matches a time of day that is written as a number: 0830, or 8.30.
var likeTimeOfDay = regexp.MustCompile(`^(0\d\d\d|[012]?\d\.[0-5]0)$`)

// readTimeZone reads an IANA name. It returns nil for a missing value.
func readTimeZone(v yamlfile.Value) *time.Location {
	if !v.Given() {
		return nil
	}
	name := v.Name()
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		v.Failf(`%q is not a time zone; write its IANA name with the capitals, as in Europe/Paris or UTC`, name)
	}
	return zone
}

func readHours(v yamlfile.Value) (hours calendar.Hours) {
	if v.IsList() && len(v.List(maxPeriods)) == 0 {
		v.Failf(`the list of hours is empty; give some, as in "mon-fri 08:00-17:00", or remove the key`)
	}
	for _, item := range oneOrMore(v, maxPeriods) {
		period, err := calendar.ParsePeriod(item.Text(`a period, as in "mon-fri 08:00-17:00"`))
		if err != nil {
			item.Failf("%v", err)
		}
		hours = append(hours, period)
	}
	return hours
}

// isMoment reports whether a value is written as a time of day or a date, and not as a duration.
func isMoment(v yamlfile.Value) bool { return v.IsScalar() && calendar.IsMoment(v.Text("")) }

// readMoment reads a time of day or a date, and returns it with its text.
func readMoment(v yamlfile.Value) (_ calendar.Moment, written string) {
	written = strings.TrimSpace(v.Text("a time, as in 08:00 or 2027-03-26 08:00"))
	m, err := calendar.ParseMoment(written)
	if err != nil {
		v.Failf("%v", err)
	}
	return m, written
}

// readStart reads when a simulated run starts. A time with no date is on the default day.
func readStart(v yamlfile.Value, s *scenario.Scenario) {
	if v.Given() {
		m, _ := readMoment(v)
		s.Starts = m.From(s.Start())
	}
}

// readAt reads when something happens in a run: after a duration, or at a time of day. It returns the time
// from the start of the run.
func readAt(v yamlfile.Value, s *scenario.Scenario) time.Duration {
	if !isMoment(v) {
		return v.Duration()
	}
	m, _ := readMoment(v)
	at := m.From(s.Start()).Sub(s.Start())
	if at < 0 {
		v.Failf(`this is before the run starts, at %s; change it, or "starts"`, s.Start().Format(calendar.Layout))
	}
	return at
}

// readTiming reads when a mission is released and due, and when it repeats.
func readTiming(v yamlfile.Value, m *scenario.Mission) {
	const maxRounds = 1_000_000
	if release := v.Key("release"); isMoment(release) {
		_, m.ReleaseAt = readMoment(release)
	} else {
		if release.IsScalar() && likeTimeOfDay.MatchString(release.Text("")) {
			release.Failf("this could be a time of day or a duration; write it as in 08:30, or as in 90s")
		}
		m.Release = release.DurationOr(0)
	}
	if isMoment(v.Key("deadline")) {
		v.Key("deadline").Failf(`a deadline counts from the release, as in 20m; for a time of day, write "due"`)
	}
	m.Deadline = positiveDuration(v.Key("deadline"), 0)
	if due := v.Key("due"); due.IsScalar() && !isMoment(due) {
		due.Failf(`"due" is a time of day, as in "08:30"; for a time from the release, write "deadline"`)
	} else if due.Given() {
		_, m.DueAt = readMoment(due)
	}

	if m.Every = positiveDuration(v.Key("every"), 0); m.Every > 0 && m.Every < time.Second {
		v.Key("every").Failf("rounds are at least 1s apart")
	}
	if cron := v.Key("calendar"); cron.Given() {
		m.Calendar = cron.Text(`a calendar in quotes, as in "0 8,12 * * mon-fri"`)
		if _, err := calendar.ParseCron(m.Calendar); err != nil {
			cron.Failf("%v", err)
		}
	}
	if times := v.Key("times"); times.Given() {
		m.Times = uint32(times.Int(1, maxRounds))
		if !m.Repeats() {
			times.Failf(`"times" needs "every" or "calendar", which says when the rounds are`)
		}
	}

	if _, err := calendar.TimingOf(&m.MissionGoal); err != nil {
		atFault := v.Key("due")
		if m.Calendar != "" && m.Every > 0 {
			atFault = v.Key("calendar")
		}
		atFault.Failf("%v", err)
	}
}

// placeRelease puts a mission's release on the clock of a scenario.
func placeRelease(v yamlfile.Value, m *scenario.Mission, s *scenario.Scenario) {
	if s.Site != remoteSite && !v.Failed() {
		if err := m.Place(s.Start()); err != nil {
			v.Key("due").Failf(`%v; change it, or the scenario's "starts"`, err)
		}
	}
}

// readWrongClock reads what the robot's computer takes the time to be at the start, and when it is put right.
func readWrongClock(v yamlfile.Value, s *scenario.Scenario) {
	if v.Only("reads", "until").Given() {
		m, _ := readMoment(v.Key("reads"))
		s.World.Clock = scenario.WrongClock{Off: m.From(s.Start()).Sub(s.Start()),
			Until: v.Key("until").Duration()}
	}
}
