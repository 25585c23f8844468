package planner

// BlindCorners returns the indices of the points at which the route comes level with an opening to one side,
// out of which someone could step unseen.
func (r *Route) BlindCorners() []int {
	const (
		every      = 2        // points
		personRoom = 0.22     // m of clearance that someone needs
		near, deep = 1.0, 2.2 // m that they could come from the side: before the corner, and after it
		before     = 3        // samples in which the wall must have been near
	)

	if r.corners != nil {
		return r.corners
	}
	r.corners = []int{}
	for _, side := range [...]float64{1, -1} {
		sinceWall := before
		for i := 0; i < len(r.Points); i += every {
			sinceWall++
			switch run := r.costmap.SolidClearance.Run(r.Points[i].Point, r.Heading(i).Left().Scale(side),
				personRoom, deep); {
			case run < near:
				sinceWall = 0
			case run == deep && sinceWall <= before:
				r.corners, sinceWall = append(r.corners, i), before
			}
		}
	}
	return r.corners
}

// CornerApproach is how far before a blind corner the robot is down to its speed for it, in metres.
const CornerApproach = 0.6

// slowForCorners lowers the speeds at a route's points for its blind corners.
func (r *Route) slowForCorners(speeds []float64) {
	slow := r.costmap.Margins.CornerSpeed
	if slow >= r.costmap.Model.Speed.Linear {
		return
	}
	for _, corner := range r.BlindCorners() {
		for i := corner; i >= 0 && r.Points[i].Distance-r.Points[corner].Distance <= CornerApproach; i-- {
			speeds[i] = min(speeds[i], slow)
		}
	}
}
