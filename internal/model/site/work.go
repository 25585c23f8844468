package site

import "time"

// Skill is something of the user's that a do step can call: a ROS 2 action or
// service, or with neither, Go code of the same name.
type Skill struct {
	Name            string
	Action, Service string // the ROS 2 name of one or the other
	Type            string // as in "std_srvs/srv/Trigger"
	Arguments       string // a JSON object, or empty; a step may give others

	Takes   time.Duration // as is expected
	Timeout time.Duration // 0 follows from Takes
	Retries int

	Repeatable bool // it does no harm to call it again, when a restart has hidden its outcome
	Drives     bool // it works the wheels itself
}

// Skill finds a skill by name.
func (s *Site) Skill(name string) (Skill, bool) {
	for _, skill := range s.Skills {
		if skill.Name == name {
			return skill, true
		}
	}
	return Skill{}, false
}

// SkillNames lists the skills.
func (s *Site) SkillNames() []string {
	names := make([]string, len(s.Skills))
	for i, skill := range s.Skills {
		names[i] = skill.Name
	}
	return names
}

// Battery says how long a battery takes between full and empty.
type Battery struct{ Driving, Standing, Charging time.Duration }

// DrainMargin allows for a drain that is higher than is expected.
const DrainMargin = 1.1

// Reserve is the maintenance goal of keeping some charge in the battery.
type Reserve struct {
	Battery
	Share float64 // of a full charge
	Dock  string  // a place

	// The skills that dock the robot and undock it. Either may be empty.
	Docking, Undocking string
}

// Low reports whether a level of charge is within ten points of the reserve.
func (r *Reserve) Low(level float64) bool { return level < r.Share+0.1 }
