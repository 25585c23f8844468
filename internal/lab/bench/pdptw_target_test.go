//go:build maps

package bench

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var deliveries = flag.String("pdptw", "", "a folder of Li and Lim's instances, with their best known routes")

func TestTheSchedulerServesNearlyAllRequestsWithTheBestKnownFleet(t *testing.T) {
	report, err := deliver(0, *deliveries)
	if err != nil {
		t.Fatal(err)
	}
	if report.MeanServed < 98 {
		t.Errorf("%.1f%% of the requests are served", report.MeanServed)
	}

	for _, result := range report.Instances {
		text, err := os.ReadFile(filepath.Join(*deliveries, result.Instance+".txt"))
		if err == nil {
			err = checkRoutes(string(text), result)
		}
		if err != nil || result.BestKnown == nil || result.Seconds > 10 {
			t.Errorf("%+v: %v", result, err)
		}
	}
}
