package calendar_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
)

func inParis(t *testing.T, written string) time.Time {
	t.Helper()
	zone, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.ParseInLocation(calendar.Layout, written, zone)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

const shown = "Mon 15:04 MST"

func TestAMomentIsReadAsPeopleWriteIt(t *testing.T) {
	now := inParis(t, "2027-03-26 07:00")
	for written, want := range map[string]string{
		"08:30": "Fri 08:30 CET", "8:30": "Fri 08:30 CET", " 8:30  pm": "Fri 20:30 CET", "6am": "Sat 06:00 CET",
		"2027-3-29 8:00": "Mon 08:00 CEST", "2027-03-26T08:00:00Z": "Fri 09:00 CET",
		"2027-03-28 02:30": "Sun 03:00 CEST",
		"2027-10-31 02:30": "Sun 02:30 CEST", "25:00": "", "26/03/2027": "", "2027-02-30 08:00": "",
		"9999-01-01": "", "2027-03-26T08:00:00.123456789+02:00": "Fri 07:00 CET",
		"2027-03-26t08:00:00.5z": "Fri 09:00 CET", "2027-03-26T08:00:00-0500": "Fri 14:00 CET",
		"2027-03-26 08:00:00.25+00": "Fri 09:00 CET",
	} {
		m, err := calendar.ParseMoment(written)
		if (err != nil) != (want == "") || err == nil && m.From(now).Format(shown) != want {
			t.Errorf("%q is %s (%v), and should be %q", written, m.From(now).Format(shown), err, want)
		}
	}
}

func TestACalendarRunsThroughChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ cron, from, want string }{
		{"0 8,18 * * MON-FRI", "2027-03-26 09:00", "Fri 18:00 CET, Mon 08:00 CEST, Mon 18:00 CEST"},
		{"30 2 * * *", "2027-03-27 00:00", "Sat 02:30 CET, Sun 03:00 CEST, Mon 02:30 CEST"},
		{"30 2 * * *", "2027-10-30 00:00", "Sat 02:30 CEST, Sun 02:30 CEST, Mon 02:30 CET"},
		{"30 * * * *", "2027-10-31 01:45", "Sun 02:30 CEST, Sun 02:30 CET, Sun 03:30 CET"},
		{"0 9 * * 6-7", "2027-01-04 00:00", "Sat 09:00 CET, Sun 09:00 CET, Sat 09:00 CET"},
	} {
		cron, err := calendar.ParseCron(c.cron)
		if err != nil {
			t.Fatal(err)
		}
		at, got := inParis(t, c.from), []string{}
		for range 3 {
			at = cron.After(at)
			got = append(got, at.Format(shown))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q from %s: %q", c.cron, c.from, got)
		}
	}
	for _, bad := range []string{"", "0 8 * *", "0 8 30 2 *", "61 * * * *", "@every 1h", "TZ=UTC 0 8 * * *"} {
		if _, err := calendar.ParseCron(bad); err == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}

func TestHoursAreClosedBetweenTheirPeriods(t *testing.T) {
	var hours calendar.Hours
	for _, written := range []string{"Mon–Fri 8:00 to 12:00", "fri, sat 22:00-06:00"} {
		period, err := calendar.ParsePeriod(written)
		if err != nil {
			t.Fatal(err)
		}
		hours = append(hours, period)
	}
	var got []string
	for _, closed := range hours.Closed(inParis(t, "2027-03-26 09:00"), inParis(t, "2027-03-29 09:00")) {
		got = append(got, closed.From.Format(shown)+" to "+closed.To.Format(shown))
	}
	want := []string{
		"Fri 12:00 CET to Fri 22:00 CET", "Sat 06:00 CET to Sat 22:00 CET", "Sun 06:00 CEST to Mon 08:00 CEST",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestAnOrderThatIsALittleLateIsStillForToday(t *testing.T) {
	for _, c := range []struct{ release, due, ordered, want string }{
		{"08:00", "", "2027-03-26 08:05", "Fri 08:00 CET"},
		{"08:00", "", "2027-03-26 17:00", "Sat 08:00 CET"},
		{"08:00", "12:00", "2027-03-26 11:00", "Fri 08:00 CET"},
		{"22:00", "06:00", "2027-03-26 12:00", "Fri 22:00 CET"},
	} {
		timing, err := calendar.TimingOf(&msgs.MissionGoal{ReleaseAt: c.release, DueAt: c.due})
		if release, _, _ := timing.First(inParis(t, c.ordered)); err != nil || release.Format(shown) != c.want {
			t.Errorf("%+v: %s, %v", c, release.Format(shown), err)
		}
	}
}
