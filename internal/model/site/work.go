package site

import "time"

// Skill is a user's ability that a do step can call. It is a ROS 2 action or service. If it names
// neither, it is Go code of the same name.
type Skill struct {
	Name            string
	Action, Service string // the ROS 2 name of the action or of the service
	Type            string // the ROS 2 interface type, as in "std_srvs/srv/Trigger"
	Arguments       string // a JSON object, or empty; a step may give others

	Takes   time.Duration // the expected duration of a call
	Timeout time.Duration // the longest that a call may take; if 0, it is derived from Takes
	Retries int

	Repeatable bool // a second call does no harm, when a restart has hidden the outcome of the first
	Drives     bool // the skill commands the wheels itself
}

// The skills of a base that has a dock of its own.
const (
	BaseDocking   = "base-dock"
	BaseUndocking = "base-undock"
)

// Skill finds a skill by name.
func (s *Site) Skill(name string) (Skill, bool) {
	for _, skill := range s.Skills {
		if skill.Name == name {
			return skill, true
		}
	}
	return Skill{}, false
}

// SkillNames lists the names of the skills.
func (s *Site) SkillNames() []string { return names(s.Skills, func(k Skill) string { return k.Name }) }

// Battery says how long a battery takes between full and empty.
type Battery struct{ Driving, Standing, Charging time.Duration }

// DrainMargin multiplies the expected drain of the battery, in case the real drain is higher.
const DrainMargin = 1.1

// Reserve is the maintenance goal of keeping some charge in the battery.
type Reserve struct {
	Battery
	Share float64 // the share of a full charge to keep, from 0 to 1

	// Dock names a place at which the robot charges, and OtherDocks any more.
	Dock       string
	OtherDocks []string

	// The skills that dock the robot and undock it. Either may be empty.
	Docking, Undocking string
}

// Docks names all the places at which the robot may charge.
func (r *Reserve) Docks() []string { return append([]string{r.Dock}, r.OtherDocks...) }

// Low reports whether a level of charge, from 0 to 1, is less than ten percentage points above the
// reserve.
func (r *Reserve) Low(level float64) bool { return level < r.Share+0.1 }
