package localise

import "github.com/milou-robot/milou/behaviour/fuzzy"

const (
	// The pose is in doubt if a share of contradicted readings pass through walls; or if
	// agreement falls by jolt within a second or so, to below poor.
	contradicted = 0.12
	jolt, poor   = 0.35, 0.3

	// What a cycle adds to the recent tally, and to the usual agreement.
	recentWeight, defaultWeight = 0.25, 0.03

	// Where the map has little, few readings can contradict it. So the pose is in doubt too if,
	// over about the last trailLength metres, a share of wanting of what the map has was not there.
	trailLength, wanting = 2.5, 0.35

	// A pose is borne out once that share is below ample, with proof metres' worth of agreement.
	ample, proof = 0.15, 0.3

	// Once a misfit has been looked into, it is excused for about so many metres.
	excuseLength = 20.0
)

// Vigil watches for readings that have ceased to fit the pose, as they do when the
// robot is carried off.
type Vigil struct {
	latest, recent Tally
	usual          float64 // agreement

	// trail counts in metres, since a standing robot's readings only repeat each other.
	trail Tally

	// So much contradiction and absence are put down to the map.
	contradiction, absence float64

	unproven bool
}

// NewVigil returns one that expects the readings to fit.
func NewVigil() Vigil { return Vigil{usual: 1} }

// Observe takes in a cycle's readings, and the metres driven in it.
func (v *Vigil) Observe(cycle Tally, driven float64) {
	if cycle == (Tally{}) {
		return
	}
	v.latest, v.recent = cycle, v.recent.scale(1-recentWeight).Add(cycle.scale(recentWeight))
	v.usual += defaultWeight * (v.recent.agreement() - v.usual)

	kept := max(0, 1-driven/excuseLength)
	v.contradiction, v.absence = kept*v.contradiction, kept*v.absence

	stretch := cycle.scale(driven / max(cycle.expected(), fewest))
	v.trail = v.trail.scale(max(0, 1-driven/trailLength)).Add(stretch)
	v.unproven = v.unproven && (v.trail.Agree < proof || v.absent() > ample+v.absence)
}

func (v *Vigil) absent() float64 {
	return (v.trail.Beyond + v.trail.Unseen) / (v.trail.expected() + proof)
}

func (v *Vigil) doubts(t Tally) bool {
	return t.contradiction() > contradicted+v.contradiction || t.agreement() < min(poor, v.usual-jolt)
}

// Alarmed reports whether the pose must be looked into.
func (v *Vigil) Alarmed() bool { return v.doubts(v.recent) || v.absent() > wanting+v.absence }

// Unproven reports whether the pose has been in doubt, and nothing has borne it out since.
func (v *Vigil) Unproven() bool { return v.unproven }

// Refuted reports whether a pose that was already in doubt has failed again.
func (v *Vigil) Refuted() bool { return v.unproven && v.absent() > wanting+v.absence }

// Vouches reports whether the very latest readings bear the pose out, as they must
// for an arrival.
func (v *Vigil) Vouches() bool { return !v.unproven && !v.doubts(v.latest) && !v.Alarmed() }

// Trust is the truth that the readings fit the pose.
func (v *Vigil) Trust() float64 {
	const onProbation = 0.5

	return fuzzy.And(
		fuzzy.Falling(v.recent.contradiction()-v.contradiction, 0.7*contradicted, 1.5*contradicted),
		fuzzy.Falling(v.absent()-v.absence, 0.7*wanting, 1.5*wanting),
		1-(1-onProbation)*fuzzy.Crisp(v.unproven))
}

// Excuse takes the present misfit for the map's fault, as no better pose was found.
func (v *Vigil) Excuse(proven bool) {
	v.contradiction = max(v.contradiction, v.recent.contradiction()-contradicted/2)
	v.usual =
		v.recent.agreement()
	if proven {
		v.absence = max(v.absence, v.absent()-wanting/2)
	}
	v.trail, v.unproven = Tally{}, !proven
}
