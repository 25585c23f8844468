package rolling

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const (
	// minFiles is the least number of files into which the bytes are divided, so that deleting one loses
	// little.
	minFiles = 8

	// leastBytes is what even the smallest file counts as. It bounds the number of files.
	leastBytes = 64 << 10

	// reserveBytes is the free space that a recording leaves to the journal and the history.
	reserveBytes = 200_000_000

	// keptWhenFull is how much of a recording is not deleted to make room on the disk.
	keptWhenFull = time.Hour

	// retryAfter is how long the recording pauses after a fault of the disk, by the bus's clock.
	retryAfter = time.Minute

	// flushPeriod is how often the messages in hand are written even if no more come.
	flushPeriod = 2 * time.Second
)

// item is a message to write, or else the beginning of a file.
type item struct {
	message   local.Message
	beginning *beginning
}

// beginning is what a file needs to stand alone.
type beginning struct {
	part     recording.Part
	scene    *telemetry.Scene
	messages []local.Message
}

// disk writes and deletes the files, on a goroutine of its own.
type disk struct {
	queue     chan item
	done      chan struct{}
	wantsFile atomic.Bool // it asks the recorder for a new beginning
	overrun   atomic.Bool // the recorder has found the queue full

	folder string
	keep   Retention
	log    *zap.Logger
	free   func(folder string) int64

	older  []File // oldest first
	listed bool
	file   File
	out    *os.File
	writer *recording.Writer // nil between files, and after a fault

	failed   bool
	failedAt time.Duration
}

func newDisk(folder string, keep Retention, log *zap.Logger) *disk {
	return &disk{
		queue: make(chan item, maxQueued), done: make(chan struct{}),
		folder: folder, keep: keep, log: log, free: freeBytes,
	}
}

func (d *disk) run() {
	defer close(d.done)
	ticker := time.NewTicker(flushPeriod)
	defer ticker.Stop()

	for {
		select {
		case next, open := <-d.queue:
			switch {
			case !open:
				d.check(d.endFile(), 0)
				return
			case next.beginning != nil:
				d.check(d.beginFile(next.beginning), next.beginning.part.Origin)
			default:
				d.check(d.write(next.message), next.message.Time)
			}
		case <-ticker.C:
			if d.writer != nil {
				d.writer.Flush()
			}
			if d.overrun.Swap(false) {
				d.log.Warn("the disk is too slow for the rolling recording, which has a gap")
			}
		}
	}
}

// check pauses the recording after an error. It logs only the first of a series.
func (d *disk) check(err error, now time.Duration) {
	if err == nil {
		return
	}
	_ = d.endFile() // the first error is the one to report
	if !d.failed {
		d.log.Warn(fmt.Sprintf("the rolling recording in %s pauses: %v", d.folder, err))
	}
	d.failed, d.failedAt = true, now
}

func (d *disk) write(m local.Message) error {
	if d.writer == nil {
		if m.Time-d.failedAt >= retryAfter {
			d.failedAt = m.Time
			d.wantsFile.Store(true)
		}
		return nil
	}

	before := d.writer.Written()
	d.writer.See(m)
	d.file.Length, d.file.Bytes = m.Time-d.file.Origin, d.writer.Written()
	if d.file.Bytes == before {
		return d.writer.Err()
	}
	if d.file.Bytes-d.file.opening >= d.keep.Bytes/minFiles && !d.file.full {
		d.file.full = true
		d.wantsFile.Store(true)
	}
	return errors.Join(d.writer.Err(), d.expire())
}

func (d *disk) beginFile(b *beginning) (err error) {
	if err := errors.Join(d.endFile(), os.MkdirAll(d.folder, 0o700)); err != nil {
		return err
	}
	if !d.listed {
		if d.older, err = list(d.folder); err != nil {
			return err
		}
		d.listed = true
	}
	if err := d.makeRoom(); err != nil {
		return err
	}

	scene, err := cbor.Marshal(b.scene)
	if err != nil {
		return err
	}
	part := b.part
	part.Scene, part.Robots = crc32.ChecksumIEEE(scene), b.scene.Names()
	part.Continues = part.Continues && !d.failed
	d.file = File{Part: part, number: 1}
	if len(d.older) > 0 {
		d.file.number = d.older[len(d.older)-1].number + 1
	}
	d.file.Path = filepath.Join(d.folder, fileName(d.file.number, part.Start()))
	if d.out, err = os.OpenFile(d.file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		d.listed = false // another program may have been at the folder
		return err
	}

	d.writer = recording.NewPartWriter(d.out, b.scene.Title, part)
	d.writer.See(local.Message{
		Time: part.Origin, From: "scenario", Endpoint: bus.Endpoint(telemetry.SceneTopic),
		Kind: local.Publication, Body: cbor.RawMessage(scene),
	})
	for _, m := range b.messages {
		m.Time = part.Origin
		d.writer.See(m)
	}
	d.writer.Flush()
	d.file.Bytes, d.file.opening = d.writer.Written(), d.writer.Written()
	if err := errors.Join(d.writer.Err(), d.expire()); err != nil {
		return err
	}

	if d.failed {
		d.log.Info("the rolling recording resumes")
	}
	d.failed = false
	return nil
}

func (d *disk) endFile() error {
	if d.writer == nil {
		return nil
	}
	err := errors.Join(d.writer.Close(nil), d.out.Sync(), d.out.Close())
	ended := d.file
	ended.Bytes = d.writer.Written()
	d.writer, d.out, d.file = nil, nil, File{}
	if err != nil && ended.Length == 0 { // or each new try on a full disk would push out an old file
		return errors.Join(err, os.Remove(ended.Path))
	}
	d.older = append(d.older, ended)
	return errors.Join(err, d.expire())
}

// totals returns the time that would be left without the oldest file, and the size of all files.
func (d *disk) totals() (spare time.Duration, bytes int64) {
	spare, bytes = d.file.Length, d.file.Bytes
	for i, f := range d.older {
		bytes += max(f.Bytes, leastBytes)
		if i > 0 {
			spare += f.Length
		}
	}
	return spare, bytes
}

// expire deletes the oldest files that exceed the retention.
func (d *disk) expire() error {
	for len(d.older) > 0 {
		if spare, bytes := d.totals(); spare.Hours() < d.keep.Hours && bytes <= d.keep.Bytes {
			break
		}
		if err := d.removeOldest(); err != nil {
			return err
		}
	}
	return nil
}

// makeRoom deletes old files while the disk is nearly full, and fails if that is not enough.
func (d *disk) makeRoom() error {
	for d.free(d.folder) < reserveBytes {
		if spare, _ := d.totals(); spare < keptWhenFull {
			return fmt.Errorf("its disk has less than %d MB free, which is left to the journal",
				reserveBytes/1_000_000)
		}
		if err := d.removeOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (d *disk) removeOldest() error {
	if err := os.Remove(d.older[0].Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.older = d.older[1:]
	return nil
}
