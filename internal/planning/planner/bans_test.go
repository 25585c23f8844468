package planner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

var (
	west = geom.Point{X: 0.6, Y: 1.5}
	east = msgs.Place{Name: "east", X: 5.4, Y: 1.5, Radius: 0.2}
)

// corridor returns the lattice of a corridor, 6 m by 3 m. A wall across it has a gap of some metres.
func corridor(gap float64, zones ...site.Zone) *Lattice {
	wall := func(from, to float64) geom.Segment {
		return geom.Segment{From: geom.Point{X: 4.5, Y: from}, To: geom.Point{X: 4.5, Y: to}}
	}
	s := &site.Site{
		Bounds: geom.Box{Max: geom.Point{X: 6, Y: 3}}, Zones: zones,
		Walls: []geom.Segment{wall(-1, 1.5-gap/2), wall(1.5+gap/2, 4)},
	}
	return NewLattice(staticmap.New(s, &robot.Model{
		Body: robot.Body{Radius: 0.2}, Lidar: &robot.Lidar{Span: 6, MaxRange: 10},
		Speed: robot.Motion{Linear: 0.5, Angular: 1}, Acceleration: robot.Motion{Linear: 1, Angular: 1},
	}))
}

func keepOut(name string, x1, y1, x2, y2 float64) site.Zone {
	corners := geom.Polygon{{X: x1, Y: y1}, {X: x2, Y: y1}, {X: x2, Y: y2}, {X: x1, Y: y2}}
	return site.Zone{Name: name, Polygon: corners}
}

func westward(z site.Zone) site.Zone {
	z.Traversability, z.OneWay = 1, geom.Point{X: -1}
	return z
}

func TestRuledOutNamesTheTrueCause(t *testing.T) {
	elsewhere, across := keepOut("corner", 0, 2.6, 0.4, 3), keepOut("spill", 2, -1, 3.2, 4)
	for _, c := range []struct {
		gap  float64
		zone site.Zone
		want string
	}{
		{1, keepOut("side", 2, 0, 3, 1), ""},
		{0.3, keepOut("side", 2, 0, 3, 1), "the map has no way to east that is wide enough for the robot"},
		{0.3, across, "the map has no way to east that is wide enough for the robot"},
		{1, across, "the way to east is barred by keep-out zone spill"},
		{1, westward(across), "the way to east is barred by one-way zone spill"},
		{0.6, keepOut("post", 4.4, 1, 4.6, 1.5), "the way to east is barred by keep-out zone post"},
		{1, keepOut("bay", 5, 1, 6, 2), "east lies in zone bay, which the robot keeps out of"},
		{1, keepOut("bay", 5.45, 0, 6, 3), "east is too near keep-out zone bay for the robot to fit there"},
	} {
		l := corridor(c.gap, elsewhere, c.zone)
		if got := l.RuledOut(west, l.Goal(east)); got != c.want {
			t.Errorf("a gap of %g m and %v: got %q, want %q", c.gap, c.zone, got, c.want)
		}
	}
}

// The oracle is a lattice that is built without the zones that are named. A zone that comes within a block of
// barring the way counts as needed.
func TestTheZonesThatAreBlamedAreEnoughAndEachIsNeeded(t *testing.T) {
	blamed := 0
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		gap, zones := []float64{0.3, 1, 1, 2}[r.IntN(4)], make([]site.Zone, 2+r.IntN(4))
		for i := range zones {
			x, y := 1.6+2*r.Float64(), 3*r.Float64()-1.5
			zones[i] = keepOut(fmt.Sprint("z", i), x, y, x+0.1+r.Float64(), y+1+3*r.Float64())
			if i == 0 && seed%2 == 0 {
				zones[i] = westward(keepOut("z0", x, -1, x+0.8, 4))
			}
		}

		l := corridor(gap, zones...)
		why := l.RuledOut(west, l.Goal(east))
		connects := func(zones []site.Zone, lift func(site.Zone) bool) bool {
			other := corridor(gap, slices.DeleteFunc(slices.Clone(zones), lift)...)
			return other.Connects(west, other.Goal(east))
		}
		named := func(z site.Zone) bool { return strings.Contains(why, z.Name) }
		if why != "" && connects(zones, named) != (gap > 0.3) {
			t.Errorf("seed %d, with a gap of %g m: %s", seed, gap, why)
		}
		for i, kept := range zones {
			if !named(kept) {
				continue
			}
			blamed++
			grown, box := slices.Clone(zones), geom.BoxAround(kept.Polygon...).Grow(pitch)
			grown[i].Polygon = keepOut("", box.Min.X, box.Min.Y, box.Max.X, box.Max.Y).Polygon
			if gap == 0.3 || connects(grown, func(z site.Zone) bool { return named(z) && z.Name != kept.Name }) {
				t.Errorf("seed %d: %s need not be lifted: %s", seed, kept.Name, why)
			}
		}
	}
	if blamed < 20 {
		t.Errorf("only %d zones were blamed", blamed)
	}
}
