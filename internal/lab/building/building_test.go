package building

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func TestOneSeedGivesOneWorldAndLeavesTheSiteAlone(t *testing.T) {
	for _, style := range []Style{{}, {Scanned: true, SameFurniture: true}} {
		b, twin := Generate(Hotel, style, seeded(1)), Generate(Hotel, style, seeded(1))
		truth := b.Change(1, seeded(2))

		if !reflect.DeepEqual(b, twin) {
			t.Errorf("%+v: a change alters the building", style)
		}
		if !reflect.DeepEqual(truth, twin.Change(1, seeded(2))) {
			t.Errorf("%+v: one seed gives two worlds", style)
		}
		if reflect.DeepEqual(truth, twin.Change(1, seeded(3))) {
			t.Errorf("%+v: two seeds give one world", style)
		}
	}
}

func TestTheGivenShareOfTheFurnitureChanges(t *testing.T) {
	b := Generate(Ward, Style{SameFurniture: true}, seeded(1))

	for _, share := range []float64{0, 0.25, 0.5, 1} {
		_, standing := b.rearrange(share, seeded(2))
		changed := 0
		for _, p := range b.furniture {
			if !slices.ContainsFunc(standing, func(q piece) bool { return q.middle == p.middle }) {
				changed++
			}
		}
		want := share * float64(len(b.furniture))
		if math.Abs(float64(changed)-want) > 0.5 || len(standing) < len(b.furniture)/2 {
			t.Errorf("at %g, %d of %d pieces change and %d stand", share, changed, len(b.furniture), len(standing))
		}
	}
}

func TestAWarpIsSmoothAndAtMostTenCentimetres(t *testing.T) {
	largest := 0.0
	for seed := range uint64(20) {
		random := seeded(seed)
		w := newWarp(random)
		for range 500 {
			p := geom.Point{X: uniform(random, -50, 50), Y: uniform(random, -50, 50)}
			largest = max(largest, w.shift(p).Length())
			if strain := w.shift(p).Distance(w.shift(p.Add(geom.Point{X: 1}))); strain > 0.05 {
				t.Fatalf("seed %d stretches a metre by %.3f m", seed, strain)
			}
		}
	}
	if largest < 0.09 || largest > 0.1 {
		t.Errorf("the largest shift is %.3f m", largest)
	}
}

func TestAWarpedRasterKeepsItsThinWallsWholeAndNear(t *testing.T) {
	for seed, resolution := range []float64{0.03, 0.05, 0.05, 0.05, 0.1} {
		m := covering(geom.NewPose(1, 2, 0.3), geom.Box{Max: geom.Point{X: 20, Y: 1}}, resolution)
		row := m.Height / 2
		grid.Fill(m.Cells[row*m.Width:][:m.Width], grid.Occupied)
		warped := newWarp(seeded(uint64(seed))).raster(m)

		for i, state := range warped.Cells {
			y := m.Locate(centreOf(warped, i%warped.Width, i/warped.Width)).Y
			if off := (math.Abs(y-float64(row)-0.5) - 0.5) * resolution; state == grid.Occupied && off > 0.1 {
				t.Fatalf("at %g m a cell of the wall is %.3f m off", resolution, off)
			}
		}
		for x := range warped.Width {
			if freeRun(warped, centreOf(warped, x, 0), m.Origin.Heading().Left(), 0.9) == 0.9 {
				t.Fatalf("at %g m the wall has a gap in column %d", resolution, x)
			}
		}
	}
}

// twoRooms returns the scanned map of two rooms with a door between them, a table in the open and a cupboard
// against an outer wall.
func twoRooms(frame geom.Pose) (m *grid.Occupancy, table, cupboard piece) {
	var l layout
	l.addWall(frame, geom.Point{}, geom.Point{X: 10}, geom.Point{X: 10, Y: 5}, geom.Point{Y: 5}, geom.Point{})
	l.addWallWithDoor(frame, geom.Point{X: 5}, geom.Point{X: 5, Y: 5}, 1)
	table = newBox(frame, geom.Box{Min: geom.Point{X: 7, Y: 2}, Max: geom.Point{X: 8, Y: 3}})
	cupboard = newBox(frame, geom.Box{Min: geom.Point{X: 2}, Max: geom.Point{X: 3.2, Y: 0.65}})

	m = covering(geom.Pose{}, geom.BoxAround(frame.Point).Grow(12), grid.Pitch)
	for _, wall := range l.walls {
		paintWall(m, wall)
	}
	table.paint(m)
	cupboard.paint(m)
	return scan(m, frame.FromLocal(geom.Point{X: 1, Y: 3})), table, cupboard
}

func TestASurveyFindsFurnitureAndDoorsWhateverTheAngleOfTheMap(t *testing.T) {
	for _, yaw := range []float64{0, 0.4, 2} {
		frame := geom.Pose{Yaw: yaw}
		m, table, cupboard := twoRooms(frame)
		behindCupboard := frame.FromLocal(geom.Point{X: 2.6})
		if m.StateAt(table.middle) != grid.Unknown || m.StateAt(behindCupboard) != grid.Unknown {
			t.Errorf("at %g rad the scan sees inside or behind the furniture", yaw)
		}

		b := Survey(new(site.Site).WithMap(m))
		if len(b.furniture) != 2 || len(b.doors) != 1 {
			t.Fatalf("at %g rad there are %d pieces and the doors %v", yaw, len(b.furniture), b.doors)
		}
		if b.bare.StateAt(table.middle) != grid.Free || b.bare.StateAt(cupboard.middle) != grid.Free {
			t.Errorf("at %g rad the furniture stays when it is taken away", yaw)
		}
		for i, state := range b.bare.Cells {
			for j := range neighbours(b.bare, i) {
				if state == grid.Free && b.bare.Cells[j] == grid.Unknown {
					t.Fatalf("at %g rad the cupboard leaves a hole in the wall", yaw)
				}
			}
		}
	}
}
