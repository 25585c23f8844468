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
	// maxLots are on offer at once.
	maxLots = 8

	// A call for bids is repeated after recall, and closes after closing. If the host
	// chooses to wait, that is after lastOrders.
	recall     = 300 * time.Millisecond
	closing    = 2 * time.Second
	lastOrders = 5 * time.Second

	// A robot looks for missions to pass at every beat. It offers each again after sparing,
	// then after twice as long as the time before, and none that has changed hands maxMoves times.
	sparing  = 5 * time.Second
	maxMoves = 6
)

// auction is a call for bids. Each lot goes to the robot whose timetable it adds most to.
// A robot wins one lot at a time, since its other bids are then out of date.
type auction struct {
	number           uint64
	lots             []lot // none if it is closed
	openedAt, callAt time.Duration
	awaited          []string
	waits            bool
	spareAt          time.Duration
}

type lot struct {
	*entry
	epoch  uint32
	bidder string
	score  float64
}

// bid is this robot's answer to the latest call of one auctioneer.
type bid struct {
	msgs.Bid
	life uint64
}

// sell opens an auction, or closes one.
func (t *Member) sell(now time.Duration) {
	a := &t.auction
	if len(a.lots) > 0 {
		open := now - a.openedAt
		if open >= closing && len(a.awaited) > 0 && !a.waits {
			a.waits = t.host.Waits()
		}
		if len(a.awaited) > 0 && (open < closing || a.waits && open < lastOrders) {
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
	if t.leads() {
		for _, e := range t.pending {
			if e.order.Goal.Robot == "" && t.orphaned(e) && t.awaits(e) == nil && !e.Amendment.Cancel &&
				now >= e.offerAt {
				if lots = append(lots, e); len(lots) == maxLots {
					return lots
				}
			}
		}
	}
	if len(lots) > 0 || now < t.auction.spareAt {
		return lots
	}

	t.auction.spareAt = now + beat
	if len(t.present()) == 0 {
		return nil
	}
	for _, id := range t.host.Spare() {
		e := t.byID[id]
		if e != nil && e.Owner == t.Name && e.Epoch <= maxMoves && now >= e.offerAt && len(lots) < maxLots {
			e.offerAt, e.offers = now+sparing<<min(e.offers, 5), e.offers+1
			lots = append(lots, e)
		}
	}
	return lots
}

// orphaned reports whether a mission is pending, and no living robot has it.
func (t *Member) orphaned(e *entry) bool {
	return !e.over() && (e.Owner == "" || t.silence(e.Owner) >= dead)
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

// call puts any call for bids into a message. The lots go with it, for those who lack them.
func (t *Member) call(g *msgs.Gossip, now time.Duration) {
	a := &t.auction
	if len(a.lots) == 0 || now < a.callAt {
		return
	}

	g.Auction, g.Awaited, a.callAt = a.number, slices.Clone(a.awaited), now+recall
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
		if entries[i] = t.byID[id]; entries[i] == nil {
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
		case l.bidder == "":
			l.offerAt = max(l.offerAt, t.host.Now()+sparing)
			continue
		case own:
			if score, spare := t.host.Hold(l.ID); !spare || score >= l.score {
				continue
			}
		}

		t.host.Log().Info("awarded", zap.String("mission", l.Name), zap.String("robot", l.bidder))
		winners = append(winners, l.bidder)
		t.update(l.entry, func() { l.assign(l.bidder) })
		if own {
			t.letGo(l.entry)
		}
	}
	t.tend()
}
