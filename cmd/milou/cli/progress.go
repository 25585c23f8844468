package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	// longRun is how long a command works before it shows a bar.
	longRun = 1500 * time.Millisecond

	barSteps = 1000
)

// progress is a bar on standard error, for a terminal and a long run only. A
// failure to draw it is no reason to stop the run, so its errors are dropped.
type progress struct {
	began    time.Time
	terminal bool
	bar      *progressbar.ProgressBar
}

func newProgress() *progress {
	return &progress{began: time.Now(), terminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// show takes the share of the work that is done.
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

// print writes to standard output, clear of the bar.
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
