package console

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/calendar"
)

// timeOfDay matches a deadline such as "at 09:30" or "by 9:30 pm on 29 Mar", which is how the pages show one.
var timeOfDay = regexp.MustCompile(`^(?:at|by) (.+?)(?: on (\d+ [a-z]+))?$`)

// readDeadline returns the time from now to a deadline as someone has typed it. That is 0 for none.
func readDeadline(typed *string, now time.Time) (time.Duration, error) {
	words := strings.Join(strings.Fields(strings.ToLower(*cmp.Or(typed, new("")))), " ")
	if slices.Contains([]string{"", "none", "no deadline", "never"}, words) {
		return 0, nil
	}
	if parts := timeOfDay.FindStringSubmatch(words); parts != nil {
		return timeUntil(parts[1], parts[2], now)
	}

	span, err := load.Span(strings.TrimPrefix(words, "in "))
	if _, momentErr := calendar.ParseMoment(words); err != nil && momentErr == nil {
		return 0, fmt.Errorf(`for a time of day, write "at %s"; for a length of time, write its units, as in`+
			` "10 minutes"`, words)
	}
	return span, err
}

// timeUntil returns the time to the next coming of a time of day, on a day such as "29 mar" if one is given.
func timeUntil(clock, day string, now time.Time) (time.Duration, error) {
	if day != "" {
		date, err := time.Parse("2 Jan", day)
		if err != nil {
			return 0, fmt.Errorf(`%.40q is no day; write it as in "29 Mar"`, day)
		}
		year := now.Year()
		if date.Month() < now.Month() {
			year++
		}
		clock = fmt.Sprint(year, date.Format("-01-02 "), clock)
	}
	return calendar.TimeUntil(clock, now)
}
