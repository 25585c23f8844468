package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
)

// This file is the model of what a sounding comes from. Likelihoods are ratios, against an echo from
// something that the map lacks. The values were fitted to simulated drives through changed buildings.
const (
	// wallInPlace is the chance that a wall is where the map has it, and is heard.
	wallInPlace = 0.9

	// Of the furniture that has been moved, nudgedShare is still within about nudgeSigma metres.
	nudgedShare, nudgeSigma = 0.3, 0.25

	// Silence is worth silenceWorth of an echo, since a wall may be soft.
	silenceWorth = 0.6

	// A later sounding of a track says something new by the metres that the sonar has moved, and at least
	// minNovelty of what the first said.
	minNovelty = 0.04

	// A branch is not made if it would be less likely than faint, against something unmapped.
	faint = 1e-3
)

// order is the chance that next to none, half and nearly all of the furniture is where the map has it.
type order [3]float64

var (
	sharesInPlace = order{0.05, 0.5, 0.9}
	unknownOrder  = order{0.4, 0.3, 0.3}
)

// share returns the expected share of the furniture that is in place.
func (o order) share() (share float64) {
	for i, chance := range o {
		share += chance * sharesInPlace[i]
	}
	return share
}

// given returns the order after a sounding, and the sounding's likelihood. The argument is its likelihood for
// each share of furniture in place.
func (o order) given(likelihood func(inPlace float64) float64) (_ order, total float64) {
	const forgotten = 0.005 // the next room may be different

	for i := range o {
		o[i] = (o[i] + forgotten*(unknownOrder[i]-o[i])) * likelihood(sharesInPlace[i])
		total += o[i]
	}
	for i := range o {
		o[i] /= max(total, math.SmallestNonzeroFloat64)
	}
	return o, total
}

// clutter estimates how thick the floor is with things that the map lacks.
type clutter struct{ echoes, metres float64 }

// density returns the chance that a metre of a beam meets such a thing.
func (c *clutter) density() float64 {
	const least, usual, priorMetres = 0.13, 0.2, 10
	return least + (c.echoes+usual*priorMetres)/(c.metres+priorMetres)
}

// observe adds a sounding that a mixture has taken in.
func (c *clutter) observe(mix *mixture, s *sounding) {
	const kept = 0.98

	c.echoes, c.metres = kept*c.echoes, kept*c.metres+s.length
	for _, k := range mix.components {
		c.echoes += k.weight * float64(1-k.mapped[s.track]) * fuzzy.Crisp(!s.silent)
	}
}

// crossed holds the patches of wall that a component's soundings have lately passed through. Each counts
// against it only once, since what the map has there may be gone.
type crossed struct {
	patches [12]patch // a ring buffer
	count   int
}

// pass returns the likelihood that a sounding has passed a wall by, for one that is worth a share of a fresh
// one.
func (c *crossed) pass(wall *target, worth float64) float64 {
	const scale, likely, surely = 0.5, 0.5, 0.97 // a patch is twice as long as the trail's

	blocks, at := wallInPlace*wall.blocks(), patchAt(wall.at.Scale(scale))
	if blocks < likely || wall.heard < surely {
		return math.Pow(1-blocks, worth)
	}
	if slices.Contains(c.patches[:min(c.count, len(c.patches))], at) {
		return 1
	}
	c.patches[c.count%len(c.patches)] = at
	c.count++
	return math.Pow(1-blocks, max(worth, likely))
}

// correct updates a component by a target that is out of place by a further standard deviation. An echo from
// a cover measures only the cover's depth.
func (c *component) correct(t *target, displaced float64) {
	const gain = 0.4

	if t.covered {
		c.cover.depth = geom.Clamp(c.cover.depth+gain*t.innovation, coverSigma, 2*coverDepth)
	} else {
		c.update(t.innovation, &t.cross, t.variance()+displaced*displaced)
	}
}

// associator branches a mixture on what a sounding may have come from.
type associator struct {
	view    // of the component in hand
	clutter clutter
}

// update takes a sounding into a mixture. It leaves the mixture to be reduced.
func (a *associator) update(m *Map, mix *mixture, s *sounding) {
	for i, c := range mix.components {
		a.look(m, &c.Filter, s)
		c.cover.hide(&a.view, m, &c.Filter, s)
		var onWall bool
		if s.fresh || s.silent {
			onWall = a.beginTrack(mix, c, s)
		} else {
			onWall = a.extendTrack(mix, c, s)
		}
		if i == 0 && onWall && !a.wall.covered {
			cross, variance := mix.byWalls.project(&a.wall.jacobian)
			mix.byWalls.update(0, &cross, variance+a.wall.noise+a.wall.bias)
		}
	}
}

// beginTrack branches a component on the first sounding of a thing. That is a wall, or furniture that is in
// place or has been nudged, or something unmapped. It reports whether the wall is likely.
func (a *associator) beginTrack(mix *mixture, c *component, s *sounding) bool {
	worth := 1.0
	if s.silent {
		worth = silenceWorth * min(s.aside+s.along+fuzzy.Crisp(s.fresh), 1)
	}

	// These are the likelihoods that nothing nearer was heard. Q is the share of furniture in place.
	pastWall, blocks := c.crossed.pass(&a.wall, worth), a.furniture.blocks()
	past := func(chance, q float64) float64 { return 1 - worth*chance*(q+(1-q)*nudgedShare) }

	clutter := a.clutter.density()
	suppose := func(t *target, displaced float64, prior func(q float64) float64) {
		density := t.density(displaced) / clutter
		after, ratio := c.order.given(func(q float64) float64 { return density * prior(q) * past(a.passed, q) })
		if ratio > faint*pastWall {
			b := mix.branch(c, c.weight*ratio)
			b.order, b.mapped[s.track] = after, float32(fuzzy.Crisp(displaced == 0))
			b.correct(t, displaced)
		}
	}
	if !s.silent {
		suppose(&a.wall, 0, func(q float64) float64 { return wallInPlace * past(blocks, q) })
		suppose(&a.furniture, 0, func(q float64) float64 { return q * pastWall })
		suppose(&a.furniture, nudgeSigma, func(q float64) float64 { return (1 - q) * nudgedShare * pastWall })
	}

	after, ratio := c.order.given(func(q float64) float64 { return past(a.passed, q) * past(blocks, q) })
	if !s.silent && a.wall.flat && !a.wall.covered {
		a.supposeCover(mix, c, s, ratio)
	}
	c.order, c.weight, c.mapped[s.track] = after, c.weight*ratio*pastWall, 0
	return !s.silent && a.wall.density(0) > a.furniture.density(0)+clutter
}

// supposeCover adds a branch in which a fresh sounding is from a cover before the wall. Past is the
// likelihood that nothing nearer was heard.
func (a *associator) supposeCover(mix *mixture, c *component, s *sounding, past float64) {
	face := a.wall
	face.innovation -= coverDepth
	if ratio := coverChance * face.density(coverSigma) / a.clutter.density(); ratio > faint {
		b := mix.branch(c, c.weight*ratio*past)
		b.cover, b.mapped[s.track] = coverOf(&a.wall, s), 1
		b.correct(&face, coverSigma)
	}
}

// extendTrack branches a component on a later sounding of a thing. That says little that is new, unless the
// sonar has moved along the thing or it ceases to fit. It reports whether the thing is likely a wall.
func (a *associator) extendTrack(mix *mixture, c *component, s *sounding) bool {
	const (
		// These are the log-odds that each metre along a surface adds: unmapped things are seldom long.
		wallGain, furnitureGain = 1.3, 0.1

		// These are the chances that a track passes on to a mapped surface in a metre, and that it leaves one.
		joining, leaving = 0.05, 0.15

		furnitureRepeats = 2 // its errors are shared over this many times the metres that a wall's are
	)

	mapped, inPlace := float64(c.mapped[s.track]), c.order.share()
	novelty := geom.Clamp(s.aside, minNovelty, 1)
	pastWall := c.crossed.pass(&a.wall, novelty)
	t, prior, gain, repeats, past := &a.wall, wallInPlace, wallGain, 1.0, 1.0
	if inPlace*a.furniture.density(0) > prior*t.density(0) {
		t, prior, gain, repeats, past = &a.furniture, inPlace, furnitureGain, furnitureRepeats, pastWall
	}

	fit := t.fit()
	stays := mapped * fit * math.Exp(gain*s.aside) * past
	joins := (1 - mapped) * joining * novelty * prior * t.density(0) / a.clutter.density() * past
	unmapped := 1 - mapped + mapped*leaving*(1-fit)
	if stays+joins > faint*unmapped {
		if stays > joins { // the surface's own error has counted already
			t.bias *= repeats / geom.Clamp(s.aside+s.along, minNovelty, 1)
		}
		b := mix.branch(c, c.weight*(stays+joins))
		b.mapped[s.track] = 1
		b.correct(t, 0)
	}
	c.weight, c.mapped[s.track] = c.weight*unmapped*pastWall, 0
	return t == &a.wall && stays > unmapped
}
