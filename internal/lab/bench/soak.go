package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
)

// cartFile describes a long robot with no sensor behind, which is the hardest kind to get out of a corner.
const cartFile = `
name: cart
body: {length: 0.9, width: 0.5}
speed: {linear: 1.0, angular: 1.2}
acceleration: {linear: 0.8, angular: 1.8}
lidar: {rays: 270, span: 270deg, range: [0.05, 20], mount: [0.4, 0, 0]}
`

// leastSoakFloor is the least floor on which a shift is run, in m². Smaller maps have no room for errands.
const leastSoakFloor = 100

// Soak holds the settings of the soak test. Distances are in metres.
type Soak struct {
	Path     string  // of the ROS maps
	Distance float64 // for each model
	Shift    float64 // in one building
	Cart     bool    // run the cart beside the other models
}

// soakSite makes the buildings of one kind.
type soakSite struct {
	name string
	make func(*rand.Rand) *building.Building
}

// Soak runs errands with no reset and no rescue, in changed buildings with people, doors that shut and bins
// that come and go. It does so in shifts, each in one building. A shift ends early if the robot needs a
// rescue.
func (b Driving) Soak(settings Soak) (*Report, error) {
	count := asMean("%.0f")
	report := newReport(
		"A rescue ends a shift. A contact is with a thing, or with someone whom the robot moves towards.",
		metric{"distance", "km", asMean("%.1f"), nil}, metric{"errands", "errands", count, nil},
		metric{"arrived", "arrived", asPercent, nil}, metric{"rescues", "rescues", count, nil},
		metric{"km_per_rescue", "km per rescue, at least", asMean("%.1f"), nil},
		metric{"collisions", "contacts", count, nil}, metric{"keep_out", "keep-out entries", count, nil},
		metric{"false_arrivals", "false arrivals", count, nil})

	sites, err := b.soakSites(settings.Path, report)
	if err != nil {
		return nil, err
	}
	models := b.Models
	if settings.Cart {
		file, _ := load.Parse("cart", []byte(cartFile)) // a test shows that it is sound
		models = append(slices.Clip(models), file.Robot)
	}

	var all soakTally
	for i, model := range models {
		tally, err := b.soakModel(settings, sites, model, report, b.Progress.Part(i, len(models)))
		if err != nil {
			return nil, err
		}
		tally.addTo(report, model.Name)
		all.add(tally)
	}
	if len(models) > 1 {
		all.addTo(report, "all")
	}
	return report, nil
}

// soakSites returns the kinds of building that Only selects: the maps that are large enough, and generated
// ones.
func (b Driving) soakSites(path string, report *Report) (sites []soakSite, _ error) {
	floors, err := findMaps(path, report)
	if err != nil {
		return nil, err
	}
	for _, f := range floors {
		if m := f.site.Map; float64(m.Count(grid.Free))*m.Resolution*m.Resolution < leastSoakFloor {
			report.skip(f.name, fmt.Sprintf("it has under %d m² of floor", leastSoakFloor))
		} else {
			sites = append(sites, soakSite{f.name, func(*rand.Rand) *building.Building { return f.survey() }})
		}
	}
	for _, kind := range []struct {
		name string
		building.Kind
	}{{"ward", building.Ward}, {"hotel", building.Hotel}, {"office", building.Office}} {
		sites = append(sites, soakSite{kind.name, func(random *rand.Rand) *building.Building {
			style := building.Style{Scanned: random.IntN(2) == 0,
				SameFurniture: random.Float64() < sameFurnitureShare}
			return building.Generate(kind.Kind, style, random)
		}})
	}

	var named []series
	for _, s := range sites {
		named = append(named, series{name: s.name})
	}
	return slices.DeleteFunc(sites, func(s soakSite) bool {
		return len(b.selected([]series{{name: s.name}})) == 0
	}), b.checkOnly(named)
}

// soakModel runs shifts until a model has driven its distance, or else only the shift that Number names.
func (b Driving) soakModel(
	settings Soak, sites []soakSite, model *robot.Model, report *Report, progress Progress,
) (total soakTally, _ error) {
	const mostShifts = 20 // times as many as would do without a rescue

	planned := int(math.Ceil(settings.Distance / settings.Shift))
	for first := max(0, b.Number-1); total.metres < settings.Distance && first < mostShifts*planned+b.Number; {
		shifts := make([]*shift, int(math.Ceil((settings.Distance-total.metres)/settings.Shift)))
		if b.Number > 0 {
			shifts = shifts[:1]
		}
		err := experiment.InParallel(len(shifts), 0, progress, func(i int) (err error) {
			shifts[i], err = b.runShift(sites[(first+i)%len(sites)], first+i, model, settings.Shift)
			return err
		})
		if err != nil {
			return total, err
		}

		for _, s := range shifts {
			total.add(s.soakTally)
			report.Collisions += int(s.contacts)
			report.Failures = append(report.Failures, s.incidents...)
		}
		first, progress = first+len(shifts), func(int, int) {} // later rounds only make up for rescues
		if b.Number > 0 {
			break
		}
	}
	return total, nil
}

// soakTally is what has happened in some shifts.
type soakTally struct {
	metres, errands, arrivals                  float64
	rescues, contacts, keepOuts, falseArrivals float64
}

func (t *soakTally) add(other soakTally) {
	t.metres, t.errands, t.arrivals = t.metres+other.metres, t.errands+other.errands, t.arrivals+other.arrivals
	t.rescues, t.contacts = t.rescues+other.rescues, t.contacts+other.contacts
	t.keepOuts, t.falseArrivals = t.keepOuts+other.keepOuts, t.falseArrivals+other.falseArrivals
}

func (t *soakTally) addTo(report *Report, model string) {
	km := t.metres / 1000
	report.addFigures(allMaps, model, int(t.errands), km, t.errands, t.arrivals/max(t.errands, 1), t.rescues,
		km/max(t.rescues, 1), t.contacts, t.keepOuts, t.falseArrivals)
}
