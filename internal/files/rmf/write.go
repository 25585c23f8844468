package rmf

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
)

// yaml returns the text of the site. A building of one level is written without "floors".
func (d *draft) yaml() []byte {
	var out bytes.Buffer
	out.WriteString("# Imported from an Open-RMF building file. Positions are in metres.\n")
	if len(d.floors) == 1 {
		writeFloor(&out, d.floors[0], "")
	} else {
		out.WriteString("floors:\n")
		for _, f := range d.floors {
			fmt.Fprintf(&out, "  %s:\n", quote(f.level.name))
			writeFloor(&out, f, "    ")
		}
	}

	if len(d.lifts) > 0 {
		out.WriteString("\nlifts:\n")
	}
	for _, lift := range d.lifts {
		writeLift(&out, lift)
	}
	if len(d.parking) > 0 {
		fmt.Fprintf(&out, "\nparking: %s\n", list(d.parking, quote))
	}
	if len(d.chargers) > 0 {
		docks := list(d.chargers, quote)
		if len(d.chargers) == 1 {
			docks = quote(d.chargers[0])
		}
		fmt.Fprintf(&out, `
# To use the chargers, write how long a full battery lasts while driving and how long it takes to charge, as
# in 90m or 2h. Then remove the # from the lines below, or move them to a scenario.
# maintain:
#   battery:
#     dock: %s
#     driving:
#     charging:
`, docks)
	}
	return out.Bytes()
}

func writeFloor(out *bytes.Buffer, f *floor, margin string) {
	line := func(format string, args ...any) { fmt.Fprintf(out, margin+format+"\n", args...) }
	heading := func(key string, items int) {
		if items > 0 {
			line("%s:", key)
		}
	}

	line("bounds: %s", coordinates(f.bounds.Min, f.bounds.Max))
	heading("places", len(f.places))
	for _, p := range f.places {
		line("  %s: {at: %s}", quote(p.Name), coordinates(p.At))
	}
	heading("doors", len(f.doors))
	for _, door := range f.doors {
		automatic := ""
		if door.Automatic && door.RMFName != "" {
			automatic = ", automatic: {rmf: " + quote(door.RMFName) + "}"
		} else if door.Automatic {
			automatic = ", automatic: true"
		}
		line("  %s: {%s%s}", quote(door.Name), posts(door.Segment), automatic)
	}
	heading("zones", len(f.zones))
	for _, zone := range f.zones {
		corners := list(zone.Polygon, func(p geom.Point) string { return coordinates(p) })
		line("  %s: {traversability: 0, polygon: %s}", quote(zone.Name), corners)
	}
	heading("walls", len(f.walls))
	for _, wall := range f.walls {
		line("  - %s", coordinates(wall.From, wall.To))
	}
}

// writeLift writes a lift. If its doors are on different sides, every stop says where the front is: on the
// side of the lowest stop's door.
func writeLift(out *bytes.Buffer, lift site.Lift) {
	inwards, front := lift.Stops[0].Threshold().Heading(), ""
	turned := func(s site.Stop) bool { return s.Threshold().Heading().Dot(inwards) < 0.5 }
	if slices.ContainsFunc(lift.Stops, turned) {
		front = ", front: " + number(inwards.Scale(-1).Angle()*180/math.Pi) + "deg"
	}

	fmt.Fprintf(out, "  %s:\n    stops:\n", quote(lift.Name))
	for _, stop := range lift.Stops {
		fmt.Fprintf(out, "      %s: {cabin: %s, door: {%s}%s}\n",
			quote(stop.Floor), coordinates(stop.Cabin.Point), posts(stop.Door), front)
	}
}

var (
	plainWord = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)
	yamlWord  = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// quote returns a name in a form that every YAML reader takes for text, even if it looks like a number or a
// truth value.
func quote(name string) string {
	if plainWord.MatchString(name) && !yamlWord.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

func list[T any](items []T, write func(T) string) string {
	var written []string
	for _, item := range items {
		written = append(written, write(item))
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func posts(door geom.Segment) string {
	return "from: " + coordinates(door.From) + ", to: " + coordinates(door.To)
}

func coordinates(points ...geom.Point) string {
	return list(points, func(p geom.Point) string { return number(p.X) + ", " + number(p.Y) })
}

func number(x float64) string { return strconv.FormatFloat(round(x), 'f', -1, 64) }

// round rounds to three places, which for a position is the millimetre. It never returns -0.
func round(x float64) float64 { return math.Round(x*1000)/1000 + 0 }

func rounded(p geom.Point) geom.Point { return geom.Point{X: round(p.X), Y: round(p.Y)} }
