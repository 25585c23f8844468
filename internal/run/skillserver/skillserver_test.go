package skillserver_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/skill"
)

type work = func(context.Context, map[string]any) error

// rig serves the Go skill "wave", and the ROS 2 skill "dock", which never ends.
type rig struct {
	*local.Bus
	t       *testing.T
	stop    func()
	results []msgs.SkillResult
	docking bool
}

func newRig(t *testing.T, wave work) *rig {
	t.Helper()
	r := &rig{Bus: local.New(zap.NewNop()), t: t}
	listed := &site.Site{Skills: []site.Skill{
		{Name: "wave", Arguments: `{"hand": "left"}`}, {Name: "dock", Action: "/dock"},
	}}
	dock := func(string, func(error)) func() {
		r.docking = true
		return func() { r.docking = false }
	}

	calls, stop, err := skillserver.Bind(r.Port("skills"), listed, []skill.Skill{{Name: "wave", Run: wave}},
		func(site.Skill) (skillserver.Call, error) { return dock, nil })
	if err != nil {
		t.Fatal(err)
	}
	skillserver.Serve(r.Port("skills"), calls)
	r.stop = stop
	t.Cleanup(stop)
	return r
}

func (r *rig) advance() { r.RunUntil(r.Now() + time.Second) }

func (r *rig) send(goal msgs.SkillGoal) (cancel func()) {
	defer r.advance()
	return msgs.SkillAction.Client(r.Port("deliberator"))(goal, func(msgs.SkillFeedback) {},
		func(result msgs.SkillResult) { r.results = append(r.results, result) })
}

func (r *rig) expect(want msgs.SkillResult) {
	r.t.Helper()
	for began := time.Now(); len(r.results) == 0 && time.Since(began) < 10*time.Second; r.advance() {
		runtime.Gosched()
	}
	if len(r.results) != 1 || r.results[0] != want {
		r.t.Errorf("got %+v, want %+v", r.results, want)
	}
	r.results = nil
}

func TestEveryFailureHasAReason(t *testing.T) {
	for reason, wave := range map[string]work{
		"":                    func(context.Context, map[string]any) error { return nil },
		"no arm":              func(context.Context, map[string]any) error { return errors.New("no arm") },
		"it failed":           func(context.Context, map[string]any) error { return errors.New("") },
		"it panicked: no arm": func(context.Context, map[string]any) error { panic("no arm") },
		"its goroutine ended without returning": func(context.Context, map[string]any) error {
			runtime.Goexit()
			return nil
		},
	} {
		r := newRig(t, wave)
		r.send(msgs.SkillGoal{Skill: "wave"})
		r.expect(msgs.SkillResult{Success: reason == "", Reason: reason})
	}
}

func TestAGoalIsCheckedAndItsArgumentsPassedOn(t *testing.T) {
	r := newRig(t, func(_ context.Context, arguments map[string]any) error {
		return fmt.Errorf("%v", arguments)
	})
	for goal, reason := range map[*msgs.SkillGoal]string{
		{Skill: "wave"}: "map[hand:left]",
		{Skill: "wave", Arguments: `{"times": 2}`}: "map[times:2]",
		{Skill: "wave", Arguments: "[2]"}:          "the arguments must be a JSON object, not [2]",
		{Skill: "wave", Arguments: "null"}:         "the arguments must be a JSON object, not null",
		{Skill: "waev"}:                            `unknown skill "waev"; did you mean "wave"?`,
	} {
		r.send(*goal)
		r.expect(msgs.SkillResult{Reason: reason})
	}
}

func TestACancelledSkillEndsOnlyOnceItsWorkHasStopped(t *testing.T) {
	began, told, stopped := make(chan struct{}), make(chan struct{}), make(chan struct{})
	r := newRig(t, func(ctx context.Context, _ map[string]any) error {
		close(began)
		<-ctx.Done()
		close(told)
		<-stopped
		return errors.New("the arm is back")
	})

	cancel := r.send(msgs.SkillGoal{Skill: "wave"})
	<-began
	cancel()
	r.advance()
	<-told
	r.advance()
	if len(r.results) > 0 {
		t.Errorf("it ended with %v while still at work", r.results)
	}

	close(stopped)
	r.expect(msgs.SkillResult{Reason: "the arm is back"})
}

func TestShutdownCancelsEveryCallAndWaitsForThoseInGo(t *testing.T) {
	began, returned := make(chan struct{}), false
	r := newRig(t, func(ctx context.Context, _ map[string]any) error {
		close(began)
		<-ctx.Done()
		returned = true
		return ctx.Err()
	})

	r.send(msgs.SkillGoal{Skill: "wave"})
	r.send(msgs.SkillGoal{Skill: "dock"})
	<-began
	if !r.docking {
		t.Fatal("it is not docking")
	}
	r.stop()
	if r.docking || !returned {
		t.Errorf("docking is %v, and returned is %v", r.docking, returned)
	}
}

func TestEachSkillThatCannotBeBoundIsNamed(t *testing.T) {
	idle := func(context.Context, map[string]any) error { return nil }
	own := []skill.Skill{{Name: "twin", Run: idle}, {Name: "twin", Run: idle}, {Name: "hollow"}}
	listed := &site.Site{Skills: []site.Skill{
		{Name: "ring", Service: "/bell"}, {Name: "wave"}, {Name: "twin"}, {Name: "hollow"},
	}}

	_, _, err := skillserver.Bind(local.New(zap.NewNop()).Port("skills"), listed, own, nil)
	for _, want := range []string{
		"skill ring: calling /bell needs ROS 2", "skill wave: nothing carries it out; give it an action",
		"skill twin: several", "skill hollow: its Go skill has no Run",
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}
