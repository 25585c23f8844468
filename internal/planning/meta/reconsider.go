package meta

// Commitment is when an intention is reconsidered, in the terms of Kinny and Georgeff.
type Commitment string

// The commitments. The empty one is Adaptive.
const (
	Adaptive Commitment = "adaptive" // at the kinds of news that have been worth it
	Bold     Commitment = "bold"     // only once the step is over
	Cautious Commitment = "cautious" // at all news
)

// Commitments lists them.
var Commitments = []Commitment{Adaptive, Bold, Cautious}

// A kind of news is judged by about the last memory cases, and at first as if that were even odds
// in so many.
const memory, prior = 20, 2

// Watcher learns, for each kind of news, how often deliberation changes the intention.
type Watcher struct {
	Commitment
	kinds map[string]watched
}

// watched counts deliberations, of which the older count less.
type watched struct{ trials, changes float64 }

// Heeds reports whether to deliberate now on some news, at a cost in seconds. The stake is the
// seconds that the robot would lose if it left a change of mind until its step is over.
func (w *Watcher) Heeds(kind string, stake, cost float64) bool {
	if w.Commitment == Bold || w.Commitment == Cautious {
		return w.Commitment == Cautious
	}

	k := w.kinds[kind]
	heeds := stake*(k.changes+prior/2)/(k.trials+prior) >= cost
	if !heeds { // what it has seen fades, in case the world has changed
		w.note(kind, watched{})
	}
	return heeds
}

// Learn takes in a deliberation on some news.
func (w *Watcher) Learn(kind string, changed bool) {
	latest := watched{trials: 1}
	if changed {
		latest.changes = 1
	}
	w.note(kind, latest)
}

func (w *Watcher) note(kind string, latest watched) {
	const kept = 1 - 1.0/memory

	if w.kinds == nil {
		w.kinds = map[string]watched{}
	}
	k := w.kinds[kind]
	w.kinds[kind] = watched{kept*k.trials + latest.trials, kept*k.changes + latest.changes}
}
