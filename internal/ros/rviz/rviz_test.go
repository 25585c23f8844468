package rviz

import (
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/msgs"
)

func TestTheMarkersFollowTheRobotFromFloorToFloor(t *testing.T) {
	file, err := load.Read("../../../examples/floors/site.yaml")
	if err != nil {
		t.Fatal(err)
	}
	b := local.New(zap.NewNop())
	var labels []string
	markerTopic("markers").Subscribe(b.Port("rviz"), func(drawn MarkerArray) {
		labels = nil
		for _, marker := range drawn.Markers {
			labels = append(labels, marker.Text)
		}
	})
	Site(b.Port("markers"), file.Site)
	report := msgs.StatusTopic.Publisher(b.Port("navigator"))

	for i, c := range []struct{ floor, shown, hidden string }{
		{"upper", "ward", "store"}, {"ground", "store", "ward"},
	} {
		report(msgs.NavigatorStatus{Floor: c.floor})
		b.RunUntil(time.Duration(i+1) * time.Second)
		if !slices.Contains(labels, c.shown) || !slices.Contains(labels, "main") ||
			slices.Contains(labels, c.hidden) {
			t.Errorf("on %s the labels are %q", c.floor, labels)
		}
	}
}
