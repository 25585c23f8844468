package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A sonar counts up to maxEcho metres.
const maxEcho = 4.0

// sonarFeed takes echoes in.
type sonarFeed struct {
	*estimate
	recorder *recorder
	watcher  *watcher
	tracker  *tracker

	matcher echoMatcher
	echoed  []int // the last keyframe that each sonar has added to
}

// take matches a reading of one sonar with the map.
func (s *sonarFeed) take(index int, sonar geom.Pose, reading msgs.Range, correct bool) {
	const repeats = 0.25 // m; an echo counts if it repeats the last, since some are false

	s.tracker.sounder.hear(index, sonar, reading)
	s.tracker.corrects = correct
	from := s.matcher.match(&s.m, s.Leader(), index, sonar, reading, &s.watcher.cycle)

	continuity := &s.watcher.continuity
	continuity.hear(index, sonar.Yaw, float64(min(max(reading.Range, reading.MinRange), reading.MaxRange)),
		float64(reading.MaxRange), from)
	s.echoed = append(s.echoed, make([]int, max(0, index+1-len(s.echoed)))...)
	ranges, reach := continuity.sonars[index].ranges, min(maxEcho, reliableShare*float64(reading.MaxRange))
	heard := min(ranges[0], reach)
	if s.echoed[index] != s.trail.keyframe && math.Abs(heard-min(ranges[1], reach)) < repeats {
		s.echoed[index] = s.trail.keyframe
		sensor, cone := s.Pose().Then(s.Leader().Mount(sonar)), float64(reading.FieldOfView)
		s.recorder.addBeam(beam{
			from: sensor.Point, ray: sensor.Heading(), length: heard,
			halfCone: cone / 2, lean: continuity.lean(index) * cone / 2, silent: heard == reach,
		}, s.watcher.scans.stirred)
	}
}
