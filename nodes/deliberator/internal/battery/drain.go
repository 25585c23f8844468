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

func perSecond(whole time.Duration) float64 { return 1 / whole.Seconds() }
