package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/proof/modelcheck"
	"github.com/milou-robot/milou/internal/proof/promela"
	"github.com/milou-robot/milou/internal/proof/verify"
)

type verifyCommand struct {
	Scenario       string `arg:"" help:"A scenario, with what the world may do under \"assume\"."`
	Counterexample string `placeholder:"FILE" help:"Write the first as a scenario that \"milou sim\" plays."`
	Compare        bool   `help:"Try each strategy and conflict resolution of the rules, side by side."`
	Memory         bool   `help:"Show how many cycles the rules need under each bound on beliefs."`
	States         int    `default:"${verify_states}" help:"Say \"unknown\" beyond so many."`
	Recording      string `name:"run" placeholder:"FILE" help:"Only check that a recorded run conforms."`
	Promela        string `placeholder:"FILE" help:"Only export the rules and properties, for Spin."`
	output
}

func (c *verifyCommand) Run(own Program) error {
	file, err := own.readScenario(c.Scenario)
	if err == nil {
		err = c.check(file)
	}

	switch {
	case err != nil:
		return c.refuse(err)
	case c.Recording != "":
		return c.checkConformance(file)
	case c.Promela != "":
		return c.export(file)
	default:
		return c.verify(file, own)
	}
}

func (c *verifyCommand) check(file load.File) error {
	proving := c.Counterexample != "" || c.Compare || c.Memory
	switch {
	case c.States < 1 || c.States > modelcheck.MaxStates:
		return fmt.Errorf("milou: --states is from 1 to %d", modelcheck.MaxStates)
	case c.Recording != "" && (proving || c.Promela != "") || c.Promela != "" && proving:
		return errors.New("milou: --run and --promela each go alone; leave the other flags out")
	case (c.Compare || c.Memory) && !file.Scenario.HasGoals():
		return errors.New(`milou: --compare and --memory are about rules, and no mission has a "goal"`)
	default:
		return errors.Join(checkReplaceable(c.Counterexample, verify.Heading),
			checkReplaceable(c.Promela, promela.Heading))
	}
}

func (c *verifyCommand) verify(file load.File, own Program) error {
	bar := newProgress()
	report, err := verify.Check(file.Scenario, verify.Options{
		Limit: c.States, Compare: c.Compare, Memory: c.Memory, Progress: bar.counter("states"),
	})
	bar.finish()
	if err != nil {
		c.say("Unknown: " + err.Error() + ".")
		if c.JSON {
			return errors.Join(errUnknown,
				printJSON(map[string]any{"verdict": verify.Unknown, "reason": err.Error()}))
		}
		return errUnknown
	}

	if c.Counterexample != "" {
		err = report.Stage(file.Top, c.Counterexample, own.Behaviours...)
		if err == nil && report.Counterexample != nil {
			err = save(c.Counterexample, report.Counterexample.Text, file.Sources)
		}
	}
	if err = c.print(report, err); err != nil {
		return err
	}
	if c.Counterexample != "" && report.Counterexample == nil {
		c.say("There is no counterexample, so " + c.Counterexample + " is not written.")
	}
	return map[verify.Verdict]error{verify.Fails: errFailure, verify.Unknown: errUnknown}[report.Verdict]
}

func (c *verifyCommand) checkConformance(file load.File) error {
	var report *conformance.Report
	recording, err := os.Open(c.Recording)
	if err == nil {
		defer recording.Close()
		report, err = conformance.Check(file.Scenario, bufio.NewReader(recording))
	}
	if err != nil {
		err = &yamlfile.Problem{
			File: c.Recording, Message: fmt.Sprint(yamlfile.Cause(err),
				`; make one with "milou sim SCENARIO --record FILE"`),
		}
	}

	if err = c.print(report, err); err == nil && !report.Conforms {
		return errFailure
	}
	return err
}

func (c *verifyCommand) export(file load.File) error {
	model, err := promela.Export(file.Scenario)
	if err != nil {
		return c.refuse(&yamlfile.Problem{File: c.Scenario, Message: err.Error()})
	}
	if err := save(c.Promela, []byte(model.Text), file.Sources); err != nil {
		return c.refuse(err)
	}

	if c.JSON {
		return printJSON(model)
	}
	c.say("Written. For each claim, run: spin -run -a -ltl CLAIM " + c.Promela)
	for _, claim := range model.Claims {
		c.say(fmt.Sprintf("  %-8s %s%s", claim.Name, claim.Property,
			map[bool]string{true: " (it holds if Spin finds an error)"}[claim.Negated]))
	}
	return nil
}
