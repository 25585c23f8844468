package floorplan

import (
	"strings"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// Barrier is what may bar a way: a door that shuts, or a lift that goes out of service. Of a lift, it holds
// only the name.
type Barrier struct {
	site.Door
	IsLift bool
}

// Barriers lists the doors of a site, and after them its lifts.
func Barriers(s *site.Site) (all []Barrier) {
	for _, door := range s.Doors {
		all = append(all, Barrier{Door: door})
	}
	for _, lift := range s.Lifts {
		all = append(all, Barrier{site.Door{Name: lift.Name}, true})
	}
	return all
}

// Kind returns "door" or "lift".
func (b Barrier) Kind() string {
	if b.IsLift {
		return "lift"
	}
	return "door"
}

func (b Barrier) String() string { return b.Kind() + " " + b.Name }

// List names some barriers, as in "doors a and b and lift c".
func List(barriers []Barrier) string {
	var parts []string
	for _, kind := range []string{"door", "lift"} {
		var names []string
		for _, b := range barriers {
			if b.Kind() == kind {
				names = append(names, b.Name)
			}
		}
		if len(names) > 1 {
			kind += "s"
		}
		if len(names) > 0 {
			parts = append(parts, kind+" "+text.List(names, "and"))
		}
	}
	return strings.Join(parts, " and ")
}
