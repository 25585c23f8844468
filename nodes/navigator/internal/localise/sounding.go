package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A sonar repeats itself many times a second, and its neighbours hear the same things. This file boils the
// echoes down to soundings, and links those that come from one thing into a track. It uses odometry alone.
const (
	// A sonar gives a sounding each soundingSpacing metres. A radian of turning counts as half a metre.
	soundingSpacing = 0.2

	// A robot that stands gives one each soundingPause cycles.
	soundingPause = 7

	// The echoes of one sounding lie within soundingTurn radians.
	soundingTurn = 0.12

	maxTracks = 48
)

// An echo's noise has a standard deviation of echoSigma metres and echoSigmaShare of its range.
const echoSigma, echoSigmaShare = 0.012, 0.012

// sonarScaleSigma is the standard deviation of a range's own scale. The speed of sound changes with the air.
const sonarScaleSigma = 0.007

func echoNoise(length float64) float64 { return echoSigma + echoSigmaShare*length }

// sounding is the mean of a few like readings of one sonar.
type sounding struct {
	sensor       geom.Pose // in the robot's frame
	length, cone float64   // m and rad
	silent       bool      // nothing was heard within the length
	pings        float64
	number       int // counts from 1

	track int  // an index that later soundings of the same thing share
	fresh bool // it is the first of its track

	// Since the last of its track, the sonar has moved these metres along its ray and across it.
	along, aside float64
}

// pings gathers the readings of one sonar. Poses are by odometry.
type pings struct {
	mountYaw, cone, reach float64
	latest                float64 // m; the reach, if nothing was heard

	first        geom.Pose
	sum          geom.Pose // of the sensor's poses, less the first
	total, count float64   // of the ranges
	doubted      bool      // the one range is unlike that before it

	dueAt  float64 // the travel at which the next sounding is due
	waited int     // cycles since the last
}

// track is the latest sounding of one thing, by odometry.
type track struct {
	from, ray geom.Point
	length    float64
	silent    bool
	heardAt   int // the number of that sounding, or 0
}

// sounder turns readings into soundings.
type sounder struct {
	odometry geom.Pose
	travel   float64 // m, counting turns
	sonars   []pings
	next     int // the sonar that is asked first

	tracks [maxTracks]track
	count  int
}

func (s *sounder) predict(counted geom.Pose) {
	s.odometry = s.odometry.Then(counted)
	s.travel += counted.Length() + math.Abs(counted.Yaw)/2
}

// hear takes in a reading of a sonar at a pose on the robot.
func (s *sounder) hear(index int, onRobot geom.Pose, reading msgs.Range) {
	const furthest = 0.9 // of the sonar's range

	s.sonars = append(s.sonars, make([]pings, max(0, index+1-len(s.sonars)))...)
	p, sensor := &s.sonars[index], s.odometry.Then(onRobot)
	p.mountYaw, p.cone, p.reach = onRobot.Yaw, float64(reading.FieldOfView), furthest*float64(reading.MaxRange)
	heard := min(float64(reading.Range), p.reach)
	if reading.Range < reading.MinRange {
		p.count, p.latest = 0, float64(reading.MinRange)
		return
	}

	off := geom.Pose{Point: sensor.Sub(p.first.Point), Yaw: geom.Wrap(sensor.Yaw - p.first.Yaw)}
	unlike := math.Abs(heard-p.latest) > 4*echoNoise(heard)+off.Length()/max(p.count, 1) ||
		heard == p.reach != (p.latest == p.reach)
	if turned := math.Abs(off.Yaw) > soundingTurn; p.count == 0 || unlike || turned {
		p.doubted = unlike && p.count > 0 && !turned
		p.first, p.sum, p.total, p.count, off = sensor, geom.Pose{}, 0, 0, geom.Pose{}
	}
	p.sum = geom.Pose{Point: p.sum.Add(off.Point), Yaw: p.sum.Yaw + off.Yaw}
	p.total, p.count, p.latest = p.total+heard, p.count+1, heard
}

// appendDue ends a cycle, and adds the soundings that are due until a list is full. The others wait, which
// spreads the work over the cycles.
func (s *sounder) appendDue(due []sounding) []sounding {
	for i := range s.sonars {
		s.sonars[i].waited++
	}
	for tried := 0; tried < len(s.sonars) && len(due) < cap(due); tried++ {
		s.next = (s.next + 1) % len(s.sonars)
		p := &s.sonars[s.next]
		if p.count == 0 || p.count == 1 && p.doubted || s.travel < p.dueAt && p.waited < soundingPause {
			continue
		}
		if !s.onFlank(p) {
			due = append(due, s.sound(p))
		}
		p.count, p.dueAt, p.waited = 0, s.travel+soundingSpacing, 0
		if p.latest == p.reach {
			p.dueAt += soundingSpacing // silence says less
		}
	}
	return due
}

// onFlank reports whether a sonar seems to hear, at a slant, what its neighbour hears squarely.
func (s *sounder) onFlank(p *pings) bool {
	const beside, flank = 0.75, 0.8 // rad, and the least share of the range that the neighbour hears

	for i := range s.sonars {
		other := &s.sonars[i]
		if p.latest < p.reach && other.latest < p.latest-1.5*echoNoise(p.latest) &&
			other.latest > flank*p.latest && math.Abs(geom.Wrap(other.mountYaw-p.mountYaw)) < beside {
			return true
		}
	}
	return false
}

// sound makes a sounding of a sonar's readings, and finds its track.
func (s *sounder) sound(p *pings) sounding {
	sensor := geom.Pose{Point: p.first.Add(p.sum.Scale(1 / p.count)), Yaw: p.first.Yaw + p.sum.Yaw/p.count}
	s.count++
	now := track{sensor.Point, sensor.Heading(), p.total / p.count, p.latest == p.reach, s.count}
	made := sounding{
		sensor: s.odometry.MoveTo(sensor), length: now.length, cone: p.cone, silent: now.silent, pings: p.count,
		number: s.count, fresh: true,
	}

	best := 1.0
	for i := range s.tracks {
		t := &s.tracks[i]
		if misfit, moved := t.misfit(&now, p.cone); misfit < best {
			best, made.track, made.fresh = misfit, i, false
			made.along, made.aside = math.Abs(moved.X), math.Abs(moved.Y)
		} else if made.fresh && t.heardAt < s.tracks[made.track].heardAt {
			made.track = i
		}
	}
	s.tracks[made.track] = now
	return made
}

// misfit is below 1 if a later sounding could be of the same thing. It also returns how far the sonar has
// moved, in the frame of its ray.
func (t *track) misfit(later *track, cone float64) (misfit float64, moved geom.Point) {
	const maxAside = 1.0 // m

	turn := math.Abs(t.ray.Cross(later.ray))
	if t.heardAt == 0 || t.silent != later.silent || t.ray.Dot(later.ray) < 0 || turn > 1.3*cone {
		return 1, moved
	}
	moved = later.from.Sub(t.from).Unturn(t.ray.Add(later.ray).Unit())
	if t.silent {
		return max(moved.Length()/maxAside, turn/(cone/2)), moved
	}
	aside := math.Abs(moved.Y)
	slack := 0.04 + 3*echoNoise(later.length) + aside*cone/2 + 0.05*math.Abs(moved.X)
	return max(math.Abs(later.length-t.length+moved.X)/slack, aside/maxAside), moved
}
