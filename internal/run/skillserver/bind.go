package skillserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/skill"
)

// Bind returns the calls of a site on a new Binder, and its Stop.
func Bind(
	port bus.Port, s *site.Site, own []skill.Skill, ros func(site.Skill) (Call, error),
) (calls map[string]Call, stop func(), err error) {
	b := NewBinder(port, own, ros)
	calls, err = b.Calls(s)
	return calls, b.Stop, err
}

// NewBinder returns a binder. A skill with an action or a service is bound by ros, which is nil where there
// is no ROS 2. Any other skill is bound to the Go skill of its name.
func NewBinder(port bus.Port, own []skill.Skill, ros func(site.Skill) (Call, error)) *Binder {
	b := &Binder{own: own, ros: ros, runner: runner{port: port}}
	port.Every(pollPeriod, b.runner.poll)
	msgs.SkillsStatusTopic.Subscribe(port, b.onStatus)
	return b
}

// Calls returns a call for each skill that a site lists. A call with no arguments gets the site's default
// arguments.
func (b *Binder) Calls(s *site.Site) (calls map[string]Call, err error) {
	calls = map[string]Call{}
	for _, listed := range s.Skills {
		if call, bindErr := b.bind(listed); bindErr != nil {
			err = errors.Join(err, fmt.Errorf("skill %s: %w", listed.Name, bindErr))
		} else {
			calls[listed.Name] = b.tracked(call, listed)
		}
	}
	if err != nil {
		return nil, err
	}
	return calls, nil
}

// Binder connects the skills of a site to what carries them out, and watches over their calls.
type Binder struct {
	own    []skill.Skill
	ros    func(site.Skill) (Call, error)
	runner runner
	active []*activeCall
	lent   bool // the wheels are lent
}

type activeCall struct {
	cancel func()
	drives bool
}

// onStatus cancels the skills that drive once the wheels are no longer theirs, for whatever reason. That does
// not wait for the deliberator, which may be dead.
func (b *Binder) onStatus(status msgs.SkillsStatus) {
	takenBack := b.lent && !status.Lent || status.EmergencyStop
	b.lent = status.Lent
	for _, open := range slices.Clone(b.active) {
		if open.drives && takenBack {
			open.cancel()
		}
	}
}

func (b *Binder) bind(listed site.Skill) (Call, error) {
	if remote := cmp.Or(listed.Action, listed.Service); remote != "" {
		if b.ros == nil {
			return nil, fmt.Errorf(`calling %s needs ROS 2; start the robot with "milou run"`, remote)
		}
		return b.ros(listed)
	}

	named := slices.DeleteFunc(slices.Clone(b.own), func(s skill.Skill) bool { return s.Name != listed.Name })
	switch {
	case len(named) == 0:
		return nil, errors.New("nothing carries it out; give it an action or a service in the site," +
			" or give cli.Program a Go skill of that name")
	case len(named) > 1:
		return nil, errors.New("several Go skills have that name; rename all but one")
	case named[0].Run == nil:
		return nil, errors.New("its Go skill has no Run; give it one")
	default:
		return func(arguments string, done func(error)) func() {
			return b.runner.start(named[0], arguments, done)
		}, nil
	}
}

// tracked wraps a call so that it gets the default arguments, and is listed as active until it is done.
func (b *Binder) tracked(call Call, listed site.Skill) Call {
	return func(arguments string, done func(error)) func() {
		open := &activeCall{drives: listed.Drives}
		b.active = append(b.active, open)
		open.cancel = call(cmp.Or(arguments, listed.Arguments), func(err error) {
			b.active = slices.DeleteFunc(b.active, func(other *activeCall) bool { return other == open })
			done(err)
		})
		return open.cancel
	}
}

// Stop cancels the calls in progress, and waits briefly for the Go skills to return.
func (b *Binder) Stop() {
	for _, open := range slices.Clone(b.active) {
		open.cancel()
	}
	b.runner.wait()
}
