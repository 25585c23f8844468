package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignalled returns a context that is cancelled by a signal to stop, such as Ctrl-C. Later
// signals are caught too, so that they cannot cut short the stopping of the wheels.
func untilSignalled() context.Context {
	signals := stopSignals()
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	return ctx
}

func stopSignals() []os.Signal {
	return append([]os.Signal{os.Interrupt, syscall.SIGTERM}, jobSignals()...)
}

// untilStopped is like untilSignalled, for a command that reloads its site on SIGHUP. A terminal that is
// closed sends SIGHUP too. That still stops the robot, since whoever was watching it has gone.
func untilStopped() (_ context.Context, reloads <-chan struct{}) {
	signalled, _ := signal.NotifyContext(context.Background(), stopSignals()...)
	ctx, stop := context.WithCancel(signalled)
	watched := !signal.Ignored(syscall.SIGHUP) && hasTerminal()

	hangups, asked := make(chan os.Signal, 1), make(chan struct{}, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			if watched && !hasTerminal() {
				stop()
			} else if len(asked) == 0 {
				asked <- struct{}{}
			}
		}
	}()
	return ctx, asked
}

// hasTerminal reports whether the process has a controlling terminal.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
