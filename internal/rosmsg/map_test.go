package rosmsg_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
)

func strip() msgs.OccupancyGrid {
	message := msgs.OccupancyGrid{Data: []int8{-1, 0, 25, 26, 64, 65}}
	message.Info.Width, message.Info.Height, message.Info.Resolution = 3, 2, 0.5
	return message
}

func TestCellsAreFreeOrOccupiedOnlyAtTheEnds(t *testing.T) {
	m, err := rosmsg.Grid(strip())
	if err != nil || m.At(2, 1) != grid.Occupied {
		t.Fatal(m, err)
	}
	if diff := cmp.Diff([]int8{-1, 0, 0, -1, -1, 100}, rosmsg.MapMessage(m).Data); diff != "" {
		t.Error(diff)
	}
}

func TestABadMapIsRefusedWithItsCause(t *testing.T) {
	for want, spoil := range map[string]func(*msgs.OccupancyGrid){
		"in frame":     func(m *msgs.OccupancyGrid) { m.Header.FrameID = "odom" },
		"has 6 cells":  func(m *msgs.OccupancyGrid) { m.Info.Width = math.MaxUint32 },
		"resolution":   func(m *msgs.OccupancyGrid) { m.Info.Resolution = 0 },
		"origin":       func(m *msgs.OccupancyGrid) { m.Info.Origin.Position.X = math.NaN() },
		"no free cell": func(m *msgs.OccupancyGrid) { m.Data[1], m.Data[2] = -1, 100 },
	} {
		message := strip()
		spoil(&message)
		if _, err := rosmsg.Grid(message); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
