// Package sightings keeps what a navigator has seen of doors and blockages: in the planner's memory, in the
// experience, and as opportunities for its status. It knows no sensor.
package sightings

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/experience"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Life is how long a sighting of something shut is taken as fact by a new goal. An older sighting is only
	// a risk.
	Life = 15 * time.Second

	// opportunityLife is how long an opportunity stays in the status, in case a status is dropped.
	opportunityLife = 10 * time.Second

	// experiencePause is the least time between two experience messages.
	experiencePause = 5 * time.Second
)

// Log takes sightings, and tells other nodes of them.
type Log struct {
	// Memory is the planner's memory for the present map. Set it before any sighting.
	Memory *planner.Memory

	// Opportunities is never changed in place, since statuses hold it.
	Opportunities []msgs.Opportunity

	experience  *experience.Experience
	publish     func(msgs.Experience)
	revision    int // the revision of the experience that was last published
	publishedAt time.Duration
}

// NewLog returns an empty log, and publishes the experience.
func NewLog(learned *experience.Experience, publish func(msgs.Experience)) *Log {
	publish(learned.Message())
	return &Log{experience: learned, publish: publish}
}

// DoorShut records when a door was last seen shut. The experience learns from it if the robot was watching.
func (l *Log) DoorShut(door int, seen time.Duration, watching bool) {
	if before, known := l.Memory.Doors[door]; known && seen > before && watching {
		l.experience.StillShut(door, seen-before)
	}
	l.Memory.Doors[door] = seen
}

// DoorOpen records that a door is open. It reports whether the door was shut when last seen.
func (l *Log) DoorOpen(door int, now time.Duration) bool {
	seen, wasShut := l.Memory.Doors[door]
	if wasShut {
		l.experience.Reopened(door, now-seen)
		l.addOpportunity(now, l.Memory.DoorName(door), " is open again")
		delete(l.Memory.Doors, door)
	}
	return wasShut
}

// Reopen drops the blockages that are seen to be clear. It returns the news of the last, if there is any.
func (l *Log) Reopen(now time.Duration, seenClear func(geom.Point) bool) (news string) {
	for _, pinch := range l.Memory.Reopen(now, seenClear) {
		news = l.addOpportunity(now, planner.Passage(pinch), " is clear again")
	}
	return news
}

func (l *Log) addOpportunity(now time.Duration, what, change string) (news string) {
	l.Opportunities = append(slices.Clip(l.Opportunities),
		msgs.Opportunity{SeenAt: now, What: what, Text: what + change})
	return what + change
}

// EndCycle drops old opportunities, and publishes the experience if it has changed.
func (l *Log) EndCycle(now time.Duration) {
	for len(l.Opportunities) > 0 && (now-l.Opportunities[0].SeenAt).Abs() > opportunityLife {
		l.Opportunities = l.Opportunities[1:]
	}

	l.experience.Fade()
	if l.experience.Revision != l.revision && (now-l.publishedAt).Abs() >= experiencePause {
		l.revision, l.publishedAt = l.experience.Revision, now
		l.Memory.UpdateDelays()
		l.publish(l.experience.Message())
	}
}
