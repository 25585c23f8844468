package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/api/service"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// startService starts the console and the HTTP API, if the flags ask for them. Otherwise it returns nil.
func (f *runFlags) startService(
	file load.File, scene func() *telemetry.Scene, running *run.Options,
) (*service.Service, error) {
	s := file.Scenario
	_, onHardware := running.World.(*run.Hardware)
	switch {
	case f.Speed != nil && onHardware:
		return nil, errors.New("--speed is for a simulation; a robot keeps to real time")
	case !f.Console && (f.Listen != "" || f.Config != "" || f.Speed != nil):
		return nil, errors.New("--listen, --config and --speed go with --console")
	case !f.Console:
		return nil, nil
	}

	configuration, err := f.configuration(f.State)
	if err != nil {
		return nil, err
	}
	options := service.Options{Config: configuration, Site: s.Site, Scene: scene(), RealTime: onHardware}
	if reload := running.Reload; reload != nil {
		options.File = desk.SiteFile{Path: file.Sources[0], Read: reload.Read}
	}
	if !onHardware {
		options.Pace, options.Starts = console.NewPace(), s.Start()
	}
	if f.Speed != nil {
		if err := options.Pace.SetSpeed(*f.Speed); err != nil {
			return nil, fmt.Errorf("--speed: %w", err)
		}
		options.Pace.Start()
	}
	return service.Start(options)
}

// attachService has a service watch and operate a run.
func (f *runFlags) attachService(web *service.Service, name string, options *run.Options) {
	options.Observers = append(options.Observers, web.See)
	options.Operator, options.Endless = web, true
	options.Reloaded = func(s *scenario.Scenario) { web.SetSite(s.Site, telemetry.NewSimulatedScene(name, s)) }
	if options.Interrupt == nil {
		options.Interrupt = untilSignalled().Done()
	}

	link := web.Server.Link(os.Stderr)
	switch _, onHardware := options.World.(*run.Hardware); {
	case onHardware:
		fmt.Fprintf(os.Stderr, "Open %s for the console.\n", link)
	case f.Speed != nil:
		fmt.Fprintf(os.Stderr, "Open %s for the console. Ctrl-C ends the run.\n", link)
	default:
		fmt.Fprintf(os.Stderr, "Open %s to start the run. Ctrl-C ends it.\n", link)
	}
}
