package building

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// A call may take defaultTimeout, or three times as long as its skill is said to take. A lift may have
	// people to serve first.
	defaultTimeout = 3 * time.Minute

	// retryPause is the time between a failure and the next try, and outagePause that once a skill's retries
	// are used up.
	retryPause, outagePause = time.Second, 10 * time.Second
)

// order is one use of a skill. The names fill the placeholders of its arguments.
type order struct{ skill, door, lift, floor string }

// caller calls the skills of one door or lift. It calls one at a time, and pauses after a failure.
type caller struct {
	*clock
	site  *site.Site
	start func(skill, arguments string, done func(error)) (cancel func())
	log   *zap.Logger

	running  *call
	failures int    // in a row
	failure  string // the last, once the retries are used up and until a call succeeds
	resumeAt time.Duration
}

type call struct {
	order
	skill           site.Skill
	timeout, begun  time.Duration
	cancel          func()
	cancelled, late bool
}

// free reports whether a call may begin.
func (c *caller) free() bool { return c.running == nil && c.age >= c.resumeAt }

// overrun reports whether a call has run out of time, and has not yet stopped.
func (c *caller) overrun() bool { return c.running != nil && c.running.late }

// resting reports whether the caller is in the long pause that follows a skill's last retry.
func (c *caller) resting() bool { return c.failure != "" && c.age < c.resumeAt }

// call begins a call. If that succeeds without having been cancelled, it calls succeeded.
func (c *caller) call(o order, succeeded func()) {
	skill, _ := c.site.Skill(o.skill)
	begun := &call{
		order: o, skill: skill, begun: c.age, timeout: cmp.Or(skill.Timeout, max(defaultTimeout, 3*skill.Takes)),
	}
	c.running = begun
	begun.cancel = c.start(o.skill, o.fill(skill.Arguments), func(err error) {
		c.running = nil
		switch {
		case begun.late:
			c.fail(begun, "it took longer than "+text.Span(begun.timeout))
		case begun.cancelled:
		case err != nil:
			c.fail(begun, err.Error())
		default:
			c.failures, c.failure = 0, ""
			succeeded()
		}
	})
}

func (c *caller) fail(ended *call, why string) {
	failure := fmt.Sprintf("skill %s failed: %s", ended.skill.Name, why)
	c.log.Warn(failure, zap.String("for", cmp.Or(ended.door, ended.lift)))
	c.failures++
	c.resumeAt = c.age + retryPause
	if c.failures > ended.skill.Retries {
		c.failure, c.resumeAt = failure, c.age+outagePause
	}
}

// cancel asks the running call to stop. The caller is not free until it has.
func (c *caller) cancel() {
	if r := c.running; r != nil && !r.cancelled {
		r.cancelled = true
		r.cancel()
	}
}

// watch cancels a call that has run out of time.
func (c *caller) watch() {
	if r := c.running; r != nil && c.age-r.begun > r.timeout {
		r.late = true
		c.cancel()
	}
}

// faultOf says what is wrong with the skills of a door or a lift, if anything.
func (c *caller) faultOf(what string) string {
	switch {
	case c.overrun():
		return fmt.Sprintf("%s: skill %s has run out of time, and has not stopped", what, c.running.skill.Name)
	case c.failure != "":
		return what + ": " + c.failure
	default:
		return ""
	}
}

// fill returns a JSON object with the order's names in place of $door, $lift and $floor.
func (o order) fill(arguments string) string {
	escaped := func(name string) string {
		quoted, _ := json.Marshal(name) // a string cannot fail
		return string(quoted[1 : len(quoted)-1])
	}
	return strings.NewReplacer("$$", "$", "$door", escaped(o.door), "$lift", escaped(o.lift),
		"$floor", escaped(o.floor)).Replace(arguments)
}
