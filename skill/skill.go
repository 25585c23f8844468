// Package skill is for giving a robot abilities of your own, in Go. The site lists
// a skill by name, and a mission's do step calls it. The package knows no bus and
// no node.
package skill

import "context"

// Skill is Go code that a do step can call.
type Skill struct {
	Name string // as the site lists it

	// Run does the work once, and returns nil if it succeeded. An error or a panic
	// is a failure, and its text is the reason.
	//
	// It runs on a goroutine of its own, and may block. The context is cancelled at
	// the step's time-out, when the mission is cancelled, and at shutdown. Run should
	// then stop its work and return, since the robot waits for that.
	//
	// The arguments are as encoding/json gives them, so every number is a float64.
	Run func(ctx context.Context, arguments map[string]any) error
}
