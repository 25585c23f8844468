package mapchange

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The readings are weighed whenever the robot has moved frameDistance metres, or after framePause.
	frameDistance, framePause = 0.3, time.Second

	// Reach is how far from the robot a change is learned, in metres.
	Reach = 3.0

	// A cell is empty once that many more frames have seen through it than have sensed something in it. It is
	// occupied at as many the other way.
	decisive = 3

	// A thing has come to stay if it is sensed again after stayTime, and was never seen through in between.
	stayTime = 2 * time.Minute

	// A reading has passed a cell if it went on for beyond metres, and was within aside metres to each side.
	beyond, aside = 0.2, 0.12

	// A look from within closeLook metres is as good as one from every side.
	closeLook = 0.9
)

// leeway returns the values of beyond and aside for a cell that is some metres from the sensor.
func (c *Changes) leeway(distance float64) (onwards, sideways float64) {
	if c.Scrutinising && distance < 2*closeLook {
		return beyond / 2, aside / 2
	}
	return beyond, aside
}

// frame holds the latest readings, in the map frame.
type frame struct {
	lidar  geom.Pose
	scan   msgs.LaserScan
	pings  []ping // by sonar
	echoes []echo

	last   geom.Point // where the robot was in the last cycle
	at     geom.Point // where the robot was at the last frame
	waited time.Duration
}

type ping struct {
	robot, mount geom.Pose
	msgs.Range
}

type echo struct {
	from, axis geom.Point
	cosine     float64 // of half the cone
	distance   float64 // m

	// through is set if mapped furniture fills the whole cone before the echo. Then some of it is gone, however
	// obliquely it stood.
	through bool
}

// Scan takes in an anticlockwise scan from a lidar at a pose on the map.
func (c *Changes) Scan(lidar geom.Pose, scan msgs.LaserScan) { c.lidar, c.scan = lidar, scan }

// Echo takes in a reading of a sonar on its mount, made with the robot at a pose on the map.
func (c *Changes) Echo(index int, robot, mount geom.Pose, reading msgs.Range) {
	c.pings = append(c.pings, make([]ping, max(0, index+1-len(c.pings)))...)
	c.pings[index] = ping{robot, mount, reading}
}

// placeEchoes turns the latest pings into echoes, and forgets them. Silence shows nothing.
func (c *Changes) placeEchoes() {
	c.echoes = c.echoes[:0]
	for _, p := range c.pings {
		if p.Range.Range >= p.MinRange && p.Range.Range < p.MaxRange {
			sonar, half := p.robot.Then(p.mount), float64(p.FieldOfView)/2
			e := echo{sonar.Point, sonar.Heading(), math.Cos(half), float64(p.Range.Range), true}
			for _, turn := range [...]float64{-half, 0, half} {
				_, met := c.structure.Follow(e.from, geom.Direction(sonar.Yaw+turn), min(e.distance-beyond, Reach))
				e.through = e.through && geom.Finite(met.Range)
			}
			c.echoes = append(c.echoes, e)
		}
	}
	clear(c.pings)
}

// Due ends a cycle, and reports whether it is time to call Learn.
func (c *Changes) Due(robot geom.Point) bool {
	const maxStep = 1.0 // m; more is a jump of the pose

	c.driven += min(robot.Distance(c.last), maxStep)
	c.last, c.running, c.waited = robot, c.running+msgs.Cycle, c.waited+msgs.Cycle
	pause := framePause
	if c.Scrutinising {
		pause /= 3
	}
	if !c.Learns() || robot.Distance(c.at) < frameDistance && c.waited < pause {
		return false
	}
	c.at, c.waited = robot, 0
	return true
}

// Learn weighs the latest readings, and the unmapped obstacles within Reach. Call it only while the pose is
// sure.
func (c *Changes) Learn(obstacles []geom.Point) {
	c.placeEchoes()
	for _, p := range obstacles {
		c.sensed(p)
	}

	const cells = int(Reach / structure.Pitch)
	centre, facing := structure.CellAt(c.at), c.lidar.Heading()
	for y := -cells; y <= cells; y++ {
		for x := -cells; x <= cells; x++ {
			cell := centre.Shift(x, y)
			switch c.structure.Kind(cell) {
			case structure.Movable:
				c.weigh(cell, facing)
			case structure.Floor:
				if r := c.find(cell); r != nil && (r.firstSensed != 0 || r.is[Added]) {
					c.weigh(cell, facing)
				}
			}
		}
	}
	c.scan.Ranges = nil
}

// sensed takes in an obstacle that is not on the map, as the map now is.
func (c *Changes) sensed(p geom.Point) {
	const apart = 0.2 // m from a door or a mapped surface

	cell := structure.CellAt(p)
	inDoor := func(d site.Door) bool { return d.Distance(p) < apart }
	switch {
	case c.Is(Gone, cell):
		r := c.record(cell)
		r.empty, r.sides = max(r.empty-1, -decisive), 0
		if r.empty == -decisive {
			c.learn(Flip{cell, Gone, false}) // the furniture is back
		}
	case c.structure.Kind(cell) != structure.Floor || c.structure.Nearest(p).Distance() < apart:
	case !slices.ContainsFunc(c.site.Doors, inDoor):
		r, now := c.record(cell), uint32(c.running/time.Second)
		r.empty, r.sides = max(r.empty-1, -decisive), 0
		if r.firstSensed == 0 {
			r.firstSensed = now
		}
		if r.empty == -decisive && time.Duration(now-r.firstSensed)*time.Second >= stayTime {
			c.learn(Flip{cell, Added, true})
		}
	}
}

// weigh compares the readings with a cell that has furniture on the map, or a thing that was sensed.
func (c *Changes) weigh(cell structure.Cell, lidarFacing geom.Point) {
	p := cell.Centre()
	passed, heard, sides := c.scanPasses(p, lidarFacing), false, uint8(math.MaxUint8)
	if len(c.scan.Ranges) == 0 {
		heard, sides = c.echoesAt(p)
		passed = sides != 0
	}

	switch r := c.find(cell); {
	case heard && r != nil && !r.is[Gone]:
		r.empty = max(r.empty-1, -decisive)
	case passed && !heard:
		r = c.record(cell)
		r.empty, r.sides = min(r.empty+1, decisive), r.sides|sides

		// A sonar may miss a smooth surface from one side, but not from several.
		if r.empty == decisive && bits.OnesCount8(r.sides) >= 2 {
			r.firstSensed = 0
			c.learn(Flip{cell, Added, false})
			if c.mayBe(Gone, cell) {
				c.learn(Flip{cell, Gone, true})
			}
		}
	}
}

// scanPasses reports whether the rays round a point came back from beyond it. A ray that did not come back
// shows nothing, since dark furniture returns none, but one or two such are only lost rays.
func (c *Changes) scanPasses(p, facing geom.Point) bool {
	const widestGap = 0.055 // m between rays; a chair's leg could hide in a wider one

	spoke := p.Sub(c.lidar.Point).Unturn(facing)
	distance, step := spoke.Length(), float64(c.scan.AngleIncrement)
	beyond, aside := c.leeway(distance)
	if len(c.scan.Ranges) == 0 || distance*step > widestGap || distance < float64(c.scan.RangeMin)+aside {
		return false
	}

	bearing := geom.Wrap(spoke.Angle()-float64(c.scan.AngleMin)-math.Pi) + math.Pi
	first, last := int(math.Floor((bearing-aside/distance)/step)), int(math.Ceil((bearing+aside/distance)/step))
	if first < 0 || last >= len(c.scan.Ranges) {
		return false
	}
	returns := 0
	for _, reading := range c.scan.Ranges[first : last+1] {
		switch {
		case !(float64(reading) > distance+beyond):
			return false
		case reading < c.scan.RangeMax:
			returns++
		}
	}
	return 4*returns >= 3*(last+1-first)
}

// byWall reports whether a wall is so near a point that the nearest surface may be the wall's.
func (c *Changes) byWall(p geom.Point) bool {
	const cells = 2

	centre := structure.CellAt(p)
	for y := -cells; y <= cells; y++ {
		for x := -cells; x <= cells; x++ {
			if c.structure.Kind(centre.Shift(x, y)) == structure.Fixed {
				return true
			}
		}
	}
	return false
}

// echoesAt reports whether an echo may have come from a point. It also returns a bit for each octant from
// which an echo came from beyond the point.
func (c *Changes) echoesAt(p geom.Point) (heard bool, sides uint8) {
	const heardSurely = 0.85 // the cosine of 32°; a surface that is more oblique may send no echo back

	surface := c.structure.Nearest(p)
	for i := range c.echoes {
		e := &c.echoes[i]
		spoke := p.Sub(e.from)
		along := spoke.Dot(e.axis)
		if along <= 0 || along*along < e.cosine*e.cosine*spoke.Dot(spoke) {
			continue
		}
		beyond, aside := c.leeway(along)
		audible := e.through || surface.Distance() > structure.Pitch*3/4 ||
			math.Abs(surface.Normal().Dot(e.axis)) > heardSurely && !c.byWall(p)
		switch past := e.distance - spoke.Length(); {
		case past > beyond && audible:
			sides |= 1 << (int(4*(spoke.Angle()/math.Pi+1)) % 8)
			if along < closeLook {
				sides = math.MaxUint8
			}
		case past > -aside && past <= beyond:
			heard = true
		}
	}
	return heard, sides
}
