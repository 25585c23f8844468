package transition

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// inSight is how near a door a robot must stand, in metres, to be sure to see it open.
const inSight = 2.0

// Layout is what the abstraction keeps of a scenario's geometry and missions. It numbers its doors and
// places itself.
type Layout struct {
	*scenario.Scenario

	// Doors holds indices into the site's doors, and beyond those into its lifts: a lift that is out of service
	// counts as a shut door. The first Dividing of them can be shut for good.
	Doors    []int
	Dividing int
	barriers []floorplan.Barrier // the site's doors and lifts

	Closed   regions.Doors // the doors that are shut from the start
	MayClose regions.Doors // the doors that may shut for good
	Brief    regions.Doors // the doors that may shut for a while
	Watched  regions.Doors // the doors that may be shut, and that a rule or a property mentions

	Places  []msgs.Place
	Floors  []*Floor  // the site as each robot sees it
	Errands []*Errand // one for each of the scenario's missions
}

// Floor is the whole site, with all its storeys, as one robot sees it: the areas depend on the robot's size
// and start.
type Floor struct {
	*floorplan.Plan
	Building *floorplan.Building
	Area     []int // the area of each place
	Dock     int   // the place at which the robot charges, or None

	Capacity float64 // the robot's room for loads; 0 is no limit

	reserve   *site.Reserve
	roundTrip []float64 // s, the travel time from the dock to each place and back

	ways  map[trip]way // a cache for the method way
	stops [][]int      // a cache for Stops, by pair of areas
}

type trip struct {
	from, to int
	shut     regions.Doors
}

type way struct {
	doors    regions.Doors
	possible bool
}

// None stands for no place, mission or robot.
const None = -1

// NewLayout returns the layout of a scenario. An error says what is beyond the verifier's limits.
func NewLayout(s *scenario.Scenario) (*Layout, error) {
	l := &Layout{Scenario: s, barriers: floorplan.Barriers(s.Site)}
	l.Closed = l.numberDoors(s.Assume.Closed)
	l.MayClose = l.numberDoors(l.withLifts(s.Assume.MayClose, s.Assume.LiftsMayStop))
	l.Dividing = len(l.Doors)

	var watched []int
	for _, a := range l.mentioned() {
		door := slices.Index(s.Site.DoorNames(), a.Argument)
		if a.Name == apl.Shut && (slices.Contains(l.Doors, door) ||
			slices.Contains(s.Assume.MayCloseBriefly, door)) {
			watched = append(watched, door)
		}
	}
	l.Watched = l.numberDoors(watched)
	for i, door := range l.Doors {
		if slices.Contains(s.Assume.MayCloseBriefly, door) {
			l.Brief |= 1 << i
		}
	}
	if len(l.Doors) > regions.MaxDoors {
		return nil, fmt.Errorf("%d doors may be shut, and the limit is %d", len(l.Doors), regions.MaxDoors)
	}

	for i := range s.Missions {
		l.Errands = append(l.Errands, l.newErrand(i))
	}
	l.numberPlaces()
	for i := range s.Robots() {
		l.Floors = append(l.Floors, l.newFloor(s.ForRobot(i)))
		if err := l.Floors[i].CheckOneWay(l.Places); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// withLifts returns the indices of some doors and some lifts, as Doors holds them.
func (l *Layout) withLifts(doors []int, lifts []string) []int {
	doors = slices.Clone(doors)
	for _, name := range lifts {
		doors = append(doors, len(l.Site.Doors)+slices.Index(l.Site.LiftNames(), name))
	}
	return doors
}

func (l *Layout) barriersAt(indices []int) (barriers []floorplan.Barrier) {
	for _, i := range indices {
		barriers = append(barriers, l.barriers[i])
	}
	return barriers
}

// Dividers returns the doors and lifts that can be shut for good.
func (l *Layout) Dividers() []floorplan.Barrier { return l.barriersAt(l.Doors[:l.Dividing]) }

// StartOf returns where a robot starts.
func StartOf(r scenario.Robot) floorplan.Position {
	return floorplan.Position{Floor: r.Floor, Point: r.Start.Point}
}

// mentioned returns the atoms of the properties, and of any rules that a mission uses.
func (l *Layout) mentioned() (atoms []apl.Atom) {
	if l.HasGoals() {
		atoms = slices.Clone(l.Site.Rules.Atoms)
	}
	for _, p := range l.Properties {
		atoms = append(atoms, p.Condition.Atoms...)
	}
	return atoms
}

func (l *Layout) numberDoors(doors []int) (set regions.Doors) {
	for _, door := range doors {
		if !slices.Contains(l.Doors, door) {
			l.Doors = append(l.Doors, door)
		}
		set |= 1 << slices.Index(l.Doors, door)
	}
	return set
}

// Door returns the site's door or lift for one of the layout's door numbers.
func (l *Layout) Door(door int) floorplan.Barrier { return l.barriers[l.Doors[door]] }

func (l *Layout) numberPlaces() {
	for i := 0; l.HasGoals() && i < len(l.Site.Rules.Actions); i++ {
		if step := l.Site.Rules.Actions[i].Step; step.Kind == msgs.TaskGoto {
			l.Named(step.Place.Name)
		}
	}
	for _, a := range l.mentioned() {
		if a.Name == apl.At {
			l.Named(a.Argument)
		}
	}
	for i := 0; l.Site.Reserve != nil && i <= len(l.Mates); i++ {
		l.Named(l.ForRobot(i).Site.Reserve.Dock)
	}
}

// Named returns the number of one of the site's places.
func (l *Layout) Named(name string) int {
	place, _ := l.Site.Place(name)
	return l.number(task.Goal(place))
}

func (l *Layout) number(place msgs.Place) int {
	if !slices.Contains(l.Places, place) {
		l.Places = append(l.Places, place)
	}
	return slices.Index(l.Places, place)
}

// Start returns the place that a robot starts in, if the layout has that place, or else None.
func (l *Layout) Start(robot int) int {
	place, _ := l.Site.PlaceAt(l.Robots()[robot].Floor, l.Robots()[robot].Start.Point)
	return slices.Index(l.Places, task.Goal(place))
}

func (l *Layout) newFloor(view *scenario.Scenario) *Floor {
	f := &Floor{Dock: None, reserve: view.Site.Reserve, ways: map[trip]way{}}
	f.Capacity = view.Robot.Model.Capacity
	for i, other := range l.Floors {
		if reflect.DeepEqual(l.Robots()[i].Model, view.Robot.Model) {
			f.Building = other.Building
		}
	}
	if f.Building == nil {
		f.Building = floorplan.New(l.Site, view.Robot.Model)
	}

	f.Plan = f.Building.Divide(StartOf(view.Robot), l.Dividers())
	f.stops = make([][]int, len(f.Areas)*len(f.Areas))
	for _, place := range l.Places {
		_, area := f.Berth(place)
		f.Area = append(f.Area, area)
	}

	if f.reserve != nil && !l.Assume.SteadyBattery {
		f.Dock = l.Named(f.reserve.Dock)
		f.roundTrip = f.RoundTrips(l.Places[f.Dock], l.Places)
	}
	return f
}

// way returns the doors on a way between two areas, and whether the shut doors leave any way.
func (f *Floor) way(from, to int, shut regions.Doors) way {
	const maxKept = 1 << 16

	if from == to {
		return way{possible: true}
	}
	w, known := f.ways[trip{from, to, shut}]
	if !known {
		areas := f.Way(from, to, shut)
		for i := 1; i < len(areas); i++ {
			w.doors |= f.Areas[areas[i]].Doors
		}
		w.possible = areas != nil
		if len(f.ways) == maxKept {
			clear(f.ways)
		}
		f.ways[trip{from, to, shut}] = w
	}
	return w
}

// Joins reports whether the shut doors leave a way between two areas.
func (f *Floor) Joins(from, to int, shut regions.Doors) bool { return f.way(from, to, shut).possible }

// Stops returns the areas in which a journey might end early: its first area, and any room on the way. A
// journey within one area may have such rooms too.
func (f *Floor) Stops(from, to int) []int {
	pair := from*len(f.Areas) + to
	if f.stops[pair] == nil {
		f.stops[pair] = f.OnTheWay(from, to)
	}
	return f.stops[pair]
}

// Affords reports whether a full battery lasts for a stay at a place, from the dock and back.
func (f *Floor) Affords(stay time.Duration, place int) bool {
	if f.Dock == None {
		return true
	}
	share := stay.Seconds() / f.reserve.Standing.Seconds()
	if place != None {
		share += f.roundTrip[place] / f.reserve.Driving.Seconds()
	}
	return site.DrainMargin*share <= 1-f.reserve.Share
}

// MayDelayCharging reports whether a door that shuts briefly, or a lift that pauses, could keep a robot
// from its dock.
func (l *Layout) MayDelayCharging() bool {
	brief := l.withLifts(l.Assume.MayCloseBriefly, l.Assume.LiftsMayPause)
	doors := slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Doors, brief))))
	for i, f := range l.Floors {
		if f.Dock == None || len(brief) == 0 {
			continue
		}
		if len(doors) > regions.MaxDoors {
			return true
		}
		plan := f.Building.Divide(StartOf(l.Robots()[i]), l.barriersAt(doors))
		for _, place := range l.Places {
			if _, area := plan.Berth(place); plan.Exposed(area) {
				return true
			}
		}
	}
	return false
}

// inView reports whether a robot that stands at a place is sure to see a door.
func (l *Layout) inView(place, door int) bool {
	if place == None || l.Places[place].Floor != l.Door(door).Floor {
		return false
	}
	at, middle := geom.Point{X: l.Places[place].X, Y: l.Places[place].Y}, l.Door(door).Middle()
	return at.Distance(middle) <= inSight &&
		l.Floors[0].Sees(floorplan.Position{Floor: l.Door(door).Floor, Point: at}, middle)
}
