// Package job is for planning a site's jobs in Go. A job is a class of objective, such as "deliver". A
// Planner is one of AMSIA's knowledge sources: it offers methods for an order, and the scheduler chooses
// among all that are offered by their time and quality. The package knows no bus and no node.
package job

import (
	"encoding/json"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// Planner offers methods for a job, besides any that the site gives.
type Planner struct {
	// Job names a job that the site lists, or the built-in "deliver".
	Job string

	// Plan returns the methods for an order, which may be none. An error rejects the order.
	//
	// It is called when the order is taken, and when a file that has the order is read. It must be quick, and
	// give the same methods for the same order.
	Plan func(Order) ([]Method, error)
}

// Order holds the arguments of a job by the names of its parameters. They have been checked against the
// parameters' types, and the defaults are filled in.
type Order map[string]any

// Text returns an argument that is a place, a skill, a choice or a text.
func (o Order) Text(name string) string { return argument[string](o, name) }

// Number returns an argument that is a number.
func (o Order) Number(name string) float64 { return argument[float64](o, name) }

// Flag returns an argument that is true or false.
func (o Order) Flag(name string) bool { return argument[bool](o, name) }

// Duration returns an argument that is a duration.
func (o Order) Duration(name string) time.Duration { return argument[time.Duration](o, name) }

func argument[T any](o Order, name string) T {
	value, _ := o[name].(T)
	return value
}

// Method is one way to do a job.
type Method struct {
	Name string // what reasons call the method

	// When is a condition that must hold for the method to be begun, such as "not shut(gate)". It may be empty.
	When string

	// Quality is the share of its worth that a mission earns by the method, up to 1. 0 means 1.
	Quality float64

	Task Task
}

// Task is a task tree, with its root first. The functions below build one. To give a step more settings, set
// the fields of its first node.
type Task []msgs.TaskNode

// Goto is the step that drives to a named place.
func Goto(place string) Task { return Task{{Kind: msgs.TaskGoto, Place: msgs.Place{Name: place}}} }

// Wait is the step that stands still for a time.
func Wait(span time.Duration) Task { return Task{{Kind: msgs.TaskWait, Wait: span}} }

// Do is the step that calls a skill.
func Do(skill string) Task { return Task{{Kind: msgs.TaskDo, Skill: skill}} }

// Ask is the step that shows a prompt, and is done once someone has picked one of the choices.
func Ask(prompt string, choices ...string) Task {
	return Task{{Kind: msgs.TaskAsk, Prompt: prompt, Choices: choices}}
}

// Use is the task that is done by another job.
func Use(job string, order Order) Task {
	plain := map[string]any{}
	for name, value := range order {
		if span, is := value.(time.Duration); is {
			value = span.String()
		}
		plain[name] = value
	}
	arguments, _ := json.Marshal(plain) // what cannot be encoded is found missing when the job is expanded
	return Task{{Kind: msgs.TaskJob, Job: job, Arguments: string(arguments)}}
}

// Sequence does tasks in order.
func Sequence(tasks ...Task) Task { return combine(msgs.TaskSequence, tasks) }

// All does tasks in any order.
func All(tasks ...Task) Task { return combine(msgs.TaskAll, tasks) }

// Any does one of some tasks.
func Any(tasks ...Task) Task { return combine(msgs.TaskAny, tasks) }

// OnFailure returns a task that does the recovery if t fails, and then fails all the same.
func (t Task) OnFailure(recovery Task) Task {
	both := Any(t, recovery)
	if len(recovery) > 0 {
		both[1+len(t)].Recovery = true
	}
	return both
}

func combine(kind string, tasks []Task) Task {
	whole := Task{{Kind: kind}}
	for _, t := range tasks {
		offset := int32(len(whole))
		for i, node := range t {
			node.Parent += offset
			if i == 0 {
				node.Parent = 0
			}
			enabled := node.Enables
			node.Enables = nil
			for _, other := range enabled {
				node.Enables = append(node.Enables, other+offset)
			}
			whole = append(whole, node)
		}
	}
	return whole
}
