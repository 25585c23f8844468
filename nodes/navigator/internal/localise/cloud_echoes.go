package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// The cloud's beam model is in likelihood ratios, against an echo from something that is not on the map. The
// values were fitted to simulated drives through changed buildings.
const (
	wallGain, crowdedGain = 1.05, 0.75 // added for an echo from a wall, and one with furniture before it

	// An echo from furniture adds furnitureGain, and inPlaceGain times the share of furniture that is in
	// place.
	furnitureGain, inPlaceGain = 0.25, 2.2

	// Where only allMoved of the furniture is in place, it counts for nothing: one piece gives many echoes, and
	// would draw the cloud to wherever the map has another. It counts in full from someInPlace.
	allMoved, someInPlace = 0.15, 0.45

	throughWall      = 0.22
	throughFurniture = 0.5 // if all the furniture is in place
	insideWall       = 0.2 // for a particle that is not on the floor

	// Beams share their errors, so each counts only in part: the first in its patch, a later one, and a
	// silence.
	freshWorth, againWorth, silentWorth = 0.75, 0.2, 0.6
)

// The furniture is trusted to check a pose by if orderlyShare of it, or more, is where the map has it.
const orderlyShare = 0.6

// order estimates the share of the furniture that is in place. It compares how well the cloud foresees the
// echoes that come from no wall with how well poses a little way off do, which is chance.
type order struct{ beyondChance, possible float64 }

func (o *order) share() float64 {
	const (
		allInPlace        = 0.38 // how far beyond chance the cloud gets when nothing has moved
		prior, priorBeams = 0.3, 5
	)
	return geom.Clamp((o.beyondChance/allInPlace+priorBeams*prior)/(o.possible+priorBeams), 0, 1)
}

// observe adds an echo with a weight. The arguments are the shares of the cloud for which it is from
// furniture and from a wall, and the chance that it agrees with furniture.
func (o *order) observe(weight, onFurniture, onWalls, chance float64) {
	const memory = 80 // beams

	counts := weight * (1 - onWalls)
	kept := 1 - counts/memory
	*o = order{kept*o.beyondChance + weight*onFurniture - counts*chance, kept*o.possible + counts*(1-chance)}
}

// weigh multiplies each particle's weight by the likelihood of a stretch's beams.
func (c *cloud) weigh(m *structure.Map, s *stretch) {
	const tight, wide = 0.08, 0.25 // m; a wide cloud foresees nothing, wherever the furniture is

	if len(s.beams) == 0 {
		return
	}
	c.bins.sort(c.particles)
	centre := geom.Pose{Point: c.all.at, Yaw: c.all.facing.Angle()}.Then(s.move)
	foresight := fuzzy.Falling(math.Sqrt(c.all.spread.major()), tight, wide)

	toRobot := motionBetween(s.move, geom.Pose{})
	for _, h := range s.beams {
		h.beam = toRobot.beam(h.beam)
		c.bins.follow(m, h.beam)
		onFurniture, onWalls := c.weighBeam(m, &h)
		if h.fresh && !h.silent {
			c.order.observe(foresight, onFurniture, onWalls, chanceOfFurniture(m, centre, h.beam))
		}
	}

	for i := range c.particles {
		p := &c.particles[i]
		near := m.Nearest(p.at)
		if near.IsWall() && near.Distance() < fitSlack || m.Kind(structure.CellAt(p.at)) == structure.Unexplored {
			p.weight *= insideWall
		}
	}
}

// agrees is the truth that an echo is from a surface.
func agrees(s structure.Surface, slack float64) float64 {
	return geom.Clamp((0.8*slack-s.Distance())/(0.6*slack), 0, 1)
}

// weighBeam weighs the particles by one beam in the robot's frame. It returns the shares of the cloud that
// foresaw an echo from furniture, and from a wall.
func (c *cloud) weighBeam(m *structure.Map, h *heard) (onFurniture, onWalls float64) {
	worth := againWorth
	switch {
	case h.silent:
		worth = silentWorth
	case h.fresh:
		worth = freshWorth
	}
	slack, inPlace := tolerance(h.length), c.order.share()
	byFurniture := (furnitureGain + inPlaceGain*inPlace) * fuzzy.Rising(inPlace, allMoved, someInPlace)
	crossed, passes := 1-worth*(1-throughWall), 1-worth*(1-throughFurniture)*inPlace

	total := 0.0
	for i := range c.particles {
		p, bin := &c.particles[i], &c.bins.all[c.bins.of[i]]
		total += p.weight
		if bin.crossesWall {
			p.weight *= crossed
			continue
		}

		if !h.silent && bin.nearSurface {
			surface := m.Nearest(p.at.Add(bin.source.Turn(p.facing)))
			agree, wall, byWall := agrees(surface, slack), surface.Permanence(), wallGain
			if surface.Crowded {
				byWall = crowdedGain
			}
			onFurniture += p.weight * agree * (1 - wall)
			onWalls += p.weight * wall * fuzzy.Crisp(surface.Distance() < slack)
			p.weight *= 1 + worth*agree*(wall*byWall+(1-wall)*byFurniture)
		}
		if bin.passesFurniture {
			p.weight *= passes
		}
	}
	return onFurniture / total, onWalls / total
}

// chanceOfFurniture returns how well a beam in the robot's frame agrees with furniture, from poses round one.
func chanceOfFurniture(m *structure.Map, centre geom.Pose, b beam) (chance float64) {
	const poses, near, far = 12, 0.45, 0.75 // m

	facing, step := centre.Heading(), geom.Direction(2*math.Pi/poses)
	for i, towards := 0, facing; i < poses; i, towards = i+1, towards.Turn(step) {
		placed := motion{centre.Add(towards.Scale([...]float64{near, far}[i%2])), facing}.beam(b)
		surface, _ := nearestSurface(m, &placed)
		chance += agrees(surface, tolerance(b.length)) * (1 - surface.Permanence()) / poses
	}
	return chance
}

// bins groups the particles that have about the same pose. What a beam passes through, and which part of its
// arc it came from, are costly to find. They are found once for each bin.
type bins struct {
	table [2048]binSlot // a hash table with linear probing
	of    []int16       // by particle
	all   []bin
}

type binSlot struct {
	key uint32
	bin int16 // counted from 1
}

type bin struct {
	pose motion

	// These are of one beam. Its source is in the robot's frame.
	crossesWall, passesFurniture, nearSurface bool
	source                                    geom.Point
}

func newBins() *bins {
	return &bins{of: make([]int16, 0, maxParticles), all: make([]bin, 0, maxParticles)}
}

func (b *bins) sort(particles []particle) {
	const (
		side, turn = 0.2, 0.12 // m and rad
		middle     = 1 << 9    // of the ten bits that each part of a key has
		golden     = 2654435761
	)

	clear(b.table[:])
	b.of, b.all = b.of[:0], b.all[:0]
	first := particles[0]
	part := func(value float64) uint32 { return uint32(int32(value+middle+0.5)) % (2 * middle) }
	for i := range particles {
		p := &particles[i]
		at := p.at.Sub(first.at).Scale(1 / side)
		key := part(at.X)<<20 | part(at.Y)<<10 | part(p.facing.Cross(first.facing)*(1/turn))
		slot := key * golden >> 21
		for b.table[slot].bin != 0 && b.table[slot].key != key {
			slot = (slot + 1) % uint32(len(b.table))
		}
		if b.table[slot].bin == 0 {
			b.all = append(b.all, bin{pose: motion{p.at, p.facing}})
			b.table[slot] = binSlot{key, int16(len(b.all))}
		}
		b.of = append(b.of, b.table[slot].bin-1)
	}
}

// follow traces a beam in the robot's frame from each bin.
func (b *bins) follow(m *structure.Map, heard beam) {
	for i := range b.all {
		k := &b.all[i]
		placed := k.pose.beam(heard)
		wall, furniture := crossing(m, &placed)
		k.crossesWall, k.passesFurniture = wall < placed.length, furniture
		if !k.crossesWall && !heard.silent {
			surface, source := nearestSurface(m, &placed)
			k.nearSurface, k.source = surface != structure.NoSurface, source.Sub(k.pose.shift).Unturn(k.pose.turn)
		}
	}
}
