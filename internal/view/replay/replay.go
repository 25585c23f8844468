// Package replay records a run together with its scene and telemetry, and opens such a recording to
// replay or explain it. It only watches the bus, and knows no page.
package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// summaryVersion must change whenever the telemetry that is made from the same messages changes. A
// summary of any other version is rebuilt from the messages.
const summaryVersion = 2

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
	telemetry *collector
}

// NewRecorder starts a recording.
func NewRecorder(out io.Writer, scene *telemetry.Scene, seed uint64) *Recorder {
	r := &Recorder{recording.NewWriter(out, scene.Title, seed), scene, newCollector(scene)}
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

// Run is an open recording, or several files of a rolling recording that follow each other.
type Run struct {
	Scene   *telemetry.Scene
	History telemetry.History
	Length  time.Duration

	// Focus is the time at which a replay opens.
	Focus time.Duration

	// Flaw says why the recording stops short, if it does.
	Flaw string

	parts []*part // in order of time
}

// Open opens a recording. If it has no usable summary, every message is read, and progress is called
// with the share that is done.
func Open(path string, progress func(done float64)) (*Run, error) {
	return Join([]string{path}, progress)
}

// Join opens files of a rolling recording as one run. They must be in order of time, and of the same robots.
// The scene is that of the first.
func Join(paths []string, progress func(done float64)) (*Run, error) {
	r := &Run{}
	for _, path := range paths {
		p, err := openPart(path)
		if errors.Is(err, recording.ErrNotRecording) {
			err = fmt.Errorf(`this is %w; make one with "milou sim SCENARIO --record FILE"`, err)
		}
		if err != nil {
			return nil, errors.Join(&yamlfile.Problem{File: path, Message: err.Error()}, r.Close())
		}
		r.add(p)
	}

	var kept summary
	if recording.Long.Unmarshal(r.parts[0].Summary, &kept) == nil && kept.Version == summaryVersion {
		r.Scene, r.History = kept.Scene, kept.History
	} else {
		r.scan(progress)
	}
	r.History.MarkOutcomes()
	last := r.parts[len(r.parts)-1]
	r.Length = last.runTime(last.Length)
	if r.Scene == nil || len(r.Scene.Robots) == 0 {
		why := cmp.Or(r.Flaw, "the recording does not start with its site") + "; record the run again"
		return nil, errors.Join(&yamlfile.Problem{File: paths[0], Message: why}, r.Close())
	}
	return r, nil
}

// scan rebuilds the scene and the history from the messages.
func (r *Run) scan(progress func(float64)) {
	known := []recording.Body{
		recording.On(telemetry.SceneTopic), recording.On(telemetry.VerdictTopic),
		recording.Of[msgs.AmendRequest](msgs.AmendService.Type, local.Request),
	}
	onlyDrawn := []string{msgs.ScanTopic.Name, msgs.PreferenceTopic.Name, msgs.PlanTopic.Name}
	for _, source := range telemetry.Sources(0) {
		if !slices.Contains(onlyDrawn, source.Name) {
			known = append(known, source.Body)
		}
	}

	var c *collector
	var reported float64
	for i, p := range r.parts {
		if c != nil && !p.Part.Continues {
			r.logBreak(c, i)
		}
		err := p.Scan(func(e recording.Entry, done float64) {
			m, _ := e.Message(known) // the chunk's checksum has held, so the entry is as it was written
			m.Time = p.runTime(m.Time)
			if scene, is := m.Body.(telemetry.Scene); is && c == nil && len(scene.Robots) > 0 {
				r.Scene = &scene
				c = newCollector(&scene)
			} else if c != nil {
				c.See(m)
			}
			if all := (float64(i) + done) / float64(len(r.parts)); all > reported {
				reported = all
				progress(all)
			}
		})

		if err != nil {
			r.Flaw = err.Error()
		} else if p.CutOff && p.Part == nil { // a rolling recording's last file has no end yet
			r.Flaw = "the recording's end is cut off"
		}
	}
	if c != nil {
		r.History = c.History
	}
}

// logBreak logs that nothing was recorded for a while before a part, as when the program was restarted.
func (r *Run) logBreak(c *collector, part int) {
	before, start := r.parts[part-1], r.parts[part].start
	gap := text.Span(start - before.runTime(before.Length))
	c.See(local.Message{Time: start, Body: msgs.WorldEvent{Text: "the recording resumes after " + gap}})
	c.See(local.Message{Time: start, Body: msgs.AmendRequest{}}) // any run that was closing is over
}

// Frame returns the run as it was at a time. A robot that is planning the route for a decision has that
// route.
func (r *Run) Frame(t time.Duration) (telemetry.Frame, error) {
	state, err := r.state(t)
	frame := state.Frame(r.Scene)
	return frame, cmp.Or(err, r.anticipateRoutes(&frame))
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
	p := r.partAt(t)
	last := map[[2]string]recording.Entry{}
	var entries []recording.Entry
	wanted := func(topic string) bool { return bodies[topic] != nil }
	err := p.At(t+p.origin(), wanted, func(e recording.Entry) {
		if e.Name == msgs.LiftTopic.Name { // all lifts share it, so its last message is not enough
			entries = append(entries, e)
		} else {
			last[[2]string{e.From, e.Name}] = e
		}
	})

	entries = slices.AppendSeq(entries, maps.Values(last))
	slices.SortStableFunc(entries, func(a, b recording.Entry) int { return cmp.Compare(a.Time, b.Time) })
	state := telemetry.NewState(r.Scene.Names(), p.origin())
	for _, e := range entries {
		m, decodeErr := e.Message(bodies[e.Name])
		state.See(m)
		err = cmp.Or(err, decodeErr)
	}
	state.Now = t
	return state, err
}

// Close closes the files.
func (r *Run) Close() (err error) {
	for _, p := range r.parts {
		err = errors.Join(err, p.file.Close())
	}
	return err
}
