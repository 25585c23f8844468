//go:build tutorials

// Package tutorials_test runs the tutorials, treating each code block by its language:
//
//	yaml, rules   is saved under the name in its first line, and so is python
//	sh            is run, line by line. A line may end in "&", or in "# exits 1"
//	text          must be in what the block before it printed, but for spaces; "…" stands for anything
//	bash          is left out, since it installs Milou or needs what these tests lack
package tutorials_test

import (
	"bufio"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var with = flag.String("with", "", "the build tags of the program")

var (
	blocks  = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	serving = regexp.MustCompile(`--console|^milou edit|^milou replay \S+$`)
	status  = regexp.MustCompile(`# exits (\d)$`)
)

func TestTutorials(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-tags", *with, "-o", bin, "../../cmd/milou")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatal(string(out))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("ROS_HOME", bin)

	paths, _ := filepath.Glob("../../docs/tutorials/*.md")
	if len(paths) == 0 {
		t.Fatal("there is no tutorial")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { follow(t, path) })
	}
}

func follow(t *testing.T, path string) {
	folder := t.TempDir()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	text, err := os.ReadFile(path)
	if err != nil || os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../../examples")) != nil {
		t.Fatal(err)
	}

	printed := ""
	for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
		switch kind, lines := block[1], strings.Split(strings.TrimSpace(block[2]), "\n"); kind {
		case "yaml", "rules", "python":
			name := filepath.Join(folder, strings.TrimPrefix(lines[0], "# "))
			if err := os.WriteFile(name, []byte(block[2]), 0o666); err != nil {
				t.Fatal(err)
			}
		case "sh":
			printed = ""
			for _, line := range lines {
				printed += run(t, folder, line)
			}
		case "text":
			for _, line := range lines {
				pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), "…", ".*")
				if !regexp.MustCompile(pattern).MatchString(squeeze(printed)) {
					t.Fatalf("%q is not in:\n%s", line, printed)
				}
			}
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func run(t *testing.T, folder, line string) (printed string) {
	line, background := strings.CutSuffix(line, " &")
	command := exec.Command("bash", "-c", "exec "+line)
	command.Dir = folder
	if background || serving.MatchString(line) {
		start(t, command, background)
		return ""
	}

	out, _ := command.CombinedOutput()
	want := 0
	if found := status.FindStringSubmatch(line); found != nil {
		want, _ = strconv.Atoi(found[1])
	}
	if got := command.ProcessState.ExitCode(); got != want {
		t.Fatalf("%s exits %d:\n%s", line, got, out)
	}
	return string(out)
}

// start runs a command that does not end by itself. It waits for the command's console to answer, or
// for its first line if it has no console. Then it interrupts the command as Ctrl-C does: at once, or
// at the end of the tutorial if the command is in the background.
func start(t *testing.T, command *exec.Cmd, background bool) {
	out, err := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", command)
	}
	end := func() {
		_ = command.Process.Signal(os.Interrupt)
		_, _ = io.Copy(io.Discard, out)
		_ = command.Wait()
		if code := command.ProcessState.ExitCode(); code != 0 && code != 1 { // a run that is cut short exits 1
			t.Errorf("%s: %s", command, command.ProcessState)
		}
	}
	if background {
		t.Cleanup(end)
	} else {
		defer end()
	}

	said := ""
	hasConsole := !background || strings.Contains(command.String(), "console")
	for lines := bufio.NewScanner(out); lines.Scan(); said += lines.Text() + "\n" {
		url := regexp.MustCompile(`http://\S+`).FindString(lines.Text())
		if !hasConsole {
			return
		}
		if url != "" {
			response, err := http.Get(url + "api/scene")
			if err != nil || response.StatusCode != http.StatusOK || response.Body.Close() != nil {
				t.Errorf("%s: %v, %v", command, response, err)
			}
			return
		}
	}
	t.Fatalf("%s has ended:\n%s", command, said)
}
