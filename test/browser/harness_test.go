//go:build browser

// Package browser_test drives the console in headless Chromium or Firefox, against the real program.
package browser_test

import (
	"bufio"
	"flag"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

var (
	data     = flag.String("data", "../../../shared/data", "the folder that has the real maps")
	pictures = flag.String("pictures", "", "a folder for a picture of each view")
	engine   = flag.String("browser", "chromium", "chromium or firefox")
	ros2     = flag.Bool("ros2", false, "build with the ROS 2 that is sourced, and test on it too")

	// It is not a measure of speed.
	timeout = flag.Duration("patience", 90*time.Second, "how long anything is waited for")

	milou string // the path of the built program
)

func TestMain(m *testing.M) {
	flag.Parse()
	folder, err := os.MkdirTemp("", "milou")
	if err != nil {
		log.Fatal(err)
	}
	milou = filepath.Join(folder, "milou")
	build := []string{"build", "-o", milou}
	if *ros2 {
		build = append(build, "-tags", "ros2")
	}
	if out, err := exec.Command("go", append(build, "../../cmd/milou")...).CombinedOutput(); err != nil {
		log.Fatal(string(out))
	}

	m.Run()
	if err := os.RemoveAll(folder); err != nil {
		log.Fatal(err)
	}
}

// folderWith returns a new folder that has one file.
func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return folder
}

// run returns what a command has printed, whatever its exit status.
func run(folder string, args ...string) string {
	command := exec.Command(milou, args...)
	command.Dir = folder
	out, _ := command.CombinedOutput()
	return string(out)
}

// serve starts a command that has a console. It returns the address, and a function that interrupts the
// command as Ctrl-C does.
func serve(t *testing.T, folder string, args ...string) (url string, end func()) {
	t.Helper()
	command := exec.Command(milou, args...)
	command.Dir = folder
	return launch(t, command, os.Interrupt, regexp.MustCompile(`http://\S+`))
}

// launch starts a command, and waits until it prints something that matches a pattern. It returns that, and a
// function that ends the command by a signal. The end of the test calls that too.
func launch(t *testing.T, command *exec.Cmd, signal os.Signal, pattern *regexp.Regexp) (string, func()) {
	t.Helper()
	messages, err := command.StderrPipe()
	command.Stdout = command.Stderr
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", command.Args, err)
	}
	end := sync.OnceFunc(func() {
		_ = command.Process.Signal(signal)
		_ = command.Wait()
	})
	t.Cleanup(end)

	said := ""
	for lines := bufio.NewScanner(messages); lines.Scan(); said += lines.Text() + "\n" {
		if found := pattern.FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, messages) }()
			return found, end
		}
	}
	t.Fatal(command.Args, said)
	return "", nil
}
