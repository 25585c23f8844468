package navigators

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

const (
	cell      = 0.1  // m
	tolerance = 0.25 // m and rad, as Nav2's goal checker is shipped
)

// standIn does what Jazzy's Nav2 was seen to do. It knows the walls and no zone, sees 2.5 m, and remembers
// what it has seen. A few cells of what has gone stay until it is cleared. It plans each second, stops short
// by its tolerance, and gives up after its recoveries. A new goal aborts the last with no error code, and
// keeps its path until the next plan is due.
type standIn struct {
	port          bus.Port
	s             *scenario.Scenario
	width, height int
	walls, seen   []bool

	pose geom.Pose
	goal *standInGoal

	inactive, silent, unlocalised, planless, humble bool // its faults, and a distribution with no codes

	publishPlan func(msgs.Path)
}

type standInGoal struct {
	geom.Pose
	report  func(nav2msgs.Feedback)
	finish  func(nav2msgs.Result)
	path    []geom.Point
	cycles  int
	failing int // cycles with no path
	inPlace bool
}

func startStandIn(port bus.Port, s *scenario.Scenario) *standIn {
	size := s.Site.Bounds.Size()
	n := &standIn{
		port: port, s: s, width: int(size.X/cell) + 1, height: int(size.Y/cell) + 1, pose: s.Robot.Start,
		publishPlan: nav2msgs.PlanTopic.Publisher(port),
	}
	n.walls, n.seen = make([]bool, n.width*n.height), make([]bool, n.width*n.height)
	for _, wall := range s.Site.Walls {
		for p := range wall.Points(cell / 2) {
			n.walls[n.index(p)] = true
		}
	}

	nav2msgs.NavigateAction.Serve(port, n.accept)
	nav2msgs.ClearService("global_costmap").Serve(port, func(_ struct{}, reply func(struct{})) {
		clear(n.seen)
		reply(struct{}{})
	})
	frames, truth := msgs.FramesTopic.Publisher(port), sim.PoseTopic.Publisher(port)
	port.Every(msgs.Cycle, func() {
		n.drive()
		header := msgs.Header{Stamp: port.Now(), FrameID: msgs.MapFrame}
		truth(sim.Truth{Header: header, Pose: msgs.PlanarPose(n.pose.X, n.pose.Y, n.pose.Yaw)})
		if !n.unlocalised {
			frames(msgs.TFMessage{Transforms: []msgs.TransformStamped{tf.Transform(header, msgs.BaseFrame,
				n.pose)}})
		}
	})
	costmap := nav2msgs.CostmapTopic.Publisher(port)
	port.Every(time.Second, func() { costmap(n.look()) })
	return n
}

func (n *standIn) index(p geom.Point) int { return int(p.Y/cell+0.5)*n.width + int(p.X/cell+0.5) }

func (n *standIn) point(i int) geom.Point {
	return geom.Point{X: float64(i%n.width) * cell, Y: float64(i/n.width) * cell}
}

// look updates what has been seen, and returns the costmap.
func (n *standIn) look() (m msgs.OccupancyGrid) {
	solid := make([]bool, len(n.seen))
	for i, door := range n.s.Site.Doors {
		shut := false
		for _, event := range n.s.World.Events {
			if event.Door == i && event.At <= n.port.Now() {
				shut = event.Shut
			}
		}
		for p := range door.Points(cell / 2) {
			solid[n.index(p)] = shut
		}
	}

	m.Header.FrameID, m.Info.Origin = msgs.MapFrame, msgs.PlanarPose(-cell/2, -cell/2, 0)
	m.Info.Width, m.Info.Height, m.Info.Resolution = uint32(n.width), uint32(n.height), cell
	m.Data = make([]int8, len(n.seen))
	for i := range n.seen {
		if at := n.point(i); n.pose.Distance(at) < 2.5 {
			n.seen[i] = solid[i] || n.seen[i] && i/n.width%2 == 0 && n.pose.Distance(at) > 1.5 ||
				slices.ContainsFunc(n.s.World.Obstacles, func(o scenario.Obstacle) bool {
					return o.Overlaps(n.s.Robot.Model.Body, geom.Pose{Point: at})
				})
		}
		if n.seen[i] || n.walls[i] {
			m.Data[i] = 100
		}
	}
	return m
}

func (n *standIn) accept(goal nav2msgs.Goal, report func(nav2msgs.Feedback),
	finish func(nav2msgs.Result)) func() {
	if n.inactive {
		finish(nav2msgs.Result{})
		return func() {}
	}
	last := n.goal
	n.end(0)
	g := &standInGoal{Pose: geom.NewPose(goal.Pose.Pose.Planar()), report: report, finish: finish}
	if last != nil {
		g.cycles, g.path = last.cycles, last.path
	}
	n.goal = g
	return func() {
		if n.goal == g {
			n.end(0)
		}
	}
}

func (n *standIn) end(code uint16) {
	if g := n.goal; g != nil {
		if n.goal = nil; n.humble {
			code = 0
		}
		g.finish(nav2msgs.Result{ErrorCode: code})
	}
}

func (n *standIn) drive() {
	g, top := n.goal, n.s.Robot.Model.Speed
	if g == nil || n.silent {
		return
	}
	if g.cycles++; g.cycles%10 == 1 {
		g.path = n.plan(g.Point)
	}
	g.report(nav2msgs.Feedback{NumberOfRecoveries: int16(g.failing / 30),
		DistanceRemaining: float32(len(g.path)) * cell})

	g.inPlace = g.inPlace || n.pose.Distance(g.Point) < tolerance
	switch turn := geom.Wrap(g.Yaw - n.pose.Yaw); {
	case g.inPlace && math.Abs(turn) < tolerance:
		n.end(0)
	case g.inPlace:
		n.pose.Yaw = geom.Wrap(n.pose.Yaw + math.Copysign(0.05, turn))
	case len(g.path) == 0:
		if g.failing++; g.failing > 180 {
			n.end(208)
		}
	default:
		for len(g.path) > 1 && n.pose.Distance(g.path[0]) < 3*cell {
			g.path = g.path[1:]
		}
		way := g.path[0].Sub(n.pose.Point)
		n.pose = geom.Pose{Point: n.pose.Add(way.Unit().Scale(top.Linear * msgs.Cycle.Seconds())),
			Yaw: way.Angle()}
	}
}

// plan finds the shortest way by a breadth-first search from the goal.
func (n *standIn) plan(to geom.Point) (path []geom.Point) {
	free := func(i int) bool {
		for j := range 25 {
			if k := i + (j/5-2)*n.width + j%5 - 2; k < 0 || k >= len(n.seen) || n.seen[k] || n.walls[k] {
				return false
			}
		}
		return true
	}

	start, next := n.index(n.pose.Point), map[int]int{n.index(to): -1}
	for queue := []int{n.index(to)}; len(queue) > 0; queue = queue[1:] {
		for _, step := range []int{1, -1, n.width, -n.width, n.width + 1, n.width - 1, 1 - n.width,
			-1 - n.width} {
			if _, known := next[queue[0]+step]; !known && (queue[0]+step == start || free(queue[0]+step)) {
				next[queue[0]+step], queue = queue[0], append(queue, queue[0]+step)
			}
		}
	}
	if _, found := next[start]; !found {
		return nil
	}

	message := msgs.Path{Header: msgs.Header{FrameID: msgs.MapFrame}}
	for i := start; i >= 0; i = next[i] {
		path = append(path, n.point(i))
		message.Poses = append(message.Poses, msgs.PoseStamped{Pose: msgs.PlanarPose(n.point(i).X, n.point(i).Y,
			0)})
	}
	if !n.planless {
		n.publishPlan(message)
	}
	return append(path, to)
}
