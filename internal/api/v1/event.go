package v1

import "time"

// The types of an event. Each comment names the fields that are set, besides the number, type and time.
const (
	// These all have Mission, as it is after the event.
	MissionOrdered = "mission.ordered" // By
	MissionChanged = "mission.changed" // Kind is one of the Changed constants, and Text says how
	MissionStarted = "mission.started" // Robot
	MissionStep    = "mission.step"    // Robot; Text is the step that it sets out on
	MissionRound   = "mission.round"   // Text says why the round was missed, if it was
	MissionEnded   = "mission.ended"   // Robot
	PromptAsked    = "prompt.asked"    // Robot, Place, Text
	PromptAnswered = "prompt.answered" // Robot, Place, By; Text is the choice
	LoadOn         = "load.on"         // Robot, Place, Load
	LoadOff        = "load.off"        // Robot, Place, Load

	LoadStranded = "load.stranded" // Robot, Load; Text says why
	LoadCleared  = "load.cleared"  // Robot, Load, By; Text says where it went

	RobotStopped   = "robot.stopped"   // Robot; By, if the stop came through this service
	RobotReleased  = "robot.released"  // the same
	RobotPaused    = "robot.paused"    // Robot, By
	RobotResumed   = "robot.resumed"   // Robot
	RobotSilent    = "robot.silent"    // Robot
	RobotHeard     = "robot.heard"     // Robot
	RobotWaited    = "robot.waited"    // Robot, Seconds; Kind is one of the Wait constants, and Place its name
	RobotTrouble   = "robot.trouble"   // Robot, Where, Text; Kind is the cause, and Place the nearest place
	RobotRecovered = "robot.recovered" // as the trouble that has ended, with Seconds

	ModeChanged    = "mode.changed"    // By; Text is the mode
	ClosureBegan   = "closure.began"   // By; Place is the zone, door or lift
	ClosureEnded   = "closure.ended"   // Place
	CommandGiven   = "command.given"   // By, Text; Kind is the command, as in cancel or stop
	SiteReloaded   = "site.reloaded"   // nothing more
	ServiceStarted = "service.started" // nothing more

	// Snapshot tells a follower that it has missed events, and must read the lists again. Ready starts a stream
	// that resumes nothing. Neither is stored.
	Snapshot = "snapshot"
	Ready    = "ready"
)

// EventTypes lists the types of the events that are stored.
func EventTypes() []string {
	return []string{
		MissionOrdered, MissionChanged, MissionStarted, MissionStep, MissionRound, MissionEnded,
		PromptAsked, PromptAnswered, LoadOn, LoadOff, LoadStranded, LoadCleared,
		RobotStopped, RobotReleased, RobotPaused, RobotResumed, RobotSilent, RobotHeard,
		RobotWaited, RobotTrouble, RobotRecovered,
		ModeChanged, ClosureBegan, ClosureEnded, CommandGiven, SiteReloaded, ServiceStarted,
	}
}

// What can change about a pending mission.
const (
	ChangedForecast   = "forecast" // it has a firm forecast, or has lost or gained its place in the timetable
	ChangedImportance = "importance"
	ChangedDeadline   = "deadline"
	ChangedCalendar   = "calendar"
	ChangedPause      = "pause"
	ChangedRobot      = "robot"
	ChangedCancelling = "cancelling"
	ChangedFound      = "found" // it was taken to have ended or to be lost, and is pending again
)

// What a robot can wait at.
const (
	WaitPlace = "place" // for the answer to a prompt
	WaitLift  = "lift"
	WaitDoor  = "door"
)

// Event is one thing that has happened. Number and Type come first, since the log finds them by position.
type Event struct {
	Number uint64    `json:"number" doc:"It rises by one with each event."`
	Type   string    `json:"type"`
	At     time.Time `json:"at" doc:"By the robot's clock, in the site's time zone."`

	Robot   string  `json:"robot,omitempty"`
	By      string  `json:"by,omitempty" doc:"Who gave the order, the answer or the command."`
	Kind    string  `json:"kind,omitempty"`
	Place   string  `json:"place,omitempty"`
	Text    string  `json:"text,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`

	MissionID string `json:"mission_id,omitempty" doc:"The mission that a command was about."`

	Where   *Position `json:"where,omitempty"`
	Load    *Load     `json:"load,omitempty"`
	Mission *Mission  `json:"mission,omitempty" doc:"As it is after the event."`
}

// Position is a point on a floor, in metres.
type Position struct {
	Floor string  `json:"floor,omitempty"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}
