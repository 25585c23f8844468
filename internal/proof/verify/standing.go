package verify

import (
	"slices"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
)

// allowForStanding withdraws a verdict that rests on where robots charge and park. In the model a robot has
// its first dock to itself, and stays where its last step left it.
func allowForStanding(l *transition.Layout, f *Finding) {
	several, shared := dockUse(l)
	parks := len(l.Site.Parking) > 0 || slices.ContainsFunc(l.Site.Zones, func(z site.Zone) bool {
		return z.NoStopping
	})
	a := &l.Assume
	doorsShut := len(a.MayClose)+len(a.MayCloseBriefly)+len(a.Closed) > 0
	liftsStop := len(a.LiftsMayStop)+len(a.LiftsMayPause) > 0
	ofCharge := f.kind == scenario.Maintenance && l.Floors[0].Dock != transition.None

	var remark string
	switch {
	case f.Verdict == Fails && ofCharge && several:
		remark = "The model knows only a robot's first dock, and another may still be within reach."
	case f.Verdict != Holds:
	case ofCharge && shared:
		remark = "Robots share a dock, and whether the charge lasts until a robot's turn is a matter of time."
	case (several && liftsStop || (several || parks) && doorsShut) &&
		(ofCharge || f.kind != scenario.Maintenance):
		remark = "A robot may go to park, or to another dock than its first, and a way may shut behind it." +
			" The model has no such journeys."
	case (several || parks) && f.kind != scenario.Missions && f.kind != scenario.Maintenance:
		remark = "A robot may go to park, or to another dock than its first. The model has no such journeys."
	}
	if remark != "" {
		*f = Finding{Property: f.Property, Verdict: Unknown, Remark: remark, kind: f.kind}
	}
}

// dockUse reports whether any robot has several docks, and whether two robots name the same one.
func dockUse(l *transition.Layout) (several, shared bool) {
	var named []string
	for i := 0; l.Site.Reserve != nil && !l.Assume.SteadyBattery && i <= len(l.Mates); i++ {
		docks := l.ForRobot(i).Site.Reserve.Docks()
		several = several || len(docks) > 1
		for _, dock := range docks {
			shared = shared || slices.Contains(named, dock)
		}
		named = append(named, docks...)
	}
	return several, shared
}
