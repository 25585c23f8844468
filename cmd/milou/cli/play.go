package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/narrate"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// play runs a scenario, with the console, files and narration that the flags ask for. The commands
// demo, sim and drive all end here.
func (f *runFlags) play(name string, file load.File, options run.Options) (err error) {
	s := file.Scenario
	scene := sync.OnceValue(func() *telemetry.Scene { return telemetry.NewSimulatedScene(name, s) })
	_, onHardware := options.World.(*run.Hardware)

	if len(s.Missions) == 0 && !f.Console && f.State == "" {
		fmt.Fprintf(os.Stderr, "warning: %s has no missions, so a run with no console ends at once\n", name)
	}

	web, err := f.startService(file, scene, &options)
	if err != nil {
		return f.refuse(err)
	}
	if web != nil {
		defer func() { err = errors.Join(err, web.Close()) }()
	}

	files, err := f.openOutputs(file, scene, options.Seed)
	if err != nil {
		return f.refuse(err)
	}
	if onHardware && len(files.files) > 0 {
		files.detach()
	}
	options.Observers = files.observers
	options.State = f.State
	options.Watched = f.Console || f.Record != ""
	if web != nil {
		f.attachService(web, name, &options)
	}

	n := f.narrate(s, onHardware, &options)
	result, err := run.Run(s, options)
	n.finish()
	if errors.Is(err, context.Canceled) {
		return errors.Join(errFailure, files.close())
	}
	if err := errors.Join(err, files.close()); err != nil {
		return f.refuse(err)
	}

	if f.JSON {
		err = printJSON(result)
	} else {
		n.teller.Close(result)
	}
	if err == nil && !result.Succeeded() {
		return errFailure
	}
	return err
}

// narration is what a run prints as it goes.
type narration struct {
	teller *narrate.Narrator
	bar    *progress
	spool  spool
	write  func(func()) // runs a write at once, or through the spool while hardware is driven
}

// narrate has a run print its events and show its progress. It also passes the verdict on each
// mission to the run's observers.
func (f *runFlags) narrate(s *scenario.Scenario, onHardware bool, options *run.Options) *narration {
	n := &narration{bar: newProgress(), spool: newSpool(maxLines), write: func(now func()) { now() }}
	if onHardware {
		n.write = func(later func()) { n.spool.do(later) }
	}
	n.teller = narrate.New(func(lines string) { n.write(func() { n.bar.print(lines) }) })
	n.teller.Real = onHardware
	if !f.JSON {
		options.Observers = append(options.Observers, n.teller.See)
	}

	var now time.Duration
	ended, observers := 0, options.Observers
	options.Ended = func(mission run.Mission) {
		for _, see := range observers {
			see(local.Message{
				Time: now, From: "scenario", Endpoint: bus.Endpoint(telemetry.VerdictTopic), Kind: local.Publication,
				Body: telemetry.Verdict{Name: mission.Name, Status: mission.Status, Reason: mission.Reason},
			})
		}
		ended++
		if !f.JSON {
			n.teller.Ended(mission)
		}
	}

	options.Observers = append(options.Observers, func(message local.Message) { now = message.Time })
	if !f.Console {
		options.Observers = append(options.Observers, everySecond(func(now time.Duration) {
			done := max(float64(now)/float64(s.Limit), float64(ended)/float64(max(len(s.Missions), 1)))
			n.write(func() { n.bar.show(done, text.Span(now)+" into the run") })
		}))
	}
	if f.Verbose {
		options.Log = newLog(func(line string) { n.write(func() { fmt.Fprint(os.Stderr, line) }) })
	}
	return n
}

func (n *narration) finish() {
	n.spool.drain()
	n.write = func(now func()) { now() }
	n.bar.finish()
}

// everySecond returns an observer of the bus that calls tick once per simulated second.
func everySecond(tick func(now time.Duration)) func(local.Message) {
	var next time.Duration
	return func(message local.Message) {
		if message.Time >= next {
			next += time.Second
			tick(message.Time)
		}
	}
}

// lineWriter is an io.Writer that passes each write to a function.
type lineWriter func(string)

func (w lineWriter) Write(bytes []byte) (int, error) {
	w(string(bytes))
	return len(bytes), nil
}

func newLog(to lineWriter) *zap.Logger {
	format := zap.NewDevelopmentEncoderConfig()
	format.EncodeTime = func(t time.Time, line zapcore.PrimitiveArrayEncoder) {
		line.AppendString(fmt.Sprintf("%7.1f s", float64(t.UnixMilli())/1000))
	}
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.AddSync(to), zap.InfoLevel))
}
