// Package replay records a run so that it can be looked back on, and opens such a recording.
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

// summaryVersion changes with what a chronicle makes of the messages. A summary of any other is made again.
const summaryVersion = 1

type summary struct {
	Version int               `cbor:"Version"`
	Scene   *telemetry.Scene  `cbor:"Scene"`
	History telemetry.History `cbor:"History"`
}

// Recorder writes a recording, which starts with its scene and ends with a summary.
type Recorder struct {
	writer    *recording.Writer
	scene     *telemetry.Scene
	chronicle *telemetry.Chronicle
}

// NewRecorder starts on one.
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
	r.chronicle.See(m)
}

// Close ends the recording.
func (r *Recorder) Close() error {
	encoded, err := cbor.Marshal(summary{summaryVersion, r.scene, r.chronicle.History})
	return errors.Join(err, r.writer.Close(encoded))
}

// Run is a recording that is open.
type Run struct {
	Scene   *telemetry.Scene
	History telemetry.History
	Length  time.Duration

	// Flaw says why the recording stops short, if it does.
	Flaw string

	file    *os.File
	archive *recording.Archive
}

// Open opens a recording. One with no summary is read through, with progress told as a share.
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
	if r.Length = r.archive.Length; r.Scene == nil || len(r.Scene.Robots) == 0 {
		return errors.New(cmp.Or(r.Flaw, "the recording does not start with its site") + "; record the run again")
	}
	return nil
}

// scan makes the summary from the messages.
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

	var c *telemetry.Chronicle
	var told float64
	err := r.archive.Scan(func(e recording.Entry, done float64) {
		m, _ := e.Message(known) // the checksum has held, so it is as whole as it was written
		if scene, is := m.Body.(telemetry.Scene); is && c == nil && len(scene.Robots) > 0 {
			r.Scene, c = &scene, telemetry.New(scene.Names(), 0)
		} else if c != nil {
			c.See(m)
		}
		if done > told {
			told = done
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
	err := r.archive.At(t, func(topic string) bool { return bodies[topic] != nil },
		func(e recording.Entry) { last[[2]string{e.From, e.Name}] = e })

	entries := slices.SortedFunc(maps.Values(last), func(a, b recording.Entry) int {
		return cmp.Compare(a.Time, b.Time)
	})
	state := telemetry.NewState(r.Scene.Names(), 0)
	for _, e := range entries {
		m, flaw := e.Message(bodies[e.Name])
		state.See(m)
		err = cmp.Or(err, flaw)
	}
	state.Now = t
	return state.Frame(r.Scene), err
}

// Close closes the file.
func (r *Run) Close() error { return r.file.Close() }
