package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	// longRun is how long a command works before it shows a bar.
	longRun = 1500 * time.Millisecond

	barSteps = 1000
)

// progress is a progress bar on standard error, shown only on a terminal and for a long run. A
// failure to draw it is no reason to stop the run, so its errors are dropped.
type progress struct {
	began    time.Time
	terminal bool
	bar      *progressbar.ProgressBar
}

func newProgress() *progress {
	return &progress{began: time.Now(), terminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// show updates the bar. done is the share of the work that is done, from 0 to 1.
func (p *progress) show(done float64, description string) {
	if !p.terminal || time.Since(p.began) < longRun {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionClearOnFinish())
	}

	p.bar.Describe(description)
	_ = p.bar.Set(min(int(done*barSteps), barSteps-1))
}

// print clears the bar, and writes to standard output.
func (p *progress) print(text string) {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	fmt.Print(text)
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}

// counter returns a function that shows "N of M things" on the bar. Any goroutine may call it.
func (p *progress) counter(things string) func(done, total int) {
	var mutex sync.Mutex
	return func(done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		p.show(float64(done)/float64(total), fmt.Sprintf("%d of %d %s", done, total, things))
	}
}
