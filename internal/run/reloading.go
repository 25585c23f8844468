package run

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/run/skillserver"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Reload lets a run take its site anew, when msgs.ReloadService is called on any of its robots.
type Reload struct {
	// Files are the scenario's, as they were when it was read.
	Files reload.Files

	// Read reads the scenario again, and returns its site and the paths of its files. It is called off the
	// bus's goroutine.
	Read func() (*site.Site, []string, error)

	// Signals asks for a reload too. It may be nil.
	Signals <-chan struct{}

	// Patience is that of a reload.Reloader.
	Patience time.Duration
}

// reloading is a run's part in a reload.
type reloading struct {
	reload.Reloader
	posts chan func() // for the bus's goroutine
	files reload.Files
	built *site.Site // the site at the start
}

// nextMember is what a robot needs to take a new site.
type nextMember struct {
	*scenario.Scenario
	atlas *navigator.Atlas
	calls map[string]skillserver.Call // nil unless the robot is real
}

// serveReloads has every robot serve the one reload that is for them all.
func (r *runner) serveReloads() {
	if r.Reload == nil {
		return
	}
	posts, ended := make(chan func()), make(chan struct{})
	l := &reloading{posts: posts, files: r.Reload.Files, built: r.scenario.Site}
	l.Ended, l.Patience, l.Prepare = ended, r.Reload.Patience, r.prepareReload
	l.Post = func(call func()) {
		select {
		case posts <- call:
		case <-ended:
		}
	}
	l.Tell = func(outcome msgs.TriggerResponse, changed bool) {
		if changed || !outcome.Success {
			r.say(outcome.Message)
		}
		if changed && r.Reloaded != nil {
			r.Reloaded(r.scenario)
		}
	}
	for _, m := range r.members {
		l.Deliberators = append(l.Deliberators, m.deliberator)
		msgs.ReloadService.Serve(r.port(m, "scenario"), l.Request)
	}
	if r.onHardware() {
		r.bus.Port("scenario").Every(realtime.Step, func() { r.attendReload() })
	}
	r.reloading = l
	r.stops = append(r.stops, func() error { close(ended); return nil })
}

func (r *runner) say(text string) {
	r.user.publishEvent(msgs.WorldEvent{Header: msgs.Header{Stamp: r.bus.Now()}, Text: text})
}

// attendReload does the next thing that a reload asks of the bus's goroutine, and reports whether there was
// any. In simulation it waits for that while the nodes are being replaced, so that the clock stands still.
func (r *runner) attendReload() bool {
	l := r.reloading
	if l.Switching() && !r.onHardware() {
		(<-l.posts)()
		return true
	}
	select {
	case call := <-l.posts:
		call()
	case <-r.Reload.Signals:
		l.Request(struct{}{}, func(outcome msgs.TriggerResponse) {
			if outcome.Message == reload.Unchanged {
				r.say(outcome.Message)
			}
		})
	default:
		return false
	}
	return true
}

// prepareReload reads the site, and builds what the robots need of it.
func (r *runner) prepareReload() (*reload.Plan, error) {
	l := r.reloading
	var edited *site.Site
	files, changed, err := l.files.Reread(func() (paths []string, err error) {
		edited, paths, err = r.Reload.Read()
		return paths, err
	})
	if err != nil || !changed {
		return nil, err
	}
	var whole *scenario.Scenario
	if err := l.Do(func() error { whole = r.scenario.WithSite(edited); return nil }); err != nil {
		return nil, err
	}
	if !r.onHardware() {
		if err := reload.CheckSimulated(l.built, edited); err != nil {
			return nil, err
		}
		whole.World.Building = cmp.Or(whole.World.Building, l.built)
	}

	plan, next := &reload.Plan{}, make([]nextMember, len(r.members))
	for i := range next {
		if whole.Site.Reserve == nil && len(whole.Robots()[i].Docks) > 0 {
			return nil, errors.New("a robot has docks of its own, and the battery's reserve is gone; keep that")
		}
		n := &next[i]
		n.Scenario = whole.ForRobot(i)
		sameModel := func(other nextMember) bool { return reflect.DeepEqual(other.Robot.Model, n.Robot.Model) }
		if j := slices.IndexFunc(next[:i], sameModel); j >= 0 {
			n.atlas = next[j].atlas
		} else {
			n.atlas = navigator.NewAtlas(n.Site, n.Robot.Model)
		}
		plan.Sites, plan.Atlases = append(plan.Sites, n.Site), append(plan.Atlases, n.atlas)
	}
	plan.Check = func() error {
		plan.Unreleased = nil
		for _, index := range r.user.queue {
			plan.Unreleased = append(plan.Unreleased, r.scenario.Missions[index].MissionGoal)
		}
		return r.checkReload(next, plan.Unreleased)
	}
	plan.Take = func() error {
		l.files = files
		return r.takeReload(whole, next)
	}
	return plan, nil
}

// checkReload checks a site against the robots, and against the missions that are yet to be released.
func (r *runner) checkReload(next []nextMember, unreleased []msgs.MissionGoal) (err error) {
	for i, m := range r.members {
		n := &next[i]
		if err := n.CheckDocks(); err != nil {
			return err
		}
		if err := m.navigator.CheckSite(n.Site); err != nil {
			return fmt.Errorf("%w%s", err, robotSuffix(m.space))
		}
		if m.binder != nil {
			if n.calls, err = m.binder.Calls(n.Site); err != nil {
				return err
			}
		}
	}
	for _, goal := range unreleased {
		if err := deliberator.CheckGoal(goal, goal.Robot, next[0].Site); err != nil {
			return err
		}
	}
	return nil
}

// takeReload has all but the deliberators change to a site. It is called off the bus's goroutine.
func (r *runner) takeReload(whole *scenario.Scenario, next []nextMember) error {
	l := r.reloading
	for i, m := range r.members {
		if m.dead { // no robot dies while the clock stands still
			continue
		}
		if err := m.navigator.Take(l.Bus, next[i].Site, next[i].atlas); err != nil {
			return err
		}
	}

	return l.Do(func() error {
		s := *r.scenario
		s.Site, s.World = whole.Site, whole.World
		r.scenario = &s
		if world, is := r.World.(*Hardware); is {
			world.Floors = s.Site.FloorNames()
		}
		for i, m := range r.members {
			m.Scenario, m.atlas = next[i].Scenario, next[i].atlas
			m.referee.SetSite(m.Scenario)
			m.takeSkills(next[i].calls)
		}
		return nil
	})
}
