//go:build ros2

package ros

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/api/service"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// attendPeriod is how often the operator's orders are carried out, and so the most that one waits.
const attendPeriod = 20 * time.Millisecond

func (p *process) console() error {
	var listen, configFile, state string
	n, err := p.node("console", ros2.Parameter{
		Name: "listen", Value: &listen,
		Description: "HOST:PORT of the page and the HTTP API. Empty is the configuration's, or 127.0.0.1:7878.",
	}, ros2.Parameter{
		Name: "config", Value: &configFile,
		Description: "The service's configuration file: TLS, limits, webhooks and retention.",
	}, stateParameter(&state, "the history, the tokens and the rolling recording"))
	if err != nil {
		return err
	}
	if configFile != "" {
		configFile = resolvePath(configFile)
	}
	settings, err := config.Read(configFile)
	if err != nil {
		return err
	}
	options := &settings.Server
	options.Address, options.Token = cmp.Or(listen, options.Address), os.Getenv(access.TokenVariable)
	options.State, options.Log = n.stateFolder(state), n.offBusLog()

	title := filepath.Base(cmp.Or(n.common.Site, "factory.yaml"))
	robot := n.Robot
	robot.Name = cmp.Or(robot.Name, msgs.DefaultRobot)
	describe := func(s *site.Site) *telemetry.Scene {
		return telemetry.NewScene(title, s, []scenario.Robot{robot})
	}
	scene, team := describe(n.Site), &mates{n: n, known: map[string]bool{robot.Name: true}}
	starting := service.Options{
		Config: settings, Site: n.Site, Scene: scene, RealTime: !n.Simulated(), OnRobots: team.hear,
	}
	if n.common.Site != "" && n.common.Site != load.MapTopic {
		starting.File = desk.SiteFile{Path: n.common.Site, Read: func() (*site.Site, []string, error) {
			saved, err := n.common.Read(p.extensions.Planners...)
			if err != nil {
				return nil, nil, err
			}
			return saved.Site, saved.sources, nil
		}}
	}
	if n.Simulated() {
		starting.Starts = n.Start()
	}
	web, err := service.Start(starting)
	if err != nil {
		return err
	}
	n.atEnd("the history", web.Close)
	team.add = web.Add
	web.Add(missionclient.Link{Name: robot.Name, Port: n, Serves: n.Serves})
	live := web.Live

	// The console counts simulated time from 0, and wall time from now. It starts again if the clock
	// jumps back.
	var last time.Duration
	restart := func() {
		last = n.Now()
		if n.Simulated() {
			live.Restart(scene, 0)
		} else {
			live.Restart(scene, last)
		}
	}
	restart()
	if model := robot.Model; model != nil && model.Lidar != nil && model.Lidar.Topic != "" {
		n.Alias(msgs.ScanTopic.Name, model.Lidar.Topic)
	}
	for _, source := range telemetry.Sources(len(scene.Robots[0].Sonars)) {
		if source.Name == msgs.ScanTopic.Name && robot.Model != nil && robot.Model.Lidar == nil {
			continue // or its silence would be reported as a fault
		}
		if source.Name == msgs.LiftTopic.Name && len(n.Site.Lifts) == 0 {
			continue
		}
		source.Subscribe(n, func(m local.Message) {
			if m.Time < last-time.Second {
				restart()
			}
			last = m.Time
			web.See(m)
		})
	}
	msgs.TimeOfDayTopic.Subscribe(n, func(day msgs.TimeOfDay) {
		web.See(local.Message{
			Time: n.Now(), Endpoint: bus.Endpoint(msgs.TimeOfDayTopic), Kind: local.Publication, Body: day,
		})
	})

	// The map is drawn off the bus's goroutine, since that would hold up any other node of the process.
	maps := followMaps(n, func(mapped *site.Site) (use func()) {
		drawn := describe(mapped)
		return func() {
			scene = drawn
			web.SetMap(mapped, drawn)
		}
	})
	n.onReload("console", func(next *Setup) (func() error, error) {
		whole, err := maps.over(next.Site)
		if err != nil {
			return nil, err
		}
		drawn := describe(whole)
		return func() error {
			return n.do(func() error {
				scene = drawn
				web.SetSite(whole, drawn)
				maps.rebase(next.Site, whole)
				return nil
			})
		}, nil
	})

	n.Wall().Every(attendPeriod, func() { web.Attend(0) })
	n.Log().Info("the console is at " + web.Server.Link(nil))
	return nil
}

// offBusLog returns a logger for other goroutines than the bus's. Its lines go to the node's log as warnings.
func (n *node) offBusLog() *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{MessageKey: "message", ConsoleSeparator: " "})
	return zap.New(zapcore.NewCore(encoder, zapcore.AddSync(postedLog{n}), zap.InfoLevel))
}

type postedLog struct{ *node }

func (l postedLog) Write(bytes []byte) (int, error) {
	line := strings.TrimSpace(string(bytes))
	l.process.bus.Post(func() { l.Log().Warn(line) })
	return len(bytes), nil
}
