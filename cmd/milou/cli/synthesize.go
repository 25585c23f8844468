package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/proof/synthesis"
)

type synthesizeCommand struct {
	Scenario string `arg:"" help:"A scenario, with what the world may do under \"assume\"."`
	Out      string `short:"o" placeholder:"FILE" help:"Write the policy, for a scenario's \"follow\"."`
	Best     bool   `help:"Seek the highest expected utility, in place of certain success."`
	Memory   *int   `placeholder:"N" help:"Allow the policy so many states at most."`
	Reactive bool   `help:"Allow it no memory but its last percept."`
	Evaluate string `placeholder:"FILE" help:"Only evaluate that policy."`
	States   int    `default:"${synthesis_states}" help:"Say \"unknown\" beyond so many of the world's."`
	output
}

func (c *synthesizeCommand) Run(own Program) error {
	file, err := own.readSoloScenario(c.Scenario)
	if err == nil {
		err = c.check()
	}
	var report *synthesis.Report
	if err == nil {
		report, err = c.deriveOrEvaluate(file)
	}
	if err == nil && report.Policy != nil && c.Out != "" {
		report.File = c.Out
		err = save(c.Out, report.Policy.Text(), nil)
	}
	if err = c.print(report, err); err != nil {
		return err
	}

	switch {
	case report.Verdict == synthesis.Unknown:
		return errUnknown
	case report.Verdict == synthesis.NoPolicy || report.Verdict == synthesis.MayFail && !c.Best:
		return errFailure
	case report.File != "":
		c.say("\nTo have the robot follow it, add to the scenario: follow: " +
			yamlfile.Quote(yamlfile.Relative(c.Out, filepath.Dir(c.Scenario))))
	case c.Evaluate == "" && !c.JSON:
		c.say("\nTo keep it, add: -o " + strings.TrimSuffix(c.Scenario, filepath.Ext(c.Scenario)) + ".agent.yaml")
	}
	return nil
}

func (c *synthesizeCommand) check() error {
	const maxStates = 50_000_000

	switch {
	case c.States < 1 || c.States > maxStates || c.Memory != nil && *c.Memory < 1:
		return fmt.Errorf("milou: --states is from 1 to %d, and --memory at least 1", maxStates)
	case c.Memory != nil && c.Reactive:
		return errors.New("milou: give --memory or --reactive, and not both")
	case c.Evaluate != "" && (c.Out != "" || c.Best || c.Memory != nil || c.Reactive):
		return errors.New("milou: --evaluate goes alone; leave the other flags out")
	default:
		return checkReplaceable(c.Out, policy.Heading)
	}
}

func (c *synthesizeCommand) deriveOrEvaluate(file load.File) (report *synthesis.Report, err error) {
	if c.Evaluate == "" {
		options := synthesis.Options{Best: c.Best, Reactive: c.Reactive, Limit: c.States}
		if c.Memory != nil {
			options.Memory = *c.Memory
		}
		report, err = synthesis.Derive(file.Scenario, options)
	} else if p, readErr := load.ReadPolicy(c.Evaluate, file.Scenario.Site); readErr != nil {
		return nil, readErr
	} else {
		report, err = synthesis.Evaluate(file.Scenario, p)
	}

	if err != nil {
		return nil, &yamlfile.Problem{File: c.Scenario, Message: err.Error()}
	}
	return report, nil
}
