package gazebo

import (
	"math"
	"strconv"

	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// A robot file is flat, so the heights are chosen here, in metres. The sensors
// are above the body, so that they do not see it.
const (
	clearance    = 0.02
	bodyHeight   = 0.16
	sensorHeight = 0.3
	wheelRadius  = 0.05
)

const (
	// ringRays is the number of rays in the one lidar that stands in for all the sonars. That is far
	// faster than a lidar for each sonar.
	ringRays = 720

	// coneRays is the number of rays in the lidar that stands in for one sonar, for ros_gz_bridge. Gazebo
	// renders a sensor only while it has a subscriber.
	coneRays = 9

	// nearestRay is the least range that Gazebo's renderer can measure, in metres.
	nearestRay = 0.03
)

// robotModel is the robot's data for the templates.
type robotModel struct {
	Name                string
	Start               geom.Pose
	Speed, Acceleration robot.Motion
	Body                staticModel
	Sensors             []lidar

	Mass, Inertia, Height float64 // kg, kg m² and m; Height is to the centre of mass
	WheelRadius, Friction float64
	Track                 float64 // m, the wheel separation that the DiffDrive plugin is given
	Wheels, Casters       []part
}

// part is a wheel or a caster.
type part struct {
	Name string
	geom.Point
}

// Side returns the side of the robot that a wheel is on.
func (p part) Side() string {
	if p.Y > 0 {
		return "left"
	}
	return "right"
}

// lidar is a gpu_lidar, and the ROS 2 topic that it is bridged to, if any.
type lidar struct {
	Name, Frame        string
	Mount              geom.Pose
	Z                  float64
	Rays               int
	First, Last        float64 // the angles of the first and the last ray, in rad
	MinRange, MaxRange float64
	Noise              float64
	ROSTopic, ROSType  string
}

func describeRobot(r scenario.Robot) robotModel {
	model, body := r.Model, r.Model.Body
	track := 1.6 * min(body.HalfWidth(), -body.Gap(geom.Point{})+wheelRadius)
	front, back := body.Radius, -body.Radius

	shape := staticModel{Colour: "0.2 0.45 0.75"}
	if body.Round() {
		shape.Cylinders = []cylinder{{Z: clearance + bodyHeight/2, Radius: body.Radius, Height: bodyHeight}}
	} else {
		extent := geom.BoxAround(body.Outline...)
		front, back = extent.Max.X, extent.Min.X
		shape.Boxes = hull(body)
	}

	described := robotModel{
		Name: driver.Model, Start: r.Start, Speed: model.Speed, Acceleration: model.Acceleration,
		Body: shape, Sensors: sensors(model),
		Mass: 10, Inertia: 0.1, Height: 0.02, WheelRadius: wheelRadius, Friction: 1, Track: track,
		Wheels:  []part{{"left", geom.Point{Y: track / 2}}, {"right", geom.Point{Y: -track / 2}}},
		Casters: []part{{"front", geom.Point{X: 0.8 * front}}, {"back", geom.Point{X: 0.8 * back}}},
	}
	if model.Skid != nil {
		described.skid(*model.Skid)
	}
	return described
}

// skid puts the robot on four wheels, for skid steering. It takes the mass and friction that Clearpath
// gives a Jackal.
func (r *robotModel) skid(s robot.Skid) {
	x, y := s.Wheelbase/2, s.Track/2
	r.Mass, r.Inertia, r.Height = 16.5, 0.45, 1.3*s.Radius
	r.WheelRadius, r.Friction = s.Radius, 0.5
	r.Casters = nil
	r.Wheels = []part{
		{"front_left", geom.Point{X: x, Y: y}}, {"front_right", geom.Point{X: x, Y: -y}},
		{"back_left", geom.Point{X: -x, Y: y}}, {"back_right", geom.Point{X: -x, Y: -y}},
	}

	// Wheels that slide turn the robot as if they were further apart.
	r.Track = s.Track + s.Wheelbase*s.Wheelbase/s.Track
}

// hull returns thin boxes that line the body's outline from within.
func hull(body robot.Body) []box {
	boxes := wallBoxes(body.Outline.Edges()...)
	for i, b := range boxes {
		inwards := b.Heading().Left().Scale(wallThickness / 2)
		if body.Gap(b.Add(inwards)) > 0 {
			inwards = inwards.Scale(-1)
		}
		boxes[i].Point, boxes[i].Z, boxes[i].Height = b.Add(inwards), clearance+bodyHeight/2, bodyHeight
	}
	return boxes
}

func sensors(model *robot.Model) (all []lidar) {
	if spec := model.Lidar; spec != nil {
		l := fan("scan", spec.Rays, spec.Step(), spec.MinRange, spec.MaxRange)
		l.Frame, l.Mount, l.Noise = rosmsg.LidarFrame(0), spec.Mount, 0.01
		l.ROSTopic, l.ROSType = msgs.ScanTopic.Name, msgs.ScanTopic.Type
		all = append(all, l)
	}

	if spec := model.Sonar; spec != nil {
		all = append(all, fan("sonar", ringRays, 2*math.Pi/ringRays, 0, spec.MaxRange+model.Body.Reach()))
		for i, mount := range spec.Mounts {
			l := fan("sonar_"+strconv.Itoa(i), coneRays, spec.Cone/(coneRays-1), spec.MinRange, spec.MaxRange)
			l.Frame, l.Mount = rosmsg.SonarFrame(i), mount
			l.ROSTopic, l.ROSType = msgs.BaseSonarName(i), msgs.SonarTopic(i).Type
			all = append(all, l)
		}
	}
	return all
}

// fan returns a lidar whose rays are centred on straight ahead. It turns them a little if a ray lies on
// a diagonal, where Gazebo can return the range from a right angle away.
func fan(name string, rays int, step, minRange, maxRange float64) lidar {
	first := -step * float64(rays-1) / 2
	for i := range rays {
		if math.Abs(math.Remainder(first+float64(i)*step-math.Pi/4, math.Pi/2)) < step/8 {
			first += step / 4
			break
		}
	}
	return lidar{
		Name: name, Frame: msgs.BaseFrame, Z: sensorHeight, Rays: rays,
		First: first, Last: first + step*float64(rays-1),
		MinRange: max(minRange, nearestRay), MaxRange: maxRange, Noise: 0.003,
	}
}
