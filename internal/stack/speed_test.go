package stack_test

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/input"
	"github.com/milou-robot/milou/internal/stack"
)

// BenchmarkFactory gives the speed of simulation on one core, in times real
// time, with the preparing of the site included.
func BenchmarkFactory(b *testing.B) {
	for _, model := range []string{"nomad200", "p3dx", "turtlebot4", "jackal"} {
		b.Run(model, func(b *testing.B) {
			text := strings.Replace(examples.Factory, "nomad200", model, 1)
			file, err := input.Parse("factory.yaml", []byte(text))
			if err != nil {
				b.Fatal(err)
			}

			simulated := 0.0
			for b.Loop() {
				result, err := stack.Run(file.Scenario, stack.Options{Seed: 1})
				if err != nil || !result.Succeeded() {
					b.Fatalf("the run failed: %v, %+v", err, result)
				}
				simulated += result.Time
			}
			b.ReportMetric(simulated/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
