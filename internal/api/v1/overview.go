package v1

import "time"

// Overview is the state of the team and its building at one moment, but for the missions.
type Overview struct {
	Now       time.Time `json:"now" doc:"By the robot's clock, in the site's time zone."`
	LastEvent uint64    `json:"last_event"`
	Site      string    `json:"site" doc:"It changes whenever the site or its map does."`

	Alerts   []Alert   `json:"alerts" doc:"What needs a person, the most urgent first."`
	Mode     Mode      `json:"mode"`
	Robots   []Robot   `json:"robots"`
	Lifts    []Lift    `json:"lifts"`
	Docks    []Dock    `json:"docks"`
	Loads    []Load    `json:"loads"`
	Closures []Closure `json:"closures"`
	Learned  []Learned `json:"learned"`
	Pending  int       `json:"pending" doc:"How many missions are pending."`
}

// The kinds of an alert, from the most urgent.
const (
	AlertStop    = "stop"
	AlertMode    = "mode"
	AlertSilent  = "silent"
	AlertLost    = "lost"
	AlertTrouble = "trouble"
	AlertBattery = "battery"
	AlertLoad    = "load"
	AlertLift    = "lift"
	AlertClosure = "closure"
	AlertHistory = "history"
	AlertPrompt  = "prompt"
	AlertMisfit  = "misfit"
	AlertPaused  = "paused"
)

// Alert is something that needs a person.
type Alert struct {
	ID string `json:"id" doc:"It stays the same while the alert lasts."`

	Kind string `json:"kind" doc:"As in stop, lost, load or prompt. More kinds may come."`

	Urgent bool   `json:"urgent" doc:"Work is held up until someone acts."`
	Text   string `json:"text" doc:"What is the matter."`
	Remedy string `json:"remedy" doc:"What to do about it."`

	Robot  string  `json:"robot,omitempty"`
	Closed string  `json:"closed,omitempty" doc:"A zone, a door or a lift."`
	Load   *Load   `json:"load,omitempty"`
	Prompt *Prompt `json:"prompt,omitempty"`
}

// Lift is a lift, as it was last heard.
type Lift struct {
	Name    string `json:"name"`
	Service string `json:"service" enum:"working,fire,offline,silent"`
	Floor   string `json:"floor,omitempty" doc:"Where the cabin stands, or which floor it last passed."`
	Open    bool   `json:"open"`
	Holder  string `json:"holder,omitempty" doc:"The robot whose requests it obeys."`
}

// Dock is a place at which robots charge.
type Dock struct {
	Name  string `json:"name"`
	Floor string `json:"floor,omitempty"`
	Robot string `json:"robot,omitempty" doc:"The robot that stands there."`
}

// Learned is how the robots have found one floor to differ from its map.
type Learned struct {
	ID     string   `json:"id" doc:"It changes whenever a robot learns more."`
	Robots []string `json:"robots" doc:"Those that have found changes."`
	Floor  string   `json:"floor,omitempty"`
	Gone   float64  `json:"gone" doc:"The area of mapped things that are gone, in square metres."`
	Added  float64  `json:"added" doc:"The area of new things that have stayed, in square metres."`
}

// LearnedCells has the cells of a Learned.
type LearnedCells struct {
	CellSize float64 `json:"cell_size" doc:"Cell (i, j) begins at x = i * cell_size, y = j * cell_size."`
	Gone     []int32 `json:"gone,omitempty" doc:"As i, j, i, j and so on."`
	Added    []int32 `json:"added,omitempty"`
}
