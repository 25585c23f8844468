package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/perception"
)

const (
	// Each cycle in which someone is seen to walk keeps the robot wary for waryEach more, up to longestWary.
	// So a trick of the sensors costs little.
	waryEach, longestWary = 15 * time.Second, 5 * time.Minute

	// Someone who was seen within rearRange metres behind the robot may come back that way for rearMemory.
	rearRange, rearMemory = 3.5, 12 * time.Second

	// Someone whose track is lost is suspected for lostFor of being where they were last seen.
	lostFor = 2 * time.Second

	// Someone who has come within brushing metres of the body is taken not to heed it for heedlessFor.
	brushing, heedlessFor = 0.01, 20 * time.Second

	// The robot remembers up to maxFootsteps spots where it has seen someone, for footstepLife each.
	maxFootsteps, footstepLife = 64, 20 * time.Second
)

// bystanders is what the robot knows of the people round it. It outlasts a jump of the pose.
type bystanders struct {
	people    []controller.Person
	suspects  []geom.Point
	footsteps []footstep // the latest last

	wary time.Duration // how much longer the robot allows for people whom it does not track
	rear time.Duration // how much longer someone may come back from behind

	heedless time.Duration // how much longer someone is taken not to look where they go
}

// footstep is where someone has been seen.
type footstep struct {
	geom.Point
	seen time.Duration
}

// notice takes in whether anyone is walking. It is called in every cycle, even while the robot stands idle.
func (b *bystanders) notice(body robot.Body, pose geom.Pose, p *perception.Perception) {
	const walking = 0.5 // m/s

	b.wary, b.rear = max(0, b.wary-msgs.Cycle), max(0, b.rear-msgs.Cycle)
	if p.SeesWalker() {
		b.wary = min(b.wary+waryEach, longestWary)
	}
	p.Wary = b.wary > 0

	b.heedless = max(0, b.heedless-msgs.Cycle)
	for _, track := range p.Tracks() {
		if !track.Behind && body.Gap(pose.ToLocal(track.At)) < brushing {
			b.heedless = heedlessFor
		}
		if at := pose.ToLocal(track.Centre); p.Wary && at.X < 0 && at.Length() < rearRange &&
			(track.Pace > 0 || track.Velocity.Length() > walking) {
			b.rear = rearMemory
		}
	}
}

// mayBeBehind reports whether someone has lately gone behind the robot.
func (b *bystanders) mayBeBehind() bool { return b.rear > 0 }

// describe fills a situation with the people who are tracked, and those who may be there.
func (b *bystanders) describe(
	s *controller.Situation, now time.Duration, p *perception.Perception, c *staticmap.Costmap,
) {
	b.people = b.people[:0]
	for _, track := range p.Tracks() {
		if c.SolidClearance.Sees(s.Pose.Point, s.Pose.Towards(track.At, 0.8)) {
			b.people = append(b.people, controller.Person(track))
		}
	}
	b.keepFootsteps(now)
	s.People, s.Wary = b.people, p.Wary
	if !s.Wary {
		return
	}

	b.suspects = p.AppendUnexplained(b.suspects[:0])
	for _, step := range b.footsteps {
		if c.Model.Lidar == nil && step.seen != now && now-step.seen < lostFor {
			b.suspects = append(b.suspects, step.Point)
		}
	}
	s.Suspects = b.suspects
}

func (b *bystanders) keepFootsteps(now time.Duration) {
	const spacing = 0.25 // m

	steps := slices.DeleteFunc(b.footsteps, func(s footstep) bool {
		return (now - s.seen).Abs() > footstepLife
	})
	for _, person := range b.people {
		near := func(s footstep) bool { return s.Distance(person.Centre) < spacing }
		if i := slices.IndexFunc(steps, near); i >= 0 {
			steps[i].seen = now
		} else if !person.Behind {
			steps = append(slices.Delete(steps, 0, max(0, len(steps)+1-maxFootsteps)), footstep{person.Centre, now})
		}
	}
	b.footsteps = steps
}

// closeInFront reports whether someone is in front of a robot, and too near for it to turn.
func (b *bystanders) closeInFront(body robot.Body, pose geom.Pose) bool {
	const near = 0.5 // m

	return slices.ContainsFunc(b.people, func(p controller.Person) bool {
		at := pose.ToLocal(p.At)
		return at.X > 0 && body.Gap(at) < near
	})
}
