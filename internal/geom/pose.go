package geom

// Pose is a position with a heading. It is also a frame of reference, and so a rigid transform in the
// plane.
type Pose struct {
	Point
	Yaw float64 // rad
}

// NewPose returns the pose at (x, y) facing yaw.
func NewPose(x, y, yaw float64) Pose { return Pose{Point{x, y}, yaw} }

// Heading returns the unit vector straight ahead.
func (p Pose) Heading() Point { return Direction(p.Yaw) }

// FromLocal transforms a point from p's own frame to the parent frame, which is the frame that p is given in.
func (p Pose) FromLocal(local Point) Point { return p.Add(local.Turn(p.Heading())) }

// ToLocal transforms a point from the frame that p is given in to p's own frame.
func (p Pose) ToLocal(outer Point) Point { return outer.Sub(p.Point).Unturn(p.Heading()) }

// Then composes two poses: it returns the pose reached by a move that is given in p's frame.
func (p Pose) Then(move Pose) Pose {
	return Pose{p.FromLocal(move.Point), Wrap(p.Yaw + move.Yaw)}
}

// MoveTo returns the pose of q relative to p, so that p.Then(p.MoveTo(q)) is q.
func (p Pose) MoveTo(q Pose) Pose {
	return Pose{p.ToLocal(q.Point), Wrap(q.Yaw - p.Yaw)}
}

// Roll returns the pose after a short arc of the given length and turn. It integrates odometry by the
// midpoint rule.
func (p Pose) Roll(distance, turn float64) Pose {
	chord := Direction(p.Yaw + turn/2).Scale(distance)
	return Pose{p.Add(chord), Wrap(p.Yaw + turn)}
}
