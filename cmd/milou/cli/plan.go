package cli

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/run/dryrun"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/plot"
)

type planCommand struct {
	Scenario string `arg:"" help:"A scenario file."`
	Plot     string `placeholder:"FILE" help:"Draw the timetable, as .svg or .png."`
	output
}

func (c *planCommand) Run(own Program) error {
	file, err := own.readScenario(c.Scenario)
	if err == nil && c.Plot != "" {
		err = plot.CheckName(c.Plot)
	}
	if err != nil {
		return c.refuse(err)
	}
	opened, err := openAll([]string{c.Plot}, file.Sources)
	if err != nil {
		return c.refuse(err)
	}

	bar := newProgress()
	t, err := dryrun.Plan(file.Scenario, everySecond(func(now time.Duration) {
		bar.show(float64(now)/float64(file.Scenario.Limit), text.Span(now)+" planned")
	}))
	bar.finish()

	if out := opened[c.Plot]; out != nil && err == nil {
		if err = errors.Join(plot.Gantt(t, c.Plot, out), out.Close()); err != nil {
			err = yamlfile.CannotWrite(c.Plot, err)
		}
	}
	if err = c.print(t, err); err == nil && (t.Fitting() < len(t.Missions) || len(t.Breaches) > 0) {
		return errFailure
	}
	return err
}
