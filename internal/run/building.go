package run

import (
	"slices"

	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/nodes/building"
)

// workBuilding has the user's skills work the doors and lifts for a real robot. The run does not end while
// one of them is at work, so that the last door is closed and the last lift released.
func (r *runner) workBuilding(m *member, calls map[string]skillserver.Call) {
	if !m.Site.HasFacilities() && m.building == nil {
		return
	}
	port := r.port(m, "building")
	if unworked := slices.Concat(building.Unskilled(m.Site)); len(unworked) > 0 {
		port.Log().Warn("without ROS 2, only skills work doors and lifts, and the site names none for " +
			text.List(unworked, "or"))
	}
	config := building.Config{Site: m.Site, Call: skillserver.ByName(calls)}
	if m.building == nil {
		m.building = reload.StartBuilding(port, config)
	} else {
		m.building.Take(config)
	}
}
