package site

import "slices"

// DoorSkills names the user's skills that work an automatic door. Close is empty for a door that shuts by
// itself, and both are empty for a door that something else works.
type DoorSkills struct{ Open, Close string }

// LiftSkills names the user's skills that work a lift. It is zero for a lift that something else works.
type LiftSkills struct {
	// Call names, for each floor, the skill that brings the cabin there and returns once its door is open.
	Call map[string]string

	// Release names the skill that gives the lift back to other users. It may be empty.
	Release string
}

// FacilitySkills returns the skills that work the site's doors and lifts.
func (s *Site) FacilitySkills() []Skill {
	named := map[string]bool{}
	for _, door := range s.Doors {
		named[door.Skills.Open], named[door.Skills.Close] = true, true
	}
	for _, lift := range s.Lifts {
		named[lift.Skills.Release] = true
		for _, call := range lift.Skills.Call {
			named[call] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Skills), func(skill Skill) bool { return !named[skill.Name] })
}
