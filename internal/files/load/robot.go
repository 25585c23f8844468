package load

import (
	"embed"
	"errors"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
)

//go:embed models/*.yaml
var modelFiles embed.FS

// ModelNames lists the built-in models.
var ModelNames = []string{"nomad200", "p3dx", "turtlebot4", "jackal", "turtlebot3_burger",
	"turtlebot3_waffle"}

var robotKeys = []string{
	"name", "model", "driver", "body", "speed", "acceleration", "sonar", "lidar", "skid", "blind_reverse",
	"base", "capacity",
}

// The limits of an indoor robot.
const (
	minHalfWidth = 0.08 // m; a smaller body is lost among 5 cm cells
	maxReach     = 1.5  // m
	maxSpeed     = 3.0  // m/s
	maxOutline   = 32   // corners
	maxSonars    = 64
	maxRays      = 4096
	maxRange     = 200 // m
)

// Model returns the built-in model of a name, or reads a robot file if the name looks like a path.
func Model(name string) (*robot.Model, error) {
	read := readBuiltIn
	if looksLikePath(name) {
		read = func(path string) (File, error) { return Read(path) }
	}

	file, err := read(name)
	if err == nil && file.Robot == nil {
		return nil, &yamlfile.Problem{File: name, Message: "this is not a robot file"}
	}
	return file.Robot, err
}

func readBuiltIn(name string) (File, error) {
	content, err := modelFiles.ReadFile(path.Join("models", name+".yaml"))
	if err != nil {
		return File{}, errors.New(text.Unknown("model", name, ModelNames))
	}
	return Parse(name, content)
}

func looksLikePath(name string) bool { return strings.ContainsAny(name, `./\`) }

func (r *reader) model(v yamlfile.Value) *robot.Model {
	name := v.Text("a built-in model or the path of a robot file")
	if looksLikePath(name) {
		return readModel(r.openNamed(v, "robot"))
	}

	model, err := Model(name)
	if err != nil {
		v.Failf("%v", err)
	}
	return model
}

// readModel reads a robot file. If that names a built-in "model", its other keys override the model's.
func readModel(v yamlfile.Value) *robot.Model {
	v.Only(robotKeys...)
	model, fromScratch := &robot.Model{BlindReverse: robot.DefaultBlindReverse}, !v.Has("model")
	if !fromScratch {
		if file, err := readBuiltIn(v.Key("model").Name()); err != nil {
			v.Key("model").Failf("%v", err)
		} else {
			model = file.Robot
		}
	}

	if fromScratch {
		model.Name = strings.TrimSuffix(filepath.Base(v.Path()), filepath.Ext(v.Path()))
	}
	if fromScratch || v.Has("body") {
		model.Body = readBody(v.Key("body"))
	}
	if fromScratch || v.Has("speed") {
		model.Speed = readMotion(v, "speed", robot.Motion{Linear: maxSpeed, Angular: 10})
	}
	if fromScratch || v.Has("acceleration") {
		model.Acceleration = readMotion(v, "acceleration", robot.Motion{Linear: 20, Angular: 50})
	}
	if v.Has("driver") {
		model.Driver = readDriver(v.Key("driver"))
	}
	if v.Has("name") {
		model.Name = v.Key("name").Name()
	}

	if v.Has("sonar") {
		model.Sonar = readSonar(v.Key("sonar"), model.Body)
	}
	if v.Has("lidar") {
		model.Lidar, model.MoreLidars = readLidars(v.Key("lidar"), model.Body)
	}
	if v.Has("base") {
		model.Base = readBase(v.Key("base"))
	}
	if v.Has("capacity") {
		model.Capacity = readCapacity(v.Key("capacity"))
	}
	if v.Has("skid") {
		model.Skid = readSkid(v.Key("skid"), model.Body)
	}
	if v.Has("blind_reverse") {
		model.BlindReverse = readBlindReverse(v.Key("blind_reverse"))
	}
	if !model.Sees(0) {
		v.Failf("no sensor looks ahead; give the robot a sonar or a lidar that covers a yaw of 0")
	}
	return model
}

func readDriver(v yamlfile.Value) *robot.Driver {
	const maxOptions = 100

	driver := &robot.Driver{Options: map[string][]string{}}
	keys := map[string]yamlfile.Value{}
	driver.Blame = func(option, complaint string) error {
		if key, given := keys[option]; given {
			return key.Blame(complaint)
		}
		return v.Blame(complaint)
	}

	if v.IsScalar() {
		driver.Name = v.Name()
		return driver
	}
	if !v.Has("name") {
		v.Failf("the driver has no name; write it as in {name: pioneer, port: /dev/ttyUSB0}")
	}
	driver.Name = v.Key("name").Name()

	for _, entry := range v.Entries(maxOptions) {
		if option := entry.Key.Name(); option != "name" {
			keys[option] = entry.Key
			driver.Options[option] = nil
			for _, item := range oneOrMore(entry.Value, maxSonars) {
				driver.Options[option] = append(driver.Options[option], item.Text("a number or a word"))
			}
		}
	}
	return driver
}

func readBody(v yamlfile.Value) robot.Body {
	key, size := v.Only("radius", "length", "width", "outline").OneOf("radius", "length", "outline")
	if key != "length" && v.Has("width") {
		v.Key("width").Failf("width goes with length; remove it")
	}

	var body robot.Body
	switch key {
	case "radius":
		body.Radius = size.Number(minHalfWidth, maxReach)
	case "length":
		corner := geom.Point{
			X: size.Number(2*minHalfWidth, 2*maxReach) / 2,
			Y: v.Key("width").Number(2*minHalfWidth, 2*maxReach) / 2,
		}
		body.Outline = geom.Box{Min: corner.Scale(-1), Max: corner}.Outline()
	default:
		size.List(maxOutline)
		body.Outline = polygon(size)
	}

	if body.Gap(geom.Point{}) >= 0 {
		v.Failf("the outline must enclose [0, 0], the point midway between the wheels")
	}
	if body.HalfWidth() < minHalfWidth || body.Reach() > maxReach {
		v.Failf("a body is at least %g m wide and reaches at most %g m; the unit is metres",
			2*minHalfWidth, maxReach)
	}
	return body
}

func readBase(v yamlfile.Value) robot.Base {
	const none = "plain"

	known := []string{string(robot.Create3), string(robot.TurtleBot3), string(robot.Clearpath), none}
	switch name := v.Name(); {
	case name == none:
		return ""
	case !slices.Contains(known, name):
		v.Failf("%s", text.Unknown("base", name, known))
	}
	return robot.Base(v.Name())
}

func readSkid(v yamlfile.Value, body robot.Body) *robot.Skid {
	v.Only("wheelbase", "track", "radius")
	return &robot.Skid{
		Wheelbase: v.Key("wheelbase").Number(0.05, 2*body.Reach()),
		Track:     v.Key("track").Number(0.05, 2*body.HalfWidth()),
		Radius:    v.Key("radius").Number(0.02, 0.14),
	}
}

// readBlindReverse reads true, false, or limits.
func readBlindReverse(v yamlfile.Value) robot.BlindReverse {
	const maxDistance, minSpeed, topSpeed = 50, 0.03, 0.15 // m and m/s

	limits := robot.DefaultBlindReverse
	if v.IsScalar() {
		if !v.BoolOr(true) {
			limits.Distance = 0
		}
		return limits
	}
	if v.Only("distance", "speed").Has("distance") {
		limits.Distance = v.Key("distance").Number(0, maxDistance)
	}
	if v.Has("speed") {
		limits.Speed = v.Key("speed").Number(minSpeed, topSpeed)
	}
	return limits
}

func readMotion(parent yamlfile.Value, key string, limit robot.Motion) robot.Motion {
	const minimum = 0.05

	v := parent.Key(key).Only("linear", "angular")
	if !v.Given() {
		v.Failf("%q is missing; it should be {linear: ..., angular: ...}", key)
	}
	return robot.Motion{
		Linear:  v.Key("linear").Number(minimum, limit.Linear),
		Angular: v.Key("angular").Number(minimum, limit.Angular),
	}
}

func readSonar(v yamlfile.Value, body robot.Body) *robot.Sonar {
	v.Only("cone", "range", "ring", "mounts")
	sonar := &robot.Sonar{Cone: angle(v.Key("cone"))}
	if sonar.Cone < 0.01 || sonar.Cone > math.Pi/2 {
		v.Key("cone").Failf("a cone is 1deg to 90deg wide; a bare number is radians")
	}
	sonar.MinRange, sonar.MaxRange = readRange(v.Key("range"))

	key, layout := v.OneOf("ring", "mounts")
	if key == "ring" {
		if !body.Round() {
			layout.Failf("a ring needs a round body; list the mounts instead")
		}
		count := layout.Int(1, maxSonars)
		for i := range count {
			yaw := geom.Wrap(2 * math.Pi * float64(i) / float64(count))
			rim := geom.Direction(yaw).Scale(body.Radius)
			sonar.Mounts = append(sonar.Mounts, geom.Pose{Point: rim, Yaw: yaw})
		}
	} else {
		for _, item := range layout.List(maxSonars) {
			sonar.Mounts = append(sonar.Mounts, readMount(item, body))
		}
	}

	if len(sonar.Mounts) == 0 {
		layout.Failf("mounts is empty; list each sonar as [x, y, yaw]")
	}
	return sonar
}

func readMount(v yamlfile.Value, body robot.Body) geom.Pose {
	const rounding = 0.02 // m

	mount := pose(v)
	if body.Gap(mount.Point) > rounding {
		v.Failf("this sensor is outside the body; the unit is metres, and the body must enclose it")
	}
	return mount
}

func readRange(v yamlfile.Value) (low, high float64) {
	items := v.Tuple("min", "max")
	low, high = items[0].Number(0, 1), items[1].Number(0.5, maxRange)
	if low >= high {
		v.Failf("range is [min, max]; max must be above min")
	}
	return low, high
}
