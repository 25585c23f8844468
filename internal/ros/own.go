package ros

import (
	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/skill"
)

// Own is what the program gives its nodes.
type Own struct {
	Drivers    drivers.Set
	Skills     []skill.Skill
	Behaviours []behaviour.Behaviour
}
