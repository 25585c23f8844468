package market

import (
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// Hopeless is the bid for a mission that the robot has no way to do. If no robot has one, some robot takes
// the mission all the same, and says why it fails.
const Hopeless = -1e9

const (
	// passingGain is how many seconds another robot must save for a mission to be passed on.
	passingGain = 10

	// A mission is passed on at most maxTransfers times. An appointment that has no place may go on until it
	// has been passed on maxExchanges times.
	maxTransfers = 6
	maxExchanges = 30
)

// The bids for an appointment that does not fit lie in two bands, in shares of its worth. Both are below any
// bid with room.
const (
	crowdedBest, crowdedWorst = -0.25, -0.5 // the robot could do the mission alone
	lateBest                  = -0.75       // the robot would be late even then
)

// Standing is what the rules need to know of a mission, besides its job.
type Standing struct {
	// Awards is how often the mission has been given to a robot.
	Awards uint32

	// Appointment is set if any robot of a team may do the mission, and it has a window that closes. One time
	// within the window is as good as another, so the team seeks the least driving, which leaves most room.
	Appointment bool
}

// Mark tells the scheduler how to treat a mission's job. An appointment is thrifty. If it is also movable, it
// makes way for missions that have changed hands more often, and is then passed on in its turn. That forms an
// ejection chain across the robots, in which the missions that are hard to place come to keep their places.
//
// A job that is bid for is not movable, since a robot does not win a mission in order to pass it on.
func (s Standing) Mark(j *schedule.Job, movable bool) {
	j.Thrifty, j.Ease = s.Appointment, s.ease(movable)
}

// Marked reports whether Mark would leave a job as it is.
func (s Standing) Marked(j *schedule.Job, movable bool) bool {
	return j.Thrifty == s.Appointment && j.Ease == s.ease(movable)
}

func (s Standing) ease(movable bool) float64 {
	if !s.Appointment || !movable {
		return 0
	}
	return max(0, 1-float64(s.Awards)/(maxExchanges+1))
}

// MayPass reports whether the mission may change hands once more.
func (s Standing) MayPass(placed bool) bool {
	return s.Awards <= maxTransfers || s.Appointment && !placed && s.Awards <= maxExchanges
}

// Bid returns a robot's bid for a mission of some worth. The robots that lack only room for an appointment
// draw lots, so that it goes round them and each one's search gets a try.
func (s Standing) Bid(q schedule.Quote, worth float64, robot string) float64 {
	if s.Appointment && q.Fit == schedule.Crowded {
		return worth * (crowdedBest + (crowdedWorst-crowdedBest)*s.draw(robot))
	}
	return s.score(q, worth)
}

// Reserve returns the bid that another robot must beat to take the mission over. An appointment that is
// crowded out goes to any robot that could do it alone.
func (s Standing) Reserve(q schedule.Quote, worth float64) float64 {
	if s.Appointment && q.Fit == schedule.Crowded {
		return worth * crowdedWorst
	}
	q.Delay -= passingGain
	return s.score(q, worth)
}

func (s Standing) score(q schedule.Quote, worth float64) float64 {
	if s.Appointment && q.Fit == schedule.Late {
		return worth*lateBest + q.Score(worth)
	}
	return q.Score(worth)
}

// draw returns a number from 0 up to 1 that looks random, and depends only on the robot and the awards.
func (s Standing) draw(robot string) float64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(robot)) // it cannot fail
	return rand.New(rand.NewPCG(h.Sum64(), uint64(s.Awards))).Float64()
}

// Spare yields the jobs that another robot might do better, and whether each has a place: first those with
// none, and then those that start last. A job comes once for each of its stops, except for the stops that
// start too soon after now for another robot to gain.
func Spare(leftOver []*schedule.Job, stops []schedule.Stop, now float64) iter.Seq2[*schedule.Job, bool] {
	return func(yield func(*schedule.Job, bool) bool) {
		for _, job := range leftOver {
			if !yield(job, false) {
				return
			}
		}
		for _, stop := range slices.Backward(stops) {
			if stop.Start > now+passingGain/2 && !yield(stop.Job(), true) {
				return
			}
		}
	}
}
