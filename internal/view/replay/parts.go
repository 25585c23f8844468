package replay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/store/recording"
)

// part is one file of a Run.
type part struct {
	*recording.Archive
	file  *os.File
	start time.Duration // its start, in the run's time
}

func openPart(path string) (*part, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open it: %w", yamlfile.Cause(err))
	}
	info, err := file.Stat()
	p := &part{file: file}
	if err == nil {
		p.Archive, err = recording.Open(io.NewSectionReader(file, 0, info.Size()))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return p, nil
}

// origin returns what the part's bus would have shown at the start of the run. Each part may have another
// clock, since the program may have been restarted.
func (p *part) origin() time.Duration {
	if p.Part == nil {
		return 0
	}
	return p.Part.Origin - p.start
}

// runTime converts a time on the part's bus.
func (p *part) runTime(bus time.Duration) time.Duration { return max(bus-p.origin(), p.start) }

// add appends a part, and places it by its time of day.
func (r *Run) add(p *part) {
	if n := len(r.parts); n > 0 {
		before := r.parts[n-1]
		p.start = max(p.Part.Start().Sub(r.TimeOfDay(0)), before.runTime(before.End()))
	}
	r.parts = append(r.parts, p)
}

// partAt returns the last part that starts by a time.
func (r *Run) partAt(t time.Duration) *part {
	return r.parts[max(0, sort.Search(len(r.parts), func(i int) bool { return r.parts[i].start > t })-1)]
}

// TimeOfDay returns the date and time, in the site's zone, at a time of the run. It is the zero time unless
// the run is from a rolling recording.
func (r *Run) TimeOfDay(t time.Duration) time.Time {
	p := r.partAt(t)
	if p.Part == nil {
		return time.Time{}
	}
	return p.Part.Start().Add(t - p.start)
}

// Time is the inverse of TimeOfDay, for a rolling recording. The result is within the run.
func (r *Run) Time(at time.Time) (t time.Duration) {
	for _, p := range r.parts {
		if since := at.Sub(p.Part.Start()); since >= 0 {
			t = p.start + since
		}
	}
	return min(t, r.Length)
}
