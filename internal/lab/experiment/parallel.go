// Package experiment runs many seeded trials on all cores, and tests whether their results differ
// significantly. It knows nothing of what a trial is.
package experiment

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Progress is told how much of the work is done. It is called from several goroutines.
type Progress func(done, total int)

// Part returns the progress of one of several equal parts of the work.
func (p Progress) Part(index, parts int) Progress {
	return func(done, total int) { p(index*total+done, parts*total) }
}

// InParallel runs the jobs numbered from 0, starting them in order, with as many at once as there
// are workers. With 0 workers it uses all cores. It stops starting jobs after an error.
func InParallel(jobs, workers int, progress Progress, do func(job int) error) error {
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}

	var group errgroup.Group
	var done atomic.Int32
	var failed atomic.Bool
	group.SetLimit(workers)
	for job := 0; job < jobs && !failed.Load(); job++ {
		group.Go(func() error {
			err := do(job)
			failed.CompareAndSwap(false, err != nil)
			progress(int(done.Add(1)), jobs)
			return err
		})
	}
	return group.Wait()
}
