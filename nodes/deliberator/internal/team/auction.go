package team

import (
	"cmp"
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/msgs"
)

const (
	// maxLots is how many missions one auction has on offer.
	maxLots = 8

	// A call for bids is repeated every callPeriod, and closes after bidTimeout. If the host chooses to wait
	// for late bids, it closes after extendedBidTimeout.
	callPeriod         = 300 * time.Millisecond
	bidTimeout         = 2 * time.Second
	extendedBidTimeout = 5 * time.Second

	// A robot looks for missions to pass on at every heartbeat. It offers a mission again after reofferPause,
	// which doubles each time, and not at all once the mission has changed hands maxTransfers times.
	reofferPause = 5 * time.Second
	maxTransfers = 6
)

// auction is a call for bids, as in the contract net. Each lot goes to the robot whose timetable it adds most
// to. A robot wins one lot at a time, since its other bids are then out of date.
type auction struct {
	number           uint64
	lots             []lot         // empty while no auction is open
	openedAt, callAt time.Duration // callAt is when the call for bids is next sent
	awaited          []string      // the robots that have yet to bid
	waits            bool          // the host has chosen to wait for late bids
	spareAt          time.Duration // when the host is next asked for missions to pass on
}

// lot is a mission on offer, with the best bid so far.
type lot struct {
	*entry
	epoch  uint32 // the mission's epoch when the auction opened
	bidder string
	score  float64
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
				if len(lots) == maxLots {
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
		if e != nil && e.Owner == t.Name && e.Epoch <= maxTransfers && now >= e.offerAt && len(lots) < maxLots {
			e.offerAt, e.offers = now+reofferPause<<min(e.offers, 5), e.offers+1
			lots = append(lots, e)
		}
	}
	return lots
}

// orphaned reports whether a mission is pending, and no living robot has it.
func (t *Member) orphaned(e *entry) bool {
	return !e.over() && (e.Owner == "" || t.silence(e.Owner) >= deadAfter)
}

func (t *Member) open(entries []*entry, now time.Duration) {
	a := &t.auction
	*a = auction{number: a.number + 1, openedAt: now, callAt: now, spareAt: a.spareAt}
	for _, e := range entries {
		a.lots = append(a.lots, lot{entry: e, epoch: e.Epoch, score: math.Inf(-1)})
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
		g.Lots = append(g.Lots, l.ID)
		t.announce(l.entry)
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
	if len(g.Lots) == 0 || len(g.Lots) > maxLots || !slices.Contains(g.Awaited, t.Name) {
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
		if l := &a.lots[i]; score > l.score || score == l.score && bidder < l.bidder {
			l.bidder, l.score = bidder, score
		}
	}
}

// award closes the auction. The lots that add most go first.
func (t *Member) award() {
	lots, winners := t.auction.lots, []string(nil)
	t.auction.lots = nil
	slices.SortStableFunc(lots, func(a, b lot) int { return cmp.Compare(b.score, a.score) })

	for _, l := range lots {
		own := l.Owner == t.Name
		switch {
		case l.over() || l.Epoch != l.epoch || !own && !t.orphaned(l.entry) || slices.Contains(winners, l.bidder):
			continue
		case l.laden(): // no other robot may collect the load again
			continue
		case l.bidder == "":
			l.offerAt = max(l.offerAt, t.host.Now()+reofferPause)
			continue
		case own:
			if score, spare := t.host.ReservePrice(l.ID); !spare || score >= l.score {
				continue
			}
		}

		t.host.Log().Info("awarded", zap.String("mission", l.Name), zap.String("robot", l.bidder))
		winners = append(winners, l.bidder)
		t.update(l.entry, func() { l.assign(l.bidder) })
		if own {
			t.release(l.entry)
		}
	}
	t.processDirty()
}
