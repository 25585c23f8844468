package siteedit

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// maxMarks is the most places, doors and zones that a site's file may have in all.
const maxMarks = 15_000

// The kinds of mark. Each is also its key in a site's file.
const (
	places = "places"
	doors  = "doors"
	zones  = "zones"
)

// fields lists the keys of each kind of mark, in the order in which they are written.
var fields = map[string][]string{
	places: {"at", "radius"}, doors: {"from", "to"}, zones: {"polygon", "traversability"},
}

// Draft is a site's marks as the user has edited them.
type Draft struct {
	Revision string `json:"revision"` // the revision of the files that the draft was made from
	Marks    []Mark `json:"marks"`

	// Dock is the name of a place, or empty. Driving is how many minutes a full battery drives for, and
	// Charging how many it takes to fill.
	Dock     string           `json:"dock"`
	Driving  telemetry.Number `json:"driving"`
	Charging telemetry.Number `json:"charging"`
}

// Mark is a place, a door or a zone.
type Mark struct {
	Kind   string            `json:"kind"`
	Name   string            `json:"name"`
	Was    string            `json:"was"` // the mark's name in the file; empty for a new mark
	Points []telemetry.Point `json:"points"`
	Amount telemetry.Number  `json:"amount"` // a place's radius, or a zone's traversability
}

// Draft returns a draft with no changes.
func (s *Saved) Draft() *Draft {
	const defaultDriving, defaultCharging = 120, 60 // minutes

	marks := telemetry.MarksOf(s.Site)
	d := &Draft{
		Revision: s.Revision, Marks: []Mark{}, Dock: marks.Dock,
		Driving: defaultDriving, Charging: defaultCharging,
	}
	for _, p := range marks.Places {
		d.Marks = append(d.Marks, Mark{places, p.Name, p.Name, []telemetry.Point{p.At}, p.Radius})
	}
	for _, door := range marks.Doors {
		d.Marks = append(d.Marks, Mark{doors, door.Name, door.Name, []telemetry.Point{door.From, door.To}, 0})
	}
	for _, z := range marks.Zones {
		d.Marks = append(d.Marks, Mark{zones, z.Name, z.Name, z.Polygon, z.Traversability})
	}
	if r := s.Site.Reserve; r != nil {
		d.Driving, d.Charging = telemetry.Number(r.Driving.Minutes()), telemetry.Number(r.Charging.Minutes())
	}
	return d
}

// normalise trims the names and puts them in Unicode NFC, as the file's reader does. It refuses a draft
// that could not be written.
func (d *Draft) normalise() error {
	if len(d.Marks) > maxMarks {
		return fmt.Errorf("a site has at most %d places, doors and zones", maxMarks)
	}

	d.Dock = strings.TrimSpace(norm.NFC.String(d.Dock))
	taken := map[[2]string]bool{}
	for i := range d.Marks {
		m := &d.Marks[i]
		m.Name = strings.TrimSpace(norm.NFC.String(m.Name))
		switch key := [2]string{m.Kind, m.Name}; {
		case fields[m.Kind] == nil || len(m.Points) == 0:
			return fmt.Errorf("%q is not a place, a door or a zone with a position", m.Name)
		case m.Name == "":
			return fmt.Errorf("one of the %s has no name; give it one", m.Kind)
		case taken[key]:
			return fmt.Errorf("two %s are named %q; rename one", m.Kind, m.Name)
		default:
			taken[key] = true
		}
	}
	return nil
}

// flowYAML formats a number, or nested lists of numbers, in YAML's flow style.
func flowYAML(value any) string {
	text, _ := json.Marshal(value) // it holds only numbers
	return strings.ReplaceAll(string(text), ",", ", ")
}

// values returns a mark's values as YAML, in the order of fields.
func (m *Mark) values() []string {
	switch m.Kind {
	case places:
		return []string{flowYAML(m.Points[0]), flowYAML(m.Amount)}
	case doors:
		return []string{flowYAML(m.Points[0]), flowYAML(m.Points[len(m.Points)-1])}
	default:
		return []string{flowYAML(m.Points), flowYAML(m.Amount)}
	}
}

// mapping returns a new mark as a YAML mapping.
func (m *Mark) mapping() string {
	var parts []string
	for i, value := range m.values() {
		if key := fields[m.Kind][i]; key != "radius" || m.Amount != site.DefaultRadius {
			parts = append(parts, key+": "+value)
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// matches reports whether a site has exactly the draft's marks and dock.
func (d *Draft) matches(s *site.Site) bool {
	describe := func(d *Draft) map[string]string {
		all := map[string]string{"": d.Dock}
		for _, m := range d.Marks {
			all[m.Kind+" "+m.Name] = fmt.Sprint(m.values())
		}
		return all
	}
	return maps.Equal(describe(d), describe((&Saved{Site: s}).Draft()))
}

// rewrite returns the files' texts with a draft's changes, and with nothing else changed.
func (s *Saved) rewrite(d *Draft) map[string]string {
	texts := maps.Clone(s.texts)
	before := s.Draft()
	text := texts[s.marks.path]
	at := func(keys ...string) []string { return slices.Concat(s.marks.keys, keys) }

	kept := map[[2]string]*Mark{}
	for i, m := range d.Marks {
		kept[[2]string{m.Kind, m.Was}] = &d.Marks[i]
	}

	// A renamed mark first gets a random interim name, since two marks may swap names.
	interim, old := map[*Mark]string{}, map[*Mark]bool{}
	for _, was := range before.Marks {
		m := kept[[2]string{was.Kind, was.Name}]
		old[m] = true
		if m == nil {
			text = yamledit.Delete(text, at(was.Kind, was.Name)...)
			continue
		}
		for i, value := range m.values() {
			if value != was.values()[i] {
				text = yamledit.Set(text, value, at(m.Kind, m.Was, fields[m.Kind][i])...)
			}
		}
		if m.Name != m.Was {
			interim[m] = rand.Text()
			text = yamledit.Rename(text, interim[m], at(m.Kind, m.Was)...)
		}
	}

	for i := range d.Marks {
		if m := &d.Marks[i]; !old[m] {
			text = yamledit.Set(text, m.mapping(), at(m.Kind, m.Name)...)
		} else if interim[m] != "" {
			text = yamledit.Rename(text, m.Name, at(m.Kind, interim[m])...)
		}
	}

	texts[s.marks.path] = text
	texts[s.battery.path] = s.rewriteDock(texts[s.battery.path], before, d)
	return texts
}

// docks returns a draft's dock as YAML. Any other docks of the site follow it, under the draft's names.
func (s *Saved) docks(d *Draft) string {
	if s.Site.Reserve == nil || len(s.Site.Reserve.OtherDocks) == 0 {
		return yamlfile.Quote(d.Dock)
	}
	names := []string{yamlfile.Quote(d.Dock)}
	for _, name := range s.Site.Reserve.OtherDocks {
		same := func(m Mark) bool { return m.Kind == places && m.Was == name }
		if i := slices.IndexFunc(d.Marks, same); i >= 0 {
			name = d.Marks[i].Name
		}
		if name != d.Dock {
			names = append(names, yamlfile.Quote(name))
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (s *Saved) rewriteDock(text string, before, after *Draft) string {
	battery := slices.Concat(s.battery.keys, []string{"maintain", "battery"})
	if after.Dock == "" {
		return yamledit.Delete(text, battery...)
	}

	values := func(d *Draft) []string {
		return []string{s.docks(d), flowYAML(d.Driving) + "m", flowYAML(d.Charging) + "m"}
	}
	for i, key := range []string{"dock", "driving", "charging"} {
		if value := values(after)[i]; before.Dock == "" || value != values(before)[i] {
			text = yamledit.Set(text, value, append(slices.Clip(battery), key)...)
		}
	}
	return text
}
