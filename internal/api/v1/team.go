package v1

import "time"

// Silent is the state of a robot whose navigator is not heard. Any other has its navigator's state.
const Silent = "silent"

// Robot is a robot, as it was last heard.
type Robot struct {
	Name  string `json:"name"`
	State string `json:"state" enum:"idle,planning,driving,arrived,blocked,unreachable,halted,silent"`

	Where *Position `json:"where,omitempty" doc:"Left out while the robot does not know where it is."`
	Yaw   float64   `json:"yaw" doc:"In radians."`
	Place string    `json:"place,omitempty" doc:"The place that it stands at."`
	Lift  string    `json:"lift,omitempty" doc:"The lift that it is in."`

	Mission  string   `json:"mission,omitempty" doc:"The name of the mission that it works on."`
	Step     string   `json:"step,omitempty"`
	Activity string   `json:"activity,omitempty"`
	Adequacy float64  `json:"adequacy" doc:"How well the driving goes, from 0 to 1."`
	Battery  *float64 `json:"battery,omitempty" doc:"The charge, from 0 to 1."`

	Trouble string `json:"trouble,omitempty" doc:"What holds it up."`
	Cause   string `json:"cause,omitempty" doc:"The kind of trouble, as in door, lift, people or lost."`
	Remedy  string `json:"remedy,omitempty"`
	Lasting bool   `json:"lasting,omitempty" doc:"Its adequacy has been below 0.5 for 10 s."`

	Stopped  bool   `json:"stopped" doc:"Its emergency stop is latched."`
	PausedBy string `json:"paused_by,omitempty"`
}

// Mode is what the whole team does.
type Mode struct {
	Mode string `json:"mode" enum:"work,pause,evacuate"`
	By   string `json:"by,omitempty"`
}

// Closure is a zone, a door or a lift that is closed.
type Closure struct {
	Name  string    `json:"name"`
	By    string    `json:"by"`
	Until time.Time `json:"until,omitzero" doc:"Left out if it stays closed until it is opened."`
}

// Stop is the state of the emergency stop.
type Stop struct {
	Stopped bool     `json:"stopped" doc:"Every robot has latched it."`
	Robots  []string `json:"robots" doc:"The robots that have latched it."`
}

// Place is a place of the site.
type Place struct {
	Name string `json:"name"`
	Position
	Radius float64  `json:"radius"`
	Hours  []string `json:"hours,omitempty" doc:"When a robot may come, if not always."`
}

// Job is a kind of work that can be ordered.
type Job struct {
	Name       string      `json:"name"`
	About      string      `json:"about,omitempty"`
	Parameters []Parameter `json:"parameters"`
}

// Parameter is something that an order for a job says.
type Parameter struct {
	Name     string   `json:"name"`
	Type     string   `json:"type" enum:"place,skill,text,number,duration,flag,choice"`
	Options  []string `json:"options,omitempty"`
	Required bool     `json:"required"`
	Default  any      `json:"default,omitempty" doc:"A duration is in seconds."`
}

// Quote is what would become of a mission if it were ordered now.
type Quote struct {
	Fits       bool      `json:"fits"`
	Robot      string    `json:"robot,omitempty" doc:"The robot that would probably do it."`
	ExpectedAt time.Time `json:"expected_at,omitzero"`
	ExpectedIn float64   `json:"expected_in,omitempty" doc:"The seconds until then."`
	Misfit     string    `json:"misfit,omitempty" doc:"Why it would have no place in the timetable."`
	Displaces  []string  `json:"displaces,omitempty" doc:"The first missions that would lose their place."`
}

// Outcome says in words what a command has done.
type Outcome struct {
	Message string `json:"message"`
}

// Page is part of a list.
type Page[Item any] struct {
	Items []Item `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`

	LastEvent uint64 `json:"last_event" doc:"Follow the events after this one to keep the list up to date."`
}
