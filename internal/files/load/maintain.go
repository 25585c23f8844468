package load

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

const (
	defaultReserve = 0.2
	maxReserve     = 0.8
	maxDocks       = 32

	// By default a battery lasts standingFactor times as long while the robot stands as while it drives.
	standingFactor = 4
)

func readReserve(v yamlfile.Value, s *site.Site) *site.Reserve {
	v.Only("reserve", "driving", "standing", "charging", "dock", "do", "undo")
	r := &site.Reserve{Share: v.Key("reserve").ShareOr(defaultReserve)}
	if r.Share > maxReserve {
		v.Key("reserve").Failf("a reserve over %.0f%% leaves too little to work with", 100*maxReserve)
	}
	if docks := readDocks(v.Key("dock"), s); len(docks) > 0 {
		r.Dock, r.OtherDocks = docks[0], docks[1:]
	}

	if !v.Key("driving").Given() || !v.Key("charging").Given() {
		v.Failf(`say how long a full battery lasts and takes to charge, as in {driving: 2h, charging: 1h}`)
	}
	r.Battery = readBattery(v, site.Battery{})

	// A skill that docks or undocks moves the robot, and calling it twice does no harm.
	docking := func(key string) string {
		if !v.Key(key).Given() {
			return ""
		}
		checkSkill(v.Key(key), s)
		name := v.Key(key).Name()
		if i := slices.Index(s.SkillNames(), name); i >= 0 {
			s.Skills[i].Drives, s.Skills[i].Repeatable = true, true
		}
		return name
	}
	r.Docking, r.Undocking = docking("do"), docking("undo")
	return r
}

// readDocks reads the name of one dock, or a list of them.
func readDocks(v yamlfile.Value, s *site.Site) (docks []string) {
	if !v.Given() {
		v.Name() // refuses the missing key
	}
	for _, item := range oneOrMore(v, maxDocks) {
		checkDock(item, s)
		if slices.Contains(docks, item.Name()) {
			item.Failf("%s is listed twice; remove one", item.Name())
		}
		docks = append(docks, item.Name())
	}
	if len(docks) == 0 {
		v.Failf("name at least one place at which the robot charges")
	}
	return docks
}

func checkDock(v yamlfile.Value, s *site.Site) {
	dock, ok := s.Place(v.Name())
	if !ok {
		v.Failf("%s", text.Unknown("place", v.Name(), s.PlaceNames()))
	}
	if ok && s.CabinAt(dock.Floor, dock.At) != nil {
		v.Failf("the dock lies in a lift, where no robot may stay; move it")
	}
	for _, zone := range s.On(dock.Floor).Zones {
		if zone.Traversability == 0 && zone.Polygon.Contains(dock.At) {
			v.Failf("the dock lies in zone %s, which the robot keeps out of; move one", zone.Name)
		}
	}
}

func readBattery(v yamlfile.Value, otherwise site.Battery) site.Battery {
	b := site.Battery{
		Driving:  positiveDuration(v.Key("driving"), otherwise.Driving),
		Charging: positiveDuration(v.Key("charging"), otherwise.Charging),
	}
	b.Standing = positiveDuration(v.Key("standing"), cmp.Or(otherwise.Standing, standingFactor*b.Driving))
	if b.Standing < b.Driving {
		v.Failf("the battery lasts less long standing than driving; each is the time from full to empty")
	}
	return b
}

// forbidZone makes a zone that is listed under "keep_out" untraversable.
func forbidZone(v yamlfile.Value, s *site.Site) {
	i := slices.Index(s.ZoneNames(), v.Name())
	if i < 0 {
		v.Failf("%s", text.Unknown("zone", v.Name(), s.ZoneNames()))
		return
	}
	floor := s.On(s.Zones[i].Floor)
	s.Zones[i].Traversability, floor.Zones[slices.Index(floor.ZoneNames(), v.Name())].Traversability = 0, 0
}
