package missionclient_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

// rig is a client and the skills nodes of its robots, in a bubble of virtual time.
type rig struct {
	*missionclient.Client
	bus     *local.Bus
	heard   map[string]string // by robot
	running bool
}

// newRig joins robots that each lose some of the first stops that they are sent.
func newRig(losses map[string]int) *rig {
	r := &rig{missionclient.NewClient(), local.New(zap.NewNop()), map[string]string{}, true}
	for name, lost := range losses {
		r.Join(missionclient.Link{
			Name: name, Port: r.bus.PortIn(name, "console"), Serves: func(string) bool { return r.running },
		})
		skills := r.bus.PortIn(name, "skills")
		status := msgs.SkillsStatusTopic.Publisher(skills)
		msgs.ReleaseService.Serve(skills, func(_ struct{}, reply func(msgs.TriggerResponse)) {
			r.heard[name] += "release "
			reply(msgs.TriggerResponse{Success: true})
		})
		msgs.EmergencyStopTopic.Subscribe(skills, func(msgs.Bool) {
			r.heard[name] += "stop "
			status(msgs.SkillsStatus{EmergencyStop: strings.Count(r.heard[name], "stop") > lost})
		})
	}
	return r
}

func (r *rig) spin(span time.Duration) {
	for began := time.Now(); time.Since(began) < span; time.Sleep(msgs.Cycle / 2) {
		r.Attend()
		r.bus.RunUntil(0)
	}
}

// begin makes a call, and returns where its error will be.
func begin(call func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	synctest.Wait()
	return done
}

func (r *rig) release(t *testing.T) <-chan error {
	return begin(func() error { _, err := r.Release(t.Context()); return err })
}

func TestAStopOutlastsAnEarlierReleaseAndIsSentUntilItIsLatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(map[string]int{"a": 2})
		released := r.release(t)
		stopped := begin(r.Stop)
		r.spin(time.Second)

		if err := <-released; !strings.Contains(fmt.Sprint(err), "so it stays") {
			t.Errorf("the release got %v", err)
		}
		if err := <-stopped; err != nil || strings.Contains(r.heard["a"], "release") {
			t.Errorf("the stop got %v, and the robot heard %s", err, r.heard["a"])
		}
	})
}

func TestARobotThatDoesNotConfirmTheStopIsNamedAndAloneIsToldAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(map[string]int{"near": 0, "far": 50})
		stopped := begin(r.Stop)
		r.spin(10 * time.Second)

		if err := <-stopped; !errors.Is(err, missionclient.ErrUnavailable) ||
			!strings.Contains(err.Error(), "NOT CONFIRMED by far;") {
			t.Errorf("the stop got %v", err)
		}
		if near, far := strings.Count(r.heard["near"], "stop"), strings.Count(r.heard["far"], "stop"); near > 7 ||
			far < 51 || far > 53 {
			t.Errorf("near was told %d times, and far %d", near, far)
		}
	})
}

func TestACallThatWasGivenUpNeverTakesEffect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(map[string]int{"a": 0})
		whileHung := <-r.release(t)

		r.running = false
		released := r.release(t)
		r.spin(time.Second)
		whileAbsent := <-released

		r.running = true
		r.spin(time.Second)
		if !strings.Contains(fmt.Sprint(whileHung), "this was not done") || r.heard["a"] != "" ||
			!strings.Contains(fmt.Sprint(whileAbsent), "no skills node is running") {
			t.Errorf("got %v and %v; the robot heard %q", whileHung, whileAbsent, r.heard["a"])
		}
	})
}
