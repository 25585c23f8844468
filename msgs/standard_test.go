package msgs_test

import (
	"math"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

func TestADeskewedScanHasEachRayWhereItTrulyPointed(t *testing.T) {
	const turn = 0.2 // rad during the sweep

	scan := msgs.LaserScan{AngleMin: -1, AngleIncrement: 0.02, Ranges: make([]float32, 100)}
	for _, c := range []struct {
		timeIncrement float32
		first, middle float64
	}{{0.001, -1 - turn/2, 0}, {-0.001, -1 + turn/2, 0}, {0, -1 - turn/2, 0}} {
		scan.TimeIncrement = c.timeIncrement
		s := scan.Deskew(turn)
		first, middle := float64(s.AngleMin), float64(s.AngleMin+50*s.AngleIncrement)
		if math.Abs(first-c.first) > 1e-6 || math.Abs(middle-c.middle) > 1e-6 {
			t.Errorf("with a time increment of %g, the rays run from %g through %g", c.timeIncrement, first, middle)
		}
	}
}
