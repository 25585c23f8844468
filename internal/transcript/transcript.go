// Package transcript plays test scripts against the code under test. Only tests may import it.
//
// A script is a text file in the format of github.com/cockroachdb/datadriven. Each step has a command with
// its arguments, any lines of input, a line of four dashes, and the output that is expected:
//
//	# The reading is too far from the map to be believed.
//	scan offset=2
//	----
//	rejected
//
// A failure names the file and line of the first step that differs. After an intended change,
// "go test PACKAGE -rewrite" writes the new output into the scripts, for the diff to be reviewed.
package transcript

import (
	"strconv"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
)

// Commands holds the commands of a script by name. Each returns its output.
type Commands map[string]func(Step) string

// Run plays every script in a folder. It calls start once for each script, to make a fresh subject.
func Run(t *testing.T, folder string, start func(t *testing.T) Commands) {
	t.Helper()
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		commands := start(t)
		datadriven.RunTest(t, path, func(t *testing.T, data *datadriven.TestData) string {
			command, known := commands[data.Cmd]
			if !known {
				data.Fatalf(t, "there is no command %q", data.Cmd)
			}
			return command(Step{Input: data.Input, t: t, data: data})
		})
	})
}

// Step is one command of a script. Its arguments are written "key=value", or "key" alone for a flag.
type Step struct {
	// Input holds the lines between the command and the dashes.
	Input string

	t    *testing.T
	data *datadriven.TestData
}

// Has reports whether the step has an argument or flag.
func (s Step) Has(key string) bool { return s.data.HasArg(key) }

// Text returns an argument, or "" if the step lacks it. A value with spaces is written "key=(two words)".
func (s Step) Text(key string) (text string) {
	if s.Has(key) {
		s.data.ScanArgs(s.t, key, &text)
	}
	return text
}

// Number returns an argument as a number, or fallback if the step lacks it.
func (s Step) Number(key string, fallback float64) float64 {
	if !s.Has(key) {
		return fallback
	}
	number, err := strconv.ParseFloat(s.Text(key), 64)
	s.Check(err)
	return number
}

// Duration returns an argument such as "90s" as a duration, or fallback if the step lacks it.
func (s Step) Duration(key string, fallback time.Duration) time.Duration {
	if !s.Has(key) {
		return fallback
	}
	duration, err := time.ParseDuration(s.Text(key))
	s.Check(err)
	return duration
}

// Check ends the test at this step if there is an error.
func (s Step) Check(err error) {
	if err != nil {
		s.t.Helper()
		s.data.Fatalf(s.t, "%v", err)
	}
}
