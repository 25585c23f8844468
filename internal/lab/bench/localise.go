package bench

import (
	"fmt"
	"math"
	"math/rand/v2"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/lab/experiment"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// drift is a model of odometry's errors. Each number is a standard deviation.
type drift struct {
	name  string
	scale float64 // the relative error in distance, and in turn
	veer  float64 // rad/m; a steady turn to one side
	slip  float64 // m after one metre, or rad after one radian; a random walk
}

var drifts = []drift{{"as simulated", 0.02, 0.002, 0.005}, {"worn wheels", 0.05, 0.02, 0.03}}

// Localise makes a map from every other scan of a real lidar's log, and has a navigator localise on
// the remaining scans with odometry that drifts. It makes Count passes for each model of drift.
func (b Driving) Localise(path string) (*Report, error) {
	scans, err := readCarmen(path)
	if err != nil {
		return nil, err
	}

	var mapping []laserScan
	for i := 0; i < len(scans); i += 2 {
		mapping = append(mapping, scans[i])
	}
	occupancy, err := buildMap(mapping)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	model := &robot.Model{
		Name: "lidar", Body: robot.Body{Radius: 0.2},
		Speed: robot.Motion{Linear: 0.5, Angular: 1}, Acceleration: robot.Motion{Linear: 1, Angular: 2},
		Lidar: &robot.Lidar{Rays: len(scans[0].ranges), Span: math.Pi, MinRange: 0.05, MaxRange: lidarReach},
	}
	atlas := navigator.NewAtlas(&site.Site{Map: occupancy, Bounds: occupancy.Explored()}, model)

	inMetres := asMean("%.3f m")
	report := newReport("Errors are against the log's poses, just after each scan that is not in the map.",
		metric{"median_error", "median error", inMetres, nil}, metric{"p95_error", "p95", inMetres, nil},
		metric{"worst_error", "worst", inMetres, nil},
		metric{"odometry_error", "p95 of odometry alone", inMetres, nil},
		metric{"lost", "lost", asPercent, nil})

	for d, drift := range drifts {
		passes := make([]pass, b.Count)
		_ = experiment.InParallel(b.Count, 0, b.Progress.Part(d, len(drifts)), func(i int) error { // none fails
			passes[i].run(scans, atlas, model, drift, b.stream(fmt.Sprint(drift.name, i)))
			return nil
		})

		var all pass
		for _, r := range passes {
			all.errors = append(all.errors, r.errors...)
			all.odometryErrors = append(all.odometryErrors, r.odometryErrors...)
			all.lost += r.lost
		}
		report.addFigures(drift.name, model.Name, len(all.errors),
			quantile(all.errors, 0.5), quantile(all.errors, 0.95), quantile(all.errors, 1),
			quantile(all.odometryErrors, 0.95), all.lost/float64(len(all.errors)))
	}
	return report, nil
}

// pass holds the results of one pass through a log.
type pass struct {
	errors         []float64 // m; the navigator's error at each scan
	odometryErrors []float64 // m; the error of odometry alone at each scan
	lost           float64   // the scans at which the navigator said that it was lost
}

func (r *pass) run(
	scans []laserScan, atlas *navigator.Atlas, model *robot.Model, d drift, random *rand.Rand,
) {
	const maxSteps = 10_000 // between two scans

	truth := scans[0].pose
	bus := local.New(zap.NewNop())
	port := bus.Port("log")
	navigator.Start(bus.Port("navigator"), navigator.Config{Atlas: atlas, Start: &scans[0].pose})

	var status msgs.NavigatorStatus
	msgs.StatusTopic.Subscribe(port, func(latest msgs.NavigatorStatus) { status = latest })
	publishOdometry, publishScan := msgs.OdometryTopic.Publisher(port), msgs.ScanTopic.Publisher(port)

	odometry := truth
	count := func() {
		publishOdometry(rosmsg.Odometry(hardware.Odometry{
			Stamp: bus.Now(), X: odometry.X, Y: odometry.Y, Yaw: odometry.Yaw,
		}))
	}
	count()
	normal := func(sigma float64) float64 { return sigma * random.NormFloat64() }
	distanceScale, turnScale, veer := 1+normal(d.scale), 1+normal(d.scale), normal(d.veer)

	for i := 1; i < len(scans); i++ {
		from, to := truth, scans[i].pose
		turn := geom.Wrap(to.Yaw - from.Yaw)
		seconds := max(from.Distance(to.Point)/model.Speed.Linear, math.Abs(turn)/model.Speed.Angular)

		steps := geom.Clamp(math.Ceil(seconds/msgs.Cycle.Seconds()), 1, maxSteps)
		for step := 1.0; step <= steps; step++ {
			next := geom.Pose{Point: from.Towards(to.Point, step/steps), Yaw: from.Yaw + turn*step/steps}
			move := truth.MoveTo(next)
			move.Yaw = move.Yaw*turnScale + move.X*veer + normal(d.slip*math.Sqrt(move.Length()+math.Abs(move.Yaw)))
			move.X = move.X*distanceScale + normal(d.slip*math.Sqrt(move.Length()))
			truth, odometry = next, odometry.Then(move)

			bus.RunUntil(bus.Now() + msgs.Cycle)
			count()
		}

		if i%2 == 1 {
			publishScan(rosmsg.Scan(model.Lidar, 0, hardware.Scan{
				Stamp: bus.Now(), FirstAngle: -math.Pi / 2, Step: scans[i].step(), Ranges: scans[i].ranges,
			}))
			bus.RunUntil(bus.Now() + msgs.Cycle)
			count()

			r.errors = append(r.errors, geom.NewPose(status.Pose.Planar()).Distance(truth.Point))
			r.odometryErrors = append(r.odometryErrors, odometry.Distance(truth.Point))
			r.lost += oneIf(math.IsInf(status.Uncertainty, 1))
		}
	}
}
