package dryrun_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// hall returns a site with places at random in an open hall, whose size does not depend on their number.
func hall(count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var site strings.Builder
	site.WriteString("site:\n  bounds: [0, 0, 30, 30]\n  places:\n")
	for i := range count {
		fmt.Fprintf(&site, "    p%d: {at: [%.1f, %.1f]}\n", i, 1+28*random.Float64(), 1+28*random.Float64())
	}
	return site.String()
}

// bays returns a square site with a bay of 3 m by 3 m for each place, in random order. Each column of bays
// is an aisle, and a door leads from each bay to the next aisle.
func bays(count int) string {
	const size = 3

	side := int(math.Ceil(math.Sqrt(float64(count))))
	var walls, doors, places strings.Builder
	for i, bay := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
		x, y := float64(bay%side*size), float64(bay/side*size)
		fmt.Fprintf(&places, "    p%d: {at: [%g, %g]}\n", i, x+1.5, y+1.5)
		if x > 0 {
			fmt.Fprintf(&walls, "    - [%g, %g, %g, %g]\n", x, y, x, y+0.9)
			fmt.Fprintf(&walls, "    - [%g, %g, %g, %g]\n", x, y+2.1, x, y+size)
			fmt.Fprintf(&doors, "    d%d: {from: [%g, %g], to: [%g, %g]}\n", i, x, y+0.9, x, y+2.1)
		}
	}
	return fmt.Sprintf("site:\n  bounds: [0, 0, %d, %d]\n  walls:\n%s  doors:\n%s  places:\n%s",
		side*size, side*size, &walls, &doors, &places)
}

func BenchmarkPlanInAHall(b *testing.B) { benchmarkVisits(b, hall, 200, 500, 1000, 2000) }

func BenchmarkPlanAmongBays(b *testing.B) { benchmarkVisits(b, bays, 100, 200, 500) }

// benchmarkVisits plans one visit to each place of sites with more and more places.
func benchmarkVisits(b *testing.B, site func(places int) string, counts ...int) {
	b.Helper()
	for _, count := range counts {
		b.Run(fmt.Sprint(count, " places"), func(b *testing.B) {
			var missions strings.Builder
			for i := range count {
				fmt.Fprintf(&missions, "  - task: {goto: p%d}\n", i)
			}
			s := parse(b, alone+"limit: 24h\n"+site(count)+"missions:\n"+missions.String())

			for b.Loop() {
				if fitting := plan(b, s).Fitting(); fitting != count {
					b.Fatalf("%d missions fit", fitting)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*count), "ms/place")
		})
	}
}
