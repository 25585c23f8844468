package sim

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
)

const (
	// beat is how often the wall clock is looked at.
	beat = 5 * time.Millisecond

	// gone is how long a node may be silent before it is no longer waited for.
	gone = time.Second
)

// pace takes the simulator's steps at a multiple of real time. Above real time it
// waits for the nodes that are running, so a slow computer makes a run slower,
// and no different. It never waits so long as to fall below real time.
type pace struct {
	wall    bus.Port
	speedup *float64
	step    func()

	steps     time.Duration // the simulated time so far
	owed      time.Duration // and that which is due
	lookedAt  time.Duration
	steppedAt time.Duration
	followers []*follower
}

// follower is a node that answers the clock.
type follower struct {
	allowed       time.Duration // the simulated time between its messages, at most
	heard, wallAt time.Duration
}

func newPace(wall bus.Port, speedup *float64, step func()) *pace {
	p := &pace{wall: wall, speedup: speedup, step: step, lookedAt: wall.Now(), owed: beat / 2}
	wall.Every(beat, p.catchUp)
	return p
}

// follower returns the function to call with each message of a node.
func (p *pace) follower(allowed time.Duration) (heard func()) {
	f := &follower{allowed: allowed, wallAt: p.wall.Now() - gone}
	p.followers = append(p.followers, f)
	return func() {
		f.heard, f.wallAt = p.steps, p.wall.Now()
		if *p.speedup > 1 {
			p.catchUp()
		}
	}
}

func (p *pace) catchUp() {
	const maxOwed = 3*step + beat/2

	now := p.wall.Now()
	p.owed += time.Duration(float64(max(now-p.lookedAt, 0)) * *p.speedup)
	p.owed, p.lookedAt = min(p.owed, max(maxOwed, time.Duration(*p.speedup)*beat)), now

	behind := func(f *follower) bool { return now-f.wallAt < gone && p.steps-f.heard >= f.allowed }
	for p.owed >= step {
		if *p.speedup > 1 && (now-p.steppedAt).Abs() < step && slices.ContainsFunc(p.followers, behind) {
			return
		}
		p.owed, p.steps, p.steppedAt = p.owed-step, p.steps+step, now
		p.step()
	}
}
