package telemetry

import (
	"image/color"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/scenario"
)

// The layer of differences uses the states of a cell as its colours.
const (
	unchanged = grid.Unknown
	onlyOnMap = grid.Free
	onlyTrue  = grid.Occupied
)

// NewSimulatedScene describes a scenario's site and robots. If the true building differs from the site,
// a layer shows how, and the scene's walls are only those that both have.
func NewSimulatedScene(title string, s *scenario.Scenario) *Scene {
	scene := NewScene(title, s.Site, s.Robots())
	for _, floor := range s.Site.EachFloor() {
		if view := s.On(floor.Floor); view.World.Building != nil {
			scene.On(floor.Floor).showTruth(view)
		}
	}
	return scene
}

// showTruth shows how the true building differs from the site, in the scenario of one floor.
func (g *Ground) showTruth(s *scenario.Scenario) {
	kept, gone, added := s.CompareWalls()
	g.Walls = wallsOf(kept)
	g.Layers = append(g.Layers, layer(differences(s, gone, added), color.Palette{
		unchanged: color.Transparent,
		onlyOnMap: color.RGBA{0x9e, 0xd3, 0xe6, 0xff},
		onlyTrue:  color.RGBA{0xb0, 0x86, 0x50, 0xff},
	}))
	g.Layers[len(g.Layers)-1].Truth = true
}

// differences marks the cells in which the true map differs from the site's, and the walls that are gone
// or added.
func differences(s *scenario.Scenario, gone, added []geom.Segment) *grid.Occupancy {
	const margin = 1.0 // m beyond the site's bounds

	window := grid.Covering(s.Site.Bounds.Grow(margin))
	corner := window.First.Centre().Sub(geom.Point{X: grid.Pitch / 2, Y: grid.Pitch / 2})
	marks := &grid.Occupancy{
		Width: window.Width, Height: window.Height, Resolution: grid.Pitch,
		Origin: geom.Pose{Point: corner}, Cells: make([]grid.State, window.Len()),
	}

	solid := func(m *grid.Occupancy, cell grid.Cell) bool {
		return m != nil && m.StateAt(cell.Centre()) == grid.Occupied
	}
	for i, cell := range window.Cells {
		switch mapped, standing := solid(s.Site.Map, cell), solid(s.Building().Map, cell); {
		case mapped && !standing:
			marks.Cells[i] = onlyOnMap
		case standing && !mapped:
			marks.Cells[i] = onlyTrue
		}
	}

	markWalls := func(walls []geom.Segment, mark grid.State) {
		for _, wall := range walls {
			for p := range wall.Points(grid.Pitch / 2) {
				if i, within := window.Index(grid.CellAt(p)); within {
					marks.Cells[i] = mark
				}
			}
		}
	}
	markWalls(gone, onlyOnMap)
	markWalls(added, onlyTrue)
	return marks
}
