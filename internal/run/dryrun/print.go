package dryrun

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Print writes the activities, and then the missions.
func (t *Timetable) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	robotCell := func(robot string) string {
		if t.team {
			return robot + "\t"
		}
		return ""
	}
	fmt.Fprintln(table, robotCell("robot")+"from\tto\tmission\tactivity")
	for _, a := range t.Activities {
		fmt.Fprintf(table, "%s%s\t%s\t%s\t%s\n",
			robotCell(a.Robot), t.Clock(a.Start), t.Clock(a.End), a.Mission, a.text())
	}

	fmt.Fprintln(table, "\nmission\timportance\trelease\tdue\tfinish")
	for _, m := range t.Missions {
		due := ""
		if m.Due > 0 {
			due = t.Clock(m.Due)
		}
		fmt.Fprintf(table, "%s\t%g\t%s\t%s\t%s\n", m.Name, m.Importance, t.Clock(m.Release), due,
			m.outcome(t.Clock(m.Finish)))
	}

	for _, breach := range t.Breaches {
		fmt.Fprintln(table, "\nA maintenance goal is broken:", breach)
	}
	fmt.Fprintf(table, "\n%d of %s fit, and earn %.10g of a possible %.10g.\n",
		t.Fitting(), text.Count(len(t.Missions), "mission"), math.Round(100*t.Value)/100, t.Offered)
	return table.Flush()
}

// Clock writes a time of the plan: as a time of day, with the weekday after the first day, or else as the
// time since the start.
func (t *Timetable) Clock(seconds float64) string {
	if t.Starts.IsZero() {
		return text.Clock(seconds)
	}
	at := t.Starts.Add(time.Duration(math.Round(seconds)) * time.Second)
	if at.Format(time.DateOnly) != t.Starts.Format(time.DateOnly) {
		return at.Format("Mon " + time.TimeOnly)
	}
	return at.Format(time.TimeOnly)
}

func (a Activity) text() string {
	switch place, isGoto := strings.CutPrefix(a.Step, msgs.TaskGoto); {
	case a.Kind == msgs.ActivityCharge:
		return "charge"
	case a.Kind == msgs.ActivityControl:
		return "think before " + a.Step
	case a.Kind == msgs.ActivityIdle && a.Robot != "":
		return "stand by for " + a.Step
	case a.Kind == msgs.ActivityIdle:
		return "stand by, early for " + a.Step
	case a.Kind == msgs.ActivityStay && isGoto:
		return "serve at" + place
	case a.Kind == msgs.ActivityDrive && !isGoto:
		return "drive back for " + a.Step
	default:
		return a.Step
	}
}

func (m Mission) outcome(cell string) string {
	switch {
	case m.status == run.Unfinished || m.status == msgs.MissionCancelled:
		return m.Reason
	case !m.Fits:
		return "does not fit: " + m.Reason
	case m.Rounds > 0:
		cell += ", after " + text.Count(int(m.Rounds), "round")
	}
	if m.Quality < 1 {
		cell += ", at quality " + text.Degree(m.Quality)
	}
	return cell
}
