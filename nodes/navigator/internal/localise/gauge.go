package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A gauge measures the wheels against the range to one surface ahead or behind. That needs no position, and
// so holds whether the surface is a wall or a cupboard before it. Wheels that are known to a few parts in a
// thousand then tell the two apart, even at the end of a long corridor.
const (
	// A run ends after fullRun metres. One of less than shortestRun is dropped.
	fullRun, shortestRun = 2.5, 1.0

	// A run is broken by maxMisfits readings in a row that are not from its surface.
	maxMisfits = 4

	// lidarScaleSigma is the standard deviation of a range's own scale.
	lidarScaleSigma = 0.003
)

// scaleReading is a measurement of the true distance over the counted one.
type scaleReading struct{ scale, sigma float64 }

// run is a linear regression of how much nearer a surface has come on how much nearer the wheels say.
type run struct {
	n, x, y, xx, xy float64
	least, most     float64 // of x
	misfits         int
}

// add takes in a sample, unless it is further off the line than noise explains.
func (r *run) add(counted, sensed, noise float64) {
	const worstScale = 0.08

	if math.Abs(sensed-counted) > 4*noise+worstScale*math.Abs(counted) {
		r.misfits++
		return
	}
	r.n, r.x, r.y = r.n+1, r.x+counted, r.y+sensed
	r.xx, r.xy = r.xx+counted*counted, r.xy+counted*sensed
	r.least, r.most, r.misfits = min(r.least, counted), max(r.most, counted), 0
}

func (r *run) over() bool { return r.misfits >= maxMisfits || r.most-r.least >= fullRun }

// reading returns the slope of a run that is long enough. Its standard deviation allows for the noise of a
// sample, for the wheels' random slip, and for a share that no length of run takes away.
func (r *run) reading(noise, share float64) (scaleReading, bool) {
	length, scatter := r.most-r.least, r.xx-r.x*r.x/r.n
	if length < shortestRun {
		return scaleReading{}, false
	}
	variance := noise*noise/scatter + sigmaPerMetre[x]*sigmaPerMetre[x]/length + share*share
	return scaleReading{(r.xy - r.x*r.y/r.n) / scatter, math.Sqrt(variance)}, true
}

// gauges holds a gauge for each way that the lidar looks along the robot's heading. Positions are by odometry
// alone.
type gauges struct {
	odometry geom.Pose
	lidar    [2]lidarGauge // ahead and behind
}

func (g *gauges) predict(counted geom.Pose) { g.odometry = g.odometry.Then(counted) }

// lidarGauge follows one point of a surface that faces the lidar.
type lidarGauge struct {
	run
	point      geom.Point
	firstRange float64
	slant      float64 // the most that the range has changed for each metre to the side

	// These are the expected and the measured range at the start of a window of the test of wheel spin.
	expectedAtMark, rangeAtMark float64
	lastError                   float64 // m; the last range less the expected
}

// gaugeNews is what a scan has shown of the wheels.
type gaugeNews struct {
	scaleReading
	measured bool
	spun     float64 // m that the wheels have counted while the range stayed the same
	leapt    bool    // the range has changed at once
}

// scan takes in an anticlockwise scan, from a lidar at a pose on the robot.
func (g *gauges) scan(onRobot geom.Pose, scan *msgs.LaserScan) (news gaugeNews) {
	const nearest, furthest = 1.5, 0.9 // m, and a share of the lidar's range

	sensor := g.odometry.Then(onRobot)
	for i := range g.lidar {
		l := &g.lidar[i]
		if l.n > 0 {
			l.follow(sensor, g.odometry.Heading(), scan, &news)
			continue
		}
		bearing := float64(i)*math.Pi - onRobot.Yaw
		if at, slant, ok := rangeAt(scan, bearing); ok && at > nearest && at < furthest*float64(scan.RangeMax) {
			*l = lidarGauge{
				point: sensor.Add(geom.Direction(sensor.Yaw + bearing).Scale(at)), firstRange: at, slant: slant,
				expectedAtMark: at, rangeAtMark: at,
			}
			l.add(0, 0, lidarSigma)
		}
	}
	return news
}

func (l *lidarGauge) follow(sensor geom.Pose, heading geom.Point, scan *msgs.LaserScan, news *gaugeNews) {
	const noise, leap, yawSigma, aside = 0.015, 0.25, 0.006, 0.9 // m, m, rad, and the cosine of 26°

	spoke := sensor.ToLocal(l.point)
	expected := spoke.Length()
	at, slant, ok := rangeAt(scan, spoke.Angle())
	if ok && math.Abs(l.point.Sub(sensor.Point).Unit().Dot(heading)) > aside {
		news.leapt = news.leapt || math.Abs(at-expected-l.lastError) > leap
		l.lastError, l.slant = at-expected, max(l.slant, slant)
		l.add(l.firstRange-expected, l.firstRange-at, noise)
		if counted := math.Abs(expected - l.expectedAtMark); counted >= spinWindow {
			if math.Abs(at-l.rangeAtMark) < counted/3 {
				news.spun, l.run = max(news.spun, counted), run{}
			}
			l.expectedAtMark, l.rangeAtMark = expected, at
		}
	} else {
		l.misfits++
	}

	if l.over() {
		share := math.Hypot(lidarScaleSigma, l.slant*l.firstRange*yawSigma/(l.most-l.least))
		if reading, measured := l.reading(noise, share); measured && !news.leapt {
			news.scaleReading, news.measured = reading, true
		}
		l.run = run{}
	}
}

// rangeAt interpolates the range at a bearing, if the rays round it meet one surface that about faces them.
// It also returns how much the range changes there for each metre to the side.
func rangeAt(scan *msgs.LaserScan, bearing float64) (at, slant float64, ok bool) {
	const steepest, noise = 0.5, 0.04 // and m

	step := float64(scan.AngleIncrement)
	index := (geom.Wrap(bearing-float64(scan.AngleMin)-math.Pi) + math.Pi) / step
	i := int(index)
	if i < 1 || i+2 >= len(scan.Ranges) {
		return 0, 0, false
	}
	var ranges [4]float64
	for k, reading := range scan.Ranges[i-1 : i+3] {
		if ranges[k] = float64(reading); !(reading >= scan.RangeMin && reading < scan.RangeMax) {
			return 0, 0, false
		}
	}
	at = ranges[1] + (index-float64(i))*(ranges[2]-ranges[1])
	rise := max(ranges[0], ranges[1], ranges[2], ranges[3]) - min(ranges[0], ranges[1], ranges[2], ranges[3])
	slant = max(0, rise-noise) / (3 * step * at)
	return at, slant, slant < steepest
}

// measureScale updates the filter by a reading of the wheels' scale.
func (f *Filter) measureScale(r scaleReading) {
	jacobian := vector{distanceScale: 1}
	cross, variance := f.project(&jacobian)
	innovation := r.scale - f.state[distanceScale]
	variance += r.sigma * r.sigma
	if innovation*innovation > gate*gate*variance {
		// The filter may have learned a wrong scale from a wrong match, so it allows for a little more.
		f.covariance[distanceScale][distanceScale] += innovation * innovation / (gate * gate)
		return
	}
	f.update(innovation, &cross, variance)
}
