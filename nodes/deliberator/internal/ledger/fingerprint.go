package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"reflect"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// Print tells goals that are one mission from goals that only share an id. It is stored, so it must not
// change.
type Print struct {
	// Steps is a hash of the name, the rounds and the outline of the task. A journal of format 1 has only this.
	Steps [8]byte `cbor:"Print"`

	// Whole is a hash of all that the goal asks.
	Whole [8]byte `cbor:"Whole"`
}

// Matches reports whether a stored print is that of a goal.
func (p Print) Matches(goal Print) bool {
	return p.Steps == goal.Steps && (p.Whole == goal.Whole || p.Whole == [8]byte{})
}

// Fingerprint returns the print of a goal. The methods of its jobs do not count, since they are the site's.
func Fingerprint(goal msgs.MissionGoal) Print {
	goal.Task = task.Collapse(goal.Task)
	outline := []any{goal.Name, goal.Every, goal.Times}
	for i := range goal.Task {
		node := &goal.Task[i]
		if node.Job != "" {
			node.Arguments = canonical(node.Arguments)
		}
		outline = append(outline, node.Kind, node.Parent, node.Place.Name, node.Place.X, node.Place.Y,
			node.Wait, node.Skill, node.Arguments)
		if node.Via || node.Optional {
			outline = append(outline, node.Via, node.Optional)
		}
	}
	for _, literal := range goal.Goals {
		outline = append(outline, literal)
	}

	// These say how the goal is sent, and not what it asks.
	goal.ID, goal.Age, goal.Progress, goal.Replace, goal.Revise = "", 0, msgs.Progress{}, false, false
	goal.By, goal.Ordered, goal.Written = "", 0, ""
	goal.Robot = "" // it says nothing to a robot that works alone, and a team compares it by itself
	return Print{hash(outline), hash(setFields(reflect.ValueOf(goal)))}
}

// Revises reports whether a goal differs from another in no more than its importance, deadline and times.
func Revises(goal, other msgs.MissionGoal) bool {
	goal.Importance, goal.Deadline, goal.Times = other.Importance, other.Deadline, other.Times
	return Fingerprint(goal) == Fingerprint(other)
}

func hash(value any) [8]byte {
	whole := sha256.Sum256(encode(value))
	return [8]byte(whole[:])
}

// canonical returns a JSON object with its keys in order, and no spaces.
func canonical(arguments string) string {
	var object map[string]any
	if json.Unmarshal([]byte(arguments), &object) != nil || len(object) == 0 {
		return arguments
	}
	sorted, _ := json.Marshal(object) // it has just been decoded
	return string(sorted)
}

// setFields returns a value without the fields that are empty, so that a field which a later release adds to
// a message changes no print.
func setFields(v reflect.Value) any {
	var parts []any
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0) {
				parts = append(parts, field.Tag.Get("cbor"), setFields(value))
			}
		}
	case reflect.Slice:
		for _, item := range v.Seq2() {
			parts = append(parts, setFields(item))
		}
	default:
		return v.Interface()
	}
	return parts
}
