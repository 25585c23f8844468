// Package rolling records the last hours of a running service, in a state folder, and finds a time of day in
// them. Each file is a recording that stands alone, thinned to what a replay shows. The package only watches
// the bus, and never makes it wait for a disk.
package rolling

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Folder is the recording's folder within a state folder.
	Folder = "recordings"

	// DefaultHours bounds a recording, and reaches from Friday night to Monday morning. It counts time that
	// was recorded, so neither a wrong clock nor a holiday deletes anything.
	DefaultHours = 72

	// DefaultBytes bounds a recording's size.
	DefaultBytes = 500_000_000

	// fileSpan is the time that one file holds.
	fileSpan = 15 * time.Minute

	// clockSlack is how far the time of day may drift from the bus's clock within a file.
	clockSlack = 2 * time.Second

	// maxQueued is how many messages may wait for the disk: some minutes of one robot.
	maxQueued = 1 << 13

	// closeTimeout is how long Close waits for the disk.
	closeTimeout = 5 * time.Second
)

// Retention says how much a recording keeps. Zero stands for the default.
type Retention struct {
	Hours float64
	Bytes int64
}

// Recorder makes a rolling recording. Its methods must be called on one goroutine.
type Recorder struct {
	scene   *telemetry.Scene
	zone    *time.Location
	thinner *thinner
	disk    *disk

	now   time.Duration
	zero  time.Time       // the time of day at which the bus's clock read 0; the zero time until that is known
	early []local.Message // the events that came before that was known
	heard *time.Duration  // the time of the first message

	part  *recording.Part // of the current file; nil if the next message needs a new one
	whole bool            // nothing has been lost since the last file began
}

// Start starts a recording in a state folder. The zone is the site's. Any trouble with the disk goes to the
// log, from another goroutine, and the recording resumes when it has passed.
func Start(
	state string, keep Retention, scene *telemetry.Scene, zone *time.Location, log *zap.Logger,
) *Recorder {
	r := newRecorder(state, keep, scene, zone, log)
	go r.disk.run()
	return r
}

func newRecorder(
	state string, keep Retention, scene *telemetry.Scene, zone *time.Location, log *zap.Logger,
) *Recorder {
	keep = Retention{cmp.Or(keep.Hours, DefaultHours), cmp.Or(keep.Bytes, DefaultBytes)}
	r := &Recorder{disk: newDisk(filepath.Join(state, Folder), keep, log)}
	r.thinner = newThinner(r.write)
	r.SetScene(scene, zone)
	return r
}

// SetScene changes the site, from a new file on. A nil zone is UTC.
func (r *Recorder) SetScene(scene *telemetry.Scene, zone *time.Location) {
	r.scene, r.zone, r.part = scene, cmp.Or(zone, time.UTC), nil
}

// See records a message, if a replay needs it. It never blocks. It must be given the messages of
// telemetry.Sources and of msgs.TimeOfDayTopic, and may be given any others.
func (r *Recorder) See(m local.Message) {
	if r.heard == nil {
		r.heard, r.now = new(m.Time), m.Time
	}
	if m.Time < r.now-clockSlack { // a simulator has started again
		r.thinner, r.now, r.heard = newThinner(r.write), m.Time, new(m.Time)
		r.zero, r.part, r.whole = time.Time{}, nil, false
	}
	r.now = max(r.now, m.Time)
	m.Time = r.now

	if reading, is := m.Body.(msgs.TimeOfDay); is {
		r.setClock(calendar.Time(reading.Seconds, time.UTC))
	} else if r.zero.IsZero() && r.now-*r.heard > clockSlack { // nobody tells the time
		r.setClock(time.Now())
	}
	if !r.zero.IsZero() && r.needsFile() {
		r.beginFile()
	}
	r.thinner.see(m)
}

// setClock takes in the time of day. A jump of that, or of the zone's offset, ends the file.
func (r *Recorder) setClock(now time.Time) {
	if zero := now.Add(-r.now); zero.Sub(r.zero).Abs() > clockSlack {
		r.zero, r.part = zero, nil
	}
	if _, offset := now.In(r.zone).Zone(); r.part != nil && r.part.Offset != offset {
		r.part = nil
	}
}

func (r *Recorder) needsFile() bool {
	if r.part == nil { // after a loss, the disk must first catch up
		return len(r.disk.queue) < maxQueued/2
	}
	return r.now-r.part.Origin >= fileSpan || r.disk.wantsFile.Load()
}

func (r *Recorder) beginFile() {
	if r.part != nil {
		r.thinner.flush(r.now)
	}
	began := r.zero.Add(r.now).In(r.zone)
	_, offset := began.Zone()
	r.part = &recording.Part{Origin: r.now, Began: began.UnixMilli(), Offset: offset, Continues: r.whole}
	r.whole = true

	start := &beginning{*r.part, r.scene, append(r.thinner.latest(), r.early...)}
	r.early = nil
	r.disk.wantsFile.Store(false)
	r.send(item{beginning: start})
}

// write passes a message that the thinner has kept to the disk.
func (r *Recorder) write(m local.Message, latched bool) {
	switch {
	case r.part != nil:
		r.send(item{message: m})
	case !r.zero.IsZero() || len(r.early) == maxQueued:
		r.whole = false
	case !latched: // the first file begins with the latched messages anyway
		r.early = append(r.early, m)
	}
}

func (r *Recorder) send(next item) {
	select {
	case r.disk.queue <- next:
	default:
		r.part, r.whole = nil, false
		r.disk.overrun.Store(true)
	}
}

// Close ends the recording. It gives up on a disk that does not answer. No method may be called after it.
func (r *Recorder) Close() error {
	r.thinner.flush(r.now)
	close(r.disk.queue)
	select {
	case <-r.disk.done:
		return nil
	case <-time.After(closeTimeout):
		return errors.New("the disk of " + r.disk.folder + " does not answer, so the recording's end is lost")
	}
}
