package team

import (
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/planning/market"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A call for bids is repeated every callPeriod, and closes after bidTimeout. If the host chooses to wait
	// for late bids, it closes after extendedBidTimeout.
	callPeriod         = 300 * time.Millisecond
	bidTimeout         = 2 * time.Second
	extendedBidTimeout = 5 * time.Second
)

// auction is a call for bids, as in the contract net. Package market says who wins each lot.
type auction struct {
	number           uint64
	lots             []market.Lot[offered] // empty while no auction is open
	openedAt, callAt time.Duration         // callAt is when the call for bids is next sent
	awaited          []string              // the robots that have yet to bid
	waits            bool                  // the host has chosen to wait for late bids
	spareAt          time.Duration         // when the host is next asked for missions to pass on
}

// offered is a mission on offer.
type offered struct {
	*entry
	epoch uint32 // the mission's epoch when the auction opened
}

// bid is this robot's answer to the latest call of one auctioneer.
type bid struct {
	msgs.Bid
	life uint64
}

// runAuction closes an auction whose time has come, and opens the next.
func (t *Member) runAuction(now time.Duration) {
	a := &t.auction
	if len(a.lots) > 0 {
		open := now - a.openedAt
		if open >= bidTimeout && len(a.awaited) > 0 && !a.waits {
			a.waits = t.host.WaitsForBids()
		}
		if len(a.awaited) > 0 && (open < bidTimeout || a.waits && open < extendedBidTimeout) {
			t.urgent = t.urgent || now >= a.callAt && slices.ContainsFunc(a.awaited, t.isMate)
			return
		}
		t.award()
	}

	if lots := t.lots(now); len(lots) > 0 {
		t.open(lots, now)
	}
}

func (t *Member) isMate(name string) bool { return name != t.Name }

// lots returns the missions that are this robot's to offer.
func (t *Member) lots(now time.Duration) (lots []*entry) {
	if t.isCoordinator() {
		for _, e := range t.pending {
			if e.order.Goal.Robot == "" && t.orphaned(e) && t.awaits(e) == nil && !e.Amendment.Cancel &&
				now >= e.offerAt && !e.laden() {
				lots = append(lots, e)
				if len(lots) == market.MaxLots {
					return lots
				}
			}
		}
	}
	if len(lots) > 0 || now < t.auction.spareAt {
		return lots
	}

	t.auction.spareAt = now + heartbeat
	if len(t.present()) == 0 {
		return nil
	}
	for _, id := range t.host.Spare() {
		e := t.byID[id]
		if e != nil && e.Owner == t.Name && now >= e.offerAt && len(lots) < market.MaxLots {
			e.offerAt, e.offers = now+market.Pause(e.offers), e.offers+1
			lots = append(lots, e)
		}
	}
	return lots
}

// Awards returns how often a mission has been given to a robot, and whether there is another robot that it
// could go to.
func (t *Member) Awards(id string) (count uint32, shared bool) {
	e := t.byID[id]
	if e == nil {
		return 0, false
	}
	alive := func(m *mate) bool { return !m.dead }
	return e.Epoch, e.order.Goal.Robot == "" && slices.ContainsFunc(t.mates, alive)
}

// orphaned reports whether a mission is pending, and no living robot has it.
func (t *Member) orphaned(e *entry) bool {
	return !e.over() && (e.Owner == "" || t.silence(e.Owner) >= deadAfter)
}

func (t *Member) open(entries []*entry, now time.Duration) {
	a := &t.auction
	*a = auction{number: a.number + 1, openedAt: now, callAt: now, spareAt: a.spareAt}
	for _, e := range entries {
		a.lots = append(a.lots, market.NewLot(offered{e, e.Epoch}))
	}
	for _, m := range t.present() {
		a.awaited, t.urgent = append(a.awaited, m.name), true
	}

	if entries[0].Owner != t.Name {
		a.awaited = append(a.awaited, t.Name)
		number := a.number
		t.quote(entries, func(scores []float64) { t.takeBid(t.Name, msgs.Bid{Auction: number, Scores: scores}) })
	}
}

// call puts any call for bids into a message. The lots go with it, for robots that lack them.
func (t *Member) call(g *msgs.Gossip, now time.Duration) {
	a := &t.auction
	if len(a.lots) == 0 || now < a.callAt {
		return
	}

	g.Auction, g.Awaited, a.callAt = a.number, slices.Clone(a.awaited), now+callPeriod
	for _, l := range a.lots {
		g.Lots = append(g.Lots, l.Mission.ID)
		t.announce(l.Mission.entry)
	}
}

func (t *Member) quote(entries []*entry, answer func([]float64)) {
	orders := make([]Order, len(entries))
	for i, e := range entries {
		orders[i] = t.orderFor(e)
	}
	t.host.Quote(orders, func(scores []float64) {
		for i, e := range entries {
			if e.over() || slices.Contains(e.order.Barred, t.Name) {
				scores[i] = math.Inf(-1)
			}
		}
		answer(scores)
	})
}

// hearCall answers a call for bids. A repeated call gets the same bid again.
func (t *Member) hearCall(g *msgs.Gossip) {
	if len(g.Lots) == 0 || len(g.Lots) > market.MaxLots || !slices.Contains(g.Awaited, t.Name) {
		return
	}
	send := func(b *bid) {
		if b.Scores != nil && t.bidding[g.Robot] == b {
			t.bids, t.urgent = append(t.bids, b.Bid), true
		}
	}
	if b := t.bidding[g.Robot]; b != nil && b.life == g.Life && b.Auction >= g.Auction {
		send(b)
		return
	}

	entries := make([]*entry, len(g.Lots))
	for i, id := range g.Lots {
		entries[i] = t.byID[id]
		if entries[i] == nil {
			return
		}
	}
	b := &bid{msgs.Bid{Auctioneer: g.Robot, Auction: g.Auction}, g.Life}
	t.bidding[g.Robot] = b
	t.quote(entries, func(scores []float64) {
		b.Scores = scores
		send(b)
	})
}

func (t *Member) hearBids(g *msgs.Gossip) {
	for _, b := range g.Bids {
		if b.Auctioneer == t.Name {
			t.takeBid(g.Robot, b)
		}
	}
}

func (t *Member) takeBid(bidder string, b msgs.Bid) {
	a := &t.auction
	at := slices.Index(a.awaited, bidder)
	if b.Auction != a.number || at < 0 || len(b.Scores) != len(a.lots) {
		return
	}

	a.awaited = slices.Delete(a.awaited, at, at+1)
	for i, score := range b.Scores {
		a.lots[i].TakeBid(bidder, score)
	}
}

// award closes the auction.
func (t *Member) award() {
	lots := t.auction.lots
	t.auction.lots = nil
	market.Award(lots, t.sell)
	t.processDirty()
}

// sell gives a lot to its best bidder, unless the mission has moved on or is better kept.
func (t *Member) sell(l market.Lot[offered]) (sold bool) {
	e := l.Mission.entry
	own := e.Owner == t.Name
	switch {
	case e.over() || e.Epoch != l.Mission.epoch || !own && !t.orphaned(e):
		return false
	case e.laden(): // no other robot may collect the load again
		return false
	case l.Bidder == "":
		e.offerAt = max(e.offerAt, t.host.Now()+market.ReofferPause)
		return false
	case own:
		if score, spare := t.host.ReservePrice(e.ID); !spare || score >= l.Score {
			return false
		}
	}

	t.host.Log().Info("awarded", zap.String("mission", e.Name), zap.String("robot", l.Bidder))
	t.update(e, func() { e.assign(l.Bidder) })
	if own {
		t.release(e)
	}
	return true
}
