package skillserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/skill"
)

// Bind returns a call for each skill that the site lists. One with an action or
// service is bound by ros, which is nil where there is no ROS 2. Any other is bound
// to the Go skill of its name. A call with no arguments gets the site's.
//
// Calling stop cancels the calls in hand, and waits a little for those in Go.
func Bind(
	port bus.Port, s *site.Site, own []skill.Skill, ros func(site.Skill) (Call, error),
) (calls map[string]Call, stop func(), err error) {
	b := &binder{own: own, ros: ros, runner: runner{port: port}}
	calls = map[string]Call{}

	for _, listed := range s.Skills {
		if call, fault := b.bind(listed); fault != nil {
			err = errors.Join(err, fmt.Errorf("skill %s: %w", listed.Name, fault))
		} else {
			calls[listed.Name] = b.tracked(call, listed.Arguments)
		}
	}
	if err != nil {
		return nil, nil, err
	}

	port.Every(pollPeriod, b.runner.poll)
	return calls, b.stop, nil
}

type binder struct {
	own    []skill.Skill
	ros    func(site.Skill) (Call, error)
	runner runner
	inHand []*openCall
}

type openCall struct{ cancel func() }

func (b *binder) bind(listed site.Skill) (Call, error) {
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

// tracked gives a call its usual arguments, and keeps it in hand until it is done.
func (b *binder) tracked(call Call, usual string) Call {
	return func(arguments string, done func(error)) func() {
		open := new(openCall)
		b.inHand = append(b.inHand, open)
		open.cancel = call(cmp.Or(arguments, usual), func(err error) {
			b.inHand = slices.DeleteFunc(b.inHand, func(other *openCall) bool { return other == open })
			done(err)
		})
		return open.cancel
	}
}

func (b *binder) stop() {
	for _, open := range slices.Clone(b.inHand) {
		open.cancel()
	}
	b.runner.wait()
}
