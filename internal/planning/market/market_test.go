package market_test

import (
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/planning/market"
	"github.com/milou-robot/milou/internal/planning/schedule"
)

func TestARobotWinsOnlyItsBestLotAndTiesGoToTheFirstName(t *testing.T) {
	lots := []market.Lot[string]{market.NewLot("tea"), market.NewLot("mail"), market.NewLot("linen")}
	lots[0].TakeBid("ann", 1)
	lots[1].TakeBid("bob", 2)
	lots[1].TakeBid("ann", 2)
	lots[2].TakeBid("bob", 0.5)

	var sales []string
	market.Award(lots, func(l market.Lot[string]) bool {
		sales = append(sales, l.Mission+" to "+l.Bidder)
		return true
	})
	if !slices.Equal(sales, []string{"mail to ann", "linen to bob"}) {
		t.Error(sales)
	}
}

func TestACrowdedOutAppointmentGoesRoundTheRobotsThatCouldKeepIt(t *testing.T) {
	const worth = 3
	crowded, late := schedule.Quote{Fit: schedule.Crowded}, schedule.Quote{Fit: schedule.Late}
	exchange := schedule.Quote{Delay: 1e6}

	wins := 0
	for awards := range uint32(30) {
		s := market.Standing{Awards: awards, Appointment: true}
		rising := []float64{
			market.Hopeless, s.Bid(late, worth, "ann"), s.Reserve(crowded, worth), s.Bid(crowded, worth, "ann"),
			s.Bid(exchange, worth, "ann"),
		}
		if !slices.IsSorted(rising) {
			t.Error(rising)
		}
		if s.Bid(crowded, worth, "ann") > s.Bid(crowded, worth, "bob") {
			wins++
		}
	}
	if wins < 5 || wins > 25 {
		t.Errorf("ann wins %d of 30 draws", wins)
	}
}

func TestAnyOtherMissionMovesOnlyForAGain(t *testing.T) {
	var s market.Standing
	for _, fit := range []schedule.Fit{schedule.Fits, schedule.Crowded, schedule.Late} {
		reserve := s.Reserve(schedule.Quote{Delay: 60, Fit: fit}, 1)
		if s.Bid(schedule.Quote{Delay: 55, Fit: fit}, 1, "ann") > reserve ||
			s.Bid(schedule.Quote{Delay: 45, Fit: fit}, 1, "ann") <= reserve {
			t.Errorf("with fit %d, the reserve is %g", fit, reserve)
		}
	}
}

func TestAMissionThatMayNotMoveAgainNeitherMakesWayNorIsOffered(t *testing.T) {
	var j schedule.Job
	for awards := range uint32(40) {
		s := market.Standing{Awards: awards, Appointment: true}
		s.Mark(&j, true)
		if !s.Marked(&j, true) || s.MayPass(false) != (j.Ease > 0) || s.MayPass(true) != (awards <= 6) {
			t.Errorf("after %d awards, the ease is %g", awards, j.Ease)
		}
		if s.Mark(&j, false); j.Ease != 0 || !j.Thrifty {
			t.Errorf("a job that is not movable is %+v", j)
		}
	}
	if (market.Standing{Awards: 7}).MayPass(false) {
		t.Error("a mission with no window moves a seventh time")
	}
}
