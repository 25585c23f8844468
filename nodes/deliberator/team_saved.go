package deliberator

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// OfTeam returns the users' missions that the journals of a team held, as one robot's journal would have
// them. A mission has ended if any journal says so. The result has no progress, and is for no deliberator.
func OfTeam(journals ...*Saved) *Saved {
	best := map[string]*team.Kept{}
	for _, saved := range journals {
		for id, kept := range saved.Team {
			other, achieved := best[id], kept.Mission.Result.Status == msgs.MissionAchieved
			if other == nil || other.Mission.Result.Status == "" || achieved {
				best[id] = kept
			}
		}
	}
	all := slices.SortedFunc(maps.Values(best), func(a, b *team.Kept) int {
		return cmp.Or(cmp.Compare(a.Released, b.Released), cmp.Compare(a.Mission.ID, b.Mission.ID))
	})

	whole := &Saved{
		Goals: map[string]*msgs.MissionGoal{}, States: map[string]*ledger.MissionState{},
		Pasts: map[string]*ledger.Past{},
	}
	for i, kept := range all {
		var order team.Order
		m, r := &kept.Mission, kept.Mission.Result
		switch {
		case r.Status == "" && cbor.Unmarshal(m.Order, &order) == nil && order.Help == nil:
			whole.Goals[m.ID], whole.States[m.ID] = &order.Goal, &ledger.MissionState{Order: uint64(i)}
		case r.Status != "":
			var sums ledger.Print
			binary.BigEndian.PutUint64(sums.Steps[:], m.Print)
			binary.BigEndian.PutUint64(sums.Whole[:], m.WholePrint)
			whole.Pasts[m.ID] = &ledger.Past{
				Print: sums, Name: m.Name,
				Result: msgs.MissionResult{
					Status: r.Status, Reason: r.Reason, Quality: r.Quality, Cost: r.Cost, Robot: r.Robot,
					LeftOut: r.LeftOut, Aboard: r.Aboard, Receipts: r.Receipts,
				},
			}
		}
	}
	return whole
}
