package intake

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// Bearings are told apart in selfBins bins.
	selfBins = 360

	// A part of the robot may stick out of the body's outline by overhang metres. Its returns are within
	// sameRange metres of each other.
	overhang, sameRange = 0.2, 0.035

	// A return from outside the outline is the robot's own once it has kept its place while the robot turned by
	// provingTurn radians. No wall or corner does that. One that ends within postBins to each side needs only
	// postTurn.
	provingTurn, postTurn, postBins = math.Pi, 0.6, 12

	// A return is forgotten after it has been missing from so many scans in a row.
	maxMissing, maxMissingOnceOwn = 2, 25

	// tooClose stands for the range of a return that is too close to measure.
	tooClose = -1.0
)

// selfMask finds the returns from the robot itself: those from within its outline, and those that move with
// it.
type selfMask struct {
	body  robot.Body
	mount geom.Pose
	reach float64 // m; no return from further off is the robot's. It is 0 before the first scan

	yaw, turned float64 // the robot's last heading, and the sum of its turns
	scan        int     // counts the scans
	bins        [selfBins]selfBin
}

// selfBin is the latest return near the body at one bearing.
type selfBin struct {
	edge float64 // m from the lidar to the outline

	mean   float64 // m
	hits   int
	since  float64 // the value of turned at the first hit
	seenIn int     // the last scan that had the return
	own    bool
}

func (m *selfMask) begin(mount geom.Pose, yaw float64) {
	if m.reach == 0 || mount != m.mount {
		*m = selfMask{body: m.body, mount: mount, yaw: yaw}
		m.measureBody()
	}
	m.yaw, m.turned, m.scan = yaw, m.turned+geom.Wrap(yaw-m.yaw), m.scan+1
}

func (m *selfMask) measureBody() {
	const fine = 0.002 // m

	for i := range m.bins {
		ray, edge := geom.Direction(m.mount.Yaw+2*math.Pi*float64(i)/selfBins), 0.0
		for depth := -m.body.Gap(m.mount.Point); depth > fine; depth = -m.body.Gap(m.mount.Add(ray.Scale(edge))) {
			edge += depth
		}
		m.bins[i].edge, m.reach = edge, max(m.reach, edge+overhang)
	}
}

// owns takes in a return from within reach, and reports whether it is from the robot.
func (m *selfMask) owns(bearing, measured float64, minRange float32) bool {
	index := (int(math.Round(bearing/(2*math.Pi)*selfBins))%selfBins + selfBins) % selfBins
	bin := &m.bins[index]
	switch {
	case measured > bin.edge+overhang:
		return false
	case measured < 0 && float64(minRange) < bin.edge:
		return true
	}

	measured = max(measured, tooClose)
	if bin.hits > 0 && !bin.own && math.Abs(measured-bin.mean) > sameRange && bin.seenIn < m.scan-1 {
		bin.hits = 0
	}
	if bin.hits == 0 {
		bin.mean, bin.since, bin.own = measured, m.turned, false
	}
	if math.Abs(measured-bin.mean) <= sameRange {
		bin.hits, bin.seenIn = bin.hits+1, m.scan
		bin.mean += (measured - bin.mean) / float64(bin.hits)
		turn := math.Abs(m.turned - bin.since)
		bin.own = bin.own || turn > provingTurn || turn > postTurn &&
			m.bins[(index+postBins)%selfBins].hits == 0 && m.bins[(index+selfBins-postBins)%selfBins].hits == 0
	}

	for offset := selfBins - 1; offset <= selfBins+1; offset++ {
		near := &m.bins[(index+offset)%selfBins]
		if near.isOwn() && math.Abs(measured-near.mean) <= sameRange {
			return true
		}
	}
	return measured > 0 && measured < bin.edge
}

func (b *selfBin) isOwn() bool { return b.hits > 0 && (b.own || b.mean > 0 && b.mean < b.edge) }

func (m *selfMask) end() {
	for i := range m.bins {
		bin := &m.bins[i]
		if missing := m.scan - bin.seenIn; missing > maxMissingOnceOwn || missing > maxMissing && !bin.own {
			bin.hits = 0
		}
	}
}

// Masked returns, for each whole degree of the lidar's frame from 0, whether the robot is in the way there.
func (l *Lidar) Masked() (masked [selfBins]bool) {
	for i := range l.self.bins {
		masked[i] = l.self.bins[i].isOwn()
	}
	return masked
}
