package perception

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// A sonar needs half a second to tell motion, and tells none across its beam. Where people are about, it
// therefore goes by whether an echo is new: neither the map nor an earlier echo explains it.
const (
	// An echo is new until its arc has had a mark for newFor. After settlingTime it is from something fixed,
	// unless it is heard to move.
	newFor, settlingTime = 750 * time.Millisecond, 4 * time.Second

	// Someone who has walked to within lingerRange metres of a sonar is taken to stand there for as long as
	// their echo lasts, up to longestLinger. Within pressedRange metres they may have no room to leave, and are
	// taken to stand for up to longestPress.
	lingerRange, longestLinger = 0.7, 8 * time.Second
	pressedRange, longestPress = 0.2, 20 * time.Second
)

// AppendUnexplained adds the points from which the sonars have just heard something that is not on the map.
// It adds none unless the robot is Wary.
func (p *Perception) AppendUnexplained(points []geom.Point) []geom.Point {
	const lately = 700 * time.Millisecond // an echo from a person is often missed

	for i := range p.sonars {
		if t := &p.sonars[i]; t.unexplainedAt != 0 && p.obstacles.now-t.unexplainedAt < lately {
			points = append(points, t.unexplained)
		}
	}
	return points
}

// heardBeside reports whether the next sonar hears something at the same range, so that an echo is no
// crosstalk.
func (p *Perception) heardBeside(heard *ping) bool {
	const beside, slack, slackShare = 1.3, 0.06, 0.08 // cones, m, and of the range

	for i := range p.sonars {
		other := &p.sonars[i].pings[0]
		if other != heard && math.Abs(other.distance-heard.distance) < slack+slackShare*heard.distance &&
			math.Abs(geom.Wrap(other.sensor.Yaw-heard.sensor.Yaw)) < beside*heard.cone {
			return true
		}
	}
	return false
}

// isNew reports whether an echo is from where nothing was a moment ago.
func (p *Perception) isNew(echo arc) bool {
	return !p.nearMap(echo) && p.markedFor(echo) < newFor
}

// lingers reports whether an echo is from someone who has come close to the robot, and stands there.
func (p *Perception) lingers(echo arc, near func(*detection) bool) bool {
	return echo.radius < lingerRange && !p.nearMap(echo) && p.markedFor(echo) < lingerTime(echo) &&
		p.walkedThere(echo, near)
}

// walkedThere reports whether someone has lately been heard to walk to where an echo is from.
func (p *Perception) walkedThere(echo arc, near func(*detection) bool) bool {
	return slices.ContainsFunc(p.detections, func(before detection) bool {
		return before.movedWithin(lingerTime(echo)) && near(&before)
	})
}

func lingerTime(echo arc) time.Duration {
	if echo.radius < pressedRange {
		return longestPress
	}
	return longestLinger
}

// markedFor returns the age of the oldest obstacle that an echo may have come from, or 0 if there is none.
func (p *Perception) markedFor(echo arc) (age time.Duration) {
	o := p.obstacles
	for _, ray := range echo.rays {
		for _, beyond := range rangeErrors {
			if c := o.cell(grid.CellAt(echo.along(ray, beyond))); c != nil && c.weight >= obstacleEvidence {
				age = max(age, o.now-o.marks[c.mark-1].firstHit)
			}
		}
	}
	return age
}
