package rolling

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func join(t *testing.T, files Files) *replay.Run {
	t.Helper()
	opened := must(replay.Join(files.Paths(), func(float64) {}))
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

const crowded = `
site:
  bounds: [0, 0, 9, 4]
  walls: [[0, 0, 9, 0], [0, 4, 9, 4]]
  places: {West: {at: [1, 2]}, East: {at: [8, 2]}}
  timezone: Europe/Paris
starts: 2027-03-26 02:59:55
robots: [{model: turtlebot4, start: [4, 2, 0]}]
missions:
  - {name: small, deadline: 14s, task: {goto: West}}
  - {name: great, importance: 5, deadline: 25s, task: {goto: East}}
world: {events: [{at: 3s, stop: true}, {at: 6s, stop: false}]}
`

func TestThinnedFilesTellWhatAFullRecordingDoes(t *testing.T) {
	s := must(load.Parse("s.yaml", []byte(crowded))).Scenario
	state, scene := t.TempDir(), telemetry.NewSimulatedScene("s.yaml", s)
	var full bytes.Buffer
	r := Start(state, Retention{}, scene, s.Site.TimeZone, zap.NewNop())
	all := replay.NewRecorder(&full, scene, 1)
	next := 4 * time.Second
	split := func(m local.Message) {
		if m.Time >= next {
			next += 4 * time.Second
			r.disk.wantsFile.Store(true)
		}
	}
	observers := []func(local.Message){split, r.See, all.See}
	must(run.Run(s, run.Options{Seed: 1, Watched: true, Observers: observers}))
	path := filepath.Join(t.TempDir(), "full.milou")
	if r.Close() != nil || all.Close() != nil || os.WriteFile(path, full.Bytes(), 0o600) != nil {
		t.Fatal("cannot record")
	}

	files := must(List(state))
	whole, joined := join(t, Files{{Path: path}}), join(t, files)
	got, want := must(json.Marshal(joined.History.Entries)), must(json.Marshal(whole.History.Entries))
	if len(files) < 4 || !bytes.Equal(got, want) || !bytes.Contains(got, []byte("small: expired")) {
		t.Errorf("%d files have the log\n%s\n%s", len(files), got, want)
	}

	// The second file stands alone, and begins with the stop latched.
	alone := join(t, files[1:2])
	a, b := must(alone.Frame(0)).Robots[0], must(whole.Frame(4 * time.Second)).Robots[0]
	if !a.Stopped || len(a.Desires) != 2 || len(a.Hits) < 100 ||
		math.Abs(float64(a.Desires[0].Due+4-b.Desires[0].Due)) > 0.01 {
		t.Errorf("it begins with %+v\nand not %+v", a.Mind, b.Mind)
	}
	for at := time.Second; at < whole.Length; at += time.Second {
		a, b := must(joined.Frame(at)).Robots[0], must(whole.Frame(at)).Robots[0]
		if a.Step != b.Step || math.Abs(float64(a.Pose[0]-b.Pose[0])) > 0.2 {
			t.Errorf("at %v it is at %v for %q, and not at %v for %q", at, a.Pose, a.Step, b.Pose, b.Step)
		}
	}

	three := must(files.Find(must(calendar.ParseMoment("3am"))))
	var told strings.Builder
	_ = must(joined.Explain(replay.Question{})).Print(&told)
	if at := joined.Time(three.At); at != 5*time.Second ||
		!strings.Contains(told.String(), "2027-03-26 02:59:58  the emergency stop is latched") {
		t.Errorf("3 o'clock is at %v of\n%s", at, &told)
	}
}

// service stands for a running service. Its bus's clock is like that of ROS 2.
type service struct {
	*Recorder
	bus  time.Duration
	wall time.Time
	logs *observer.ObservedLogs
	room atomic.Int64
}

var (
	paris = must(time.LoadLocation("Europe/Paris"))
	porch = &telemetry.Scene{Title: "porch", Robots: []telemetry.Robot{{Name: "milou"}}}
)

// prepare returns a service whose disk does not answer until it is run.
func prepare(state string, keep Retention, wall string) *service {
	core, logs := observer.New(zap.InfoLevel)
	s := &service{bus: 1.8e18, wall: must(time.ParseInLocation(calendar.Layout, wall, paris)), logs: logs}
	s.Recorder = newRecorder(state, keep, porch, paris, zap.New(core))
	s.room.Store(math.MaxInt64)
	s.disk.free = func(string) int64 { return s.room.Load() }
	return s
}

func serve(state string, keep Retention, wall string) *service {
	s := prepare(state, keep, wall)
	go s.disk.run()
	return s
}

// step lets time pass, and publishes a decision that is named by the time of day.
func (s *service) step(by time.Duration) {
	publish := func(topic bus.Endpoint, body any) {
		s.See(local.Message{Time: s.bus, Endpoint: topic, Kind: local.Publication, Body: body})
	}
	publish(bus.Endpoint(msgs.TimeOfDayTopic), msgs.TimeOfDay{Seconds: calendar.Seconds(s.wall)})
	publish(bus.Endpoint(msgs.DecisionTopic), msgs.Decision{Mission: s.wall.Format("Jan 2 15:04 MST")})
	s.bus, s.wall = s.bus+by, s.wall.Add(by)
}

// pass steps by minutes, at the pace of the disk.
func (s *service) pass(span time.Duration) *service {
	for range span / time.Minute {
		s.step(time.Minute)
		for len(s.disk.queue) > 0 {
			runtime.Gosched()
		}
	}
	return s
}

func (s *service) end(t *testing.T) {
	t.Helper()
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
}

// decidedAt returns the name of the last decision by a time that is typed, or an error's text.
func decidedAt(t *testing.T, state, typed string) string {
	t.Helper()
	files := must(List(state))
	moment, err := files.Find(must(calendar.ParseMoment(typed)))
	if err != nil {
		return err.Error()
	}
	opened := join(t, files.Around(moment, Reach{Before: time.Hour}))
	return must(opened.Explain(replay.Question{At: new(opened.Time(moment.At))})).Entries[0].Mission
}

func TestATimeOfDayIsFoundAcrossRestartsAndChangesOfTheClock(t *testing.T) {
	state := t.TempDir()
	serve(state, Retention{}, "2027-03-27 02:50").pass(20 * time.Minute).end(t)
	s := serve(state, Retention{}, "1970-01-01 12:00").pass(3 * time.Minute)
	s.wall = time.Date(2027, 3, 28, 1, 50, 0, 0, paris) // a time server has set it; summer begins at 02:00
	s.pass(20 * time.Minute).end(t)
	serve(state, Retention{}, "2027-03-28 03:15").pass(5 * time.Minute).end(t)

	for typed, want := range map[string]string{
		"03:00":                "Mar 28 03:00 CEST",
		"1:59:30":              "Mar 28 01:59 CET",
		"02:55":                "Mar 27 02:55 CET",
		"2027-03-27 03:00":     "Mar 27 03:00 CET",
		"2027-03-27 03:04:30":  "Mar 27 03:04 CET",
		"2027-03-28T01:17:00Z": "Mar 28 03:17 CEST",
		"12:01":                "Jan 1 12:01 CET",
		"03:12":                "2027-03-28 01:50:00 to 03:09:00 and 2027-03-28 03:15:00 to 03:19:00",
	} {
		if got := decidedAt(t, state, typed); !strings.HasSuffix(got, want) {
			t.Errorf("at %s: %s", typed, got)
		}
	}

	files := must(List(state))
	log := string(must(json.Marshal(join(t, files.Around(files.Last(), Reach{Before: time.Hour})).History)))
	if strings.Count(log, "the recording resumes") != 1 || !strings.Contains(log, "resumes after 6 min") {
		t.Error(log)
	}
}

func TestTheOldestFilesGoByHoursAndByBytes(t *testing.T) {
	state := t.TempDir()
	stranger := filepath.Join(state, Folder, "kept.milou")
	serve(state, Retention{Hours: 1}, "2027-03-01 00:00").pass(50 * time.Minute).end(t)
	must(0, os.WriteFile(stranger, nil, 0o600))
	serve(state, Retention{Hours: 1}, "2027-03-20 00:00").pass(40 * time.Minute).end(t)
	if got := must(List(state)).Spans(); !strings.HasPrefix(got, "2027-03-01 00:15:00 to 00:49:00 and") {
		t.Error("the recording has", got)
	}

	const limit = 400_000
	s := serve(state, Retention{Bytes: limit}, "2027-03-21 00:00")
	random := rand.NewChaCha8([32]byte{})
	for range 100 {
		noise := make([]byte, 5000)
		_, _ = random.Read(noise)
		s.See(local.Message{Time: s.bus, Body: msgs.WorldEvent{Text: hex.EncodeToString(noise)}})
		s.pass(time.Minute)
	}
	s.end(t)
	total := int64(0)
	for _, f := range must(List(state)) {
		total += f.Bytes
	}
	if _, err := os.Stat(stranger); err != nil || total > limit || total < limit/2 {
		t.Errorf("%d bytes are kept, and of another's file: %v", total, err)
	}
}

func TestADiskThatHangsHoldsUpNothingAndLeavesAGap(t *testing.T) {
	state := t.TempDir()
	s := prepare(state, Retention{}, "2027-03-26 03:00")
	for range 12_000 {
		s.step(50 * time.Millisecond)
	}
	go s.disk.run()
	s.pass(3 * time.Minute).end(t)
	got := must(List(state)).Spans()
	if !strings.HasPrefix(got, "2027-03-26 03:00:00 to 03:06:49 and 2027-03-26 03:1") {
		t.Error("the recording has", got)
	}
}

func TestAFullDiskPausesTheRecordingAndKeepsItsLastHour(t *testing.T) {
	state := t.TempDir()
	s := serve(state, Retention{}, "2027-03-26 00:00").pass(110 * time.Minute)
	s.room.Store(reserveBytes - 1)
	s.pass(30 * time.Minute)
	s.room.Store(reserveBytes)
	s.pass(10 * time.Minute).end(t)

	got, said := must(List(state)).Spans(), s.logs.All()
	if !strings.HasPrefix(got, "2027-03-26 00:45:00 to 01:59:00 and 2027-03-26 02:2") || len(said) != 2 ||
		!strings.Contains(said[0].Message, "200 MB free") || !strings.Contains(said[1].Message, "resumes") {
		t.Error("the recording has", got, said)
	}
}

func TestACrashLosesOnlyTheEnd(t *testing.T) {
	state := t.TempDir()
	serve(state, Retention{}, "2027-03-26 03:00").pass(14 * time.Minute).end(t)
	file := must(List(state))[0]
	must(0, os.Truncate(file.Path, file.Bytes*2/3))
	must(0, os.WriteFile(filepath.Join(state, Folder, fileName(2, time.Unix(0, 0))), nil, 0o600))
	serve(state, Retention{}, "2027-03-26 03:20").pass(5 * time.Minute).end(t)

	before, after := decidedAt(t, state, "03:05"), decidedAt(t, state, "03:21")
	if before != "Mar 26 03:05 CET" || after != "Mar 26 03:21 CET" {
		t.Error(before, after)
	}
}
