//go:build service

package servicebench

import (
	"flag"
	"testing"
	"time"
)

var program = flag.String("program", "", "the path of milou")

func TestASampleOfOrdersIsAnsweredAndFollowed(t *testing.T) {
	report, err := Orders{
		Program: *program, Conditions: []string{Drive, Sim, Team}, Clients: 10, Pending: 150, Seed: 1,
		Pause: time.Second / 2, Length: time.Second, Progress: func(int, int) {},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range report.Rows {
		if row.Pending < 140 || row.Pending > 160 {
			t.Errorf("about 150 missions should be pending: %+v", row)
		}
	}
	if len(report.Rows) != 27 {
		t.Errorf("there are %d rows", len(report.Rows))
	}
}

func TestASampleOfKillsLosesNothing(t *testing.T) {
	for robots, count := range map[int]int{1: 25, 2: 10} {
		report, err := Kills{
			Program: *program, Count: count, Robots: robots, Seed: 1, Progress: func(int, int) {},
		}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Misses) > 0 || report.Acknowledged == 0 {
			t.Errorf("%+v", report)
		}
	}
}
