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
	"github.com/milou-robot/milou/nodes/deliberator"
)

// perProcess is how many missions each child process sends.
const perProcess = 2

var kills = flag.Int("kills", 30, "how often to kill the deliberator")

// TestChildProcess is the process that is killed. It sends the missions whose numbers lie in a range,
// and prints each feedback, skill call and result.
func TestChildProcess(t *testing.T) {
	folder := os.Getenv("CHILD_STATE")
	if folder == "" {
		t.Skip("it is run by TestKilledAtRandomItLosesNothingAndRepeatsNothing")
	}
	first, _ := strconv.Atoi(os.Getenv("CHILD_FIRST"))
	last, _ := strconv.Atoi(os.Getenv("CHILD_LAST"))

	inTeam, robots := os.Getenv("CHILD_TEAM") == "true", "{name: a, model: nomad200, start: [1, 0.5, 0]}"
	if inTeam {
		robots += ", {name: b, model: nomad200, start: [1, 1.5, 0]}"
	}
	text := "site: {bounds: [0, 0, 2, 2]}\nrobots: [" + robots + "]\n" +
		"skills: {dispense: {takes: 1s}}\nmissions:\n"
	for i := first; i < last; i++ {
		text += fmt.Sprintf("- {name: m%d, release: %d, task: {sequence: [{goto: {at: [%g, 0.5]}},"+
			" {do: dispense, with: {for: m%[1]d}}, {wait: 1s}]}}\n", i, i%perProcess*3, 0.5+float64(i%2))
	}
	file, err := load.Parse("child.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}

	names := map[uint64]string{}
	_, err = run.Run(file.Scenario, run.Options{
		State: folder, Roads: roadsOf(file.Scenario),
		Ended: func(m run.Mission) {
			if inTeam { // its results come in gossip
				fmt.Println("ended", m.Name, m.Earlier, m.Status, m.Reason)
			}
		},
		Observers: []func(local.Message){func(message local.Message) {
			switch body := message.Body.(type) {
			case msgs.MissionGoal:
				names[message.Exchange] = body.ID
			case msgs.MissionFeedback:
				fmt.Println("told", body.ID, len(body.Progress.Done))
			case msgs.SkillGoal:
				fmt.Println("called", strings.Trim(strings.TrimPrefix(body.Arguments, `{"for":`), `"}`))
				if os.Getenv("CHILD_HANGS") == "true" {
					time.Sleep(time.Hour)
				}
			case msgs.MissionResult:
				if !inTeam {
					fmt.Println("ended", names[message.Exchange], body.Earlier, body.Status, body.Reason)
				}
			}
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
}

// childLog is all that the child processes have printed.
type childLog struct {
	*testing.T
	inTeam  bool
	steps   map[string]int // how many steps are done, for each mission that has been acknowledged
	calls   map[string]int
	endings map[string]string
}

// take checks a line that a child has printed, and reports whether it says anything new.
func (c *childLog) take(line string) (news bool) {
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

// runChild runs a child process, and kills it a delay after it has printed the given number of new
// lines. It reports whether the kill came before the child's end. One child in twenty hangs in its
// first skill call, and is killed there.
func (c *childLog) runChild(folder string, first, last, news int, delay time.Duration) (killed bool) {
	hangs := first > 0 && first%(20*perProcess) == 0
	child := exec.Command(os.Args[0], "-test.run=^TestChildProcess$")
	child.Env = append(os.Environ(), "CHILD_STATE="+folder, fmt.Sprint("CHILD_TEAM=", c.inTeam),
		fmt.Sprint("CHILD_FIRST=", first), fmt.Sprint("CHILD_LAST=", last), fmt.Sprint("CHILD_HANGS=", hangs))
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		c.Fatal(err)
	}

	for scanner := bufio.NewScanner(out); scanner.Scan(); {
		if !c.take(scanner.Text()) {
			continue
		}
		news--
		if news == 0 && !hangs || hangs && strings.HasPrefix(scanner.Text(), "called") {
			time.Sleep(delay)
			_ = child.Process.Kill()
		}
	}
	if err := child.Wait(); child.ProcessState.ExitCode() > 0 {
		c.Fatal(err)
	}
	return child.ProcessState.ExitCode() < 0
}

// saved returns what the journals in a state folder hold.
func (c *childLog) saved(folder string) *deliberator.Saved {
	read := func(folder string) *deliberator.Saved {
		store, err := missions.Open(folder, nil)
		if err == nil {
			err = store.Close()
		}
		if err != nil {
			c.Fatal(err)
		}
		return store.Saved
	}
	if c.inTeam {
		return deliberator.OfTeam(read(folder+"/robots/a"), read(folder+"/robots/b"))
	}
	return read(folder)
}

func TestKilledAtRandomItLosesNothingAndRepeatsNothing(t *testing.T) { killAtRandom(t, false) }

func TestATeamThatIsKilledAtRandomLosesNothingAndRepeatsNothing(t *testing.T) { killAtRandom(t, true) }

func killAtRandom(t *testing.T, inTeam bool) {
	t.Parallel()
	folder := t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	c := &childLog{t, inTeam, map[string]int{}, map[string]int{}, map[string]string{}}

	sent := 0
	for killed := 0; killed < *kills; sent += perProcess {
		if c.runChild(folder, sent, sent+perProcess, 1+random.IntN(16),
			time.Duration(random.IntN(500))*time.Microsecond) {
			killed++
		}

		saved := c.saved(folder)
		for id := range c.steps {
			if !saved.Knows(id) {
				t.Fatalf("%s was acknowledged, and is lost", id)
			}
		}
	}

	c.runChild(folder, 0, sent, -1, 0)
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
	t.Logf("%d missions; %d were caught in their call", sent, reported)
	if reported == 0 {
		t.Error("no kill came during a call")
	}
}
