package cli

import (
	"fmt"

	"github.com/milou-robot/milou/internal/lab/bench"
)

type monthCommand struct {
	Scenario string `arg:"" help:"A scenario. Its missions are left out."`
	Days     int    `default:"30" help:"Simulated days."`
	Orders   int    `default:"150" help:"Deliveries a day."`
	Full     bool   `help:"Drive with the whole stack, which takes minutes for each day."`
	seedFlag
	output
}

func (c *monthCommand) Run(own Program) error {
	if min(c.Days, c.Orders) < 1 || max(c.Days, c.Orders) > maxRuns {
		return c.refuse(fmt.Errorf("milou: --days and --orders are from 1 to %d", maxRuns))
	}
	file, err := own.readScenario(c.Scenario)
	if err != nil {
		return c.refuse(err)
	}

	bar := newProgress()
	report, err := bench.Month{
		Scenario: file.Scenario, Days: c.Days, Orders: c.Orders, Full: c.Full, Seed: c.Seed,
		Progress: bar.counter("days"),
	}.Run()
	bar.finish()
	return c.print(report, err)
}
