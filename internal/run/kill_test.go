//go:build unix

package run_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/msgs"
)

const perLife = 2 // missions

var kills = flag.Int("kills", 30, "how often to kill the deliberator")

// TestOneLife is the process that is killed. It sends the missions of a range,
// and prints what the world is told.
func TestOneLife(t *testing.T) {
	folder := os.Getenv("LIFE_STATE")
	if folder == "" {
		t.Skip("it is run by TestKilledAtRandomItLosesNothingAndRepeatsNothing")
	}
	first, _ := strconv.Atoi(os.Getenv("LIFE_FIRST"))
	last, _ := strconv.Atoi(os.Getenv("LIFE_LAST"))

	text := "site: {bounds: [0, 0, 2, 1]}\nrobots: [{model: nomad200, start: [1, 0.5, 0]}]\n" +
		"skills: {dispense: {takes: 1s}}\nmissions:\n"
	for i := first; i < last; i++ {
		text += fmt.Sprintf("- {name: m%d, release: %d, task: {sequence: [{goto: {at: [%g, 0.5]}},"+
			" {do: dispense, with: {for: m%[1]d}}, {wait: 1s}]}}\n", i, i%perLife*3, 0.5+float64(i%2))
	}
	file, err := load.Parse("life.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}

	names := map[uint64]string{}
	_, err = run.Run(file.Scenario, run.Options{
		State: folder, Roads: roadsOf(file.Scenario),
		Onlookers: []func(local.Message){func(message local.Message) {
			switch body := message.Body.(type) {
			case msgs.MissionGoal:
				names[message.Exchange] = body.ID
			case msgs.MissionFeedback:
				fmt.Println("told", body.ID, len(body.Progress.Done))
			case msgs.SkillGoal:
				fmt.Println("called", strings.Trim(strings.TrimPrefix(body.Arguments, `{"for":`), `"}`))
				if os.Getenv("LIFE_HANGS") == "true" {
					time.Sleep(time.Hour)
				}
			case msgs.MissionResult:
				fmt.Println("ended", names[message.Exchange], body.Earlier, body.Status, body.Reason)
			}
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
}

// chronicle is all that the lives have told the world.
type chronicle struct {
	*testing.T
	steps   map[string]int // by acknowledged mission
	calls   map[string]int
	endings map[string]string
}

// take reports whether a line is news.
func (c *chronicle) take(line string) (news bool) {
	fields := strings.SplitN(line, " ", 4)
	switch fields[0] {
	case "told":
		steps, _ := strconv.Atoi(fields[2])
		if steps < c.steps[fields[1]] || c.endings[fields[1]] != "" {
			c.Errorf("%s has gone back to %d steps", fields[1], steps)
		}
		before, known := c.steps[fields[1]]
		c.steps[fields[1]] = steps
		return !known || steps > before
	case "called":
		c.calls[fields[1]]++
	case "ended":
		if before := c.endings[fields[1]]; before != "" && (fields[2] != "true" || before != fields[3]) {
			c.Errorf("%s ends again: %s, after %s", fields[1], line, before)
		}
		c.endings[fields[1]] = fields[3]
	}
	return true
}

// live runs a life, and kills it a moment after so many pieces of news. It reports
// whether that was in time. One life in twenty hangs in its first call, to be killed there.
func (c *chronicle) live(folder string, first, last, news int, moment time.Duration) (killed bool) {
	hangs := first > 0 && first%(20*perLife) == 0
	child := exec.Command(os.Args[0], "-test.run=^TestOneLife$")
	child.Env = append(os.Environ(), "LIFE_STATE="+folder,
		fmt.Sprint("LIFE_FIRST=", first), fmt.Sprint("LIFE_LAST=", last), fmt.Sprint("LIFE_HANGS=", hangs))
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		c.Fatal(err)
	}

	for scanner := bufio.NewScanner(out); scanner.Scan(); {
		if !c.take(scanner.Text()) {
			continue
		}
		if news--; news == 0 && !hangs || hangs && strings.HasPrefix(scanner.Text(), "called") {
			time.Sleep(moment)
			_ = child.Process.Kill()
		}
	}
	if err := child.Wait(); child.ProcessState.ExitCode() > 0 {
		c.Fatal(err)
	}
	return child.ProcessState.ExitCode() < 0
}

func TestKilledAtRandomItLosesNothingAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	c := &chronicle{t, map[string]int{}, map[string]int{}, map[string]string{}}

	sent := 0
	for killed := 0; killed < *kills; sent += perLife {
		if c.live(folder, sent, sent+perLife, 1+random.IntN(16),
			time.Duration(random.IntN(500))*time.Microsecond) {
			killed++
		}

		store, err := missions.Open(folder, nil)
		if err != nil {
			t.Fatal(err)
		}
		for id := range c.steps {
			if !store.Saved.Knows(id) {
				t.Fatalf("%s was acknowledged, and is lost", id)
			}
		}
		if err := store.Close(); err != nil {
			t.Fatal(err)
		}
	}

	c.live(folder, 0, sent, -1, 0)
	reported := 0
	for i := range sent {
		id := fmt.Sprint("m", i)
		switch ending := c.endings[id]; {
		case ending == "achieved " && c.calls[id] == 1:
		case strings.Contains(ending, "was under way when the deliberator stopped") && c.calls[id] <= 1:
			reported++
		default:
			t.Errorf("%s was called %d times, and ended as %q", id, c.calls[id], ending)
		}
	}
	if t.Logf("%d missions; %d were caught in their call", sent, reported); reported == 0 {
		t.Error("no kill came during a call")
	}
}
