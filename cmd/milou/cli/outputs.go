package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/view/plot"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/internal/view/trace"
)

// outputs are the files that a run writes.
type outputs struct {
	observers []func(local.Message)
	files     []*os.File
	finishers []func() error // each completes the file of the same index

	spool   *spool // nil unless detach has been called
	dropped bool   // the spool has been full, and has dropped messages
}

// openOutputs opens the files that the flags ask for.
func (f *runFlags) openOutputs(
	file load.File, scene func() *telemetry.Scene, seed uint64,
) (_ *outputs, err error) {
	var picture *plot.Figure
	if f.Plot != "" {
		if picture, err = plot.New(file.Scenario, f.Plot); err != nil {
			return nil, err
		}
	}

	opened, err := openAll([]string{f.Trace, f.Plot, f.Record}, file.Sources)
	if err != nil {
		return nil, err
	}

	o := &outputs{}
	if out := opened[f.Trace]; out != nil {
		table := trace.NewCSV(out, file.Scenario.Site, file.Scenario.Robot.Name)
		o.add(out, trace.Sampler(table.Write), table.Close)
	}
	if out := opened[f.Plot]; out != nil {
		o.add(out, picture.See, func() error { return picture.Write(out) })
	}
	if out := opened[f.Record]; out != nil {
		recording := replay.NewRecorder(out, scene(), seed)
		o.add(out, recording.See, recording.Close)
	}
	return o, nil
}

// openAll opens files for writing, skipping empty paths and refusing any file that is an input. It
// truncates none until all have opened, so that a mistake in one name costs no earlier result.
func openAll(paths, inputs []string) (map[string]*os.File, error) {
	opened := map[string]*os.File{}
	var regular []*os.File

	for _, path := range paths {
		if path == "" {
			continue
		}
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return nil, yamlfile.CannotWrite(path, err)
		}
		opened[path] = out

		if info, err := out.Stat(); err == nil && info.Mode().IsRegular() {
			for _, other := range inputs {
				if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
					return nil, fmt.Errorf("%s: this run already uses that file; choose another name", path)
				}
			}
			regular = append(regular, out)
			inputs = append(inputs, path)
		}
	}

	for _, out := range regular {
		if err := out.Truncate(0); err != nil {
			return nil, yamlfile.CannotWrite(out.Name(), err)
		}
	}
	return opened, nil
}

// checkReplaceable refuses to overwrite a file of another kind: one that is not empty, and does not
// start with the heading.
func checkReplaceable(path, heading string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // writing it will say what is wrong
	}
	defer file.Close()

	start := make([]byte, len(heading))
	if n, err := io.ReadFull(file, start); !errors.Is(err, io.EOF) && string(start[:n]) != heading {
		return fmt.Errorf("%s: that is a file of another kind, so it is not replaced; choose another name", path)
	}
	return nil
}

// save writes a whole file, unless the path leads to one of the inputs.
func save(path string, contents []byte, inputs []string) error {
	opened, err := openAll([]string{path}, inputs)
	if err != nil {
		return err
	}
	_, err = opened[path].Write(contents)
	if err = errors.Join(err, opened[path].Close()); err != nil {
		return yamlfile.CannotWrite(path, err)
	}
	return nil
}

func (o *outputs) add(file *os.File, observer func(local.Message), finish func() error) {
	o.files = append(o.files, file)
	o.finishers = append(o.finishers, finish)
	o.observers = append(o.observers, observer)
}

// detach moves the writing of the files to a goroutine of its own, so that no disk can hold up a robot.
func (o *outputs) detach() {
	const maxWaiting = 1 << 16 // messages: some minutes' worth

	observers, writer := o.observers, newSpool(maxWaiting)
	o.spool = &writer
	o.observers = []func(local.Message){func(m local.Message) {
		taken := writer.do(func() {
			for _, see := range observers {
				see(m)
			}
		})
		o.dropped = o.dropped || !taken
	}}
}

func (o *outputs) close() (failures error) {
	if o.spool != nil {
		o.spool.drain()
	}
	if o.dropped {
		failures = errors.New("the files could not be written fast enough, and lack part of the run")
	}

	for i, file := range o.files {
		if err := errors.Join(o.finishers[i](), file.Close()); err != nil {
			failures = errors.Join(failures, yamlfile.CannotWrite(file.Name(), err))
		}
	}
	return failures
}
