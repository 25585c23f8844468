package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// The conditions of the benchmark of a building.
const (
	steady    = "steady"
	faulty    = "faults"
	deadlines = "deadlines"
	alarms    = "alarms"
)

const (
	handOver = 15.0 // s at each end of a delivery

	// alarmGrace is the seconds that a robot has to reach a refuge, beyond its driving time.
	alarmGrace = 60.0
)

// rota writes the scenario of one shift in a building. Times are in seconds.
type rota struct {
	*premises
	condition string
	random    *rand.Rand

	gap    float64 // the mean time between two orders
	ends   float64 // when the last order comes
	lines  strings.Builder
	events []string
}

// newRota returns a scenario with some deliveries, or with so many alarms.
func newRota(p *premises, condition string, capacity, count int, random *rand.Rand) string {
	const (
		rides = 80.0 // s in lifts and before them, for one delivery
		busy  = 0.8  // the share of the team's time that the orders take, with no pooling
	)

	r := &rota{premises: p, condition: condition, random: random}
	bounds := p.Site.Bounds
	drives := 2 * bounds.Min.Distance(bounds.Max) / p.model.Speed.Linear
	r.gap = (rides + 2*handOver + drives) / teamSize / busy
	switch condition {
	case deadlines:
		r.gap /= 2
	case alarms:
		count = r.soundAlarms(count)
	default:
	}

	r.writeTeam(capacity)
	r.writeOrders(count)
	if condition == faulty {
		r.breakThings()
	}
	r.writeWorld()
	r.printf("limit: %.0f\n", math.Ceil(1.5*r.ends+120*r.gap))
	return r.lines.String()
}

func (r *rota) printf(format string, args ...any) { fmt.Fprintf(&r.lines, format, args...) }

func (r *rota) event(at float64, format string, args ...any) {
	r.events = append(r.events, fmt.Sprintf("{at: %.1f, %s}", at, fmt.Sprintf(format, args...)))
}

func namesOf(places []site.Place) string {
	var names []string
	for _, place := range places {
		names = append(names, yamlfile.Quote(place.Name))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func floorKey(floor string) string {
	if floor == "" {
		return ""
	}
	return ", floor: " + yamlfile.Quote(floor)
}

// writeTeam writes the site and the robots. A battery lasts for about fifty orders to the team.
func (r *rota) writeTeam(capacity int) {
	r.printf("site:\n  %s\n", strings.ReplaceAll(string(r.Text), "\n", "\n  "))
	r.printf("  evacuate_to: %s\n", namesOf(r.refuges))
	r.printf("maintain: {battery: {dock: %s, driving: %.0f, charging: %.0f}}\n",
		namesOf(r.starts[:teamDocks]), 50*r.gap, 10*r.gap)
	r.printf("robots:\n")
	for i, start := range r.starts {
		r.printf("  - {name: r%d, model: %s, capacity: %d, start: %s%s}\n", i+1, yamlfile.Quote(r.modelFile),
			capacity, exact(start.At.X, start.At.Y, 0), floorKey(start.Floor))
	}
}

// writeOrders writes deliveries that come at random times, each between two floors if the building has them.
func (r *rota) writeOrders(count int) {
	r.printf("missions:\n")
	for i := range count {
		from := r.addresses[r.random.IntN(len(r.addresses))]
		others := r.addressesBut(func(p site.Place) bool { return p.Floor == from.Floor })
		if len(others) == 0 {
			others = r.addressesBut(func(p site.Place) bool { return p.Name == from.Name })
		}

		deadline := ""
		if r.condition == deadlines {
			deadline = fmt.Sprintf(", deadline: %.0f", r.gap*uniform(r.random, 6, 24))
		}
		to := others[r.random.IntN(len(others))]
		r.printf("  - {name: d%d, release: %.0f%s, job: deliver, with: {from: %s, to: %s, takes: %g}}\n",
			i+1, r.ends, deadline, yamlfile.Quote(from.Name), yamlfile.Quote(to.Name), handOver)
		r.ends += r.gap * r.random.ExpFloat64()
	}
}

// soundAlarms adds some alarms at random moments, and returns how many orders keep the team at work
// meanwhile. In every other alarm the lifts go into fire mode too.
func (r *rota) soundAlarms(count int) (orders int) {
	lasts, at, worked := math.Ceil(r.farthest+alarmGrace+5), 0.0, 0.0
	for i := range count {
		spell := r.gap * uniform(r.random, 0.5, 2.5)
		at, worked = at+spell, worked+spell
		r.event(at, "mode: %s", msgs.ModeEvacuate)
		for _, lift := range r.Site.Lifts[:i%2*len(r.Site.Lifts)] {
			r.event(at, "lift: %s, is: %s, for: %g", yamlfile.Quote(lift.Name), scenario.Fire, lasts)
		}
		at += lasts
		r.event(at, "mode: %s", msgs.ModeWork)
	}
	orders = int(math.Ceil(worked / r.gap))
	r.gap = at / float64(orders+teamSize)
	return orders + teamSize
}

// breakThings adds spells in which a lift goes wrong, a door is jammed, or a robot is out of radio contact.
func (r *rota) breakThings() {
	spells := func(meanGap, shortest, longest float64, add func(at, lasts float64)) {
		for at := meanGap * r.random.ExpFloat64(); at < r.ends; at += meanGap * r.random.ExpFloat64() {
			lasts := math.Round(uniform(r.random, shortest, longest))
			add(at, lasts)
			at += lasts + 1
		}
	}

	for _, lift := range r.Site.Lifts {
		spells(6*r.gap, 20, 120, func(at, lasts float64) {
			fault := scenario.LiftFaults[r.random.IntN(len(scenario.LiftFaults))]
			r.event(at, "lift: %s, is: %s, for: %g", yamlfile.Quote(lift.Name), fault, lasts)
		})
	}
	for _, door := range r.Site.Doors {
		if door.Automatic {
			spells(40*r.gap, 20, 120, func(at, lasts float64) {
				r.event(at, "close: %s", yamlfile.Quote(door.Name))
				r.event(at+lasts, "open: %s", yamlfile.Quote(door.Name))
			})
		}
	}
	spells(10*r.gap, 5, 30, func(at, lasts float64) {
		r.event(at, "partition: [r%d]", 1+r.random.IntN(teamSize))
		r.event(at+lasts, "heal: true")
	})
}

// writeWorld writes the people, who walk between two places of each floor and ride the lifts, and the events.
func (r *rota) writeWorld() {
	const riderGap = 120 // s between two people who take one lift

	r.printf("world:\n  battery: {charge: %.0f%%}\n", uniform(r.random, 50, 90))
	if r.condition == faulty {
		r.printf("  radio: {loss: 20%%, repeat: 5%%, delay: 300ms}\n")
	}
	var lifts, people []string
	for _, lift := range r.Site.Lifts {
		lifts = append(lifts, fmt.Sprintf("%s: {people: %d}", yamlfile.Quote(lift.Name), riderGap))
	}
	for _, floor := range r.Site.EachFloor() {
		if path := r.stroll(floor.Floor); path != "" {
			people = append(people, fmt.Sprintf("{path: [%s]%s}", path, floorKey(floor.Floor)))
		}
	}
	r.printf("  lifts: {%s}\n  people: [%s]\n  events: [\n    %s]\n", strings.Join(lifts, ", "),
		strings.Join(people, ", "), strings.Join(r.events, ",\n    "))
}

// stroll returns the points of the longest stretch with no door, of a route between two addresses of a floor.
func (r *rota) stroll(floor string) string {
	const pitch, margin = 10, 15 // points of the route

	goals := onFloor(r.addresses, floor)
	if len(goals) < 2 {
		return ""
	}
	order := r.random.Perm(len(goals))
	start, _ := r.Site.Place(goals[order[0]].Name)
	route := r.atlas.On(floor).NewRouter().Routes(start.At, []msgs.Place{goals[order[1]]}, nil)[0]
	if route == nil {
		return ""
	}

	cuts := []int{0}
	for _, crossing := range route.Doors {
		cuts = append(cuts, crossing.Index)
	}
	from, to, positions := 0, 0, route.Positions()
	for i, cut := range append(cuts[1:], len(positions)) {
		if cut-cuts[i] > to-from {
			from, to = cuts[i], cut
		}
	}
	var points []string
	for i := from + margin; i < to-margin; i += pitch {
		points = append(points, fmt.Sprintf("[%.2f, %.2f]", positions[i].X, positions[i].Y))
	}
	if len(points) < 2 {
		return ""
	}
	return strings.Join(points, ", ")
}
