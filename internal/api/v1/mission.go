// Package v1 holds the JSON forms of version 1 of the HTTP API. Events are stored in these forms, so a
// field's name and meaning never change. The doc tags go into the OpenAPI document. The package has no logic
// of a robot's, and does no I/O.
package v1

import "time"

// The statuses of a mission that has not ended. One that has ended has a status as in results.
const (
	Waiting = "waiting"
	Active  = "active"
	Paused  = "paused"
)

// Lost is the status of a mission that the robots no longer know, as after the loss of a journal.
const Lost = "lost"

// Mission is a mission, and how it is going or how it ended.
type Mission struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status" enum:"waiting,active,paused,achieved,failed,expired,cancelled,lost"`
	Reason string `json:"reason" doc:"Why it was not achieved, or why its step was chosen."`
	Robot  string `json:"robot,omitempty" doc:"The robot that has it, or that ended it."`

	Importance float64        `json:"importance"`
	Job        string         `json:"job,omitempty"`
	With       map[string]any `json:"with,omitempty"`
	Task       any            `json:"task,omitempty" doc:"The task as it was ordered over HTTP."`
	Places     []string       `json:"places,omitempty" doc:"The first 20 places that it may go to."`
	Every      float64        `json:"every,omitempty" doc:"The seconds between its rounds."`
	Calendar   string         `json:"calendar,omitempty"`
	Times      uint32         `json:"times,omitempty"`
	Needs      []string       `json:"needs,omitempty" doc:"The ids of those that must be achieved first."`

	OrderedBy  string    `json:"ordered_by,omitempty"`
	OrderedAt  time.Time `json:"ordered_at,omitzero"`
	ReleasedAt time.Time `json:"released_at,omitzero" doc:"The release of the present round."`
	DueAt      time.Time `json:"due_at,omitzero" doc:"The deadline of the present round."`
	StartedAt  time.Time `json:"started_at,omitzero" doc:"When a robot first set to work on this round."`
	ExpectedAt time.Time `json:"expected_at,omitzero" doc:"The forecast of its finish."`
	EndedAt    time.Time `json:"ended_at,omitzero"`

	Misfit  string `json:"misfit,omitempty" doc:"Why it has no place in the timetable."`
	Rough   bool   `json:"rough,omitempty" doc:"The forecast is a first guess, or there is none yet."`
	Step    string `json:"step,omitempty" doc:"The step in hand, as in goto Lab."`
	Trouble string `json:"trouble,omitempty" doc:"What holds it up."`
	Done    int    `json:"done,omitempty" doc:"How many steps of this round are done."`
	Rounds  uint32 `json:"rounds,omitempty" doc:"How many of its rounds are over."`
	Missed  uint32 `json:"missed,omitempty" doc:"How many of those were missed."`

	Cancelling bool `json:"cancelling,omitempty" doc:"It is cancelled, and ends once any load is off."`

	Prompt  *Prompt  `json:"prompt,omitempty"`
	Load    *Load    `json:"load,omitempty"`
	Answers []Answer `json:"answers,omitempty" doc:"The last 20 answers to its prompts."`

	Quality   float64 `json:"quality,omitempty"`
	Aboard    string  `json:"aboard,omitempty" doc:"The robot that had its load when it ended."`
	LeftOut   string  `json:"left_out,omitempty" doc:"The optional tasks that were left out, and why."`
	Duplicate string  `json:"duplicate,omitempty" doc:"Any work that a team did twice."`
}

// Ended reports whether the mission has its result.
func (m *Mission) Ended() bool {
	return m.Status != Waiting && m.Status != Active && m.Status != Paused
}

// Prompt is a question that a robot stands and waits to have answered.
type Prompt struct {
	ID        string    `json:"id"`
	MissionID string    `json:"mission_id"`
	Mission   string    `json:"mission"`
	Robot     string    `json:"robot"`
	Place     string    `json:"place,omitempty"`
	Text      string    `json:"text"`
	Choices   []string  `json:"choices" doc:"The first is the one that is expected."`
	AskedAt   time.Time `json:"asked_at,omitzero"`
}

// Answer is the record of an answer to a prompt.
type Answer struct {
	Prompt string    `json:"prompt"`
	Place  string    `json:"place,omitempty"`
	Choice string    `json:"choice"`
	By     string    `json:"by"`
	At     time.Time `json:"at,omitzero"`
}

// Load is an entry of the books.
type Load struct {
	ID        string    `json:"id"`
	Robot     string    `json:"robot"`
	MissionID string    `json:"mission_id,omitempty"`
	Mission   string    `json:"mission"`
	Item      string    `json:"item,omitempty"`
	Size      float64   `json:"size"`
	From      string    `json:"from,omitempty"`
	To        string    `json:"to,omitempty"`
	Since     time.Time `json:"since,omitzero"`

	Unsure   bool   `json:"unsure,omitempty" doc:"The loading is not known to have ended."`
	Stranded string `json:"stranded,omitempty" doc:"Why its mission ended with it aboard."`

	ClearedBy string    `json:"cleared_by,omitempty"`
	ClearedAt time.Time `json:"cleared_at,omitzero"`
	Went      string    `json:"went,omitempty"`
}

// Batch is the missions of one request.
type Batch struct {
	Missions []Mission `json:"missions"`
	Repeats  []string  `json:"repeats,omitempty" doc:"The ids of those that had been ordered before."`
}
