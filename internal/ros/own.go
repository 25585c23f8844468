package ros

import (
	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/skill"
)

// Own is what a program adds to Milou's nodes: its drivers, skills, behaviours and planners.
type Own struct {
	Drivers    drivers.Set
	Skills     []skill.Skill
	Behaviours []behaviour.Behaviour
	Planners   []job.Planner

	// Reloads asks for the site to be reloaded. It may be nil.
	Reloads <-chan struct{}
}
