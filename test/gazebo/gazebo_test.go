//go:build gazebo

// Package gazebo_test runs the milou program against a real Gazebo.
package gazebo_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/milou-robot/milou/cmd/milou/cli"
	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/lab/bench"
	"github.com/milou-robot/milou/internal/run"
)

var (
	runs = flag.Int("runs", 10, "how often to run the factory story, and how many of BARN's worlds")
	data = flag.String("data", "", "the folder that holds maps and barn")
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"milou": func() { cli.Main() }}) }

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func simulate(t *testing.T, args ...string) (result run.Result) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "milou",
		append([]string{"sim", "--gazebo", "--json"}, args...)...)
	command.Stderr = t.Output()
	out, _ := command.Output()
	if err := json.Unmarshal(out, &result); err != nil || len(result.Missions) == 0 {
		t.Fatalf("%v: %s", err, out)
	}
	return result
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

func start(t *testing.T, env string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.Env = append(os.Environ(), env)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Process.Kill(); _ = command.Wait() })
	return command
}

func TestTheFactoryStoryOnSonarAlone(t *testing.T) {
	told := 0
	for seed := 1; seed <= *runs; seed++ {
		result, order := simulate(t, "../../examples/factory.yaml", "--seed", fmt.Sprint(seed)), ""
		for _, intention := range result.Intentions {
			order += intention.Goal + " "
		}
		t.Log(seed, order, result.Missions, result.Collisions)
		if result.Succeeded() && order == "A B A Lab " {
			told++
		}
	}
	t.Logf("the story holds in %d of %d runs", told, *runs)
	if 10*told < 9**runs {
		t.Fail()
	}
}

func TestAnErrandOnARealMap(t *testing.T) {
	result := simulate(t, write(t, t.TempDir(), "errand.yaml", fmt.Sprintf(`
site: {map: %q}
robots: [{model: jackal, start: [-2, -0.5, 0]}]
missions: [{task: {goto: {at: [1.8, 0.55]}}}]`,
		filepath.Join(*data, "maps/nav2_tb3_sandbox/tb3_sandbox.yaml"))))
	if !result.Succeeded() || result.Distance < 3.5 {
		t.Errorf("got %+v", result)
	}
}

func TestASkidSteeredJackalGetsThroughBARN(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "milou", "bench", "barn", filepath.Join(*data, "barn"),
		"--gazebo", "--count", "1", "--worlds", fmt.Sprint(*runs), "--json").Output()

	var report bench.Report
	if err := errors.Join(err, json.Unmarshal(out, &report)); err != nil || 10*len(report.Failures) > *runs ||
		len(report.Rows) == 0 {
		t.Errorf("%v: %s", err, out)
	}
}

// hall is long enough to drive in for a while.
const hall = `
site: {bounds: [0, 0, 30, 4], walls: [[0, 0, 30, 0], [0, 4, 30, 4]]}
robots: [{model: %s, start: [1, 2, 0]}]
missions: [{task: {goto: {at: [29, 2]}}}]
`

func TestGazeboReportsAContact(t *testing.T) {
	// One of these posts appears just ahead of the robot at full speed.
	var posts []string
	for i := range 20 {
		posts = append(posts, fmt.Sprintf("{circle: [%g, 2, 0.3], appears: 3s}", 3+0.5*float64(i)))
	}
	text := fmt.Sprintf(hall, "jackal") + "limit: 5s\nworld: {obstacles: [" + strings.Join(posts, ", ") + "]}"

	if result := simulate(t, write(t, t.TempDir(), "s.yaml", text)); result.Collisions == 0 {
		t.Errorf("got %+v", result)
	}
}

func TestNothingIsLeftBehindHoweverARunEnds(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		folder, scratch := t.TempDir(), t.TempDir()
		trace := filepath.Join(folder, "trace.csv")
		run := start(t, "TMPDIR="+scratch,
			"milou", "sim", "--gazebo", "--trace", trace, write(t, folder, "s.yaml",
				fmt.Sprintf(hall, "turtlebot4")))
		eventually(t, "it drives", func() bool { rows, _ := os.ReadFile(trace); return len(rows) > 0 })

		// Gazebo is the only other process with that variable.
		others := func() (count int) {
			files, _ := filepath.Glob("/proc/[0-9]*/environ")
			for _, file := range files {
				if text, _ := os.ReadFile(file); strings.Contains(string(text), "TMPDIR="+scratch) {
					count++
				}
			}
			return count
		}
		if others() < 2 {
			t.Fatal("Gazebo is not to be seen")
		}

		_ = run.Process.Signal(signal)
		eventually(t, "Gazebo ends", func() bool { return others() == 0 })
		if left, _ := filepath.Glob(scratch + "/milou*"); len(left) > 0 {
			t.Errorf("%s leaves %v", signal, left)
		}
	}
}

func TestADriverThatIsKilledDoesNotLeaveTheRobotDriving(t *testing.T) {
	const partition = "watchdog"

	folder := t.TempDir()
	write(t, folder, "robot.yaml", "{model: turtlebot4, driver: {name: gazebo, partition: "+partition+"}}")
	scenario := write(t, folder, "s.yaml", fmt.Sprintf(hall, "robot.yaml"))
	if out, err := exec.Command("milou", "gazebo", "export", scenario, folder).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	start(t, "GZ_PARTITION="+partition, "gz", "sim", "-s", "-r", "--headless-rendering", folder+"/world.sdf")

	node, err := gz.Open(partition)
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	var odometry gz.Latest
	if err := odometry.Follow(node, gz.Topic("milou", "odometry")); err != nil {
		t.Fatal(err)
	}
	eventually(t, "Gazebo runs", func() bool { return odometry.Peek() != nil })

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		driver := start(t, "CI=true", "milou", "drive", scenario, "--state", "none")
		eventually(t, "it drives", func() bool { return odometry.Peek().Odometry().Velocity.Linear > 0.25 })

		_ = driver.Process.Signal(signal)
		from := odometry.Peek().Odometry().X
		eventually(t, "it stops", func() bool { return odometry.Peek().Odometry().Velocity.Linear < 0.001 })
		if overrun := odometry.Peek().Odometry().X - from; overrun > 0.3*0.5+0.05 {
			t.Errorf("after %s it drove %.2f m: more than half a second, and braking", signal, overrun)
		}
	}
}
