package facilities

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/msgs"
)

// itinerary is a journey through a building.
type itinerary struct {
	msgs.LegEstimate

	// chosen is the way that the robot would take now. It keeps out of lifts that are in doubt, if it can.
	chosen []stage
}

// stage is a walk on one floor, or a ride.
type stage struct {
	msgs.LegEstimate
	lift *lift   // nil for a walk
	to   string  // the floor on which a ride ends
	wait float64 // the seconds of a ride that pass before the lift has come
}

// firstRide returns the first stage that is a ride, and the rest of the way from its end. The stage is nil if
// there is no ride.
func (i *itinerary) firstRide() (_ *stage, rest msgs.WaySummary) {
	at := slices.IndexFunc(i.chosen, func(s stage) bool { return s.lift != nil })
	if at < 0 {
		return nil, rest
	}
	return &i.chosen[at], total(i.chosen[at+1:])
}

// total joins the direct ways of some stages.
func total(stages []stage) msgs.WaySummary {
	way := msgs.WaySummary{Possible: true, Goodness: 1}
	for _, s := range stages {
		way.Possible, way.Goodness = way.Possible && s.Direct.Possible, min(way.Goodness, s.Direct.Goodness)
		way.Distance, way.Time = way.Distance+s.Direct.Distance, way.Time+s.Direct.Time
		way.Via = append(way.Via, s.Direct.Via...)
	}
	return way
}

// itinerary returns the best way for a leg. Its obstruction is the first on that way.
func (s *survey) itinerary(leg msgs.Leg) (i itinerary) {
	walk, level := s.walks[leg]
	if level && walk.Direct.Possible {
		return itinerary{walk, []stage{{LegEstimate: walk}}}
	}

	direct := s.search(leg, func(st *stage) *msgs.WaySummary { return &st.Direct })
	if direct == nil {
		i.RuledOut = s.ruledOut(leg)
		return i
	}
	i.Direct, i.chosen = total(direct), direct
	first := slices.IndexFunc(direct, func(st stage) bool { return st.Obstruction != "" })
	if first < 0 {
		return i
	}

	found := direct[first]
	i.Obstruction, i.SeenAt, i.StaysShut = found.Obstruction, found.SeenAt, found.StaysShut
	i.TimeToReach = total(direct[:first]).Time + found.TimeToReach
	if round := s.search(leg, (*stage).unobstructed); round != nil {
		for k := range round {
			round[k].Direct = *round[k].unobstructed()
		}
		i.Detour = total(round)
		shut := msgs.StillShut(s.now-i.SeenAt, cmp.Or(i.StaysShut, msgs.MeanReopening.Seconds()))
		if i.Detour.Cost() < i.Direct.Cost()+shut*cmp.Or(i.StaysShut, msgs.MeanReopening.Seconds()) {
			i.chosen = round
		}
	}
	return i
}

// delay adds some seconds to the wait for a ride, if they are above zero.
func (s *stage) delay(seconds float64) {
	s.wait, s.Direct.Time = s.wait+max(0, seconds), s.Direct.Time+max(0, seconds)
}

// unobstructed returns the way of a stage that keeps clear of what was found shut.
func (s *stage) unobstructed() *msgs.WaySummary {
	if s.Obstruction != "" {
		return &s.Detour
	}
	return &s.Direct
}

// ruledOut says why the map has no way for a leg from the robot. It is empty if that is not certain.
func (s *survey) ruledOut(leg msgs.Leg) string {
	if !leg.FromRobot || len(s.avoid) > 0 {
		return ""
	}
	if walk, level := s.walks[leg]; level {
		return walk.RuledOut
	}
	for _, l := range s.landings {
		toLift := s.walks[msgs.Leg{FromRobot: true, End: l.Place}]
		if l.Floor == s.floor && s.cabin == nil && !toLift.Direct.Possible && toLift.RuledOut == "" {
			return "" // the robot has no room where it is, and so cannot tell
		}
	}
	reason := fmt.Sprintf("the map has no way from here to %s on floor %s, by any lift", leg.End, leg.End.Floor)
	if cause := s.deadEnd(leg); cause != "" {
		return reason + ": " + cause
	}
	return reason + ", that is wide enough for the robot"
}

// deadEnd says why the walks that the robot could begin lead neither to the end of a leg nor to another lift.
// It is empty if no walk is ruled out.
func (s *survey) deadEnd(leg msgs.Leg) string {
	visits := s.explore(leg, func(st *stage) *msgs.WaySummary { return &st.Direct })
	starts := []msgs.Leg{leg}
	for node, l := range s.landings {
		if visits[node].stages != nil {
			starts = append(starts, msgs.Leg{Start: l.Place})
		}
	}
	why := func(end msgs.Place) (cause string) {
		for _, walk := range starts {
			walk.End = end
			cause = cmp.Or(cause, s.walks[walk].RuledOut)
		}
		return cause
	}

	if cause := why(leg.End); cause != "" {
		return cause
	}
	var causes []string
	for node, l := range s.landings {
		if cause := why(l.Place); cause != "" && visits[node].stages == nil {
			causes = append(causes, "at lift "+l.lift.Name+", "+cause)
		}
	}
	return strings.Join(causes, "; ")
}

// visit is the cheapest way that is known to a landing, or to the end of a leg.
type visit struct {
	stages  []stage // nil if there is none
	cost    float64
	settled bool
}

// search finds the cheapest stages for a leg, given the way that each stage is judged by. It returns nil if
// there are none.
func (s *survey) search(leg msgs.Leg, wayOf func(*stage) *msgs.WaySummary) []stage {
	return s.explore(leg, wayOf)[len(s.landings)].stages
}

// explore is Dijkstra's algorithm over the landings. It returns their visits, and then that of the leg's end.
func (s *survey) explore(leg msgs.Leg, wayOf func(*stage) *msgs.WaySummary) []visit {
	end := len(s.landings)
	visits := make([]visit, end+1)
	reach := func(node int, from visit, next stage) {
		way := wayOf(&next)
		cost := from.cost + way.Cost()
		if way.Possible && (visits[node].stages == nil || cost < visits[node].cost) {
			visits[node] = visit{stages: append(slices.Clip(from.stages), next), cost: cost}
		}
	}
	walkFrom := func(start msgs.Leg, from visit) {
		for node, l := range s.landings {
			start.End = l.Place
			reach(node, from, stage{LegEstimate: s.walks[start]})
		}
		start.End = leg.End
		reach(end, from, stage{LegEstimate: s.walks[start]})
	}

	walkFrom(leg, visit{})
	for node, l := range s.landings {
		if s.inCabin(leg) && l.lift == s.cabin && (l.Floor == s.floor || !slices.Contains(s.avoid, l.lift.Name)) {
			reach(node, visit{}, s.rideOn(l))
		}
	}
	for {
		best := -1
		for node, v := range visits {
			if v.stages != nil && !v.settled && (best < 0 || v.cost < visits[best].cost) {
				best = node
			}
		}
		if best < 0 || best == end {
			return visits
		}

		visits[best].settled = true
		here, from := s.landings[best], visits[best]
		walkFrom(msgs.Leg{Start: here.Place}, from)
		for node, l := range s.landings {
			if l.lift == here.lift && node != best && !slices.Contains(s.avoid, l.lift.Name) &&
				l.serves(here.Floor, s.now) && l.serves(l.Floor, s.now) {
				ride := s.ride(here, l)
				if leg.FromRobot && len(from.stages) == 1 && here.lift != s.called {
					ride.delay(s.queueing(l.lift, s.now) - from.stages[0].Direct.Time)
				}
				reach(node, from, ride)
			}
		}
	}
}

// ride returns the stage from one landing to another.
func (s *survey) ride(from, to landingOf) stage {
	l := from.lift
	ride := stage{lift: l, to: to.Floor, wait: s.wait(l, from.Floor)}
	takes := s.transfer + l.Ride(from.Floor, to.Floor).Seconds()
	ride.Direct = msgs.WaySummary{Possible: true, Goodness: 1, Time: ride.wait + takes, Via: []string{l.Name}}
	if why, seen, lasts := l.doubt(s.now); why != "" {
		ride.Obstruction, ride.SeenAt, ride.StaysShut = l.obstruction(), seen, lasts.Seconds()
	}
	return ride
}

// rideOn returns the stage from within the cabin to a landing.
func (s *survey) rideOn(to landingOf) stage {
	l, at := to.lift, s.floor
	if l.Stop(l.state.Floor) != nil {
		at = l.state.Floor
	}
	return stage{lift: l, to: to.Floor, LegEstimate: msgs.LegEstimate{Direct: msgs.WaySummary{
		Possible: true, Goodness: 1, Time: s.transfer/2 + l.Ride(at, to.Floor).Seconds(), Via: []string{l.Name},
	}}}
}
