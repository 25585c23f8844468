package bench

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/rmf"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

// A shift has up to shiftOrders deliveries, or shiftAlarms alarms.
const shiftOrders, shiftAlarms = 50, 20

// unpooled is Milou with room for one load, which is all that the baseline uses.
const unpooled = "unpooled"

// Building holds the settings of the benchmark of a whole building.
type Building struct {
	Path       string // of Open-RMF's building file
	Deliveries int    // for each condition and strategy
	Alarms     int
}

// buildingTally is what has happened in some shifts.
type buildingTally struct {
	orders, achieved, lost, repeated            float64
	contacts, deadlocks, flat, inLifts, claimed float64

	alarmed, sheltered float64 // how often a robot with a way had an alarm, and was at a refuge in time
	worstBeyond        float64 // the most seconds that one took beyond its driving time
}

func (t buildingTally) counts() []float64 {
	return []float64{t.lost, t.repeated, t.contacts, t.deadlocks, t.flat, t.inLifts, t.claimed}
}

// Building has a team of four deliver between the floors of an imported building, among people.
func (b Driving) Building(settings Building) (*Report, error) {
	imported, err := rmf.ImportFile(settings.Path)
	if err != nil {
		return nil, err
	}
	conditions := []series{{name: steady}, {name: faulty}, {name: deadlines}, {name: alarms}}
	if err := b.checkOnly(conditions); err != nil {
		return nil, err
	}
	if len(b.Models) != 1 {
		return nil, fmt.Errorf("milou: give one --model for the team, and not %d", len(b.Models))
	}
	model := b.Models[0]
	p, err := newPremises(settings.Path, imported, model)
	if err != nil {
		return nil, err
	}
	p.modelFile = strings.ToLower(model.Name)
	if file := b.RobotFiles[model]; file != "" {
		if p.modelFile, err = filepath.Abs(file); err != nil {
			return nil, err
		}
	}

	report, conditions := newBuildingReport(), b.selected(conditions)
	for i, condition := range conditions {
		count, strategies := settings.Deliveries, []string{"milou"}
		switch condition.name {
		case alarms:
			count = settings.Alarms
		case deadlines:
			strategies = append(strategies, unpooled, nearest)
		}

		var shares [][][]float64
		for k, strategy := range strategies {
			progress := b.Progress.Part(i, len(conditions)).Part(k, len(strategies))
			shifts, err := b.runShifts(p, condition.name, strategy, count, progress)
			if err != nil {
				return nil, err
			}
			shares = append(shares, report.addShifts(condition.name, strategy, shifts))
		}
		for k := 0; k < len(shares)-1 && len(shares[0]) > 1; k++ {
			report.addTTest(condition.name, strategies[k], nearest, shares[k], shares[len(shares)-1])
		}
	}
	return report, nil
}

func newBuildingReport() *Report {
	count, ofAlarms := asMean("%.0f"), func(format func(Row) string) func(Row) string {
		return func(r Row) string {
			if r.N == 0 {
				return ""
			}
			return format(r)
		}
	}
	return newReport("A lost mission is unfinished, or has left its load on a robot. "+
		"\"Beyond\" is the longest time to a refuge, less the driving time.",
		metric{"achieved", "achieved", asShare, nil}, metric{"lost", "lost", count, nil},
		metric{"repeated", "done twice", count, nil}, metric{"collisions", "contacts", count, nil},
		metric{"deadlocks", "deadlocks", count, nil}, metric{"flat", "flat", count, nil},
		metric{"left_in_lift", "in a lift", count, nil}, metric{"left_claimed", "claimed", count, nil},
		metric{"sheltered", "at a refuge", ofAlarms(asShare), nil},
		metric{"beyond", "beyond", ofAlarms(asMean("%.0f s")), nil})
}

// addShifts adds a line to the table, and returns the missions that each shift has achieved.
func (r *Report) addShifts(condition, strategy string, shifts []*buildingShift) (achieved [][]float64) {
	var all buildingTally
	counts := make([]float64, len(all.counts()))
	for _, s := range shifts {
		for i, count := range s.counts() {
			counts[i] += count
		}
		all.orders, all.achieved = all.orders+s.orders, all.achieved+s.achieved
		all.alarmed, all.sheltered = all.alarmed+s.alarmed, all.sheltered+s.sheltered
		all.worstBeyond = max(all.worstBeyond, s.worstBeyond)
		achieved, r.Collisions = append(achieved, []float64{s.achieved}), r.Collisions+int(s.contacts)
		for _, incident := range s.incidents {
			r.Failures = append(r.Failures, Failure{condition, strategy, fmt.Sprint("number ", s.number), incident})
		}
	}

	figures := append(append([]float64{all.achieved / max(all.orders, 1)}, counts...),
		all.sheltered/max(all.alarmed, 1), all.worstBeyond)
	r.addFigures(condition, strategy, int(all.orders), figures...)
	r.Rows[len(r.Rows)-1].N, r.Rows[len(r.Rows)-2].N = int(all.alarmed), int(all.alarmed)
	return achieved
}

// buildingShift is one run in a building.
type buildingShift struct {
	buildingTally
	number    int // from 1
	incidents []string
}

// runShifts runs the shifts that have so many deliveries or alarms in all, or only the one that Number names.
func (b Driving) runShifts(
	p *premises, condition, strategy string, count int, progress Progress,
) (shifts []*buildingShift, _ error) {
	size := shiftOrders
	if condition == alarms {
		size = shiftAlarms
	}
	capacity := 3
	if strategy == unpooled || strategy == nearest {
		capacity = 1
	}
	for number := 1; (number-1)*size < count; number++ {
		if cmp.Or(b.Number, number) == number {
			shifts = append(shifts, &buildingShift{number: number})
		}
	}

	return shifts, experiment.InParallel(len(shifts), 0, progress, func(i int) error {
		s := shifts[i]
		name := fmt.Sprint(condition, "-", s.number)
		text := newRota(p, condition, capacity, min(size, count-(s.number-1)*size), b.stream(name))
		if err := s.run(p, name, text, condition, strategy, b.Seed); err != nil || len(s.incidents) == 0 ||
			b.Plots == "" {
			return err
		}
		name = strategy + "-" + name
		text = fmt.Sprintf("# milou sim %s.yaml --seed %d\n%s", name, b.Seed, text)
		return saveText(filepath.Join(b.Plots, name+".yaml"), text)
	})
}

func (s *buildingShift) run(p *premises, name, text, condition, strategy string, seed uint64) error {
	file, err := load.Parse(name, []byte(text))
	if err != nil {
		return err
	}

	w := newWarden(p, file.Scenario)
	options := run.Options{
		Seed: seed, Until: file.Scenario.Limit, Interrupt: w.over, Observers: []func(local.Message){w.see},
		Ended: func(m run.Mission) {
			w.open--
			if m.Status != msgs.MissionAchieved && condition != deadlines {
				w.incidents = append(w.incidents, m.Name+" "+m.Status+": "+m.Reason)
			}
		},
	}
	options.Experiment.Baseline = baselines[strategy]
	result, err := run.Run(file.Scenario, options)
	if err == nil {
		w.conclude(result, file.Scenario.Names())
		s.buildingTally, s.incidents = w.buildingTally, w.incidents
	}
	return err
}
