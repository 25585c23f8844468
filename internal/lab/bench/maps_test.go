//go:build maps

package bench_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/lab/bench"
)

var data = flag.String("data", "", "the folder that holds maps, barn, logs, pedestrians and rmf")

// driving returns the settings for a short run of a benchmark.
func driving(t *testing.T, count int, models ...string) bench.Driving {
	t.Helper()
	b := bench.Driving{Count: count, Seed: 1, Progress: quiet}
	for _, name := range models {
		model, err := load.Model(name)
		if err != nil {
			t.Fatal(err)
		}
		b.Models = append(b.Models, model)
	}
	return b
}

// outcome is a report that a test holds to some bounds.
type outcome struct {
	*bench.Report
	err error
}

func of(report *bench.Report, err error) outcome { return outcome{report, err} }

// expect checks a metric in each row of a condition, or in all for "".
func (o outcome) expect(t *testing.T, condition, metric string, least, most float64) outcome {
	t.Helper()
	if o.err != nil {
		t.Fatal(o.err)
	}

	rows := slices.DeleteFunc(slices.Clone(o.Rows), func(row bench.Row) bool {
		return row.Metric != metric || condition != "" && row.Condition != condition
	})
	if len(rows) == 0 {
		t.Errorf("there is no %s for %q", metric, condition)
	}
	for _, row := range rows {
		t.Logf("%+v", row)
		if !(row.Mean >= least && row.Mean <= most) {
			t.Errorf("that is not from %g to %g; the failures are %+v", least, most, o.Failures)
		}
	}
	return o
}

func (o outcome) arrives(t *testing.T, condition string, least float64) outcome {
	t.Helper()
	return o.expect(t, condition, "arrived", least, 1).expect(t, "", "collisions", 0, 0)
}

// Arrivals in changed buildings miss their targets, as docs/benchmarks.md shows. These bounds guard what is
// reached.
const lidarArrives, sonarArrives = 0.95, 0.78

func TestTheNavigatorRunsErrandsInChangedBuildings(t *testing.T) {
	maps := filepath.Join(*data, "maps")
	for model, least := range map[string]float64{"turtlebot4": lidarArrives, "nomad200": sonarArrives} {
		of(driving(t, 4, model).Changed(maps)).arrives(t, "all", least).expect(t, "", "false_arrivals", 0, 0)
	}
}

func TestTheNavigatorRunsErrandsOnRealMaps(t *testing.T) {
	maps := filepath.Join(*data, "maps")
	of(driving(t, 10, "jackal").Errands(maps, 4)).arrives(t, "all", lidarArrives).
		expect(t, "", "false_arrivals", 0, 0)

	onSonar := of(driving(t, 10, "nomad200").Errands(maps, 4)).arrives(t, "all", sonarArrives).
		expect(t, "", "false_arrivals", 0, 0)
	for _, skipped := range onSonar.Skipped {
		if !strings.Contains(skipped.Reason, "mask") && !strings.Contains(skipped.Reason, "no room") {
			t.Errorf("a map did not load: %+v", skipped)
		}
	}
}

// Each of these small maps has drawn a false arrival from a robot that was moved.
func TestTheNavigatorClaimsNothingFalseOnceItIsMoved(t *testing.T) {
	maps := filepath.Join(*data, "maps")
	onLidar, onSonar := driving(t, 3, "jackal"), driving(t, 2, "p3dx")
	onLidar.Seed, onLidar.Only = 7, []string{"sandbox", "local_map"}
	onSonar.Seed, onSonar.Only = 105, []string{"noisy_slam"}
	for _, b := range []bench.Driving{onLidar, onSonar} {
		of(b.Lost(maps)).expect(t, "", "false_arrivals", 0, 0).expect(t, "", "collisions", 0, 0)
	}
}

// Only what is seen through the doors shows this shove.
func TestTheNavigatorNoticesAShoveAlongACorridor(t *testing.T) {
	b := driving(t, 12, "jackal")
	b.Seed, b.Only, b.Number = 31, []string{"shove"}, 3
	of(b.Changed(filepath.Join(*data, "maps"))).arrives(t, "shove", 1)
}

func TestTheNavigatorGetsThroughBARN(t *testing.T) {
	worlds := bench.Barn{Path: filepath.Join(*data, "barn")}
	of(driving(t, 1, "jackal").Barn(worlds)).arrives(t, "", 0.99).expect(t, "", "score", 0.49, 0.5)
	of(driving(t, 1, "nomad200").Barn(worlds)).arrives(t, "", 0.75)
}

func TestTheNavigatorCrossesNarrowDoors(t *testing.T) {
	of(driving(t, 50, "turtlebot4", "jackal", "nomad200", "p3dx").Doors()).arrives(t, "mapped", 0.98).
		arrives(t, "unmapped", 0.95)
}

// In this sample a robot that may not reverse comes to face a post at the least gap.
func TestTheNavigatorGetsARoundRobotOffADoorPost(t *testing.T) {
	b := driving(t, 2, "turtlebot4")
	b.Seed = 41
	of(b.Doors()).arrives(t, "", 1)
}

func TestTheNavigatorDrivesAmongPeople(t *testing.T) {
	of(driving(t, 15, "turtlebot4", "nomad200", "p3dx").People()).arrives(t, "", 0.97)

	// A Jackal is blind behind, and in this sample it sets off turning as someone walks into it from there. In
	// another journey, people who cannot get by keep it from turning until its time is up.
	of(driving(t, 15, "jackal").People()).expect(t, "", "arrived", 0.93, 1).expect(t, "", "collisions", 0,
		1.0/15)
}

func TestTheNavigatorCrossesRealCrowds(t *testing.T) {
	of(driving(t, 10, "turtlebot4", "jackal").Crowds(filepath.Join(*data, "pedestrians/zara01.txt"))).
		expect(t, "all", "arrived", 0.99, 1).expect(t, "all", "at_fault", 0, 0).
		expect(t, "all", "slowdown", 1, 1.4)
}

// In this sample the crowd's motion could pass for a lag of the lidar, and the floor looks the same when it
// is turned round.
func TestTheNavigatorKeepsItsPoseInACrowd(t *testing.T) {
	b := driving(t, 7, "jackal")
	b.Seed = 41
	of(b.Crowds(filepath.Join(*data, "pedestrians/zara02.txt"))).expect(t, "all", "arrived", 1, 1)
}

func TestTheNavigatorRunsShiftsWithNoRescue(t *testing.T) {
	soak := bench.Soak{Path: filepath.Join(*data, "maps"), Distance: 1200, Shift: 300}
	of(driving(t, 1, "turtlebot4", "jackal").Soak(soak)).expect(t, "", "arrived", 0.95, 1).
		expect(t, "", "rescues", 0, 0).expect(t, "", "keep_out", 0, 0).expect(t, "", "false_arrivals", 0, 0).
		expect(t, "", "collisions", 0, 0)
}

func TestTheNavigatorBearsTheQuirksOfRealLidars(t *testing.T) {
	of(driving(t, 4, "turtlebot4").Quirks()).arrives(t, "", 1).expect(t, "", "slowdown", 0, 1.25)
}

func TestTheNavigatorKeepsItsPose(t *testing.T) {
	// A sonar loses its pose on the open-plan map once all its furniture has moved.
	for model, office := range map[string]string{"jackal": "3_1_16_localization", "p3dx": "3_1_16_keepout"} {
		of(driving(t, 1, model).Endurance(filepath.Join(*data, "maps/fetch_office", office+".yaml"), 1000)).
			expect(t, "", "collisions", 0, 0).expect(t, "", "lost", 0, 0).expect(t, "", "p95_error", 0, 0.1)
	}

	of(driving(t, 2).Localise(filepath.Join(*data, "logs/intel-corrected.log.gz"))).
		expect(t, "as simulated", "p95_error", 0, 0.2)
}

func TestTheNavigatorForetellsTrouble(t *testing.T) {
	o := of(driving(t, 80, "nomad200", "jackal").Adequacy("")).expect(t, "all", "auc", 0.5, 1)
	o.Rows = slices.DeleteFunc(o.Rows, func(row bench.Row) bool { return row.Strategy != "adequacy" })
	o.expect(t, "all", "auc", 0.9, 1)
}

func TestTheNavigatorIsTriedOnSonarAsBadAsARealOne(t *testing.T) {
	report, err := driving(t, 1, "nomad200", "p3dx").Sonar(filepath.Join(*data, "logs/scitos_g5_sonar.csv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range report.Rows {
		if row.Condition == "real" {
			of(report, nil).expect(t, "simulated", row.Metric, row.Mean, 1)
		}
	}
}

func TestTheNavigatorServesAHotelThroughFaultsAndAlarms(t *testing.T) {
	b := driving(t, 1, "jackal")
	b.Only = []string{"faults", "alarms"}
	hotel := filepath.Join(*data, "rmf", "hotel.building.yaml")
	o := of(b.Building(bench.Building{Path: hotel, Deliveries: 12, Alarms: 3}))
	o.expect(t, "", "achieved", 1, 1).expect(t, "alarms", "sheltered", 1, 1)
	for _, metric := range []string{"lost", "collisions", "deadlocks", "flat", "left_in_lift", "left_claimed"} {
		o.expect(t, "", metric, 0, 0)
	}
}
