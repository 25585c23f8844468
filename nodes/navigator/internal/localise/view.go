package localise

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
)

// pings is how many readings of each sonar make a view.
const pings = 5

// View is what a standing robot senses, in its own frame.
type View struct {
	Stamp time.Duration // of the latest reading

	lidar  geom.Pose // its mount
	scan   msgs.LaserScan
	sonars []sonarView

	hits []raycast.Hit
}

type sonarView struct {
	mount geom.Pose
	msgs.Range
	heard []float32
}

// Scan takes in an anticlockwise scan.
func (v *View) Scan(mount geom.Pose, scan msgs.LaserScan) {
	v.lidar, v.scan, v.Stamp = mount, scan, scan.Header.Stamp
}

// Echo takes in a valid reading of a sonar.
func (v *View) Echo(index int, mount geom.Pose, reading msgs.Range) {
	v.sonars = append(v.sonars, make([]sonarView, max(0, index+1-len(v.sonars)))...)
	if s := &v.sonars[index]; len(s.heard) < pings {
		// The second nearest passes over one false echo, and any that are lost.
		s.mount, s.Range, s.heard = mount, reading, append(s.heard, reading.Range)
		slices.Sort(s.heard)
		s.Range.Range, v.Stamp = s.heard[min(1, len(s.heard)-1)], max(v.Stamp, reading.Header.Stamp)
	}
}

// Complete reports whether it holds enough to search by. A scan is enough alone.
func (v *View) Complete() bool {
	return len(v.scan.Ranges) > 0 ||
		len(v.sonars) > 0 && !slices.ContainsFunc(v.sonars, func(s sonarView) bool {
			return len(s.heard) < pings
		})
}

// What a reading costs a pose, as negative log-likelihoods.
const (
	unexplained = 3.0
	impossible  = 4.5
)

// fit is how well a view suits a pose.
type fit struct {
	pose geom.Pose
	cost float64
	Tally

	telling float64 // so many readings must agree to bear it out
}

// judge adds one reading: how far it is from the nearest thing that may have made it, and how
// far beyond the nearest that should have.
func (f *fit) judge(measured, off, past, sigma float64) {
	cost := off * off / (2 * sigma * sigma)
	switch {
	case cost < unexplained:
		f.cost, f.Agree = f.cost+cost, f.Agree+1
	case past > 0:
		f.cost, f.Beyond = f.cost+impossible, f.Beyond+1
	case geom.Finite(measured):
		f.cost, f.Short = f.cost+unexplained, f.Short+1
	}
}

// fitAt compares the view with the map at a pose. Blur widens each reading, in metres.
func (v *View) fitAt(solids *raycast.Scene, pose geom.Pose, blur float64) fit {
	const tellingEchoes, tellingBeams = 6, 15

	f := fit{pose: pose, telling: tellingEchoes}
	if len(v.scan.Ranges) > 0 {
		f.telling = tellingBeams
		stride := len(v.scan.Ranges)/maxBeams + 1
		v.hits = castScan(solids, pose.Then(v.lidar), v.scan, stride, v.hits)
		var kept thinning
		for i, hit := range v.hits {
			if measured, valid := rangeOf(v.scan, i*stride); valid && kept.takes(hit.Ray.Scale(measured)) {
				sigma := blur + lidarSigma + 3*lidarSigmaShare*min(measured, hit.Range, float64(v.scan.RangeMax))
				f.judge(measured, measured-hit.Range, measured-hit.Range, sigma)
			}
		}
		return f
	}

	var hits [raycast.ConeRays]raycast.Hit
	for _, s := range v.sonars {
		solids.Cast(raycast.Cone(pose.Then(s.mount), float64(s.FieldOfView), float64(s.MaxRange)), hits[:])
		measured := max(float64(s.Range.Range), float64(s.MinRange))
		off, past := echoMisfit(s.Range, hits[:])
		sigma := blur + sonarSigma + sonarSigmaShare*min(measured, float64(s.MaxRange))
		if past <= 0 && missesEdge(s.Range, hits[:], 2.5*sigma) {
			f.cost, f.Unseen = f.cost+unexplained, f.Unseen+1
			continue
		}
		f.judge(measured, off, past, sigma)
	}
	return f
}

// bearings is how many directions a profile has, and how many headings are tried.
const bearings = 64

// profile is the range from the robot's centre in each direction, or NaN.
type profile [bearings]float32

func (v *View) profile() (p profile) {
	for i := range p {
		p[i] = float32(math.NaN())
	}

	var nearest [bearings]float64 // rad from the middle of its direction
	take := func(point geom.Point) {
		at := point.Angle() * bearings / (2 * math.Pi)
		i, off := (int(math.Round(at))+bearings)%bearings, math.Abs(at-math.Round(at))
		if geom.Finite(point.X, point.Y) && (math.IsNaN(float64(p[i])) || off < nearest[i]) {
			p[i], nearest[i] = float32(point.Length()), off
		}
	}

	for i := range v.scan.Ranges {
		if measured, valid := rangeOf(v.scan, i); valid && geom.Finite(measured) {
			ray := geom.Direction(float64(v.scan.AngleMin + float32(i)*v.scan.AngleIncrement))
			take(v.lidar.Outer(ray.Scale(measured)))
		}
	}
	for _, s := range v.sonars {
		if len(v.scan.Ranges) == 0 && s.Range.Range < s.MaxRange {
			take(s.mount.Outer(geom.Point{X: float64(max(s.Range.Range, s.MinRange))}))
		}
	}
	return p
}

// spread returns how many directions to each side one reading takes in.
func (v *View) spread() int {
	if len(v.scan.Ranges) > 0 || len(v.sonars) == 0 {
		return 0
	}
	return int(math.Round(float64(v.sonars[0].FieldOfView) / 2 * bearings / (2 * math.Pi)))
}
