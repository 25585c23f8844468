package mapchange_test

import (
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
	"github.com/milou-robot/milou/test/sensortest"
)

const (
	room  = "0,0 6,0 6,4 0,4 0,0\n"
	table = "3,1.5 3.8,1.5 3.8,2.3 3,2.3 3,1.5\n"
)

var onTable, onFloor = geom.Point{X: 3.01, Y: 1.95}, geom.Point{X: 1.05, Y: 3.05}

// rig is a robot with a lidar that stands in a room, whose map has a table.
type rig struct {
	*mapchange.Changes
	t     *testing.T
	site  *site.Site
	world sensortest.World
}

func parse(t *testing.T, walls string) *site.Site {
	t.Helper()
	s, err := sensortest.ParseSite(walls)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newRig(t *testing.T, before msgs.MapChanges) *rig {
	t.Helper()
	r := &rig{t: t, site: parse(t, room+table), world: sensortest.World{Robot: geom.NewPose(1.5, 2, 1)}}
	r.Changes = mapchange.New(r.site, structure.New(r.site), before)
	return r
}

// watch has the robot look for a time at some true walls, and sense some unmapped obstacles.
func (r *rig) watch(span time.Duration, walls string, obstacles ...geom.Point) {
	r.world.Solids = parse(r.t, walls).Solids()
	scan := r.world.Scan()
	for range span / msgs.Cycle {
		r.Scan(r.world.Robot, scan)
		if r.Due(r.world.Robot.Point) {
			r.Learn(obstacles)
		}
	}
}

func TestFurnitureIsGoneOnceSeenThroughAndBackOnceSensed(t *testing.T) {
	r := newRig(t, msgs.MapChanges{})
	r.watch(10*time.Second, room+table)
	if r.Any() {
		t.Fatalf("a true map has the changes %+v", r.Message())
	}
	r.watch(time.Second, room)
	if r.Gone(onTable) {
		t.Error("one look is enough")
	}
	r.watch(5*time.Second, room)
	if !r.Gone(onTable) {
		t.Fatal("the table is not gone")
	}
	r.watch(8*time.Second, room+table, onTable)
	if r.Gone(onTable) {
		t.Error("the table is not back")
	}
}

func TestAWallIsNeverGone(t *testing.T) {
	r := newRig(t, msgs.MapChanges{})
	r.watch(20*time.Second, "-2,0 6,0 6,4 -2,4 -2,0\n"+table)
	if r.Any() {
		t.Errorf("it learned %+v", r.Message())
	}
}

func TestFurnitureThatReturnsNoRayIsNotGone(t *testing.T) {
	r := newRig(t, msgs.MapChanges{})
	scan := r.world.Scan()
	for i := range scan.Ranges {
		scan.Ranges[i] = float32(math.Inf(1))
	}
	for range 100 {
		r.Scan(r.world.Robot, scan)
		if r.Due(r.world.Robot.Point) {
			r.Learn(nil)
		}
	}
	if r.Any() {
		t.Errorf("it learned %+v", r.Message())
	}
}

func TestANewThingMustStayForMinutesAndIsForgottenOnceItLeaves(t *testing.T) {
	const bin = "1,3.05 1.3,3.05\n"

	r := newRig(t, msgs.MapChanges{})
	r.watch(time.Minute, room+table+bin, onFloor)
	if r.Added(onFloor) {
		t.Error("a thing that stood for a minute is on the map")
	}
	r.watch(90*time.Second, room+table+bin, onFloor)
	if !r.Added(onFloor) {
		t.Fatal("it is not on the map")
	}
	r.watch(8*time.Second, room+table)
	if r.Added(onFloor) {
		t.Error("it is still on the map")
	}
}

func TestWhatWasLearnedAtAWrongPoseIsUndone(t *testing.T) {
	r := newRig(t, msgs.MapChanges{})
	r.watch(6*time.Second, room)
	learned := len(r.TakeFlips())
	r.Undo()
	if undone := len(r.TakeFlips()); learned == 0 || undone != learned || r.Any() {
		t.Errorf("%d of %d changes were undone", undone, learned)
	}
}

func TestChangesAreKeptForTheSameMapAlone(t *testing.T) {
	first := newRig(t, msgs.MapChanges{})
	first.watch(6*time.Second, room)
	stored := first.Message()
	if !newRig(t, stored).Gone(onTable) {
		t.Error("a restart forgets the changes")
	}

	other := parse(t, room+table+"5,0 5,1")
	if mapchange.New(other, structure.New(other), stored).Any() {
		t.Error("another map takes the changes")
	}

	stored.Gone, stored.Added = []int32{0, 20, math.MaxInt32, -7, 3}, nil
	if newRig(t, stored).Any() {
		t.Error("a stored list removes a wall, or a cell off the map")
	}
}
