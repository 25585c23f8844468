package siteedit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// maxChanges is enough to add or delete every place, door and zone that a site may have.
const maxChanges = 20_000

// Change is what the user has done to one mark. Before is the mark as the files had it, and is nil for a
// new mark. After is nil for a deleted one.
type Change struct {
	Before *Mark `json:"before"`
	After  *Mark `json:"after"`

	// Below names the floor above a new floor. It is empty for the top.
	Below string `json:"below,omitempty"`
}

// noChange is the Change of a Fault that lies in none.
const noChange = -1

// Fault is something that keeps changes from being saved.
type Fault struct {
	Change int    `json:"change"` // the index of the change at fault, or -1
	Field  string `json:"field"`  // a key, "name", "points" or one as in x1; empty for the whole mark
	Text   string `json:"text"`

	// Conflict is set if the files have changed the same thing meanwhile.
	Conflict bool `json:"conflict"`
}

// Faults is the error for changes that cannot be saved.
type Faults []Fault

func (all Faults) Error() string {
	switch len(all) {
	case 0:
		return "no fault"
	case 1:
		return all[0].Text
	default:
		return fmt.Sprintf("%s (and %d more)", all[0].Text, len(all)-1)
	}
}

// revision is a mark as the files have it now, and as it is to be saved. Either may be nil.
type revision struct {
	was, now *Mark
	change   int
	below    string
}

// merger applies changes to the marks that the files have now, which need not be those that the changes
// were made to.
type merger struct {
	revisions []*revision
	faults    Faults
}

// merge returns a revision for every mark, old or new.
func merge(saved []*Mark, changes []Change) ([]*revision, Faults) {
	if len(changes) > maxChanges {
		return nil, Faults{{Change: noChange, Text: fmt.Sprintf("save at most %d changes at once", maxChanges)}}
	}

	g, known := &merger{}, map[identity]*revision{}
	for _, m := range saved {
		known[m.identity()] = &revision{was: m, now: m.clone(), change: noChange}
		g.revisions = append(g.revisions, known[m.identity()])
	}
	for i, c := range changes {
		switch m := cmp.Or(c.Before, c.After); {
		case m == nil || fields[m.Kind] == nil || c.After != nil && c.After.Kind != m.Kind:
			g.fail(i, "", "this is not a change to a mark")
		case c.Before == nil:
			g.add(i, c)
		case known[m.identity()] != nil && known[m.identity()].now != nil:
			g.update(known[m.identity()], i, c)
		case c.After != nil:
			g.conflict(i, "", "%s has been deleted or renamed in the file meanwhile", m)
		}
	}

	if g.faults == nil {
		g.followParents()
		g.checkNames()
		g.checkWhole()
	}
	return g.revisions, g.faults
}

func (g *merger) fail(change int, field, format string, args ...any) {
	g.faults = append(g.faults, Fault{Change: change, Field: field, Text: fmt.Sprintf(format, args...)})
}

func (g *merger) conflict(change int, field, format string, args ...any) {
	g.faults = append(g.faults, Fault{change, field, fmt.Sprintf(format, args...), true})
}

func (g *merger) add(change int, c Change) {
	floor, _ := yamlfile.ParseName(c.After.Floor) // a floor's own change is blamed for a bad name
	below, _ := yamlfile.ParseName(c.Below)
	r := &revision{now: (&Mark{Kind: c.After.Kind, Floor: floor}).clone(), below: below}
	g.revisions = append(g.revisions, r)
	g.update(r, change, Change{Before: r.now.clone(), After: c.After})
}

// update makes those changes to a mark that differ between before and after.
func (g *merger) update(r *revision, change int, c Change) {
	r.change = change
	if c.After == nil {
		if !r.was.sameAs(c.Before) {
			g.conflict(change, "", "%s, which is deleted here, has been changed in the file meanwhile", r.was)
		}
		r.now = nil
		return
	}

	m := r.now
	if m.Kind != whole && m.Kind != battery && (m.Kind != stops || r.was == nil) {
		var err error
		if m.Name, err = yamlfile.ParseName(c.After.Name); err != nil && m.Kind != stops {
			g.fail(change, "name", "the name of a %s %v", strings.TrimSuffix(m.Kind, "s"), err)
		}
	}
	if r.was == nil || !slices.Equal(c.Before.Points, c.After.Points) {
		points := g.tidyPoints(change, c.After)
		if !slices.Equal(m.Points, c.Before.Points) && !slices.Equal(m.Points, points) {
			g.conflict(change, "points", "%s has been moved in the file too", m)
		}
		m.Points = points
	}

	for _, f := range fields[m.Kind] {
		before, saved := c.Before.Values[f.key], m.Values[f.key]
		if c.After.Values[f.key] == before {
			continue
		}
		value, err := f.tidy(c.After.Values[f.key])
		switch {
		case err != nil:
			g.fail(change, f.key, "%s, %s: %v", m, f.key, err)
		case saved != before && saved != value:
			g.conflict(change, f.key, "%s, %s: the file now has %.60s", m, f.key, cmp.Or(saved, "none"))
		}
		m.Values[f.key] = value
	}
}

func (g *merger) tidyPoints(change int, m *Mark) [][2]string {
	if m.Kind != zones && len(m.Points) != len(pointKeys[m.Kind]) {
		g.fail(change, "", "%s has the wrong number of points", m)
	}
	points := slices.Clone(m.Points)
	for i := range points {
		for j, axis := range []string{"x", "y"} {
			var err error
			if points[i][j], err = coordinate.write(strings.TrimSpace(points[i][j])); err != nil {
				g.fail(change, axis+strconv.Itoa(i+1), "%s, %s: %v", m, axis, err)
			}
		}
	}
	return points
}

// followParents gives the saved marks the new names of their floors and lifts.
func (g *merger) followParents() {
	renamed := renames(g.revisions)
	for _, r := range g.revisions {
		if r.was == nil || r.now == nil {
			continue
		}
		r.now.Floor = cmp.Or(renamed[identity{floors, r.was.Floor, ""}], r.was.Floor)
		if r.was.Kind == stops {
			r.now.Name = cmp.Or(renamed[identity{lifts, r.was.Name, ""}], r.was.Name)
		}
	}
}

// renames returns the new name of each mark that has one.
func renames(revisions []*revision) map[identity]string {
	renamed := map[identity]string{}
	for _, r := range revisions {
		if r.was != nil && r.now != nil && r.now.Name != r.was.Name {
			renamed[r.was.identity()] = r.now.Name
		}
	}
	return renamed
}

// checkNames refuses two marks of one name, and a mark whose floor or lift is gone.
func (g *merger) checkNames() {
	taken := map[identity]*revision{}
	for _, r := range g.revisions {
		if r.now == nil {
			continue
		}
		if other := taken[r.now.identity()]; other != nil {
			g.fail(max(r.change, other.change), "name", "two %s are named %q; rename one", r.now.Kind, r.now.Name)
		}
		taken[r.now.identity()] = r
	}

	for _, r := range g.revisions {
		if m := r.now; m != nil && len(m.Points) > 0 && (taken[identity{floors, m.Floor, ""}] == nil ||
			m.Kind == stops && taken[identity{lifts, m.Name, ""}] == nil) {
			g.fail(r.change, "", "%s has lost its floor or its lift; delete it too, or undo that", m)
		}
	}
}

// checkWhole refuses a floor, a lift or a battery that lacks a part.
func (g *merger) checkWhole() {
	docks, hasBattery, stopsOf := 0, false, map[string]int{}
	for _, m := range outcome(g.revisions) {
		hasBattery = hasBattery || m.Kind == battery
		if m.Values["dock"] != "" {
			docks++
		}
		if m.Kind == stops {
			stopsOf[m.Name]++
		}
	}

	for _, r := range g.revisions {
		switch m := r.now; {
		case m == nil:
		case m.Kind == floors && m.Values["map"]+m.Values["bounds"]+m.Values["walls"] == "":
			g.fail(r.change, "map", "%s has no map; choose its ROS map", m)
		case m.Kind == lifts && stopsOf[m.Name] < 2:
			g.fail(r.change, "", "%s stops on one floor only; mark it on another floor too", m)
		case m.Kind == battery && docks == 0:
			g.fail(r.change, "", "the battery has no dock; mark one, or delete the battery too")
		case m.Values["dock"] != "" && !hasBattery:
			g.fail(r.change, "dock", "%s is a dock, and the site has no battery; untick it and tick it again", m)
		}
	}
}

// outcome returns the marks as they are to be saved.
func outcome(revisions []*revision) (marks []*Mark) {
	for _, r := range revisions {
		if r.now != nil {
			marks = append(marks, r.now)
		}
	}
	return marks
}
