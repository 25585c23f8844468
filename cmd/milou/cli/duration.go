package cli

import (
	"fmt"
	"regexp"
	"time"

	"github.com/milou-robot/milou/internal/text"
)

// span is a flag's duration, written as in files: a bare number is seconds.
type span time.Duration

func (s *span) UnmarshalText(typed []byte) error {
	parsed, err := text.ParseSpan(string(typed))
	*s = span(parsed)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a time above 0, as in 90s or 10m", typed)
	}
	return nil
}

// runTime is a flag's time since the start of a run. It may be a duration, or be written as the
// console shows it, as in 1:05.
type runTime time.Duration

var consoleTime = regexp.MustCompile(`^(?:(\d+):)?(\d+):(\d\d)$`)

func (t *runTime) UnmarshalText(text []byte) error {
	// The console leaves out the tenths, so a time copied from it stands for the end of that second.
	return (*span)(t).UnmarshalText(consoleTime.ReplaceAll(text, []byte("0${1}h${2}m${3}.9s")))
}
