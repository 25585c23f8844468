package siteedit

import (
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// maxItems is more than any list or mapping of a file may hold.
const maxItems = 1 << 30

// The kinds of mark. Each is also its key in a file.
const (
	floors  = "floors"
	places  = "places"
	doors   = "doors"
	zones   = "zones"
	lifts   = "lifts"
	stops   = "stops" // a stop has the name of its lift
	battery = "battery"
	whole   = "site" // the settings of the site as a whole
)

// onlyFloor is what the editor calls the floor of a site that has no "floors".
const onlyFloor = "ground"

// Mark is a part of a site that the editor shows. Its values are text, as a form shows them.
type Mark struct {
	Kind   string            `json:"kind"`
	Name   string            `json:"name"`
	Floor  string            `json:"floor"`
	Points [][2]string       `json:"points"` // a stop has the posts of its door, and then its cabin
	Values map[string]string `json:"values"` // by key; a key that is not given is left out

	// Users lists where the files name the mark, each as FILE:LINE and the key.
	Users []string `json:"users,omitempty"`

	file  string
	lines [2]int // the first and the last
}

// identity tells a mark from every other.
type identity struct{ kind, name, floor string }

func (m *Mark) identity() identity {
	if m.Kind == stops {
		return identity{m.Kind, m.Name, m.Floor}
	}
	return identity{m.Kind, m.Name, ""}
}

// String names the mark, as in "place lab".
func (m *Mark) String() string {
	switch m.Kind {
	case stops:
		return "lift " + m.Name + " on " + m.Floor
	case battery, whole:
		return "the " + m.Kind
	default:
		return strings.TrimSpace(strings.TrimSuffix(m.Kind, "s") + " " + m.Name)
	}
}

func (m *Mark) clone() *Mark {
	c := *m
	c.Points, c.Values = slices.Clone(m.Points), map[string]string{}
	maps.Copy(c.Values, m.Values)
	return &c
}

// sameAs reports whether two marks have the same points and values.
func (m *Mark) sameAs(other *Mark) bool {
	return slices.Equal(m.Points, other.Points) &&
		!slices.ContainsFunc(fields[m.Kind], func(f field) bool { return m.Values[f.key] != other.Values[f.key] })
}

// location is a place in a YAML file: the file's path, and the keys that lead there.
type location struct {
	path string
	keys []string
}

func (l location) under(keys ...string) location {
	return location{l.path, slices.Concat(l.keys, keys)}
}

// layout says where a site's marks are.
type layout struct {
	site, maintain location
	flat           bool // the site has no "floors"
}

// of returns where a mark is.
func (l layout) of(m *Mark) location {
	floor := func(name string) location {
		if l.flat {
			return l.site
		}
		return l.site.under(floors, name)
	}
	switch m.Kind {
	case whole:
		return l.site
	case battery:
		return l.maintain.under(battery)
	case floors:
		return floor(m.Name)
	case lifts:
		return l.site.under(lifts, m.Name)
	case stops:
		return l.site.under(lifts, m.Name, stops, m.Floor)
	default:
		return floor(m.Floor).under(m.Kind, m.Name)
	}
}

// documents parses texts, which are by path, as they are needed.
type documents struct {
	texts map[string]string
	tops  map[string]yamlfile.Value
}

func parse(texts map[string]string) documents { return documents{texts, map[string]yamlfile.Value{}} }

func (d documents) at(l location) yamlfile.Value {
	v, parsed := d.tops[l.path]
	if !parsed {
		v = new(yamlfile.Report).Read(l.path, strings.NewReader(d.texts[l.path]))
		d.tops[l.path] = v
	}
	for _, key := range l.keys {
		v = v.Key(key)
	}
	return v
}

// marks returns every mark that the texts have. The floors come from the lowest up.
func (l layout) marks(texts map[string]string) (all []*Mark) {
	d := parse(texts)
	listed := map[[2]string]bool{} // by the list's key and the name
	for _, r := range l.rosters() {
		for _, item := range oneOrMore(d.at(r.location)) {
			listed[[2]string{r.key, item.Name()}] = true
		}
	}

	add := func(kind, name, floor string, v yamlfile.Value) {
		m := &Mark{
			Kind: kind, Name: name, Floor: floor, Points: readPoints(kind, v), Values: map[string]string{},
			file: v.Path(), lines: linesOf(v),
		}
		for _, f := range fields[kind] {
			if f.listed && listed[[2]string{f.key, name}] {
				m.Values[f.key] = ticked
			} else if given := v.Key(f.key); given.Given() && f.show(given) != "" {
				m.Values[f.key] = f.show(given)
			}
		}
		all = append(all, m)
	}
	addFloor := func(name string, v yamlfile.Value) {
		add(floors, name, "", v)
		for _, kind := range []string{places, doors, zones} {
			for _, entry := range entries(v.Key(kind)) {
				add(kind, entry.Key.Name(), name, entry.Value)
			}
		}
	}

	top := d.at(l.site)
	add(whole, "", "", top)
	if l.flat {
		addFloor(onlyFloor, top)
	}
	for _, floor := range entries(top.Key(floors)) {
		addFloor(floor.Key.Name(), floor.Value)
	}
	for _, lift := range entries(top.Key(lifts)) {
		add(lifts, lift.Key.Name(), "", lift.Value)
		for _, stop := range entries(lift.Value.Key(stops)) {
			add(stops, lift.Key.Name(), stop.Key.Name(), stop.Value)
		}
	}
	if v := d.at(l.maintain).Key(battery); v.Given() {
		add(battery, "", "", v)
	}
	return all
}

// pointKeys gives the keys of each point of a mark. A zone's points are a list under "polygon".
var pointKeys = map[string][][]string{
	places: {{"at"}}, doors: {{"from"}, {"to"}}, stops: {{"door", "from"}, {"door", "to"}, {"cabin"}},
}

func readPoints(kind string, v yamlfile.Value) [][2]string {
	var pairs []yamlfile.Value
	if kind == zones {
		pairs = oneOrMore(v.Key("polygon"))
	}
	for _, keys := range pointKeys[kind] {
		pair := v
		for _, key := range keys {
			pair = pair.Key(key)
		}
		pairs = append(pairs, pair)
	}

	points := [][2]string{}
	for _, pair := range pairs {
		if xy := oneOrMore(pair); len(xy) == 2 {
			points = append(points, [2]string{showNumber(xy[0]), showNumber(xy[1])})
		}
	}
	return points
}
