package load

import (
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// readAutomatic reads whether a door opens on request, and what opens it.
func readAutomatic(v yamlfile.Value, door *site.Door) {
	if !v.Given() || v.IsScalar() {
		door.Automatic = v.BoolOr(false)
		return
	}

	door.Automatic = true
	key, name := v.Only("open", "close", "rmf").OneOf("open", "rmf")
	if key == "open" {
		door.Skills = site.DoorSkills{Open: name.Name(), Close: nameIfGiven(v.Key("close"))}
		return
	}
	door.RMFName = name.Name()
	if v.Has("close") {
		v.Key("close").Failf(`Open-RMF shuts this door; remove "close", or write "open" in place of "rmf"`)
	}
}

// readLiftSkills reads the skills that work a lift, which must have its stops.
func readLiftSkills(v yamlfile.Value, lift *site.Lift) {
	if !v.Given() {
		return
	}
	call := v.Only("call", "release").Key("call")
	if !call.Given() {
		v.Failf(`name the skill that brings the cabin to a floor, as in {call: call-lift}`)
	}

	lift.Skills = site.LiftSkills{Call: map[string]string{}, Release: nameIfGiven(v.Key("release"))}
	var floors []string
	for _, stop := range lift.Stops {
		name := call
		if !call.IsScalar() {
			name = call.Key(stop.Floor)
			if !name.Given() {
				call.Failf(`"call" is one skill, or a skill for each stop; add one for %s`, stop.Floor)
			}
		}
		lift.Skills.Call[stop.Floor], floors = name.Name(), append(floors, stop.Floor)
	}
	if !call.IsScalar() {
		call.Only(floors...)
	}
}

func nameIfGiven(v yamlfile.Value) string {
	if !v.Given() {
		return ""
	}
	return v.Name()
}

// checkFacilitySkills checks the skills that a site's doors and lifts name. The site must have its skills.
func checkFacilitySkills(v yamlfile.Value, s *site.Site) {
	floors := []yamlfile.Value{v}
	for _, floor := range v.Key("floors").Entries(maxFloors) {
		floors = append(floors, floor.Value)
	}
	for _, floor := range floors {
		for _, door := range floor.Key("doors").Entries(maxNamed) {
			checkFacilitySkill(door.Value.Key("automatic").Key("open"), s, "$door")
			checkFacilitySkill(door.Value.Key("automatic").Key("close"), s, "$door")
		}
	}

	for _, lift := range v.Key("lifts").Entries(maxLifts) {
		checkFacilitySkill(lift.Value.Key("skills").Key("release"), s, "$lift")
		call := lift.Value.Key("skills").Key("call")
		if !call.IsScalar() {
			for _, stop := range call.Entries(maxFloors) {
				checkFacilitySkill(stop.Value, s, "$lift", "$floor")
			}
			continue
		}
		checkFacilitySkill(call, s, "$lift", "$floor")
		if skill, _ := s.Skill(call.Name()); !strings.Contains(skill.Arguments, "$floor") {
			call.Failf(`skill %s is not told the floor; give it "with: {floor: $floor}", or name a skill for`+
				` each stop`, skill.Name)
		}
	}
}

// checkFacilitySkill checks the name of a skill, if one is given. The skill's arguments may use the known
// placeholders.
func checkFacilitySkill(name yamlfile.Value, s *site.Site, known ...string) {
	if !name.Given() {
		return
	}
	checkSkill(name, s)
	skill, _ := s.Skill(name.Name())
	if skill.Drives {
		name.Failf("skill %s drives the robot; name one that only works the door or the lift", skill.Name)
	}

	rest := strings.ReplaceAll(skill.Arguments, "$$", "")
	for _, placeholder := range known {
		rest = strings.ReplaceAll(rest, placeholder, "")
	}
	if strings.Contains(rest, "$") {
		name.Failf(`here the arguments of skill %s can use only %s; write $$ for a dollar sign`,
			skill.Name, text.List(known, "and"))
	}
}
