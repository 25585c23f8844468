// Package trace samples a run cycle by cycle, and writes the samples as CSV. A sample has the robot's
// true pose and its navigator's status. The package only watches the bus.
package trace

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// Sample is one control cycle.
type Sample struct {
	Time   time.Duration
	Robot  string    // empty unless the robot is in a team
	Pose   geom.Pose // the true pose
	Status msgs.NavigatorStatus
}

// Error returns the localisation error in metres: the distance from the true position to the estimate.
func (s Sample) Error() float64 {
	return s.Pose.Distance(geom.NewPose(s.Status.Pose.Planar()).Point)
}

// Sampler returns an observer of the bus that calls take once a cycle for each robot.
func Sampler(take func(Sample)) func(local.Message) {
	poses := map[string]geom.Pose{}
	return func(message local.Message) {
		switch body := message.Body.(type) {
		case sim.Truth:
			poses[message.Space] = geom.NewPose(body.Pose.Planar())
		case msgs.NavigatorStatus:
			take(Sample{message.Time, message.Space, poses[message.Space], body})
		}
	}
}

var columns = []string{
	"t", "robot", "x", "y", "yaw", "satisfaction", "adequacy",
	"goodness", "competence", "conflict", "distance_to_go", "time_to_go",
	"position_error", "uncertainty", "state", "behaviours",
}

// CSV writes samples as a table.
type CSV struct {
	out   *csv.Writer
	robot string
}

// NewCSV starts a table. Samples that name no robot are listed under the given name.
func NewCSV(out io.Writer, robot string) *CSV {
	c := &CSV{csv.NewWriter(out), robot}
	_ = c.out.Write(columns) // Close reports any error
	return c
}

// Write adds a row.
func (c *CSV) Write(s Sample) {
	robot := cmp.Or(s.Robot, c.robot)
	if strings.IndexAny(robot, "=+-@") == 0 { // a spreadsheet would run it as a formula
		robot = "'" + robot
	}

	row := []string{strconv.FormatFloat(s.Time.Seconds(), 'f', 1, 64), robot}
	for _, value := range []float64{
		s.Pose.X, s.Pose.Y, s.Pose.Yaw, s.Status.Satisfaction, s.Status.Adequacy,
		s.Status.Goodness, s.Status.Competence, s.Status.Conflict,
		s.Status.DistanceToGo, s.Status.TimeToGo, s.Error(), s.Status.Uncertainty,
	} {
		row = append(row, number(value))
	}

	var active []string
	for _, activation := range s.Status.Behaviours {
		active = append(active, activation.Behaviour+" "+strconv.FormatFloat(activation.Degree, 'f', 2, 64))
	}
	_ = c.out.Write(append(row, s.Status.State, strings.Join(active, "; "))) // Close reports any error
}

func number(value float64) string {
	if math.IsInf(value, 1) {
		return "inf"
	}
	return strconv.FormatFloat(value, 'f', 4, 64)
}

// Close writes what is buffered, and returns the first error of the table.
func (c *CSV) Close() error {
	c.out.Flush()
	return c.out.Error()
}
