package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// everyHour is the set of hours of a calendar whose field for them is *.
const everyHour = 1<<24 - 1

var (
	cronParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

	// seventhDay matches Sunday written as 7, which cron allows and the parser does not.
	seventhDay = regexp.MustCompile(`(^|,)(\w+-)?7(,|$)`)
)

// Cron is a calendar in cron's five fields: minute, hour, day of the month, month and day of the week.
type Cron struct{ spec *cron.SpecSchedule }

// ParseCron reads a calendar such as "0 8,12,18 * * mon-fri" or "@daily".
func ParseCron(written string) (Cron, error) {
	const form = `a calendar has five fields (minute, hour, day, month, weekday), as in "0 8,12 * * mon-fri"`
	if len(written) > maxBytes {
		return Cron{}, fmt.Errorf("a calendar has at most %d bytes; write ranges, as in 8-17", maxBytes)
	}
	fields := strings.Fields(strings.ReplaceAll(strings.ToLower(written), ", ", ","))
	switch plain := strings.Join(fields, " "); {
	case strings.Contains(plain, "tz="):
		return Cron{}, errors.New(`a calendar is in the site's time zone; set "timezone" there`)
	case strings.HasPrefix(plain, "@every"):
		return Cron{}, errors.New(`for a period, write "every" in place of "calendar"`)
	case len(fields) == 5:
		fields[4] = seventhDay.ReplaceAllStringFunc(fields[4], func(item string) string {
			if strings.Contains(item, "-") {
				return strings.Replace(item, "-7", "-6,0", 1)
			}
			return strings.Replace(item, "7", "0", 1)
		})
		fields[4] = strings.ReplaceAll(fields[4], "-sun", "-sat,sun")
	case len(fields) != 1 || plain[0] != '@':
		return Cron{}, errors.New(form)
	}

	schedule, err := cronParser.Parse(strings.Join(fields, " "))
	if err != nil {
		return Cron{}, fmt.Errorf("%.200s; %s", err.Error(), form)
	}
	c := Cron{schedule.(*cron.SpecSchedule)}
	if leapYear := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); c.After(leapYear).IsZero() {
		return Cron{}, errors.New("no date fits this calendar; check its day and month")
	}
	return c, nil
}

// After returns the calendar's first time after t, in the zone of t. A calendar for every hour goes by the
// time that passes, so it also runs through an hour that comes twice.
func (c Cron) After(t time.Time) time.Time {
	if c.spec.Hour&everyHour == everyHour {
		return c.spec.Next(t)
	}
	for shown := c.spec.Next(reading(t)); !shown.IsZero(); shown = c.spec.Next(shown) {
		if next := instant(shown, t.Location()); next.After(t) {
			return next
		}
	}
	return time.Time{}
}

// From is like After, but t itself counts.
func (c Cron) From(t time.Time) time.Time { return c.After(t.Add(-time.Nanosecond)) }
