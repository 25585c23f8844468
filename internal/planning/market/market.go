// Package market holds the rules by which robots share missions out: what a robot bids, which missions it
// offers to pass on and when, and who wins. A team and the benchmark of deliveries both follow them.
//
// The package knows no message, mission or clock. Its callers carry the bids, and keep the books.
package market

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// MaxLots is how many missions one auction has on offer.
	MaxLots = 8

	// ReofferPause is how long a robot waits before it offers a mission again. The pause doubles with each
	// offer, up to maxDoublings times.
	ReofferPause = 5 * time.Second
	maxDoublings = 5
)

// Pause returns how long a robot waits after it offers a mission, if it has made some offers of it before.
func Pause(offers int) time.Duration { return ReofferPause << min(offers, maxDoublings) }

// Lot is a mission on offer, with the best bid so far.
type Lot[M any] struct {
	Mission M
	Bidder  string // empty until there is a bid
	Score   float64
}

// NewLot returns a lot with no bid.
func NewLot[M any](mission M) Lot[M] { return Lot[M]{Mission: mission, Score: math.Inf(-1)} }

// TakeBid notes a robot's bid. Of equal bids, that of the first name wins, in whatever order they come.
func (l *Lot[M]) TakeBid(bidder string, score float64) {
	if score > l.Score || score == l.Score && bidder < l.Bidder {
		l.Bidder, l.Score = bidder, score
	}
}

// Award closes an auction. It calls sell for the lots that add most first, and sell reports whether the lot
// went to its bidder. A robot wins one lot at a time, since its other bids are then out of date.
func Award[M any](lots []Lot[M], sell func(Lot[M]) bool) {
	slices.SortStableFunc(lots, func(a, b Lot[M]) int { return cmp.Compare(b.Score, a.Score) })

	var winners []string
	for _, l := range lots {
		if !slices.Contains(winners, l.Bidder) && sell(l) {
			winners = append(winners, l.Bidder)
		}
	}
}
