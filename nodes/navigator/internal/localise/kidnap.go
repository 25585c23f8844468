package localise

import "github.com/milou-robot/milou/behaviour/fuzzy"

const (
	// The alarm is raised if over maxContradiction of the readings pass through mapped walls.
	maxContradiction = 0.12

	// It is also raised if the share that agree falls by agreementDrop within a second or so, to
	// below poorAgreement.
	agreementDrop, poorAgreement = 0.35, 0.3

	// One cycle has these weights in the moving averages of the recent tally and of the usual agreement.
	recentWeight, usualWeight = 0.25, 0.03

	// Where the map has little, few readings can contradict it. So the alarm is also raised if
	// over maxAbsence of what the map has was not sensed, in about the last trailLength metres.
	trailLength, maxAbsence = 2.5, 0.35

	// An unproven pose is confirmed once less than provenAbsence of what the map has is missing,
	// with proofLength metres' worth of readings that agree.
	provenAbsence, proofLength = 0.15, 0.3

	// A misfit that was put down to the map is allowed for over about allowanceLength metres of driving.
	allowanceLength = 20.0
)

// KidnapDetector watches for readings that have ceased to fit the pose, as they do when the
// robot is kidnapped (carried off) or started at a wrong pose.
type KidnapDetector struct {
	latest         Tally   // the last cycle's readings
	recent         Tally   // a moving average over a few cycles
	usualAgreement float64 // a moving average of the agreement over a few seconds

	// trail weighs readings by the metres driven, since a standing robot's readings only repeat each other.
	trail Tally

	// These shares of contradiction and absence are put down to errors of the map.
	allowedContradiction, allowedAbsence float64

	unproven bool // a search could not confirm the pose, and no readings have since
}

// NewKidnapDetector returns a detector that expects the readings to fit.
func NewKidnapDetector() KidnapDetector { return KidnapDetector{usualAgreement: 1} }

// Observe adds a cycle's readings, and the metres driven in that cycle.
func (k *KidnapDetector) Observe(cycle Tally, driven float64) {
	if cycle == (Tally{}) {
		return
	}
	k.latest, k.recent = cycle, k.recent.scale(1-recentWeight).Add(cycle.scale(recentWeight))
	k.usualAgreement += usualWeight * (k.recent.agreement() - k.usualAgreement)

	kept := max(0, 1-driven/allowanceLength)
	k.allowedContradiction, k.allowedAbsence = kept*k.allowedContradiction, kept*k.allowedAbsence

	stretch := cycle.scale(driven / max(cycle.expected(), priorReadings))
	k.trail = k.trail.scale(max(0, 1-driven/trailLength)).Add(stretch)
	k.unproven = k.unproven && (k.trail.Agree < proofLength || k.absence() > provenAbsence+k.allowedAbsence)
}

// absence returns the share of what the map has that was not sensed along the trail.
func (k *KidnapDetector) absence() float64 {
	return (k.trail.Beyond + k.trail.Unseen) / (k.trail.expected() + proofLength)
}

func (k *KidnapDetector) misfits(t Tally) bool {
	return t.contradiction() > maxContradiction+k.allowedContradiction ||
		t.agreement() < min(poorAgreement, k.usualAgreement-agreementDrop)
}

// Alarmed reports whether the robot must stop and check its pose.
func (k *KidnapDetector) Alarmed() bool {
	return k.misfits(k.recent) || k.absence() > maxAbsence+k.allowedAbsence
}

// Unproven reports whether the pose has been in doubt, and nothing has confirmed it since.
func (k *KidnapDetector) Unproven() bool { return k.unproven }

// Refuted reports whether a pose that was already in doubt has failed again.
func (k *KidnapDetector) Refuted() bool {
	return k.unproven && k.absence() > maxAbsence+k.allowedAbsence
}

// Confirms reports whether the very latest readings fit the pose, as they must for an arrival.
func (k *KidnapDetector) Confirms() bool { return !k.unproven && !k.misfits(k.latest) && !k.Alarmed() }

// Confidence is the fuzzy truth that the readings fit the pose.
func (k *KidnapDetector) Confidence() float64 {
	const whileUnproven = 0.5 // the most confidence in an unproven pose

	contradiction := k.recent.contradiction() - k.allowedContradiction
	return fuzzy.And(
		fuzzy.Falling(contradiction, 0.7*maxContradiction, 1.5*maxContradiction),
		fuzzy.Falling(k.absence()-k.allowedAbsence, 0.7*maxAbsence, 1.5*maxAbsence),
		1-(1-whileUnproven)*fuzzy.Crisp(k.unproven))
}

// BlameMap puts the present misfit down to the map, since no better pose was found. Unless
// proven is set, the pose stays unproven until readings confirm it.
func (k *KidnapDetector) BlameMap(proven bool) {
	k.allowedContradiction = max(k.allowedContradiction, k.recent.contradiction()-maxContradiction/2)
	k.usualAgreement = k.recent.agreement()
	if proven {
		k.allowedAbsence = max(k.allowedAbsence, k.absence()-maxAbsence/2)
	}
	k.trail, k.unproven = Tally{}, !proven
}
