package run_test

import (
	"fmt"
	"testing"
)

func TestNoRobotCutsTheCornerOfAZoneThatItKeepsOutOf(t *testing.T) {
	t.Parallel()
	for _, model := range []string{"nomad200", "p3dx", "turtlebot4", "jackal"} {
		s := parse(t, fmt.Sprintf(`
site:
  bounds: [0, 0, 9, 6]
  walls: [[0, 0, 9, 0], [9, 0, 9, 6], [9, 6, 0, 6], [0, 6, 0, 0]]
  zones: {spill: {polygon: [[3, -1000000], [6, -1000000], [6, 4.5], [3, 4.5]]}}
maintain: {keep_out: spill}
robots: [{model: %s, start: [2.4, 1, 0]}]
missions: [task: {sequence: [goto: {at: [6.6, 1]}, goto: {at: [2.4, 1]}]}]
world: {obstacles: [circle: [7, 3, 0.2]]}`, model))

		r := play(t, s, 1)
		zone := s.Site.Zones[0].Polygon
		r.expectSuccess(t)
		for _, sample := range r.samples {
			for i := range zone {
				if s.Robot.Model.Body.Touches(sample.Pose, zone.Edge(i)) {
					t.Fatalf("%s touches the zone at %v", model, sample.Pose)
				}
			}
		}
	}
}
