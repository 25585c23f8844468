package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// PageHeading is how every page begins.
const PageHeading = "<!doctype html>\n<!-- A report of Milou's history. -->\n"

const (
	// maxListed is the most rows that a page lists: a month of 200 a day. Of a longer period it lists only
	// those that need a look, and at most maxPicked of them.
	maxListed, maxPicked = 6500, 2000

	// maxDays is the most days that a page sums up one by one. A longer period goes by months.
	maxDays = 62
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string

	page = template.Must(template.New("").Funcs(template.FuncMap{
		"span": text.Span, "count": text.Count, "clock": clock, "cause": cause,
		"position": func(x, y float64) string { return fmt.Sprintf("(%.1f, %.1f)", x, y) },
		"join":     func(items []string) string { return strings.Join(items, ", ") },
		"date":     func(t time.Time) string { return t.Format(calendar.Layout) },
	}).Parse(markup))
)

// Policy returns the Content-Security-Policy that the page needs. It allows the page's one style sheet by its
// hash, and nothing else: the page has no script, and loads nothing.
func Policy() string {
	hash := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

// Sum counts the results of some rows.
type Sum struct {
	Name            string
	Ended, Achieved int // neither has those that were cancelled
	Due, OnTime     int // of those, the ones with a due time
	Cancelled, Open int
	took            []time.Duration // by those that were achieved
}

func (s *Sum) add(r *Row) {
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	count(&s.Open, r.Status == Open)
	count(&s.Cancelled, r.Status == msgs.MissionCancelled)
	count(&s.Ended, r.Counts())
	count(&s.Achieved, r.Achieved())
	count(&s.Due, r.Counts() && !r.Due.IsZero())
	count(&s.OnTime, r.Achieved() && !r.Due.IsZero())
	if took, known := r.Took(); known && r.Achieved() {
		s.took = append(s.took, took)
	}
}

// Share returns the share on time, as in "97.5%". It is rounded down, so that 100% means all.
func (s *Sum) Share() string {
	if s.Due == 0 {
		return "–"
	}
	return fmt.Sprint(float64(1000*s.OnTime/s.Due)/10, "%")
}

// Median returns the median time from release to end of those that were achieved.
func (s *Sum) Median() string {
	if len(s.took) == 0 {
		return "–"
	}
	slices.Sort(s.took)
	return text.Span((s.took[(len(s.took)-1)/2] + s.took[len(s.took)/2]) / 2)
}

// Total returns the sum of all rows.
func (r *Report) Total() *Sum {
	total := &Sum{Name: "All"}
	for _, row := range r.Rows {
		total.add(row)
	}
	return total
}

// group is some rows under a heading.
type group struct {
	Name string
	Day  string // the date that its times leave out
	Rows []*Row
}

// waitTable is the waits of one kind.
type waitTable struct {
	Title, Head string
	Tallies     []*Tally
}

// WritePage writes the report as one HTML file that needs nothing else.
func (r *Report) WritePage(out io.Writer) error {
	listed, omission := r.listed()
	buffered := bufio.NewWriter(out)
	_, _ = buffered.WriteString(PageHeading) // the writer keeps its first error
	err := page.Execute(buffered, map[string]any{
		"Report": r, "Policy": Policy(), "Style": template.CSS(style),
		"Total": r.Total(), "Kinds": r.byKind(), "Dates": r.byDate(), "Waits": r.waitTables(),
		"Groups": groups(listed), "Omission": omission,
	})
	return cmp.Or(err, buffered.Flush())
}

func (r *Report) byKind() []*Sum {
	kinds := []string{"delivery", "round", "other"}
	sums := []*Sum{{Name: "Deliveries"}, {Name: "Rounds"}, {Name: "Other missions"}}
	for _, row := range r.Rows {
		sums[slices.Index(kinds, row.Kind())].add(row)
	}
	return slices.DeleteFunc(sums, func(s *Sum) bool { return s.Ended+s.Cancelled+s.Open == 0 })
}

func (r *Report) byDate() (sums []*Sum) {
	for _, layout := range []string{"Mon 2006-01-02", "January 2006"} {
		sums = nil
		for _, row := range r.Rows {
			if row.Status == Open {
				break
			}
			if name := row.Ended.Format(layout); len(sums) == 0 || sums[len(sums)-1].Name != name {
				sums = append(sums, &Sum{Name: name})
			}
			sums[len(sums)-1].add(row)
		}
		if len(sums) <= maxDays {
			break
		}
	}
	return sums
}

func (r *Report) waitTables() []waitTable {
	kinds := []string{v1.WaitPlace, v1.WaitLift, v1.WaitDoor}
	tables := []waitTable{
		{Title: "At places, for an answer", Head: "Place"}, {Title: "For lifts", Head: "Lift"},
		{Title: "At doors", Head: "Door"},
	}
	for _, t := range r.Waits {
		if i := slices.Index(kinds, t.Kind); i >= 0 {
			tables[i].Tallies = append(tables[i].Tallies, t)
		}
	}
	return slices.DeleteFunc(tables, func(t waitTable) bool { return len(t.Tallies) == 0 })
}

// listed returns the rows that the page lists, and says which it leaves out.
func (r *Report) listed() (rows []*Row, omission string) {
	if len(r.Rows) <= maxListed {
		return r.Rows, ""
	}
	rows = slices.DeleteFunc(slices.Clone(r.Rows), (*Row).Achieved)
	which := fmt.Sprint("the ", len(rows))
	if len(rows) > maxPicked {
		which, rows = fmt.Sprint("the last ", maxPicked, " of ", which), rows[len(rows)-maxPicked:]
	}
	return rows, fmt.Sprintf("This period has %d missions and rounds, so the page lists only %s that were not"+
		" achieved. The CSV has them all, and so has the page of a shorter period.", len(r.Rows), which)
}

func groups(rows []*Row) (all []group) {
	for _, row := range rows {
		g := group{Name: "Still open at the end"}
		if row.Status != Open {
			g = group{Name: row.Ended.Format("Monday 2 January 2006"), Day: row.Ended.Format(time.DateOnly)}
		}
		if len(all) == 0 || all[len(all)-1].Name != g.Name {
			all = append(all, g)
		}
		all[len(all)-1].Rows = append(all[len(all)-1].Rows, row)
	}
	return all
}

// clock gives a time, with its date unless that is the given day.
func clock(day string, t time.Time) string {
	switch {
	case t.IsZero():
		return "–"
	case t.Format(time.DateOnly) == day:
		return t.Format(time.TimeOnly)
	default:
		return t.Format("2 Jan 15:04:05")
	}
}

// cause puts a kind of trouble in words.
func cause(kind string) string {
	return cmp.Or(map[string]string{
		msgs.CauseDoor: "A shut door", msgs.CauseLift: "A lift", msgs.CauseObstacle: "Something in the way",
		msgs.CauseStuck: "Stuck", msgs.CausePeople: "People in the way", msgs.CauseRobot: "Another robot",
		msgs.CauseLate: "Slower than planned", msgs.CauseLost: "Unsure where it is",
		msgs.CauseMap: "No good route", msgs.CauseConflict: "Undecided how to steer",
		msgs.CauseInput: "Halted by a sensor or a signal",
		stopKind:        "Emergency stop", silentKind: "Not heard from",
	}[kind], kind)
}
