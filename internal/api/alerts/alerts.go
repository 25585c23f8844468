// Package alerts says what needs a person, and what that person should do. It reads only what the API shows
// to anyone.
package alerts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// maxNamed is how many robots or missions one alert names.
const maxNamed = 3

// urgency lists the kinds of alert, from the most urgent. Those before AlertPrompt hold up work.
var urgency = []string{
	v1.AlertStop, v1.AlertMode, v1.AlertSilent, v1.AlertLost, v1.AlertTrouble, v1.AlertBattery, v1.AlertLoad,
	v1.AlertLift, v1.AlertClosure, v1.AlertHistory, v1.AlertPrompt, v1.AlertMisfit, v1.AlertPaused,
}

// Facts are what alerts are drawn from.
type Facts struct {
	*v1.Overview
	Missions []*v1.Mission // those that are pending

	// Reserve is the share of a full charge that a robot keeps. It is 0 if robots do not manage their
	// batteries.
	Reserve float64

	// Deliberating is set while the deliberator of any robot is running.
	Deliberating bool

	// HistoryFault is why events cannot be written, or nil.
	HistoryFault error
}

// Of returns the alerts, the most urgent first.
func Of(f *Facts) []v1.Alert {
	all := slices.Concat(f.halts(), f.loads(), f.lifts(), f.closures(), f.prompts(), f.misfits())
	for i := range f.Robots {
		all = append(all, f.robot(&f.Robots[i])...)
	}
	if f.HistoryFault != nil {
		all = append(all, alert(v1.AlertHistory, "", "the history cannot be written: "+f.HistoryFault.Error(),
			"free or mend the disk of the state folder"))
	}

	slices.SortStableFunc(all, func(a, b v1.Alert) int {
		return cmp.Compare(slices.Index(urgency, a.Kind), slices.Index(urgency, b.Kind))
	})
	return append([]v1.Alert{}, all...)
}

// alert returns an alert about a subject, which tells it from others of its kind.
func alert(kind, subject, matter, remedy string) v1.Alert {
	return v1.Alert{
		ID: kind + ":" + subject, Kind: kind, Text: matter, Remedy: remedy,
		Urgent: slices.Index(urgency, kind) < slices.Index(urgency, v1.AlertPrompt),
	}
}

// some lists the first few names, and counts the rest.
func some(names []string) string {
	if more := len(names) - maxNamed; more > 1 {
		names = append(slices.Clone(names[:maxNamed]), fmt.Sprint(more, " more"))
	}
	return text.List(names, "and")
}

// halts returns what holds the whole team.
func (f *Facts) halts() (all []v1.Alert) {
	var stopped []string
	for _, r := range f.Robots {
		if r.Stopped {
			stopped = append(stopped, r.Name)
		}
	}
	if stopped != nil {
		matter := "the emergency stop is latched"
		if len(stopped) < len(f.Robots) {
			matter += " on " + some(stopped)
		}
		all = append(all, alert(v1.AlertStop, "", matter, "see that the way is safe, and then release it"))
	}

	if !f.Deliberating {
		all = append(all,
			alert(v1.AlertSilent, "", "no deliberator is running, so the missions may be out of date",
				"start the robot's nodes"))
	}

	by := ""
	if f.Mode.By != "" {
		by = ", by order of " + f.Mode.By
	}
	switch f.Mode.Mode {
	case msgs.ModeEvacuate:
		all = append(all, alert(v1.AlertMode, "", "the team is evacuating"+by,
			"once the alarm is over, set it to work"))
	case msgs.ModePause:
		all = append(all, alert(v1.AlertMode, "", "the team is paused"+by, "set it to work when it may go on"))
	}
	return all
}

func (f *Facts) robot(r *v1.Robot) (all []v1.Alert) {
	add := func(kind, matter, remedy string) {
		a := alert(kind, r.Name, matter, remedy)
		a.Robot = r.Name
		all = append(all, a)
	}

	switch {
	case r.State == v1.Silent:
		add(v1.AlertSilent, r.Name+" is not heard", "check that it is switched on, and within the network")
		return all
	case r.Where == nil || r.Cause == msgs.CauseLost && r.State != msgs.StateDriving && r.Lasting:
		add(v1.AlertLost, r.Name+" does not know where it is", "look where it stands, and give it its pose")
	case r.Lasting && !r.Stopped:
		add(v1.AlertTrouble, r.Name+" is held up: "+r.Trouble, cmp.Or(r.Remedy, "go and see what is in its way"))
	}

	docked := slices.ContainsFunc(f.Docks, func(d v1.Dock) bool { return d.Robot == r.Name })
	if r.Battery != nil && *r.Battery < f.Reserve/2 && !docked {
		add(v1.AlertBattery, fmt.Sprintf("%s has %.0f%% of its charge left", r.Name, 100**r.Battery),
			"see that it can reach a dock, or bring it to one")
	}
	if r.PausedBy != "" {
		add(v1.AlertPaused, r.Name+" is paused by "+r.PausedBy, "resume it when it may go on")
	}
	return all
}

func (f *Facts) loads() (all []v1.Alert) {
	for _, load := range f.Loads {
		if load.Stranded == "" {
			continue
		}
		carries := " still carries "
		if load.Unsure {
			carries = " may carry "
		}
		a := alert(v1.AlertLoad, load.ID,
			load.Robot+carries+cmp.Or(load.Item, "a load")+", though mission "+load.Mission+" has ended",
			"take it off, and say where it went")
		a.Robot, a.Load = load.Robot, &load
		all = append(all, a)
	}
	return all
}

func (f *Facts) lifts() (all []v1.Alert) {
	for _, lift := range f.Lifts {
		matter, remedy := "", "have it mended; robots use another lift meanwhile, if there is one"
		switch lift.Service {
		case msgs.ServiceFire:
			matter, remedy = " is in fire mode", "follow the building's fire plan; robots do not use it"
		case msgs.ServiceOffline:
			matter = " is out of service"
		case v1.Silent:
			matter, remedy = " is not heard", "check its adapter, and the building node"
		default:
			continue
		}
		all = append(all, alert(v1.AlertLift, lift.Name, "lift "+lift.Name+matter, remedy))
	}
	return all
}

// awaits reports whether a mission has no forecast because of a closure with no end.
func awaits(m *v1.Mission, closed string) bool {
	return strings.Contains(m.Misfit, " "+closed+" is closed until it is opened")
}

func (f *Facts) closures() (all []v1.Alert) {
	for _, c := range f.Closures {
		var names []string
		for _, m := range f.Missions {
			if awaits(m, c.Name) {
				names = append(names, m.Name)
			}
		}
		if names != nil {
			a := alert(v1.AlertClosure, c.Name, "the closure of "+c.Name+" has no end, and holds up "+some(names),
				"open it when robots may pass, or cancel that work")
			a.Closed = c.Name
			all = append(all, a)
		}
	}
	return all
}

func (f *Facts) prompts() (all []v1.Alert) {
	for _, m := range f.Missions {
		if p := m.Prompt; p != nil {
			where := cmp.Or(p.Place, "its stop")
			a := alert(v1.AlertPrompt, p.ID, p.Robot+" asks at "+where+": "+p.Text,
				"have someone at "+where+" answer, or answer once you know")
			a.Robot, a.Prompt = p.Robot, p
			all = append(all, a)
		}
	}
	return all
}

// misfits returns one alert for the missions that have no place in a timetable. It leaves out those that
// only wait for another, and all of them while a halt is the cause.
func (f *Facts) misfits() []v1.Alert {
	if f.halts() != nil {
		return nil
	}
	paused := map[string]bool{}
	for _, r := range f.Robots {
		paused[r.Name] = r.PausedBy != ""
	}

	var names []string
	reason := ""
	for _, m := range f.Missions {
		held := m.Status == v1.Paused || paused[m.Robot] || strings.HasPrefix(m.Misfit, "it waits") ||
			slices.ContainsFunc(f.Closures, func(c v1.Closure) bool { return awaits(m, c.Name) })
		if m.Misfit != "" && !m.Rough && !held {
			names, reason = append(names, m.Name), m.Misfit
		}
	}

	switch len(names) {
	case 0:
		return nil
	case 1:
		return []v1.Alert{alert(v1.AlertMisfit, "", "mission "+names[0]+" does not fit: "+reason,
			"give it more time or importance, or cancel it")}
	default:
		return []v1.Alert{alert(v1.AlertMisfit, "", "missions "+some(names)+" do not fit",
			"see why; give them more time or importance, or cancel them")}
	}
}
