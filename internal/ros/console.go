//go:build ros2

package ros

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// attendPeriod is how often the operator's orders are carried out, and so the most that one waits.
const attendPeriod = 20 * time.Millisecond

func (p *process) console() error {
	options := server.Options{Token: os.Getenv(access.TokenVariable)}
	n, err := p.node("console", ros2.Parameter{
		Name: "listen", Value: &options.Address,
		Description: "HOST:PORT of the page. Empty is 127.0.0.1:7878. Any but loopback needs MILOU_TOKEN.",
	})
	if err != nil {
		return err
	}
	web, err := server.Listen(options)
	if err != nil {
		return err
	}

	title := filepath.Base(cmp.Or(n.common.Site, "factory.yaml"))
	robot := n.Robot
	robot.Name = cmp.Or(robot.Name, "milou")
	describe := func(s *site.Site) *telemetry.Scene {
		return telemetry.NewScene(title, s, []scenario.Robot{robot})
	}
	scene := describe(n.Site)
	live := console.NewLive(scene, false)
	live.Connect(n.Wall(), n.Serves)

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
			live.See(m)
		})
	}
	if n.Site.AwaitsMap {
		maps := make(chan msgs.OccupancyGrid, 1) // the latest map that is yet to be drawn
		msgs.MapTopic.Subscribe(n, func(message msgs.OccupancyGrid) {
			select {
			case <-maps:
			default:
			}
			maps <- message
		})
		go func() { // drawing a map would hold up any other node of the process
			var shown *grid.Occupancy
			for message := range maps {
				if m, err := rosmsg.Grid(message); err == nil && !reflect.DeepEqual(m, shown) {
					drawn := describe(n.Site.WithMap(m))
					p.bus.Post(func() {
						scene = drawn
						live.SetScene(drawn)
					})
					shown = m
				}
			}
		}()
	}
	n.Wall().Every(attendPeriod, func() { live.Attend(0) })

	web.Serve(console.Page(live.Routes()))
	p.stops = append(p.stops, web.Close)
	n.Log().Info("the console is at " + web.Link(nil))
	return nil
}
