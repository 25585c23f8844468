package telemetry

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// SceneTopic is the first message of a recording, so that a replay needs no other file.
var SceneTopic = bus.Topic[Scene]{Name: "scenario/scene", Type: "scene"}

// Point is x and y.
type Point [2]Number

// Pose is x, y and yaw.
type Pose [3]Number

// PointOf converts a point.
func PointOf(p geom.Point) Point { return Point{Number(p.X), Number(p.Y)} }

// PoseOf converts a pose.
func PoseOf(p geom.Pose) Pose { return Pose{Number(p.X), Number(p.Y), Number(p.Yaw)} }

func pointsOf(corners []geom.Point) (points []Point) {
	for _, p := range corners {
		points = append(points, PointOf(p))
	}
	return points
}

// Scene is what does not change during a run: the site, and the robots' shapes.
type Scene struct {
	Title string `json:"title" cbor:"title"`

	// A site with no floors has its Ground. A building has the ground of each of its Floors instead.
	Ground
	Floors []Floor `json:"floors,omitempty" cbor:"floors,omitempty"`
	Lifts  []Lift  `json:"lifts,omitempty" cbor:"lifts,omitempty"`

	Marks
	Robots []Robot `json:"robots,omitempty" cbor:"robots,omitempty"`
	Jobs   []Job   `json:"jobs,omitempty" cbor:"-"` // a replay takes no orders
}

// Ground is the extent, the pictures and the walls of a floor.
type Ground struct {
	Bounds [2]Point   `json:"bounds" cbor:"bounds"`
	Layers []Layer    `json:"layers,omitempty" cbor:"layers,omitempty"`
	Walls  [][2]Point `json:"walls,omitempty" cbor:"walls,omitempty"`
}

// Job is something that can be ordered.
type Job struct {
	Name       string      `json:"name"`
	About      string      `json:"about"`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Parameter is a field of an order.
type Parameter struct {
	Name     string   `json:"name"`
	Options  []string `json:"options,omitempty"` // none if any text may be typed
	Required bool     `json:"required,omitempty"`
}

func jobsOf(s *site.Site) (jobs []Job) {
	options := map[string][]string{
		site.PlaceType: s.PlaceNames(), site.SkillType: s.SkillNames(), site.FlagType: {"true", "false"},
	}
	for _, class := range s.AllJobs() {
		j := Job{Name: class.Name, About: class.About}
		for _, p := range class.Parameters {
			j.Parameters = append(j.Parameters,
				Parameter{p.Name, slices.Concat(p.Options, options[p.Type]), p.Default == nil && !p.Optional})
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// Marks are the parts of a site that users name.
type Marks struct {
	Places []Place `json:"places,omitempty" cbor:"places,omitempty"`
	Doors  []Door  `json:"doors,omitempty" cbor:"doors,omitempty"`
	Zones  []Zone  `json:"zones,omitempty" cbor:"zones,omitempty"`
	Dock   string  `json:"dock" cbor:"dock"`
}

// Layer is a picture of a map or a mask. The picture's first row has the least y.
type Layer struct {
	PNG    []byte     `json:"png" cbor:"png"`
	Origin [3]float64 `json:"origin" cbor:"origin"`
	Size   [2]float64 `json:"size" cbor:"size"` // m

	Truth bool `json:"truth,omitempty" cbor:"-"` // it shows how a simulated building differs from the site
}

// Place is a named place of a site.
type Place struct {
	Name   string `json:"name" cbor:"name"`
	At     Point  `json:"at" cbor:"at"`
	Radius Number `json:"radius" cbor:"radius"`

	Floor   string `json:"floor,omitempty" cbor:"floor,omitempty"`
	Parking bool   `json:"parking,omitempty" cbor:"parking,omitempty"`
	Refuge  bool   `json:"refuge,omitempty" cbor:"refuge,omitempty"`
}

// Door is a door of a site.
type Door struct {
	Name string `json:"name" cbor:"name"`
	From Point  `json:"from" cbor:"from"`
	To   Point  `json:"to" cbor:"to"`

	Floor     string `json:"floor,omitempty" cbor:"floor,omitempty"`
	Automatic bool   `json:"automatic,omitempty" cbor:"automatic,omitempty"`
}

// Zone is a zone of a site.
type Zone struct {
	Name           string  `json:"name" cbor:"name"`
	Polygon        []Point `json:"polygon" cbor:"polygon"`
	Traversability Number  `json:"traversability" cbor:"traversability"`

	Floor      string  `json:"floor,omitempty" cbor:"floor,omitempty"`
	OneWay     *Number `json:"one_way,omitempty" cbor:"one_way,omitempty"` // the heading to cross it in
	Speed      Number  `json:"speed,omitempty" cbor:"speed,omitempty"`
	NoStopping bool    `json:"no_stopping,omitempty" cbor:"no_stopping,omitempty"`
}

// Robot is a robot's shape and the layout of its sensors.
type Robot struct {
	Name    string  `json:"name" cbor:"name"`
	Model   string  `json:"model" cbor:"model"`
	Radius  Number  `json:"radius" cbor:"radius"`
	Outline []Point `json:"outline,omitempty" cbor:"outline,omitempty"`
	Sonars  []Pose  `json:"sonars,omitempty" cbor:"sonars,omitempty"`
	Cone    Number  `json:"cone" cbor:"cone"`
	Range   Number  `json:"range" cbor:"range"` // the sonars' greatest range, in m
	Lidar   Pose    `json:"lidar" cbor:"lidar"`
}

// NewScene describes a site and some robots, whose models may be nil.
func NewScene(title string, s *site.Site, robots []scenario.Robot) *Scene {
	scene := &Scene{Title: title, Lifts: liftsOf(s), Marks: MarksOf(s), Jobs: jobsOf(s)}
	for _, floor := range s.Floors {
		scene.Floors = append(scene.Floors, Floor{floor.Floor, groundOf(floor)})
	}
	if len(s.Floors) == 0 {
		scene.Ground = groundOf(s)
	}
	for _, r := range robots {
		scene.Robots = append(scene.Robots, newRobot(r))
	}
	return scene
}

func groundOf(s *site.Site) Ground {
	g := Ground{Bounds: [2]Point{PointOf(s.Bounds.Min), PointOf(s.Bounds.Max)}, Walls: wallsOf(s.Walls)}
	if s.Map != nil {
		g.Layers = append(g.Layers, layer(s.Map, color.Palette{
			grid.Unknown: color.Transparent, grid.Free: color.White,
			grid.Occupied: color.RGBA{0x26, 0x30, 0x3b, 0xff},
		}))
	}
	if s.KeepOut != nil {
		g.Layers = append(g.Layers, layer(s.KeepOut.Occupancy, color.Palette{
			color.Transparent, color.Transparent, grid.Occupied: color.NRGBA{0xc6, 0x28, 0x28, 0x40},
		}))
	}
	return g
}

func wallsOf(segments []geom.Segment) (walls [][2]Point) {
	for _, wall := range segments {
		walls = append(walls, [2]Point{PointOf(wall.From), PointOf(wall.To)})
	}
	return walls
}

// MarksOf returns a site's places, doors, zones and dock.
func MarksOf(s *site.Site) (marks Marks) {
	for _, p := range s.Places {
		marks.Places = append(marks.Places, Place{
			p.Name, PointOf(p.At), Number(p.Radius),
			p.Floor, slices.Contains(s.Parking, p.Name), slices.Contains(s.Refuges, p.Name),
		})
	}
	for _, d := range s.Doors {
		marks.Doors = append(marks.Doors, Door{d.Name, PointOf(d.From), PointOf(d.To), d.Floor, d.Automatic})
	}
	for _, z := range s.Zones {
		zone := Zone{
			Name: z.Name, Polygon: pointsOf(z.Polygon), Traversability: Number(z.Traversability),
			Floor: z.Floor, Speed: Number(z.Speed), NoStopping: z.NoStopping,
		}
		if z.OneWay != (geom.Point{}) {
			zone.OneWay = new(Number(z.OneWay.Angle()))
		}
		marks.Zones = append(marks.Zones, zone)
	}
	if s.Reserve != nil {
		marks.Dock = s.Reserve.Dock
	}
	return marks
}

// Names returns the robots' names.
func (s *Scene) Names() (names []string) {
	for _, r := range s.Robots {
		names = append(names, r.Name)
	}
	return names
}

// layer draws the explored part of a map.
func layer(m *grid.Occupancy, colours color.Palette) Layer {
	explored := image.Rectangle{Min: image.Pt(math.MaxInt, math.MaxInt)}
	whole := image.NewPaletted(image.Rect(0, 0, m.Width, m.Height), colours)
	for i, state := range m.Cells {
		whole.Pix[i] = uint8(state)
		if state != grid.Unknown {
			x, y := i%m.Width, i/m.Width
			explored.Min = image.Pt(min(explored.Min.X, x), min(explored.Min.Y, y))
			explored.Max = image.Pt(max(explored.Max.X, x+1), max(explored.Max.Y, y+1))
		}
	}
	if explored.Empty() {
		explored = whole.Rect
	}

	var picture bytes.Buffer
	_ = png.Encode(&picture, whole.SubImage(explored)) // only an empty map could fail, and shows nothing
	corner := m.Corner(explored.Min.X, explored.Min.Y)
	return Layer{
		PNG: picture.Bytes(), Origin: [3]float64{corner.X, corner.Y, m.Origin.Yaw},
		Size: [2]float64{float64(explored.Dx()) * m.Resolution, float64(explored.Dy()) * m.Resolution},
	}
}

func newRobot(r scenario.Robot) Robot {
	const unknownRadius = 0.2 // m

	if r.Model == nil {
		return Robot{Name: r.Name, Radius: unknownRadius}
	}
	m := r.Model
	robot := Robot{
		Name: r.Name, Model: m.Name, Radius: Number(m.Body.Reach()), Outline: pointsOf(m.Body.Outline),
	}
	if m.Sonar != nil {
		robot.Cone, robot.Range = Number(m.Sonar.Cone), Number(m.Sonar.MaxRange)
		for _, mount := range m.Sonar.Mounts {
			robot.Sonars = append(robot.Sonars, PoseOf(mount))
		}
	}
	if m.Lidar != nil {
		robot.Lidar = PoseOf(m.Lidar.Mount)
	}
	return robot
}
