package intake_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/msgs"
)

const ms = time.Millisecond

func TestAClockLearnsItsSource(t *testing.T) {
	const months = 90 * 24 * time.Hour

	for name, c := range map[string]struct {
		period, age, offset time.Duration
		stale               bool
	}{
		"prompt":           {100 * ms, 10 * ms, 0, false},
		"slow and late":    {200 * ms, 250 * ms, 0, false},
		"too late":         {100 * ms, time.Second, 0, true},
		"a clock behind":   {50 * ms, months, months, false},
		"a clock ahead":    {50 * ms, -months, -months, false},
		"stamps that lead": {200 * ms, -200 * ms, 0, false},
	} {
		var clock intake.Clock
		var taken time.Duration
		now := 2 * months
		for range 30 {
			now += c.period
			taken = clock.Take(now-c.age, now)
		}

		afterOneLost := now + 2*c.period
		if clock.Period != c.period || (clock.Offset-c.offset).Abs() > 30*ms || taken > now ||
			clock.Stale(taken, afterOneLost) != c.stale || !clock.Stale(taken, now+intake.MaxLife+ms) {
			t.Errorf("%s: %+v", name, clock)
		}
	}
}

func TestARepeatedStampNeverPassesForAnotherClock(t *testing.T) {
	var clock intake.Clock
	for now := time.Second; now < time.Minute; now += 100 * ms {
		if taken := clock.Take(time.Second, now); now > 2*time.Second && !clock.Stale(taken, now) {
			t.Fatalf("at %s the reading is fresh", now)
		}
	}
}

func TestBothScalesOfChargeAreRead(t *testing.T) {
	for name, c := range map[string]struct {
		battery  intake.Battery
		readings []float32
		want     float64
	}{
		"a share":                  {intake.Battery{}, []float32{0.8}, 0.8},
		"a little over full":       {intake.Battery{}, []float32{1.02}, 1},
		"percent":                  {intake.Battery{}, []float32{80}, 0.8},
		"over 100 percent":         {intake.Battery{}, []float32{108}, 1},
		"the last percent":         {intake.Battery{}, []float32{3, 0.9}, 0.009},
		"started at its last, too": {intake.Battery{InPercent: true}, []float32{0.9}, 0.009},
	} {
		var got float64
		for _, reading := range c.readings {
			got = c.battery.Share(msgs.BatteryState{Percentage: reading})
		}
		if !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%s: got %g, want %g", name, got, c.want)
		}
	}
}

func TestFailedRaysAndTheRobotsOwnAreToldFromReturns(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	lidar := intake.NewLidar(&robot.Lidar{MaxRange: 8}, robot.Body{Radius: 0.2})
	given := []float32{0, nan, inf, 0.01, 0.15, 0.3, 2}
	scan := msgs.LaserScan{AngleIncrement: 0.5, RangeMin: 0.05, RangeMax: 8, Ranges: given}

	got := lidar.Clean(scan, geom.Pose{}, geom.Pose{}).Ranges
	if slices.Compare(got, []float32{inf, inf, inf, inf, nan, 0.3, 2}) != 0 || given[0] != 0 {
		t.Errorf("%v became %v", given, got)
	}
}

func TestAWallIsStraightThoughTheLidarMovedDuringTheSweep(t *testing.T) {
	const rays, wall, moved = 100, 2.0, 0.4

	scan := msgs.LaserScan{AngleMin: -0.5, AngleIncrement: 0.01, RangeMax: 8, Ranges: make([]float32, rays)}
	for i := range scan.Ranges {
		scan.Ranges[i] = float32((wall - moved*(float64(i)/rays-0.5)) / math.Cos(-0.5+0.01*float64(i)))
	}
	scan, returns := intake.Straighten(scan, geom.Point{X: moved}), 0
	for i, r := range scan.Ranges {
		if x := float64(r) * math.Cos(-0.5+0.01*float64(i)); scan.Returns(i) && math.Abs(x-wall) < 0.01 {
			returns++
		} else if scan.Returns(i) {
			t.Errorf("ray %d puts the wall at %.2f m", i, x)
		}
	}
	if returns < 80 {
		t.Errorf("only %d rays are left", returns)
	}
}
