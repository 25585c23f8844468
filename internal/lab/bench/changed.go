package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// sameFurnitureShare is the chance that all the rooms of a ward or a hotel are furnished alike on its map.
	sameFurnitureShare = 0.7

	// officeChange is the share of the furniture that has changed in the offices for shoves and spins.
	officeChange = 0.25
)

// Changed drives random errands in buildings that have changed since they were mapped: those of the ROS
// maps at a path, and generated wards and hotels. Apart from those, it shoves the robot and spins its
// wheels in generated offices.
func (b Driving) Changed(path string) (*Report, error) {
	report := newReport(`The row "all" leaves out shove and spin. Time and error are means over errands.`,
		arrivals, falseArrivals, collisions, asksForHelp, withinThreeSigma, times, worstErrors)

	return report, b.onEachMap(path, report, func(model *robot.Model, floors []floor, progress Progress) error {
		var all []series
		for _, f := range floors {
			all = append(all, series{f.name, worldsOn(f, model), plainErrand})
		}
		all = append(all,
			series{"ward-drawn", likeRooms(building.Ward, false, model), plainErrand},
			series{"ward-scanned", likeRooms(building.Ward, true, model), plainErrand},
			series{"hotel-drawn", likeRooms(building.Hotel, false, model), plainErrand},
			series{"hotel-scanned", likeRooms(building.Hotel, true, model), plainErrand})

		return b.reportSeries(report, model, progress, all,
			series{"shove", changedOffices(model), shovedErrand},
			series{"spin", changedOffices(model), spinningErrand})
	})
}

// reportSeries runs those of the series that Only selects, and adds a line for each to a report. The line
// "all" sums up the series in summed, and not those in apart.
func (b Driving) reportSeries(
	report *Report, model *robot.Model, progress Progress, summed []series, apart ...series,
) error {
	if err := b.checkOnly(slices.Concat(summed, apart)); err != nil {
		return err
	}
	summed, apart = b.selected(summed), b.selected(apart)

	var all []*journey
	chosen := slices.Concat(summed, apart)
	for i, s := range chosen {
		journeys, err := b.runSeries(s, model, report, progress.Part(i, len(chosen)))
		if err != nil {
			return err
		}
		report.addErrands(s.name, model.Name, journeys)

		all = append(all, journeys...)
		if i == len(summed)-1 {
			report.addErrands(allMaps, model.Name, all)
		}
	}
	return nil
}

// matches reports whether a part of the series' name is the given text.
func (s series) matches(part string) bool { return strings.Contains(s.name, strings.ToLower(part)) }

func (b Driving) selected(all []series) []series {
	return slices.DeleteFunc(slices.Clone(all), func(s series) bool {
		return len(b.Only) > 0 && !slices.ContainsFunc(b.Only, s.matches)
	})
}

// checkOnly returns an error if a text in Only selects nothing.
func (b Driving) checkOnly(all []series) error {
	var names []string
	for _, s := range all {
		names = append(names, s.name)
	}
	for _, part := range b.Only {
		if !slices.ContainsFunc(all, func(s series) bool { return s.matches(part) }) {
			return fmt.Errorf("milou: --only %q is in no condition's name; the conditions are %s",
				part, strings.Join(names, ", "))
		}
	}
	return nil
}

// likeRooms returns the worlds of a series in wards or hotels. Each world is in a building of its own.
func likeRooms(kind building.Kind, scanned bool, model *robot.Model) func(int, *rand.Rand) *changedWorld {
	return func(index int, random *rand.Rand) *changedWorld {
		style := building.Style{Scanned: scanned, SameFurniture: random.Float64() < sameFurnitureShare}
		mapped := newMappedBuilding(building.Generate(kind, style, random), model)
		w := mapped.change(changedShares[index%len(changedShares)], random)
		if style.SameFurniture {
			w.label = "furnished alike, " + w.label
		}
		return w
	}
}

// changedOffices returns the worlds of a series in offices, which are drawn and scanned in turn.
func changedOffices(model *robot.Model) func(int, *rand.Rand) *changedWorld {
	return func(index int, random *rand.Rand) *changedWorld {
		office := building.Generate(building.Office, building.Style{Scanned: index%2 == 1}, random)
		return newMappedBuilding(office, model).change(officeChange, random)
	}
}

// plainErrand returns a random errand that ends early if the robot asks for help.
func plainErrand(w *changedWorld, random *rand.Rand) (*journey, error) {
	j, _ := w.randomErrand(random)
	return j, nil
}

// randomErrand returns an errand that ends early if the robot asks for help, and its true route. Both are
// nil if the world has no room for an errand.
func (w *changedWorld) randomErrand(random *rand.Rand) (*journey, polyline) {
	way, mapWay := w.randomWays(random)
	if way == nil {
		return nil, nil
	}
	j := w.journeyAlong(way, mapWay, random)
	j.watch = j.watchForHelp
	return j, way
}
