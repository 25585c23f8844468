// Command planner is milou with a planner of its own, which turns a list of rooms into ways to inspect them.
//
//	go run ./examples/planner plan examples/planner/inspection.yaml
package main

import (
	"errors"
	"strings"
	"time"

	"github.com/milou-robot/milou/cmd/milou/cli"
	"github.com/milou-robot/milou/job"
)

func main() {
	cli.Program{Planners: []job.Planner{{Job: "inspect", Plan: inspect}}}.Main()
}

// inspect offers two methods for a list of rooms. The scheduler takes the thorough one if there is time for
// it.
func inspect(order job.Order) ([]job.Method, error) {
	var thorough, quick []job.Task
	for _, room := range strings.Fields(order.Text("rooms")) {
		thorough = append(thorough, job.Sequence(job.Goto(room), job.Wait(time.Minute)))
		quick = append(quick, job.Goto(room))
	}
	if len(quick) == 0 {
		return nil, errors.New(`name some places under "rooms"`)
	}
	return []job.Method{
		{Name: "thorough", Task: job.All(thorough...)},
		{Name: "quick", Quality: 0.4, Task: job.All(quick...)},
	}, nil
}
