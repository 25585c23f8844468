package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
)

// dateOrder says which part of a date such as 01/02/2027 comes first.
type dateOrder int

const (
	unstated dateOrder = iota
	dayFirst
	monthFirst
	yearFirst
)

var (
	// dateForm matches the start of a heading's remark that states the form of its dates.
	dateForm = regexp.MustCompile(
		`^(?:(d+[/.-]m+[/.-]y+)|(m+[/.-]d+[/.-]y+)|(y+[/.-]m+[/.-]d+))( h+:mm(:ss)?)?$`)

	// numericDate splits a cell into the three numbers of a date, the mark between them, and any time.
	numericDate = regexp.MustCompile(`^(\d{1,4})([/.-])(\d\d?)[/.-](\d{4}|\d\d?)(?:(?:,? at |,? |t)(.+))?$`)

	// namedDate splits a cell into a date that names its month, without any weekday, and any time.
	namedDate = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(\d\d?[ -][a-z]+[ -](?:\d{4}|\d\d)|[a-z]+ \d\d?,? \d{4})(?:(?:,? at |,? )(.+))?$`)
	namedLayouts = []string{"2 Jan 2006", "2 January 2006", "2 Jan 06", "Jan 2 2006", "January 2 2006"}

	meridiem = strings.NewReplacer("a.m.", "am", "p.m.", "pm")
)

func dateOrderOf(remark string) dateOrder {
	parts := dateForm.FindStringSubmatch(remark)
	for order := dayFirst; parts != nil && order <= yearFirst; order++ {
		if parts[order] != "" {
			return order
		}
	}
	return unstated
}

// readTime reads a time of day or a date as spreadsheets write them, and returns it as a file would have it.
func readTime(cell string, c column) (string, error) {
	plain := meridiem.Replace(strings.ToLower(strings.Join(strings.Fields(cell), " ")))
	if parts := numericDate.FindStringSubmatch(plain); parts != nil {
		dates := datesOf(parts[1], parts[2], parts[3], parts[4], dateOrderOf(c.remark))
		if len(dates) > 1 {
			return "", fmt.Errorf(`%.60q could be more than one date; write it as in 2027-03-26, or head the`+
				` column "%s (dd/mm/yyyy)" or "%[2]s (mm/dd/yyyy)"`, cell, c.name)
		}
		if len(dates) == 1 {
			plain = dates[0] + " " + parts[5]
		}
	} else if parts := namedDate.FindStringSubmatch(plain); parts != nil {
		spaced := strings.NewReplacer("-", " ", ",", "").Replace(parts[1])
		for _, layout := range namedLayouts {
			if date, err := time.Parse(layout, spaced); err == nil {
				plain = date.Format(time.DateOnly) + " " + parts[2]
			}
		}
	}

	moment, err := calendar.ParseMoment(plain)
	if err == nil {
		return moment.String(), nil
	}
	remedy := "write it as in 08:30 or 2027-03-26 08:30"
	if dateOrderOf(c.remark) != unstated {
		remedy += ", or as the heading says"
	}
	if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		remedy += ", and format the column as a time"
	} else if c.field == "due" && !calendar.IsMoment(cell) {
		remedy += `; a time from the release goes under "deadline"`
	}
	return "", fmt.Errorf("%.60q is not a time of day or a date; %s", cell, remedy)
}

// datesOf returns each date that three numbers could stand for, as year-month-day. Unless the year is plainly
// first, those who write a date with full stops put the day first.
func datesOf(first, mark, second, third string, order dateOrder) (dates []string) {
	switch {
	case len(first) > 2:
		order = yearFirst
	case order == unstated && mark == ".":
		order = dayFirst
	}

	readings := map[dateOrder][3]string{
		dayFirst: {third, second, first}, monthFirst: {third, first, second}, yearFirst: {first, second, third},
	}
	for own, parts := range readings {
		if len(parts[0]) == 2 {
			parts[0] = "20" + parts[0]
		}
		date, err := time.Parse("2006-1-2", strings.Join(parts[:], "-"))
		if err == nil && (order == own || order == unstated) {
			dates = append(dates, date.Format(time.DateOnly))
		}
	}
	slices.Sort(dates)
	return slices.Compact(dates)
}
