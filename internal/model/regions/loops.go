package regions

import "slices"

// Loops returns the other rooms through which a route may leave a room and come back to it. Such a route may
// be a shortcut, or a detour round something that is shut. No route comes back by the gate that it left by,
// except in one of the Swerves. So a room is left out if every way to it passes one and the same gate.
func (p *Plan) Loops(room int) (rooms []int) {
	if p.IsDoorway(room) {
		return nil
	}
	for area := range p.Areas {
		if area != room && !p.IsDoorway(area) {
			rooms = append(rooms, area)
		}
	}

	for _, passage := range p.passages() {
		reached := p.reach(room, passage)
		rooms = slices.DeleteFunc(rooms, func(area int) bool { return !reached[area] })
	}
	return rooms
}

// IsDoorway reports whether an area is a doorway, and not a room.
func (p *Plan) IsDoorway(area int) bool { return p.Areas[area].Doors != 0 }

// Gates returns the doorways, in groups that adjoin. The leaves of a double door make one gate.
func (p *Plan) Gates() (gates [][]int) {
	grouped := make([]bool, len(p.Areas))
	for first := range p.Areas {
		if grouped[first] || !p.IsDoorway(first) {
			continue
		}
		gate := []int{first}
		grouped[first] = true
		for i := 0; i < len(gate); i++ {
			for _, next := range p.Areas[gate[i]].Next {
				if p.IsDoorway(next) && !grouped[next] {
					gate, grouped[next] = append(gate, next), true
				}
			}
		}
		gates = append(gates, gate)
	}
	return gates
}

// passages returns the sets of doorways that a route passes only once. Those are the gates. But a route may
// go round a gate that joins more than two rooms, so each doorway of such a gate stands alone.
func (p *Plan) passages() (passages [][]int) {
	for _, gate := range p.Gates() {
		rooms := map[int]bool{}
		for _, doorway := range gate {
			for _, next := range p.Areas[doorway].Next {
				if !p.IsDoorway(next) {
					rooms[next] = true
				}
			}
		}

		if len(rooms) <= 2 {
			passages = append(passages, gate)
		} else {
			passages = slices.AppendSeq(passages, slices.Chunk(gate, 1))
		}
	}
	return passages
}

// reach marks the areas that can be reached from a room, by swerves and by any doorways but some.
func (p *Plan) reach(room int, without []int) []bool {
	reached := make([]bool, len(p.Areas))
	reached[room] = true
	for queue := []int{room}; len(queue) > 0; queue = queue[1:] {
		for _, next := range slices.Concat(p.Areas[queue[0]].Next, p.Swerves[queue[0]]) {
			if !reached[next] && !slices.Contains(without, next) {
				queue, reached[next] = append(queue, next), true
			}
		}
	}
	return reached
}
