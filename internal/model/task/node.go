package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The limits of a node.
const (
	Longest      = 366 * 24 * time.Hour // the limit of every duration and window
	MaxRetries   = 100
	MaxSize      = 1e6      // of a load, or of a robot's capacity
	MaxArguments = 16 << 10 // bytes
)

// DefaultTakes is the expected duration of a skill for which none is stated.
const DefaultTakes = 10 * time.Second

// DefaultGiveUpAfter is how long a goal may stay unreachable. It is long enough for someone to open a door.
const DefaultGiveUpAfter = 5 * time.Minute

// complete checks a node. It fills in what the node inherits from its parent, and what the site says of
// its place or skill.
func (t *Tree) complete(i int, s *site.Site) error {
	node := &t.Nodes[i]
	if err := check(node); err != nil {
		return err
	}

	if err := applyDistributions(node); err != nil {
		return err
	}
	if err := t.readCondition(i, s); err != nil {
		return err
	}
	if node.Recovery {
		if err := t.checkRecovery(i); err != nil {
			return err
		}
	}
	if node.Kind == msgs.TaskMin {
		node.Kind = msgs.TaskAll
	}

	node.Quality = cmp.Or(node.Quality, 1)
	if i > 0 {
		inherit(node, &t.Nodes[node.Parent])
	}
	node.Without = slices.Compact(slices.Sorted(slices.Values(node.Without)))

	switch {
	case node.Closes > 0 && node.Closes < node.Opens:
		return fmt.Errorf("the window of %s closes at %s, before it opens at %s",
			t.Describe(i), text.Span(node.Closes), text.Span(node.Opens))
	case node.Kind == msgs.TaskGoto:
		err := Resolve(&node.Place, s)
		if lift := s.CabinAt(node.Place.Floor, geom.Point{X: node.Place.X, Y: node.Place.Y}); lift != nil {
			err = cmp.Or(err, fmt.Errorf("%s lies in lift %s, where no robot may stay; choose another goal",
				node.Place, lift.Name))
		}
		if node.Via {
			node.Place.Yaw, node.Place.YawTolerance = 0, 0
		}
		return err
	case node.Kind == msgs.TaskDo:
		return resolveSkill(node, s)
	case node.Kind == msgs.TaskAsk:
		return resolveAsk(node)
	case node.Kind == msgs.TaskJob:
		return fmt.Errorf("job %s has not been expanded", node.Job)
	case t.IsStep(i):
		return nil
	case len(t.children[i]) == 0:
		return fmt.Errorf("%q needs at least one task", node.Kind)
	case node.Loads || node.Unloads:
		return fmt.Errorf("only a step loads or unloads, and not %q", node.Kind)
	case accumulates(node.Kind):
		return t.completeSum(i)
	}
	return nil
}

func check(node *msgs.TaskNode) error {
	for _, skill := range node.Without {
		if !slices.Contains(msgs.Skills(), skill) {
			return errors.New(text.Unknown("skill", skill, msgs.Skills()))
		}
	}

	if _, _, err := DatedWindow(node); err != nil {
		return err
	}
	spans := []time.Duration{
		node.Wait, node.Service, node.Takes, node.Timeout, node.Opens, node.Closes, node.RetryAfter,
		node.MaxAboard,
	}
	switch {
	case !slices.Contains(Kinds, node.Kind):
		return errors.New(text.Unknown("kind of task", node.Kind, Kinds))
	case slices.Min(spans) < 0 || slices.Max(spans) > Longest:
		return errors.New("a wait or any other time of a task cannot be negative, or over a year")
	case !(node.Quality >= 0 && node.Quality <= 1):
		return errors.New("quality is from 0 to 1")
	case node.Service > 0 && node.Kind != msgs.TaskGoto:
		return fmt.Errorf("only a goto has a service time, and not %q", node.Kind)
	case node.Via && (node.Kind != msgs.TaskGoto || node.Service > 0 || node.Loads || node.Unloads):
		return errors.New("via is for a goto at which the robot does nothing")
	case !(min(node.LoadSize, node.UnloadSize) >= 0 && max(node.LoadSize, node.UnloadSize) <= MaxSize):
		return errors.New("the size of a load is above 0, and at most a million")
	case !node.Loads && (node.Item != "" && !node.Unloads || node.MaxAboard > 0):
		return errors.New("item and max_aboard are for a step that loads")
	case node.Retries > MaxRetries:
		return fmt.Errorf("retries is at most %d", MaxRetries)
	}
	return nil
}

// DatedWindow returns the times of day between which a node may start. Either is nil if it is not given.
func DatedWindow(node *msgs.TaskNode) (opens, closes *calendar.Moment, err error) {
	opens, early := calendar.Optional(node.OpensAt)
	closes, late := calendar.Optional(node.ClosesAt)
	return opens, closes, cmp.Or(early, late)
}

func inherit(node, parent *msgs.TaskNode) {
	node.OpensAt, node.ClosesAt = cmp.Or(node.OpensAt, parent.OpensAt), cmp.Or(node.ClosesAt, parent.ClosesAt)
	node.Without = slices.Concat(node.Without, parent.Without)
	node.Quality = min(node.Quality, parent.Quality)
	node.Opens = max(node.Opens, parent.Opens)
	if parent.Closes > 0 {
		node.Closes = min(cmp.Or(node.Closes, parent.Closes), parent.Closes)
	}
}

func resolveSkill(node *msgs.TaskNode, s *site.Site) error {
	skill, ok := s.Skill(node.Skill)
	if !ok {
		return errors.New(text.Unknown("skill", node.Skill, s.SkillNames()))
	}

	node.Arguments = cmp.Or(node.Arguments, skill.Arguments)
	if len(node.Arguments) > MaxArguments {
		return fmt.Errorf("the arguments of skill %s are over %d KiB, which is the limit", skill.Name,
			MaxArguments>>10)
	}
	if node.Arguments != "" && json.Unmarshal([]byte(node.Arguments), new(map[string]any)) != nil {
		return fmt.Errorf("the arguments of skill %s are not a JSON object", skill.Name)
	}

	node.Timeout = cmp.Or(node.Timeout, skill.Timeout)
	node.Takes = cmp.Or(node.Takes, skill.Takes, min(DefaultTakes, cmp.Or(node.Timeout, DefaultTakes)))
	node.Timeout = cmp.Or(node.Timeout, max(time.Minute, 3*node.Takes, 2*longest(node.Durations)))
	node.Retries = max(0, cmp.Or(node.Retries, int32(skill.Retries)))

	if node.Timeout < node.Takes {
		return fmt.Errorf("skill %s takes %s, which is over its time-out of %s; give it a longer one",
			skill.Name, text.Span(node.Takes), text.Span(node.Timeout))
	}
	return nil
}
