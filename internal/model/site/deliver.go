package site

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/msgs"
)

// Deliver names the built-in job that takes a load from one place to another.
const Deliver = "deliver"

// maxTries is how often a delivery may be offered at its destination.
const maxTries = 100

// deliver returns the built-in job. A load that nobody takes goes to returnTo, or back if that is empty.
func deliver(returnTo string) Job {
	return Job{
		Name: Deliver, About: "Take something from one place to another",
		Parameters: []Parameter{
			{Name: "from", Type: PlaceType},
			{Name: "to", Type: PlaceType},
			{Name: "item", Type: TextType, Optional: true},
			{Name: "size", Type: NumberType, Default: 1.0},
			{Name: "ask", Type: FlagType, Default: true},
			{Name: "takes", Type: DurationType, Default: 30 * time.Second},
			{Name: "timeout", Type: DurationType, Optional: true},
			{Name: "tries", Type: NumberType, Default: 2.0},
			{Name: "retry_after", Type: DurationType, Optional: true},
			{Name: "max_aboard", Type: DurationType, Optional: true},
			{Name: "return_to", Type: PlaceType, Optional: true},
		},
		Planners: []func(job.Order) ([]job.Method, error){
			func(o job.Order) ([]job.Method, error) { return planDelivery(o, returnTo) },
		},
	}
}

func planDelivery(o job.Order, returnTo string) ([]job.Method, error) {
	from, to, tries := o.Text("from"), o.Text("to"), o.Number("tries")
	switch {
	case from == to:
		return nil, errors.New(`"from" and "to" are the same place; change one`)
	case o.Number("size") <= 0:
		return nil, errors.New(`"size" must be above 0`)
	case tries != float64(int(tries)) || tries < 1 || tries > maxTries:
		return nil, fmt.Errorf(`"tries" is a whole number from 1 to %d`, maxTries)
	}

	// handOver returns a stop, and the step of it at which the load changes hands.
	handOver := func(place, prompt, choice string, declines ...string) (job.Task, *msgs.TaskNode) {
		if !o.Flag("ask") {
			stop := job.Goto(place)
			stop[0].Service = o.Duration("takes")
			return stop, &stop[0]
		}
		stop := job.Sequence(job.Goto(place), job.Ask(prompt, choice))
		ask := &stop[len(stop)-1]
		ask.Declines, ask.Takes, ask.Timeout = declines, o.Duration("takes"), o.Duration("timeout")
		if ask.Timeout > 0 && ask.Timeout <= ask.Takes {
			ask.Takes = ask.Timeout / 2
		}
		ask.RetryAfter = o.Duration("retry_after")
		return stop, ask
	}
	item := cmp.Or(o.Text("item"), "the parcel")

	collect, loading := handOver(from, fmt.Sprintf("Load %s for %s", item, to), "Loaded", "Nothing to send")
	loading.Loads, loading.LoadSize = true, o.Number("size")
	loading.Item, loading.MaxAboard = o.Text("item"), o.Duration("max_aboard")

	bring, unloading := handOver(to, fmt.Sprintf("Unload %s, sent from %s", item, from), "Received", "Refused")
	unloading.Unloads, unloading.Retries = true, int32(tries)-1

	back, returning := handOver(cmp.Or(o.Text("return_to"), returnTo, from),
		fmt.Sprintf("Unload %s, which could not be delivered to %s", item, to), "Unloaded")
	returning.Unloads, returning.Retries = true, int32(tries)-1

	return []job.Method{{Name: "by hand", Task: job.Sequence(collect, bring.OnFailure(back))}}, nil
}
