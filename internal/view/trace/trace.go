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
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// Sample is one control cycle.
type Sample struct {
	Time   time.Duration
	Robot  string    // empty unless the robot is in a team
	Pose   geom.Pose // the true pose
	Status msgs.NavigatorStatus
	Level  int // the index of the true floor
}

// Error returns the localisation error in metres: the distance from the true position to the estimate.
func (s Sample) Error() float64 {
	return s.Pose.Distance(geom.NewPose(s.Status.Pose.Planar()).Point)
}

// Floor names the true floor. It is empty for a site with no floors.
func (s Sample) Floor(in *site.Site) string {
	floors := in.EachFloor()
	return floors[min(max(s.Level, 0), len(floors)-1)].Floor
}

// errorIn is like Error, but knows floors. During a ride it compares the two positions in the cabin.
// Otherwise an estimate on the wrong floor is infinitely far off.
func (s Sample) errorIn(building *site.Site) float64 {
	floor, believed := s.Floor(building), building.On(s.Status.Floor).Floor
	if floor == believed {
		return s.Error()
	}
	if lift := building.CabinAt(floor, s.Pose.Point); lift != nil && lift.Stop(believed) != nil {
		s.Pose = lift.Carry(s.Pose, floor, believed)
		return s.Error()
	}
	return math.Inf(1)
}

// Sampler returns an observer of the bus that calls take once a cycle for each robot.
func Sampler(take func(Sample)) func(local.Message) {
	truths := map[string]sim.Truth{}
	return func(message local.Message) {
		switch body := message.Body.(type) {
		case sim.Truth:
			truths[message.Space] = body
		case msgs.NavigatorStatus:
			truth := truths[message.Space]
			take(Sample{message.Time, message.Space, geom.NewPose(truth.Pose.Planar()), body, truth.Level()})
		}
	}
}

var columns = []string{
	"t", "robot", "x", "y", "yaw", "satisfaction", "adequacy",
	"goodness", "competence", "conflict", "distance_to_go", "time_to_go",
	"position_error", "uncertainty", "state", "behaviours", "floor",
}

// CSV writes samples as a table.
type CSV struct {
	out   *csv.Writer
	site  *site.Site
	robot string
}

// NewCSV starts a table of a run on a site. Samples that name no robot are listed under the given name.
func NewCSV(out io.Writer, s *site.Site, robot string) *CSV {
	c := &CSV{csv.NewWriter(out), s, robot}
	_ = c.out.Write(columns) // Close reports any error
	return c
}

// Write adds a row.
func (c *CSV) Write(s Sample) {
	row := []string{strconv.FormatFloat(s.Time.Seconds(), 'f', 1, 64), inert(cmp.Or(s.Robot, c.robot))}
	for _, value := range []float64{
		s.Pose.X, s.Pose.Y, s.Pose.Yaw, s.Status.Satisfaction, s.Status.Adequacy,
		s.Status.Goodness, s.Status.Competence, s.Status.Conflict,
		s.Status.DistanceToGo, s.Status.TimeToGo, s.errorIn(c.site), s.Status.Uncertainty,
	} {
		row = append(row, number(value))
	}

	var active []string
	for _, activation := range s.Status.Behaviours {
		active = append(active, activation.Behaviour+" "+strconv.FormatFloat(activation.Degree, 'f', 2, 64))
	}
	row = append(row, s.Status.State, strings.Join(active, "; "), inert(s.Floor(c.site)))
	_ = c.out.Write(row) // Close reports any error
}

// inert returns a name in a form that a spreadsheet does not run as a formula. A number, such as the floor
// -1, is none.
func inert(name string) string {
	if _, err := strconv.Atoi(name); err != nil && strings.IndexAny(name, "=+-@") == 0 {
		return "'" + name
	}
	return name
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
