package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/store/statefolder"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/replay/rolling"
)

// stateOrDefault returns a path that was typed, or else the default state folder.
func stateOrDefault(typed string) (string, error) {
	if typed != "" {
		return typed, nil
	}
	return statefolder.Default()
}

// recordingArgs name a recording, and a time in it.
type recordingArgs struct {
	File string `arg:"" optional:"" help:"A file from --record, or a state folder. Default: that of drive."`
	At   string `placeholder:"TIME" help:"A time of day in a state folder; else as in 42.5, 10m or 1:05."`
}

// open opens the recording, with its focus at the time that is asked for. Of a rolling recording it opens the
// files within reach of that time, or of the end.
func (a *recordingArgs) open(reach rolling.Reach) (_ *replay.Run, all, opened rolling.Files, err error) {
	if a.File, err = stateOrDefault(a.File); err != nil {
		return nil, nil, nil, err
	}
	if all, err = rolling.List(a.File); err != nil {
		return nil, nil, nil, err
	}
	bar := newProgress()
	defer bar.finish()
	progress := func(done float64) { bar.show(done, "reading the recording") }

	if len(all) == 0 {
		var at runTime
		if err := at.UnmarshalText([]byte(cmp.Or(a.At, "1s"))); err != nil {
			return nil, nil, nil, fmt.Errorf("--at: %w", err)
		}
		run, err := replay.Open(a.File, progress)
		if err == nil && a.At != "" {
			run.Focus = min(time.Duration(at), run.Length)
		}
		return run, nil, nil, err
	}

	moment, err := a.find(all)
	if err != nil {
		return nil, nil, nil, err
	}
	opened = all.Around(moment, reach)
	run, err := replay.Join(opened.Paths(), progress)
	if err == nil {
		run.Focus = run.Time(moment.At)
	}
	return run, all, opened, err
}

func (a *recordingArgs) find(files rolling.Files) (rolling.Moment, error) {
	if a.At == "" {
		return files.Last(), nil
	}
	typed, err := calendar.ParseMoment(a.At)
	if err != nil {
		return rolling.Moment{}, fmt.Errorf("--at: %w", err)
	}
	moment, err := files.Find(typed)
	if err != nil {
		return moment, fmt.Errorf("%s: --at %s: %w", a.File, a.At, err)
	}
	return moment, nil
}

type replayCommand struct {
	recordingArgs
	Export string `placeholder:"FILE" help:"Write one HTML file that needs nothing else, and serve nothing."`
	accessFlags
}

func (*replayCommand) Help() string {
	return `The replay opens at --at. Of a state folder it shows half an hour on either side, as in` +
		` --at 03:00 or --at "2027-03-26 03:00", or else the last half hour.`
}

func (c *replayCommand) Run() error {
	const around = 30 * time.Minute

	run, _, files, err := c.open(rolling.Reach{Before: around, After: around, SameScene: true})
	if err != nil {
		return err
	}
	defer func() { _ = run.Close() }() // it was only read
	if run.Flaw != "" {
		fmt.Fprintf(os.Stderr, "warning: %s: %s\n", c.File, run.Flaw)
	}
	if c.Export == "" {
		what := cmp.Or(files.Spans(), text.Span(run.Length))
		return c.serve(console.Replay(run), "replay "+what+" of "+run.Scene.Title)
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
	recordingArgs
	Mission string `help:"Only what concerns this mission."`
	Missed  bool   `help:"Only the missions that were not achieved."`
	output
}

func (*explainCommand) Help() string {
	return `With --at, only the last by that time is explained. In a state folder that is a time of day,` +
		` as in --at 03:00 or --at "2027-03-26 03:00".`
}

func (c *explainCommand) Run() error {
	if c.At != "" { // the answer is seldom older, and days take a while to read
		if x, more, err := c.explain(2 * time.Hour); !more || err == nil && len(x.Entries) > 0 {
			return c.print(x, err)
		}
	}
	x, more, err := c.explain(math.MaxInt64)
	if more && c.At == "" {
		fmt.Fprintln(os.Stderr, "warning: older files are left out, since the clock went back or the robots"+
			" changed; reach them with --at")
	}
	return c.print(x, err)
}

// explain answers from what was recorded within a time before --at. It reports whether there is more before.
func (c *explainCommand) explain(within time.Duration) (_ *replay.Explanation, more bool, _ error) {
	run, all, opened, err := c.open(rolling.Reach{Before: within})
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = run.Close() }() // it was only read

	question := replay.Question{Mission: c.Mission, Missed: c.Missed}
	if c.At != "" {
		question.At = &run.Focus
	}
	if c.At != "" && len(all) > 0 { // a time of day is printed without tenths, so it stands for a second
		question.At = new(run.Focus + 900*time.Millisecond)
	}
	x, err := run.Explain(question)
	return x, len(all) > 0 && all[0].Path != opened[0].Path, err
}
