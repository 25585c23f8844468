package battery

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
)

const (
	// sampleShare is the share of a full charge over which the drain is measured.
	sampleShare = 0.02

	// One sample counts as from minDrain to maxDrain times the drain that the site states.
	minDrain, maxDrain = 0.5, 10
)

// drain estimates how fast the battery drains in one activity, as an exponential moving average.
type drain struct {
	excess float64 // the drain beyond what the site states, as a share of that

	used, expected float64 // shares of a full charge, in the sample so far
}

func (d *drain) learn(used, expected float64) {
	d.used += used
	d.expected += expected
	if d.expected >= sampleShare || d.used >= sampleShare && d.expected >= sampleShare/maxDrain {
		*d = drain{excess: (d.excess + geom.Clamp(d.used/d.expected, minDrain, maxDrain) - 1) / 2}
	}
}

// rate returns the share of a full charge to allow for each second, given how long the site
// says that one lasts.
func (d *drain) rate(lasts time.Duration) float64 {
	return site.DrainMargin * (1 + d.excess) * perSecond(lasts)
}

const (
	// gainSample is the share of a full charge over which charging is measured.
	gainSample = 0.1

	// Charging that is short of the stated rate by less than gainNoise counts as at that rate, since readings
	// come in steps of a percent.
	gainNoise = 0.2
)

// gain estimates how fast the battery charges, from the latest sample.
type gain struct {
	shortfall float64 // by how much it charges more slowly than the site states, as a share of that

	gained, expected float64 // shares of a full charge, in the sample so far
}

func (g *gain) learn(gained, expected float64) {
	g.gained += gained
	g.expected += expected
	if g.expected < gainSample {
		return
	}
	*g = gain{shortfall: min(1-g.gained/g.expected, 1-trickleShare)}
	if g.shortfall < gainNoise {
		g.shortfall = 0
	}
}

// rate returns the share of a full charge to expect in each second, given how long the site says that one
// takes.
func (g *gain) rate(takes time.Duration) float64 { return (1 - g.shortfall) * perSecond(takes) }

func perSecond(whole time.Duration) float64 { return 1 / whole.Seconds() }
