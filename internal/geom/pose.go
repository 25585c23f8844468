package geom

// Pose is a position with a heading. It is also a frame of reference.
type Pose struct {
	Point
	Yaw float64
}

// NewPose returns the pose at (x, y) facing yaw.
func NewPose(x, y, yaw float64) Pose { return Pose{Point{x, y}, yaw} }

// Heading returns the unit vector straight ahead.
func (p Pose) Heading() Point { return Direction(p.Yaw) }

// Outer converts a point from p's frame to the frame that p is given in.
func (p Pose) Outer(local Point) Point { return p.Add(local.Turn(p.Heading())) }

// Inner undoes Outer.
func (p Pose) Inner(outer Point) Point { return outer.Sub(p.Point).Unturn(p.Heading()) }

// Then returns the pose reached by a move that is given in p's frame.
func (p Pose) Then(move Pose) Pose {
	return Pose{p.Outer(move.Point), Wrap(p.Yaw + move.Yaw)}
}

// MoveTo returns the move, in p's frame, that leads to q.
func (p Pose) MoveTo(q Pose) Pose {
	return Pose{p.Inner(q.Point), Wrap(q.Yaw - p.Yaw)}
}

// Roll returns the pose after a short arc of the given length and turn.
func (p Pose) Roll(distance, turn float64) Pose {
	chord := Direction(p.Yaw + turn/2).Scale(distance)
	return Pose{p.Add(chord), Wrap(p.Yaw + turn)}
}
