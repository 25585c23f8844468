package clock

import (
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A reading within jitter of what was expected is no jump. Messages take some time to come.
	jitter = 2 * time.Second

	// A clock that is not synchronised, and is off by over suspicious from what was expected, is believed only
	// after settleTime. That is long enough for a computer to find its time server.
	suspicious = 10 * time.Minute
	settleTime = 3 * time.Minute

	// firstWait is how long a deliberator that has restarted waits to be told the time at all.
	firstWait = 2 * time.Second

	// A clock that is not synchronised has never been set if it reads before firstYear. No clock reads past
	// lastSecond, which is in 2150.
	firstYear, lastSecond = 2025, 5.7e9
)

// Day relates a Clock to the time of day, which comes in messages and may jump. The Clock itself never does.
type Day struct {
	clock *Clock
	zone  *time.Location

	// offset is the time since 1970 less the clock's. It is an estimate from the journal until known is set.
	offset           time.Duration
	estimated, known bool
	confirmed        bool // the offset is from a synchronised clock

	// kept is the offset by which the journal's times are kept. It does not go back with a clock that may be
	// wrong.
	kept time.Duration

	doubtUntil time.Duration // until when a reading is awaited or distrusted
	doubting   bool          // the latest reading was suspicious
}

// Stamp is the time of day as a journal keeps it. It is zero if that has never been known.
type Stamp struct {
	Seconds   float64 `cbor:"Seconds"` // since 1970
	Confirmed bool    `cbor:"Confirmed"`
}

// NewDay returns a Day that goes on from a stamp, which was made when the clock read at.
func NewDay(c *Clock, zone *time.Location, stamp Stamp, at time.Duration) *Day {
	d := &Day{clock: c, zone: zone, estimated: stamp.Seconds > 0, confirmed: stamp.Confirmed}
	if d.estimated {
		d.offset = sinceEpoch(stamp.Seconds) - at
		d.kept, d.doubtUntil = d.offset, c.Now()+firstWait
	}
	return d
}

func sinceEpoch(seconds float64) time.Duration {
	return time.Duration(calendar.Time(seconds, time.UTC).UnixNano())
}

// Jump is a change in what the time of day is taken to be.
type Jump struct {
	// Downtime is how much longer than was thought the deliberator was down before this start.
	Downtime time.Duration

	// Undoes is set if the time goes back, from one that was never confirmed.
	Undoes bool
}

// Observe takes in a reading, and reports whether the time of day has become known or has jumped.
func (d *Day) Observe(reading msgs.TimeOfDay) (_ Jump, jumped bool) {
	if !(reading.Seconds >= 0 && reading.Seconds < lastSecond) ||
		!reading.Synchronised && calendar.Time(reading.Seconds, time.UTC).Year() < firstYear {
		return Jump{}, false
	}
	now := d.clock.Now()
	offset := sinceEpoch(reading.Seconds) - now
	off := offset - d.offset
	if d.estimated && !reading.Synchronised && off.Abs() > suspicious {
		if !d.doubting {
			d.doubting, d.doubtUntil = true, now+settleTime
		}
		if now < d.doubtUntil {
			return Jump{}, false
		}
	}
	d.doubting, d.doubtUntil = false, 0
	if d.known && off.Abs() < jitter {
		d.confirmed = d.confirmed || reading.Synchronised
		return Jump{}, false
	}

	jump := Jump{Undoes: d.estimated && off < 0 && !d.confirmed}
	if d.estimated && (!d.known || !d.confirmed) {
		jump.Downtime = max(0, offset-d.kept)
	}
	if !d.estimated || jump.Undoes || offset > d.kept {
		d.kept = offset
	}
	d.offset, d.estimated, d.known, d.confirmed = offset, true, true, reading.Synchronised
	return jump, true
}

// Known reports whether a reading has been believed since the deliberator started.
func (d *Day) Known() bool { return d.known }

// InDoubt reports whether it is about to be settled how long the deliberator was down.
func (d *Day) InDoubt() bool {
	return !d.known && d.clock.Now() < d.doubtUntil+msgs.Cycle && d.doubtUntil > 0
}

// Stamp returns the time of day for the journal.
func (d *Day) Stamp() Stamp {
	if !d.estimated {
		return Stamp{}
	}
	return Stamp{calendar.Seconds(time.Unix(0, int64(d.clock.Now()+d.kept))), d.confirmed}
}

// Time returns the date and time at a reading of the clock.
func (d *Day) Time(at time.Duration) time.Time {
	return time.Unix(0, int64(at+d.offset)).Round(time.Millisecond).In(d.zone)
}

// Now returns the date and time.
func (d *Day) Now() time.Time { return d.Time(d.clock.Now()) }

// At returns the reading of the clock at a date and time.
func (d *Day) At(t time.Time) time.Duration { return time.Duration(t.UnixNano()) - d.offset }

// Parse converts a time in a message to the site's time zone.
func (d *Day) Parse(seconds float64) time.Time { return calendar.Time(seconds, d.zone) }

// Seconds returns the present as messages have it, or 0 if it is not known.
func (d *Day) Seconds() float64 {
	if !d.known {
		return 0
	}
	return calendar.Seconds(d.Now())
}

// SecondsAt returns a reading of the clock as messages have a time of day. It is 0 for never, and if the time
// of day is not known.
func (d *Day) SecondsAt(at time.Duration) float64 {
	if !d.known || at == Never {
		return 0
	}
	return calendar.Seconds(d.Time(at))
}
