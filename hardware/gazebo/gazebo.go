// Package gazebo drives a robot in Gazebo Harmonic over gz-transport, with no ROS.
// The robot is a model as "milou gazebo export" writes it. The driver works only
// in a program that is built with the tag "gazebo".
package gazebo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/geom"
)

// Model is the name that an exported robot has in Gazebo.
const Model = "milou"

// Driver is the driver that robot files call "gazebo".
var Driver = hardware.Driver{
	Name: "gazebo",
	Options: []hardware.Option{
		{Name: "model", Help: "the robot's name in Gazebo", Default: Model},
		{Name: "partition", Help: "Gazebo's partition, if not that of GZ_PARTITION", Optional: true},
	},
	Open: open,
}

func open(config hardware.Config) (hardware.Devices, error) {
	partition, model := config.Text("partition"), config.Text("model")
	r, err := Connect(partition, model, config)
	if err != nil {
		return hardware.Devices{}, err
	}
	if r.watchdog, err = startWatchdog(partition, model); err != nil {
		return hardware.Devices{}, errors.Join(err, r.Close())
	}
	return r.Devices(), nil
}

// Robot is the devices of one model. Readings are stamped as they are taken in,
// so the skills may keep any clock.
type Robot struct {
	config           hardware.Config
	model, partition string
	node             gz.Node
	publish          func(gz.Message) error
	watchdog         *watchdog // nil if the caller holds Gazebo's clock

	latestOdometry, latestSonar, latestScan gz.Latest

	odometryAt time.Duration // the stamp of the last odometry, by Gazebo's clock
	wasReset   bool          // Gazebo's clock has jumped back
	odometry   *hardware.Odometry
	echoes     []hardware.Echo
	scan       *hardware.Scan
	obedience  obedience
}

// Connect returns a model's devices with no watchdog. That is safe only if
// Gazebo cannot run on without the caller.
func Connect(partition, model string, config hardware.Config) (*Robot, error) {
	node, err := gz.Open(partition)
	if err != nil {
		return nil, err
	}

	r := &Robot{config: config, model: model, partition: partition, node: node}
	r.publish, err = node.Advertise(gz.Topic(model, "cmd_vel"), gz.TwistType)
	for part, latest := range r.sources() {
		err = errors.Join(err, latest.Follow(node, gz.Topic(model, part)))
	}
	if err != nil {
		node.Close()
		return nil, err
	}
	return r, nil
}

func (r *Robot) sources() map[string]*gz.Latest {
	sources := map[string]*gz.Latest{"odometry": &r.latestOdometry}
	if len(r.config.Sonars) > 0 {
		sources["sonar"] = &r.latestSonar
	}
	if r.config.Lidar {
		sources["scan"] = &r.latestScan
	}
	return sources
}

// Devices returns the robot as the skills take it.
func (r *Robot) Devices() hardware.Devices {
	return hardware.Devices{Wheels: r, Sonar: r, Lidar: r, Link: r}
}

// Reported returns the simulated time up to which every device has reported.
func (r *Robot) Reported() time.Duration {
	oldest := time.Duration(math.MaxInt64)
	for _, latest := range r.sources() {
		oldest = min(oldest, latest.Peek().Stamp())
	}
	return oldest
}

// Exchange implements hardware.Link.
func (r *Robot) Exchange() {
	now := r.config.Now()
	if message, fresh := r.latestOdometry.Take(); fresh {
		r.wasReset = r.wasReset || message.Stamp() < r.odometryAt
		r.odometryAt = message.Stamp()
		r.odometry = new(message.Odometry())
		r.odometry.Stamp = now
	}
	if message, fresh := r.latestScan.Take(); fresh {
		r.scan = new(message.Scan())
		r.scan.Stamp = now
	}
	if message, fresh := r.latestSonar.Take(); fresh {
		r.echoes = sonarEchoes(message.Scan(), r.config)
	}
}

// sonarEchoes cuts a scan from the robot's centre into the sonars' cones, since Gazebo has no sonar.
// Each sonar reads the nearest point in its cone.
func sonarEchoes(ring hardware.Scan, config hardware.Config) []hardware.Echo {
	var points []geom.Point
	for i, reading := range ring.Ranges {
		if reading < float32(math.Inf(1)) {
			points = append(points,
				geom.Direction(ring.FirstAngle+float64(i)*ring.Step).Scale(max(float64(reading), 0)))
		}
	}

	echoes := make([]hardware.Echo, len(config.Sonars))
	cosHalfCone := math.Cos(config.Cone / 2)
	for i, mount := range config.Sonars {
		sensor, facing := geom.Point{X: mount.X, Y: mount.Y}, geom.Direction(mount.Yaw)
		nearest := math.Inf(1)
		for _, point := range points {
			offset := point.Sub(sensor)
			if along := offset.Dot(facing); along > 0 && along < nearest && along >= cosHalfCone*offset.Length() {
				nearest = min(nearest, offset.Length())
			}
		}

		if nearest < config.MinRange {
			nearest = math.Inf(-1)
		} else if nearest > config.MaxRange {
			nearest = math.Inf(1)
		}
		echoes[i] = hardware.Echo{Stamp: config.Now(), Range: nearest}
	}
	return echoes
}

func (r *Robot) missing(part string) error {
	partition := cmp.Or(r.partition, os.Getenv("GZ_PARTITION"), "HOST:USER, the default")
	return fmt.Errorf("nothing has come on Gazebo's %s; start Gazebo, and unpause it."+
		" If it runs, its partition"+
		" may differ from the driver's, which is %s", gz.Topic(r.model, part), partition)
}

// Drive implements hardware.Wheels.
func (r *Robot) Drive(v hardware.Velocity) error {
	if r.watchdog != nil && r.watchdog.dead() {
		return errors.Join(errors.New("the watchdog has died; restart the driver"),
			r.publish(gz.Twist(hardware.Velocity{})))
	}
	r.obedience.observe(r.odometryAt, v, r.odometry)
	return r.publish(gz.Twist(v))
}

// Odometry implements hardware.Wheels.
func (r *Robot) Odometry() (hardware.Odometry, error) {
	if r.wasReset {
		return hardware.Odometry{}, errors.New("the world in Gazebo was reset, which moved the robot;" +
			" restart Milou")
	}
	if r.odometry == nil {
		return hardware.Odometry{}, r.missing("odometry")
	}
	return *r.odometry, nil
}

// Echoes implements hardware.Sonar.
func (r *Robot) Echoes() ([]hardware.Echo, error) {
	if r.echoes == nil {
		return nil, r.missing("sonar")
	}
	return r.echoes, nil
}

// Scan implements hardware.Lidar.
func (r *Robot) Scan() (hardware.Scan, error) {
	if r.scan == nil {
		return hardware.Scan{}, r.missing("scan")
	}
	return *r.scan, nil
}

// Health implements hardware.Link.
func (r *Robot) Health() (warning, note string) {
	if r.obedience.unheard() {
		warning = "nothing in Gazebo obeys " + gz.Topic(r.model, "cmd_vel") +
			"; give that topic to the model's DiffDrive plugin"
	}
	return warning, ""
}

// Close implements hardware.Link.
func (r *Robot) Close() error {
	if r.watchdog != nil {
		r.watchdog.end()
	}
	r.node.Close()
	return nil
}
