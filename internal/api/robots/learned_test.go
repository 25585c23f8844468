package robots

import (
	"slices"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

func TestWhatRobotsHaveLearnedOfOneMapIsTakenTogether(t *testing.T) {
	team := []*robot{{name: "ada"}, {name: "bo"}, {name: "cy"}}
	var w Watch
	w.shared.Store(&team)
	digests := map[string]string{"": "now"}

	team[0].learned.take(msgs.MapChanges{MapDigest: "now", CellSize: 0.5, Added: []int32{3, 3, 1, 2}})
	team[2].learned.take(msgs.MapChanges{MapDigest: "earlier", CellSize: 0.5, Added: []int32{9, 9}})
	first := w.Learned(digests)[0]
	team[1].learned.take(msgs.MapChanges{MapDigest: "now", CellSize: 0.5, Added: []int32{1, 2},
		Gone: []int32{0, 0}})

	all := w.Learned(digests)
	if l := all[0]; len(all) != 1 || l.ID == first.ID || !slices.Equal(l.Robots, []string{"ada", "bo"}) ||
		!slices.Equal(l.Changes.Added, []int32{1, 2, 3, 3}) || l.Added != 0.5 || l.Gone != 0.25 {
		t.Errorf("got %+v", all)
	}
}
