package sheet

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
)

// Batch returns the batch of a sheet that is sent at a time, if the user names none. It is the date.
func Batch(now time.Time) string { return now.Format(time.DateOnly) }

// Identify gives an id to each row that has none. The id comes from the batch, the file's name, what the row
// orders, and how many rows above it order just the same. So a sheet that is sent twice in one batch is
// ordered once, even if rows have been added or sorted, and in another batch it is ordered again.
//
// A row that has its own date, or that repeats for ever, is not meant afresh each day. It has one id in all
// the batches that are dates.
//
// The sender must say which rows the robot already had, and that another batch orders them again.
func (s *Sheet) Identify(batch string) {
	_, notADate := time.Parse(time.DateOnly, batch)
	copies := map[string]int{}
	for i := range s.Rows {
		row := &s.Rows[i]
		if row.ID != "" {
			continue
		}
		own := batch
		if notADate == nil && row.outlastsTheDay() {
			own = ""
		}
		copies[string(row.Written)]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %s",
			own, filepath.Base(row.header.path), copies[string(row.Written)], row.Written))
		row.ID = fmt.Sprintf("row-%x", sum[:8])
	}
}

func (r Row) outlastsTheDay() bool {
	dated := func(written string) bool {
		moment, err := calendar.ParseMoment(written)
		return err == nil && moment.Dated()
	}
	return dated(r.ReleaseAt) || dated(r.DueAt) || r.Repeats() && r.Times == 0
}
