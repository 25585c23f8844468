package bench

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

const (
	// silentRange is the range that the recorded sonars report when they hear no echo, in metres.
	silentRange = 5.0

	// A change of over jumpSize between readings is a jump. A jump is a spike if the next reading is
	// back to within spikeReturn. Both are in metres.
	jumpSize, spikeReturn = 0.5, 0.1
)

// Sonar compares the simulator's sonar with a recording of real ones. The simulated robots
// drive round a room along its walls, as the real one did.
func (b Driving) Sonar(path string) (*Report, error) {
	recorded, err := readSonars(path)
	if err != nil {
		return nil, err
	}

	report := newReport(fmt.Sprintf("Each is a share of the readings that follow an echo from within %g m."+
		" A jump is of over %g m,\nand a spike is one that the next reading undoes.", silentRange, jumpSize),
		metric{"jumps", "jump", asPercent, nil}, metric{"dropouts", "drop out", asPercent, nil},
		metric{"spikes", "spike", asPercent, nil})
	report.addSonarFaults("recorded", "real", recorded)

	for m, model := range b.Models {
		if model.Sonar == nil {
			report.skip(model.Name, "it has no sonar")
			continue
		}

		j := b.lapsJourney(model)
		heard := make([][]float64, len(model.Sonar.Mounts))
		index := map[string]int{}
		for i := range heard {
			index[msgs.SonarTopic(i).Name] = i
		}
		j.options.Observers = append(j.options.Observers, func(message local.Message) {
			if echo, is := message.Body.(msgs.Range); is {
				i := index[message.Endpoint.Name]
				heard[i] = append(heard[i], geom.Clamp(float64(echo.Range), 0, silentRange))
			}
		})

		if err := b.drive("room", []*journey{j}, b.Progress.Part(m, len(b.Models))); err != nil {
			return nil, err
		}
		report.addSonarFaults("simulated", model.Name, heard)
		report.noteFailures("room", model.Name, []*journey{j})
	}
	return report, nil
}

func (b Driving) lapsJourney(model *robot.Model) *journey {
	const (
		laps     = 10
		offWalls = 0.6 // m from the body to the walls
	)

	random := b.stream("laps")
	middle, half := randomFrame(random), geom.Point{X: 3, Y: 2.5}
	inset := model.Body.Reach() + offWalls
	corners := rectangle(middle, half.Sub(geom.Point{X: inset, Y: inset}))

	j := newJourney(room(middle, half), model, geom.Pose{Point: corners[3]}, corners[0], laps*4*(half.X+half.Y),
		random)
	j.Missions[0].Task = []msgs.TaskNode{{Kind: msgs.TaskSequence}}
	for i := range laps * len(corners) {
		j.Missions[0].Task = append(j.Missions[0].Task, goTo(corners[i%len(corners)]))
	}
	return j
}

// addSonarFaults adds a line to the table for some sonars. Each sonar's readings are in order of time.
func (r *Report) addSonarFaults(condition, strategy string, sonars [][]float64) {
	const rounding = 0.01 // m

	var count, jumps, dropouts, spikes float64
	for _, readings := range sonars {
		for i := 1; i+1 < len(readings); i++ {
			if before := readings[i-1]; before < silentRange-rounding {
				jumped := math.Abs(readings[i]-before) > jumpSize
				count++
				jumps += oneIf(jumped)
				dropouts += oneIf(readings[i] >= silentRange-rounding)
				spikes += oneIf(jumped && math.Abs(readings[i+1]-before) < spikeReturn)
			}
		}
	}
	cases := max(count, 1)
	r.addFigures(condition, strategy, int(count), jumps/cases, dropouts/cases, spikes/cases)
}

// readSonars reads a CSV file with a header, a column for each sonar and a row for each moment. The
// sonars' columns come first, and are named S1, S2 and so on.
func readSonars(path string) (sonars [][]float64, _ error) {
	const maxBytes = 64 << 20

	text, err := readText(path, maxBytes)
	if err != nil {
		return nil, err
	}

	table := csv.NewReader(strings.NewReader(text))
	table.FieldsPerRecord = -1
	for {
		row, err := table.Read()
		switch {
		case errors.Is(err, io.EOF) && len(sonars) > 0 && len(sonars[0]) > 2:
			return sonars, nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("%s: it has under 3 rows of ranges", path)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, err)
		case strings.TrimSpace(strings.Join(row, "")) == "":
			continue
		}

		line, _ := table.FieldPos(0)
		if sonars == nil {
			for len(sonars) < len(row) &&
				strings.EqualFold(strings.TrimSpace(row[len(sonars)]), fmt.Sprint("S", len(sonars)+1)) {
				sonars = append(sonars, nil)
			}
			if sonars == nil {
				return nil, &yamlfile.Problem{File: path, Line: line, Column: 1,
					Message: `the header should begin "S1,S2," with commas`}
			}
			continue
		}

		for i := range sonars {
			written := strings.TrimSpace(append(row, "")[min(i, len(row))])
			metres, err := strconv.ParseFloat(written, 64)
			if err != nil || !geom.Finite(metres) {
				return nil, &yamlfile.Problem{File: path, Line: line, Column: 1,
					Message: fmt.Sprintf("S%d is %.30q; it should be a range in metres", i+1, written)}
			}
			sonars[i] = append(sonars[i], min(metres, silentRange))
		}
	}
}
