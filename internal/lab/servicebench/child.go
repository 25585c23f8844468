// Package servicebench tries the service as its clients meet it. It starts the real program as a child
// process, on a loopback port and a state folder of its own, and uses it only over HTTP. It shares no code
// with the service but the JSON forms.
package servicebench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	// patience is how long the program may take to start, or to answer.
	patience = 30 * time.Second

	// lastLines is how many of a child's lines are kept, to say why it has ended.
	lastLines = 20
)

var (
	// announcement is the line by which the program says where it listens.
	announcement = regexp.MustCompile(`^Open (http://127\.0\.0\.1:\d+)/`)

	// crash is the first line of a crash, which says more than the last.
	crash = regexp.MustCompile(`^(panic|fatal error): `)
)

// child is one life of the program.
type child struct {
	command *exec.Cmd
	ended   chan struct{} // closed once it has ended, and all its lines have been read

	mu     sync.Mutex
	url    string // empty until it listens, and once it is to be killed
	killed bool
	lines  []string
}

// startChild starts the program in a folder. onLine, if not nil, is given each line that it prints.
func startChild(program, folder string, onLine func(string), arguments ...string) (*child, error) {
	c := &child{command: exec.Command(program, arguments...), ended: make(chan struct{})}
	c.command.Dir = folder
	output, err := c.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.command.Stderr = c.command.Stdout
	if err := c.command.Start(); err != nil {
		return nil, err
	}

	go func() {
		defer close(c.ended)
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				break
			}
			c.hear(line)
			if onLine != nil {
				onLine(line)
			}
		}
		_ = c.command.Wait() // it is expected to be killed
	}()
	return c, nil
}

func (c *child) hear(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := announcement.FindStringSubmatch(line); found != nil && !c.killed {
		c.url = found[1]
	}
	if len(c.lines) < lastLines || !crash.MatchString(c.lines[0]) {
		c.lines = append(c.lines[max(0, len(c.lines)-lastLines+1):], line)
	}
}

// address returns the child's URL, or "" while it does not listen. So no request goes to a port that another
// program may have taken.
func (c *child) address() string {
	select {
	case <-c.ended:
		return ""
	default:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.url
}

// kill sends SIGKILL, and waits for the end. It returns an error if the child had ended by itself.
func (c *child) kill() error {
	c.mu.Lock()
	c.url, c.killed = "", true
	c.mu.Unlock()

	_ = c.command.Process.Kill() // it fails only if the child has ended
	<-c.ended
	if c.command.ProcessState.Exited() {
		return c.failure("has ended by itself")
	}
	return nil
}

func (c *child) failure(what string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Errorf("milou %s %s. Its last lines were:\n%s", c.command.Args[1], what,
		strings.Join(c.lines, ""))
}

// await waits until a condition holds of a child that is starting.
func (c *child) await(ctx context.Context, holds func() bool) error {
	for began := time.Now(); !holds(); {
		select {
		case <-c.ended:
			return c.failure("has ended by itself")
		default:
		}
		if time.Since(began) > patience {
			return c.failure("has not started")
		}
		if !sleep(ctx, 2*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

// awaitHealth waits until the child says that it is healthy.
func (c *child) awaitHealth(ctx context.Context) error {
	probe := newClient(c.address)
	defer probe.close()
	return c.await(ctx, func() bool {
		reply, err := probe.do(ctx, "GET", "/healthz", nil)
		return err == nil && reply.ok()
	})
}

// inFolder calls a function with a new folder. With no name, the folder is temporary, and is then removed.
func inFolder(name string, do func(folder string) error) error {
	if name != "" {
		if err := os.Mkdir(name, 0o700); err != nil {
			return fmt.Errorf("%w; name a folder that can be made, and does not exist yet", err)
		}
		return do(name)
	}
	folder, err := os.MkdirTemp("", "milou-bench-")
	if err != nil {
		return err
	}
	return errors.Join(do(folder), os.RemoveAll(folder))
}

// writeFiles writes some files, by name, into a folder.
func writeFiles(folder string, files map[string]string) (err error) {
	for name, contents := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(contents), 0o600))
	}
	return err
}

// sleep waits for a time, and reports whether the context has lasted through it.
func sleep(ctx context.Context, span time.Duration) bool {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
