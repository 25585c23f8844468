package gazebo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/scenario"
)

// Options say how to run Gazebo.
type Options struct {
	Seed   uint64
	Window bool // show Gazebo's GUI

	// Speedup is the greatest real-time factor, for a world that keeps its own time.
	Speedup float64
}

// server is Gazebo's processes. They die with this process, however it ends.
type server struct {
	folder    string
	log       *os.File
	processes []process
}

type process struct {
	*exec.Cmd
	ended chan struct{}
}

// launch starts Gazebo on a scenario's world.
func launch(s *scenario.Scenario, options Options, partition string, paused bool) (_ *server, err error) {
	if _, err := exec.LookPath("gz"); err != nil {
		return nil, errors.New("gz is not on the path; install Gazebo Harmonic (see docs/gazebo.md)")
	}
	if options.Window && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, errors.New("there is no display for Gazebo's window; run it without one")
	}

	g := &server{}
	defer func() {
		if err != nil {
			g.close()
		}
	}()

	if g.folder, err = os.MkdirTemp("", "milou-gazebo-"); err != nil {
		return nil, err
	}
	if _, err := Export(s, g.folder, options.Speedup); err != nil {
		return nil, err
	}
	if g.log, err = os.CreateTemp(g.folder, "log"); err != nil {
		return nil, err
	}

	args := []string{"sim", "-s", "--headless-rendering", "--seed",
		strconv.FormatUint(options.Seed%(1<<31), 10)}
	if !paused {
		args = append(args, "-r")
	}
	err = g.start(partition, append(args, filepath.Join(g.folder, worldFile))...)
	if err == nil && options.Window {
		err = g.start(partition, "sim", "-g")
	}
	return g, err
}

func (g *server) start(partition string, args ...string) error {
	p := process{exec.Command("gz", args...), make(chan struct{})}
	p.Stdout, p.Stderr = g.log, g.log
	if partition != "" {
		p.Env = append(os.Environ(), "GZ_PARTITION="+partition)
	}
	gz.Bind(p.Cmd)

	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the child lives as long as this thread
		gz.RestoreTimerSlack()
		defer close(p.ended)
		err := p.Start()
		started <- err
		if err == nil {
			_ = p.Wait() // the log says more than the status
		}
	}()

	err := <-started
	if err == nil {
		g.processes = append(g.processes, p)
	}
	return err
}

// removeFilesEarly removes the exported files once the server has read them, so that nothing is left
// even if this process is killed. It keeps them if there is a window, which may not have read them yet.
func (g *server) removeFilesEarly() {
	if len(g.processes) == 1 {
		_ = os.RemoveAll(g.folder) // close tries again
	}
}

// alive returns an error once the server or its window has ended.
func (g *server) alive() error {
	for i, p := range g.processes {
		select {
		case <-p.ended:
			return g.errorWithLog([]string{"Gazebo has ended", "Gazebo's window has closed"}[i])
		default:
		}
	}
	return nil
}

// errorWithLog returns an error that quotes the first lines of Gazebo's log.
func (g *server) errorWithLog(what string) error {
	const maxRead, maxLines = 1 << 20, 8

	text, _ := io.ReadAll(io.NewSectionReader(g.log, 0, maxRead))
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool {
		return strings.Contains(line, "gz_frame_id") ||
			len(strings.TrimSpace(line)) < 10 // a line of colour codes alone
	})
	if len(lines) == 0 {
		return errors.New(what)
	}
	return fmt.Errorf("%s. If it lacks OpenGL, install Mesa. It said:\n%s",
		what, strings.Join(lines[:min(len(lines), maxLines)], "\n"))
}

func (g *server) close() {
	for _, p := range g.processes {
		_ = p.Process.Kill() // it may have ended
		<-p.ended
	}
	if g.log != nil {
		_ = g.log.Close()
	}
	_ = os.RemoveAll(g.folder) // nothing can be done about a temporary folder that stays
}
