package localise

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

const (
	// headingStep is the turn between the headings that are tried, in radians.
	headingStep = 2 * math.Pi / 120

	// maxPoints is how many ends of beams are matched. Their values in the coarse field add up within a byte.
	maxPoints = math.MaxUint8 / structure.CoarseMax

	// A candidate has at least minOfBest of the best sum in the coarse field.
	minOfBest = 0.6

	// Two poses within sameSpot metres and sameHeading radians count as one.
	sameSpot, sameHeading = 0.35, 0.2

	// These are what the parts of a search cost, in steps of the cycle's budget.
	stepsPerWord, stepsPerClimb, stepsPerBeam = 2, 1200, 5
)

// scope is the poses that a search tries, and how many of them it refines.
type scope struct {
	reach, turn   float64 // m and rad from the robot's pose
	maxCandidates int
}

var (
	slipScope   = scope{reach: 1.4, turn: headingStep, maxCandidates: 4}
	shoveScope  = scope{reach: 1.2, turn: 0.35, maxCandidates: 8}
	nearbyScope = scope{reach: 1.7, turn: 1, maxCandidates: 60}
	globalScope = scope{reach: math.MaxFloat32, turn: math.Pi, maxCandidates: 200}
)

// candidate is a pose that a search has found.
type candidate struct {
	pose   geom.Pose
	coarse int // its sum over the coarse field
	evidence
}

func resemble(a, b geom.Pose) bool {
	return a.Distance2(b.Point) < sameSpot*sameSpot && math.Abs(geom.Wrap(a.Yaw-b.Yaw)) < sameHeading
}

// search looks for the poses at which some beams fit the map, by correlative scan matching. It tries a coarse
// grid of poses, eight at a time, and refines the best by hill climbing. Its work can be spread over many
// cycles.
type search struct {
	scope
	origin geom.Pose // the robot's pose, by the hypothesis that placed the beams
	beams  []beam    // the latest first
	points []beam    // those that are matched, in the robot's frame

	left, right, bottom, top int   // the cells of the coarse field that are tried
	heading, lastHeading     int   // in steps from the origin's
	row                      int   // the next row to try at that heading
	offsets                  []int // of the points in the coarse field, at that heading

	threshold  int  // the least sum that makes a candidate
	truncated  bool // candidates that were no better than the threshold have been left out
	candidates []candidate
	refined    int // how many candidates have been refined
}

// newSearch returns a search that need not allocate as the robot drives.
func newSearch() *search {
	return &search{
		beams: make([]beam, 0, maxTrail), points: make([]beam, 0, maxPoints), offsets: make([]int, 0, maxPoints),
		candidates: make([]candidate, 0, 10*globalScope.maxCandidates),
	}
}

// begin starts a search, once origin, beams and points are set. A pose must reach a threshold in the coarse
// field to be a candidate.
func (s *search) begin(m *Map, within scope, threshold int) {
	reach := geom.Point{X: within.reach, Y: within.reach}
	s.left, s.bottom = m.Structure.Coarse.Locate(s.origin.Sub(reach))
	s.right, s.top = m.Structure.Coarse.Locate(s.origin.Add(reach))
	s.scope, s.threshold, s.truncated = within, max(threshold, 1), false
	s.lastHeading = int(math.Round(within.turn / headingStep))
	s.heading, s.row, s.candidates, s.refined = -s.lastHeading, s.bottom, s.candidates[:0], 0
}

// addPoints adds up to count of the ends of some beams to the points, spread evenly over them.
func (s *search) addPoints(beams []beam, count int, wanted func(*beam) bool) {
	usable := func(b *beam) bool {
		return !b.silent && wanted(b) && b.end().Distance(s.origin.Point) < structure.CoarseReach
	}
	all := 0
	for i := range beams {
		if usable(&beams[i]) {
			all++
		}
	}

	credit, toRobot := 0, motionBetween(s.origin, geom.Pose{})
	for i := range beams {
		if !usable(&beams[i]) {
			continue
		}
		credit += count
		if credit >= all {
			credit -= all
			s.points = append(s.points, toRobot.beam(beams[i]))
		}
	}
}

// coarseAtOrigin returns the sum of the points in the coarse field, with the robot where it is thought to be.
func (s *search) coarseAtOrigin(m *Map) (sum int) {
	field, heading := &m.Structure.Coarse, s.origin.Heading()
	for _, p := range s.points {
		x, y := field.Locate(s.origin.Add(p.end().Turn(heading)))
		sum += int(field.Values[y*field.Width+x])
	}
	return sum
}

// work searches within a budget, and reports whether it is done. The candidates are then refined and weighed.
func (s *search) work(m *Map, budget *int) (done bool) {
	for s.heading <= s.lastHeading {
		if *budget <= 0 {
			return false
		}
		s.tryRow(m, budget)
		s.row++
		if s.row > s.top {
			s.row, s.heading = s.bottom, s.heading+1
		}
		if s.heading > s.lastHeading || len(s.candidates) > 8*s.maxCandidates+64 {
			*budget -= len(s.candidates) * s.maxCandidates / 60
			s.prune()
		}
	}

	for ; s.refined < len(s.candidates); s.refined++ {
		if *budget <= 0 {
			return false
		}
		*budget -= stepsPerClimb + stepsPerBeam*len(s.beams)
		c := &s.candidates[s.refined]
		c.pose = s.climb(m.Structure, c.pose)
		c.evidence = weighAll(m.Structure, s.beams, motionBetween(s.origin, c.pose))
	}
	return true
}

// tryRow tries one row of positions at one heading. Each byte of a word adds up the field for one position.
func (s *search) tryRow(m *Map, budget *int) {
	const lanes = 8

	field, yaw := &m.Structure.Coarse, geom.Wrap(s.origin.Yaw+float64(s.heading)*headingStep)
	if s.row == s.bottom {
		s.offsets = s.offsets[:0]
		scaled := geom.Direction(yaw).Scale(1 / structure.CoarsePitch)
		for i := range s.points {
			p := s.points[i].end().Turn(scaled)
			s.offsets = append(s.offsets, int(math.Round(p.Y))*field.Width+int(math.Round(p.X)))
		}
	}

	for x := s.left; x <= s.right; x += lanes {
		*budget -= stepsPerWord
		var sums uint64
		for _, offset := range s.offsets {
			sums += binary.LittleEndian.Uint64(field.Values[s.row*field.Width+x+offset:])
		}
		for lane := 0; sums != 0 && x+lane <= s.right; lane, sums = lane+1, sums>>8 {
			if sum := int(uint8(sums)); sum >= s.threshold {
				if at := field.Centre(x+lane, s.row); m.hasRoom(at) {
					s.threshold = max(s.threshold, int(minOfBest*float64(sum)))
					s.candidates = append(s.candidates, candidate{pose: geom.Pose{Point: at, Yaw: yaw}, coarse: sum})
				}
			}
		}
	}
}

// prune keeps the best candidates that do not resemble a better one.
func (s *search) prune() {
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.coarse, a.coarse) })
	kept := s.candidates[:0]
	for _, c := range s.candidates {
		if float64(c.coarse) < minOfBest*float64(s.candidates[0].coarse) {
			break
		}
		if len(kept) == s.maxCandidates {
			s.threshold, s.truncated = c.coarse+1, true
			break
		}
		distinct := true
		for i := 0; distinct && i < len(kept); i++ {
			distinct = !resemble(kept[i].pose, c.pose)
		}
		if distinct {
			kept = append(kept, c)
		}
	}
	s.candidates = kept
}

// climb hill-climbs to the pose nearby at which the points are nearest to mapped surfaces.
func (s *search) climb(m *structure.Map, pose geom.Pose) geom.Pose {
	const (
		firstStep, lastStep = 0.1, 0.025 // m
		maxMoves            = 3          // at each size of step
		outlier             = 0.3        // m; a point that is further from a surface has no pull
	)

	misfit := func(pose geom.Pose) (sum float64) {
		toMap := motion{pose.Point, pose.Heading()}
		for _, b := range s.points {
			b = toMap.beam(b)
			surface := nearestSurface(m, &b)
			sum += min(surface.Distance(), outlier)
		}
		return sum
	}

	best := misfit(pose)
	for step := firstStep; step >= lastStep; step /= 2 {
		for moves, moved := 0, true; moved && moves < maxMoves; moves++ {
			moved = false
			for _, by := range [...]triple{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}} {
				next := geom.NewPose(pose.X+step*by[0], pose.Y+step*by[1], pose.Yaw+step*by[2]/(2*leverArm))
				if cost := misfit(next); cost < best {
					pose, best, moved = next, cost, true
				}
			}
		}
	}
	return pose
}
