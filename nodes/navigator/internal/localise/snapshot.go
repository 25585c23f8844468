package localise

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
)

// snapshotPings is how many readings of each sonar make a snapshot.
const snapshotPings = 5

// Snapshot is what a standing robot senses, in its own frame. It is the input of a Search.
type Snapshot struct {
	Stamp time.Duration // the stamp of the latest reading

	lidar  geom.Pose // the lidar's mount
	scan   msgs.LaserScan
	sonars []sonarSnapshot

	hits []raycast.Hit // scratch space
}

type sonarSnapshot struct {
	mount geom.Pose
	msgs.Range
	heard []float32
}

// Scan adds an anticlockwise scan.
func (shot *Snapshot) Scan(mount geom.Pose, scan msgs.LaserScan) {
	shot.lidar, shot.scan, shot.Stamp = mount, scan, scan.Header.Stamp
}

// Echo adds a valid reading of a sonar.
func (shot *Snapshot) Echo(index int, mount geom.Pose, reading msgs.Range) {
	shot.sonars = append(shot.sonars, make([]sonarSnapshot, max(0, index+1-len(shot.sonars)))...)
	if s := &shot.sonars[index]; len(s.heard) < snapshotPings {
		// Taking the second nearest reading passes over one false echo, and any missed echoes.
		s.mount, s.Range, s.heard = mount, reading, append(s.heard, reading.Range)
		slices.Sort(s.heard)
		s.Range.Range = s.heard[min(1, len(s.heard)-1)]
		shot.Stamp = max(shot.Stamp, reading.Header.Stamp)
	}
}

// Complete reports whether the snapshot holds enough to search by. One scan is enough.
func (shot *Snapshot) Complete() bool {
	return len(shot.scan.Ranges) > 0 ||
		len(shot.sonars) > 0 && !slices.ContainsFunc(shot.sonars, func(s sonarSnapshot) bool {
			return len(s.heard) < snapshotPings
		})
}

// A reading that does not fit a pose costs it one of these negative log-likelihoods.
const (
	unexplainedCost = 3.0 // the reading is short, or misses something small
	impossibleCost  = 4.5 // the reading passes through a mapped surface
)

// fit is how well a snapshot suits a pose.
type fit struct {
	pose geom.Pose
	cost float64
	Tally

	minAgree float64 // how many readings must agree to confirm the pose
}

// addReading scores one reading. It ends off metres from the nearest thing that may have
// made it, and past metres beyond the nearest thing that should have.
func (f *fit) addReading(measured, off, past, sigma float64) {
	cost := off * off / (2 * sigma * sigma)
	switch {
	case cost < unexplainedCost:
		f.cost, f.Agree = f.cost+cost, f.Agree+1
	case past > 0:
		f.cost, f.Beyond = f.cost+impossibleCost, f.Beyond+1
	case geom.Finite(measured):
		f.cost, f.Short = f.cost+unexplainedCost, f.Short+1
	}
}

// fitAt compares the snapshot with the map at a pose. Blur adds to each reading's noise, in metres.
func (shot *Snapshot) fitAt(solids *raycast.Scene, pose geom.Pose, blur float64) fit {
	const minEchoes, minBeams = 6, 15

	f := fit{pose: pose, minAgree: minEchoes}
	if len(shot.scan.Ranges) > 0 {
		f.minAgree = minBeams
		stride := len(shot.scan.Ranges)/maxBeams + 1
		shot.hits = castScan(solids, pose.Then(shot.lidar), shot.scan, stride, shot.hits)
		var kept beamThinner
		for i, hit := range shot.hits {
			if measured, valid := rangeOf(shot.scan, i*stride); valid && kept.takes(hit.Ray.Scale(measured)) {
				sigma := blur + lidarSigma + 3*lidarSigmaShare*min(measured, hit.Range, float64(shot.scan.RangeMax))
				f.addReading(measured, measured-hit.Range, measured-hit.Range, sigma)
			}
		}
		return f
	}

	var hits [raycast.ConeRays]raycast.Hit
	for _, s := range shot.sonars {
		solids.Cast(raycast.Cone(pose.Then(s.mount), float64(s.FieldOfView), float64(s.MaxRange)), hits[:])
		measured := max(float64(s.Range.Range), float64(s.MinRange))
		off, past := echoMisfit(s.Range, hits[:])
		sigma := blur + sonarSigma + sonarSigmaShare*min(measured, float64(s.MaxRange))
		if past <= 0 && missesEdge(s.Range, hits[:], 2.5*sigma) {
			f.cost, f.Unseen = f.cost+unexplainedCost, f.Unseen+1
			continue
		}
		f.addReading(measured, off, past, sigma)
	}
	return f
}

// bearings is how many directions a profile has, and how many headings are tried.
const bearings = 64

// profile is the range from the robot's centre in each direction, in metres, or NaN.
type profile [bearings]float32

func (shot *Snapshot) profile() (p profile) {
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

	for i := range shot.scan.Ranges {
		if measured, valid := rangeOf(shot.scan, i); valid && geom.Finite(measured) {
			ray := geom.Direction(float64(shot.scan.AngleMin + float32(i)*shot.scan.AngleIncrement))
			take(shot.lidar.FromLocal(ray.Scale(measured)))
		}
	}
	for _, s := range shot.sonars {
		if len(shot.scan.Ranges) == 0 && s.Range.Range < s.MaxRange {
			take(s.mount.FromLocal(geom.Point{X: float64(max(s.Range.Range, s.MinRange))}))
		}
	}
	return p
}

// spread returns how many of a profile's directions one reading covers to each side.
func (shot *Snapshot) spread() int {
	if len(shot.scan.Ranges) > 0 || len(shot.sonars) == 0 {
		return 0
	}
	return int(math.Round(float64(shot.sonars[0].FieldOfView) / 2 * bearings / (2 * math.Pi)))
}
