package scenario

import (
	"reflect"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

func TestALaterStartKeepsTheWorldsTimesOfDay(t *testing.T) {
	const h = time.Hour
	dated := msgs.MissionGoal{ReleaseAt: "03:00"}
	s := &Scenario{
		Site: &site.Site{}, Missions: []Mission{{Release: 3 * h}, {MissionGoal: dated, Release: 3 * h}},
		World: World{
			Events: []DoorEvent{{At: h, Shut: true}}, Obstacles: []Obstacle{{Appears: 3 * h, Vanishes: Never}},
			Operations: []Operation{{At: h, Kind: Stop, On: true}, {At: 3 * h, Kind: Stop}}, Kills: []Kill{{At: h}},
		},
	}

	later := s.From(s.Start().Add(2 * h))
	got := []any{
		later.Missions[0].Release, later.Missions[1].Release, later.World.Events, later.World.Obstacles,
		later.World.Operations, len(later.World.Kills), later.Start().Hour(), s.World.Events[0].At,
	}
	want := []any{
		3 * h, h, []DoorEvent{{At: -h, Shut: true}}, []Obstacle{{Appears: h, Vanishes: Never}},
		[]Operation{{At: h, Kind: Stop}}, 0, 2, h,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if s.From(s.Start().Add(-h)) != s {
		t.Error("an earlier time moves the start")
	}
}
