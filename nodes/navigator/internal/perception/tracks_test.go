package perception_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/test/sensortest"
)

// see gives the lidar one scan of the site, with some discs added.
func (r *rig) see(discs ...geom.Circle) {
	world := sensortest.World{Solids: raycast.New(nil, r.costmap.Site.Walls)}
	world.Solids.Circles = discs
	scan := world.Scan()
	scan.Header.Stamp = r.now
	r.Scan(0, geom.Pose{}, geom.Pose{}, scan)
	r.wait(msgs.Cycle)
}

func TestAPairOfLegsIsOneTrackThatIsFollowedBehindAPillar(t *testing.T) {
	r, pillar := newRig(t, "turtlebot4"), geom.Circle{Centre: geom.Point{X: -1.2}, Radius: 0.2}
	for cycle := range 50 {
		centre := geom.Point{X: -2.5, Y: -2.5 + 0.1*float64(cycle)}
		swing := 0.15 * math.Sin(0.6*float64(cycle))
		r.see(pillar, geom.Circle{Centre: centre.Add(geom.Point{X: 0.1, Y: swing}), Radius: 0.06},
			geom.Circle{Centre: centre.Sub(geom.Point{X: 0.1, Y: swing}), Radius: 0.06})

		if tracks := r.Tracks(); cycle > 15 && (len(tracks) != 1 || tracks[0].Centre.Distance(centre) > 0.4 ||
			tracks[0].Velocity.Distance(geom.Point{Y: 1}) > 0.5) {
			t.Fatalf("with the walker at %v the tracks are %+v", centre, tracks)
		}
	}
}

func TestSomeoneWhoStopsInADoorwayDoesNotShutTheDoor(t *testing.T) {
	r := newRig(t, "turtlebot4")
	for cycle := range 100 {
		r.see(geom.Circle{Centre: geom.Point{X: max(1.7, 3.5-0.08*float64(cycle))}, Radius: 0.25})
	}
	r.expect(t, "with someone standing", true, false)
	if !r.PersonNear(geom.Point{X: 1.5}) {
		t.Error("they are taken for a thing")
	}
}
