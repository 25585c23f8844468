package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/api/service"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// Console holds the settings of the console's benchmarks: what browsers cost a robot, and how long
// a recording takes to open.
type Console struct {
	Viewers, Rounds int
	Length          time.Duration // the length of the recorded run
	Progress        Progress
}

// A round is roundLength of a run, played roundSpeed times faster than real time. Browsers poll at
// their real rate, so a cycle is as likely to meet a request as it is on a robot.
const roundLength, roundSpeed = 5 * time.Minute, 20

// busyDay returns a scenario with about as many repairs as the robot can do.
func busyDay(length time.Duration) (*scenario.Scenario, *telemetry.Scene, error) {
	model, err := load.Model("nomad200")
	if err != nil {
		return nil, nil, err
	}
	s := workload(workplaceWithDoors(), model, time.Minute, length, 1)
	return s, telemetry.NewScene("repairs", s.Site, s.Robots()), nil
}

// TimeCycles times the navigator's cycle in rounds of the same run, alternately with and without browsers.
func (c Console) TimeCycles() (*Report, error) {
	inMS := asMean("%.3f ms")
	report := newReport("Each round is the same five minutes of driving, at 20 times real time.",
		metric{name: "median_cycle", heading: "median cycle", print: inMS},
		metric{name: "p99_cycle", heading: "p99", print: inMS},
		metric{name: "added", heading: "added to p99", print: asMean("%+.1f%%")})

	var cycles [2][]float64
	for round := range 2 * c.Rounds {
		c.Progress(round, 2*c.Rounds)
		watched := (round + round/2) % 2 // 0, 1, 1, 0: each case goes first equally often
		if err := timeRound(watched*c.Viewers, &cycles[watched]); err != nil {
			return nil, err
		}
	}

	for watched, times := range cycles {
		p99 := quantile(times, 0.99)
		report.addFigures(text.Count(watched*c.Viewers, "viewer"), "console", len(times),
			quantile(times, 0.5), p99, 100*(p99/quantile(cycles[0], 0.99)-1))
	}
	return report, nil
}

// timeRound plays one round while some browsers watch, and appends the time of each cycle in ms.
func timeRound(viewers int, cycles *[]float64) error {
	s, scene, err := busyDay(roundLength)
	if err != nil {
		return err
	}
	web, err := service.Start(service.Options{
		Config: config.Config{Server: server.Options{Address: "127.0.0.1:0"}}, Site: s.Site, Scene: scene,
		Pace: console.NewPace(),
	})
	if err != nil {
		return err
	}
	defer func() { _ = web.Close() }() // it keeps nothing

	ctx, end := context.WithCancel(context.Background())
	defer end()
	var browsers errgroup.Group
	for i := range viewers {
		browsers.Go(func() error {
			time.Sleep(msgs.Cycle * time.Duration(i) / time.Duration(viewers))
			return pollAsBrowser(ctx, web.Server.URL)
		})
	}
	browsers.Go(func() error {
		// The first request for a frame starts the run.
		defer func() { _ = fetch(http.DefaultClient, web.Server.URL+"api/frame", nil) }()
		response, err := http.Post(web.Server.URL+"api/order", "application/json",
			strings.NewReader(fmt.Sprintf(`{"do": "speed", "speed": %d}`, roundSpeed)))
		if err != nil {
			return err
		}
		return response.Body.Close()
	})

	_, err = run.Run(s, run.Options{
		Seed: 1, Watched: true, Operator: web, Interrupt: ctx.Done(),
		Wrap: func(port bus.Port) bus.Port { return &stopwatch{Port: port, cycles: cycles} },
		Observers: []func(local.Message){web.See, func(m local.Message) {
			if m.Time >= roundLength {
				end()
			}
		}},
	})
	end()
	return errors.Join(err, browsers.Wait())
}

// pollAsBrowser makes the requests that the console's page does, on a connection of its own.
func pollAsBrowser(ctx context.Context, url string) error {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()

	var had, now struct{ Entries, Samples int }
	err := fetch(client, url+"api/scene", nil)
	for ; err == nil && ctx.Err() == nil; time.Sleep(msgs.Cycle) {
		if err = fetch(client, url+"api/frame", &now); err == nil && now != had {
			since := fmt.Sprintf("entries=%d&samples=%d", had.Entries, had.Samples)
			err = fetch(client, url+"api/history?"+since, nil)
			had = now
		}
	}
	return err
}

// fetch reads the whole response to a GET, and decodes its JSON unless into is nil.
func fetch(client *http.Client, url string, into any) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	switch {
	case err == nil && response.StatusCode != http.StatusOK:
		return fmt.Errorf("the console answers %s", body)
	case err == nil && into != nil:
		return json.Unmarshal(body, into)
	default:
		return err
	}
}

// TimeReplay records a long run of the whole stack. It then times the requests by which the replay
// page opens the recording and seeks in it.
func (c Console) TimeReplay() (_ *Report, err error) {
	file, err := os.CreateTemp("", "*.milou")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	if err := c.record(file); err != nil {
		return nil, err
	}

	began := time.Now()
	run, err := replay.Open(file.Name(), func(float64) {})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	web, err := server.Listen(server.Options{Address: "127.0.0.1:0"})
	if err != nil {
		return nil, err
	}
	defer web.Close()
	web.Serve(console.Page(console.Replay(run)))

	for _, route := range []string{"scene", "history", "frame?t=0"} {
		err = errors.Join(err, fetch(http.DefaultClient, web.URL+"api/"+route, nil))
	}
	opening := time.Since(began)

	const seeks = 200
	var worst time.Duration
	for i := range seeks {
		began = time.Now()
		t := run.Length.Seconds() * float64(i) / seeks
		err = errors.Join(err, fetch(http.DefaultClient, fmt.Sprintf("%sapi/frame?t=%f", web.URL, t), nil))
		worst = max(worst, time.Since(began))
	}

	size, _ := file.Seek(0, io.SeekEnd) // an error would have shown in writing the file
	report := newReport("Opening is up to the page's first frame, without the browser's own work.",
		metric{name: "megabytes", heading: "size", print: asMean("%.0f MB")},
		metric{name: "entries", heading: "entries of its log", print: asMean("%.0f")},
		metric{name: "opening", heading: "opens in", print: asMean("%.2f s")},
		metric{name: "worst_seek", heading: "worst seek", print: asMean("%.3f s")})
	report.addFigures(text.Span(run.Length), "replay", 1,
		float64(size)/1e6, float64(len(run.History.Entries)), opening.Seconds(), worst.Seconds())
	return report, err
}

func (c Console) record(out io.Writer) error {
	s, scene, err := busyDay(c.Length)
	if err != nil {
		return err
	}

	minutes, recorder := 0, replay.NewRecorder(out, scene, 1)
	_, err = run.Run(s, run.Options{
		Seed: 1, Watched: true, Until: c.Length,
		Observers: []func(local.Message){recorder.See, func(m local.Message) {
			if int(m.Time.Minutes()) > minutes {
				minutes++
				c.Progress(minutes, int(c.Length.Minutes()))
			}
		}},
	})
	return errors.Join(err, recorder.Close())
}
