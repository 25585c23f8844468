package bench

import (
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
)

// quirk is one way in which a real lidar or base departs from the perfect one.
type quirk struct {
	name  string
	apply func(robot.Body, *robot.Lidar, *scenario.Sensing)
}

func lidarOfMake(name string) quirk {
	return quirk{name, func(_ robot.Body, l *robot.Lidar, _ *scenario.Sensing) {
		mount := l.Mount
		*l = load.LidarModel(name)
		l.Mount = mount
	}}
}

// quirks lists the conditions. The first has none, and the others are compared with it.
var quirks = []quirk{
	{"perfect", func(robot.Body, *robot.Lidar, *scenario.Sensing) {}},
	lidarOfMake("rplidar"), lidarOfMake("lds01"), lidarOfMake("lds02"), lidarOfMake("ld06"),
	{"posts", func(body robot.Body, l *robot.Lidar, _ *scenario.Sensing) {
		const fromLidar, radius = 0.16, 0.01 // m

		l.MinRange = 0.05
		for i := range 4 {
			at := l.Mount.Add(geom.Direction(math.Pi/4 +
				float64(i)*math.Pi/2).Scale(min(fromLidar, body.HalfWidth())))
			l.Quirks.Posts = append(l.Quirks.Posts, geom.Circle{Centre: at, Radius: radius})
		}
	}},
	{"0.25 s late", func(_ robot.Body, _ *robot.Lidar,
		s *scenario.Sensing) {
		s.Delay = 250 * time.Millisecond
	}},
	{"5 Hz, 5% lost", func(_ robot.Body, l *robot.Lidar, s *scenario.Sensing) {
		l.Quirks.Period, s.LostScans = 200*time.Millisecond, 0.05
	}},
	{"own clock", func(_ robot.Body, _ *robot.Lidar,
		s *scenario.Sensing) {
		s.BaseClock = -90 * 24 * time.Hour
	}},
}

// Quirks runs the same errands with a perfect lidar, and with each quirk of real ones.
func (b Driving) Quirks() (*Report, error) {
	var perfect float64 // s; the mean time of the present model's errands
	report := newReport("The errands are in offices with a quarter of their furniture changed.\n"+
		"The last column is the time over that with a perfect lidar.",
		arrivals, collisions, times,
		metric{"slowdown", "times as long", asMean("%.2f"),
			func(j *journey) float64 { return j.result.Time / perfect }})

	for m, model := range b.Models {
		if model.Lidar == nil {
			return nil, fmt.Errorf("robot %s has no lidar; name others with --model", model.Name)
		}
		for q, quirk := range quirks {
			journeys := b.quirkyErrands(model, quirk)
			if err := b.drive(quirk.name, journeys,
				b.Progress.Part(m, len(b.Models)).Part(q, len(quirks))); err != nil {
				return nil, err
			}
			if q == 0 {
				perfect = 0
				for _, j := range journeys {
					perfect += j.result.Time / float64(len(journeys))
				}
			}
			report.addJourneys(quirk.name, model.Name, journeys)
			report.noteFailures(quirk.name, model.Name, journeys)
		}
	}
	return report, nil
}

// quirkyErrands returns errands that are the same for every quirk.
func (b Driving) quirkyErrands(plain *robot.Model, q quirk) (journeys []*journey) {
	const changed, perOffice = 0.25, 4

	model, lidar := *plain, *plain.Lidar
	model.Lidar, lidar.Quirks = &lidar, robot.Quirks{}
	var sensing scenario.Sensing
	q.apply(model.Body, &lidar, &sensing)

	for random := b.stream("quirks"); len(journeys) < b.Count; {
		office := building.Generate(building.Office, building.Style{Scanned: true}, random)
		mapped := &mappedBuilding{Building: office, model: &model, space: newFreeSpace(office.Site, model.Body)}
		world, first := mapped.change(changed, random), len(journeys)
		for range min(perOffice, b.Count-first) {
			if j, _ := world.randomErrand(random); j != nil {
				j.World.Sensing, journeys = sensing, append(journeys, j)
			}
		}
		if len(journeys) == first {
			break // the robot has no room in an office
		}
		shareAtlas(journeys[first:])
	}
	return journeys
}
