package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/lab/train"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/plot"
)

const maxEpisodes = 1_000_000

type trainCommand struct {
	Scenario string `arg:"" help:"A scenario with the site, and a usual day's missions."`
	Out      string `short:"o" placeholder:"FILE" help:"The policy to write; default NAME.policy.yaml."`
	Episodes int    `default:"3000" help:"To learn from."`
	Trials   int    `default:"200" help:"Fresh seeds on which it is compared with the default."`
	Seed     uint64 `default:"1" help:"Seed of the episodes."`
	Plot     string `placeholder:"FILE" help:"Draw the learning curve, as .svg or .png."`
	output
}

func (c *trainCommand) Run(own Program) error {
	file, err := own.readScenario(c.Scenario)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return c.refuse(err)
	}
	opened, err := openAll([]string{c.Plot}, append(file.Sources, c.Out))
	if err != nil {
		return c.refuse(err)
	}

	s, bar := file.Scenario, newProgress()
	report, err := train.Trainer{
		Workload: train.ShuffleReleases(s), World: run.Coarse(s.Site, s.Robot.Model), Episodes: c.Episodes,
		CurveSeeds: (c.Trials + 3) / 4, Seed: c.Seed, Progress: bar.counter("episodes"),
	}.Run(c.Trials)
	bar.finish()
	if err != nil {
		return c.refuse(err)
	}

	report.File = c.Out
	if err := report.Save(filepath.Base(c.Scenario)); err != nil {
		return c.refuse(yamlfile.CannotWrite(c.Out, err))
	}
	if out := opened[c.Plot]; out != nil {
		err = drawLearning(out, report.Curve)
	}
	return c.print(report, err)
}

// check fills in the default output, and refuses before the training whatever would fail after it.
func (c *trainCommand) check() error {
	if c.Episodes < 1 || c.Episodes > maxEpisodes || c.Trials < 2 || c.Trials > maxRuns {
		return fmt.Errorf("milou: --episodes is from 1 to %d, and --trials from 2 to %d", maxEpisodes,
			maxRuns)
	}
	if c.Out == "" {
		c.Out = strings.TrimSuffix(c.Scenario, filepath.Ext(c.Scenario)) + ".policy.yaml"
	}

	if _, err := os.Stat(c.Out); err == nil {
		if older, _ := load.Read(c.Out); older.Policy == nil {
			return fmt.Errorf("%s: that is not a policy, so it is not replaced; choose another --out", c.Out)
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(c.Out), ".policy")
	if err != nil {
		return yamlfile.CannotWrite(c.Out, err)
	}
	if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil || c.Plot == "" {
		return err
	}
	return plot.CheckName(c.Plot)
}

func drawLearning(out *os.File, curve []train.CurvePoint) error {
	var episodes, utilities []float64
	for _, p := range curve {
		episodes, utilities = append(episodes, float64(p.Episodes)), append(utilities, p.Utility)
	}
	if err := errors.Join(plot.Learning(out, out.Name(), episodes, utilities), out.Close()); err != nil {
		return yamlfile.CannotWrite(out.Name(), err)
	}
	return nil
}
