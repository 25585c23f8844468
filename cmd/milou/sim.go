package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/input"
	"github.com/milou-robot/milou/internal/stack"
	"github.com/milou-robot/milou/internal/story"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/internal/yamlfile"
)

// runFlags are the flags of a simulated run.
type runFlags struct {
	output
	Seed    uint64 `default:"1" help:"Seed of the noise. One seed gives one run."`
	Trace   string `placeholder:"FILE" help:"Write each cycle's true pose and degrees as CSV."`
	Plot    string `placeholder:"FILE" help:"Draw the path, adequacy and satisfaction, as .svg or .png."`
	Record  string `placeholder:"FILE" help:"Keep every message of the run."`
	Verbose bool   `short:"v" help:"Print the nodes' logs to standard error."`
}

type demoCommand struct{ runFlags }

const prologue = `Milou works in a crisp factory. It is to fetch a sample from rooms A and B, in any order,
and bring both to the lab. It sees by sonar alone, and does not know that A's main door is shut.

`

func (c *demoCommand) Run() error {
	const name = "factory.yaml"

	file, err := input.Parse(name, []byte(examples.Factory))
	if err != nil {
		return err
	}
	if !c.JSON {
		fmt.Print(prologue)
	}
	return c.play(name, file)
}

type simCommand struct {
	Scenario string `arg:"" help:"A scenario file."`
	runFlags
}

func (c *simCommand) Run() error {
	file, err := input.Read(c.Scenario)
	if err == nil && file.Scenario == nil {
		err = &yamlfile.Problem{File: c.Scenario, Line: 1, Column: 1, Message: notAScenario(file, c.Scenario)}
	}
	if err != nil {
		return c.refuse(err)
	}

	warn(file.Warnings)
	return c.play(filepath.Base(c.Scenario), file)
}

func notAScenario(file input.File, path string) string {
	if file.Missions != nil {
		return `"site" is missing; give it a map or bounds, or the path of a site file, and list a robot under` +
			` "robots". Missions alone are for "milou send"`
	}

	kind, use := "robot", "model: %s"
	if file.Map != nil {
		kind, use = "map", "site: {map: %s}"
	} else if file.Site != nil {
		kind, use = "site", "site: %s"
	}
	return fmt.Sprintf("this is a %s, not a scenario; write a scenario with robots, missions and \""+use+
		"\" (see docs/files.md)", kind, filepath.Base(path))
}

func (f *runFlags) play(name string, file input.File) error {
	files, err := f.openOutputs(name, file)
	if err != nil {
		return f.refuse(err)
	}

	s := file.Scenario
	bar := newProgress()
	teller := story.New(bar.print)
	ended := 0
	options := stack.Options{Seed: f.Seed, Onlookers: files.onlookers}

	if !f.JSON {
		options.Onlookers = append(options.Onlookers, teller.See)
	}
	options.Ended = func(mission stack.Mission) {
		if ended++; !f.JSON {
			teller.Ended(mission)
		}
	}
	options.Onlookers = append(options.Onlookers, everySecond(func(now time.Duration) {
		done := max(float64(now)/float64(s.Limit), float64(ended)/float64(max(len(s.Missions), 1)))
		bar.show(done, words.Span(now)+" simulated")
	}))
	if f.Verbose {
		options.Log = newLog()
	}

	result, err := stack.Run(s, options)
	bar.finish()
	if err := errors.Join(err, files.close()); err != nil {
		return f.refuse(err)
	}

	if f.JSON {
		err = printJSON(result)
	} else {
		teller.Close(result)
	}
	if err == nil && !result.Succeeded() {
		return errShortfall
	}
	return err
}

// everySecond returns an onlooker that calls tick once a simulated second.
func everySecond(tick func(now time.Duration)) func(local.Message) {
	var next time.Duration
	return func(message local.Message) {
		if message.Time >= next {
			next += time.Second
			tick(message.Time)
		}
	}
}

func newLog() *zap.Logger {
	format := zap.NewDevelopmentEncoderConfig()
	format.EncodeTime = func(t time.Time, to zapcore.PrimitiveArrayEncoder) {
		to.AppendString(fmt.Sprintf("%7.1f s", float64(t.UnixMilli())/1000))
	}
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), os.Stderr, zap.InfoLevel))
}
