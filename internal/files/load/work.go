package load

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

const (
	defaultReserve = 0.2
	maxReserve     = 0.8

	// A robot that stands is taken to last standingFactor times as long as one that drives.
	standingFactor = 4
)

var (
	rosName = regexp.MustCompile(`^(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)
	rosType = regexp.MustCompile(`^[a-z][a-z0-9_]*/((srv|action)/)?[A-Z][A-Za-z0-9]*$`)
)

// readWork reads skills and maintenance goals, which stand in a site or beside it.
func readWork(s *site.Site, inSite, beside yamlfile.Value) {
	for _, v := range []yamlfile.Value{inSite, beside} {
		for _, entry := range v.Key("skills").Entries(maxNamed) {
			s.Skills = append(s.Skills, readSkill(entry, s))
		}
	}

	maintain := either("maintain", inSite, beside).Only("battery", "keep_out")
	for _, item := range oneOrMore(maintain.Key("keep_out"), maxNamed) {
		keepOut(item, s)
	}
	if maintain.Has("battery") {
		s.Reserve = readReserve(maintain.Key("battery"), s)
	}
}

// either returns a key that may stand in a site or beside it.
func either(key string, inSite, beside yamlfile.Value) yamlfile.Value {
	if !beside.Has(key) {
		return inSite.Key(key)
	}
	if inSite.Has(key) {
		beside.Key(key).Failf("%q is in the site too; keep one", key)
	}
	return beside.Key(key)
}

func readSkill(entry yamlfile.Entry, s *site.Site) site.Skill {
	v := entry.Value.Only("action", "service", "type", "with", "takes", "timeout", "retries", "repeatable",
		"drives")
	skill := site.Skill{
		Name: entry.Key.Name(), Arguments: readArguments(v.Key("with")),
		Takes: positive(v.Key("takes"), 0), Timeout: positive(v.Key("timeout"), 0),
		Repeatable: v.Key("repeatable").BoolOr(false), Drives: v.Key("drives").BoolOr(false),
	}
	if v.Key("retries").Given() {
		skill.Retries = v.Key("retries").Whole(0, task.MaxRetries)
	}
	if skill.Timeout > 0 && skill.Timeout < skill.Takes {
		v.Key("timeout").Failf("the time-out is less than the skill takes; give a longer one")
	}
	if _, taken := s.Skill(skill.Name); taken {
		entry.Key.Failf("two skills are named %q; rename one", skill.Name)
	}

	if v.Has("action") || v.Has("service") || v.Has("type") {
		kind, name := v.OneOf("action", "service")
		if !rosName.MatchString(name.Text("a ROS 2 name")) {
			name.Failf("a ROS 2 name has letters, digits, _ and /, as in dock or /arm/grip")
		}
		skill.Type = v.Key("type").Text("a type such as std_srvs/srv/Trigger")
		if !rosType.MatchString(skill.Type) {
			v.Key("type").Failf("a type is written as in std_srvs/srv/Trigger or nav2_msgs/action/DockRobot")
		}

		if kind == "action" {
			skill.Action = name.Name()
		} else {
			skill.Service = name.Name()
		}
	}
	return skill
}

func readReserve(v yamlfile.Value, s *site.Site) *site.Reserve {
	v.Only("reserve", "driving", "standing", "charging", "dock", "do", "undo")
	r := &site.Reserve{Share: v.Key("reserve").ShareOr(defaultReserve), Dock: v.Key("dock").Name()}
	if r.Share > maxReserve {
		v.Key("reserve").Failf("a reserve over %.0f%% leaves too little to work with", 100*maxReserve)
	}
	checkDock(v.Key("dock"), s)

	if !v.Key("driving").Given() || !v.Key("charging").Given() {
		v.Failf(`say how long a full battery lasts and takes to charge, as in {driving: 2h, charging: 1h}`)
	}
	r.Battery = readBattery(v, site.Battery{})

	// Such a skill moves the robot, and calling it twice does no harm.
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

func checkDock(v yamlfile.Value, s *site.Site) {
	dock, ok := s.Place(v.Name())
	if !ok {
		v.Failf("%s", text.Unknown("place", v.Name(), s.PlaceNames()))
	}
	for _, zone := range s.Zones {
		if zone.Traversability == 0 && zone.Polygon.Contains(dock.At) {
			v.Failf("the dock lies in zone %s, which the robot keeps out of; move one", zone.Name)
		}
	}
}

func readBattery(v yamlfile.Value, otherwise site.Battery) site.Battery {
	b := site.Battery{
		Driving:  positive(v.Key("driving"), otherwise.Driving),
		Charging: positive(v.Key("charging"), otherwise.Charging),
	}
	b.Standing = positive(v.Key("standing"), cmp.Or(otherwise.Standing, standingFactor*b.Driving))
	if b.Standing < b.Driving {
		v.Failf("the battery lasts less long standing than driving; each is the time from full to empty")
	}
	return b
}

func keepOut(v yamlfile.Value, s *site.Site) {
	var names []string
	for i, zone := range s.Zones {
		if names = append(names, zone.Name); zone.Name == v.Name() {
			s.Zones[i].Traversability = 0
			return
		}
	}
	v.Failf("%s", text.Unknown("zone", v.Name(), names))
}

// readTrueWork reads what the simulated battery and skills really do.
func readTrueWork(v yamlfile.Value, s *scenario.Scenario) {
	battery := v.Key("battery").Only("charge", "driving", "standing", "charging")
	if reserve := s.Site.Reserve; reserve != nil {
		s.World.Battery, s.World.Spent = readBattery(battery, reserve.Battery), 1-battery.Key("charge").ShareOr(1)
	} else if battery.Given() {
		battery.Failf(`the robot has no battery to look after; describe it under "maintain" first`)
	}

	if v.Key("skills").Given() {
		s.World.Skills = map[string]scenario.Conduct{}
	}
	for _, entry := range v.Key("skills").Entries(maxNamed) {
		checkSkill(entry.Key, s.Site)
		s.World.Skills[entry.Key.Name()] = readConduct(entry.Value)
	}
}

func readConduct(v yamlfile.Value) (c scenario.Conduct) {
	takes := oneOrMore(v.Only("takes", "fails", "hangs").Key("takes"), 2)
	if len(takes) > 0 {
		if c.Least, c.Most = positive(takes[0], 0), positive(takes[len(takes)-1], 0); c.Most < c.Least {
			v.Key("takes").Failf("a range is [least, most]")
		}
	}

	calls := func(list yamlfile.Value) (numbers []int) {
		if list.IsScalar() && list.Name() == "always" {
			return []int{scenario.EveryCall}
		}
		if list.IsScalar() {
			list.Failf(`list the calls by number, as in [1, 3], or write "always"`)
		}
		for _, item := range list.List(maxEvents) {
			numbers = append(numbers, item.Whole(1, maxEvents))
		}
		return numbers
	}
	c.Fails, c.Hangs = calls(v.Key("fails")), calls(v.Key("hangs"))
	return c
}
