package mapexport_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/mapexport"
	"github.com/milou-robot/milou/msgs"
)

const unknown, free, occupied = grid.Unknown, grid.Free, grid.Occupied

func TestARotatedMapIsRevisedAndReadsBack(t *testing.T) {
	// The map's rows run north from (1, 2), and its second row lies west of its first.
	cells := []grid.State{occupied, occupied, free, unknown, free, unknown, free, free}
	original := &grid.Occupancy{
		Width: 4, Height: 2, Resolution: 0.1, Origin: geom.NewPose(1, 2, math.Pi/2), Cells: slices.Clone(cells),
	}
	revision := mapexport.Revise(new(site.Site).WithMap(original), msgs.MapChanges{
		CellSize: 0.1, Gone: []int32{9, 20, 9, 23}, Added: []int32{8, 21, 8, 22, 500, 500},
	})
	if revision.Gone != 2 || revision.Added != 1 || !slices.Equal(original.Cells, cells) {
		t.Errorf("%d are gone and %d added, and the site has %v", revision.Gone, revision.Added, original.Cells)
	}

	t.Chdir(t.TempDir())
	if os.WriteFile("a #1.pgm", revision.PGM(), 0o600) != nil ||
		os.WriteFile("m.yaml", revision.YAML("a #1.pgm"), 0o600) != nil {
		t.Fatal("cannot write the map")
	}
	file, err := load.Read("m.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := *original
	want.Cells = []grid.State{free, occupied, free, free, free, unknown, occupied, free}
	if diff := cmp.Diff(&want, file.Map.Served, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

func TestASmallThingShowsOnACoarseMap(t *testing.T) {
	coarse := &grid.Occupancy{Width: 2, Height: 1, Resolution: 1, Cells: []grid.State{free, free}}
	changes := msgs.MapChanges{CellSize: 0.1, Added: []int32{11, 1}}
	revision := mapexport.Revise(new(site.Site).WithMap(coarse), changes)
	if !slices.Equal(revision.Cells, []grid.State{free, occupied}) {
		t.Error(revision.Cells)
	}
}

func TestDrawnWallsBecomeCells(t *testing.T) {
	s := &site.Site{
		Bounds: geom.Box{Max: geom.Point{X: 3, Y: 2}},
		Walls:  []geom.Segment{{From: geom.Point{X: -900, Y: 1.02}, To: geom.Point{X: 2, Y: 1.02}}},
	}
	revision := mapexport.Revise(s, msgs.MapChanges{CellSize: 0.1, Gone: []int32{5, 10}, Added: []int32{25, 3}})

	for p, want := range map[geom.Point]grid.State{
		{X: 0.52, Y: 1.02}: free, {X: 0.72, Y: 1.02}: occupied, {X: -2, Y: 1.02}: occupied,
		{X: 2.52, Y: 0.38}: occupied, {X: 1, Y: 0.5}: free, {X: -2, Y: 0.5}: unknown,
	} {
		if got := revision.StateAt(p); got != want {
			t.Errorf("%v has state %d, want %d", p, got, want)
		}
	}
	if revision.Gone != 2 || revision.Added != 4 || revision.Width > 200 {
		t.Errorf("%d are gone and %d added, in a width of %d", revision.Gone, revision.Added, revision.Width)
	}
}
