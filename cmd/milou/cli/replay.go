package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/replay"
)

func openRecording(path string) (*replay.Run, error) {
	bar := newProgress()
	defer bar.finish()
	return replay.Open(path, func(done float64) { bar.show(done, "reading a recording with no index") })
}

type replayCommand struct {
	File   string `arg:"" help:"A recording, from --record."`
	Export string `placeholder:"FILE" help:"Write one HTML file that needs nothing else, and serve nothing."`
	accessFlags
}

func (c *replayCommand) Run() error {
	run, err := openRecording(c.File)
	if err != nil {
		return err
	}
	defer func() { _ = run.Close() }() // it was only read
	if run.Flaw != "" {
		fmt.Fprintf(os.Stderr, "warning: %s: %s\n", c.File, run.Flaw)
	}
	if c.Export == "" {
		return c.serve(console.Replay(run), "replay "+text.Span(run.Length)+" of "+run.Scene.Title)
	}

	if err := checkReplaceable(c.Export, console.ReportHeading); err != nil {
		return err
	}
	report, err := console.Report(run)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if err = save(c.Export, report, []string{c.File}); err == nil {
		fmt.Printf("Wrote %s, of %d kB.\n", c.Export, len(report)/1000)
	}
	return err
}

type explainCommand struct {
	File    string  `arg:"" help:"A recording, from --record."`
	Mission string  `help:"Only what concerns this mission."`
	Missed  bool    `help:"Only the missions that were not achieved."`
	At      runTime `placeholder:"TIME" help:"Only the last by this time, as in 42.5, 10m or 1:05."`
	output
}

func (c *explainCommand) Run() error {
	run, err := openRecording(c.File)
	if err != nil {
		return c.refuse(err)
	}
	defer func() { _ = run.Close() }() // it was only read

	question := replay.Question{Mission: c.Mission, Missed: c.Missed}
	if c.At > 0 {
		question.At = new(time.Duration(c.At))
	}
	return c.print(run.Explain(question))
}
