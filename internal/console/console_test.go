package console_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/api/service"
	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// ask makes a request: a GET, or a POST if there is a body. Headers are given as alternating names and
// values.
func ask(t *testing.T, url, body string, headers ...string) (status int, text string) {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	read, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	return response.StatusCode, string(read)
}

const hall = `
site:
  bounds: [0, 0, 10, 4]
  walls: [[0, 0, 10, 0], [0, 4, 10, 4], [5, 0, 5, 1.4], [5, 2.6, 5, 4]]
  places: {Near: {at: [3, 3]}, Far: {at: [8, 2]}}
  doors: {d: {from: [5, 1.4], to: [5, 2.6]}}
robots: [{model: turtlebot4, start: [1, 2, 0]}]
`

type operator struct {
	*testing.T
	root string
	end  func() *run.Result
}

func operate(t *testing.T, text string) operator {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s := file.Scenario
	web, err := service.Start(service.Options{
		Config: config.Config{Server: server.Options{Address: "0"}}, Site: s.Site, Pace: console.NewPace(),
		Scene: telemetry.NewScene("s.yaml", s.Site, s.Robots()),
	})
	if err != nil {
		t.Fatal(err)
	}

	interrupt, results := make(chan struct{}), make(chan *run.Result)
	go func() {
		result, _ := run.Run(s, run.Options{
			Seed: 1, Watched: true, Operator: web, Interrupt: interrupt, Observers: []func(local.Message){web.See},
		})
		_ = web.Close()
		results <- result
	}()
	o := operator{t, web.Server.URL, sync.OnceValue(func() *run.Result { close(interrupt); return <-results })}
	t.Cleanup(func() { o.end() })
	o.order(`"do": "speed", "speed": 100`, "")
	return o
}

func (o operator) order(fields, want string) {
	o.Helper()
	status, got := ask(o.T, o.root+"api/order", "{"+fields+"}")
	if !strings.Contains(got, want) || want == "" && status != 200 {
		o.Fatalf("%s: %s", fields, got)
	}
}

// until returns the first robot's part of the first frame for which holds is true.
func (o operator) until(holds func(*telemetry.Frame, *telemetry.RobotFrame) bool) *telemetry.RobotFrame {
	o.Helper()
	var text string
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(5 * time.Millisecond) {
		var f telemetry.Frame
		_, text = ask(o.T, o.root+"api/frame", "")
		if json.Unmarshal([]byte(text), &f) == nil && holds(&f, &f.Robots[0]) {
			return &f.Robots[0]
		}
	}
	o.Fatal("it never came; the last frame is", text)
	return nil
}

func TestAnOperatorSetsTheMode(t *testing.T) {
	o := operate(t, hall)
	o.order(`"do": "mode", "mode": "panic"`, "unknown mode")
	o.order(`"do": "mode", "mode": "evacuate"`, "the mode is evacuate")
	o.until(func(_ *telemetry.Frame, r *telemetry.RobotFrame) bool { return r.Mode == "evacuate" })
	o.order(`"do": "mode", "mode": "work"`, "the mode is work")
	o.until(func(_ *telemetry.Frame, r *telemetry.RobotFrame) bool { return r.Mode == "" })
}

func TestAnOperatorSendsChangesStopsAndMeddles(t *testing.T) {
	o := operate(t, hall)
	type (
		frame = telemetry.Frame
		robot = telemetry.RobotFrame
	)
	o.until(func(f *frame, _ *robot) bool { return f.World != nil })

	o.order(`"do": "shut", "door": "d"`, "door d shuts")
	o.order(`"do": "box", "x": 2, "y": 0.6`, "a box is put down")
	o.order(`"do": "stop"`, "")
	o.until(func(f *frame, r *robot) bool { return r.Stopped && len(f.World.Obstacles) == 1 })

	o.order(`"do": "pause"`, "")
	o.order(`"do": "send", "place": "Far", "importance": 2, "deadline": "1 s"`, "mission Far trip is sent")
	o.order(`"do": "send", "place": "Far"`, "mission Far trip 2 is sent")
	sent := o.until(func(_ *frame, r *robot) bool {
		return len(r.Desires) > 0 && r.Desires[len(r.Desires)-1].Name == "Far trip 2"
	})
	id := sent.Desires[len(sent.Desires)-1].ID
	o.order(`"do": "amend", "mission": "`+id+`", "importance": 7, "deadline": "9h"`, "is changed")
	o.order(`"do": "resume"`, "")
	held := o.until(func(_ *frame, r *robot) bool {
		return len(r.Desires) == 1 && r.Desires[0].Importance == 7
	})
	if held.Pose[0] > 1.05 {
		t.Errorf("it has moved while it was stopped: %v", held.Pose)
	}

	o.order(`"do": "release"`, "")
	o.until(func(_ *frame, r *robot) bool { return len(r.ShutDoors) == 1 && len(r.Preference.Grades) > 0 })
	o.order(`"do": "cancel", "mission": "`+held.Desires[0].ID+`"`, "is cancelled")
	o.order(`"do": "send", "x": 2, "y": 3`, "mission (2, 3) trip is sent")
	o.until(func(_ *frame, r *robot) bool { return r.Pending == 0 && r.Pose[1] > 2.6 })

	statuses := ""
	for _, m := range o.end().Missions {
		statuses += m.Status + " "
	}
	if statuses != "expired cancelled "+msgs.MissionAchieved+" " {
		t.Error(statuses)
	}
}

func TestBadOrdersAreRefusedWithAReason(t *testing.T) {
	o := operate(t, hall)
	o.until(func(f *telemetry.Frame, _ *telemetry.RobotFrame) bool { return f.World != nil })
	for fields, want := range map[string]string{
		`"do": "send", "place": "Farr"`:                    "did you mean",
		`"do": "send", "x": 99`:                            "out of bounds",
		`"do": "send", "place": "Far", "deadline": "soon"`: "as in 90s",
		`"do": "cancel", "mission": "m"`:                   "no mission has",
		`"do": "send", "place": "Far", "importance": -1`:   "from 0 to 1000000",
		`"do": "shut", "door": "e"`:                        "unknown door",
		`"do": "send", "place": "Far", "robot": "r2"`:      "unknown robot",
		`"do": "speed", "speed": 0`:                        "from 0.1 to 100",
		`"do": "box", "x": -5`:                             "outside the site",
		`"do": "fly"`:                                      "no order",
		`"go": 1`:                                          "cannot be read",
	} {
		o.order(fields, want)
	}
	_, got := ask(t, o.root+"api/order", `{"do": "stop"}`, "Content-Type", "text/plain")
	if !strings.Contains(got, "application/json") {
		t.Error(got)
	}
	if missions := o.end().Missions; len(missions) > 0 {
		t.Error(missions)
	}
}

func TestBrowsersThatReadNothingDoNotHoldUpTheRobot(t *testing.T) {
	o := operate(t, hall+"missions: [{task: {goto: Far}}]")
	for range 10 {
		dead, err := net.Dial("tcp", strings.Trim(o.root, "htp:/"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = dead.Close() })
		go fmt.Fprint(dead, strings.Repeat("GET /api/frame HTTP/1.1\r\nHost: localhost\r\n\r\n", 5000))
	}

	o.until(func(f *telemetry.Frame, r *telemetry.RobotFrame) bool { return f.Time > 1 && r.Pending == 0 })
	if result := o.end(); !result.Succeeded() {
		t.Errorf("%+v", result)
	}
}
