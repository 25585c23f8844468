package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/lab/bench"
	"github.com/milou-robot/milou/msgs"
)

// repeatedFlags are shared by the benchmarks that repeat seeded runs in the coarse world.
type repeatedFlags struct {
	output
	Runs int    `default:"${runs}" help:"Of each case."`
	Seed uint64 `default:"1" help:"Seed of the workloads and their noise."`
}

func (f repeatedFlags) run(benchmark func(bench.Repeated) (*bench.Report, error)) error {
	if f.Runs < 2 || f.Runs > maxRuns {
		return f.refuse(fmt.Errorf("milou: --runs is from 2 to %d", maxRuns))
	}

	bar := newProgress()
	report, err := benchmark(bench.Repeated{Runs: f.Runs, Seed: f.Seed, Progress: bar.counter("steps")})
	bar.finish()
	if err = f.print(report, err); err == nil && len(report.Failures) > 0 {
		return errFailure
	}
	return err
}

type metaCommand struct {
	repeatedFlags
	Conditions []string `name:"condition" default:"amm,aht,sml,cmm" help:"Tasks, frequency and deadlines."`
	Episodes   int      `default:"1000" help:"That rl learns from, in each condition."`
}

func (c *metaCommand) Run() error {
	if c.Episodes < 0 || c.Episodes > maxEpisodes || len(c.Conditions) == 0 {
		return c.refuse(fmt.Errorf("milou: name a --condition, and give --episodes up to %d", maxEpisodes))
	}
	for i, name := range c.Conditions {
		c.Conditions[i] = strings.ToLower(name)
		if err := bench.CheckEnvironment(c.Conditions[i]); err != nil {
			return c.refuse(fmt.Errorf("milou: %w", err))
		}
	}

	return c.run(func(b bench.Repeated) (*bench.Report, error) { return b.Meta(c.Conditions, c.Episodes) })
}

type reconsiderCommand struct{ repeatedFlags }

func (c *reconsiderCommand) Run() error { return c.run(bench.Repeated.Reconsider) }

type faultsCommand struct {
	repeatedFlags
	Loss float64 `default:"0.3" help:"The share of the messages between robots that are lost."`
}

func (c *faultsCommand) Run() error {
	if _, err := (radioFlags{Loss: c.Loss}).radio(); err != nil {
		return c.refuse(err)
	}
	return c.run(func(b bench.Repeated) (*bench.Report, error) { return b.Faults(c.Loss) })
}

type scaleCommand struct {
	repeatedFlags
	Robots []int `default:"2,10,50" help:"The sizes of the teams."`
}

func (c *scaleCommand) Run() error {
	if len(c.Robots) == 0 || slices.Min(c.Robots) < 2 || slices.Max(c.Robots) > msgs.MaxRobots {
		return c.refuse(fmt.Errorf("milou: --robots lists sizes from 2 to %d", msgs.MaxRobots))
	}
	return c.run(func(b bench.Repeated) (*bench.Report, error) { return b.Scale(c.Robots) })
}
