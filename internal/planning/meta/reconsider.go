package meta

// Commitment is when an intention is reconsidered, in the terms of Kinny and Georgeff.
type Commitment string

// The commitments. The empty one is Adaptive.
const (
	Adaptive Commitment = "adaptive" // reconsider at the kinds of news that have been worth it
	Bold     Commitment = "bold"     // reconsider only once the step is over
	Cautious Commitment = "cautious" // reconsider at all news
)

// Commitments lists every commitment.
var Commitments = []Commitment{Adaptive, Bold, Cautious}

const (
	// memory is roughly how many recent cases a kind of news is judged by, with exponential forgetting.
	memory = 20

	// prior is the number of imagined cases, at even odds, that each kind of news starts with.
	prior = 2
)

// Watcher learns, for each kind of news, how often deliberation changes the intention.
type Watcher struct {
	Commitment
	kinds map[string]newsStats
}

// newsStats counts the deliberations on one kind of news, and how many changed the intention. Older ones
// count for less.
type newsStats struct{ trials, changes float64 }

// ShouldReconsider reports whether to deliberate now on a kind of news, which would take cost seconds. The
// stake is the seconds that the robot would lose if it left a change of intention until its step is over.
func (w *Watcher) ShouldReconsider(kind string, stake, cost float64) bool {
	if w.Commitment == Bold || w.Commitment == Cautious {
		return w.Commitment == Cautious
	}

	k := w.kinds[kind]
	heeds := stake*(k.changes+prior/2)/(k.trials+prior) >= cost
	if !heeds { // let the counts decay, in case the world has changed
		w.note(kind, newsStats{})
	}
	return heeds
}

// Learn records whether a deliberation on a kind of news changed the intention.
func (w *Watcher) Learn(kind string, changed bool) {
	latest := newsStats{trials: 1}
	if changed {
		latest.changes = 1
	}
	w.note(kind, latest)
}

func (w *Watcher) note(kind string, latest newsStats) {
	const kept = 1 - 1.0/memory

	if w.kinds == nil {
		w.kinds = map[string]newsStats{}
	}
	k := w.kinds[kind]
	w.kinds[kind] = newsStats{kept*k.trials + latest.trials, kept*k.changes + latest.changes}
}
