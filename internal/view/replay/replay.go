// Package replay records a run together with its scene and telemetry, and opens such a recording to
// replay or explain it. It only watches the bus, and knows no page.
package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// summaryVersion must change whenever the telemetry that is made from the same messages changes. A
// summary of any other version is rebuilt from the messages.
const summaryVersion = 1

// summary is stored in the recording's index, so that a replay opens without reading every message.
type summary struct {
	Version int               `cbor:"Version"`
	Scene   *telemetry.Scene  `cbor:"Scene"`
	History telemetry.History `cbor:"History"`
}

// Recorder writes a recording, which starts with its scene and ends with a summary.
type Recorder struct {
	writer    *recording.Writer
	scene     *telemetry.Scene
	telemetry *telemetry.Collector
}

// NewRecorder starts a recording.
func NewRecorder(out io.Writer, scene *telemetry.Scene, seed uint64) *Recorder {
	r := &Recorder{recording.NewWriter(out, scene.Title, seed), scene, telemetry.New(scene.Names(), 0)}
	r.writer.See(local.Message{
		From: "scenario", Endpoint: bus.Endpoint(telemetry.SceneTopic), Kind: local.Publication, Body: scene,
	})
	return r
}

// See records a message.
func (r *Recorder) See(m local.Message) {
	r.writer.See(m)
	r.telemetry.See(m)
}

// Close ends the recording.
func (r *Recorder) Close() error {
	encoded, err := cbor.Marshal(summary{summaryVersion, r.scene, r.telemetry.History})
	return errors.Join(err, r.writer.Close(encoded))
}

// Run is an open recording.
type Run struct {
	Scene   *telemetry.Scene
	History telemetry.History
	Length  time.Duration

	// Flaw says why the recording stops short, if it does.
	Flaw string

	file    *os.File
	archive *recording.Archive
}

// Open opens a recording. If it has no usable summary, every message is read, and progress is called
// with the share that is done.
func Open(path string, progress func(done float64)) (*Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &yamlfile.Problem{File: path, Message: fmt.Sprint("cannot open it: ", yamlfile.Cause(err))}
	}

	r := &Run{file: file}
	if err = r.open(progress); errors.Is(err, recording.ErrNotRecording) {
		err = fmt.Errorf(`this is %w; make one with "milou sim SCENARIO --record FILE"`, err)
	}
	if err != nil {
		return nil, errors.Join(&yamlfile.Problem{File: path, Message: err.Error()}, file.Close())
	}
	return r, nil
}

func (r *Run) open(progress func(float64)) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	if r.archive, err = recording.Open(io.NewSectionReader(r.file, 0, info.Size())); err != nil {
		return err
	}

	var kept summary
	if recording.Long.Unmarshal(r.archive.Summary, &kept) == nil && kept.Version == summaryVersion {
		r.Scene, r.History = kept.Scene, kept.History
	} else {
		r.scan(progress)
	}
	r.Length = r.archive.Length
	if r.Scene == nil || len(r.Scene.Robots) == 0 {
		return errors.New(cmp.Or(r.Flaw, "the recording does not start with its site") + "; record the run again")
	}
	return nil
}

// scan rebuilds the scene and the history from the messages.
func (r *Run) scan(progress func(float64)) {
	known := []recording.Body{
		recording.On(telemetry.SceneTopic), recording.On(telemetry.VerdictTopic),
		recording.Of[msgs.AmendRequest](msgs.AmendService.Type, local.Request),
	}
	for _, source := range telemetry.Sources(0) {
		if !slices.Contains([]string{msgs.ScanTopic.Name, msgs.PreferenceTopic.Name}, source.Name) {
			known = append(known, source.Body)
		}
	}

	var c *telemetry.Collector
	var reported float64
	err := r.archive.Scan(func(e recording.Entry, done float64) {
		m, _ := e.Message(known) // the chunk's checksum has held, so the entry is as it was written
		if scene, is := m.Body.(telemetry.Scene); is && c == nil && len(scene.Robots) > 0 {
			r.Scene = &scene
			c = telemetry.New(scene.Names(), 0)
		} else if c != nil {
			c.See(m)
		}
		if done > reported {
			reported = done
			progress(done)
		}
	})

	if c != nil {
		r.History = c.History
	}
	if err != nil {
		r.Flaw = err.Error()
	} else if r.archive.CutOff {
		r.Flaw = "the recording's end is cut off"
	}
}

// Frame returns the run as it was at a time.
func (r *Run) Frame(t time.Duration) (telemetry.Frame, error) {
	state, err := r.state(t)
	return state.Frame(r.Scene), err
}

// Changes returns what a robot had learned of the map by a time.
func (r *Run) Changes(t time.Duration, robot int) (telemetry.Changes, error) {
	state, err := r.state(t)
	return state.Changes(robot), err
}

func (r *Run) state(t time.Duration) (telemetry.State, error) {
	sonars := 0
	for _, robot := range r.Scene.Robots {
		sonars = max(sonars, len(robot.Sonars))
	}
	bodies := map[string][]recording.Body{}
	for _, source := range telemetry.StateSources(sonars) {
		bodies[source.Name] = []recording.Body{source.Body}
	}

	t = min(max(t, 0), r.Length)
	last := map[[2]string]recording.Entry{}
	var entries []recording.Entry
	err := r.archive.At(t, func(topic string) bool { return bodies[topic] != nil }, func(e recording.Entry) {
		if e.Name == msgs.LiftTopic.Name { // all lifts share it, so its last message is not enough
			entries = append(entries, e)
		} else {
			last[[2]string{e.From, e.Name}] = e
		}
	})

	entries = slices.AppendSeq(entries, maps.Values(last))
	slices.SortStableFunc(entries, func(a, b recording.Entry) int { return cmp.Compare(a.Time, b.Time) })
	state := telemetry.NewState(r.Scene.Names(), 0)
	for _, e := range entries {
		m, decodeErr := e.Message(bodies[e.Name])
		state.See(m)
		err = cmp.Or(err, decodeErr)
	}
	state.Now = t
	return state, err
}

// Close closes the file.
func (r *Run) Close() error { return r.file.Close() }
