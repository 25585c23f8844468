package skillserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/skill"
)

const (
	// pollPeriod is the longest that the outcome of a Go skill waits to be reported.
	pollPeriod = 20 * time.Millisecond

	// shutdownGrace is how long Go skills have to return at shutdown. A ROS 2 launch file allows 5 s for
	// the whole shutdown.
	shutdownGrace = 2 * time.Second
)

type panicError struct {
	value any
	stack []byte
}

func (e panicError) Error() string { return fmt.Sprint("it panicked: ", e.value) }

// Run calls a Go skill, and blocks until it returns. The arguments are a JSON object, or empty. A panic
// becomes an error.
func Run(ctx context.Context, s skill.Skill, arguments string) (err error) {
	values := map[string]any{}
	if strings.TrimSpace(arguments) != "" {
		if json.Unmarshal([]byte(arguments), &values) != nil || values == nil {
			return fmt.Errorf("the arguments must be a JSON object, not %.40s", arguments)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	defer func() {
		if value := recover(); value != nil {
			err = panicError{value, debug.Stack()}
		}
	}()
	return s.Run(ctx, values)
}

// runner runs each Go skill on its own goroutine, and reports the outcomes on the bus's goroutine.
type runner struct {
	port bus.Port
	runs []*run
}

// run is one call of a Go skill.
type run struct {
	name  string
	done  func(error)
	ended chan struct{}
	err   error // may be read only once ended is closed
}

func (r *runner) start(s skill.Skill, arguments string, done func(error)) (cancel func()) {
	ctx, cancel := context.WithCancel(context.Background())
	started := &run{s.Name, done, make(chan struct{}), errors.New("its goroutine ended without returning")}
	r.runs = append(r.runs, started)

	go func() {
		defer close(started.ended)
		defer cancel()
		started.err = Run(ctx, s, arguments)
	}()
	return cancel
}

func (r *runner) poll() {
	for _, each := range slices.Clone(r.runs) {
		select {
		case <-each.ended:
			r.finish(each)
		default:
		}
	}
}

func (r *runner) finish(ended *run) {
	r.runs = slices.DeleteFunc(r.runs, func(other *run) bool { return other == ended })
	if crash, ok := errors.AsType[panicError](ended.err); ok {
		r.port.Log().Error(fmt.Sprintf("skill %s panicked: %v\n%s", ended.name, crash.value, crash.stack))
	}
	ended.done(ended.err)
}

// wait waits up to shutdownGrace for the skills to return.
func (r *runner) wait() {
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()

	for _, each := range r.runs {
		select {
		case <-each.ended:
		case <-grace.Done():
			r.port.Log().Warn("stopping without a skill that has not returned", zap.String("skill", each.name))
			return
		}
	}
}
