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
	signals := append([]os.Signal{os.Interrupt, syscall.SIGTERM}, jobSignals()...)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	return ctx
}
