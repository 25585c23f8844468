package load

import (
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

const maxFloors, maxLifts = 100, 32

// floors reads the floors of a building, and lists their places, doors and zones in it. It returns the doors
// that are marked closed.
func (r *reader) floors(v yamlfile.Value, s *site.Site) (closings []scenario.DoorEvent) {
	for _, key := range floorKeys {
		if v.Has(key) {
			v.Key(key).Failf(`a site with "floors" has this key on each floor; move it there`)
		}
	}

	floorOf := map[[2]string]string{} // by kind and name
	for _, entry := range v.Key("floors").Entries(maxFloors) {
		floor, keys := &site.Site{Floor: entry.Key.Name()}, entry.Value.Only(floorKeys...)
		for _, closing := range r.floor(keys, floor) {
			closing.Door += len(s.Doors)
			closings = append(closings, closing)
		}
		if floor.AwaitsMap {
			keys.Key("map").Failf("a floor cannot take its map from a topic; name a map file")
		}
		for _, kind := range []string{"places", "doors", "zones"} {
			for _, named := range keys.Key(kind).Entries(maxNamed) {
				name := [2]string{kind, named.Key.Name()}
				if other, taken := floorOf[name]; taken {
					named.Key.Failf("floor %s has %q too, and names are unique in a building; rename one",
						other, name[1])
				}
				floorOf[name] = floor.Floor
			}
		}
		s.Floors, s.Places = append(s.Floors, floor), append(s.Places, floor.Places...)
		s.Doors, s.Zones = append(s.Doors, floor.Doors...), append(s.Zones, floor.Zones...)
	}

	switch {
	case len(s.Floors) == 0:
		v.Key("floors").Failf("list the floors by name, as in ground: {map: ground.yaml}")
		return nil
	case max(len(s.Places), len(s.Doors), len(s.Zones)) > maxNamed:
		v.Key("floors").Failf("a building has at most %d places, doors or zones", maxNamed)
	}
	first := s.Floors[0]
	s.Map, s.Walls, s.Bounds, s.Masks = first.Map, first.Walls, first.Bounds, first.Masks
	return closings
}

// readFloor reads the "floor" of something that has a position, and returns that floor's site. What says what
// it is, if it must name its floor in a building of several. Otherwise the default is the first.
func readFloor(of yamlfile.Value, s *site.Site, what string) *site.Site {
	v := of.Key("floor")
	switch {
	case !v.Given() && what != "" && len(s.Floors) > 1:
		of.Failf(`say which floor %s is on, as in "floor: %s"`, what, s.Floors[0].Floor)
	case !v.Given():
	case s == remoteSite:
		return &site.Site{Floor: v.Name(), AwaitsMap: true}
	case len(s.Floors) == 0:
		v.Failf(`the site has no "floors"; remove this`)
	default:
		return floorNamed(v, s)
	}
	return s.On("")
}

func floorNamed(name yamlfile.Value, s *site.Site) *site.Site {
	if !slices.Contains(s.FloorNames(), name.Name()) {
		name.Failf("%s", text.Unknown("floor", name.Name(), s.FloorNames()))
	}
	return s.On(name.Name())
}

// readStandings reads where robots park, and where they go in an evacuation.
func readStandings(v yamlfile.Value, s *site.Site) {
	places := func(key string) (names []string) {
		for _, item := range oneOrMore(v.Key(key), maxNamed) {
			place, known := s.Place(item.Name())
			switch _, forbidden := s.On(place.Floor).Forbids(place.At); {
			case !known:
				item.Failf("%s", text.Unknown("place", item.Name(), s.PlaceNames()))
			case slices.Contains(names, place.Name):
				item.Failf("%s is listed twice; remove one", place.Name)
			case s.CabinAt(place.Floor, place.At) != nil:
				item.Failf("%s lies in a lift, where no robot may stay; move it", place.Name)
			case forbidden:
				item.Failf("%s lies in a zone that robots keep out of; move it", place.Name)
			case s.On(place.Floor).NoStoppingAt(place.At, 0):
				item.Warnf("%s is before a lift or in a zone with no stopping, so a robot there is in the way",
					place.Name)
			}
			names = append(names, place.Name)
		}
		return names
	}
	s.Parking = places("parking")
	s.Refuges = places("evacuate_to")
	if s.Refuges == nil {
		s.Refuges = s.Parking
	}
}
