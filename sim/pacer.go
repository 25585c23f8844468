package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

const (
	// pollPeriod is how often the wall clock is read.
	pollPeriod = 5 * time.Millisecond

	// silenceTimeout is how long a node may be silent before the simulator stops waiting for it.
	silenceTimeout = time.Second
)

// pacer takes the simulator's steps at a multiple of real time. Above real time it waits for the nodes
// that are running, so a slow computer makes a run slower but no different. It never waits so long as
// to fall below real time.
type pacer struct {
	wall    bus.Port
	speedup *float64
	step    func()

	simulated time.Duration // the simulated time so far
	backlog   time.Duration // the simulated time that is due, and has not been stepped
	polledAt  time.Duration // the wall time of the last catchUp
	steppedAt time.Duration // the wall time of the last step
	followers []*follower
}

// follower is a node that the pacer waits for.
type follower struct {
	maxGap        time.Duration // the most simulated time between two of the node's messages
	heard, wallAt time.Duration // the simulated time and the wall time of the node's last message
}

func newPacer(wall bus.Port, speedup *float64, step func()) *pacer {
	p := &pacer{wall: wall, speedup: speedup, step: step, polledAt: wall.Now(), backlog: pollPeriod / 2}
	wall.Every(pollPeriod, p.catchUp)
	return p
}

// addFollower adds a node to wait for. It returns the function to call at each of the node's messages.
func (p *pacer) addFollower(maxGap time.Duration) (heard func()) {
	f := &follower{maxGap: maxGap, wallAt: p.wall.Now() - silenceTimeout}
	p.followers = append(p.followers, f)
	return func() {
		f.heard, f.wallAt = p.simulated, p.wall.Now()
		if *p.speedup > 1 {
			p.catchUp()
		}
	}
}

func (p *pacer) catchUp() {
	const maxBacklog = 3*step + pollPeriod/2

	now := p.wall.Now()
	p.backlog += time.Duration(float64(max(now-p.polledAt, 0)) * *p.speedup)
	p.backlog = min(p.backlog, max(maxBacklog, time.Duration(*p.speedup)*pollPeriod))
	p.polledAt = now

	behind := func(f *follower) bool { return now-f.wallAt < silenceTimeout && p.simulated-f.heard >= f.maxGap }
	for p.backlog >= step {
		if *p.speedup > 1 && (now-p.steppedAt).Abs() < step && slices.ContainsFunc(p.followers, behind) {
			return
		}
		p.backlog -= step
		p.simulated += step
		p.steppedAt = now
		p.step()
	}
}
