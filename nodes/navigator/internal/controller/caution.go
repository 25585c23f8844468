package controller

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// Where people are about, the robot also allows for those whom it does not track: someone may be hidden round
// any corner, or be any echo that the map does not explain. It cannot stand for all of these, or it would
// never pass a door. So it slows for them only to a speed from which it stops almost at once.
const (
	// promptStop is how long the robot takes to brake from that speed, in seconds. A sonar notices someone
	// later, and so leaves only promptSonarStop.
	promptStop, promptSonarStop = 0.35, 0.22

	// fastestCreep is the most that that speed may be, in m/s. A robot with strong brakes still reacts late.
	fastestCreep = 0.6

	// sonarNotice is the gap, in metres, at which a sonar can be relied on to have noticed a walker.
	sonarNotice = 1.7

	// The floor is searched for hiding places in steps of hidingStep metres, up to hidingSteps each way.
	// Someone fits where the clearance is hidingRoom metres. That is over half a step, so no step crosses a
	// wall.
	hidingStep, hidingSteps, hidingRoom = 0.2, 16, 0.2
)

// hidingPlaces finds the floor near the robot that people can walk from, and that it cannot see.
type hidingPlaces struct {
	reached [hidingSteps + 1][2*hidingSteps + 1]bool
	queue   [][2]int
}

// cautiousLimits returns the speeds that allow for people who are not tracked. It need not find a limit that
// is above top.
func (c *Controller) cautiousLimits(s *Situation, top float64) speedLimits {
	l := speedLimits{top, math.Inf(1), math.Inf(1)}
	if !s.Wary {
		return l
	}
	least := min(c.model.Acceleration.Linear*promptStop, fastestCreep)
	if c.model.Lidar == nil {
		least = min(least, c.model.Acceleration.Linear*promptSonarStop)
		l.forwards = min(l.forwards, SpeedToStopFor(c.model, sonarNotice-walkingPace*s.Delay, walkingPace))
	}
	if !c.model.Body.Round() && (c.model.Lidar == nil || !c.safety.seesBehind) {
		l.turning = 0 // it may swing into someone at its side, whom it notices late
	}
	for _, at := range s.Suspects {
		centre := at.Add(at.Sub(s.Pose.Point).Unit().Scale(personHalfWidth))
		l = l.within(s.limitsFor(Person{At: at, Centre: centre}))
	}

	if s.Clearance != nil && l.forwards > least {
		l.forwards = c.hiding.speedPast(s, least, l.forwards)
	}
	return speedLimits{
		max(l.forwards, least), max(l.backwards, least), max(l.turning, c.model.Acceleration.Angular*promptStop),
	}
}

// speedPast returns the speed from which the robot can stop for someone who steps out ahead of it. It floods
// the floor in sight from the robot outwards, and looks only for speeds from least to most.
func (h *hidingPlaces) speedPast(s *Situation, least, most float64) float64 {
	eye, heading := s.Pose.Point, s.Pose.Heading()
	if s.model.Lidar != nil {
		eye = s.Pose.FromLocal(s.model.Lidar.Mount.Point)
	}
	front := shoulders(s.model.Body, 1)

	clear(h.reached[:])
	h.queue = append(h.queue[:0], [2]int{})
	for next := 0; next < len(h.queue) && most > least; next++ {
		for _, step := range [...][2]int{{1, 0}, {0, 1}, {0, -1}, {-1, 0}} {
			x, y := h.queue[next][0]+step[0], h.queue[next][1]+step[1]
			if x < 0 || x > hidingSteps || y < -hidingSteps || y > hidingSteps || h.reached[x][y+hidingSteps] {
				continue
			}
			h.reached[x][y+hidingSteps] = true

			local := geom.Point{X: hidingStep * float64(x), Y: hidingStep * float64(y)}
			at := s.Pose.Add(local.Turn(heading))
			if s.Clearance.At(at) < hidingRoom {
				continue
			}
			gap := s.model.Body.Gap(local) - personHalfWidth - s.margins.Margin - walkingPace*s.Delay
			switch speed := s.speedPast(local, geom.Point{}, front, gap, walkingPace); {
			case speed >= most:
			case local.X < front || s.Clearance.Sees(eye, at):
				h.queue = append(h.queue, [2]int{x, y})
			default:
				most = speed
			}
		}
	}
	return most
}
